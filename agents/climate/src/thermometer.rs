//! Which readings of a sensor to accept, and when the sensor counts as lost.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Combine, Delta, Probe, Sensor, SensorSource, Temperature, Units};
use jiff::{SignedDuration, Timestamp};

/// A reading outside the sensor's range, but this near to the last good reading, is likely true.
const CREDIBLE_STEP: Delta = Delta::millikelvin(10_000);
/// How long a probe that has reported its own failure has to give a good reading.
const FAILURE_GRACE: Duration = Duration::from_secs(5 * 60);
/// A reading dated further than this from now, before or after, cannot reset a tripped limit.
const RECENT: SignedDuration = SignedDuration::from_mins(5);
/// A fall of this much to exactly zero is more likely a device's empty register than the weather.
const STRAY_FALL: Delta = Delta::millikelvin(5000);
/// Some copies of the DS18B20 give this after a dip in their supply, in place of 85 °C.
const CLONE_POWER_ON: Temperature = Temperature::whole_celsius(25);
const CLONE_STEP: Delta = Delta::millikelvin(2000);
/// A stray value often comes several times in a burst, so only a later repeat confirms it.
const CONFIRMS_AFTER: Duration = Duration::from_secs(60);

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

/// A sensor's value as a limit sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Evidence {
    pub sensed: Sensed,
    /// The reading may be from before the limit tripped, so it cannot end the trip.
    pub may_be_old: bool,
}

impl Evidence {
    pub const LOST: Self = Self {
        sensed: Sensed::Lost,
        may_be_old: false,
    };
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
    /// A retained MQTT message, of unknown age.
    Retained,
}

/// Why a reading was rejected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    OutOfRange(Temperature),
    TooOld(Timestamp),
    /// A reading at least as new was already taken, or this reading awaits confirmation.
    Superseded,
}

#[derive(Debug, Clone)]
pub(crate) struct Thermometer {
    pub sensor: Sensor,
    /// The sensor reports only changes, so its `timeout` is only for its first reading.
    pub keeps_reading: bool,
    state: State,
    /// When the last good reading came; before the first, when the wait began.
    alive_at: Time,
    /// How old that reading was when it came.
    delay: Duration,
    heard: bool,
    last_taken: Option<Timestamp>,
    /// The temperature has crept out of the range since the last good reading.
    overshoot: Option<Temperature>,
    /// When the probe first reported a failure since the last good reading.
    failed_at: Option<Time>,
    may_be_old: bool,
    /// The last accepted reading, before `offset`. It is kept when the sensor is lost.
    last_good: Option<Temperature>,
    /// Since when the readings have passed `looks_stray`.
    stray_since: Option<Time>,
    /// The reading jumped to zero and has stayed there, as a dead probe's does.
    is_dead_at_zero: bool,
}

#[derive(Debug, Clone, Copy)]
enum State {
    NeverRead,
    Reading(Measurement),
    /// Lost with its bridge. The reading counts again if the bridge is back in time.
    CutOff(Measurement),
    Lost,
}

impl Thermometer {
    pub fn new(sensor: Sensor, now: Time) -> Self {
        Self {
            sensor,
            keeps_reading: false,
            state: State::NeverRead,
            alive_at: now,
            delay: Duration::ZERO,
            heard: false,
            last_taken: None,
            overshoot: None,
            failed_at: None,
            may_be_old: false,
            last_good: None,
            stray_since: None,
            is_dead_at_zero: false,
        }
    }

    pub fn sensed(&self) -> Sensed {
        match self.state {
            State::NeverRead => Sensed::NeverRead,
            State::Reading(reading) => Sensed::Known(reading.temperature + self.sensor.offset),
            State::CutOff(_) | State::Lost => Sensed::Lost,
        }
    }

    /// Includes `overshoot`, so a limit trips even if one step passes both it and the range.
    pub fn evidence(&self) -> Evidence {
        let sensed = match (self.sensed(), self.overshoot) {
            _ if self.is_dead_at_zero => Sensed::Lost,
            (Sensed::Known(_), Some(temperature)) => Sensed::Known(temperature),
            (sensed, _) => sensed,
        };
        let may_be_old = self.may_be_old && sensed.known().is_some();
        Evidence { sensed, may_be_old }
    }

    pub fn humidity(&self) -> Option<f64> {
        match self.state {
            State::Reading(reading) => reading.humidity,
            State::NeverRead | State::CutOff(_) | State::Lost => None,
        }
    }

    /// When the wait for the first reading began, if no reading has come yet.
    pub fn unread_since(&self) -> Option<Time> {
        matches!(self.state, State::NeverRead).then_some(self.alive_at)
    }

    /// When the sensor will be lost, unless a good reading comes first.
    pub fn deadline(&self) -> Option<Time> {
        self.expiry().filter(|_| self.sensed() != Sensed::Lost)
    }

    fn expiry(&self) -> Option<Time> {
        let timeout = self.alive_at + self.sensor.timeout.saturating_sub(self.delay);
        let times_out = !self.keeps_reading || matches!(self.state, State::NeverRead);
        let failure = self.failed_at.map(|failed| failed + FAILURE_GRACE);
        failure
            .into_iter()
            .chain(times_out.then_some(timeout))
            .min()
    }

