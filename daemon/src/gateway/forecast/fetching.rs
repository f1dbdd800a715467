//! When to fetch a forecast, so that the services' terms hold through restarts and reloads.

use std::time::Duration;

use bdi::Time;
use hearth_config::Forecast;
use jiff::Timestamp;

use super::{formats::Bulletin, saved::SavedForecast};
use crate::gateway::{
    Context, FetchFailure, SaveTracker, TokenBucket,
    fetching::{FIRST_FAILURE_PAUSE, LONGEST_HOLD_OFF, backoff, jitter},
};

const PERIOD: Duration = Duration::from_hours(1);
/// After a run that ended before its first answer came.
const UNANSWERED_PAUSE: Duration = Duration::from_mins(30);
/// A server that has refused the house will not change its mind in minutes.
const REFUSED_PAUSE: Duration = Duration::from_hours(6);
/// Each edit of `[forecast]` may bring a fetch at once, but not without end.
const FETCHES: TokenBucket = TokenBucket::new(5, Duration::from_mins(10));

/// A fetch for the shell to make. It must be answered with one [`FetchedForecast`].
#[derive(Debug)]
pub(crate) struct ForecastRequest {
    pub forecast: Forecast,
    /// The `Last-Modified` of the forecast that the house has.
    pub modified_since: Option<String>,
    pub now: Timestamp,
}

#[derive(Debug)]
pub(crate) struct FetchedForecast {
    /// `None` if the forecast that the house has is still the newest.
    pub bulletin: Result<Option<Bulletin>, FetchFailure>,
    pub last_modified: Option<String>,
    /// By its `Expires`.
    pub fresh_for: Option<Duration>,
    /// The server answered 401 or 403.
    pub is_refused: bool,
    /// The server answered 203.
    pub is_deprecated: bool,
}

impl From<FetchFailure> for FetchedForecast {
    fn from(failure: FetchFailure) -> Self {
        Self {
            bulletin: Err(failure),
            last_modified: None,
            fresh_for: None,
            is_refused: false,
            is_deprecated: false,
        }
    }
}

/// A run's first fetch is noted on the disk before it is made. Else a daemon that dies soon after
/// each start would ask at each start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum FirstFetch {
    NotDue,
    Unsaved,
    SavedIn(u64),
    Made,
}

#[derive(Debug)]
pub(super) struct FetchTimer {
    first: FirstFetch,
    /// It does not follow a step of the clock. With `None`, the saved times count.
    due: Option<Time>,
    is_under_way: bool,
    fetches: TokenBucket,
}

impl FetchTimer {
    pub fn new() -> Self {
        Self {
            first: FirstFetch::NotDue,
            due: None,
            is_under_way: false,
            fetches: FETCHES,
        }
    }

    /// After an edit of `[forecast]`. The answer to a fetch that is under way is ignored.
    pub fn reset(&mut self) {
        *self = Self {
            fetches: self.fetches,
            ..Self::new()
        };
    }

    /// `None` while an answer from the server or the disk is awaited.
    pub fn due(&self, cx: &Context, saved: &SavedForecast, saves: &SaveTracker) -> Option<Time> {
        // Where the last run's times cannot be known, it may have asked just before it ended.
        let blind = Time::ZERO + PERIOD;
        let earliest = match self.first {
            _ if self.is_under_way => return None,
            FirstFetch::NotDue | FirstFetch::Made => Time::ZERO,
            FirstFetch::SavedIn(revision) if saves.has_answered(revision) => {
                if saves.is_failing() {
                    blind
                } else {
                    Time::ZERO
                }
            }
            FirstFetch::SavedIn(_) | FirstFetch::Unsaved => return None,
        };
        let by_saved = || match saved.wait_until().map(|at| cx.time_until(at)) {
            // The clock is wrong, or was.
            Some(wait) if wait > LONGEST_HOLD_OFF + PERIOD => blind,
            wait => cx.now + wait.unwrap_or_default(),
        };
        let due = self.due.unwrap_or_else(by_saved);
        Some(due.max(earliest).max(self.fetches.ready_at()))
    }

    /// Call it when a fetch is due.
    pub fn prepare(&mut self, cx: &Context, saved: &mut SavedForecast) {
        if self.first == FirstFetch::NotDue {
            (self.first, self.due) = (FirstFetch::Unsaved, Some(cx.now));
            saved.next_at = cx.wall().checked_add(UNANSWERED_PAUSE).ok();
        }
    }

    pub fn must_save(&self) -> bool {
        self.first == FirstFetch::Unsaved
    }

    pub fn note_save(&mut self, revision: u64) {
        if self.must_save() {
            self.first = FirstFetch::SavedIn(revision);
        }
    }

    /// Call it when a fetch is due. Returns whether that may begin.
    pub fn begin(&mut self, now: Time) -> bool {
        if self.first == FirstFetch::NotDue {
            return false;
        }
        (self.first, self.is_under_way) = (FirstFetch::Made, true);
        self.fetches.spend(now, 1);
        true
    }

    /// Sets the time of the next fetch. Returns false for an answer that is not awaited.
    pub fn finish(
        &mut self,
        cx: &Context,
        saved: &mut SavedForecast,
        fetched: &FetchedForecast,
    ) -> bool {
        if !std::mem::take(&mut self.is_under_way) {
            return false;
        }
        let (wall, failure) = (cx.wall(), fetched.bulletin.as_ref().err());
        let misses = (saved.outage.as_ref()).map_or(1, |it| it.count.saturating_add(1));
        let pause = match failure {
            None => PERIOD + jitter(wall),
            Some(_) if fetched.is_refused => REFUSED_PAUSE + jitter(wall),
            Some(_) => backoff(FIRST_FAILURE_PAUSE, misses) + jitter(wall) / 10,
        };
        let [fresh_for, retry_after] = [fetched.fresh_for, failure.and_then(|it| it.retry_after)]
            .map(|asked| Some(asked?.min(LONGEST_HOLD_OFF) + jitter(wall)));
        [saved.next_at, saved.expires_at, saved.retry_at] =
            [Some(pause), fresh_for, retry_after].map(|it| wall.checked_add(it?).ok());
        self.due = Some(cx.now + fresh_for.max(retry_after).unwrap_or_default().max(pause));
        true
    }
}
