//! Listening to the broker, and handing what was heard to each make.

use std::{collections::BTreeMap, io::Write, time::Duration};

use anyhow::{Context, anyhow};
use hearth_config::Units;
use serde_json::Value;
use tokio::runtime;

use super::{entry::Finding, esphome, house::KnownHouse, shelly, tasmota, zigbee};
use crate::adapters::mqtt::listener::{self, Message, Question};

/// What an owner may put before a device's topics. Some brokers refuse a subscription to `#`.
pub(super) const PREFIXES: [&str; 3] = ["+", "+/+", "+/+/+"];

/// An error says why no broker was heard.
pub(super) fn search(
    house: &KnownHouse,
    duration: Duration,
    mut notes: impl Write,
) -> anyhow::Result<Vec<Finding>> {
    let broker = house.broker.as_ref();
    let broker = broker.map_err(|cause| anyhow!("no broker was searched: {cause}"))?;
    let name = format!("the broker at {}:{}", broker.host, broker.port);
    let filters = [
        zigbee::filters(),
        tasmota::filters(),
        shelly::filters(),
        esphome::filters(),
    ]
    .concat();
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let heard = runtime.block_on(listener::listen(broker, &filters, duration, questions));
    // A name lookup can hang past any timeout, so the runtime's threads are not waited for.
    runtime.shutdown_background();
    let heard = heard.with_context(|| format!("cannot connect to {name}"))?;
    for gap in &heard.gaps {
        writeln!(notes, "note: devices on {name} may be missing: {gap}")?;
    }
    let findings = findings(&heard.messages, house.units);
    if findings.is_empty() {
        writeln!(
            notes,
            "note: {name} told of no Zigbee2MQTT, Tasmota, Shelly or ESPHome device; \
             check that they use this broker, and what its ACL lets this user read"
        )?;
    }
    Ok(findings)
}

fn questions(message: &Message) -> Vec<Question> {
    [tasmota::questions(message), shelly::questions(message)].concat()
}

fn findings(messages: &[Message], units: Units) -> Vec<Finding> {
    let mut findings = zigbee::findings(messages, units);
    findings.extend(tasmota::findings(messages));
    findings.extend(shelly::findings(messages));
    findings.extend(esphome::findings(messages, units));
    findings
}

/// The last message on each topic that `pick` makes a key of, unless that message clears the topic.
pub(super) fn latest<'a, K: Ord>(
    messages: &'a [Message],
    pick: impl Fn(&'a str) -> Option<K>,
) -> BTreeMap<K, &'a Message> {
    let picked = (messages.iter()).filter_map(|it| Some((pick(&it.topic)?, it)));
    let mut latest = BTreeMap::new();
    latest.extend(picked);
    latest.retain(|_, message| !message.payload.is_empty());
    latest
}

/// Null if the payload is not JSON.
pub(super) fn json(message: &Message) -> Value {
    serde_json::from_str(&String::from_utf8_lossy(&message.payload)).unwrap_or_default()
}

/// The items of what should be a list.
pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}
