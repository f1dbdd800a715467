//! The house file, as its owner meets it.
#![cfg(test)]

mod adaptive;
mod advice;
mod agents;
mod any_text;
mod contradictions;
mod defaults;
mod devices;
mod equipment;
mod examples;
mod forecast;
mod meter;
mod mistakes;
mod no_mqtt;
mod notify;
mod power;
mod schedules;
mod statestream;
mod tanks;
mod tariff;
mod thermostats;
mod timezone;
mod units;
mod values;
mod web;
mod wired;
mod words;

use hearth_config::{Config, House, Temperature};

const FLAT: &str = include_str!("../../examples/flat.toml");

/// Eleven lines that end inside `[rooms.hall]`.
const HALL: &str = r#"[sensors.hall]
type = "tmp102"
address = 0x48

[relays.hall]
type = "gpio"
pin = 17

[rooms.hall]
sensor = "hall"
heat = "hall"
"#;

fn config(text: &str) -> Config {
    Config::parse(text, "hearth.toml".as_ref()).expect("a valid house file")
}

fn parse(text: &str) -> Result<House, String> {
    House::parse(text, "hearth.toml".as_ref()).map_err(|errors| errors.to_string())
}

fn house(text: &str) -> House {
    parse(text).unwrap_or_else(|errors| panic!("{errors}\nin\n{text}"))
}

fn hall(more: &str) -> String {
    format!("{HALL}{more}")
}

/// A house with relays `a` to `e`, on lines 5 to 9. `top` is line 1, and `room` starts on line 12.
fn rig(top: &str, room: &str) -> String {
    format!(
        "{top}
outdoor = 'yard'
sensors = {{ hall = {{ type = 'tmp102' }}, yard = {{ type = 'sht3x' }} }}
contacts.door = {{ type = 'gpio', pin = 22 }}
relays.a = {{ type = 'gpio', pin = 5 }}
relays.b = {{ type = 'gpio', pin = 6 }}
relays.c = {{ type = 'gpio', pin = 7 }}
relays.d = {{ type = 'gpio', pin = 8 }}
relays.e = {{ type = 'gpio', pin = 9 }}
[rooms.hall]
sensor = 'hall'
{room}
"
    )
}

fn fahrenheit_hall(more: &str) -> String {
    format!("units = 'F'\n{HALL}{more}")
}

fn celsius(degrees: f64) -> Temperature {
    Temperature::from_celsius(degrees).unwrap()
}
