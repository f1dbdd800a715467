//! MQTT topics. A broker hangs up on a malformed one, which would cut off every room.

use crate::{reader::Value, spelling::printable};

/// Mosquitto disconnects a client whose topic has more than 200 levels.
const MOST_LEVELS: usize = 100;
/// The levels under `base_topic` that carry Hearth's own state and commands.
const OWN_LEVELS: [&str; 5] = ["status", "set", "error", "rooms", "agents"];

/// The `base_topic`.
pub(super) fn base(value: &Value) -> Option<String> {
    let topic = writable(value, without_wildcards(value)?)?;
    if topic.ends_with('/') {
        return value.refuse("leave out the `/` at the end");
    }
    Some(topic.into())
}

/// What another program puts before all its topics.
pub(super) fn prefix(value: &Value, own_base: &str) -> Option<String> {
    not_own(value, &base(value)?, own_base)
}

/// A device's name, which becomes part of its topics. Its maker's `prefixes` go before it.
pub(super) fn device<'a>(value: &Value<'a>, prefixes: &[&str]) -> Option<&'a str> {
    let name = writable(value, well_formed(value)?)?;
    if name.contains(['+', '#']) {
        return value.refuse("`+` and `#` are wildcards in a topic; rename the device");
    }
    if name.split('/').any(str::is_empty) {
        return value.refuse("a `/` in a device's name needs text on both sides");
    }
    let has_prefix = |prefix: &&&str| name.starts_with(&format!("{prefix}/"));
    if let Some(prefix) = prefixes.iter().find(has_prefix) {
        let prefix = printable(prefix);
        return value.refuse(format!("write only the device's name, without `{prefix}/`"));
    }
    Some(name)
}

/// A device's topic that Hearth publishes to.
pub(super) fn command(value: &Value, base: &str) -> Option<String> {
    not_own(value, writable(value, without_wildcards(value)?)?, base)
}

/// The one topic on which a device reports something.
pub(super) fn report(value: &Value, base: &str) -> Option<String> {
    not_own(value, without_wildcards(value)?, base)
}

/// A subscription, which may hold wildcards.
pub(super) fn filter(value: &Value, base: &str) -> Option<String> {
    let topic = well_formed(value)?;
    let before_hash = if topic == "#" {
        ""
    } else {
        topic.strip_suffix("/#").unwrap_or(topic)
    };
    if before_hash
        .split('/')
        .any(|level| level != "+" && level.contains(['+', '#']))
    {
        return value.refuse("`+` must stand alone between slashes, and `#` alone at the end");
    }
    not_own(value, topic, base)
}

fn well_formed<'a>(value: &Value<'a>) -> Option<&'a str> {
    let noncharacter = |c| matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xfffe == 0xfffe;
    match value.line()? {
        topic if topic.trim() != topic => value.refuse("remove the space at its start or end"),
        topic if topic.contains(noncharacter) => {
            value.refuse("it holds a character that MQTT forbids")
        }
        topic if topic.split('/').count() > MOST_LEVELS => {
            value.refuse(format!("a topic has at most {MOST_LEVELS} levels"))
        }
        topic if topic.starts_with("$share/") => {
            value.refuse("a shared subscription would give Hearth only some of the messages")
        }
        topic => Some(topic),
    }
}

fn without_wildcards<'a>(value: &Value<'a>) -> Option<&'a str> {
    let topic = well_formed(value)?;
    if topic.contains(['+', '#']) {
        return value.refuse("this must be one topic, without the wildcards `+` and `#`");
    }
    Some(topic)
}

fn writable<'a>(value: &Value, topic: &'a str) -> Option<&'a str> {
    if topic.starts_with('$') {
        return value.refuse("topics that start with `$` are the broker's own");
    }
    Some(topic)
}

/// Refuses a topic that is Hearth's own.
pub(super) fn not_own(value: &Value, topic: &str, base: &str) -> Option<String> {
    let below = topic
        .strip_prefix(base)
        .and_then(|rest| rest.strip_prefix('/'));
    let level = below.and_then(|below| below.split('/').next());
    if level.is_some_and(|level| OWN_LEVELS.contains(&level)) {
        return value.refuse(format!(
            "`{}` is among Hearth's own topics; move the device, or change mqtt.base_topic",
            printable(topic)
        ));
    }
    Some(topic.into())
}
