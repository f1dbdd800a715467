//! Whether Home Assistant is there to report a change.
//!
//! Its status is not retained by default, and it answers no request. So after a start or an outage
//! of the broker, its silence may mean steady values or a Home Assistant that died unheard.

use std::time::Duration;

use bdi::Time;

/// Time for Home Assistant to restart, or to update itself.
const LONGEST_RESTART: Duration = Duration::from_mins(10);
/// As long as a plain MQTT sensor's reading lasts.
const LONGEST_OUTAGE: Duration = Duration::from_mins(90);
/// Heating or cooling for this long changes any working sensor's value.
const LONGEST_SILENT_RUN: Duration = Duration::from_hours(3);
/// As long as it takes to call a sensor stuck.
const LONGEST_SILENCE: Duration = Duration::from_hours(48);
const COUNT_EVERY: Duration = Duration::from_mins(1);

/// Why Home Assistant counts as gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Absence {
    Offline,
    NoBroker,
    Silent,
}

impl Absence {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Offline => "Home Assistant is offline",
            Self::NoBroker => "Home Assistant cannot be heard without the broker",
            Self::Silent => "Home Assistant has sent nothing since the broker connected",
        }
    }
}

#[derive(Debug)]
pub(super) struct Liveness {
    offline_since: Option<Time>,
    disconnected_since: Option<Time>,
    /// `None` once Home Assistant was heard on this connection, since its will would be heard too.
    silence: Option<Silence>,
}

#[derive(Debug)]
struct Silence {
    since: Time,
    counted_to: Time,
    /// How long rooms have been heated or cooled by its values meanwhile.
    run: Duration,
}

impl Silence {
    fn new(now: Time) -> Self {
        Self {
            since: now,
            counted_to: now,
            run: Duration::ZERO,
        }
    }

    fn is_too_long(&self) -> bool {
        self.run >= LONGEST_SILENT_RUN || self.counted_to - self.since >= LONGEST_SILENCE
    }
}

impl Default for Liveness {
    fn default() -> Self {
        Self::new(Time::ZERO)
    }
}

impl Liveness {
    pub fn new(now: Time) -> Self {
        Self {
            offline_since: None,
            disconnected_since: None,
            silence: Some(Silence::new(now)),
        }
    }

    /// A message has come that the broker had not retained.
    pub fn note_life(&mut self) {
        (self.offline_since, self.silence) = (None, None);
    }

    pub fn was_heard(&self) -> bool {
        self.silence.is_none()
    }

    /// A retained `online` proves nothing: a broker that loses power never sends the will.
    pub fn note_status(&mut self, now: Time, online: bool, retained: bool) {
        match (online, retained) {
            (_, true) if self.was_heard() => {}
            (true, true) => self.offline_since = None,
            (true, false) => self.note_life(),
            (false, _) => self.offline_since = self.offline_since.or(Some(now)),
        }
    }

    pub fn note_connection(&mut self, now: Time, connected: bool) {
        if !connected {
            self.disconnected_since.get_or_insert(now);
            self.silence.get_or_insert_with(|| Silence::new(now));
        } else if let Some(lost_at) = self.disconnected_since.take() {
            // A broker that stops sends the will, and Home Assistant may be back before Hearth is.
            (self.offline_since).take_if(|since| lost_at < *since + LONGEST_RESTART);
        }
    }

    /// `is_running` says whether a room is heated or cooled by one of its values.
    pub fn count_silence(&mut self, now: Time, is_running: impl FnOnce() -> bool) {
        if let Some(silence) = &mut self.silence
            && now >= silence.counted_to + COUNT_EVERY
        {
            // More time than this may have passed while there was no value to run by.
            if is_running() {
                silence.run += COUNT_EVERY;
            }
            silence.counted_to = now;
        }
    }

    pub fn absence(&self, now: Time) -> Option<Absence> {
        let ended = self.waits().find(|(end, _)| *end <= now);
        let is_silent = self.silence.as_ref().is_some_and(Silence::is_too_long);
        (ended.map(|(_, absence)| absence)).or(is_silent.then_some(Absence::Silent))
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let silence = self.silence.as_ref().filter(|it| !it.is_too_long());
        let ends = self.waits().map(|(end, _)| end).filter(|end| *end > now);
        ends.chain(silence.map(|it| it.counted_to + COUNT_EVERY))
            .min()
    }

    /// When each wait that has begun ends.
    fn waits(&self) -> impl Iterator<Item = (Time, Absence)> {
        let restart = (self.offline_since).map(|at| (at + LONGEST_RESTART, Absence::Offline));
        let outage = (self.disconnected_since).map(|at| (at + LONGEST_OUTAGE, Absence::NoBroker));
        restart.into_iter().chain(outage)
    }
}
