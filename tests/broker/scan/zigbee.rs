//! What is made of `bridge/devices`.

use serde_json::Value;

use super::{Site, degrees, device, plug, switch};
use crate::harness::json;

const LIST: &str = "zigbee2mqtt/bridge/devices";

fn choice(name: &str, values: &[&str]) -> Value {
    json!({"type": "enum", "name": name, "property": name, "access": 3, "values": values})
}

fn climate(setpoint: &str, settings: &[Value]) -> Value {
    let mut setpoint = degrees(setpoint, 3);
    for (key, value) in [("value_min", 5.0), ("value_max", 30.0), ("value_step", 0.5)] {
        setpoint[key] = value.into();
    }
    let features = [&[setpoint, degrees("local_temperature", 1)], settings].concat();
    json!({"type": "climate", "features": features})
}

#[test]
fn thermometers_contacts_and_gangs_are_listed_and_lamps_are_not() {
    let site = Site::new();
    let contact = json!({"type": "binary", "property": "contact", "access": 1, "value_on": false});
    let mut second_probe = degrees("temperature", 1);
    (second_probe["property"], second_probe["endpoint"]) = (json!("temperature_l2"), json!("l2"));
    let gangs = ["state", "state_l1", "state_left", "state_2", "child_lock"].map(switch);
    let mut disabled = plug("old");
    disabled["disabled"] = true.into();
    let lamp = json!({"type": "light", "features": switch("state")["features"]});
    let list = json!([
        {"friendly_name": "Coordinator", "definition": null},
        device("Study", "T1", json!([degrees("temperature", 1), second_probe])),
        device("Study/window", "C1", json!([contact, degrees("device_temperature", 1)])),
        device("strip", "G3", json!(gangs)),
        device("lamp", "L1", json!([lamp])),
        disabled,
    ]);
    site.retain(LIST, list);
    site.retain("barn/z2m/bridge/devices", json!([plug("pump")]));
    let scan = site.scan("");
    scan.prints(
        r#"
        sensors.study = { type = "zigbee2mqtt", device = "Study" }
        sensors.study-l2 = { type = "zigbee2mqtt", device = "Study", channel = 2 }
        contacts.study-window = { type = "zigbee2mqtt", device = "Study/window" }
        relays.strip-l1 = { type = "zigbee2mqtt", device = "strip", channel = 1 }
        relays.strip-left = { type = "zigbee2mqtt", device = "strip", channel = "left" }
        relays.strip-2 = { type = "zigbee2mqtt", device = "strip", channel = "2" }
        relays.pump = { type = "zigbee2mqtt", device = "pump", base_topic = "barn/z2m" }
        "#,
    );
    scan.says("\"old\" is disabled");
    assert!(scan.is_success && scan.notes.is_empty());
    site.home.publish("end", "now");
    site.home.hears("end", "now");
    assert_eq!(site.home.topics(), [LIST, "barn/z2m/bridge/devices", "end"]);
}

#[test]
fn a_thermostat_with_no_profile_gets_its_keys_in_the_units_of_the_house() {
    let site = Site::new();
    let settings = [
        choice("system_mode", &["off", "heat"]),
        choice("preset", &["program", "hold"]),
    ];
    let floor = climate("current_heating_setpoint", &settings);
    let position =
        json!({"type": "numeric", "name": "position", "property": "position", "access": 1});
    let sonoff = climate("occupied_heating_setpoint", &[]);
    let list = json!([
        device("floor", "F1", json!([floor, position, switch("state")])),
        device("valve", "TRVZB", json!([sonoff])),
    ]);
    site.retain(LIST, list);
    site.scan("units = 'F'").prints(
        r#"
        thermostats.valve = { type = "zigbee2mqtt", device = "valve", model = "TRVZB" }
        [thermostats.floor]
        type = "zigbee2mqtt"
        device = "floor"
        model = "F1"
        setpoint_field = "current_heating_setpoint"
        position_field = "position"
        min_setpoint = 41
        max_setpoint = 86
        setpoint_step = 0.9
        manual = { system_mode = "heat", preset = "hold" }
        "#,
    );
}

