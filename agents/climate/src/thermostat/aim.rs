//! From what a room wants of a thermostat to the thermostat's setting.
//!
//! A thermostat compares its setpoint with its own sensor, which a radiator warms by several degrees.
//! So the setpoint goes above that sensor's reading to call for heat, and below it to rest. The
//! device never stops regulating, and if Hearth dies the room ends up near its target.

use hearth_config::{Direction, Temperature, Thermostat, ThermostatDevice, ThermostatSetting};

/// In kelvin past the reading: to call for all that the device has, and to rest.
const FULL_CALL: f64 = 4.0;
const RESTING: f64 = 3.0;
const LEAST_CALL: f64 = 0.5;
/// A valve is wide open this far past its least call.
const PROPORTIONAL_BAND: f64 = 2.0;
/// A valve that takes an opening is kept calling, however warm its radiator gets.
const CALL_WITH_OPENING: f64 = 5.0;
/// The reading may drift this far before the setpoint follows.
const DRIFT: f64 = 1.0;
/// In °C, for a call before any sensor has reported.
const ROOM: f64 = 20.0;
const LEAST_OPENING: u8 = 10;
const OPENING_STEP: f64 = 5.0;
/// In percent. A smaller change is not worth a move.
const LEVEL_STEP: u8 = 20;
const NEARLY_FULL: u8 = 90;

/// What a room wants of its thermostats while they do not call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standby {
    /// The room has had enough, at this target.
    Rest(Direction, Temperature),
    /// For a window, a limit, or a room that is off. The frost line, if any, still holds.
    Shut(Option<Temperature>),
    /// Regulate by your own sensor, whatever the guard has approved. `None` is off.
    Release(Option<(Direction, Temperature)>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// With the level that the guard has approved, in percent.
    Call(Direction, u8),
    Standby(Standby),
}

impl Aim {
    /// Whether the two differ by more than a level or a resting target.
    pub fn is_other_than(self, other: Self) -> bool {
        match (self, other) {
            (Self::Call(own, _), Self::Call(other, _)) => own != other,
            (Self::Standby(Standby::Rest(own, _)), Self::Standby(Standby::Rest(other, _))) => {
                own != other
            }
            _ => self != other,
        }
    }

    /// Comfort may wait for the battery. Safety may not.
    pub fn may_wait(self) -> bool {
        matches!(self, Self::Call(..) | Self::Standby(Standby::Rest(..)))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call(..))
    }

    pub fn is_release(self) -> bool {
        matches!(self, Self::Standby(Standby::Release(_)))
    }

    /// Keeps the level of `before`, unless the new level is worth a move.
    pub fn settled(self, before: Self) -> Self {
        match (self, before) {
            (Self::Call(direction, new), Self::Call(_, old))
                if new.abs_diff(old) < LEVEL_STEP && (new < 100 || old >= NEARLY_FULL) =>
            {
                Self::Call(direction, old)
            }
            _ => self,
        }
    }
}

/// One thermostat, and the temperature that it goes by.
#[derive(Clone, Copy)]
pub(super) struct Steering<'a> {
    pub thermostat: &'a Thermostat,
    pub reading: Option<Temperature>,
    /// In kelvin, for a valve that has stayed shut at the usual setpoint.
    pub push: f64,
    pub room_is_short: bool,
}

impl Steering<'_> {
    pub fn setting(self, aim: Aim) -> ThermostatSetting {
        let thermostat = self.thermostat;
        let (lowest, has_modes) = (*thermostat.working_range.start(), thermostat.has_modes());
        let off = ThermostatSetting::new((!has_modes).then_some(Direction::Heat), lowest);
        match aim {
            Aim::Call(direction, level) => {
                let margin = sign(direction) * self.margin(level);
                let reading = self.reading.map_or(ROOM, Temperature::celsius);
                let mut setting = self.steer(direction, reading + margin);
                setting.opening = opening(level);
                setting
            }
            Aim::Standby(Standby::Rest(direction, target)) => {
                let (sign, target) = (sign(direction), target.celsius());
                let reading = self.reading.map_or(target, Temperature::celsius);
                let setpoint = sign * ((sign * reading).min(sign * target) - RESTING);
                let setting = self.steer(direction, setpoint);
                let rests = sign * (reading - setting.setpoint.celsius()) > DRIFT;
                if rests || !has_modes { setting } else { off }
            }
            Aim::Standby(Standby::Shut(Some(frost))) if !has_modes => {
                self.steer(Direction::Heat, frost.celsius())
            }
            Aim::Standby(Standby::Release(Some((direction, target)))) => {
                let (least, most) = (*thermostat.range.start(), *thermostat.range.end());
                let setpoint = self.rounded(target.celsius()).clamp(least, most);
                ThermostatSetting::new(Some(direction), setpoint)
            }
            Aim::Standby(_) => off,
        }
    }

    /// Whether the reading has moved so far that `setting` no longer serves `aim`.
    pub fn has_drifted(self, aim: Aim, setting: ThermostatSetting) -> bool {
        let (Some(reading), Some(direction)) = (self.reading, setting.direction) else {
            return false;
        };
        let margin = sign(direction) * (setting.setpoint - reading).kelvin();
        let has_drifted = match aim {
            Aim::Call(_, level) if self.takes_opening() || level >= NEARLY_FULL => {
                !(PROPORTIONAL_BAND + self.push..2.0 * CALL_WITH_OPENING).contains(&margin)
            }
            // A valve that its own radiator has shut is right, unless the room is short.
            Aim::Call(_, level) => {
                let is_too_low = margin <= 0.0 || margin <= self.margin(level) - DRIFT;
                (is_too_low && self.room_is_short) || margin >= self.margin(level) + DRIFT
            }
            Aim::Standby(Standby::Rest(..)) => margin > -DRIFT,
            Aim::Standby(_) => false,
        };
        has_drifted && self.setting(aim) != setting
    }

    pub fn takes_opening(self) -> bool {
        matches!(&self.thermostat.device, ThermostatDevice::Zigbee(it) if it.opening_field.is_some())
    }

    fn margin(self, level: u8) -> f64 {
        let share = f64::from(level) / 100.0;
        let least = LEAST_CALL.max(self.thermostat.step.kelvin());
        self.push
            + match self.thermostat.has_modes() {
                _ if self.takes_opening() => CALL_WITH_OPENING,
                _ if level >= NEARLY_FULL => FULL_CALL,
                true => least.max(FULL_CALL * share),
                false => least + PROPORTIONAL_BAND * share * share,
            }
    }

    fn steer(self, direction: Direction, celsius: f64) -> ThermostatSetting {
        let range = &self.thermostat.working_range;
        let setpoint = self.rounded(celsius).clamp(*range.start(), *range.end());
        ThermostatSetting::new(Some(direction), setpoint)
    }

    /// A device would round it otherwise, and its echo would look like a turn of the knob.
    fn rounded(self, celsius: f64) -> Temperature {
        let step = self.thermostat.step.kelvin();
        let rounded = Temperature::from_celsius((celsius / step).round() * step);
        rounded.unwrap_or(*self.thermostat.working_range.start())
    }
}

pub(super) fn sign(direction: Direction) -> f64 {
    match direction {
        Direction::Heat => 1.0,
        Direction::Cool => -1.0,
    }
}

/// A radiator gives most of its heat in the first part of its valve's travel.
fn opening(level: u8) -> u8 {
    let percent = f64::from(level).powi(2) / 100.0;
    (((percent / OPENING_STEP).round() * OPENING_STEP) as u8).max(LEAST_OPENING)
}
