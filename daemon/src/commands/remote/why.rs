//! An agent's explanation, as text.

use hearth_climate::DesireStatus;

use super::text::columns;
use crate::gateway::{
    answers::{Block, Desire, Explanation, Intention, Snapshot, TraceLine},
    text::printable,
};

const MOST_SWITCHINGS: usize = 8;
const MOST_STEPS: usize = 20;

pub fn render(house: &Snapshot, why: &Explanation, verbose: bool) -> String {
    let desires = |status: DesireStatus| why.desires.iter().filter(move |it| it.status == status);
    let describe = |desire: &Desire| match &desire.goal {
        Some(goal) => format!("{}: {goal}", desire.name),
        None => desire.name.clone(),
    };
    let mut rows = Vec::new();
    let mut row = |label: &str, text: String| rows.push(vec![label.into(), text]);
    desires(DesireStatus::Won).for_each(|it| row("Won", describe(it)));
    desires(DesireStatus::Lost).for_each(|it| row("Lost", describe(it)));
    let inactive: Vec<_> = desires(DesireStatus::Inactive).map(describe).collect();
    if !inactive.is_empty() {
        row("Inactive", inactive.join(", "));
    }
    for Intention { goals, since, .. } in &why.intentions {
        row(
            "Doing",
            format!("{}, since {}", goals.join(" > "), house.clock(since)),
        );
    }
    if let Some(Block { by, until }) = &why.blocked {
        let until = until
            .as_ref()
            .map(|it| format!(", until {}", house.clock(it)));
        row("Blocked", format!("{by}{}", until.unwrap_or_default()));
    }
    let heading = printable(&format!("{}: {}", why.id, why.reason));
    let mut sections = vec![format!("{heading}\n"), columns(&rows)];

    // A rule has no relays, and only its beliefs and steps to show.
    if verbose || why.desires.is_empty() {
        sections.push(section(
            "Beliefs",
            why.beliefs.iter().map(|it| vec![it.clone()]),
        ));
        let step = |it: &TraceLine| vec![house.clock(&it.time), it.kind.clone(), it.text.clone()];
        sections.push(section(
            "Latest steps",
            latest(&why.trace, MOST_STEPS).map(step),
        ));
    }
    let switchings = latest(&why.switchings, MOST_SWITCHINGS).map(|it| {
        let state = (it.state.as_deref()).unwrap_or(if it.on { "on" } else { "off" });
        let switch = format!("{} {state}", it.relay);
        vec![house.clock(&it.time), switch, it.reason.clone()]
    });
    sections.push(section("Recent switchings", switchings));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn latest<T>(oldest_first: &[T], most: usize) -> impl Iterator<Item = &T> {
    oldest_first.iter().rev().take(most).rev()
}

/// Empty if it has no rows.
fn section(title: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let indented: Vec<_> = rows
        .map(|row| [vec![String::new()], row].concat())
        .collect();
    match indented.is_empty() {
        true => String::new(),
        false => format!("{title}\n{}", columns(&indented)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn it_shows_what_won_what_lost_what_blocks_and_what_was_switched() {
        let house = json!({
            "units": "C", "time": "2027-01-11T06:31:00+01:00", "broker": true,
            "rooms": [], "plants": [], "rules": [],
        });
        let why = json!({
            "id": "hall", "reason": "19.2 °C is below 21 °C",
            "blocked": {"by": "relay heater rests", "until": "2027-01-11T06:33:00+01:00"},
            "desires": [
                {"name": "warmth", "goal": "reach 21 °C", "status": "won"},
                {"name": "rest", "goal": null, "status": "lost"},
            ],
            "intentions": [], "beliefs": ["indoors 19.2 °C"], "trace": [],
            "switchings": [
                {"time": "2027-01-10T22:30:00+01:00", "relay": "heater", "on": false, "reason": "eco"},
            ],
        });
        let (house, why) = (from_value(house).unwrap(), from_value(why).unwrap());
        let expected = "\
hall: 19.2 °C is below 21 °C

Won      warmth: reach 21 °C
Lost     rest
Blocked  relay heater rests, until 06:33

Recent switchings
  2027-01-10 22:30  heater off  eco
";
        assert_eq!(render(&house, &why, false), expected);
        assert!(render(&house, &why, true).contains("Beliefs\n  indoors 19.2 °C\n"));
    }
}
