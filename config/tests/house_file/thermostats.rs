//! `[thermostats]` and `[boilers]`.

use hearth_config::Mode;

use crate::{config, mistakes::refused};

const VALVE: &str = "type = 'zigbee2mqtt', device = 'valve', model = 'BTH-RA'";
const INFRARED: &str = "type = 'tasmota_ir', device = 'ir', vendor = 'LG'";

/// The thermostat is on line 1, the boiler on line 2, and `room` starts on line 7.
fn file(thermostat: &str, boiler: &str, room: &str) -> String {
    format!(
        "thermostats.t = {{ {thermostat} }}
boilers.gas = {{ type = 'otgw', device = 'gw'{boiler} }}
relays.r = {{ type = 'gpio', pin = 5 }}
sensors.s = {{ type = 'lm75' }}
[rooms.hall]
thermostats = 't'
{room}"
    )
}

#[test]
fn the_examples_draw_no_advice_but_what_their_boiler_does_alone() {
    let flat = config(include_str!("../../examples/valves-flat.toml"));
    assert_eq!(flat.advice(), [""; 0]);
    assert!(flat.rooms["study"].allows(Mode::HeatCool) && !flat.rooms["living"].allows(Mode::Cool));
    let advice = config(include_str!("../../examples/opentherm.toml")).advice();
    assert!(
        matches!(&advice[..], [it] if it.contains("wall thermostat")),
        "{advice:?}"
    );
}

#[test]
fn a_room_with_no_sensor_has_its_thermostats_under_a_free_id() {
    let house = config(&file(VALVE, "", "[sensors.t]\ntype = 'sht3x'"));
    assert_eq!(house.rooms["hall"].sensors[0].as_str(), "t_own");
    assert!(house.sensors.contains_key("t_own"));
}

#[test]
fn any_model_works_from_its_fields() {
    let keys = "type = 'zigbee2mqtt', device = 'v', model = 'X1', setpoint_field = 'goal'";
    assert!(config(&file(keys, "", "")).relays.contains_key("t"));
}

#[test]
fn a_mistake_in_a_thermostat_is_named_once_with_its_line() {
    for (keys, key, words) in [
        (
            "type = 'zigbee2mqtt', device = 'v', model = 'TRVZ'",
            "model",
            "did you mean `TRVZB`?",
        ),
        ("type = 'zigbee2mqtt', device = 'v'", "model", "missing"),
        (
            &format!("{VALVE}, modes = 'cool'"),
            "modes",
            "no mode for cooling",
        ),
        (
            &format!("{VALVE}, min_setpoint = 30"),
            "min_setpoint",
            "below `max_setpoint`",
        ),
        (
            "type = 'esphome', device = 'ac', climate = 'Air Con'",
            "climate",
            "lower case",
        ),
    ] {
        refused(
            &file(keys, "", ""),
            &format!("1: thermostats.t.{key}"),
            words,
        );
    }
}

#[test]
fn a_target_out_of_the_devices_range_is_refused_where_it_is_written() {
    let words = "thermostat `t` takes setpoints from 5 °C to 30 °C, and not 31 °C";
    refused(
        &file(VALVE, "", "target = 31"),
        "7: rooms.hall.target",
        words,
    );
    refused(
        &file(VALVE, "", "presets.hot = 31"),
        "7: rooms.hall.presets.hot",
        words,
    );
}

#[test]
fn equipment_with_no_sure_flow_path_is_refused() {
    let on_plant = "sensor = 's'\nplant = 'p'\n[plants.p]\nheat = 'gas'";
    let with_valve = format!("valve = 'r'\n{on_plant}");
    for (thermostat, room, words) in [
        (VALVE, "heat = 'gas'", "[plants.ID]"),
        (VALVE, &with_valve, "not both"),
        (INFRARED, on_plant, "no flow path"),
    ] {
        refused(
            &file(thermostat, "", room),
            "6: rooms.hall.thermostats",
            words,
        );
    }
    refused(
        &file(VALVE, "", "[plants.p]\nheat = 'gas'"),
        "7: plants.p",
        "no flow path",
    );
    config(&file(INFRARED, "", &format!("{on_plant}\nbypass = true")));
}

#[test]
fn a_mistake_in_a_boiler_or_its_use_is_named() {
    refused(
        &file(VALVE, ", max_flow = 140", ""),
        "2: boilers.gas.max_flow",
        "from 20 °C to 90 °C",
    );
    refused(
        &file(VALVE, ", min_flow = 75", ""),
        "2: boilers.gas.min_flow",
        "above `max_flow`",
    );
    refused(
        &file(INFRARED, "", "sensor = 's'\ncool = 'gas'"),
        "8: rooms.hall.cool",
        "cannot cool",
    );
    refused(
        &file(VALVE, "", "fan = 'gas'"),
        "7: rooms.hall.fan",
        "is a boiler",
    );
}

#[test]
fn a_slip_that_would_leave_a_room_cold_is_refused() {
    let hot = format!("{VALVE}, max_setpoint = 60");
    refused(
        &file(&hot, "", ""),
        "1: thermostats.t.max_setpoint",
        "from 5 °C to 30 °C",
    );
    let fahrenheit = format!("units = 'F'\n{}", file(VALVE, ", max_flow = 70", ""));
    refused(&fahrenheit, "3: boilers.gas.max_flow", "heats no room");
    refused(
        &file(VALVE, "", "heat = 't'"),
        "7: rooms.hall.heat",
        "`thermostats`",
    );
    let unit = "thermostats.u = { type = 'esphome', device = 'ac', climate = 'c' }";
    let mixed =
        file(VALVE, "", "plant = 'p'\n[plants.p]\nheat = 'r'").replace("= 't'", "= ['t', 'u']");
    refused(
        &format!("{unit}\n{mixed}"),
        "7: rooms.hall.thermostats",
        "count as an open valve",
    );
}

#[test]
fn a_thermostat_has_one_room_one_id_and_a_broker() {
    let second = "[rooms.den]\nsensor = 's'\nthermostats = 't'";
    refused(
        &file(VALVE, "", second),
        "9: rooms.den.thermostats",
        "already used",
    );
    let relay = "[relays.t]\ntype = 'gpio'\npin = 6";
    refused(&file(VALVE, "", relay), "1: thermostats.t", "rename one");
    refused(
        &format!("mqtt = false\n{}", file(VALVE, "", "")),
        "1: mqtt",
        "thermostats.t needs",
    );
    refused(&file(INFRARED, "", ""), "5: rooms.hall.sensor", "missing");
}
