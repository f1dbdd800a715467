//! The house file, as its owner meets it.
#![cfg(test)]

mod advice;
mod any_text;
mod contradictions;
mod mistakes;
mod units;
mod values;
mod wired;
mod words;

use hearth_config::{House, Temperature};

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

fn parse(text: &str) -> Result<House, String> {
    House::parse(text, "hearth.toml".as_ref()).map_err(|errors| errors.to_string())
}

fn house(text: &str) -> House {
    parse(text).unwrap_or_else(|errors| panic!("{errors}\nin\n{text}"))
}

fn hall(more: &str) -> String {
    format!("{HALL}{more}")
}

fn fahrenheit_hall(more: &str) -> String {
    format!("units = 'F'\n{HALL}{more}")
}

fn celsius(degrees: f64) -> Temperature {
    Temperature::from_celsius(degrees).unwrap()
}
