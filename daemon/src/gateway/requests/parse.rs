//! Reading a command as people really type it.

use hearth_climate::{Command, Lasts, Refusal};
use hearth_config::{Mode, Temperature, Units, parse_duration};
use serde_json::Value;

use crate::gateway::text::trim;

pub(in crate::gateway) const KEYS: [&str; 9] = [
    "mode",
    "target",
    "target_low",
    "target_high",
    "preset",
    "fan_mode",
    "heat_source",
    "schedule",
    "learning",
];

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
    let mut command = Command::default();
    for (key, value) in &fields {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        match key.as_str() {
            "for" | "until" if command.lasts.is_some() => {
                return Err(Refusal(
                    "`for` and `until` overrule each other; send one".into(),
                ));
            }
            "for" => command.lasts = Some(span(trim(&text))?),
            "until" => command.lasts = Some(end(trim(&text))?),
            _ => set(&mut command, key, &text, units)?,
        }
    }
    if fields.len() == 1 && command.lasts.is_some() {
        return Err(Refusal(format!(
            "the command says how long, but not what to set, {example}"
        )));
    }
    Ok(command)
}

fn span(text: &str) -> Result<Lasts, Refusal> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Lasts::Forever);
    }
    let span = parse_duration(text)
        .map_err(|cause| Refusal(format!("`for` {}: {cause}", Refusal::quote(text))))?;
    Ok(Lasts::For(span))
}

fn end(written: &str) -> Result<Lasts, Refusal> {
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
                "`until` {} is not a time such as {examples}",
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

fn set(command: &mut Command, key: &str, text: &str, units: Units) -> Result<(), Refusal> {
    let word = trim(trim(text).trim_matches(['"', '\''])).to_lowercase();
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
        _ => return Err(Refusal::unknown("key", key, KEYS)),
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
