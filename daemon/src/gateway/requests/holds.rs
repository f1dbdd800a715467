//! Reading the keys of a command that concern holds.

use hearth_climate::{Command, HoldCommand, Holiday, Instruction, Lasts, Refusal, Targets};
use hearth_config::{Aim, Delta, Units};
use serde_json::Value;

use super::parse::{degrees, end, temperature, text_of, word};
use crate::gateway::text::{one_line, trim};

const LARGEST_SHIFT: Delta = Delta::millikelvin(30_000);
const LONGEST_SENDER: usize = 40;
const HOLIDAY_KEYS: [&str; 4] = ["from", "until", "target", "preset"];

pub(super) fn id(key: &str, word: &str) -> Result<u64, Refusal> {
    let refusal = || {
        Refusal(format!(
            "`{key}` {} is not a hold's id",
            Refusal::quote(word)
        ))
    };
    word.parse().map_err(|_| refusal())
}

pub(super) fn sender(value: &Value) -> Result<String, Refusal> {
    let name = value.as_str().map(|it| one_line(trim(it)));
    let name = name.filter(|it| (1..=LONGEST_SENDER).contains(&it.chars().count()));
    name.ok_or_else(|| {
        Refusal(format!(
            "`by` is a name of 1 to {LONGEST_SENDER} characters"
        ))
    })
}

pub(super) fn shift(word: &str, units: Units) -> Result<Delta, Refusal> {
    let refuse = |why: String| Refusal(format!("shift {} {why}", Refusal::quote(word)));
    // To the hundredth that the state shows, so that no shift is too small to see.
    let shift = units.delta((degrees(word, units).map_err(refuse)? * 100.0).round() / 100.0);
    let shift = shift.filter(|it| (-LARGEST_SHIFT..=LARGEST_SHIFT).contains(it));
    let largest = units.degrees(LARGEST_SHIFT);
    shift.ok_or_else(|| refuse(format!("is not between -{largest} and {largest}")))
}

pub(super) fn holiday(text: &str, units: Units) -> Result<Holiday, Refusal> {
    let Ok(Value::Object(fields)) = serde_json::from_str(trim(text)) else {
        let example = r#"{"until": "2027-01-25T12:00", "target": 10}"#;
        return Err(Refusal(format!(
            "`holiday` is null, or an object such as {example}"
        )));
    };
    let mut holiday = Holiday::default();
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let text = text_of(value);
        match key.as_str() {
            "from" if word(&text) == "now" => {}
            "from" => holiday.from = Some(time(key, &text)?),
            "until" => holiday.until = Some(time(key, &text)?),
            "target" => holiday.target = Some(aim(value, units)?),
            "preset" => holiday.preset = Some(word(&text)),
            _ => return Err(Refusal::unknown("holiday key", key, HOLIDAY_KEYS)),
        }
    }
    if holiday.target.is_some() && holiday.preset.is_some() {
        return Err(Refusal(
            "a preset and a target overrule each other; send one".into(),
        ));
    }
    Ok(holiday)
}

fn time(key: &str, text: &str) -> Result<Lasts, Refusal> {
    let time = end(key, trim(text)).ok().filter(|it| *it != Lasts::Forever);
    let (text, example) = (Refusal::quote(text), "2027-01-25T12:00");
    time.ok_or_else(|| {
        Refusal(format!(
            "a holiday's `{key}` must be a time such as {example}, not {text}"
        ))
    })
}

fn aim(value: &Value, units: Units) -> Result<Aim, Refusal> {
    let refuse = |why: &str| {
        let written = Refusal::quote(&text_of(value));
        Refusal(format!("the holiday's target {written} {why}"))
    };
    let one = |value| temperature(&word(&text_of(value)), units).map_err(|why| refuse(&why));
    match value.as_array().map(Vec::as_slice) {
        None => one(value).map(Aim::One),
        Some([heat, cool]) => match (one(heat)?, one(cool)?) {
            (heat, cool) if heat <= cool => Ok(Aim::Both { heat, cool }),
            _ => Err(refuse("has its heating above its cooling")),
        },
        Some(_) => Err(refuse("is neither one temperature nor a pair")),
    }
}

/// Refuses keys that would have no clear meaning together.
pub(super) fn check_combination(instruction: &Instruction) -> Result<(), Refusal> {
    let command = &instruction.command;
    let has_end = command.lasts.is_some() || instruction.until_next_step;
    let has_targets = command.targets != Targets::default();
    let others = Command {
        targets: Targets::default(),
        lasts: None,
        ..command.clone()
    };
    let has_others = others != Command::default();
    let cause = match instruction.hold {
        Some(HoldCommand::Change(_)) if has_end || has_others || !has_targets => {
            "`change` goes with targets, and with nothing else"
        }
        Some(HoldCommand::Shift(_)) if has_others || has_targets => {
            "`shift` leaves all else as it is; send other settings apart"
        }
        Some(HoldCommand::Holiday(_)) if has_end || has_others || has_targets => {
            "a holiday's times and target go inside `holiday`; send other settings apart"
        }
        None if has_end && !has_others && !has_targets => {
            "the command says how long, but not what to set"
        }
        _ => return Ok(()),
    };
    Err(Refusal(cause.into()))
}
