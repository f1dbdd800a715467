//! Timed commands. They are layers over the untimed settings, which return when they end.

use hearth_config::{Id, Mode};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Targets;

const MOST_LAYERS: usize = 8;
/// A command that ends on a date further off than this is a holiday. A new holiday replaces it.
const HOLIDAY: SignedDuration = SignedDuration::from_hours(24);
/// If the clock is set back by this much, its time before or after the step cannot be true.
const ABSURD_STEP: SignedDuration = SignedDuration::from_hours(-366 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct End {
    at: Timestamp,
    /// Only on disk: how long the command had still to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seconds_left: Option<u32>,
    /// When the time left runs out, so that the command ends even if the clock never reaches `at`.
    #[serde(skip)]
    at_latest: Option<Timestamp>,
    /// Given as a duration since this start, so `at` moves when the clock is stepped.
    #[serde(skip)]
    is_relative: bool,
}

impl End {
    pub fn new(at: Timestamp, is_relative: bool) -> Self {
        Self {
            at,
            seconds_left: None,
            at_latest: None,
            is_relative,
        }
    }

    fn due(self) -> Timestamp {
        self.at_latest.map_or(self.at, |latest| latest.min(self.at))
    }

    /// Whether this command resumes once the newer command has ended.
    fn survives(self, newer: Self, now: Timestamp) -> bool {
        self.due() > newer.due() && !(self.is_holiday(now) && newer.is_holiday(now))
    }

    fn is_holiday(self, now: Timestamp) -> bool {
        !self.is_relative && self.due().duration_since(now) > HOLIDAY
    }
}

/// The timed values of one setting, latest end first. The last value is the one in force.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored<T>", into = "Stored<T>")]
pub(super) struct Timed<T: Clone>(Vec<(T, End)>);

/// On disk. Older files hold at most one value, and not as a list.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored<T> {
    Several(Vec<(T, End)>),
    One(Option<(T, End)>),
}

impl<T: Clone> From<Stored<T>> for Timed<T> {
    fn from(stored: Stored<T>) -> Self {
        match stored {
            Stored::Several(layers) => Self(layers),
            Stored::One(layer) => Self(layer.into_iter().collect()),
        }
    }
}

impl<T: Clone> From<Timed<T>> for Stored<T> {
    fn from(Timed(mut layers): Timed<T>) -> Self {
        match layers.len() {
            0 | 1 => Self::One(layers.pop()),
            _ => Self::Several(layers),
        }
    }
}

impl<T: Clone> Default for Timed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone + PartialEq> Timed<T> {
    pub fn in_force(&self, at: Timestamp) -> Option<T> {
        let layer = self.0.iter().rfind(|(_, end)| at < end.due());
        layer.map(|(value, _)| value.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        self.0.retain_mut(|(value, _)| keep(value));
    }

    /// Adds a timed value as the top layer. An untimed value clears every layer instead, and is
    /// returned for the caller to store.
    pub fn apply(&mut self, value: Option<T>, end: Option<End>, now: Timestamp) -> Option<T> {
        let value = value?;
        let Some(end) = end else {
            self.clear();
            return Some(value);
        };
        self.0.retain(|(_, old)| old.survives(end, now));
        // A repeated boost only moves its end. When full, the oldest (longest) layers are kept.
        self.0
            .pop_if(|(old, end)| *old == value && !end.is_holiday(now));
        self.0.truncate(MOST_LAYERS - 1);
        self.0.push((value, end));
        None
    }

    fn expire(&mut self, now: Timestamp) {
        self.0.retain(|(_, end)| now < end.due());
    }

    fn ends(&mut self) -> impl Iterator<Item = &mut End> {
        self.0.iter_mut().map(|(_, end)| end)
    }
}

impl Timed<Targets> {
    /// Masks the timed targets while a preset lasts, and drops those that end before it does.
    pub fn hide(&mut self, until: Option<End>, now: Timestamp) {
        self.0
            .retain(|(_, old)| until.is_some_and(|end| old.survives(end, now)));
        if self
            .0
            .last()
            .is_some_and(|(targets, _)| !targets.is_empty())
        {
            self.apply(Some(Targets::default()), until, now);
        }
    }
}

/// Each setting has its own layers, so that a holiday preset resumes after an hour's boost.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Overrides {
    pub mode: Timed<Mode>,
    pub preset: Timed<Option<Id>>,
    pub targets: Timed<Targets>,
    pub fan: Timed<bool>,
    pub backup: Timed<bool>,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn next_end(&self, after: Timestamp) -> Option<Timestamp> {
        self.clone()
            .ends()
            .map(|end| end.due())
            .filter(|&end| end > after)
            .min()
    }

    pub fn expire(&mut self, now: Timestamp) {
        self.mode.expire(now);
        self.preset.expire(now);
        self.targets.expire(now);
        self.fan.expire(now);
        self.backup.expire(now);
    }

    pub fn follow_clock(&mut self, step: SignedDuration) {
        let moved = |at: Timestamp| at.checked_add(step).unwrap_or(at);
        for end in self.ends() {
            let latest = end.at_latest.or((step < ABSURD_STEP).then_some(end.at));
            end.at_latest = latest.map(moved);
            if end.is_relative {
                end.at = moved(end.at);
            }
        }
    }

    pub fn note_time_left(&mut self, now: Timestamp) {
        for end in self.ends() {
            let seconds = end.due().duration_since(now).as_secs().max(0) + 1;
            *end = End {
                seconds_left: seconds.try_into().ok(),
                ..End::new(end.at, false)
            };
        }
    }

    pub fn resume_counting(&mut self, now: Timestamp) {
        for end in self.ends() {
            let left = end
                .seconds_left
                .take()
                .map(|it| SignedDuration::from_secs(it.into()));
            end.at_latest = left.and_then(|left| now.checked_add(left).ok());
        }
    }

    fn ends(&mut self) -> impl Iterator<Item = &mut End> {
        (self.mode.ends().chain(self.preset.ends()))
            .chain(self.targets.ends())
            .chain(self.fan.ends().chain(self.backup.ends()))
    }
}
