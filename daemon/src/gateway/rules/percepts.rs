//! What rules perceive: the rooms, the weather, the clock, the price, the meter, the problems, and
//! the topics that they follow.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

use agentspeak::Term;
use hearth_climate::{HoldKind, Outcome};
use hearth_config::{Config, Id};
use hearth_drivers::network::{Junk, read_field, topic_matches};
use serde_json::{Number, Value};

use super::{Rules, actions::zoned};
use crate::gateway::{
    Context, HouseEvent,
    answers::RoomState,
    event_log::Subject,
    meter,
    problems::Change,
    text::{day_name, trim},
};

/// A longer payload is no reading or word, and would crowd out a rule's other beliefs.
const LARGEST_PERCEPT: usize = 16 * 1024;

pub(super) const HOLD_KINDS: [(HoldKind, &str); 7] = [
    (HoldKind::Boost, "boost"),
    (HoldKind::Holiday, "holiday"),
    (HoldKind::Preset, "preset"),
    (HoldKind::Target, "target"),
    (HoldKind::Shift, "shift"),
    (HoldKind::Mode, "mode"),
    (HoldKind::Equipment, "equipment"),
];

/// Where some percepts come from. They change together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Clock,
    Outdoors,
    Price,
    Meter,
    Problems,
    /// A filter and a JSON field. Its one term is the bare value, as each rule has its own name for it.
    Topic(String, Option<String>),
    Room(Id),
}

impl Origin {
    /// The name of each belief in a rule's `topics`, with its origin.
    pub fn of_topics(house: &Config, rule: &Id) -> Vec<(String, Self)> {
        let field = |name| house.topic_fields.get(rule)?.get(name).cloned();
        let topics = house.agents.get(rule).into_iter().flat_map(|it| &it.topics);
        (topics.map(|(name, it)| (name.clone(), Self::Topic(it.clone(), field(name))))).collect()
    }

    /// Its percepts, if it is one that wakes only the rules that react to them.
    pub fn patterns(&self) -> Vec<Term> {
        let percepts: &[(&str, u8)] = match self {
            Self::Clock => &[("time", 2), ("day", 1)],
            Self::Price => &[("price", 1)],
            Self::Meter => &[("meter_power", 1), ("meter_mean", 1), ("meter_limit", 1)],
            Self::Problems => &[("problem", 2)],
            Self::Outdoors | Self::Topic(..) | Self::Room(_) => &[],
        };
        let pattern =
            |&(name, arity): &(&str, u8)| Term::literal(name, (0..arity).map(Term::variable));
        percepts.iter().map(pattern).collect()
    }
}

/// The latest percepts of each origin, for a rule that starts late or has been slowed.
#[derive(Debug, Default)]
pub(super) struct World {
    percepts: BTreeMap<Origin, Vec<Term>>,
    /// The last on each filter. The broker does not send it again for a field that a reload adds.
    payloads: BTreeMap<String, String>,
    changed_rooms: BTreeSet<Id>,
    pub has_old_problems: bool,
    /// The meter's mean moves at every moment, so it is looked at only when there is a reading.
    has_old_meter: bool,
}

impl World {
    pub fn of(&self, origin: &Origin) -> &[Term] {
        self.percepts.get(origin).map_or(&[], Vec::as_slice)
    }
}

