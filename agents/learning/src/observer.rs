//! Following a room through time: feeding the filter, and deciding when it may learn.

use hearth_config::{Direction, PerDirection};

use super::{
    filter::{Conditions, Filter},
    misses::Misses,
    model::{Clock, Inputs, Loads, Physics, SENSOR, Sky, TRANSIENT},
    outliers::{OUTLIER_SIGMAS, Outliers},
    parameters::Parameters,
    reporting::Reporting,
    summary::has_learned,
    trust::Trust,
};

/// In hours, as are all times here.
pub const LONGEST_STEP: f64 = 1.0 / 120.0;
/// Readings that come closer together than this are averaged.
const READING_INTERVAL: f64 = 25.0 / 3600.0;
/// How long learning pauses after a window closes or readings resume, while the room recovers.
const SETTLING: f64 = 1.5;
/// No room moves this far between two readings, in K: it is a spike, or a different sensor.
const JUMP: f64 = 2.0;
/// Untried equipment may take a bare room this far from what the model expects.
const TRIAL_JUMP: f64 = 8.0;
/// While equipment is untried, a reading pulls no harder than one this many deviations off. A
/// filter that leaps on its first guess settles on wrong constants.
const TRIAL_SIGMAS: f64 = 2.0;
/// How far the model may stray from a value that seems frozen, in K, beyond the sensor's noise.
const AGREEMENT: f64 = 0.5;

/// The room's inputs, which hold until the next [`observe`](crate::RoomModel::observe).
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings {
    pub drive: PerDirection<f64>,
    pub outdoors: Option<f64>,
    /// A window is open, or a relay is at fault.
    pub is_disturbed: bool,
}

#[derive(Debug, Clone)]
pub struct Observer {
    pub loads: Loads,
    /// `None` while the room's temperature is unknown.
    pub filter: Option<Filter>,
    /// While it is unknown, the room as the model alone has it.
    pub blind: Option<Filter>,
    /// The parameters that the next filter starts from.
    saved: Parameters,
    pub trust: Trust,
    reporting: Reporting,
    pub surroundings: Surroundings,
    /// The last known outdoor temperature, or else a guess whose error the steady gain absorbs.
    pub outdoors: f64,
    now: f64,
    pub hours_learned: f64,
    settled_at: f64,
    pending: (f64, u32),
    corrected_at: f64,
    has_jumped: bool,
    /// They outlast a filter that jumps, since a wrong model makes every filter jump.
    pub misses: Misses,
    was_outlier: bool,
    outliers: Outliers,
}

impl Observer {
    pub fn new(loads: Loads, parameters: Parameters, hours_learned: f64) -> Self {
        let outliers = trial(&parameters, hours_learned);
        Self {
            loads,
            filter: None,
            blind: None,
            saved: parameters,
            trust: Trust::default(),
            reporting: Reporting::default(),
            surroundings: Surroundings::default(),
            // The mean of a heating season, of a cooling season, or of the whole year.
            outdoors: match (loads.heat, loads.cool) {
                (_, None) => 5.0,
                (None, _) => 26.0,
                _ => 15.0,
            },
            now: 0.0,
            hours_learned,
            settled_at: 0.0,
            pending: (0.0, 0),
            corrected_at: f64::MIN,
            has_jumped: false,
            misses: Misses::default(),
            was_outlier: false,
            outliers,
        }
    }

    /// The learned parameters, without the last hours' changes, which an unseen fault may have
    /// made.
    pub fn parameters(&self) -> &Parameters {
        self.filter
            .as_ref()
            .and_then(|filter| self.trust.proven(filter))
            .unwrap_or(&self.saved)
    }