    /// `is_cached` if a broker or a bridge repeated the reading from its cache.
    pub fn read(
        &mut self,
        reading: Measurement,
        is_cached: bool,
        now: Time,
        wall: Timestamp,
    ) -> Result<(), Rejection> {
        if !self.sensor.range.contains(&reading.temperature) {
            let corrected = reading.temperature + self.sensor.offset;
            let is_near = |last: Temperature| {
                (last - CREDIBLE_STEP..=last + CREDIBLE_STEP).contains(&corrected)
            };
            if reading.age != Age::Retained && self.sensed().known().is_some_and(is_near) {
                self.overshoot = Some(corrected);
            }
            // Many probes report a failure as a number: -127, 85 or 999.
            self.fail(is_cached, now);
            return Err(Rejection::OutOfRange(reading.temperature));
        }
        // The reading's age, or `None` for a repeat of the last one.
        let delay = match reading.age {
            Age::Retained if self.heard => return Err(Rejection::Superseded),
            Age::Fresh | Age::Retained => Some(Duration::ZERO),
            Age::TakenAt(taken) => self.date(taken, wall)?,
        };
        if self.looks_stray(reading.temperature) {
            let since = *self.stray_since.get_or_insert(now);
            let wait = CONFIRMS_AFTER.min(self.sensor.timeout / 2);
            if is_cached || delay.is_none() || now < since + wait {
                return Err(Rejection::Superseded);
            }
            self.is_dead_at_zero = reading.temperature != CLONE_POWER_ON;
        } else if self.last_good != Some(reading.temperature) {
            self.is_dead_at_zero = false;
        }
        if let Some(delay) = delay {
            (self.alive_at, self.delay) = (now, delay);
            (self.overshoot, self.failed_at, self.stray_since) = (None, None, None);
            self.may_be_old = match reading.age {
                Age::TakenAt(taken) => is_cached || wall.duration_since(taken).abs() > RECENT,
                Age::Fresh | Age::Retained => is_cached,
            };
        }
        // Some devices send humidity only when it changes.
        let humidity = reading.humidity.or(self.humidity());
        self.state = State::Reading(Measurement {
            humidity,
            ..reading
        });
        (self.heard, self.last_good) = (true, Some(reading.temperature));
        Ok(())
    }

    fn date(&mut self, taken: Timestamp, wall: Timestamp) -> Result<Option<Duration>, Rejection> {
        match self.last_taken {
            // A bridge repeating its cache: the value may be used, but it is no newer.
            Some(last) if taken == last => {
                return self
                    .sensed()
                    .known()
                    .map(|_| None)
                    .ok_or(Rejection::Superseded);
            }
            // An older timestamp is rejected, unless the last was in the future and so wrong.
            Some(last) if taken < last && last <= wall => return Err(Rejection::Superseded),
            _ => {}
        }
        let delay = Duration::try_from(wall.duration_since(taken)).unwrap_or_default();
        if delay >= self.sensor.timeout {
            return Err(Rejection::TooOld(taken));
        }
        self.last_taken = Some(taken);
        Ok(Some(delay))
    }

    /// Whether this is a jump to a value that devices give when they have measured nothing.
    fn looks_stray(&self, temperature: Temperature) -> bool {
        let Some(last) = self.last_good else {
            return false;
        };
        let is_zero = [Units::Celsius, Units::Fahrenheit]
            .into_iter()
            .any(|units| units.temperature(0.0) == Some(temperature));
        let is_ds18b20 = matches!(
            &self.sensor.source,
            SensorSource::Wired(wired) if matches!(wired.probe, Probe::Ds18b20 { .. })
        );
        let is_jump = last <= temperature - CLONE_STEP || last >= temperature + CLONE_STEP;
        (is_zero && last >= temperature + STRAY_FALL)
            || (is_ds18b20 && temperature == CLONE_POWER_ON && is_jump)
    }

    /// Records a reported failure. A cached failure counts only if nothing was heard before it.
    pub fn fail(&mut self, is_cached: bool, now: Time) {
        if !(is_cached && self.heard) {
            self.failed_at.get_or_insert(now);
        }
    }

    pub fn time_out(&mut self) {
        self.state = State::Lost;
    }

    /// The probe's stored identity, if the sensor is on the network and lost.
    pub fn lost_probe(&self) -> Option<String> {
        (self.sensed() == Sensed::Lost).then(|| self.network_probe())?
    }

    /// Restores a saved loss, so that a restart resets neither the problem nor the fallback.
    pub fn recall_loss(&mut self, probe: &str) {
        if self.network_probe().is_some_and(|own| own == probe) {
            self.go_offline();
        }
    }

    fn network_probe(&self) -> Option<String> {
        let source = &self.sensor.source;
        matches!(source, SensorSource::Network(_)).then(|| format!("{source:?}"))
    }

    pub fn go_offline(&mut self) {
        self.state = State::Lost;
        // A retained reading may arrive just after this, and must not revive the sensor.
        self.heard = true;
    }

    pub fn cut_off(&mut self) {
        self.state = match self.state {
            State::Reading(reading) | State::CutOff(reading) => State::CutOff(reading),
            State::NeverRead | State::Lost => State::Lost,
        };
    }

    pub fn reconnect(&mut self, now: Time) {
        if let State::CutOff(reading) = self.state
            && self.expiry().is_none_or(|end| now < end)
        {
            // Reports were missed while the bridge was down, so the reading may be old.
            (self.state, self.may_be_old) = (State::Reading(reading), true);
        }
    }
}
