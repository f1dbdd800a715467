//! A radiator valve behind Zigbee2MQTT: its own controller, its radiator and its reports.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::{Fault, World, share_of};
use crate::simulation::{HOUR, MINUTE, Ms, checker::Checked};

const REPORTS_EVERY: Ms = 50 * MINUTE;
/// The share of the radiator's excess that the valve's sensor feels.
const COUPLING: f64 = 0.07;

pub struct Model {
    pub name: &'static str,
    setpoint_field: &'static str,
    pub position_field: Option<&'static str>,
    /// The field, its value for a fixed setpoint, and its value for the valve's own schedule.
    mode: [&'static str; 3],
    /// In kelvin, from shut to wide open. `None` for a valve that is either.
    band: Option<f64>,
    pub step: f64,
    /// How many messages a whole setting takes.
    pub messages: usize,
}

const TUYA: Model = Model {
    name: "TS0601_thermostat",
    setpoint_field: "current_heating_setpoint",
    position_field: Some("position"),
    mode: ["preset", "manual", "schedule"],
    band: Some(2.0),
    step: 0.5,
    messages: 1,
};

pub static MODELS: [Model; 5] = [
    TUYA,
    Model {
        name: "BRT-100-TRV",
        mode: ["preset", "manual", "programming"],
        step: 1.0,
        ..TUYA
    },
    Model {
        name: "BTH-RA",
        setpoint_field: "occupied_heating_setpoint",
        position_field: Some("pi_heating_demand"),
        mode: ["operating_mode", "manual", "schedule"],
        ..TUYA
    },
    Model {
        name: "TRVZB",
        setpoint_field: "occupied_heating_setpoint",
        position_field: Some("running_state"),
        mode: ["system_mode", "heat", "auto"],
        band: None,
        ..TUYA
    },
    Model {
        name: "SRTS-A01",
        setpoint_field: "occupied_heating_setpoint",
        position_field: None,
        mode: ["preset", "manual", "auto"],
        messages: 4,
        ..TUYA
    },
];

/// What a report holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    pub setpoint: f64,
    pub reading: f64,
    pub is_manual: bool,
    /// From 0 to 1.
    pub position: f64,
}

pub struct Valve {
    pub model: &'static Model,
    pub state: State,
    /// How far it opens at most, from 0 to 1.
    pub opening: f64,
    water: f64,
    /// Writes that wait for it to wake.
    pub inbox: VecDeque<Value>,
    /// Its last report, which may have been lost, and when that was.
    said: Option<(State, Ms)>,
    /// The bridge's copy.
    pub cached: Option<String>,
}

impl Valve {
    pub fn new(model: &'static Model, air: f64) -> Self {
        Self {
            model,
            state: State {
                setpoint: 19.0,
                reading: air,
                is_manual: false,
                position: 0.0,
            },
            opening: 1.0,
            water: air,
            inbox: VecDeque::new(),
            said: None,
            cached: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.state.position > 0.0
    }

    /// Gives the radiator's output, as a share of that at 50 K over the air.
    pub fn warm(&mut self, supply: f64, air: f64) -> f64 {
        let settled = air + (supply - air).max(0.0) * self.state.position.sqrt();
        self.water += (settled - self.water) * share_of(15 * MINUTE);
        let excess = (self.water - air).max(0.0);
        self.state.reading = ((air + COUPLING * excess) * 10.0).round() / 10.0;
        (excess / 50.0).powf(1.3)
    }

    /// The setpoint that a write holds.
    pub fn setpoint_in(&self, write: &Value) -> Option<f64> {
        write[self.model.setpoint_field].as_f64()
    }

    /// Whether there was a write to obey.
    pub fn obey(&mut self) -> bool {
        let has_write = !self.inbox.is_empty();
        while let Some(write) = self.inbox.pop_front() {
            let [field, manual, _] = self.model.mode;
            self.state.is_manual |= write[field] == manual;
            self.state.setpoint = self.setpoint_in(&write).unwrap_or(self.state.setpoint);
            let opening = write["valve_opening_degree"].as_f64();
            self.opening = opening.map_or(self.opening, |it| it / 100.0);
        }
        has_write
    }

    /// With new batteries it follows its maker's schedule.
    pub fn reset(&mut self) {
        (self.state.is_manual, self.opening, self.said) = (false, 1.0, None);
    }

    fn regulate(&mut self, now: Ms) {
        if !self.state.is_manual {
            self.state.setpoint = [16.0, 21.0][(now / (6 * HOUR) % 2) as usize];
        }
        let gap = self.state.setpoint - self.state.reading;
        let share = match self.model.band {
            Some(band) => ((gap / band).clamp(0.0, 1.0) * 10.0).ceil() / 10.0,
            None => f64::from(gap > 0.5 || (gap > 0.0 && self.is_open())),
        };
        self.state.position = share * self.opening;
    }

    fn has_news(&self, now: Ms) -> bool {
        self.said.is_none_or(|(said, at)| {
            let state = self.state;
            let has_moved = (state.position > 0.0) != (said.position > 0.0);
            (has_moved && self.model.position_field.is_some())
                || state.setpoint != said.setpoint
                || (state.reading - said.reading).abs() >= 0.5
                || now >= at + REPORTS_EVERY
        })
    }

    fn report(&self) -> String {
        let (model, state) = (self.model, self.state);
        let [mode, manual, schedule] = model.mode;
        let mut report = json!({
            model.setpoint_field: state.setpoint,
            "local_temperature": state.reading,
            mode: if state.is_manual { manual } else { schedule },
        });
        if let Some(field) = model.position_field {
            report[field] = match model.band {
                Some(_) => json!((state.position * 100.0).round()),
                None => json!(if self.is_open() { "heat" } else { "idle" }),
            };
        }
        if model.band.is_none() {
            report["valve_opening_degree"] = json!((self.opening * 100.0).round());
        }
        report.to_string()
    }
}

impl World {
    /// Whether a write would get from the bridge to the valve.
    pub(super) fn can_reach(&self, valve: usize) -> bool {
        self.has_radio(valve) && !self.has(Fault::WritesLost, valve)
    }

    fn has_radio(&self, valve: usize) -> bool {
        let faults = [Fault::ValveOffline, Fault::ValveSilent, Fault::ValveFlat];
        !self.has(Fault::BridgeDown, 0) && !faults.iter().any(|it| self.has(*it, valve))
    }

    pub(super) fn run_valve(&mut self, index: usize) -> Checked {
        if self.has(Fault::ValveFlat, index) {
            return Ok(());
        }
        let stuck = [(Fault::StuckShut, 0.0), (Fault::StuckOpen, 1.0)];
        let stuck = stuck.into_iter().find(|it| self.has(it.0, index));
        let is_heard = self.has_radio(index) && !self.has(Fault::ReportsLost, index);
        let (now, valve) = (self.now, &mut self.valves[index]);
        let has_obeyed = valve.obey();
        // The motor follows a write only after the answer.
        if now % MINUTE == 0 && !has_obeyed {
            valve.regulate(now);
        }
        valve.state.position = stuck.map_or(valve.state.position, |it| it.1);
        if has_obeyed {
            self.checker.note_obeyed(index, now);
        } else if !valve.has_news(now) {
            return Ok(());
        }
        valve.said = Some((valve.state, now));
        if !is_heard {
            return Ok(());
        }
        let report = valve.cached.insert(valve.report()).clone();
        self.note_report(index);
        self.publish(format!("zigbee2mqtt/v{index}"), report, self.plan.retains)
    }
}
