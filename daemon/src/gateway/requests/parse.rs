//! Reading a command as people really type it.

use hearth_climate::{Command, HoldCommand, Instruction, Lasts, Refusal};
use hearth_config::{Mode, Temperature, Units, parse_duration};
use serde_json::Value;

use super::holds;
use crate::gateway::text::trim;

pub(in crate::gateway) const KEYS: [&str; 10] = [
    "mode",
    "target",
    "target_low",
    "target_high",
    "preset",
    "fan_mode",
    "heat_source",
    "schedule",
    "learning",
    "shift",
];
/// Keys that agents have no use for.
const HOLD_KEYS: [&str; 3] = ["end", "change", "holiday"];

/// The payload of `set/KEY`.
pub(super) fn bare(key: &str, text: &str, units: Units) -> Result<Instruction, Refusal> {
    let mut instruction = Instruction::default();
    set(&mut instruction, key, text, units)?;
    holds::check_combination(&instruction)?;
    Ok(instruction)
}

/// The payload of `set`.
pub(super) fn json(text: &str, units: Units) -> Result<Instruction, Refusal> {
    let example = r#"such as {"mode": "heat", "target": 21}"#;
    let fields = match serde_json::from_str(trim(text)) {
        Ok(Value::Object(fields)) if !fields.is_empty() => fields,
        Ok(_) => {
            return Err(Refusal(format!(
                "{} is not a JSON object with a key, {example}",
                Refusal::quote(text)
            )));
        }
        Err(cause) => {
            return Err(Refusal(format!(
                "{} is not JSON, {example}: {cause}",
                Refusal::quote(text)
            )));
        }
    };
    let (mut instruction, mut has_setting, mut has_end) = (Instruction::default(), false, false);
    for (key, value) in &fields {
        let text = text_of(value);
        match key.as_str() {
            "for" | "until" if std::mem::replace(&mut has_end, true) => {
                return Err(Refusal(
                    "`for` and `until` overrule each other; send one".into(),
                ));
            }
            "for" => instruction.command.lasts = Some(span(trim(&text))?),
            "until" if word(&text) == "next" => instruction.until_next_step = true,
            "until" => instruction.command.lasts = Some(end(key, trim(&text))?),
            "by" => instruction.by = holds::sender(value)?,
            _ => {
                set(&mut instruction, key, &text, units)?;
                has_setting = true;
            }
        }
    }
    if !has_setting {
        let says = if has_end { "how long" } else { "who sent it" };
        return Err(Refusal(format!(
            "the command says {says}, but not what to set, {example}"
        )));
    }
    holds::check_combination(&instruction)?;
    Ok(instruction)
}

fn span(text: &str) -> Result<Lasts, Refusal> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Lasts::Forever);
    }
    let span = parse_duration(text)
        .map_err(|cause| Refusal(format!("`for` {}: {cause}", Refusal::quote(text))))?;
    Ok(Lasts::For(span))
}

pub(super) fn end(key: &str, written: &str) -> Result<Lasts, Refusal> {
    let midnight = next_midnight(written);
    let text = midnight.as_deref().unwrap_or(written);
    let forever = text
        .eq_ignore_ascii_case("forever")
        .then_some(Lasts::Forever);
    let time_of_day = |format| jiff::civil::Time::strptime(format, text).ok();
    forever
        .or_else(|| {
            time_of_day("%H:%M")
                .or_else(|| time_of_day("%H:%M:%S"))
                .map(Lasts::UntilTimeOfDay)
        })
        .or_else(|| text.parse().ok().map(Lasts::Until))
        .or_else(|| text.parse().ok().map(Lasts::UntilLocal))
        .ok_or_else(|| {
            let examples = r#""22:30", "2027-01-13T18:00" or "forever""#;
            Refusal(format!(
                "`{key}` {} is not a time such as {examples}",
                Refusal::quote(written)
            ))
        })
}

/// `24:00`, alone or after a date, as the `00:00` of the next day.
fn next_midnight(text: &str) -> Option<String> {
    let (date, rest) = text.split_once("24:00")?;
    let offset = rest.strip_prefix(":00").unwrap_or(rest);
    if offset.starts_with([':', '.', ',']) {
        return None;
    }
    if date.is_empty() {
        return Some(format!("00:00{offset}"));
    }
    let date: jiff::civil::Date = date.strip_suffix(['T', 't', ' '])?.parse().ok()?;
    Some(format!("{}T00:00{offset}", date.tomorrow().ok()?))
}

