//! Which readings of a sensor to believe, and when to give it up for lost.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Combine, Delta, Sensor, Temperature};
use jiff::Timestamp;

/// A reading past the sensor's range, but this near to the last good one, is likely true.
const CREDIBLE_STEP: Delta = Delta::millikelvin(10_000);

/// What is known of a temperature.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sensed {
    /// There has been no reading, but one may still come in time.
    #[default]
    NeverRead,
    Known(Temperature),
    Lost,
}

impl Sensed {
    pub fn known(self) -> Option<Temperature> {
        match self {
            Self::Known(temperature) => Some(temperature),
            Self::NeverRead | Self::Lost => None,
        }
    }

    /// A room's temperature from those of its sensors. It is lost only when they all are.
    pub(crate) fn combine(how: Combine, mut all: impl Iterator<Item = Self> + Clone) -> Self {
        let mut known = all.clone().filter_map(Self::known);
        let combined = match how {
            Combine::First => known.next(),
            Combine::Mean => Temperature::mean(known),
            Combine::Min => known.min(),
            Combine::Max => known.max(),
        };
        match combined {
            Some(temperature) => Self::Known(temperature),
            None if all.all(|sensed| sensed == Self::Lost) => Self::Lost,
            None => Self::NeverRead,
        }
    }
}

/// A reading, and what is known of its age.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    pub temperature: Temperature,
    pub humidity: Option<f64>,
    pub age: Age,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Fresh,
    /// The device says when it measured.
    TakenAt(Timestamp),
    /// The broker kept it, for who knows how long.
    Retained,
}

/// Why a reading was not believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    OutOfRange(Temperature),
    TooOld(Timestamp),
    /// Something as new or newer has been heard.
    Superseded,
}

#[derive(Debug, Clone)]
pub(crate) struct Thermometer {
    pub sensor: Sensor,
    state: State,
    /// When the last good reading came; before the first, when the wait began.
    alive_at: Time,
    /// How old that reading was when it came.
    delay: Duration,
    heard: bool,
    last_taken: Option<Timestamp>,
    /// The temperature has crept out of the range since the last good reading.
    overshoot: Option<Temperature>,
}

#[derive(Debug, Clone, Copy)]
enum State {
    NeverRead,
    Reading(Measurement),
    Lost,
}

impl Thermometer {
    pub fn new(sensor: Sensor, now: Time) -> Self {
        Self {
            sensor,
            state: State::NeverRead,
            alive_at: now,
            delay: Duration::ZERO,
            heard: false,
            last_taken: None,
            overshoot: None,
        }
    }

    pub fn sensed(&self) -> Sensed {
        match self.state {
            State::NeverRead => Sensed::NeverRead,
            State::Reading(reading) => Sensed::Known(reading.temperature + self.sensor.offset),
            State::Lost => Sensed::Lost,
        }
    }

    /// A limit must trip even when the temperature has passed it and the range in one step.
    pub fn sensed_for_limits(&self) -> Sensed {
        match (self.sensed(), self.overshoot) {
            (Sensed::Known(_), Some(temperature)) => Sensed::Known(temperature),
            (sensed, _) => sensed,
        }
    }

    pub fn humidity(&self) -> Option<f64> {
        match self.state {
            State::Reading(reading) => reading.humidity,
            State::NeverRead | State::Lost => None,
        }
    }

    /// When it will be lost, unless a good reading comes first.
    pub fn deadline(&self) -> Option<Time> {
        (self.sensed() != Sensed::Lost)
            .then(|| self.alive_at + self.sensor.timeout.saturating_sub(self.delay))
    }

    pub fn read(&mut self, reading: Measurement, now: Time, wall: Timestamp) -> Result<(), Doubt> {
        if !self.sensor.range.contains(&reading.temperature) {
            let corrected = reading.temperature + self.sensor.offset;
            let is_near = |last: Temperature| {
                (last - CREDIBLE_STEP..=last + CREDIBLE_STEP).contains(&corrected)
            };
            if reading.age != Age::Retained && self.sensed().known().is_some_and(is_near) {
                self.overshoot = Some(corrected);
            }
            return Err(Doubt::OutOfRange(reading.temperature));
        }
        match reading.age {
            Age::Retained if self.heard => return Err(Doubt::Superseded),
            Age::Fresh | Age::Retained => (self.alive_at, self.delay) = (now, Duration::ZERO),
            Age::TakenAt(taken) => self.date(taken, now, wall)?,
        }
        // Some devices send humidity only when it changes.
        let humidity = reading.humidity.or(self.humidity());
        self.state = State::Reading(Measurement {
            humidity,
            ..reading
        });
        (self.heard, self.overshoot) = (true, None);
        Ok(())
    }

    fn date(&mut self, taken: Timestamp, now: Time, wall: Timestamp) -> Result<(), Doubt> {
        match self.last_taken {
            // A bridge repeating its cache: the value may be used, but it is no newer.
            Some(last) if taken == last => {
                return self.sensed().known().map(drop).ok_or(Doubt::Superseded);
            }
            // A stamp from the future orders nothing: one of the two clocks is wrong.
            Some(last) if taken < last && last <= wall => return Err(Doubt::Superseded),
            _ => {}
        }
        let delay = Duration::try_from(wall.duration_since(taken)).unwrap_or_default();
        if delay >= self.sensor.timeout {
            return Err(Doubt::TooOld(taken));
        }
        (self.alive_at, self.delay, self.last_taken) = (now, delay, Some(taken));
        Ok(())
    }

    pub fn time_out(&mut self) {
        self.state = State::Lost;
    }

    pub fn go_offline(&mut self) {
        self.state = State::Lost;
        // Its retained reading may be just behind this news, and is no sign of life.
        self.heard = true;
    }
}
