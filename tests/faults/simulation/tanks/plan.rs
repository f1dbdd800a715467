//! The house file of a tank, with its sources, tariff and meter drawn by lot.

use crate::simulation::{feeds::TARIFF, rng::Rng};

const PLANT: &str = "sensors.hall = { type = 'sht3x', interval = '2m' }
relays.burner = { type = 'gpio', pin = 5 }
relays.zone = { type = 'gpio', pin = 6 }
relays.coil = { type = 'gpio', pin = 17 }
plants.boiler = { heat = 'burner', valve_time = '30s', fuel_price = 0.1 }
rooms.hall = { sensor = 'hall', plant = 'boiler', valve = 'zone' }
tanks.water.plant = 'boiler'
tanks.water.valve = 'coil'
";
const HEATER: &str = "relays.immersion = { type = 'gpio', pin = 27, power = 3000 }
tanks.water.heat = 'immersion'
";
const METER: &str = "meter = { topic = 'meter', limit = 5000 }\n";

pub fn draw(rng: &mut Rng, max_target: i64) -> String {
    let sources = rng
        .pick(&[[HEATER, ""], [PLANT, ""], [PLANT, HEATER]])
        .concat();
    let tariff = rng.pick(&["", TARIFF, TARIFF]);
    let meter = rng.pick(&["", METER]);
    let first = rng.percent(70);
    format!(
        "timezone = 'Europe/London'
sensors.top = {{ type = 'tmp102', interval = '2m', timeout = '7m' }}
sensors.bottom = {{ type = 'tmp102', address = 0x49, interval = '2m', timeout = '7m' }}
tanks.water.sensor = ['top', 'bottom']
tanks.water.max_target = {max_target}
tanks.water.first = {first}
tanks.water.legionella = {{ temperature = 60, hold = '1h', every = '2d' }}
{sources}{tariff}{meter}"
    )
}