impl Rules {
    pub fn on_event(&mut self, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Room(room)) => self.note_room(room),
            HouseEvent::Problem { change, .. } if *change != Change::Reworded => {
                self.world.has_old_problems = true;
            }
            _ => {}
        }
    }

    fn note_room(&mut self, room: &Id) {
        if !self.running.is_empty() {
            self.world.changed_rooms.insert(room.clone());
        }
    }

    /// Has every rule look at everything again, after the house or its rules have changed.
    pub(super) fn refresh_percepts(&mut self, cx: &Context) {
        let house = &cx.config;
        for origin in self.world.percepts.keys() {
            (self.running.values_mut()).for_each(|rule| rule.note_change(origin));
        }
        self.world.percepts.retain(|origin, _| match origin {
            Origin::Room(id) => house.rooms.contains_key(id),
            origin => self.running.values().any(|rule| rule.follows(origin)),
        });
        self.world.has_old_problems = true;
        let mut before = mem::take(&mut self.world.payloads);
        for (_, origin) in house
            .agents
            .keys()
            .flat_map(|id| Origin::of_topics(house, id))
        {
            let Origin::Topic(filter, field) = &origin else {
                continue;
            };
            self.world.payloads.extend(before.remove_entry(filter));
            let payload = self.world.payloads.get(filter);
            if let Some(Ok(value)) = payload.map(|it| value(it, field.as_deref())) {
                self.set(origin, Vec::from_iter(value));
            }
        }
    }

    /// Brings the percepts up to date. True if some rule is then due for a turn.
    pub fn perceive(&mut self, cx: &Context, price: Option<f64>) -> bool {
        if self.running.is_empty() {
            return false;
        }
        let (climate, units) = (cx.climate(), cx.config.units);
        let has_old_problems = mem::take(&mut self.world.has_old_problems);
        if has_old_problems {
            self.set(Origin::Problems, of_problems(cx));
            // A room's alarms include its problems.
            cx.config.rooms.keys().for_each(|id| self.note_room(id));
        }
        for id in mem::take(&mut self.world.changed_rooms) {
            self.set(Origin::Room(id.clone()), of_room(cx, &id));
        }
        let outdoor = climate.outdoors().known().map(|it| units.number(it));
        self.set(Origin::Outdoors, numbers([("outdoor", outdoor)]));
        self.set(Origin::Price, numbers([("price", price)]));
        // To lose the meter is a problem.
        if mem::take(&mut self.world.has_old_meter) || has_old_problems {
            self.set(Origin::Meter, of_meter(cx));
        }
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
            (self.running.values_mut()).for_each(|rule| rule.note_change(&origin));
            self.world.percepts.insert(origin, percepts);
        }
    }

    /// Shows a message to the rules that follow its topic.
    pub fn perceive_message(&mut self, cx: &mut Context, topic: &str, payload: &[u8]) {
        let house = cx.config.clone();
        self.world.has_old_meter |= meter::on_topic(&house, topic).is_some();
        for (id, agent) in &house.agents {
            for (name, filter) in agent.topics.iter().filter(|it| topic_matches(it.1, topic)) {
                let field = house.topic_fields.get(id).and_then(|it| it.get(name));
                if let Err(cause) = self.perceive_payload(filter, field, payload) {
                    cx.warn(Subject::Agent(id.clone(), "payload"), || {
                        format!("dropped a payload on {filter} for agent {id}: {cause}")
                    });
                }
            }
        }
    }

    fn perceive_payload(
        &mut self,
        filter: &str,
        field: Option<&String>,
        payload: &[u8],
    ) -> Result<(), String> {
        if payload.len() > LARGEST_PERCEPT {
            return Err(format!("it is over {} KiB", LARGEST_PERCEPT / 1024));
        }
        let origin = Origin::Topic(filter.into(), field.cloned());
        let text = String::from_utf8_lossy(payload).into_owned();
        let value = value(&text, field.map(String::as_str));
        self.world.payloads.insert(filter.into(), text);
        match value {
            Ok(value) => self.set(origin, Vec::from_iter(value)),
            // Many devices send only the fields that have changed.
            Err(_) if payload.starts_with(b"{") && self.world.percepts.contains_key(&origin) => {}
            Err(junk) => return Err(junk.to_string()),
        }
        Ok(())
    }
}

/// A field gives what it would as a bare payload. `None` if it is null.
fn value(payload: &str, field: Option<&str>) -> Result<Option<Term>, Junk> {
    let bare = |text: &str| {
        let text = trim(text);
        let number = text.parse().ok().filter(|it: &f64| it.is_finite());
        Some(number.map_or_else(|| Term::text(text), Term::number))
    };
    Ok(
        match field.map(|path| read_field(payload, path)).transpose()? {
            None => bare(payload),
            Some(Value::Null) => None,
            Some(Value::String(text)) => bare(&text),
            Some(other) => bare(&other.to_string()),
        },
    )
}

/// A percept for each value that is known.
fn numbers<const N: usize>(values: [(&str, Option<f64>); N]) -> Vec<Term> {
    let percept =
        |(name, value): (&str, Option<f64>)| Some(Term::literal(name, [Term::number(value?)]));
    values.into_iter().filter_map(percept).collect()
}

fn of_meter(cx: &Context) -> Vec<Term> {
    let view = cx.climate().meter_view(cx.now);
    numbers([
        ("meter_limit", view.map(|it| it.limit.into())),
        ("meter_power", view.and_then(|it| it.power).map(f64::round)),
        ("meter_mean", view.and_then(|it| it.mean).map(f64::round)),
    ])
}

fn of_problems(cx: &Context) -> Vec<Term> {
    let problems = cx.problems.iter();
    let arguments =
        problems.map(|(part, kind, _)| [Term::atom(kind.code()), Term::text(part.to_string())]);
    arguments.map(|it| Term::literal("problem", it)).collect()
}

/// Each percept has the room's id first. A tank is a room too.
pub(super) fn of_room(cx: &Context, id: &Id) -> Vec<Term> {
    let (house, climate) = (&cx.config, cx.climate());
    let Some((view, config)) = climate.view(id.as_str()).zip(house.rooms.get(id)) else {
        return Vec::new();
    };
    let (room, mut state) = (Term::atom(id.as_str()), RoomState::of(view, house));
    state.add_problems(cx, id, config);
    let number = |value: Option<Number>| value?.as_f64().map(Term::number);
    let alarms = (state.alarms.iter()).map(|it| ("alarm", Some(Term::atom(it.as_str()))));
    let bottom = climate.tank_view(id.as_str()).and_then(|it| it.bottom);
    let holds = climate.outlook(id.as_str()).map_or(&[][..], |it| &it.holds);
    let holds = (HOLD_KINDS.into_iter())
        .filter(|(kind, _)| holds.iter().any(|it| it.kind == *kind && !it.yields))
        .map(|(_, name)| ("has_hold", Some(Term::atom(name))));
    let kind = if house.tanks.contains_key(id) {
        "is_tank"
    } else {
        "is_room"
    };
    [
        ("temperature", number(state.temperature)),
        (
            "bottom_temperature",
            bottom.map(|it| Term::number(house.units.number(it))),
        ),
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
    .chain(holds)
    .filter_map(|(name, value)| Some(Term::literal(name, [room.clone(), value?])))
    .chain([Term::literal(kind, [room.clone()])])
    .collect()
}
