//! `[mqtt]`.

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
};

use super::topic;
use crate::{
    Broker, Config, Contact, Output, Secret, SensorSource,
    reader::{Table, Value},
};

const LONGEST_PASSWORD: usize = 1024;

/// The table, or `mqtt = false`. The flag says whether MQTT is on.
pub(super) fn read_or_flag(top: &Table) -> (Broker, bool) {
    match top.get("mqtt").and_then(|value| value.as_bool()) {
        Some(is_on) => (top.empty_section("mqtt", read), is_on),
        None => (top.section("mqtt", read), true),
    }
}

/// Refuses whatever needs MQTT, in a house with `mqtt = false`.
pub(super) fn refuse_if_needed(top: &Table, house: &Config) {
    let thermostats = house.thermostats.keys().map(|id| ("thermostats", id));
    let boilers = house.boilers.keys().map(|id| ("boilers", id));
    let sensors = (house.sensors.iter())
        .filter(|(_, sensor)| matches!(sensor.source, SensorSource::Network(_)))
        .map(|(id, _)| ("sensors", id));
    let relays = (house.relays.iter())
        .filter(|(_, relay)| matches!(relay.output, Output::Network(_)))
        .map(|(id, _)| ("relays", id));
    let contacts = (house.contacts.iter())
        .filter(|(_, contact)| matches!(contact, Contact::Network(_)))
        .map(|(id, _)| ("contacts", id));
    let rules = (house.agents.iter())
        .filter(|(_, rule)| !rule.topics.is_empty())
        .map(|(id, _)| ("agents", id));
    let devices = thermostats.chain(boilers).chain(sensors).chain(relays);
    if let Some((table, id)) = devices.chain(contacts).chain(rules).next() {
        top.refuse(
            "mqtt",
            format!("{table}.{id} needs a broker; remove it, or this key"),
        );
    } else if house.meter.is_some() {
        top.refuse("mqtt", "[meter] needs a broker; remove it, or this key");
    } else if house.tariff.as_ref().is_some_and(|it| it.topic().is_some()) {
        top.refuse(
            "mqtt",
            "tariff.topic needs a broker; remove it, or this key",
        );
    } else if house
        .forecast
        .as_ref()
        .is_some_and(|it| it.topic().is_some())
    {
        top.refuse(
            "mqtt",
            "forecast.topic needs a broker; remove it, or this key",
        );
    }
}

fn read(table: &Table) -> Broker {
    let base_topic = table
        .optional("base_topic", topic::base)
        .unwrap_or("hearth".into());
    let broker = Broker {
        host: table.optional("host", host).unwrap_or("localhost").into(),
        port: table
            .optional("port", |value| value.integer(1..=u16::MAX))
            .unwrap_or(1883),
        username: table.optional("username", Value::line).map(Into::into),
        password: password(table),
        tls: table
            .optional("tls", Value::flag)
            .unwrap_or(table.has("ca_file")),
        ca_file: table.optional("ca_file", |value| Some(file(value)?.0)),
        agents_base: table
            .optional("agents_base", topic::base)
            .unwrap_or_else(|| base_topic.clone()),
        base_topic,
        discovery: table.optional("discovery", Value::flag).unwrap_or(true),
    };
    if broker.base_topic == "homeassistant" {
        table.refuse(
            "base_topic",
            "Hearth's status would pass for Home Assistant's; discovery works with any other",
        );
    }
    if broker.password.is_some() && !table.has("username") {
        table.refuse(
            "username",
            "MQTT sends a password only with a user name; add this key",
        );
    }
    if table.has("ca_file") && !broker.tls {
        table.refuse(
            "ca_file",
            "this has no use with `tls = false`; remove one of the two",
        );
    }
    broker
}

/// A wrong host is not quoted: it may be a URL with a password in it.
fn host<'a>(value: &Value<'a>) -> Option<&'a str> {
    let host = value.text()?;
    let is_name = host
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    if !is_name && host.parse::<IpAddr>().is_err() {
        return value.refuse(
            "write only a name or an address; `port`, `tls` and `username` are keys of their own",
        );
    }
    Some(host)
}

/// Either key in the environment overrides both in the file.
fn password(table: &Table) -> Option<Secret> {
    let (text, file) = match (table.get("password"), table.get("password_file")) {
        (Some(text), Some(file)) => (text, file),
        (Some(text), None) => return text.secret(),
        (None, file) => return password_file(&file?),
    };
    match (text.is_from_environment(), file.is_from_environment()) {
        (true, false) => text.secret(),
        (false, true) => password_file(&file),
        _ => file.refuse("`password` is set too; keep one of the two"),
    }
}

pub(super) fn password_file(value: &Value) -> Option<Secret> {
    secret_file(value, "password")
}

/// `noun` says what the file's one line is.
pub(super) fn secret_file(value: &Value, noun: &str) -> Option<Secret> {
    let (path, bytes) = file(value)?;
    let text = str::from_utf8(&bytes).unwrap_or_default();
    let line = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n']);
    if !(1..=LONGEST_PASSWORD).contains(&line.len()) || line.contains(['\n', '\0']) {
        let path = path.display();
        return value.refuse(format!(
            "{path} must hold just the {noun}, as one line of UTF-8"
        ));
    }
    Some(Secret::new(line.into()))
}

/// Reads the named file. An error omits the path, as a password is easily put in `password_file`.
fn file(value: &Value) -> Option<(PathBuf, Vec<u8>)> {
    let path = value.path()?;
    match value.read_file(&path) {
        Ok(bytes) => Some((path, bytes)),
        Err(cause) if Path::new(value.line()?).is_absolute() => {
            value.refuse(format!("cannot read this file: {cause}"))
        }
        Err(cause) => value.refuse(format!(
            "cannot read this file: {cause}; a relative path starts at the house file's folder"
        )),
    }
}
