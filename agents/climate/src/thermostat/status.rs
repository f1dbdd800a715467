//! What a thermostat's reports, and its silence, show.

use std::time::Duration;

use bdi::Time;
use hearth_config::{
    Direction, Temperature, ThermostatDevice, ThermostatReport, ThermostatSetting,
};

use super::{
    Steered,
    aim::{Aim, sign},
};

pub(super) const ANSWERS_WITHIN: Duration = Duration::from_mins(10);
/// A valve's own controller may be this slow to open or shut it.
pub(super) const MOVES_WITHIN: Duration = Duration::from_mins(45);

/// A thermostat as its owner sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ThermostatView {
    /// `None` while it cannot be known.
    pub is_open: Option<bool>,
    /// The last that was sent.
    pub setting: Option<ThermostatSetting>,
    pub temperature: Option<Temperature>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ThermostatFault {
    Offline,
    NeverAnswered,
    Unanswered,
    /// It answers, and keeps another setpoint or mode.
    Disobeys,
    /// Its own sensor reads more than its highest setpoint.
    ReadsTooHigh,
    StaysShut,
    StaysOpen,
}

impl Steered {
    /// Whether it is known to let heat or cold through. One that cannot answer is trusted.
    pub fn is_open(&self, now: Time) -> bool {
        match self.thermostat.can_answer() {
            true => {
                self.answers(now) && self.report.is_open.or(self.setpoint_calls()) == Some(true)
            }
            false => self.is_reachable(),
        }
    }

    /// Whether it has taken a setting that does not call.
    pub fn has_stopped_calling(&self) -> bool {
        (self.last)
            .is_some_and(|it| !matches!(it.aim, Aim::Call(..)) && it.unanswered_since.is_none())
    }

    pub fn fault(&self, now: Time) -> Option<ThermostatFault> {
        let has_lasted = |since: Option<Time>, span| since.is_some_and(|at| at + span <= now);
        let unanswered_since = self.last.and_then(|it| it.unanswered_since);
        Some(match self.report.is_open {
            _ if !self.is_online => ThermostatFault::Offline,
            // The lost broker is a problem of its own.
            _ if !self.has_broker => return None,
            // An infrared blaster has refused its command.
            _ if !self.thermostat.can_answer() && self.report.is_manual == Some(false) => {
                ThermostatFault::Disobeys
            }
            _ if has_lasted(unanswered_since, ANSWERS_WITHIN) => match self.heard_at {
                _ if self.report == ThermostatReport::default() => ThermostatFault::NeverAnswered,
                heard_at if heard_at >= unanswered_since && self.answers(now) => {
                    ThermostatFault::Disobeys
                }
                _ => ThermostatFault::Unanswered,
            },
            _ if !has_lasted(self.contrary_since, MOVES_WITHIN) => return None,
            Some(true) => ThermostatFault::StaysOpen,
            _ if self.is_past_range() => ThermostatFault::ReadsTooHigh,
            _ => ThermostatFault::StaysShut,
        })
    }

    pub fn view(&self, now: Time) -> ThermostatView {
        let is_known = self.thermostat.can_answer() && self.answers(now);
        ThermostatView {
            is_open: is_known.then(|| self.is_open(now)),
            setting: self.last.map(|it| it.setting),
            temperature: self.report.temperature.filter(|_| is_known),
        }
    }

    /// It has spoken since it was last out of reach, and has not since left a write unanswered.
    pub(super) fn answers(&self, now: Time) -> bool {
        let is_overdue = self.asked_at.is_some_and(|at| at + ANSWERS_WITHIN <= now);
        self.is_reachable() && self.heard_at.is_some() && !is_overdue
    }

    /// Whether the setpoint that it reports is past its reading.
    pub(super) fn setpoint_calls(&self) -> Option<bool> {
        let direction = self.last?.setting.direction.unwrap_or(Direction::Heat);
        let gap = self.report.setpoint? - self.steering().reading?;
        Some(self.is_regulating() && sign(direction) * gap.kelvin() > 0.0)
    }

    pub(super) fn is_past_range(&self) -> bool {
        self.report.temperature >= Some(*self.thermostat.working_range.end())
    }

    pub(super) fn is_regulating(&self) -> bool {
        self.report.is_manual != Some(false) && self.report.direction != Some(None)
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.is_online && self.has_broker
    }

    pub(super) fn is_zigbee(&self) -> bool {
        matches!(self.thermostat.device, ThermostatDevice::Zigbee(_))
    }
}
