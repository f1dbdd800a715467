//! What a rule can do to the house.

use std::{cell::RefCell, mem, rc::Rc};

use agentspeak::{Builder, Term};
use bdi::Time;
use hearth_climate::{Climate, Refusal};
use hearth_config::{House, Id};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::{
    calendar::Calendar,
    changes::{Changes, Sender, Verdict},
    fence, one_line,
    outbox::{NO_MQTT, Outbox},
};
use crate::gateway::{Publication, routes::Routes};

/// Each action that commands a room, and the key that it sets.
const SETTERS: [(&str, &str); 3] = [
    ("set_target", "target"),
    ("set_mode", "mode"),
    ("set_preset", "preset"),
];
const PUBLISH: &str = "publish";

pub(super) fn signatures() -> Vec<(&'static str, usize)> {
    let names = SETTERS.into_iter().map(|(name, _)| name);
    names.chain([PUBLISH]).map(|name| (name, 2)).collect()
}

/// What a rule has done in its turn, for the gateway to follow up.
#[derive(Debug)]
pub(super) enum Deed {
    Command(Sender, Verdict),
    Publish(Publication),
    /// A message waits in its outbox.
    Defer,
    Print(String),
    /// A failure that no plan handled.
    Fail(String),
}

/// What actions work on. A plan must learn at once whether its command was refused, and an action
/// can borrow nothing, so the gateway lends its climate and routes for the length of a turn.
#[derive(Debug)]
pub(super) struct Desk {
    /// Between turns, that of a house with nothing in it.
    climate: Climate,
    routes: Routes,
    now: Time,
    pub calendar: Calendar,
    pub changes: Changes,
    pub deeds: Vec<Deed>,
}

impl Desk {
    pub fn new(house: &House, clock: Timestamp) -> Self {
        let empty = House {
            outdoor: None,
            sensors: IndexMap::new(),
            relays: IndexMap::new(),
            contacts: IndexMap::new(),
            plants: IndexMap::new(),
            rooms: IndexMap::new(),
            ..house.clone()
        };
        Self {
            climate: Climate::start(empty, None, clock),
            routes: Routes::default(),
            now: Time::ZERO,
            calendar: Calendar {
                zone: house.timezone.clone(),
                set_at: Time::ZERO,
                set_to: clock,
            },
            changes: Changes::default(),
            deeds: Vec::new(),
        }
    }

    /// The first call lends them, and the second takes them back.
    pub fn swap(&mut self, climate: &mut Climate, routes: &mut Routes, now: Time) {
        mem::swap(&mut self.climate, climate);
        mem::swap(&mut self.routes, routes);
        self.now = now;
    }

    fn set(&mut self, rule: &Id, room: &Term, key: &str, to: &Term) -> Result<(), Refusal> {
        let sender = Sender {
            name: rule.to_string(),
            rule: Some(rule.clone()),
        };
        let words = [&text(room), key, &text(to)];
        let outcome = (self.changes).command(&mut self.climate, self.now, sender, words);
        let verdicts = self.changes.verdicts.drain(..);
        (self.deeds).extend(verdicts.map(|(sender, verdict)| Deed::Command(sender, verdict)));
        outcome
    }

    fn publish(&mut self, outbox: &mut Outbox, topic: &Term, payload: &Term) -> Result<(), String> {
        if !self.climate.config().uses_mqtt {
            return Err(NO_MQTT.into());
        }
        if !(topic.is_ground() && payload.is_ground()) {
            return Err("a variable in it has no value".into());
        }
        let (topic, payload) = (text(topic), text(payload));
        if let Some(objection) = fence::objection(self.climate.house(), &self.routes, &topic) {
            return Err(format!("no rule may publish on this topic: {objection}"));
        }
        let message = Publication {
            topic,
            payload,
            retain: false,
        };
        let sent = outbox.send(self.now, message, Some(PUBLISH))?;
        self.deeds.push(sent.map_or(Deed::Defer, Deed::Publish));
        Ok(())
    }
}

/// Gives an agent its actions, its clock and somewhere to print and to report failures.
pub(super) fn equip(
    mut agent: Builder,
    id: &Id,
    desk: &Rc<RefCell<Desk>>,
    outbox: &Rc<RefCell<Outbox>>,
) -> Builder {
    for (name, key) in SETTERS {
        let (desk, id) = (desk.clone(), id.clone());
        agent = agent.action(name, 2, move |it| {
            (desk.borrow_mut()).set(&id, &it[0], key, &it[1])
        });
    }
    let (post, outbox, printer, clock) = (desk.clone(), outbox.clone(), desk.clone(), desk.clone());
    let reporter = desk.clone();
    agent
        .action(PUBLISH, 2, move |it| {
            (post.borrow_mut()).publish(&mut outbox.borrow_mut(), &it[0], &it[1])
        })
        .on_print(move |text| printer.borrow_mut().deeds.push(Deed::Print(one_line(text))))
        .on_failure(move |text| reporter.borrow_mut().deeds.push(Deed::Fail(one_line(text))))
        .clock(move |now| clock.borrow().calendar.local(now))
}

/// A string or a name without its quotes; anything else as it is written.
pub(super) fn text(term: &Term) -> String {
    term.as_str().map_or_else(|| term.to_string(), Into::into)
}
