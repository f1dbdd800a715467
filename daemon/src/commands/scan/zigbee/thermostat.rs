//! A Zigbee thermostat's keys, from its `climate` expose and the settings beside it.

use hearth_config::{Units, has_thermostat_profile};
use serde_json::Value;
use toml::Table;

use super::{Device, PUBLISHED, SETTABLE, can};
use crate::commands::scan::{
    entry::{Entry, Finding, Section},
    network::items,
};

/// Zigbee's standard setpoint, and then the one of Tuya's data points.
const SETPOINTS: [&str; 2] = ["occupied_heating_setpoint", "current_heating_setpoint"];
const POSITIONS: [&str; 3] = ["position", "pi_heating_demand", "valve_position"];
/// The settings by which one make or another leaves its schedule.
const PROGRAMS: [&str; 10] = [
    "system_mode",
    "preset",
    "operating_mode",
    "programming_operation_mode",
    "mode",
    "mode_state",
    "manual_mode",
    "work_mode",
    "thermostat_mode",
    "zone_mode",
];
/// Their values for "keep to the setpoint", the likeliest first.
const MANUAL: [&str; 5] = [
    "manual",
    "hold",
    "setpoint",
    "permanent_override",
    "thermostat",
];
/// Switches that a thermostat needs in one position: the name, and the key of that position.
const SWITCHES: [(&str, &str); 3] = [
    ("manual_mode", "value_on"),
    ("schedule", "value_off"),
    ("schedule_mode", "value_off"),
];

/// One `climate`'s features, and the device's other exposes on the same endpoint.
struct Features<'a>(Vec<&'a Value>);

/// Hearth steers one thermostat of a device, so of several this is the first.
pub(super) fn finding(device: &Device, units: Units) -> Option<Finding> {
    let climate = device.of_type("climate").next()?;
    let model = device.definition["model"].as_str();
    let entry = (device.entry(Section::Thermostats, None)).optional("model", model);
    if model.is_some_and(has_thermostat_profile) {
        return Some(entry.into());
    }
    let others = device.of_type("climate").skip(1);
    let others = Vec::from_iter(others.filter_map(|it| it["endpoint"].as_str())).join(", ");
    let entry = entry.comment((!others.is_empty()).then(|| {
        format!("Hearth steers one of its thermostats. The others' fields end in: {others}.")
    }));
    Some(
        match described(entry, &Features::of(device, climate), units) {
            Ok(entry) => entry.into(),
            Err(cause) => Finding::Unusable(format!("{:?} cannot be used: {cause}.", device.name)),
        },
    )
}

fn described(entry: Entry, features: &Features, units: Units) -> Result<Entry, &'static str> {
    let setpoint = SETPOINTS.into_iter().find_map(|it| features.settable(it));
    let setpoint = setpoint.ok_or("it takes no heating setpoint")?;
    let range = ["value_min", "value_max", "value_step"].map(|key| setpoint[key].as_f64());
    if matches!(range, [Some(min), Some(max), _] if min >= max) {
        return Err("its setpoint is fixed");
    }
    if features
        .settable("system_mode")
        .is_some_and(|it| offers(it, "cool"))
        && !features.offers("system_mode", "heat")
    {
        return Err("it does not heat");
    }
    let published = |name| features.named(name).find(|it| can(it, PUBLISHED));
    let temperature = published("local_temperature").and_then(property);
    let position = POSITIONS.into_iter().find_map(published).and_then(property);
    let (manual, doubt) = manual(features, setpoint);
    Ok(entry
        .comment(doubt.map(|it| format!("`manual` is a guess: {it}.")))
        .optional("setpoint_field", property(setpoint))
        .optional(
            "temperature_field",
            temperature.filter(|it| *it != "local_temperature"),
        )
        .optional("position_field", position)
        .setpoints(units, range)
        .optional("manual", (!manual.is_empty()).then_some(manual)))
}

