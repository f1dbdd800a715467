//! What rules perceive: the rooms, the weather, the clock, and the topics that they follow.

use std::collections::{BTreeMap, BTreeSet};

use agentspeak::Term;
use bdi::Time;
use hearth_climate::{Activity, Climate, RoomView};
use hearth_config::{House, Id, Mode, Units};
use hearth_drivers::network::topic_matches;

use super::Rules;
use crate::gateway::{Gateway, command::trim, story::Subject};

/// A longer payload is no reading or word, and would crowd out a rule's other beliefs.
const LARGEST_PERCEPT: usize = 16 * 1024;

/// Where some percepts come from. They change together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Clock,
    Outdoors,
    /// A filter. Its one term is the bare payload, as each rule has its own name for it.
    Topic(String),
    Room(Id),
}

/// The latest of everything, so that a rule which starts late or is held back misses only the past.
#[derive(Debug, Default)]
pub(super) struct World {
    percepts: BTreeMap<Origin, Vec<Term>>,
    changed_rooms: BTreeSet<Id>,
}

impl World {
    pub fn of(&self, origin: &Origin) -> &[Term] {
        self.percepts.get(origin).map_or(&[], Vec::as_slice)
    }
}

impl Rules {
    pub fn note_room(&mut self, room: &Id) {
        if !self.running.is_empty() {
            self.world.changed_rooms.insert(room.clone());
        }
    }

    /// Has every rule look at everything again, after the house or its rules have changed.
    pub(super) fn survey(&mut self, house: &House) {
        for origin in self.world.percepts.keys() {
            (self.running.values_mut()).for_each(|rule| rule.note_change(origin, &self.world));
        }
        self.world.percepts.retain(|origin, _| match origin {
            Origin::Room(id) => house.rooms.contains_key(id),
            origin => self.running.values().any(|rule| rule.follows(origin)),
        });
        house.rooms.keys().for_each(|room| self.note_room(room));
    }

    pub(super) fn observe(&mut self, climate: &Climate, now: Time) {
        let units = climate.house().units;
        for id in std::mem::take(&mut self.world.changed_rooms) {
            if let Some(view) = climate.view(id.as_str()) {
                self.set(Origin::Room(id.clone()), of_room(&id, view, units));
            }
        }
        let outdoor = |it| Term::literal("outdoor", [Term::number(units.number(it))]);
        let outdoors = climate.outdoors().known().map(outdoor);
        self.set(Origin::Outdoors, Vec::from_iter(outdoors));
        if self.next_minute <= now {
            let calendar = self.desk.borrow().calendar.clone();
            self.next_minute = calendar.next_minute(now);
            self.set(Origin::Clock, calendar.percepts(now));
        }
    }

    fn set(&mut self, origin: Origin, percepts: Vec<Term>) {
        if self.world.of(&origin) != percepts {
            self.world.percepts.insert(origin.clone(), percepts);
            (self.running.values_mut()).for_each(|rule| rule.note_change(&origin, &self.world));
        }
    }
}

impl Gateway {
    /// Shows a message to the rules that follow its topic.
    pub(in crate::gateway) fn show_to_rules(&mut self, topic: &str, payload: &[u8]) {
        let followers = self.house().agents.iter().flat_map(|(id, agent)| {
            let filters = agent.topics.values();
            let matching = filters.filter(|filter| topic_matches(filter, topic));
            matching.map(|filter| (id.clone(), filter.clone()))
        });
        for (id, filter) in Vec::from_iter(followers) {
            if payload.len() <= LARGEST_PERCEPT {
                let value = value(&String::from_utf8_lossy(payload));
                self.rules.set(Origin::Topic(filter), vec![value]);
            } else {
                let kib = LARGEST_PERCEPT / 1024;
                self.complain(Subject::agent(&id, "payload"), || {
                    format!("dropped a payload on {filter} for agent {id}: it is over {kib} KiB")
                });
            }
        }
    }
}

fn value(payload: &str) -> Term {
    let text = trim(payload);
    let number = text.parse().ok().filter(|it: &f64| it.is_finite());
    number.map_or_else(|| Term::text(text), Term::number)
}

/// Each has the room's id and one value, which is as the room's state shows it.
pub(super) fn of_room(id: &Id, view: &RoomView, units: Units) -> Vec<Term> {
    let degrees = |temperature| Term::number(units.number(temperature));
    let tenths = |percent: f64| Term::number((percent * 10.0).round() / 10.0);
    let setpoint = &view.setpoint;
    let ranged = setpoint.mode == Mode::HeatCool;
    let preset = setpoint.preset.as_ref().map_or("none", Id::as_str);
    let action = match view.activity {
        Activity::Off => "off",
        Activity::Idle => "idle",
        Activity::Heating => "heating",
        Activity::Cooling => "cooling",
        Activity::Fan => "fan",
    };
    let alarms = (view.alarms.iter()).map(|it| ("alarm", Some(Term::atom(it.code()))));
    let room = Term::atom(id.as_str());
    [
        ("temperature", view.temperature.map(degrees)),
        ("humidity", view.humidity.map(tenths)),
        ("target", (!ranged).then(|| degrees(setpoint.target))),
        ("target_low", ranged.then(|| degrees(setpoint.low))),
        ("target_high", ranged.then(|| degrees(setpoint.high))),
        ("mode", Some(Term::atom(setpoint.mode.name()))),
        ("action", Some(Term::atom(action))),
        ("preset", Some(Term::atom(preset))),
        ("window", view.window_open.then(|| Term::atom("open"))),
    ]
    .into_iter()
    .chain(alarms)
    .filter_map(|(name, value)| Some(Term::literal(name, [room.clone(), value?])))
    .collect()
}
