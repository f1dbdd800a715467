//! The demo's house, and the morning on which it begins.

use std::time::Duration;

use hearth_config::{Config, Delta, House, SensorSource, Temperature};
use hearth_drivers::mock::{SimulatedHouse, Start};
use jiff::{
    Timestamp,
    civil::{Time, time},
    tz::Offset,
};

const FILE: &str = include_str!("../../../../config/examples/demo.toml");
const WEATHER: Temperature = Temperature::whole_celsius(4);
/// Shortly before the schedule's first step.
const START_TIME: Time = time(6, 20, 0, 0);
/// At any speed, a busy computer may pause this long without a sensor being lost.
const REAL_TIMEOUT: Duration = Duration::from_secs(5);
/// At any speed, a change on the web page reaches a sensor this soon.
const REAL_INTERVAL: Duration = Duration::from_millis(250);

/// The house, on the demo's broker.
///
/// Its time zone is chosen to make `now` early morning, so that every run shows the same events.
pub(super) fn house(port: u16, now: Timestamp) -> anyhow::Result<Config> {
    let mut house = Config::parse(FILE, "demo.toml".as_ref())?;
    house.broker.host = "127.0.0.1".into();
    house.broker.port = port;
    let ahead = START_TIME.duration_since(Offset::UTC.to_datetime(now).time());
    // Times are published with an offset in whole minutes.
    let minutes = (ahead.as_secs_f64() / 60.0).ceil() as i32;
    house.timezone = Offset::from_seconds(minutes * 60)?.to_time_zone();
    Ok(house)
}

/// The house with its sensors read as often as `speed` needs.
pub(super) fn timed(house: &House, speed: f64) -> House {
    let mut house = house.clone();
    for sensor in house.sensors.values_mut() {
        sensor.timeout = sensor.timeout.max(REAL_TIMEOUT.mul_f64(speed));
        if let SensorSource::Wired(wired) = &mut sensor.source {
            wired.interval = wired.interval.div_f64(speed).min(REAL_INTERVAL);
        }
    }
    house
}

/// Each room starts with something to do.
pub(super) fn simulate(house: &Config) -> SimulatedHouse {
    SimulatedHouse::with_devices(house, WEATHER, |room| {
        let (celsius, free_millikelvin) = match room.as_str() {
            "living" => (19, 7_000),
            "bedroom" => (16, 4_000),
            "kitchen" => (17, 6_000),
            "office" => (20, 3_000),
            "studio" => (25, 24_000),
            _ => (6, 0),
        };
        Start {
            temperature: Temperature::whole_celsius(celsius),
            free_heat: Delta::millikelvin(free_millikelvin),
        }
    })
}

#[cfg(test)]
pub(super) fn any_house() -> Config {
    house(1883, Timestamp::UNIX_EPOCH).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_opens_at_the_same_hour_whenever_it_is_started() {
        for second in (0..86_400).step_by(1_237) {
            let now = Timestamp::from_second(1_800_000_000 + second).unwrap();
            let local = now.to_zoned(house(1883, now).unwrap().house.timezone);
            assert_eq!((local.hour(), local.minute()), (6, 20), "at {now}");
        }
    }
}
