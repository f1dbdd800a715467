//! Reading a command as people really type it.

use hearth_climate::{Command, Refusal};
use hearth_config::{Mode, Temperature, Units, nearest};
use serde_json::Value;

const KEYS: [&str; 4] = ["mode", "target", "target_low", "target_high"];
const LONGEST_QUOTE: usize = 40;

/// The payload of `set/KEY`.
pub(super) fn bare(key: &str, text: &str, units: Units) -> Result<Command, Refusal> {
    let mut command = Command::default();
    set(&mut command, key, text, units)?;
    Ok(command)
}

/// The payload of `set`.
pub(super) fn json(text: &str, units: Units) -> Result<Command, Refusal> {
    let example = r#"such as {"mode": "heat", "target": 21}"#;
    let fields = match serde_json::from_str(trim(text)) {
        Ok(Value::Object(fields)) if !fields.is_empty() => fields,
        Ok(_) => {
            return Err(Refusal(format!(
                "{} is not a JSON object with a key, {example}",
                quote(text)
            )));
        }
        Err(cause) => {
            return Err(Refusal(format!(
                "{} is not JSON, {example}: {cause}",
                quote(text)
            )));
        }
    };
    let mut command = Command::default();
    for (key, value) in &fields {
        match value {
            Value::String(text) => set(&mut command, key, text, units)?,
            other => set(&mut command, key, &other.to_string(), units)?,
        }
    }
    Ok(command)
}

fn set(command: &mut Command, key: &str, text: &str, units: Units) -> Result<(), Refusal> {
    let word = trim(trim(text).trim_matches(['"', '\''])).to_lowercase();
    let degrees =
        || temperature(&word, units).map_err(|why| Refusal(format!("{key} {} {why}", quote(text))));
    match key {
        "mode" => command.mode = Some(mode(&word)?),
        "target" => command.target = Some(degrees()?),
        "target_low" => command.target_low = Some(degrees()?),
        "target_high" => command.target_high = Some(degrees()?),
        _ => return Err(unknown("key", key, KEYS)),
    }
    Ok(())
}

fn mode(word: &str) -> Result<Mode, Refusal> {
    let name = word.replace([' ', '-', '/'], "_");
    let known = Mode::ALL.into_iter().find(|mode| mode.name() == name);
    known.ok_or_else(|| unknown("mode", word, Mode::ALL.map(Mode::name)))
}

fn temperature(word: &str, units: Units) -> Result<Temperature, String> {
    let (own, other) = match units {
        Units::Celsius => ('c', 'f'),
        Units::Fahrenheit => ('f', 'c'),
    };
    let number = |unit: char| {
        let digits = word
            .strip_suffix(unit)
            .unwrap_or(word)
            .trim_end_matches([' ', '°', 'º']);
        units.temperature(digits.trim().replace(',', ".").parse().ok()?)
    };
    number(own).ok_or_else(|| match number(other) {
        Some(_) => format!("is not in this house's {}", units.symbol()),
        None => "is not a temperature".into(),
    })
}

/// Names the nearest of `known`, or else the first few.
pub(super) fn unknown<'a>(
    kind: &str,
    word: &str,
    known: impl IntoIterator<Item = &'a str> + Clone,
) -> Refusal {
    let help = match nearest(word, known.clone()) {
        Some(meant) => format!("did you mean {meant}?"),
        None => format!(
            "try one of: {}",
            Vec::from_iter(known.into_iter().take(12)).join(", ")
        ),
    };
    Refusal(format!("there is no {kind} {}; {help}", quote(word)))
}

/// Firmware in C sends its closing NUL, and a file from Windows begins with a byte order mark.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}')
}

fn quote(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{cut}")
}
