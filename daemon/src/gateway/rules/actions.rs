//! What a rule can do to the house.

use std::{cell::RefCell, mem, rc::Rc, time::Duration};

use agentspeak::{Builder, Term};
use bdi::Time;
use hearth_climate::{Climate, Refusal};
use hearth_config::House;
use indexmap::IndexMap;
use jiff::Timestamp;

use super::{
    allowance::Allowance,
    calendar::Calendar,
    fence, one_line,
    rooms::{Changes, Verdict},
};
use crate::gateway::{Publication, routes::Routes};

/// Each action that commands a room, and the key that it sets.
const SETTERS: [(&str, &str); 3] = [
    ("set_target", "target"),
    ("set_mode", "mode"),
    ("set_preset", "preset"),
];
const PUBLISH: &str = "publish";
const MESSAGES: Allowance = Allowance::new(100, Duration::from_secs(1));

pub(super) fn signatures() -> Vec<(&'static str, usize)> {
    let names = SETTERS.into_iter().map(|(name, _)| name);
    names.chain([PUBLISH]).map(|name| (name, 2)).collect()
}

/// What a rule has done in its turn, for the gateway to follow up.
#[derive(Debug)]
pub(super) enum Deed {
    Command(Verdict),
    Publish(Publication),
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
    pub deeds: Vec<Deed>,
}

/// What one rule may still spend outside itself.
#[derive(Debug)]
pub(super) struct Purse {
    pub changes: Changes,
    pub messages: Allowance,
}

impl Default for Purse {
    fn default() -> Self {
        Self {
            changes: Changes::default(),
            messages: MESSAGES,
        }
    }
}

impl Purse {
    pub fn pay_for_message(&mut self, now: Time, payload: &str) -> Result<(), String> {
        const LARGEST: usize = 16 * 1024;
        if payload.len() > LARGEST {
            return Err(format!("it is over {} KiB", LARGEST / 1024));
        }
        let paid = self.messages.take(now).then_some(());
        paid.ok_or_else(|| "the agent has sent too much, and may send one a second".into())
    }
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
            deeds: Vec::new(),
        }
    }

    /// The first call lends them, and the second takes them back.
    pub fn swap(&mut self, climate: &mut Climate, routes: &mut Routes, now: Time) {
        mem::swap(&mut self.climate, climate);
        mem::swap(&mut self.routes, routes);
        self.now = now;
    }

    fn set(&mut self, purse: &mut Purse, room: &Term, key: &str, to: &Term) -> Result<(), Refusal> {
        let (room, to) = (text(room), text(to));
        let verdict = (purse.changes).command(&mut self.climate, self.now, &room, key, &to);
        let outcome = verdict.refusal().cloned().map_or(Ok(()), Err);
        self.deeds.push(Deed::Command(verdict));
        outcome
    }

    fn publish(&mut self, purse: &mut Purse, topic: &Term, payload: &Term) -> Result<(), String> {
        if !(topic.is_ground() && payload.is_ground()) {
            return Err("a variable in it has no value".into());
        }
        let (topic, payload) = (text(topic), text(payload));
        if let Some(objection) = fence::objection(self.climate.house(), &self.routes, &topic) {
            return Err(format!("no rule may publish on this topic: {objection}"));
        }
        purse.pay_for_message(self.now, &payload)?;
        self.deeds.push(Deed::Publish(Publication {
            topic,
            payload,
            retain: false,
        }));
        Ok(())
    }
}

/// Gives an agent its actions, its clock and somewhere to print and to report failures.
pub(super) fn equip(
    mut agent: Builder,
    desk: &Rc<RefCell<Desk>>,
    purse: &Rc<RefCell<Purse>>,
) -> Builder {
    for (name, key) in SETTERS {
        let (desk, purse) = (desk.clone(), purse.clone());
        agent = agent.action(name, 2, move |it| {
            (desk.borrow_mut()).set(&mut purse.borrow_mut(), &it[0], key, &it[1])
        });
    }
    let (post, purse, printer, clock) = (desk.clone(), purse.clone(), desk.clone(), desk.clone());
    let reporter = desk.clone();
    agent
        .action(PUBLISH, 2, move |it| {
            (post.borrow_mut()).publish(&mut purse.borrow_mut(), &it[0], &it[1])
        })
        .on_print(move |text| printer.borrow_mut().deeds.push(Deed::Print(one_line(text))))
        .on_failure(move |text| reporter.borrow_mut().deeds.push(Deed::Fail(one_line(text))))
        .clock(move |now| clock.borrow().calendar.local(now))
}

/// A string or a name without its quotes; anything else as it is written.
pub(super) fn text(term: &Term) -> String {
    term.as_str().map_or_else(|| term.to_string(), Into::into)
}
