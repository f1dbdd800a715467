//! A thermostat's own controller, and the sensor that its emitter warms.

use hearth_config::{Direction, Load, Thermostat, ThermostatDevice};

/// In °C, as it comes from its maker.
const FIRST_SETPOINT: f64 = 19.0;
const SENSOR_HOURS: f64 = 10.0 / 60.0;
/// A valve's motor is spared by looking only this often.
const LOOKS_EVERY_HOURS: f64 = 5.0 / 60.0;
/// In kelvin under the setpoint: where a valve is wide open, or a compressor at full speed.
const PROPORTIONAL_BAND: f64 = 2.0;
const VALVE_STEPS: f64 = 4.0;
const LEAST_SPEED: f64 = 0.25;
/// With its valve wide open, a radiator's water loses about this share of its excess over the air.
const RADIATOR_TRANSFER_UNITS: f64 = 0.24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Controller {
    /// Opens further, in steps, the colder it is.
    Valve,
    /// Shut, or as far open as it has been told.
    TwoPositionValve,
    Switch,
    Inverter,
}

/// What a simulated thermostat is doing, and has done.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ThermostatState {
    /// `None` is off.
    pub direction: Option<Direction>,
    pub setpoint: f64,
    /// By its own sensor.
    pub temperature: f64,
    /// From 0 to 1: how far a valve is open, or how hard a unit works.
    pub position: f64,
    /// Moves of a valve's motor, or starts and stops of a unit.
    pub moves: u32,
    /// The messages that it has been sent.
    pub writes: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Regulator {
    pub state: ThermostatState,
    /// From 0 to 1, for a valve that takes an opening.
    pub opening: f64,
    controller: Controller,
    /// How far above the air its sensor reads at full output, in kelvin.
    sensor_lift: f64,
    hours_to_look: f64,
}

impl Regulator {
    pub fn new(thermostat: &Thermostat, load: Load, air: f64) -> Self {
        let controller = match (&thermostat.device, load) {
            (ThermostatDevice::Zigbee(it), _) if it.opening_field.is_some() => {
                Controller::TwoPositionValve
            }
            (ThermostatDevice::TasmotaIr(_), _) | (_, Load::Compressor) => Controller::Inverter,
            (_, Load::Radiator) if !thermostat.has_modes() => Controller::Valve,
            _ => Controller::Switch,
        };
        Self {
            state: ThermostatState {
                direction: (!thermostat.has_modes()).then_some(Direction::Heat),
                setpoint: FIRST_SETPOINT,
                temperature: air,
                position: 0.0,
                moves: 0,
                writes: 0,
            },
            opening: 1.0,
            controller,
            sensor_lift: match controller {
                Controller::Valve | Controller::TwoPositionValve => 3.5,
                Controller::Inverter => 2.0,
                Controller::Switch => 1.0,
            },
            hours_to_look: 0.0,
        }
    }

    pub fn is_valve(&self) -> bool {
        matches!(
            self.controller,
            Controller::Valve | Controller::TwoPositionValve
        )
    }

    pub fn set_setpoint(&mut self, celsius: f64) {
        (self.state.setpoint, self.hours_to_look) = (celsius, 0.0);
    }

    /// `output` is its own emitter's, from -1 to 1.
    pub fn step(&mut self, hours: f64, air: f64, output: f64) {
        let near = air + self.sensor_lift * output;
        self.state.temperature += (near - self.state.temperature) * hours / SENSOR_HOURS;
        self.hours_to_look -= hours;
        if self.controller == Controller::Valve && self.hours_to_look > 0.0 {
            return;
        }
        self.hours_to_look = LOOKS_EVERY_HOURS;
        let (before, position) = (self.state.position, self.wanted_position());
        self.state.moves += u32::from(match self.is_valve() {
            true => position != before,
            false => (position > 0.0) != (before > 0.0),
        });
        self.state.position = position;
    }

    /// The share of its emitter's output that it lets through. It is negative for cooling.
    pub fn share(&self) -> f64 {
        let position = self.state.position;
        if !self.is_valve() || position == 0.0 {
            return self.sign() * position;
        }
        // Most of the water flows in the first half of the travel, and slow water gives more heat.
        let heat = |water: f64| water * (1.0 - (-RADIATOR_TRANSFER_UNITS / water).exp());
        heat(1.0 - (1.0 - position).powi(2)) / heat(1.0)
    }

    fn wanted_position(&self) -> f64 {
        let shortfall = self.sign() * (self.state.setpoint - self.state.temperature);
        let share = shortfall / PROPORTIONAL_BAND;
        let between = |starts_at, stops_at| match self.state.position > 0.0 {
            true => f64::from(shortfall > stops_at),
            false => f64::from(shortfall >= starts_at),
        };
        match self.controller {
            _ if self.state.direction.is_none() => 0.0,
            Controller::Valve => (share.clamp(0.0, 1.0) * VALVE_STEPS).round() / VALVE_STEPS,
            Controller::TwoPositionValve => between(1.0, -0.2) * self.opening,
            Controller::Switch => between(0.3, -0.3),
            Controller::Inverter => between(0.3, -1.0) * share.clamp(LEAST_SPEED, 1.0),
        }
    }

    fn sign(&self) -> f64 {
        match self.state.direction {
            Some(Direction::Cool) => -1.0,
            _ => 1.0,
        }
    }
}
