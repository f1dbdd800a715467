//! Following a room through time: feeding the filter, and deciding when it may learn.

use hearth_config::EachWay;

use super::{
    filter::{Conditions, Filter},
    knowledge::Knowledge,
    model::{Forces, GUST, Loads, Physics, SENSOR},
    reporting::Reporting,
    trust::Trust,
};

/// In hours, as are all times here.
pub const LONGEST_STEP: f64 = 1.0 / 120.0;
/// Readings that come closer together than this are averaged.
const READING_INTERVAL: f64 = 25.0 / 3600.0;
/// After a window has closed or a gap has ended, the room is not yet itself.
const SETTLING: f64 = 1.5;
/// No room moves this far between two readings, in K: it is a spike, or another sensor.
const LEAP: f64 = 2.0;
/// Two readings in a row this many deviations from what was expected are an event, not a lesson.
const STARTLING: f64 = 4.0;
/// How far the model may stray from a value that seems frozen, in K, beyond the sensor's noise.
const AGREEMENT: f64 = 0.5;

/// What holds from now until it is told again.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings {
    pub drive: EachWay<f64>,
    pub outdoors: Option<f64>,
    /// A window is open, or a relay is at fault.
    pub is_disturbed: bool,
}

#[derive(Debug, Clone)]
pub struct Observer {
    pub loads: Loads,
    /// `None` while the room's temperature is unknown.
    pub filter: Option<Filter>,
    /// What to start the next filter from.
    shelved: Knowledge,
    pub trust: Trust,
    reporting: Reporting,
    pub surroundings: Surroundings,
    /// The last that was known, or else a guess that the steady gain makes up for.
    pub outdoors: f64,
    now: f64,
    pub hours_learned: f64,
    settled_at: f64,
    unused: (f64, u32),
    corrected_at: f64,
    has_leapt: bool,
    was_startled: bool,
}

impl Observer {
    pub fn new(loads: Loads, knowledge: Knowledge, hours_learned: f64) -> Self {
        Self {
            loads,
            filter: None,
            shelved: knowledge,
            trust: Trust::default(),
            reporting: Reporting::default(),
            surroundings: Surroundings::default(),
            // A heating season, a cooling season, or the year round.
            outdoors: match (loads.heat, loads.cool) {
                (_, None) => 5.0,
                (None, _) => 26.0,
                _ => 15.0,
            },
            now: 0.0,
            hours_learned,
            settled_at: 0.0,
            unused: (0.0, 0),
            corrected_at: f64::MIN,
            has_leapt: false,
            was_startled: false,
        }
    }

    /// What it has learned, without whatever a fault may have taught it lately.
    pub fn knowledge(&self) -> &Knowledge {
        self.filter
            .as_ref()
            .and_then(|filter| self.trust.proven(filter))
            .unwrap_or(&self.shelved)
    }

    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        if let Some(filter) = self
            .filter
            .as_mut()
            .filter(|_| self.surroundings.is_disturbed && !surroundings.is_disturbed)
        {
            filter.estimate[GUST] = 0.0;
        }
        self.outdoors = surroundings.outdoors.unwrap_or(self.outdoors);
        self.surroundings = surroundings;
    }

    /// Moves on by at most [`LONGEST_STEP`], from this `hour` of the day.
    pub fn pass(&mut self, hours: f64, hour: f64) -> Option<Physics> {
        self.now += hours;
        let Surroundings {
            drive,
            outdoors,
            is_disturbed,
        } = self.surroundings;
        if is_disturbed {
            self.settled_at = self.now + SETTLING;
        }
        let learns = self.learns();
        let filter = self.filter.as_mut()?;
        let physics = filter.physics(hours);
        let conditions = Conditions {
            knows_outdoors: outdoors.is_some(),
            is_disturbed,
            learns,
        };
        let forces = Forces {
            drive,
            outdoors: self.outdoors,
            gain: 0.0,
        };
        filter.predict(&physics, forces, hour, conditions);
        if self.now - self.corrected_at > 2.0 * READING_INTERVAL
            && let Some((reading, noise)) =
                self.reporting.silence(filter.estimate[SENSOR], self.now)
        {
            filter.correct(reading, noise, learns);
        }
        if !is_disturbed {
            self.trust
                .review(filter, &physics, &forces, self.hours_learned);
        }
        self.hours_learned += if learns { hours } else { 0.0 };
        if !filter.is_sound() {
            self.lose_sight();
            (self.shelved, self.hours_learned) = (Knowledge::usual(self.loads), 0.0);
        }
        Some(physics)
    }

    pub fn read(&mut self, reading: f64) {
        let mut learns = self.learns();
        let Some(filter) = &mut self.filter else {
            self.filter = Some(Filter::new(
                self.loads,
                &self.shelved,
                reading,
                self.outdoors,
            ));
            self.settled_at = self.now + SETTLING.min(self.hours_learned);
            return;
        };
        let (error, variance) = filter.surprise(reading);
        let leaps = error.abs() > LEAP + STARTLING * variance.sqrt();
        if std::mem::replace(&mut self.has_leapt, leaps) && leaps {
            self.lose_sight();
            return self.read(reading);
        }
        if leaps {
            return;
        }
        let startles = error.abs() > STARTLING * (variance + self.reporting.noise()).sqrt();
        if std::mem::replace(&mut self.was_startled, startles) && startles {
            filter.expect_gust();
            self.settled_at = self.now + SETTLING.min(self.hours_learned);
        }
        learns &= !startles;
        self.unused = (self.unused.0 + reading, self.unused.1 + 1);
        self.reporting.hear(reading, error, self.now);
        if self.reporting.seems_frozen() {
            self.trust.suspect(filter);
            // Chasing a value that cannot move would heat ever harder. The model carries on alone
            // while the two agree, and after that nobody knows better than hysteresis.
            if self.trust.holds() && error.abs() < AGREEMENT + 3.0 * self.reporting.noise().sqrt() {
                self.unused = (0.0, 0);
                return;
            }
            self.trust.doubt();
        }
        if self.now - self.corrected_at >= READING_INTERVAL {
            let (sum, count) = std::mem::take(&mut self.unused);
            filter.correct(sum / f64::from(count), self.reporting.noise(), learns);
            self.corrected_at = self.now;
        }
    }

    /// A sensor may have misled before it was lost, so the last hours' learning goes too.
    pub fn lose_sight(&mut self) {
        self.shelved = self.knowledge().clone();
        (self.filter, self.trust, self.unused, self.has_leapt) =
            (None, Trust::default(), (0.0, 0), false);
        self.reporting.forget_last();
    }

    fn learns(&self) -> bool {
        self.trust.allows_learning() && self.now >= self.settled_at
    }
}
