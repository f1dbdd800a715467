//! A forecast on a topic: standing in for the outdoor sensor, going stale, and being wrong.

use std::fs;

use jiff::Timestamp;
use serde_json::Value;

use crate::harness::*;

const FORECAST: &str = "forecast = { format = 'open-meteo', topic = 'weather' }";
const HOUR: u32 = 60;
const DUAL_FUEL: &str = r#"
    relays.compressor = { type = "gpio", pin = 6, min_on = "0s", min_off = "0s" }
    rooms.room.heat = [
        { relay = "compressor", outdoor_min = -10 },
        { relay = "heater", after = "3h", outdoor_max = 0 },
    ]
"#;

/// Four days from minute 0, with the temperature of each hour.
fn forecast(house: &House, celsius: impl Fn(u32) -> f64) -> Value {
    let second = |hour| {
        let at: Timestamp = house.wall_clock(hour * HOUR).parse().expect("a time");
        at.as_second()
    };
    json!({ "hourly": {
        "time": Vec::from_iter((0..96).map(second)),
        "temperature_2m": Vec::from_iter((0..96).map(celsius)),
    } })
}

fn send(house: &mut House, celsius: f64) {
    house.send("weather", forecast(house, |_| celsius));
}

/// The compressor's and the heater's state in a cold room.
fn stages(house: &House, minute: f64) -> [bool; 2] {
    ["compressor", "heater"].map(|relay| house.was_on(relay, minute))
}

#[test]
fn a_cold_forecast_rests_the_compressor_only_once_the_sensor_is_lost() {
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, DUAL_FUEL, FORECAST]);
    send(&mut house, -20.0);
    house.feel("room", 18);
    house.until(40);
    assert_eq!(stages(&house, 29.0), [true, false]);
    assert_eq!(stages(&house, 31.0), [false, true]);
    house.problem("degraded", "rooms.room", &["lost sensor out"]);

    house.feel("out", 5);
    house.until(45);
    assert_eq!(stages(&house, 44.0), [true, false]);
}

#[test]
fn the_forecast_is_followed_from_hour_to_hour_with_a_dead_band() {
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, DUAL_FUEL, FORECAST]);
    let rising = forecast(&house, |hour| (f64::from(hour) - 12.0).min(0.0));
    house.send("weather", rising);
    house.feel_at("room", &[(40, 18.0)]);
    house.until(4 * HOUR);
    house.switched("compressor", [3 * HOUR]);
}

#[test]
fn a_wrong_forecast_takes_away_no_heat_and_no_protection() {
    let only_compressor = "rooms.room.heat = { relay = 'heater', outdoor_min = -10 }";
    let near_frost = "rooms.room = { mode = 'off', fallback_duty = '20%' }";
    let airing = "contacts.window = { type = 'gpio', pin = 9 }
                  rooms.room = { windows = 'window', fallback_duty = '20%' }";
    // The equipment, the last outdoor reading, the room's reading, and the forecast.
    for (equipment, last, indoors, celsius) in [
        (only_compressor, 0, Some(18), -25.0),
        (DUAL_FUEL, -20, Some(18), 15.0),
        (DUAL_FUEL, -5, Some(18), 15.0),
        (near_frost, -5, None, 15.0),
        (airing, -5, None, 15.0),
    ] {
        let [with, without] = [true, false].map(|has_forecast| {
            let mut house = House::start(&[ONE_ROOM, OUTDOORS, equipment, FORECAST]);
            house.send("t/out", last);
            if equipment == airing {
                house.move_contact("window", true);
            }
            if has_forecast {
                send(&mut house, celsius);
            }
            indoors.inspect(|it| house.feel("room", *it));
            house.until(4 * HOUR);
            house
        });
        assert!(without.minutes_on("heater", HOUR, 4 * HOUR) > 20.0);
        assert!(with.moments().eq(without.moments()), "{equipment}");
    }
}

#[test]
fn a_forecast_outlasts_a_power_cut_and_a_retained_copy_does_not_keep_it_fresh() {
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, DUAL_FUEL, FORECAST]);
    let message = forecast(&house, |_| -20.0);
    house.send("weather", &message);
    house.power_cut(34 * HOUR);
    house.feel("room", 18);
    house.until(35 * HOUR);
    house.send_retained("weather", &message);
    house.until(36 * HOUR - 1);
    assert_eq!(stages(&house, 35.9 * 60.0), [false, true]);
    house.no_problem("forecast");

    house.until(36 * HOUR + 1);
    assert!(stages(&house, 36.01 * 60.0)[0]);
    house.problem("forecast", "forecast", &["No recent one", "weather"]);
    house.send("weather", &message);
    house.no_problem("forecast");
}

#[test]
fn junk_loses_nothing_and_becomes_a_problem_that_names_its_cause() {
    let mut house = House::start(&[ONE_ROOM, FORECAST]);
    house.send("weather", "unavailable");
    house.skip_to(HOUR - 1);
    house.no_problem("forecast");
    house.skip_to(HOUR);
    house.problem("forecast", "forecast", &["no weather forecast", "not JSON"]);

    send(&mut house, 3.0);
    send(&mut house, 300.0);
    house.skip_to(7 * HOUR - 1);
    house.no_problem("forecast");
    house.skip_to(7 * HOUR);
    house.problem("forecast", "forecast", &["beyond belief", "the last one"]);
    house.send("weather", " ".repeat(300_000));
    house.problem("forecast", "forecast", &["over 256 KiB"]);
}

#[test]
fn the_saved_forecast_is_small_and_goes_with_its_table() {
    let mut house = House::start(&[ONE_ROOM, FORECAST]);
    let saved = |house: &House| {
        let state = fs::read(house.state_dir().join("state.json")).expect("a state file");
        serde_json::from_slice::<Value>(&state).expect("JSON")["forecast"].to_string()
    };
    send(&mut house, -12.34);
    assert!((1000..2500).contains(&saved(&house).len()));
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    assert_eq!(saved(&house), "null");
}
