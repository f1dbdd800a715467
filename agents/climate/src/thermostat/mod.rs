//! Steering one thermostat: what to write to it and when, and what its reports show.
//!
//! ```text
//! guard's approval ─┐
//! room's standby ───┴─▶ aim ─▶ setting ─▶ write, if the battery allows ─▶ device
//! guard ◀─ open, shut or stuck ◀─ reports ◀───────────────────────────────────┘
//! ```

mod aim;
mod knob;
mod standby;
mod status;
mod writes;

use std::time::Duration;

use bdi::Time;
use hearth_config::{
    Direction, PerDirection, Temperature, Thermostat, ThermostatDevice, ThermostatReport,
    ThermostatSetting,
};
use hearth_guard::Setting;

use self::{
    aim::Aim,
    knob::{Author, Knob, is_same},
    writes::WRITES,
};
pub(crate) use self::{knob::ByHand, status::ThermostatFault};
pub use self::{status::ThermostatView, writes::ThermostatCommand};
use crate::TokenBucket;

const INFRARED_ECHO: Duration = Duration::from_secs(5);

/// A target for each direction in which the room may be driven.
pub(crate) type RoomTargets = PerDirection<Option<Temperature>>;

/// What a room tells its thermostats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RoomInput {
    /// With none, they are shut: for a window, a limit, or a room that is off.
    pub targets: RoomTargets,
    /// With no reading, they regulate by themselves at these.
    pub release: Option<RoomTargets>,
    /// The room has had no reading since the start, and may yet get one.
    pub is_unread: bool,
    pub frost: Option<Temperature>,
    pub air: Option<Temperature>,
    /// It is clearly short of what it works towards.
    pub is_short: bool,
    /// Frost, or a new target: the next change does not wait for the battery.
    pub is_urgent: bool,
}

#[derive(Debug, Clone, Copy)]
struct Write {
    aim: Aim,
    setting: ThermostatSetting,
    at: Time,
    /// Since when the device has not been known to have its setting.
    unanswered_since: Option<Time>,
    repeats: usize,
    /// It left out fields that the device was only assumed to have.
    is_partial: bool,
}

#[derive(Debug)]
pub(crate) struct Steered {
    pub thermostat: Thermostat,
    pub is_online: bool,
    has_broker: bool,
    /// Each field as it was last reported.
    report: ThermostatReport,
    /// When it last spoke, if it has since it was last out of reach.
    heard_at: Option<Time>,
    /// When it was first written to since then.
    asked_at: Option<Time>,
    approved: PerDirection<Option<u8>>,
    room: Option<RoomInput>,
    /// The room's last known temperature.
    last_air: Option<Temperature>,
    last: Option<Write>,
    /// Since when a valve has reported the opposite of its aim.
    contrary_since: Option<Time>,
    pushes: u8,
    /// The last write went by the room's temperature, for want of the device's own.
    was_blind: bool,
    budget: TokenBucket,
    knob: Knob,
}

impl Steered {
    pub fn new(thermostat: Thermostat, has_broker: bool) -> Self {
        Self {
            thermostat,
            is_online: true,
            has_broker,
            report: ThermostatReport::default(),
            heard_at: None,
            asked_at: None,
            approved: PerDirection::default(),
            room: None,
            last_air: None,
            last: None,
            contrary_since: None,
            pushes: 0,
            was_blind: false,
            budget: WRITES,
            knob: Knob::default(),
        }
    }

    pub fn set_link(&mut self, is_online: Option<bool>, has_broker: Option<bool>, now: Time) {
        let was_reachable = self.is_reachable();
        self.is_online = is_online.unwrap_or(self.is_online);
        self.has_broker = has_broker.unwrap_or(self.has_broker);
        if was_reachable == self.is_reachable() {
            return;
        }
        self.knob.note_outage(self.is_reachable(), now);
        (self.heard_at, self.asked_at) = (None, None);
        // It may have been reset, or have missed the last write.
        if let Some(last) = &mut self.last {
            last.unanswered_since = self.thermostat.can_answer().then_some(now);
            last.repeats = 0;
        }
    }

    pub fn approve(&mut self, direction: Direction, setting: Setting) {
        self.approved[direction] = match setting {
            Setting::Level(level) => Some(level),
            _ => None,
        };
    }

