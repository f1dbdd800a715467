//! What a relay of the guard stands for, in the owner's words.

use std::fmt;

use hearth_config::{Config, Direction, Id};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Relay,
    /// A unit that heats and cools has a relay for each.
    Thermostat(Direction),
    Boiler,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Appliance<'a> {
    pub kind: Kind,
    /// As the house file has it.
    pub id: &'a Id,
}

impl<'a> Appliance<'a> {
    pub fn behind(house: &'a Config, relay: &'a Id) -> Self {
        let (kind, id) = match house.thermostat_behind(relay) {
            Some((id, it)) if it.relays.cool.as_ref() == Some(relay) => {
                (Kind::Thermostat(Direction::Cool), id)
            }
            Some((id, _)) => (Kind::Thermostat(Direction::Heat), id),
            None if house.boilers.contains_key(relay) => (Kind::Boiler, relay),
            None => (Kind::Relay, relay),
        };
        Self { kind, id }
    }

    pub fn noun(self) -> &'static str {
        match self.kind {
            Kind::Relay => "relay",
            Kind::Thermostat(_) => "thermostat",
            Kind::Boiler => "boiler",
        }
    }

    /// What follows its name. A thermostat is never off: it goes on regulating.
    pub fn state(self, on: bool) -> &'static str {
        match (self.kind, on) {
            (Kind::Thermostat(Direction::Heat), true) => "calls for heat",
            (Kind::Thermostat(Direction::Cool), true) => "calls for cooling",
            (Kind::Thermostat(_), false) => "rests",
            (_, true) => "on",
            (_, false) => "off",
        }
    }
}

impl fmt::Display for Appliance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.noun(), self.id)
    }
}
