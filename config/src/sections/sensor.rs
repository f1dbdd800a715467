//! `[sensors.ID]`.

use std::{ops::RangeInclusive, time::Duration};

use super::{Context, UNITS, device, statestream, topic, wired};
use crate::{
    Chip, Delta, MqttSensor, NetworkSensor, Probe, Sensor, SensorSource, Temperature, Units,
    WiredSensor,
    duration::{self, DAY, SECOND, minutes},
    reader::{Table, Value},
};

const KINDS: &[(&str, Kind)] = &[
    ("mqtt", Kind::Network(mqtt, MAINS_TIMEOUT)),
    (
        "zigbee2mqtt",
        Kind::Network(device::zigbee_sensor, BATTERY_TIMEOUT),
    ),
    (
        "tasmota",
        Kind::Network(device::tasmota_sensor, MAINS_TIMEOUT),
    ),
    (
        "shelly",
        Kind::Network(device::shelly_sensor, BATTERY_TIMEOUT),
    ),
    (
        statestream::KIND,
        Kind::Network(statestream::sensor, MAINS_TIMEOUT),
    ),
    i2c(Chip::Tmp102),
    i2c(Chip::Lm75),
    i2c(Chip::Tmp117),
    i2c(Chip::Mcp9808),
    i2c(Chip::Sht3x),
    i2c(Chip::Sht4x),
    i2c(Chip::Aht20),
    i2c(Chip::Bme280),
    i2c(Chip::Bmp280),
    ("ds18b20", Kind::Ds18b20),
];
const RANGE: RangeInclusive<Temperature> =
    Temperature::whole_celsius(-40)..=Temperature::whole_celsius(60);
const LARGEST_OFFSET: Delta = Delta::millikelvin(20_000);
const DEEPEST_MATCH: usize = 8;
const INTERVAL: Duration = Duration::from_secs(10);
const WIRED_TIMEOUT: Duration = minutes(2);
const MAINS_TIMEOUT: Duration = minutes(90);
/// In a steady room, a sensor on batteries may be silent for two hours.
const BATTERY_TIMEOUT: Duration = minutes(180);
/// A default that is adjusted to fit another key still allows two failed readings in a row.
const READINGS_PER_TIMEOUT: u32 = 3;

#[derive(Clone, Copy)]
enum Kind {
    I2c(Chip),
    Ds18b20,
    /// The function that reads the sensor's keys, and its default timeout.
    Network(fn(&Table, &Context) -> Option<NetworkSensor>, Duration),
}

const fn i2c(chip: Chip) -> (&'static str, Kind) {
    (chip.name(), Kind::I2c(chip))
}

pub(super) fn read(table: &Table, cx: &Context) -> Option<Sensor> {
    let kind = table.kind(KINDS)?;
    let offset = table.optional("offset", |value| {
        value.delta(cx.units, -LARGEST_OFFSET..=LARGEST_OFFSET)
    });
    let range = table.optional("range", |value| range(value, cx.units));
    let timeout = table.optional("timeout", |value| value.duration(SECOND..=7 * DAY));
    let (source, timeout) = match kind {
        Kind::I2c(chip) => polled(table, wired::thermometer(table, chip, cx), timeout),
        Kind::Ds18b20 => polled(table, wired::ds18b20(table, cx), timeout),
        Kind::Network(read, usual) => {
            let source = SensorSource::Network(read(table, cx)?);
            (source, timeout.unwrap_or(usual))
        }
    };
    if !matches!(source, SensorSource::Network(NetworkSensor::Mqtt(_))) && table.has("unit") {
        table.refuse(
            "unit",
            "this type of sensor knows its own unit, and Hearth converts it; remove this key",
        );
    }
    Some(Sensor {
        source,
        offset: offset.unwrap_or_default(),
        range: range.unwrap_or(RANGE),
        timeout,
    })
}

/// A thermostat's own thermometer.
pub(super) fn built_in(source: NetworkSensor) -> Sensor {
    Sensor {
        source: SensorSource::Network(source),
        offset: Delta::ZERO,
        range: RANGE,
        timeout: BATTERY_TIMEOUT,
    }
}

