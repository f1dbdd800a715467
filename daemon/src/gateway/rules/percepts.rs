//! What rules perceive: the rooms, the weather, the clock, and the topics that they follow.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use agentspeak::Term;
use hearth_climate::{Outcome, RoomView};
use hearth_config::{House, Id};
use hearth_drivers::network::topic_matches;
use serde_json::Number;

use super::{Rules, actions::zoned};
use crate::gateway::{
    Context, HouseEvent,
    answers::RoomState,
    event_log::Subject,
    text::{day_name, trim},
};

/// A longer payload is no reading or word, and would crowd out a rule's other beliefs.
const LARGEST_PERCEPT: usize = 16 * 1024;

/// Where some percepts come from. They change together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Clock,
    Outdoors,
    /// A filter. Its one term is the bare payload, as each rule has its own name for the topic.
    Topic(String),
    Room(Id),
}

/// The latest percepts of each origin, for a rule that starts late or has been slowed.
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
    pub fn on_event(&mut self, event: &HouseEvent) {
        if let HouseEvent::Climate(Outcome::Room(room)) = event {
            self.note_room(room);
        }
    }

    fn note_room(&mut self, room: &Id) {
        if !self.running.is_empty() {
            self.world.changed_rooms.insert(room.clone());
        }
    }

    /// Has every rule look at everything again, after the house or its rules have changed.
    pub(super) fn refresh_percepts(&mut self, house: &House) {
        for origin in self.world.percepts.keys() {
            (self.running.values_mut()).for_each(|rule| rule.note_change(origin, &self.world));
        }
        self.world.percepts.retain(|origin, _| match origin {
            Origin::Room(id) => house.rooms.contains_key(id),
            origin => self.running.values().any(|rule| rule.follows(origin)),
        });
        house.rooms.keys().for_each(|room| self.note_room(room));
    }

    /// Brings the percepts up to date. True if some rule is then due for a turn.
    pub fn perceive(&mut self, cx: &Context) -> bool {
        if self.running.is_empty() {
            return false;
        }
        let (climate, units) = (cx.climate(), cx.config.units);
        for id in std::mem::take(&mut self.world.changed_rooms) {
            if let Some(view) = climate.view(id.as_str()) {
                self.set(Origin::Room(id.clone()), of_room(&id, view, &cx.config));
            }
        }
        let outdoor = |it| Term::literal("outdoor", [Term::number(units.number(it))]);
        let outdoors = climate.outdoors().known().map(outdoor);
        self.set(Origin::Outdoors, Vec::from_iter(outdoors));
        if self.next_minute <= cx.now {
            let local = zoned(&climate, cx.now);
            let (seconds, nanoseconds) = (local.second(), local.subsec_nanosecond());
            let past = Duration::new(seconds.unsigned_abs().into(), nanoseconds.unsigned_abs());
            self.next_minute = cx.now + (Duration::from_mins(1) - past);
            let day = Term::literal("day", [Term::atom(day_name(local.weekday()))]);
            let time = [local.hour(), local.minute()].map(|part| Term::number(part.into()));
            self.set(Origin::Clock, vec![day, Term::literal("time", time)]);
        }
        self.running.values().any(|rule| rule.is_due(cx.now))
    }

    fn set(&mut self, origin: Origin, percepts: Vec<Term>) {
        if self.world.of(&origin) != percepts {
            self.world.percepts.insert(origin.clone(), percepts);
            (self.running.values_mut()).for_each(|rule| rule.note_change(&origin, &self.world));
        }
    }

    /// Shows a message to the rules that follow its topic.
    pub fn perceive_message(&mut self, cx: &mut Context, topic: &str, payload: &[u8]) {
        for (id, agent) in &cx.config.clone().agents {
            for filter in agent.topics.values().filter(|it| topic_matches(it, topic)) {
                if payload.len() <= LARGEST_PERCEPT {
                    let value = value(&String::from_utf8_lossy(payload));
                    self.set(Origin::Topic(filter.clone()), vec![value]);
                } else {
                    let kib = LARGEST_PERCEPT / 1024;
                    cx.warn(Subject::Agent(id.clone(), "payload"), || {
                        format!(
                            "dropped a payload on {filter} for agent {id}: it is over {kib} KiB"
                        )
                    });
                }
            }
        }
    }
}

fn value(payload: &str) -> Term {
    let text = trim(payload);
    let number = text.parse().ok().filter(|it: &f64| it.is_finite());
    number.map_or_else(|| Term::text(text), Term::number)
}

/// Each percept has the room's id and one value of the room's state.
pub(super) fn of_room(id: &Id, view: &RoomView, house: &House) -> Vec<Term> {
    let (room, state) = (Term::atom(id.as_str()), RoomState::of(view, house));
    let number = |value: Option<Number>| value?.as_f64().map(Term::number);
    let alarms = (state.alarms.iter()).map(|it| ("alarm", Some(Term::atom(it.as_str()))));
    [
        ("temperature", number(state.temperature)),
        ("humidity", number(state.humidity)),
        ("target", number(state.target)),
        ("target_low", number(state.target_low)),
        ("target_high", number(state.target_high)),
        ("mode", Some(Term::atom(state.mode.name()))),
        ("action", Some(Term::atom(state.action))),
        ("preset", Some(Term::atom(state.preset))),
        ("window", view.window_open.then(|| Term::atom("open"))),
    ]
    .into_iter()
    .chain(alarms)
    .filter_map(|(name, value)| Some(Term::literal(name, [room.clone(), value?])))
    .collect()
}
