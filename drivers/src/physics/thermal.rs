//! The heat in one room, in °C and hours.
//!
//! Emitters and the sun warm the air. The air trades heat with the fabric (walls and furniture),
//! which stores it, and loses heat to the outdoors.

use hearth_config::{Load, Temperature};

use super::{Start, Weather};

/// How far above the outdoors one whole stage can hold a room, in kelvin.
const STAGE_LIFT: f64 = 40.0;
/// The same for each W/m² of sunshine.
const SUN_LIFT: f64 = 0.008;
/// How far above the air one whole stage holds the floor.
const FLOOR_LIFT: f64 = 10.0;
/// Time constants: of the air against an open window, and of a thermometer against the air.
const WINDOW_HOURS: f64 = 2.0;
const THERMOMETER_HOURS: f64 = 2.0 / 60.0;

/// The time constants of a kind of room.
#[derive(Debug, Clone, Copy)]
struct Construction {
    /// Of the air against the outdoors.
    leak_hours: f64,
    /// Of the air against the fabric.
    soak_hours: f64,
    /// Of the fabric against the air.
    fabric_hours: f64,
}

impl Construction {
    /// The kind of room in which such an emitter is usually found.
    fn with(emitter: Load) -> Self {
        let (leak_hours, soak_hours, fabric_hours) = match emitter {
            // A timber frame, with ducts.
            Load::Furnace | Load::Compressor | Load::Accessory => (4.0, 2.0, 4.0),
            // A small room with light walls.
            Load::Electric => (5.0, 2.0, 5.0),
            // Brick.
            Load::Radiator | Load::Boiler => (5.0, 2.0, 8.0),
            // Well insulated, on a slab.
            Load::Underfloor => (8.0, 1.5, 12.0),
        };
        Self {
            leak_hours,
            soak_hours,
            fabric_hours,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Thermal {
    pub air: f64,
    pub thermometer: f64,
    pub window_open: bool,
    fabric: f64,
    free_heat: f64,
    build: Construction,
}

impl Thermal {
    pub fn new(emitter: Load, start: Start) -> Self {
        let celsius = start.temperature.celsius();
        Self {
            air: celsius,
            thermometer: celsius,
            window_open: false,
            fabric: celsius,
            free_heat: start.free_heat.kelvin(),
            build: Construction::with(emitter),
        }
    }

    pub fn settle_at(&mut self, temperature: Temperature) {
        let celsius = temperature.celsius();
        (self.air, self.thermometer, self.fabric) = (celsius, celsius, celsius);
    }

    /// `delivery` is in whole stages.
    pub fn step(&mut self, hours: f64, delivery: f64, weather: Weather) {
        let outdoors = weather.outdoors.celsius();
        let lift = self.free_heat + delivery * STAGE_LIFT + weather.sunshine * SUN_LIFT;
        let mut rate = (outdoors + lift - self.air) / self.build.leak_hours
            + (self.fabric - self.air) / self.build.soak_hours;
        if self.window_open {
            rate += (outdoors - self.air) / WINDOW_HOURS;
        }
        self.fabric += (self.air - self.fabric) * hours / self.build.fabric_hours;
        self.thermometer += (self.air - self.thermometer) * hours / THERMOMETER_HOURS;
        self.air += rate * hours;
    }

    pub fn floor(&self, delivery: f64) -> f64 {
        self.air + delivery * FLOOR_LIFT
    }
}