#[test]
fn heat_is_chosen_only_where_it_regulates_and_a_guess_is_marked() {
    let modes = choice("system_mode", &["off", "auto", "heat"]);
    let mut described = modes.clone();
    described["description"] = "With `heat` it does not regulate.".into();
    let numbered = json!({"type": "enum", "name": "trv_mode", "access": 7, "values": [1, 2]});
    let preset = choice("preset", &["schedule", "manual"]);
    let (standard, tuya) = ("occupied_heating_setpoint", "current_heating_setpoint");
    for (setpoint, settings, manual, is_guess) in [
        (
            standard,
            vec![modes.clone()],
            r#"system_mode = "heat""#,
            false,
        ),
        (
            standard,
            vec![modes.clone(), numbered],
            r#"system_mode = "auto""#,
            false,
        ),
        (tuya, vec![described], r#"system_mode = "auto""#, false),
        (
            tuya,
            vec![modes.clone(), preset],
            r#"preset = "manual""#,
            true,
        ),
        (tuya, vec![modes], r#"system_mode = "heat""#, true),
    ] {
        let site = Site::new();
        let exposes = json!([climate(setpoint, &settings)]);
        site.retain(LIST, json!([device("valve", "V1", exposes)]));
        let scan = site.scan("");
        scan.says(&format!("manual = {{ {manual} }}"));
        assert_eq!(scan.out.contains("is a guess"), is_guess);
    }
}

#[test]
fn any_name_stays_text_and_gets_an_id_of_its_own() {
    let site = Site::new();
    let long = "x".repeat(200);
    let usable = [
        "a b",
        "A-B",
        "a.b",
        "Küche",
        "🔥",
        "it's \"hot\" \\",
        &long,
        &format!("{long:.60}y"),
    ];
    let refused = [
        "a+b",
        "x\n[relays.evil]\ntype = 'gpio'\npin = 4",
        "\u{1b}[2J",
        "",
    ];
    let mut list = Vec::from_iter(usable.iter().chain(&refused).map(|it| plug(it)));
    list[0]["definition"]["description"] = "one\n[rooms.evil]\r\u{7f}".into();
    let valve = climate("occupied_heating_setpoint", &[]);
    list.push(device("a  b", "TRVZB", json!([valve])));
    list.extend([
        json!(7),
        json!({"friendly_name": "odd", "definition": {"exposes": [1, {}]}}),
    ]);
    site.retain(LIST, list.into());
    site.home.retain("other/bridge/devices", "[{");
    let scan = site.scan("");
    let tables = scan.tables();
    let relays = tables["relays"].as_table().expect("a table");
    let mut names = Vec::from_iter(relays.values().filter_map(|it| it["device"].as_str()));
    let mut usable = usable.to_vec();
    names.sort_unstable();
    usable.sort_unstable();
    assert_eq!(names, usable);
    assert!(relays.contains_key("küche") && relays.contains_key("device"));
    let thermostats = tables["thermostats"].as_table().expect("a table");
    assert!(thermostats.keys().all(|id| !relays.contains_key(id)));
    assert_eq!(
        (tables.len(), scan.out.matches("cannot be used").count()),
        (2, refused.len())
    );
    assert!(!scan.out.contains(|c: char| c.is_control() && c != '\n'));
    scan.says("\"other/bridge/devices\" does not hold a list");
}

#[test]
fn a_bridge_with_200_devices_is_listed_and_a_list_past_the_limit_is_named() {
    let site = Site::new();
    let padded = |number| {
        let mut plug = plug(&format!("plug {number}"));
        plug["endpoints"] = "x".repeat(6000).into();
        plug
    };
    site.retain(
        "big/bridge/devices",
        Value::from_iter((0..1500).map(padded)),
    );
    site.retain(LIST, Value::from_iter((0..200).map(padded)));
    let scan = site.scan("");
    assert_eq!(
        scan.tables()["relays"].as_table().map(|it| it.len()),
        Some(200)
    );
    assert!(scan.notes.contains("\"big/bridge/devices\" is over 8 MiB"));
}
