//! Sensors and contacts of `type = "home-assistant"`.

use super::{Context, UNITS, contact, topic};
use crate::{
    Contact, Entity, Id, MqttContact, MqttSensor, NetworkContact, NetworkSensor, Statestream,
    StreamedSensor, nearest,
    reader::{Table, Value},
    spelling::{listed, printable},
};

pub(super) const KIND: &str = "home-assistant";
const USUAL_BASE: &str = "homeassistant/statestream";

/// The entities that can be a sensor, or a contact.
struct Fitting {
    example: &'static str,
    domains: &'static [&'static str],
    /// What the state of any other entity is not.
    state: &'static str,
}

const SENSOR: Fitting = Fitting {
    example: r#""sensor.hall_temperature""#,
    domains: &["sensor", "number", "input_number"],
    state: "a temperature",
};
const CONTACT: Fitting = Fitting {
    example: r#""binary_sensor.hall_window""#,
    domains: &[
        "binary_sensor",
        "input_boolean",
        "switch",
        "group",
        "cover",
        "sensor",
    ],
    state: "open or closed",
};

pub(super) fn sensor(table: &Table, cx: &Context) -> Option<NetworkSensor> {
    let streamed = streamed_sensor(table, cx)?;
    Some(NetworkSensor::Mqtt(MqttSensor {
        topic: streamed.entity.state_topic(),
        field: None,
        matches: Vec::new(),
        unit: streamed.unit.unwrap_or(cx.units),
        availability_topic: None,
    }))
}

pub(super) fn contact(table: &Table, cx: &Context) -> Option<Contact> {
    let entity = entity(table, cx, &CONTACT);
    let domain = entity.as_ref().map(|it| it.domain.as_str());
    let usual = match domain {
        Some("cover" | "sensor") => ["open", "closed"],
        _ => ["on", "off"],
    };
    if domain == Some("sensor") && !table.has("open") && !table.has("closed") {
        table.refuse(
            "entity",
            "a window is mostly a `binary_sensor`; for a `sensor`, give its states in `open` and \
             `closed`",
        );
    }
    let [open, closed] = contact::words(table, usual);
    Some(Contact::Network(NetworkContact::Mqtt(MqttContact {
        topic: entity?.state_topic(),
        field: None,
        open,
        closed,
        availability_topic: None,
    })))
}

/// These keep what the plain MQTT devices have no field for. Each passes over a table of another
/// type, and takes only one that gave a device, so that no mistake is reported twice.
impl Statestream {
    pub(super) fn note_sensor(&mut self, id: &Id, table: &Table, cx: &Context) {
        if is_streamed(table)
            && let Some(sensor) = streamed_sensor(table, cx)
        {
            self.sensors.insert(id.clone(), sensor);
        }
    }

    pub(super) fn note_contact(&mut self, id: &Id, table: &Table, cx: &Context) {
        if is_streamed(table)
            && let Some(entity) = entity(table, cx, &CONTACT)
        {
            self.contacts.insert(id.clone(), entity);
        }
    }
}

fn streamed_sensor(table: &Table, cx: &Context) -> Option<StreamedSensor> {
    let unit = (table.get("unit")).map_or(Some(None), |value| value.choice(&UNITS).map(Some));
    Some(StreamedSensor {
        entity: entity(table, cx, &SENSOR)?,
        unit: unit?,
        expires: table.has("timeout"),
    })
}

fn is_streamed(table: &Table) -> bool {
    table.get("type").and_then(|value| value.as_str()) == Some(KIND)
}

fn entity(table: &Table, cx: &Context, fitting: &Fitting) -> Option<Entity> {
    let base_topic = table
        .get("base_topic")
        .map_or(Some(USUAL_BASE.into()), |value| {
            topic::prefix(&value, &cx.base_topic)
        });
    table.required("entity", fitting.example, |value| {
        let (domain, object_id) = entity_id(value, fitting)?;
        Some(Entity {
            base_topic: base_topic?,
            domain,
            object_id,
        })
    })
}

/// Home Assistant too reads an id in any letter case, and publishes it in lower case.
fn entity_id(value: &Value, fitting: &Fitting) -> Option<(String, String)> {
    let (id, example) = (value.line()?.trim().to_lowercase(), fitting.example);
    if id.contains('/') {
        return value.refuse(format!(
            "write the entity's id, such as {example}, and not its topic"
        ));
    }
    let is_slug = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let parts = id.split_once('.');
    let Some((domain, object_id)) = parts.filter(|(a, b)| is_slug(a) && is_slug(b)) else {
        return value.refuse(format!(
            "`{}` is not an entity's id, such as {example}; Home Assistant shows it in the \
             entity's settings",
            printable(&id)
        ));
    };
    if fitting.domains.contains(&domain) {
        return Some((domain.into(), object_id.into()));
    }
    let domains = || fitting.domains.iter().copied();
    let cure = match nearest(domain, domains()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of {}", listed(domains(), usize::MAX)),
    };
    let (domain, state) = (printable(domain), fitting.state);
    value.refuse(format!(
        "the state of a `{domain}` entity is not {state}; {cure}"
    ))
}
