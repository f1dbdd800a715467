//! The forecast: taking it in, and telling the climate and the owner.

mod fetching;
mod formats;
mod known;
mod saved;
mod series;
mod sun;
#[cfg(test)]
mod tests;

use std::{mem, time::Duration};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{Config, Forecast};
use hearth_drivers::network::topic_matches;
use log::Level;

pub(super) use self::saved::SavedForecast;
use self::{fetching::FetchTimer, formats::Bulletin, known::Known, saved::Outage};
pub(crate) use self::{
    fetching::{FetchedForecast, ForecastRequest},
    formats::read_bulletin,
};
use super::{
    Context, Gateway, Inbound, Part, SaveTracker, TokenBucket, event_log::Subject,
    storage::fingerprint, text,
};

/// How long the house may have no forecast before that is a problem.
const GRACE: Duration = Duration::from_hours(1);
/// How long renewing may fail before that is a problem, though the last forecast still serves.
const LONGEST_OUTAGE: Duration = Duration::from_hours(6);
/// A topic that changes every few seconds must not wear the disk.
const MESSAGE_SAVES: TokenBucket = TokenBucket::new(2, Duration::from_hours(3));

#[derive(Debug)]
pub(super) struct ForecastFeed {
    saved: SavedForecast,
    /// When the forecast may next become stale, or a problem.
    review_at: Option<Time>,
    grace_until: Time,
    /// Only a shell that can fetch turns this on.
    pub may_fetch: bool,
    timer: FetchTimer,
    has_warned_of_deprecation: bool,
    dropped: u64,
    has_unsaved_fetch: bool,
    has_unsaved_message: bool,
    message_saves: TokenBucket,
}

impl Gateway {
    /// A reload may give another before the last is answered. Then only the new one is answered.
    pub(crate) fn take_forecast_request(&mut self) -> Option<ForecastRequest> {
        self.forecast.take_request(&self.cx, &self.saves)
    }

    pub(crate) fn note_fetched_forecast(&mut self, now: Time, fetched: FetchedForecast) {
        self.advance(now);
        self.forecast.note_fetched(&mut self.cx, fetched);
        self.settle();
    }
}

impl ForecastFeed {
    pub fn new(cx: &Context, saved: Option<Box<SavedForecast>>) -> Self {
        let mut feed = Self {
            saved: *saved.unwrap_or_default(),
            review_at: None,
            grace_until: cx.now + GRACE,
            may_fetch: false,
            timer: FetchTimer::new(),
            has_warned_of_deprecation: false,
            dropped: 0,
            has_unsaved_fetch: false,
            has_unsaved_message: false,
            message_saves: MESSAGE_SAVES,
        };
        feed.reload(cx);
        feed
    }

    pub fn topic(config: &Config) -> Option<&str> {
        config.forecast.as_ref()?.topic()
    }

    pub fn reload(&mut self, cx: &Context) {
        if (cx.config.forecast.as_ref()).is_some_and(|it| self.saved.follow(it)) {
            self.timer.reset();
            self.grace_until = cx.now + GRACE;
        }
        self.review_soon(cx);
    }

