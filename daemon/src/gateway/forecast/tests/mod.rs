mod fetching;
mod formats;

use std::time::Duration;

use hearth_config::Config;
use jiff::Timestamp;
use serde_json::{Value, json};

const HOUR: u64 = 60;

/// Minute 0 is midnight in UTC, at midsummer.
fn wall(minute: u64) -> Timestamp {
    "2027-06-21T00:00Z".parse::<Timestamp>().unwrap() + Duration::from_mins(minute)
}

fn config(keys: &str) -> Config {
    Config::parse(&format!("forecast = {{ {keys} }}"), "hearth.toml".as_ref()).unwrap()
}

/// MET Norway's reply for Oslo. Each step is its hour, its °C and its cloud cover.
fn met(steps: impl IntoIterator<Item = (u64, f64, f64)>) -> Value {
    let step = |(hour, celsius, cloud)| {
        let details = json!({ "air_temperature": celsius, "cloud_area_fraction": cloud });
        json!({ "time": wall(hour * HOUR), "data": { "instant": { "details": details } } })
    };
    json!({
        "geometry": { "type": "Point", "coordinates": [10.75, 59.91, 12] },
        "properties": {
            "meta": { "units": { "air_temperature": "celsius" } },
            "timeseries": Value::from_iter(steps.into_iter().map(step)),
        },
    })
}