    /// The outdoor temperature, while it is only a guess.
    pub fn guess(&self) -> Option<f64> {
        (self.surroundings.outdoors.is_none()).then_some(self.outdoors)
    }

    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        let has_ended = self.surroundings.is_disturbed && !surroundings.is_disturbed;
        if has_ended && let Some(filter) = &mut self.filter {
            filter.estimate[TRANSIENT] = 0.0;
        }
        self.outdoors = surroundings.outdoors.unwrap_or(self.outdoors);
        self.surroundings = surroundings;
    }

    /// Moves on by at most [`LONGEST_STEP`], from this `hour` of the day.
    pub fn advance(&mut self, hours: f64, hour: f64, sky: Sky) -> Option<Physics> {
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
        let has_reading = self.filter.is_some();
        let filter = self.filter.as_mut().or(self.blind.as_mut())?;
        let physics = filter.physics(hours);
        let conditions = Conditions {
            clock: Clock::at(hour),
            sky,
            knows_outdoors: outdoors.is_some(),
            is_disturbed,
            learns,
        };
        let inputs = Inputs {
            drive,
            outdoors: filter.outdoors(self.outdoors, sky),
            ..Inputs::default()
        };
        filter.predict(&physics, inputs, conditions);
        if !has_reading {
            return Some(physics);
        }
        let studied = (Direction::BOTH.into_iter()).find(|&it| learns && drive[it] > 0.0);
        if let Some(direction) = studied {
            filter.regularise(direction, hours);
        }
        self.outliers
            .advance(hours, physics.output(&filter.state()), studied);
        self.reporting.count_work(hours * (drive.heat + drive.cool));
        if self.now - self.corrected_at > 2.0 * READING_INTERVAL
            && let Some((reading, noise)) =
                self.reporting.silence(filter.estimate[SENSOR], self.now)
        {
            filter.correct(reading, noise, learns);
        }
        if !is_disturbed {
            self.trust.review(
                filter,
                &physics,
                &inputs,
                self.outliers.is_equipment_untried(),
            );
        }
        self.hours_learned += if learns { hours } else { 0.0 };
        if !filter.is_sound() {
            self.drop_filter();
            (self.saved, self.hours_learned) = (Parameters::usual(self.loads), 0.0);
        }
        Some(physics)
    }

    pub fn read(&mut self, reading: f64) {
        let mut learns = self.learns();
        let Some(filter) = &mut self.filter else {
            let filter = Filter::new(self.loads, &self.saved, reading, self.outdoors);
            (self.filter, self.blind) = (Some(filter), None);
            self.settled_at = self.now + SETTLING.min(self.hours_learned);
            return;
        };
        let (error, variance) = filter.innovation(reading);
        let is_untried = self.outliers.is_equipment_untried();
        match self.surroundings.is_disturbed {
            true => self.misses = Misses::default(),
            false => self.misses.hear(reading, error, self.now),
        }
        if self.misses.have_lasted(self.now) {
            // During a trial, a slow sensor's readings pull too weakly to bring the filter back.
            if is_untried {
                self.lose_readings();
                self.outliers = trial(&self.saved, self.hours_learned);
                return self.read(reading);
            }
            self.trust.doubt();
        }
        let jump = if is_untried { TRIAL_JUMP } else { JUMP };
        let jumps = error.abs() > jump + OUTLIER_SIGMAS * variance.sqrt();
        if std::mem::replace(&mut self.has_jumped, jumps) && jumps {
            self.drop_filter();
            return self.read(reading);
        }
        if jumps {
            return;
        }
        let is_outlier = self
            .outliers
            .judge(error, variance + self.reporting.noise());
        // Two in a row are a disturbance, and are not learned from.
        if std::mem::replace(&mut self.was_outlier, is_outlier) && is_outlier {
            filter.expect_transient();
            self.settled_at = self.now + SETTLING.min(self.hours_learned);
        }
        learns &= !is_outlier;
        self.pending = (self.pending.0 + reading, self.pending.1 + 1);
        self.reporting.hear(reading, error, self.now);
        if self.reporting.seems_frozen() {
            self.trust.quarantine(filter);
            // Correcting towards a frozen reading would heat ever harder. So the model runs open
            // loop while it agrees with the reading, and after that the room falls back to
            // hysteresis.
            if self.trust.holds() && error.abs() < AGREEMENT + 3.0 * self.reporting.noise().sqrt() {
                self.pending = (0.0, 0);
                return;
            }
            self.trust.doubt();
        }
        if self.now - self.corrected_at >= READING_INTERVAL {
            let (sum, count) = std::mem::take(&mut self.pending);
            let mut noise = self.reporting.noise();
            if is_untried {
                noise = noise.max((error / TRIAL_SIGMAS).powi(2) - variance);
            }
            filter.correct(sum / f64::from(count), noise, learns);
            self.corrected_at = self.now;
        }
    }

    /// Goes on without readings. A filter that was in doubt no longer knows the room's state.
    pub fn lose_readings(&mut self) {
        self.misses = Misses::default();
        let filter = self.filter.clone().filter(|_| self.trust.holds());
        self.drop_filter();
        self.blind = filter.map(|mut filter| {
            filter.adopt(&self.saved);
            filter
        });
    }

    /// Gives the model a state if it has none: that of a room that has stood at `indoors`.
    pub fn assume(&mut self, indoors: f64) {
        if self.filter.is_none() && self.blind.is_none() {
            self.blind = Some(Filter::new(self.loads, &self.saved, indoors, self.outdoors));
        }
    }

    /// Drops the filter and its last hours' learning, as a sensor may mislead before it is lost.
    fn drop_filter(&mut self) {
        self.saved = self.parameters().clone();
        (self.filter, self.trust, self.pending, self.has_jumped) =
            (None, Trust::default(), (0.0, 0), false);
        self.reporting.forget_last();
    }

    fn learns(&self) -> bool {
        self.trust.allows_learning() && self.now >= self.settled_at
    }
}

/// Equipment is on trial until these `parameters` describe it.
fn trial(parameters: &Parameters, hours_learned: f64) -> Outliers {
    Outliers::new(PerDirection::from_fn(|it| {
        has_learned(parameters, hours_learned, it)
    }))
}