fn set(instruction: &mut Instruction, key: &str, text: &str, units: Units) -> Result<(), Refusal> {
    let word = word(text);
    let hold = match key {
        "shift" => HoldCommand::Shift(holds::shift(&word, units)?),
        "change" => HoldCommand::Change(holds::id(key, &word)?),
        "holiday" if ["null", "none", "off"].contains(&word.as_str()) => {
            instruction.ends_holiday = true;
            return Ok(());
        }
        "holiday" => HoldCommand::Holiday(holds::holiday(text, units)?),
        "end" => return holds::id(key, &word).map(|id| instruction.end = Some(id)),
        _ => return set_value(&mut instruction.command, key, text, units),
    };
    match instruction.hold.replace(hold) {
        Some(_) => Err(Refusal(
            "send one of `change`, `holiday` and `shift`".into(),
        )),
        None => Ok(()),
    }
}

/// Without spaces or quotes, and in lower case.
pub(super) fn word(text: &str) -> String {
    trim(trim(text).trim_matches(['"', '\''])).to_lowercase()
}

/// A string without its quotes, and anything else as JSON.
pub(super) fn text_of(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
}

fn set_value(command: &mut Command, key: &str, text: &str, units: Units) -> Result<(), Refusal> {
    let word = word(text);
    let degrees = || {
        temperature(&word, units)
            .map_err(|why| Refusal(format!("{key} {} {why}", Refusal::quote(text))))
    };
    match key {
        "mode" => command.mode = Some(mode(&word)?),
        "target" => command.targets.target = Some(degrees()?),
        "target_low" => command.targets.low = Some(degrees()?),
        "target_high" => command.targets.high = Some(degrees()?),
        "preset" => command.preset = Some(word),
        "schedule" if word == "resume" => command.resume = true,
        "schedule" => return Err(Refusal::unknown("schedule command", &word, ["resume"])),
        "learning" if word == "reset" => command.forget = true,
        "learning" => return Err(Refusal::unknown("learning command", &word, ["reset"])),
        "fan_mode" => command.fan = Some(auto_or("on", key, &word)?),
        "heat_source" => command.backup = Some(auto_or("backup", key, &word)?),
        _ => {
            return Err(Refusal::unknown(
                "key",
                key,
                KEYS.into_iter().chain(HOLD_KEYS),
            ));
        }
    }
    Ok(())
}

/// Whether `word` is the `other` choice.
fn auto_or(other: &str, key: &str, word: &str) -> Result<bool, Refusal> {
    let choices = ["auto", other];
    choices
        .contains(&word)
        .then_some(word == other)
        .ok_or_else(|| Refusal::unknown(key, word, choices))
}

fn mode(word: &str) -> Result<Mode, Refusal> {
    let name = word.replace([' ', '-', '/'], "_");
    let known = Mode::ALL.into_iter().find(|mode| mode.name() == name);
    known.ok_or_else(|| Refusal::unknown("mode", word, Mode::ALL.map(Mode::name)))
}

pub(super) fn temperature(word: &str, units: Units) -> Result<Temperature, String> {
    (units.temperature(degrees(word, units)?)).ok_or_else(|| "is not a temperature".into())
}

/// A number, perhaps with a decimal comma and the house's unit.
pub(super) fn degrees(word: &str, units: Units) -> Result<f64, String> {
    let (own, other) = match units {
        Units::Celsius => ('c', 'f'),
        Units::Fahrenheit => ('f', 'c'),
    };
    let number = |unit: char| {
        let digits = word
            .strip_suffix(unit)
            .unwrap_or(word)
            .trim_end_matches([' ', '°', 'º']);
        digits
            .trim()
            .replace(',', ".")
            .replace('−', "-")
            .parse()
            .ok()
    };
    number(own).ok_or_else(|| match number(other) {
        Some(_) => format!("is not in this house's {}", units.symbol()),
        None => "is not a temperature".into(),
    })
}
