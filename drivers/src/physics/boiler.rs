//! A modulating boiler, and the water in it. Power is in whole stages of one room.

use hearth_config::{Boiler, BoilerDevice};

/// In °C. The emitters are sized for a room at this temperature, with the water at `max_flow`.
const DESIGN_AIR: f64 = 20.0;
const RADIATOR_EXPONENT: f64 = 1.3;
/// In °C: the air around the pipes, and the setpoint at which it does not heat.
const IDLE: f64 = 15.0;
/// For each room that it serves.
const MOST_POWER: f64 = 1.25;
const LEAST_POWER: f64 = 0.25;
/// For each room, and each kelvin: the heat in its water, its pipes' loss, and its gain.
const WATER_HOURS: f64 = 30.0 / 3600.0;
const LOSS: f64 = 0.001;
const GAIN: f64 = 0.2;
/// In kelvin from the setpoint.
const LIGHTS_AT: f64 = -3.0;
const STOPS_AT: f64 = 5.0;
/// The burner's least rest, and the pump's overrun.
const PAUSE_HOURS: f64 = 3.0 / 60.0;
/// An OpenTherm Gateway drops a setpoint that is this old.
const OTGW_LEASE_HOURS: f64 = 1.0 / 60.0;

/// What a simulated boiler is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BoilerState {
    /// In °C.
    pub flow: f64,
    pub flame: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Burner {
    pub state: BoilerState,
    pub is_enabled: bool,
    setpoint: f64,
    rooms: f64,
    design_excess: f64,
    lease_hours: f64,
    hours_since_set: f64,
    hours_since_call: f64,
    hours_since_flame: f64,
}

impl Burner {
    pub fn new(boiler: &Boiler, rooms: usize) -> Self {
        Self {
            state: BoilerState {
                flow: DESIGN_AIR,
                flame: false,
            },
            is_enabled: true,
            setpoint: 0.0,
            rooms: rooms.max(1) as f64,
            design_excess: (f64::from(boiler.max_flow) - DESIGN_AIR).max(10.0),
            lease_hours: match boiler.device {
                BoilerDevice::Otgw { .. } => OTGW_LEASE_HOURS,
                _ => f64::INFINITY,
            },
            hours_since_set: 0.0,
            hours_since_call: f64::INFINITY,
            hours_since_flame: f64::INFINITY,
        }
    }

    pub fn set_setpoint(&mut self, celsius: f64) {
        (self.setpoint, self.hours_since_set) = (celsius, 0.0);
    }

    /// What an open emitter gives a room at `air`.
    pub fn output(&self, air: f64) -> f64 {
        let excess = (self.state.flow - air).max(0.0) / self.design_excess;
        f64::from(self.hours_since_call < PAUSE_HOURS) * excess.powf(RADIATOR_EXPONENT)
    }

    /// `drawn` is what the rooms take.
    pub fn step(&mut self, hours: f64, drawn: f64) {
        let is_fresh = self.hours_since_set <= self.lease_hours;
        let is_called = self.is_enabled && is_fresh && self.setpoint > IDLE;
        let BoilerState { flow, flame } = &mut self.state;
        let excess = *flow - self.setpoint;
        let may_burn = match *flame {
            true => excess < STOPS_AT,
            false => excess < LIGHTS_AT && self.hours_since_flame >= PAUSE_HOURS,
        };
        *flame = is_called && may_burn;
        let load = drawn / self.rooms + LOSS * (*flow - IDLE);
        let power = f64::from(*flame) * (load - GAIN * excess).clamp(LEAST_POWER, MOST_POWER);
        *flow += (power - load) * hours / WATER_HOURS;

        let unless = |is_so, since| if is_so { 0.0 } else { since + hours };
        self.hours_since_set += hours;
        self.hours_since_call = unless(is_called, self.hours_since_call);
        self.hours_since_flame = unless(*flame, self.hours_since_flame);
    }
}
