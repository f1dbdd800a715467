//! The physics of one room, in °C and hours.
//!
//! Emitters follow their relays with a lag and warm or cool the air. The air trades heat with
//! the walls and furniture, which store it, and loses heat to the outdoors. The figures make a
//! plausible small room; they are not fitted to a real one.

use hearth_config::Load;

/// Time constants: of the air against the outdoors, of the air against the fabric, and the reverse.
const LEAK_HOURS: f64 = 5.0;
const SOAK_HOURS: f64 = 2.0;
const FABRIC_HOURS: f64 = 6.0;
/// What an emitter at full output does to the air, in kelvin an hour.
const EMITTER_RATE: f64 = 8.0;
/// Far below the shortest lag, which keeps Euler's method stable.
const LONGEST_STEP_HOURS: f64 = 10.0 / 3600.0;

pub(super) struct Emitter {
    lag_hours: f64,
    /// Negative for cooling.
    rate: f64,
    /// From 0 to 1.
    output: f64,
    pub on: bool,
}

impl Emitter {
    pub fn new(load: Load, heats: bool) -> Self {
        let lag_minutes = match load {
            Load::Furnace | Load::Compressor | Load::Accessory => 3.0,
            Load::Electric => 6.0,
            Load::Radiator | Load::Boiler => 20.0,
            Load::Underfloor => 180.0,
        };
        Self {
            lag_hours: lag_minutes / 60.0,
            rate: if heats { EMITTER_RATE } else { -EMITTER_RATE },
            output: 0.0,
            on: false,
        }
    }
}

pub(super) struct Thermal {
    pub air: f64,
    pub fabric: f64,
    /// How far above the outdoors sun, people and machines hold the room.
    pub free_heat: f64,
    pub emitters: Vec<Emitter>,
}

impl Thermal {
    pub fn advance(&mut self, hours: f64, outdoors: f64) {
        let steps = (hours / LONGEST_STEP_HOURS).ceil();
        for _ in 0..steps as u64 {
            self.step(hours / steps, outdoors);
        }
    }

    fn step(&mut self, hours: f64, outdoors: f64) {
        let mut rate = (outdoors + self.free_heat - self.air) / LEAK_HOURS
            + (self.fabric - self.air) / SOAK_HOURS;
        for emitter in &mut self.emitters {
            emitter.output += (f64::from(emitter.on) - emitter.output) * hours / emitter.lag_hours;
            rate += emitter.rate * emitter.output;
        }
        self.fabric += (self.air - self.fabric) * hours / FABRIC_HOURS;
        self.air += rate * hours;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(load: Load, heats: bool) -> Thermal {
        let on = true;
        Thermal {
            air: 15.0,
            fabric: 15.0,
            free_heat: 0.0,
            emitters: vec![Emitter {
                on,
                ..Emitter::new(load, heats)
            }],
        }
    }

    #[test]
    fn a_room_left_alone_settles_at_the_outdoors_plus_its_free_heat() {
        let mut room = room(Load::Electric, true);
        room.emitters.clear();
        room.free_heat = 3.0;
        room.advance(300.0, -5.0);
        assert!((room.air + 2.0).abs() < 0.01, "{}", room.air);
    }

    #[test]
    fn a_radiator_goes_on_warming_after_it_is_switched_off() {
        let mut room = room(Load::Radiator, true);
        room.advance(0.5, 15.0);
        let at_switch_off = room.air;
        room.emitters[0].on = false;
        room.advance(0.25, 15.0);
        assert!(room.air > at_switch_off + 0.3, "{}", room.air);
    }

    #[test]
    fn a_floor_is_slower_than_a_heater_and_a_cooler_cools() {
        let after_an_hour = |load, heats| {
            let mut room = room(load, heats);
            room.advance(1.0, 15.0);
            room.air
        };
        let floor = after_an_hour(Load::Underfloor, true);
        assert!(15.0 < floor && floor + 2.0 < after_an_hour(Load::Electric, true));
        assert!(after_an_hour(Load::Compressor, false) < 12.0);
    }
}
