//! What both test programs need: the binary, house files in layers, and a room's published state.

pub mod released;

use std::process::Command;

use serde_json::Value;
use toml::Table;

/// The binary under test, out of reach of the developer's own settings and service manager.
pub fn hearth(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearth"));
    command.env_clear().env("TZ", "UTC").arg(subcommand);
    command
}

/// Lays pieces of TOML over each other, so that a test states only what is special about its house.
///
/// Tables merge key by key, except that one with a `type` replaces the device beneath it.
pub fn house_file(layers: &[&str]) -> String {
    let mut file = Table::new();
    for layer in layers {
        overlay(&mut file, layer.parse().expect("a layer is valid TOML"));
    }
    file.to_string()
}

fn overlay(below: &mut Table, above: Table) {
    for (key, value) in above {
        match (below.get_mut(&key), value) {
            (Some(toml::Value::Table(old)), toml::Value::Table(new))
                if !new.contains_key("type") =>
            {
                overlay(old, new)
            }
            (_, value) => {
                below.insert(key, value);
            }
        }
    }
}

/// Whether `state` has each key of `expected` with that value. `20` and `20.0` are the same.
pub fn has_values(state: &Value, expected: &Value) -> bool {
    let expected = expected.as_object().expect("expected values are an object");
    expected
        .iter()
        .all(|(key, wanted)| match (state.get(key), wanted) {
            (Some(Value::Number(got)), Value::Number(wanted)) => got.as_f64() == wanted.as_f64(),
            (got, _) => got == Some(wanted),
        })
}

/// A JSON reading of `degrees` in the field `temperature`, padded to exactly `bytes`.
pub fn padded_reading(degrees: u8, bytes: usize) -> String {
    let head = format!(r#"{{"temperature": {degrees}, "padding": ""#);
    format!("{head}{}\"}}", "x".repeat(bytes - head.len() - 2))
}
