//! The demo's house, and the day on which it begins.

use std::time::Duration;

use hearth_config::{Delta, House, SensorSource, Temperature};
use hearth_drivers::mock::{SimulatedHouse, Start};

const FILE: &str = include_str!("../../../config/examples/demo.toml");
const WEATHER: Temperature = Temperature::whole_celsius(4);
/// At any speed, a busy computer may pause this long without a sensor being lost.
const REAL_TIMEOUT: Duration = Duration::from_secs(5);

/// The house, on the demo's broker, with its sensors read as often as `speed` needs.
pub(super) fn house(port: u16, speed: f64) -> anyhow::Result<House> {
    let mut house = House::parse(FILE, "demo.toml".as_ref())?;
    house.broker.host = "127.0.0.1".into();
    house.broker.port = port;
    for sensor in house.sensors.values_mut() {
        sensor.timeout = sensor.timeout.max(REAL_TIMEOUT.mul_f64(speed));
        if let SensorSource::Wired(wired) = &mut sensor.source {
            wired.interval = wired.interval.div_f64(speed);
        }
    }
    Ok(house)
}

/// Each room starts with something to do.
pub(super) fn simulate(house: &House) -> SimulatedHouse {
    SimulatedHouse::new(house, WEATHER, |room| {
        let (celsius, free_millikelvin) = match room.as_str() {
            "living" => (19, 5_000),
            "bedroom" => (16, 2_000),
            "studio" => (25, 28_000),
            _ => (6, 0),
        };
        Start {
            temperature: Temperature::whole_celsius(celsius),
            free_heat: Delta::millikelvin(free_millikelvin),
        }
    })
}