    /// How many messages and replies made no sense.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn receive(&mut self, cx: &mut Context, message: Inbound) {
        let is_ours = |it: &&Forecast| {
            it.topic()
                .is_some_and(|it| topic_matches(it, message.topic))
        };
        let Some(forecast) = cx.config.forecast.as_ref().filter(is_ours) else {
            return;
        };
        let version = message.text.ok().map(|it| fingerprint(&[it]));
        // The broker repeats a retained message at each connection, which makes it no newer.
        let is_repeat = message.retained && version.is_some() && version == self.saved.version;
        // An empty payload only clears a retained message.
        if is_repeat || message.text.is_ok_and(|it| text::trim(it).is_empty()) {
            return;
        }
        let text = message.text.map_err(String::from);
        match text.and_then(|text| read_bulletin(forecast, text, cx.wall())) {
            Ok(bulletin) => {
                self.accept(cx, bulletin, version);
                self.has_unsaved_message = true;
            }
            Err(cause) => {
                self.dropped += 1;
                cx.warn(Subject::Forecast, || {
                    format!("forecast: dropped a message: {cause}")
                });
                self.fail(cx, cause);
            }
        }
    }

    /// After a step of the clock, or whatever else may have changed the forecast.
    pub fn review_soon(&mut self, cx: &Context) {
        self.review_at = Some(cx.now);
    }

    /// Brings the climate and the problem up to now.
    pub fn review(&mut self, cx: &mut Context, saves: &SaveTracker) {
        if self.fetch_at(cx, saves).is_some_and(|at| at <= cx.now) {
            self.timer.prepare(cx, &mut self.saved);
        }
        if self.review_at.take_if(|at| *at <= cx.now).is_none() {
            return;
        }
        let (now, wall) = (cx.now, cx.wall());
        let known = (self.saved.known.as_ref()).filter(|_| cx.config.forecast.is_some());
        let weather = known.map(|it| it.weather(wall)).unwrap_or_default();
        if cx.climate().forecast() != weather {
            cx.changes += 1;
        }
        cx.climate_mut().set_forecast(now, weather);
        let Some(forecast) = &cx.config.forecast else {
            return;
        };
        let stale_at = (known.and_then(|it| it.good_until(wall))).map(|at| now + cx.time_until(at));
        let failed_for = |long| {
            let end = self.saved.outage.as_ref()?.since.checked_add(long).ok()?;
            Some(now + cx.time_until(end))
        };
        let problem_at = match stale_at {
            Some(_) => failed_for(LONGEST_OUTAGE),
            None => Some(failed_for(GRACE).map_or(self.grace_until, |at| at.min(self.grace_until))),
        };
        let changes = [stale_at, problem_at].into_iter().flatten();
        self.review_at = changes.filter(|at| *at > now).min();
        let problem = (problem_at.is_some_and(|at| at <= now))
            .then(|| self.problem(forecast, stale_at.is_some()));
        cx.set_problem(Part::Forecast, ProblemKind::Forecast, problem.as_deref());
    }

    pub fn deadline(&self, cx: &Context, saves: &SaveTracker) -> Option<Time> {
        let save_at = (self.has_unsaved_message).then(|| self.message_saves.ready_at());
        let deadlines = [self.review_at, save_at, self.fetch_at(cx, saves)];
        deadlines.into_iter().flatten().min()
    }

    /// Whether there is something new to save by `now`.
    pub fn must_save(&mut self, now: Time) -> bool {
        self.timer.must_save()
            || self.has_unsaved_fetch
            || (self.has_unsaved_message && self.message_saves.take(now))
    }

    /// What a save is to hold. A server's pause outlasts the table, which may be put back.
    pub fn note_save(&mut self, cx: &Context, revision: u64) -> Option<Box<SavedForecast>> {
        (self.has_unsaved_fetch, self.has_unsaved_message) = (false, false);
        self.timer.note_save(revision);
        let is_needed = cx.config.forecast.is_some() || self.saved.wait_until() > Some(cx.wall());
        is_needed.then(|| self.saved.clone().into())
    }

    fn accept(&mut self, cx: &Context, bulletin: Bulletin, version: Option<String>) {
        self.saved.known = Some(Known::new(bulletin, self.saved.known.as_ref(), cx.wall()));
        (self.saved.version, self.saved.outage) = (version, None);
        self.review_soon(cx);
    }

    fn fail(&mut self, cx: &Context, cause: String) {
        let before = self.saved.outage.take();
        self.saved.outage = Some(Outage {
            since: (before.as_ref()).map_or(cx.wall(), |it| it.since.min(cx.wall())),
            count: before.map_or(1, |it| it.count.saturating_add(1)),
            cause,
        });
        self.review_soon(cx);
    }

    fn problem(&self, forecast: &Forecast, has_one: bool) -> String {
        let cause = match (&self.saved.outage, forecast.topic()) {
            (Some(it), None) => format!("The last fetch failed: {}.", it.cause),
            (Some(it), Some(topic)) => {
                format!("The last message on {topic} was dropped: {}.", it.cause)
            }
            (None, Some(topic)) => format!("No recent one has come on {topic}."),
            (None, None) => "No recent one has been fetched.".into(),
        };
        match has_one {
            true => format!(
                "The weather forecast is not being renewed. {cause} Heating goes on with the last one."
            ),
            false => format!("There is no weather forecast. {cause} Heating goes on without one."),
        }
    }

    fn fetch_at(&self, cx: &Context, saves: &SaveTracker) -> Option<Time> {
        (cx.config.forecast.as_ref()?.url()).filter(|_| self.may_fetch && !saves.is_stopped())?;
        self.timer.due(cx, &self.saved, saves)
    }

    fn take_request(&mut self, cx: &Context, saves: &SaveTracker) -> Option<ForecastRequest> {
        self.fetch_at(cx, saves).filter(|at| *at <= cx.now)?;
        let (forecast, now) = (cx.config.forecast.clone()?, cx.wall());
        let has_one = (self.saved.known.as_ref()).is_some_and(|it| it.good_until(now).is_some());
        self.timer.begin(cx.now).then(|| ForecastRequest {
            forecast,
            modified_since: self.saved.version.clone().filter(|_| has_one),
            now,
        })
    }

    fn note_fetched(&mut self, cx: &mut Context, fetched: FetchedForecast) {
        if !self.timer.finish(cx, &mut self.saved, &fetched) {
            return;
        }
        self.has_unsaved_fetch = true;
        if fetched.is_deprecated && !mem::replace(&mut self.has_warned_of_deprecation, true) {
            let text = "forecast: the service is about to close this version of its interface \
                        (status 203); upgrade Hearth, or change `url`";
            cx.log(Subject::Forecast, Level::Warn, text.into());
        }
        let last_cause = self.saved.outage.as_ref().map(|it| &it.cause);
        match fetched.bulletin {
            Ok(Some(bulletin)) => {
                if last_cause.is_some() || cx.climate().forecast().is_empty() {
                    cx.log(Subject::Forecast, Level::Info, "forecast: fetched".into());
                }
                self.accept(cx, bulletin, fetched.last_modified);
            }
            Ok(None) => {
                self.saved.outage = None;
                self.review_soon(cx);
            }
            Err(failure) => {
                self.dropped += u64::from(failure.is_junk);
                if last_cause != Some(&failure.cause) {
                    let text = format!("forecast: {}; Hearth keeps trying", failure.cause);
                    cx.log(Subject::Forecast, Level::Warn, text);
                }
                self.fail(cx, failure.cause);
            }
        }
    }
}
