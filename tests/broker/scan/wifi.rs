//! Tasmota, Shelly and ESPHome.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Scan, Site};
use crate::harness::{Process, eventually, json};

fn tasmota(topic: &str, relays: &[u8]) -> Value {
    json!({
        "dn": "Tasmota", "md": "Sonoff 4CH", "t": topic, "ft": "%prefix%/%topic%/", "rl": relays,
        "tp": ["cmnd", "stat", "tele"], "state": ["OFF", "ON", "TOGGLE", "HOLD"], "dslp": 0,
    })
}

#[test]
fn tasmota_is_listed_from_its_discovery() {
    let site = Site::new();
    site.retain(
        "tasmota/discovery/A1/config",
        tasmota("loft", &[1, 2, 3, 3, 0, 0, 0, 0, 1]),
    );
    let sensors = json!({
        "DS18B20-1": {"Id": "0316A279", "Temperature": 19.5}, "AM2301": {"Temperature": 20},
        "ESP32": {"Temperature": 51}, "TempUnit": "C",
    });
    site.retain("tasmota/discovery/A1/sensors", json!({ "sn": sensors }));
    let mut moved = tasmota("shed", &[1]);
    moved["ft"] = "%topic%/%prefix%/".into();
    site.retain("tasmota/discovery/B2/config", moved);
    let scan = site.scan("");
    scan.prints(
        r#"
        sensors.loft-ds18b20-1 = { type = "tasmota", device = "loft", field = "0316A279" }
        sensors.loft-am2301 = { type = "tasmota", device = "loft", field = "AM2301" }
        relays.loft-1 = { type = "tasmota", device = "loft", channel = 1 }
        relays.loft-9 = { type = "tasmota", device = "loft", channel = 9, lease = false }
        "#,
    );
    scan.says("\"shed\" cannot be used: set its `FullTopic`");
    let house = r#"
        sensors.a = { type = "tasmota", device = "loft", field = "ds18b20_1" }
        sensors.b = { type = "tasmota", device = "loft", field = "AM2301" }
        relays.c = { type = "mqtt", topic = "cmnd/loft/POWER" }
        relays.d = { type = "tasmota", device = "loft", channel = 9, lease = false }
    "#;
    site.scan(house).prints("");
}

/// Scans for longer and longer, until `play` has answered in time.
fn scan_until_heard(
    site: &Site,
    question: &str,
    play: impl Fn(),
    is_whole: impl Fn(&Scan) -> bool,
) -> Scan {
    site.write(&site.mqtt());
    let mut scans = ["2", "8", "30"].into_iter().map(|seconds| {
        let asked = site.home.heard(question).len();
        let mut command = site.command("scan");
        command.args(["--only", "broker", "--listen", seconds]);
        let mut process = Process::spawn(command);
        eventually("the question", || site.home.heard(question).len() > asked);
        play();
        let is_success = process.wait().success();
        Scan {
            is_success,
            out: process.output(),
            notes: String::new(),
        }
    });
    scans.find(is_whole).expect("the answers are heard")
}