fn range(value: &Value, units: Units) -> Option<RangeInclusive<Temperature>> {
    let items = value.as_list().unwrap_or_default();
    let [low, high] = items.as_slice() else {
        return value.refuse("expected the lowest and highest reading, such as [-40, 60]");
    };
    let (low, high) = low.temperature(units).zip(high.temperature(units))?;
    if low >= high {
        return value.refuse("the first number must be below the second");
    }
    Some(low..=high)
}

fn polled(table: &Table, probe: Probe, timeout: Option<Duration>) -> (SensorSource, Duration) {
    let interval = table.optional("interval", |value| value.duration(SECOND..=minutes(60)));
    let (interval, timeout) = match (interval, timeout) {
        (Some(interval), None) if interval >= WIRED_TIMEOUT => {
            (interval, interval * READINGS_PER_TIMEOUT)
        }
        (None, Some(timeout)) if timeout <= INTERVAL => (timeout / READINGS_PER_TIMEOUT, timeout),
        _ => (
            interval.unwrap_or(INTERVAL),
            timeout.unwrap_or(WIRED_TIMEOUT),
        ),
    };
    if timeout <= interval {
        let interval = duration::show(interval);
        table.refuse(
            "timeout",
            format!("the sensor would be lost between readings; go above `interval` ({interval})"),
        );
    }
    (
        SensorSource::Wired(WiredSensor { probe, interval }),
        timeout,
    )
}

fn mqtt(table: &Table, cx: &Context) -> Option<NetworkSensor> {
    let topic = table.required("topic", r#""hall/temperature""#, |value| {
        topic::filter(value, &cx.base_topic)
    });
    let field = table.optional("field", |value| json_path(value, value.line()?));
    let matches = table
        .optional("match", |value| matches(value, 1))
        .unwrap_or_default();
    let unit = table.optional("unit", |value| value.choice(&UNITS));
    let availability_topic = table.optional("availability_topic", |value| {
        topic::report(value, &cx.base_topic)
    });
    if cx.units == Units::Fahrenheit && !table.has("unit") {
        table.refuse(
            "unit",
            r#"in a °F house, say what the device sends: `unit = "C"` or `"F"`"#,
        );
    }
    if !matches.is_empty() && !table.has("field") {
        table.refuse(
            "match",
            "this needs JSON, so add `field` to say where the temperature is",
        );
    }
    Some(NetworkSensor::Mqtt(MqttSensor {
        topic: topic?,
        field,
        matches,
        unit: unit.unwrap_or_default(),
        availability_topic,
    }))
}

pub(super) fn json_path(value: &Value, path: &str) -> Option<String> {
    if path.split('.').any(str::is_empty) {
        return value.refuse(r#"expected names with dots between them, such as "probe.celsius""#);
    }
    Some(path.into())
}

/// TOML reads `a.b = 1` as nested tables, which become dotted paths again.
fn matches(table: &Value, depth: usize) -> Option<Vec<(String, serde_json::Value)>> {
    if depth > DEEPEST_MATCH {
        return table.refuse(format!("a match is at most {DEEPEST_MATCH} tables deep"));
    }
    let mut found = Vec::new();
    for (name, value) in table.pairs()? {
        let path = json_path(&value, name)?;
        if value.is_table() {
            let inner = matches(&value, depth + 1)?.into_iter();
            found.extend(inner.map(|(rest, wanted)| (format!("{path}.{rest}"), wanted)));
            continue;
        }
        found.push((path, json_value(&value)?));
    }
    Some(found)
}

pub(super) fn json_value(value: &Value) -> Option<serde_json::Value> {
    (value.as_str().map(Into::into))
        .or_else(|| value.as_bool().map(Into::into))
        .or_else(|| value.as_integer().map(Into::into))
        .or_else(|| value.as_number().map(Into::into))
        .or_else(|| value.expected("text, a number, true or false"))
}
