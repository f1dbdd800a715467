//! Percepts that this house can never give.

use agentspeak::Term;
use hearth_climate::{ProblemKind, Refusal};
use hearth_config::{Id, Mode, Room};

use super::{Checker, Verdict, is_constant, is_string};
use crate::gateway::{
    answers::{ACTIONS, find},
    rules::{
        actions::text,
        percepts::HOLD_KINDS,
        vocabulary::{Argument, Percept},
    },
    text::DAYS,
};

impl Checker<'_> {
    pub(super) fn find_room(&self, name: &str) -> Result<&Room, String> {
        find("room", name, &self.house.rooms).map(|(_, room)| room)
    }

    pub(super) fn check_percept(&self, (name, kinds): Percept, arguments: &[Term]) -> Verdict {
        let room = arguments[0].as_str().filter(|_| kinds[0] == Argument::Room);
        let room = room.and_then(|it| self.house.rooms.get(it));
        self.check_source(name, room)?;
        for (kind, value) in kinds.iter().zip(arguments).filter(|it| is_constant(it.1)) {
            (self.check_argument(*kind, value, room))
                .map_err(|cause| format!("in `{name}`, {cause}"))?;
        }
        Ok(())
    }

    /// Whether the house has what gives this percept.
    pub(super) fn check_source(&self, name: &str, room: Option<&Room>) -> Verdict {
        let house = self.house;
        let lack = match name {
            "outdoor" if house.outdoor.is_none() && house.forecast.is_none() => {
                "the house file has no `outdoor` and no [forecast]"
            }
            "price" if house.tariff.is_none() => {
                "the house has no [tariff], and the rule no such topic"
            }
            _ if name.starts_with("meter_") && house.meter.is_none() => "the house has no [meter]",
            "window" if room.is_some_and(|it| it.windows.is_empty()) => {
                "that room has no `windows`"
            }
            _ => return Ok(()),
        };
        Err(format!("`{name}` is never perceived: {lack}"))
    }

    fn check_argument(&self, kind: Argument, value: &Term, room: Option<&Room>) -> Verdict {
        let rooms = || {
            room.into_iter()
                .chain(self.house.rooms.values().filter(|_| room.is_none()))
        };
        let whole = |noun: &str, end: u8| match value.as_number() {
            Some(it) if it.fract() == 0.0 && (0.0..end.into()).contains(&it) => Ok(()),
            _ => Err(format!(
                "{noun} is a whole number from 0 to {}, not `{value}`",
                end - 1
            )),
        };
        let (noun, mut words): (_, Vec<&str>) = match kind {
            Argument::Number if value.as_number().is_some() => return Ok(()),
            Argument::Number => {
                return Err(format!("`{value}` is neither a number nor a variable"));
            }
            Argument::Hour => return whole("the hour", 24),
            Argument::Minute => return whole("the minute", 60),
            Argument::Subject => return self.check_subject(value),
            Argument::Room => ("room", self.house.rooms.keys().map(Id::as_str).collect()),
            Argument::Tank => ("tank", self.house.tanks.keys().map(Id::as_str).collect()),
            Argument::Day => ("day", DAYS.into()),
            Argument::Mode => {
                let modes = Mode::ALL
                    .into_iter()
                    .filter(|mode| rooms().any(|it| it.allows(*mode)));
                ("mode", modes.map(Mode::name).collect())
            }
            Argument::Preset => {
                let presets = rooms().flat_map(|it| it.presets.keys());
                ("preset", presets.map(Id::as_str).chain(["none"]).collect())
            }
            Argument::Action => ("action", ACTIONS.map(|it| it.1).into()),
            Argument::Alarm => {
                let kinds = ProblemKind::all().filter(|it| it.concerns_rooms());
                ("alarm", kinds.map(ProblemKind::code).collect())
            }
            Argument::Open if value.name() == Some("open") => return Ok(()),
            Argument::Open => {
                return Err("the only state is `open`; for a closed one, use `-` or `not`".into());
            }
            Argument::Hold => ("kind of hold", HOLD_KINDS.map(|it| it.1).into()),
            Argument::Problem => (
                "problem",
                ProblemKind::all().map(ProblemKind::code).collect(),
            ),
        };
        if kind == Argument::Preset {
            words.sort_unstable();
            words.dedup();
        }
        let word = text(value);
        if !words.contains(&word.as_str()) {
            return Err(unknown(noun, &word, words));
        }
        match value.name() {
            Some(_) => Ok(()),
            None => Err(format!(
                "the {noun} is a name; write `{}`, not `{value}`",
                Term::atom(word)
            )),
        }
    }

    fn check_subject(&self, subject: &Term) -> Verdict {
        let (house, text) = (self.house, text(subject));
        let ids: Vec<&Id> = match text.split_once('.').map_or(&*text, |it| it.0) {
            "house" | "meter" | "tariff" | "forecast" | "relays" if is_string(subject) => {
                return Ok(());
            }
            "rooms" => house.rooms_without_tanks().map(|it| it.0).collect(),
            "tanks" => house.tanks.keys().collect(),
            "sensors" => house.sensors.keys().collect(),
            "contacts" => house.contacts.keys().collect(),
            "thermostats" => house.thermostats.keys().collect(),
            "boilers" => house.boilers.keys().collect(),
            "agents" => house.agents.keys().collect(),
            "notify" => house.notifiers.keys().collect(),
            _ => Vec::new(),
        };
        match text
            .split_once('.')
            .filter(|_| is_string(subject) && !ids.is_empty())
        {
            Some((_, id)) if ids.iter().any(|it| it.as_str() == id) => Ok(()),
            Some((table, id)) => Err(unknown(
                &format!("[{table}] id"),
                id,
                ids.iter().map(|it| it.as_str()).collect(),
            )),
            None => Err(format!(
                r#"`{subject}` is no subject here; that is a string such as "rooms.hall" or "house""#
            )),
        }
    }
}

fn unknown(noun: &str, word: &str, known: Vec<&str>) -> String {
    // `monday` is no misspelling of `mon`, but it is as clear what was meant.
    let start = known
        .iter()
        .find(|it| noun == "day" && word.starts_with(**it));
    match start {
        Some(meant) => format!(
            "there is no {noun} {}; did you mean {meant}?",
            Refusal::quote(word)
        ),
        None if known.is_empty() => format!("the house has no {noun}"),
        None => Refusal::unknown(noun, word, known).0,
    }
}