#[test]
fn devices_that_retain_nothing_are_asked_only_for_their_status() {
    let (site, plus) = (Site::new(), "home/shellyplus2pm-a8");
    let home = &site.home;
    let retained = [
        ("tele/lite/LWT", "Online"),
        ("tele/gone/LWT", "Offline"),
        ("home/shellyplus2pm-a8/online", "true"),
        ("shellies/shelly1-B9/online", "true"),
        ("shellyhtg3-77/online", "false"),
    ];
    for (topic, payload) in retained {
        home.retain(topic, payload);
    }
    let status = json!({
        "switch:0": {"output": true, "temperature": {"tC": 48}}, "switch:1": {"output": false},
        "temperature:100": {"tC": 21.5}, "input:0": {},
    });
    let answers = [
        (
            "stat/lite/STATUS11",
            json!({"StatusSTS": {"POWER": "ON"}}).to_string(),
        ),
        (
            "stat/lite/STATUS10",
            json!({"StatusSNS": {"SHT3X": {"Temperature": 20}}}).to_string(),
        ),
        (
            "tele/blaster/RESULT",
            json!({"IrReceived": {"IRHVAC": {"Vendor": "DAIKIN"}}}).to_string(),
        ),
        (
            "home/shellyplus2pm-a8/hearth/rpc",
            json!({"id": 2000, "result": status}).to_string(),
        ),
        ("shellies/shelly1-B9/relay/0", "off".into()),
        (
            "last/events/rpc",
            json!({"params": {"temperature:0": {"tC": 18}}}).to_string(),
        ),
    ];
    let play = || {
        answers
            .iter()
            .for_each(|(topic, payload)| home.publish(topic, payload.as_str()))
    };
    let scan = scan_until_heard(&site, &format!("{plus}/rpc"), play, |it| {
        it.out.contains("last")
    });
    scan.prints(
        r#"
        sensors.lite = { type = "tasmota", device = "lite", field = "SHT3X" }
        relays.lite = { type = "tasmota", device = "lite" }
        thermostats.blaster = { type = "tasmota_ir", device = "blaster", vendor = "DAIKIN" }
        sensors.last = { type = "shelly", device = "last" }
        sensors.home-shellyplus2pm-a8 = { type = "shelly", device = "home/shellyplus2pm-a8", channel = 100 }
        relays.home-shellyplus2pm-a8-0 = { type = "shelly", device = "home/shellyplus2pm-a8", channel = 0 }
        relays.home-shellyplus2pm-a8-1 = { type = "shelly", device = "home/shellyplus2pm-a8", channel = 1 }
        [relays.shelly1-b9-0]
        type = "mqtt"
        topic = "shellies/shelly1-B9/relay/0/command"
        on = "on"
        off = "off"
        state_topic = "shellies/shelly1-B9/relay/0"
        availability_topic = "shellies/shelly1-B9/online"
        "#,
    );
    scan.says("\"gone\" is offline");
    scan.says("\"shellyhtg3-77\" is offline or asleep");

    let played = Vec::from_iter(
        retained
            .iter()
            .map(|it| it.0)
            .chain(answers.iter().map(|it| it.0)),
    );
    let mut sent = BTreeSet::new();
    for topic in home
        .topics()
        .into_iter()
        .filter(|it| !played.contains(&it.as_str()))
    {
        for payload in home.heard(&topic) {
            let call: Value = serde_json::from_str(&payload).unwrap_or_default();
            sent.insert(format!(
                "{topic} {}",
                call["method"].as_str().unwrap_or(&payload)
            ));
        }
    }
    let questions = [
        "cmnd/lite/STATUS 10",
        "cmnd/lite/STATUS 11",
        "home/shellyplus2pm-a8/rpc Shelly.GetStatus",
        "shellies/shelly1-B9/command update",
        "shellies/shelly1-B9/rpc Shelly.GetStatus",
    ];
    assert_eq!(Vec::from_iter(sent), questions);
}

#[test]
fn esphome_is_told_from_others_that_announce_themselves_to_home_assistant() {
    let site = Site::new();
    let announce = |component: &str, object: &str, mut config: Value| {
        config["dev"] = json!({"name": "Den", "sw": "esphome v2024.6.1"});
        config["avty_t"] = "den/status".into();
        config["stat_t"] = format!("den/{component}/{object}/state").into();
        site.retain(
            &format!("homeassistant/{component}/den/{object}/config"),
            config,
        );
    };
    announce("sensor", "air", json!({"unit_of_meas": "°F"}));
    announce("sensor", "damp", json!({"unit_of_meas": "%"}));
    announce(
        "sensor",
        "chip",
        json!({"unit_of_meas": "°C", "ent_cat": "diagnostic"}),
    );
    announce("binary_sensor", "sash", json!({"device_class": "window"}));
    announce("binary_sensor", "motion", json!({"dev_cla": "motion"}));
    announce(
        "switch",
        "heater",
        json!({"cmd_t": "den/switch/heater/command"}),
    );
    announce(
        "switch",
        "boot",
        json!({"cmd_t": "den/switch/boot/command", "ic": "mdi:restart"}),
    );
    announce(
        "climate",
        "dual",
        json!({"modes": ["heat"], "temp_lo_cmd_t": "den/low"}),
    );
    let split = json!({
        "modes": ["off", "cool", "dry"], "min_temp": 17, "max_temp": 30, "temp_step": 0.5,
        "temp_cmd_t": "den/climate/split/target_temperature/command",
    });
    announce("climate", "split", split);
    site.home
        .retain("den/climate/split/target_temperature/state", "22.0");
    site.home
        .retain("loft/climate/unit/target_temperature/state", "22.0");
    let other = json!({"unit_of_measurement": "°C", "state_topic": "x", "device": {"name": "X"}});
    site.retain("homeassistant/sensor/0x01/temperature/config", other);
    let scan = site.scan("");
    scan.prints(
        r#"
        sensors.den-air = { type = "mqtt", topic = "den/sensor/air/state", unit = "F", availability_topic = "den/status" }
        contacts.den-sash = { type = "mqtt", topic = "den/binary_sensor/sash/state", availability_topic = "den/status" }
        thermostats.loft-unit = { type = "esphome", device = "loft", climate = "unit", modes = ["heat", "cool"] }
        [relays.den-heater]
        type = "mqtt"
        topic = "den/switch/heater/command"
        state_topic = "den/switch/heater/state"
        availability_topic = "den/status"
        [thermostats.den-split]
        type = "esphome"
        device = "den"
        climate = "split"
        modes = ["cool"]
        min_setpoint = 17
        max_setpoint = 30
        setpoint_step = 0.5
        "#,
    );
    scan.says("\"den dual\" cannot be used: it has two setpoints");
}
