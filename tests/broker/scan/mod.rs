//! `hearth scan` on a broker. `tests/zigbee2mqtt` tries it on the real bridge and its converters.

mod house_file;
mod wifi;
mod zigbee;

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    common::hearth,
    harness::{Broker, Home, json},
};

/// A broker, a client that plays the devices, and a folder for the house file.
struct Site {
    home: Home,
    folder: TempDir,
    broker: Broker,
}

struct Scan {
    is_success: bool,
    out: String,
    notes: String,
}

impl Site {
    fn new() -> Self {
        let broker = Broker::start();
        Self {
            home: Home::connect(broker.port),
            folder: TempDir::new().expect("a temporary folder"),
            broker,
        }
    }

    fn mqtt(&self) -> String {
        format!("[mqtt]\nhost = '127.0.0.1'\nport = {}\n", self.broker.port)
    }

    fn write(&self, text: &str) {
        fs::write(self.folder.path().join("hearth.toml"), text).expect("the file is written");
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = hearth(subcommand);
        (command.args(["--config", "hearth.toml"])).current_dir(&self.folder);
        command
    }

    /// Whatever the house file says, the test's own broker is named.
    fn scanner(&self) -> Command {
        let mut command = self.command("scan");
        command.args(["--only", "broker", "--listen", "1"]);
        command.env("HEARTH_MQTT__HOST", "127.0.0.1");
        command.env("HEARTH_MQTT__PORT", self.broker.port.to_string());
        command
    }

    /// Scans with this house, and checks that the output can be added to it.
    #[track_caller]
    fn scan(&self, house: &str) -> Scan {
        let house = format!("{house}\n{}", self.mqtt());
        self.write(&house);
        let scan = Scan::of(&mut self.scanner());
        self.write(&(house + &scan.out));
        let check = Scan::of(&mut self.command("check"));
        assert!(check.is_success, "{}\n{}", scan.out, check.notes);
        scan
    }

    fn retain(&self, topic: &str, payload: Value) {
        self.home.retain(topic, payload.to_string());
    }
}

impl Scan {
    fn of(command: &mut Command) -> Self {
        let output = command.output().expect("it runs");
        let [out, notes] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).expect("UTF-8"));
        eprintln!("{out:.4000}{notes}");
        Self {
            is_success: output.status.success(),
            out,
            notes,
        }
    }

    fn tables(&self) -> toml::Table {
        self.out.parse().expect("the output is TOML")
    }

    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!(self.tables(), expected.parse().expect("TOML"));
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.out.contains(words), "{words:?} is not in the output");
    }
}

/// An entry of Zigbee2MQTT's `bridge/devices`.
fn device(name: &str, model: &str, exposes: Value) -> Value {
    let definition = json!({"vendor": "Maker", "model": model, "exposes": exposes});
    json!({"friendly_name": name, "definition": definition})
}

fn degrees(name: &str, access: u8) -> Value {
    json!({"type": "numeric", "name": name, "property": name, "access": access, "unit": "°C"})
}

fn switch(property: &str) -> Value {
    let state = json!({
        "type": "binary", "name": "state", "property": property, "access": 7,
        "value_on": "ON", "value_off": "OFF",
    });
    json!({"type": "switch", "features": [state]})
}

fn plug(name: &str) -> Value {
    device(name, "P1", json!([switch("state")]))
}
