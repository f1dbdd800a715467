//! Wording for owners: lists, holds, vetoes and faults, in the house's names, units and time zone.

use std::fmt::Display;

use bdi::Time;
use hearth_config::{Config, Id, Temperature, Units};

use crate::{
    burner::BoilerFault,
    call::OthersTurn,
    clock::Clock,
    dispatch::{Dispatch, Fault, Hold, Owner, Veto},
    names::{self, readable_name},
    thermostat::ThermostatFault,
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
    pub house: &'a Config,
    pub dispatch: &'a Dispatch,
}

impl Wording<'_> {
    /// To a tenth, as the page's dial rounds the state's number: a half goes up, even below zero.
    /// Targets are rounded like readings, so that rounding never reverses their order.
    pub fn show(self, temperature: Temperature) -> String {
        let tenths = (self.units.number(temperature) * 10.0 + 0.5).floor();
        format!("{} {}", tenths / 10.0, self.units.symbol())
    }

    pub fn time(self, at: Time) -> String {
        self.clock.show(at)
    }

    /// For a time that may be over a day away.
    pub fn time_and_day(self, at: Time) -> String {
        self.clock.local(at).strftime("%H:%M on %A").to_string()
    }

    pub fn room(self, id: &Id) -> String {
        names::room(self.house, id).into()
    }

    pub fn rooms<'a>(self, ids: impl IntoIterator<Item = &'a Id>) -> String {
        listed(ids.into_iter().map(|id| self.room(id)))
    }

    /// `None` for a relay that nothing uses.
    pub fn job(self, relay: &Id) -> Option<String> {
        let owner = self.dispatch.user_of(relay)?;
        match (self.house.thermostat_behind(relay), &owner) {
            (Some(_), Owner::Room(room)) => Some(format!("thermostat of {}", self.room(room))),
            (_, Owner::Room(id))
                if self
                    .house
                    .tanks
                    .get(id)
                    .is_some_and(|it| it.heater.as_ref() == Some(relay)) =>
            {
                Some(format!("heater of {}", self.room(id)))
            }
            _ => names::job(self.house, &owner, relay),
        }
    }

    /// The job for the family and the id for the installer: `the boiler on relay k1`.
    pub fn relay(self, id: &Id) -> String {
        if let Some((id, _)) = self.house.thermostat_behind(id) {
            return format!("thermostat {id}");
        }
        match self.job(id) {
            _ if self.house.boilers.contains_key(id) => format!("boiler {id}"),
            Some(job) => format!("the {job} on relay {id}"),
            None => format!("relay {id}"),
        }
    }

    pub fn relays(self, ids: &[Id]) -> String {
        listed(ids.iter().map(|id| self.relay(id)))
    }

    pub fn veto(self, veto: &Veto) -> String {
        match veto {
            Veto::Limit {
                sensor,
                bound,
                resumes_at,
            } => format!(
                "the limit of {} on {} holds until it reads {}",
                self.units.show(*bound),
                sensor
                    .as_ref()
                    .map_or("the room".into(), |sensor| format!("sensor {sensor}")),
                self.units.show(*resumes_at)
            ),
            Veto::LimitLost { sensor } => format!("limit sensor {sensor} is lost"),
            Veto::LimitNotRead { sensor } => format!("limit sensor {sensor} has not been read yet"),
            Veto::BlindHeat { percent } => {
                format!("with no reading the room may be heated only {percent}% of the time")
            }
            Veto::NoTemperature => "the temperature is not known".into(),
        }
    }

    pub fn hold(self, hold: &Hold) -> String {
        let cause = self.hold_cause(hold);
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
                self.turn_cause(turn),
                self.time(end)
            ),
            None => self.turn_cause(turn),
        }
    }

    /// Leaves out the time at which the hold ends.
    pub fn hold_cause(self, hold: &Hold) -> String {
        let named = |relay| self.relay(relay);
        match hold {
            Hold::Resting { relay, .. } => format!("{} rests", named(relay)),
            Hold::MinimumRun { relay, .. } => format!("{} finishes its minimum run", named(relay)),
            Hold::Changeover { .. } => "the equipment rests between heating and cooling".into(),
            Hold::MayStillRun { relay } => format!("waiting for {} to stop", named(relay)),
            Hold::NoBroker { relay } => {
                format!("{} cannot be reached without the broker", named(relay))
            }
            Hold::Unreachable { relay } => self.fault(relay, Fault::Unreachable),
            Hold::Unconfirmed { relay } => format!("waiting for {} to confirm", named(relay)),
            Hold::Moving { valve, .. } if self.house.thermostat_behind(valve).is_some() => {
                format!("the valve of {} is moving", named(valve))
            }
            Hold::Moving { valve, .. } => format!("{} is moving", named(valve)),
            Hold::NeighbourAtLimit { room } => format!(
                "waiting for {}, which is held by a limit and has no valve that closes",
                self.room(room)
            ),
            Hold::KeepsFlow => "its valve stays open while the shared equipment runs on".into(),
            Hold::Power { ahead } if ahead.is_empty() => {
                "waiting for its turn under the power limit".into()
            }
            Hold::Power { ahead } => {
                format!("waiting for {} under the power limit", self.owners(ahead))
            }
            Hold::Meter { ahead } if ahead.is_empty() => {
                "waiting for power under the meter's limit".into()
            }
            Hold::Meter { ahead } => {
                format!("waiting for {} under the meter's limit", self.owners(ahead))
            }
        }
    }

    fn owners(self, owners: &[Owner]) -> String {
        listed(owners.iter().map(|owner| match owner {
            Owner::Room(id) => self.room(id),
            Owner::Plant(id) => readable_name(id),
        }))
    }

    /// Leaves out the time at which the turn ends.
    pub fn turn_cause(self, turn: &OthersTurn) -> String {
        let (plant, rooms) = (readable_name(&turn.plant), self.rooms(&turn.rooms));
        let is_frost = turn.is_for_frost && turn.until.is_none();
        let frost = if is_frost { " against frost" } else { "" };
        format!(
            "waiting for {plant}, which is {} {rooms}{frost}",
            turn.direction
        )
    }

    pub fn fault(self, relay: &Id, fault: Fault) -> String {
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
        format!("{} {what}", self.relay(relay))
    }

    pub fn thermostat_fault(self, id: &Id, fault: ThermostatFault) -> String {
        let what = match fault {
            ThermostatFault::Offline => "is out of reach",
            ThermostatFault::NeverAnswered => "has never answered: check its name",
            ThermostatFault::Unanswered => "has stopped answering: check its battery",
            ThermostatFault::Disobeys => {
                "does not take its setting: check its mode, its own limits, and its table in the house file"
            }
            ThermostatFault::ReadsTooHigh => {
                "cannot open, as its own sensor reads more than its highest setpoint"
            }
            ThermostatFault::StaysShut => "stays shut, and may be stuck",
            ThermostatFault::StaysOpen => "stays open, and may be stuck",
        };
        format!("thermostat {id} {what}")
    }

    pub fn boiler_fault(self, id: &Id, fault: &BoilerFault) -> String {
        let what = match fault {
            BoilerFault::Reported(Some(code)) => &format!("reports fault {code}"),
            BoilerFault::Reported(None) => "reports a fault",
            BoilerFault::Silent => "is asked for heat, and its gateway says nothing",
            BoilerFault::DoesNotLight => "is asked for heat, and does not light",
        };
        format!("boiler {id} {what}")
    }

    /// What a modulating boiler is asked for, and why. `None` if it is asked for nothing.
    pub fn flow(self, owner: &Owner) -> Option<String> {
        let flow = self.dispatch.flow(owner)?;
        let celsius = self.show(Temperature::whole_celsius(flow.celsius.into()));
        Some(match flow.rests_until {
            Some(end) => format!(
                "the burner cannot turn down further, and rests until {}",
                self.time(end)
            ),
            None => format!("{} needs a flow of {celsius}", self.room(&flow.room)),
        })
    }
}

/// Joins the parts of a reason, dropping any part that a later part starts with.
pub(crate) fn joined(parts: &[String]) -> String {
    let is_new = |(index, part): &(usize, &String)| {
        !parts[index + 1..].iter().any(|it| it.starts_with(*part))
    };
    let parts = parts.iter().enumerate().filter(is_new);
    Vec::from_iter(parts.map(|(_, part)| part.as_str())).join("; ")
}
