//! A heated floor with a forecast, right or wrong.

use serde_json::json;

use crate::{
    home::*,
    room::{Room, outdoors, sun},
};

const FORECAST: &str = "forecast = { format = 'open-meteo', topic = 'weather' }";
/// 2027-01-11, the home's first midnight, in Unix time.
const FIRST_MIDNIGHT: f64 = 1_799_625_600.0;

/// The error of the last four days of eight. The forecast is the weather of `wrong_by` hours later.
fn error(wrong_by: Option<f64>) -> f64 {
    let mut room = Room::new("room", &[("heater", 1800.0)], 21.0, WINTER);
    room.emitter_store = 300.0;
    let file = RADIATOR.replace("radiator", "underfloor") + FORECAST;
    let mut home = Home::new(&file, vec![room], WINTER);
    home.until_with(192.0, |home, now| {
        home.rooms[0].extra_heat = 500.0 * sunshine(now);
        let Some(wrong_by) = wrong_by.filter(|_| now % 3.0 < 0.001) else {
            return;
        };
        let series = |value: &dyn Fn(f64) -> f64| {
            Vec::from_iter((0..36).map(|ahead| value(now + f64::from(ahead))))
        };
        let hourly = json!({
            "time": series(&|hour| FIRST_MIDNIGHT + 3600.0 * hour).iter().map(|&it| it as i64).collect::<Vec<_>>(),
            "temperature_2m": series(&|hour| outdoors(WINTER, hour + wrong_by)),
            "shortwave_radiation_instant": series(&|hour| 600.0 * sunshine(hour + wrong_by)),
        });
        home.send("weather", json!({ "hourly": hourly }));
    });
    assert!(!home.said("hysteresis", 0.0..192.0));
    home.error(21.0, 96.0..192.0)
}

/// Bright days and dull ones, in no order.
fn sunshine(hour: f64) -> f64 {
    let days = [1.0, 0.1, 0.9, 0.2, 0.1, 1.0, 0.1, 0.8, 1.0, 0.2, 0.1];
    sun(hour) * days[(hour / 24.0) as usize % days.len()]
}

#[test]
fn a_right_forecast_helps_and_a_wrong_one_does_no_harm() {
    let none = error(None);
    at_most("right, over none", error(Some(0.0)) / none, 0.85);
    // Any trifle that shifts a floor's few pulses changes four days' error by some 5%.
    at_most("wrong, over none", error(Some(117.0)) / none, 1.1);
}
