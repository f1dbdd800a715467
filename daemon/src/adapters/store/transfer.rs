//! The state folder's files on their way to another machine: which go, and what they still prove.

use anyhow::{Context, bail, ensure};
use hearth_config::House;
use serde_json::{Map, Value, json};

use super::state;
use crate::gateway::{SavedState, Unreadable};

pub const LAST_HOUSE: &str = "last-house.json";
const HISTORY: &str = "history.jsonl";
/// The newest `format` of each JSON file other than `state.json`, and of the history.
const FORMAT: u64 = 1;

/// The lists and tables in `state.json` that tell of relays, limits and topics which are yet to be
/// switched off, released or cleared. Each is a table and a key in it.
const OUTSTANDING: [(&str, &str); 5] = [
    ("", "network_relays"),
    ("/guard", "left_on"),
    ("/guard", "tripped"),
    ("/guard", "too_cold"),
    ("/announced", "topics"),
];

/// Whether a file of this name means anything on another machine.
pub fn is_portable(name: &str) -> bool {
    let is_lock_or_draft = name == "lock" || name.ends_with(".lock") || name.ends_with(".new");
    !is_lock_or_draft && !marks_last_house_outdated(name)
}

pub fn marks_last_house_outdated(name: &str) -> bool {
    name.starts_with("last-house.outdated-")
}

/// Refuses a file that is of a newer format, and a `state.json` that the daemon would set aside.
pub fn check(name: &str, bytes: &[u8]) -> anyhow::Result<()> {
    let header = match name {
        state::FILE => match SavedState::decode(bytes) {
            Ok(_) => None,
            Err(Unreadable::Newer(format)) => return Err(newer(name, format)),
            Err(Unreadable::Damaged(cause)) => bail!("{name} is damaged: {cause}"),
        },
        HISTORY => (bytes.split(|byte| *byte == b'\n').next()).zip(Some("hearth_history")),
        _ => name.ends_with(".json").then_some((bytes, "format")),
    };
    let format = |(bytes, key)| {
        serde_json::from_slice::<Value>(bytes)
            .ok()?
            .get(key)?
            .as_u64()
    };
    match header.and_then(format) {
        Some(format) if format > FORMAT => Err(newer(name, format)),
        _ => Ok(()),
    }
}

fn newer(name: &str, format: u64) -> anyhow::Error {
    anyhow::anyhow!("{name} has format {format}, which needs a newer Hearth")
}

/// The `state.json` to restore, from the backup's and the one that it replaces. Both have passed
/// [`check`].
///
/// Anything may have run since the backup, so no rest is proven and no last direction is known.
/// What either machine has yet to switch off is kept.
pub fn restored_state(
    backup: Option<&[u8]>,
    replaced: Option<&[u8]>,
    house: &House,
) -> anyhow::Result<Vec<u8>> {
    let mut state = match backup {
        Some(bytes) => as_json(bytes)?,
        None => as_json(br#"{"format": 1, "rooms": {}, "guard": {}}"#)?,
    };
    let either_way = house.relays.keys().map(|id| (id.to_string(), Value::Null));
    let guard = (state.get_mut("guard").and_then(Value::as_object_mut))
        .context("the state has no guard")?;
    guard.insert("last_ways".into(), Map::from_iter(either_way).into());
    guard.insert("rests".into(), json!({}));

    let replaced = replaced.map(as_json).transpose()?.unwrap_or_default();
    for (table, key) in OUTSTANDING {
        if let Some(outstanding) = replaced.pointer(table).and_then(|it| it.get(key))
            && let Some(Value::Object(table)) = state.pointer_mut(table)
        {
            unite(table.entry(key).or_insert(Value::Null), outstanding);
        }
    }
    let bytes = serde_json::to_vec(&state)?;
    ensure!(
        SavedState::decode(&bytes).is_ok(),
        "the two states cannot be joined"
    );
    Ok(bytes)
}

/// By way of [`SavedState`], so that an older file has today's keys.
fn as_json(bytes: &[u8]) -> anyhow::Result<Value> {
    let today = SavedState::decode(bytes)?.encode();
    Ok(serde_json::from_slice(&today)?)
}

/// Adds what `into` lacks.
fn unite(into: &mut Value, from: &Value) {
    match (into, from) {
        (Value::Array(into), Value::Array(from)) => {
            for item in from {
                if !into.contains(item) {
                    into.push(item.clone());
                }
            }
        }
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                unite(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into @ Value::Null, _) => *into = from.clone(),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(guard: Value) -> Vec<u8> {
        let state = json!({ "format": 1, "rooms": {}, "guard": guard });
        state.to_string().into()
    }

    #[test]
    fn no_rest_or_direction_is_vouched_for_and_the_latches_of_both_machines_hold() {
        let text = "relays.pump = { type = 'gpio', pin = 17 }";
        let house = House::parse(text, "hearth.toml".as_ref()).unwrap();
        let limit = |at| json!({ "sensor": "floor", "bars": "heat", "at": at });
        let rests = json!({ "pump": { "wiring": "a", "seconds": 600 } });
        let backup = state(json!({
            "last_ways": { "pump": "heat" },
            "rests": rests,
            "left_on": { "mat": "b" },
            "tripped": { "bath": [limit(27.0)] },
        }));
        let replaced = state(json!({
            "rests": rests,
            "left_on": { "fire": "c" },
            "tripped": { "bath": [limit(27.0), limit(29.0)] },
        }));
        let restored = restored_state(Some(&backup), Some(&replaced), &house).unwrap();
        let expected = json!({
            "last_ways": { "pump": null },
            "rests": {},
            "left_on": { "mat": "b", "fire": "c" },
            "tripped": { "bath": [limit(27.0), limit(29.0)] },
        });
        assert_eq!(as_json(&restored).unwrap()["guard"], expected);

        let from_nothing = restored_state(None, Some(&replaced), &house).unwrap();
        let guard = &as_json(&from_nothing).unwrap()["guard"];
        assert_eq!(guard["left_on"], json!({ "fire": "c" }));
    }
}
