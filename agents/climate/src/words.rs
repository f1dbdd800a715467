//! Wording for owners: lists, holds, vetoes and faults, in the house's units and time zone.

use std::fmt::Display;

use bdi::Time;
use hearth_config::{Temperature, Units};

use crate::{
    call::OthersTurn,
    clock::Clock,
    dispatch::{Fault, Hold, Veto},
};

const LONGEST_LIST: usize = 4;

/// Such as `hall, study and 3 more`.
pub(crate) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(LONGEST_LIST);
    let mut shown = Vec::from_iter(first.map(|name| name.to_string()));
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() {
        last
    } else {
        format!("{} and {last}", shown.join(", "))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    pub units: Units,
    pub clock: &'a Clock,
}

impl Wording<'_> {
    pub fn show(self, temperature: Temperature) -> String {
        self.units.show(temperature)
    }

    pub fn time(self, at: Time) -> String {
        self.clock.show(at)
    }

    pub fn veto(self, veto: &Veto) -> String {
        match veto {
            Veto::Limit {
                sensor,
                bound,
                resumes_at,
            } => format!(
                "the limit of {} on {} holds until it reads {}",
                self.show(*bound),
                sensor
                    .as_ref()
                    .map_or("the room".into(), |sensor| format!("sensor {sensor}")),
                self.show(*resumes_at)
            ),
            Veto::LimitLost { sensor } => format!("limit sensor {sensor} is lost"),
            Veto::LimitNotRead { sensor } => format!("limit sensor {sensor} has not been read yet"),
            Veto::NoTemperature => "the room's temperature is not known".into(),
        }
    }

    pub fn hold(self, hold: &Hold) -> String {
        let cause = hold_cause(hold);
        match (hold, hold.until().map(|at| self.time(at))) {
            (_, None) => cause,
            (Hold::Resting { .. } | Hold::Changeover { .. }, Some(end)) => {
                format!("{cause} until {end}")
            }
            (_, Some(end)) => format!("{cause}, until {end}"),
        }
    }

    pub fn turn(self, turn: &OthersTurn) -> String {
        match turn.until {
            Some(end) => format!(
                "{}, until {} at the latest",
                turn_cause(turn),
                self.time(end)
            ),
            None => turn_cause(turn),
        }
    }
}

pub(crate) fn hold_cause(hold: &Hold) -> String {
    match hold {
        Hold::Resting { relay, .. } => format!("relay {relay} rests"),
        Hold::MinimumRun { relay, .. } => format!("relay {relay} finishes its minimum run"),
        Hold::Changeover { .. } => "the equipment rests between heating and cooling".into(),
        Hold::MayStillRun { relay } => format!("waiting for relay {relay} to stop"),
        Hold::NoBroker { relay } => format!("relay {relay} cannot be reached without the broker"),
        Hold::Unreachable { relay } => format!("relay {relay} is out of reach"),
        Hold::Unconfirmed { relay } => format!("waiting for relay {relay} to confirm"),
        Hold::Moving { valve, .. } => format!("relay {valve} is moving its valve"),
        Hold::NeighbourAtLimit { room } => {
            format!("waiting for {room}, which is held by a limit and has no valve that closes")
        }
        Hold::KeepsFlow => "its valve stays open while the plant runs on".into(),
        Hold::Power { ahead } if ahead.is_empty() => {
            "waiting for room under the power limit".into()
        }
        Hold::Power { ahead } => format!("waiting for {} under the power limit", listed(ahead)),
    }
}

pub(crate) fn turn_cause(turn: &OthersTurn) -> String {
    let (plant, direction, rooms) = (&turn.plant, turn.direction, listed(&turn.rooms));
    let is_frost = turn.is_for_frost && turn.until.is_none();
    let frost = if is_frost { " against frost" } else { "" };
    format!("waiting for plant {plant}, which is {direction} {rooms}{frost}")
}

/// Joins the parts of a reason, dropping any part that a later part starts with.
pub(crate) fn joined(parts: &[String]) -> String {
    let is_new = |(index, part): &(usize, &String)| {
        !parts[index + 1..].iter().any(|it| it.starts_with(*part))
    };
    let parts = parts.iter().enumerate().filter(is_new);
    Vec::from_iter(parts.map(|(_, part)| part.as_str())).join("; ")
}

pub(crate) fn fault(relay: &impl Display, fault: Fault) -> String {
    let what = match fault {
        Fault::MayBeOn => "is out of reach, and may still be on",
        Fault::Unreachable => "is out of reach",
        Fault::Tripped(Some(cause)) => &format!("has switched itself off for {cause}"),
        Fault::Tripped(None) => "does not do as it is told: it does not stay on",
        Fault::StuckOn => "does not do as it is told, and may still be on",
        Fault::StuckOff => "does not do as it is told: it does not switch on",
        Fault::NeverAnswered => "has never answered: check its name",
        Fault::Unanswered => "has stopped answering",
    };
    format!("relay {relay} {what}")
}
