//! From the words after `hearth set ROOM` to the JSON of a command. The daemon checks the values.

use anyhow::{Context, bail, ensure};
use hearth_config::{Id, Mode, nearest};
use serde_json::{Map, Value};

use crate::gateway::answers::Room;

/// Each key, and what else people call it.
const KEYS: [(&str, &[&str]); 14] = [
    ("mode", &[]),
    ("target", &["temperature", "temp", "setpoint"]),
    ("target_low", &["low"]),
    ("target_high", &["high"]),
    ("preset", &[]),
    ("fan_mode", &["fan"]),
    ("heat_source", &["source"]),
    ("schedule", &[]),
    ("learning", &[]),
    ("shift", &[]),
    ("end", &[]),
    ("from", &[]),
    ("for", &[]),
    ("until", &[]),
];
/// A preset of one of these names comes first, as it did before the key was added.
const NEWER_KEYS: [&str; 3] = ["shift", "end", "from"];
/// As in "heat to 21 °C". A unit is kept, so that the wrong one is refused.
const FILLERS: [&str; 3] = ["to", "and", "degrees"];
const UNITS: [&str; 5] = ["c", "f", "°", "°c", "°f"];

pub fn read<'a>(
    words: &[String],
    rooms: impl IntoIterator<Item = &'a Room>,
) -> anyhow::Result<String> {
    let rooms: Vec<_> = rooms.into_iter().collect();
    let words = words
        .iter()
        .flat_map(|word| word.splitn(2, '='))
        .map(str::trim);
    let is_meant =
        |word: &&str| !word.is_empty() && !FILLERS.contains(&word.to_lowercase().as_str());
    let mut words = words.filter(is_meant).peekable();
    let is_preset =
        |word: &str| (rooms.iter().flat_map(|it| &it.presets)).any(|it| plain(it.as_str()) == word);
    let is_holiday = words
        .next_if(|it| plain(it) == "holiday" && !is_preset("holiday"))
        .is_some();
    let mut command = Map::new();
    while let Some(word) = words.next() {
        let key = key(word).filter(|key| !(NEWER_KEYS.contains(key) && is_preset(key)));
        let settings = match key {
            Some(key) => {
                let value = words.next();
                vec![(
                    key,
                    value.with_context(|| format!("`{word}` needs a value"))?,
                )]
            }
            None => infer_key(word, &rooms)?,
        };
        let unit = words.next_if(|word| UNITS.contains(&word.to_lowercase().as_str()));
        for (key, value) in settings {
            let value = [value, unit.unwrap_or_default()].concat();
            let earlier = command.insert(key.into(), value.into());
            ensure!(earlier.is_none(), "`{key}` is given twice");
        }
    }
    if is_holiday {
        command = Map::from_iter([("holiday".into(), holiday(command))]);
    }
    command.insert("by".into(), "command line".into());
    Ok(Value::from(command).to_string())
}

fn holiday(mut keys: Map<String, Value>) -> Value {
    let says =
        |key, word| (keys.get(key).and_then(Value::as_str)).is_some_and(|it| plain(it) == word);
    if says("preset", "none") || says("mode", "off") {
        return Value::Null;
    }
    if let Some(pair) = keys.remove("target_low").zip(keys.remove("target_high")) {
        keys.insert("target".into(), <[Value; 2]>::from(pair).into());
    }
    keys.into()
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace(['-', '/'], "_")
}

fn key(word: &str) -> Option<&'static str> {
    let word = plain(word);
    let found = (KEYS.iter()).find(|(key, others)| *key == word || others.contains(&word.as_str()));
    found.map(|(key, _)| *key)
}

/// A value that came without its key.
fn infer_key<'a>(word: &'a str, rooms: &[&Room]) -> anyhow::Result<Vec<(&'static str, &'a str)>> {
    let presets = (rooms.iter().flat_map(|room| &room.presets)).map(Id::as_str);
    let presets = presets.chain(["none"]);
    let key = if Mode::ALL.iter().any(|mode| mode.name() == plain(word)) {
        "mode"
    } else if presets.clone().any(|it| it.eq_ignore_ascii_case(word)) {
        "preset"
    } else if word.eq_ignore_ascii_case("forever") {
        "until"
    } else if word.starts_with(['+', '-']) {
        bail!(
            "{word:?} could be a step or a temperature; give the target itself, as in `target 21`"
        );
    } else if !word.starts_with(|c: char| c.is_ascii_digit()) {
        let modes = (rooms.iter().flat_map(|room| &room.modes)).map(|it| it.name());
        let known: indexmap::IndexSet<_> = modes.chain(presets).collect();
        let keys = KEYS.map(|(key, _)| key);
        match nearest(word, known.iter().copied().chain(keys)) {
            Some(near) => bail!("{word:?} is not a setting; did you mean `{near}`?"),
            None => bail!(
                "{word:?} is not a setting; give a temperature, KEY VALUE, or one of {}",
                Vec::from_iter(known).join(", ")
            ),
        }
    } else if let Some((low, high)) = word.split_once('-').or(word.split_once("..")) {
        return Ok(vec![("target_low", low), ("target_high", high)]);
    } else {
        "target"
    };
    Ok(vec![(key, word)])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::house::example_room, *};

    fn typed(line: &str) -> anyhow::Result<Value> {
        let words: Vec<_> = line.split(' ').map(String::from).collect();
        let mut command: Map<_, _> = serde_json::from_str(&read(&words, [&example_room()])?)?;
        assert_eq!(command.remove("by").unwrap(), "command line");
        Ok(command.into())
    }

    #[test]
    fn a_setting_can_be_put_as_people_type_it() {
        for (line, command) in [
            ("21", json!({"target": "21"})),
            ("to 21,5 °C", json!({"target": "21,5°C"})),
            ("Temp=21", json!({"target": "21"})),
            ("target = -2", json!({"target": "-2"})),
            ("OFF", json!({"mode": "OFF"})),
            (
                "heat to 23 for 1h",
                json!({"mode": "heat", "target": "23", "for": "1h"}),
            ),
            (
                "eco until 06:30",
                json!({"preset": "eco", "until": "06:30"}),
            ),
            ("shift -2 for 1h", json!({"shift": "-2", "for": "1h"})),
            ("end 7", json!({"end": "7"})),
            ("holiday none", json!({"holiday": null})),
            (
                "holiday 10-30 from 08:00 until 2027-01-25",
                json!({"holiday": {"target": ["10", "30"], "from": "08:00", "until": "2027-01-25"}}),
            ),
            ("none", json!({"preset": "none"})),
            ("21 forever", json!({"target": "21", "until": "forever"})),
            ("20-24", json!({"target_low": "20", "target_high": "24"})),
            (
                "target-low 19 fan on",
                json!({"target_low": "19", "fan_mode": "on"}),
            ),
        ] {
            assert_eq!(typed(line).unwrap(), command, "{line}");
        }
    }

    #[test]
    fn what_is_unclear_is_refused_with_the_cause() {
        for (line, cause) in [
            ("target", "needs a value"),
            ("21 22", "given twice"),
            ("+5", "a step or a temperature"),
            ("targte=21", "did you mean `target`"),
            ("ecco", "did you mean `eco`"),
            ("warmer", "one of off, heat, eco, none"),
        ] {
            let refusal = typed(line).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