    pub fn follow_room(&mut self, room: RoomInput) {
        let is_urgent = room.is_urgent || self.room.is_some_and(|it| it.is_urgent);
        self.last_air = room.air.or(self.last_air);
        self.room = Some(RoomInput { is_urgent, ..room });
    }

    /// `is_cached` if a broker or a bridge may have kept the report.
    pub fn hear(&mut self, report: ThermostatReport, is_cached: bool, now: Time) {
        let before = self.report;
        let known = &mut self.report;
        known.is_manual = report.is_manual.or(known.is_manual);
        if matches!(self.thermostat.device, ThermostatDevice::TasmotaIr(_)) {
            self.hear_handset(report, is_cached, now);
            return;
        }
        known.setpoint = report.setpoint.or(known.setpoint);
        known.temperature = report.temperature.or(known.temperature);
        known.is_open = report.is_open.or(known.is_open);
        known.opening = report.opening.or(known.opening);
        known.direction = report.direction.or(known.direction);
        known.is_by_hand = report.is_by_hand;
        // Only a live device can have changed to the setpoint that was last written.
        let is_written = |it| {
            self.last
                .is_some_and(|last| is_same(it, last.setting.setpoint))
        };
        let is_answer = report.setpoint.is_some_and(is_written)
            && before.setpoint.is_some_and(|it| !is_written(it));
        // Devices on mains retain their state, and their last will says if it no longer holds.
        if !is_cached || is_answer || !self.is_zigbee() {
            (self.heard_at, self.asked_at) = (Some(now), None);
        }
        let author = match report.is_by_hand {
            _ if is_cached || !self.is_regulating() => Author::Device,
            Some(false) => Author::Device,
            Some(true) if before.is_by_hand == Some(false) => Author::Person,
            _ => Author::Unknown,
        };
        self.knob.hear(report.setpoint, author, now);
        let is_switched = |it: &Option<Direction>| {
            before.direction.is_some_and(|old| old != *it)
                && self.last.is_some_and(|last| last.setting.direction != *it)
        };
        if let Some(direction) = report.direction.filter(is_switched)
            && !is_cached
            && self.knob.listens(now)
        {
            self.knob
                .note_switch(direction.zip(self.report.setpoint), now);
        }
        self.review_answer(now);
    }

    /// What a person has done to the device, once that is sure.
    pub fn take_by_hand(&mut self, now: Time) -> Option<ByHand> {
        self.knob.take(now).filter(|_| self.thermostat.knob)
    }

    /// The blaster's receiver also hears what Hearth sends.
    fn hear_handset(&mut self, report: ThermostatReport, is_cached: bool, now: Time) -> Option<()> {
        let (direction, setpoint) = report.direction.zip(report.setpoint)?;
        let is_echo = self.last.is_some_and(|it| now < it.at + INFRARED_ECHO);
        (!is_cached && !is_echo).then(|| self.knob.note_switch(direction.zip(Some(setpoint)), now))
    }

    fn review_answer(&mut self, now: Time) {
        let Some(last) = self.last.filter(|_| self.thermostat.can_answer()) else {
            return;
        };
        // Zigbee2MQTT reports after every write, but others may report only a change.
        let is_fresh = (self.heard_at).is_some_and(|at| at >= last.at || !self.is_zigbee());
        let is_answered = is_fresh && self.has(last.setting);
        if is_answered {
            self.knob.note_answer(self.report.setpoint);
        }
        self.asked_at.take_if(|_| is_answered);
        self.last = Some(Write {
            unanswered_since: (last.unanswered_since.or(Some(now))).filter(|_| !is_answered),
            repeats: if is_answered { 0 } else { last.repeats },
            ..last
        });
    }

    fn has(&self, setting: ThermostatSetting) -> bool {
        let report = &self.report;
        report.is_manual != Some(false)
            && report.direction.is_none_or(|it| it == setting.direction)
            && report.opening.is_none_or(|it| it == setting.opening)
            && (self.has_setpoint(setting) || setting.direction.is_none())
    }

    fn has_setpoint(&self, setting: ThermostatSetting) -> bool {
        (self.report.setpoint).is_some_and(|it| is_same(it, setting.setpoint))
    }
}