/// The settings that make the device regulate at its setpoint, and what is unsure about them.
fn manual(features: &Features, setpoint: &Value) -> (Table, Option<&'static str>) {
    let mut settings = Vec::new();
    for program in PROGRAMS.into_iter().filter_map(|it| features.settable(it)) {
        settings.extend(manual_value(program).map(|value| (program, value.clone())));
    }
    let has_manual = !settings.is_empty();
    for (name, position) in SWITCHES {
        let switch = features.settable(name).filter(|it| it["type"] == "binary");
        settings.extend(switch.map(|it| (it, it[position].clone())));
    }
    let (mode, mut doubt) = system_mode(features, setpoint, has_manual);
    // Where the mode can turn it off, `state` is something else, such as its relay.
    let power = features.settable("state");
    if let Some(power) = power.filter(|_| !features.offers("system_mode", "off")) {
        settings.push((power, power["value_on"].clone()));
        doubt = doubt.or(Some("`state` should be its power, and not its relay"));
    }
    if !has_manual
        && ["schedule", "program", "auto"]
            .iter()
            .any(|it| features.offers("preset", it))
    {
        doubt = Some("no preset is called manual, so see that it does not follow its own schedule");
    }
    let mode = features.settable("system_mode").zip(mode.map(Value::from));
    let mut table = Table::new();
    for (setting, value) in mode.into_iter().chain(settings) {
        if let (Some(field), Ok(value)) = (property(setting), toml::Value::try_from(value)) {
            table.entry(field).or_insert(value);
        }
    }
    (table, doubt)
}

/// By Zigbee's standard, `heat` regulates. On some valves it is fully open, and `auto` regulates.
fn system_mode(
    features: &Features,
    setpoint: &Value,
    has_manual: bool,
) -> (Option<&'static str>, Option<&'static str>) {
    let Some(mode) = features.settable("system_mode") else {
        return (None, None);
    };
    let description = mode["description"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase();
    // Eurotronic's valves, whose `heat` is a boost, are the ones with a numbered `trv_mode`.
    let is_eurotronic = features
        .named("trv_mode")
        .any(|it| it["values"][0].is_number());
    match (offers(mode, "heat"), offers(mode, "auto")) {
        (false, false) => (None, None),
        (true, false) => (Some("heat"), None),
        (false, true) => (Some("auto"), None),
        _ if is_eurotronic || description.contains("does not regulate") => (Some("auto"), None),
        _ if setpoint["name"] == SETPOINTS[0] => (Some("heat"), None),
        // The mode and the preset are often one data point, where either would undo the other.
        _ if has_manual => (
            None,
            Some("if the valve stays off or open, add a `system_mode`"),
        ),
        _ if description.contains("manual") => (Some("heat"), None),
        _ => (
            Some("heat"),
            Some(r#"if "heat" holds the valve fully open, write "auto""#),
        ),
    }
}

impl<'a> Features<'a> {
    fn of(device: &Device<'a>, climate: &'a Value) -> Self {
        let switches = device
            .of_type("switch")
            .flat_map(|it| items(&it["features"]));
        let switches = switches.filter(|it| it["property"] == "state");
        let beside = (device.exposes().chain(switches))
            .filter(|it| it["endpoint"] == climate["endpoint"] || it["endpoint"].is_null());
        Self(items(&climate["features"]).chain(beside).collect())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().copied().filter(move |it| it["name"] == name)
    }

    fn settable(&self, name: &str) -> Option<&'a Value> {
        self.named(name).find(|it| can(it, SETTABLE))
    }

    fn offers(&self, name: &str, value: &str) -> bool {
        self.settable(name).is_some_and(|it| offers(it, value))
    }
}

fn property(expose: &Value) -> Option<&str> {
    expose["property"].as_str()
}

fn offers(setting: &Value, value: &str) -> bool {
    items(&setting["values"]).any(|it| it == value)
}

/// As the device spells it.
fn manual_value(setting: &Value) -> Option<&Value> {
    let values = items(&setting["values"]).chain([&setting["value_on"], &setting["value_off"]]);
    MANUAL.into_iter().find_map(|wanted| {
        (values.clone()).find(|it| {
            it.as_str()
                .is_some_and(|it| it.eq_ignore_ascii_case(wanted))
        })
    })
}
