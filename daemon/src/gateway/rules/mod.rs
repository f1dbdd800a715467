//! House rules: owners' own agents, written in AgentSpeak.
//!
//! A rule has a user's rights. It reads the rooms' states and sends them requests, so the guard
//! still decides. All that it can use, from steps to writes to the disk, has a rate limit.

mod actions;
mod check;
mod commands;
mod explain;
mod health;
mod holds;
mod mail;
mod order;
mod outbox;
mod percepts;
mod persistent;
mod program;
mod rooms;
mod rule;
mod topic_access;
mod turns;
mod vocabulary;

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{House, Id};
use indexmap::IndexMap;
use jiff::Timestamp;
use log::Level;

pub(crate) use self::check::rule_warnings;
pub(super) use self::persistent::SavedRule;
pub use self::program::{LARGEST_RULE, compile_rule};
use self::{
    actions::Host,
    percepts::{Origin, World},
    persistent::Store,
    rule::Rule,
};
use super::{Context, Part, Publication, event_log::Subject, text::one_line};

#[derive(Debug)]
pub(super) struct Rules {
    running: IndexMap<Id, Rule>,
    world: World,
    store: Store,
    host: Rc<RefCell<Host>>,
    /// What the wall clock was last set to. It seeds the rules' random numbers.
    seed: Timestamp,
    /// When the `time` percept next changes.
    next_minute: Time,
    /// Messages that wait for the broker, and since when.
    unsent: VecDeque<(Time, Publication)>,
}

impl Rules {
    /// No rule runs until [`Self::load`].
    pub fn new(cx: &Context, wall: Timestamp, saved: BTreeMap<Id, SavedRule>) -> Self {
        Self {
            running: IndexMap::new(),
            world: World::default(),
            store: Store::new(saved),
            host: Rc::new(RefCell::new(Host::new(cx))),
            seed: wall,
            next_minute: Time::ZERO,
            unsent: VecDeque::new(),
        }
    }

    pub fn filters(house: &House) -> impl Iterator<Item = String> {
        let topics = house.agents.values().flat_map(|it| it.topics.values());
        topics.cloned().chain([mail::inbox(house, "+")])
    }

    pub fn deadline(&self) -> Option<Time> {
        let turns = self.running.values().filter_map(Rule::deadline);
        let turns = turns.chain(self.host.borrow().commands.deadline());
        let turns = turns.chain(self.store.deadline());
        let watches_clock = self.running.values().any(|it| it.watches(&Origin::Clock));
        let clock = watches_clock.then_some(self.next_minute);
        // A problem may be raised after the rules' turn, or by an event that gives them none.
        let problems = self.world.has_old_problems && !self.running.is_empty();
        turns
            .chain(clock)
            .chain(problems.then_some(Time::ZERO))
            .min()
    }

    pub fn set_clock(&mut self, now: Time, wall: Timestamp) {
        (self.next_minute, self.seed) = (now, wall);
    }

    /// Starts the rules that are new or edited. The others go on undisturbed.
    pub fn load(&mut self, cx: &mut Context) {
        let house = cx.config.clone();
        for warning in rule_warnings(&house) {
            cx.log(Subject::House, Level::Warn, warning);
        }
        let edited = self.store.reload(&house);
        holds::end_orphans(cx, &edited);
        let mut before = std::mem::take(&mut self.running);
        before.retain(|_, rule| rule.is_as_in(&house));
        self.host.borrow_mut().registry = cx.registry.clone();
        (self.host.borrow_mut().commands).retain_limits(|rule, room| {
            house.rooms.contains_key(room) && rule.is_none_or(|id| before.contains_key(id))
        });
        for id in house.agents.keys() {
            let start = || {
                (self.host.borrow_mut().commands.doubts).raise(cx, id);
                Rule::start(id, cx, &self.host, self.seed, &self.store)
            };
            match before.swap_remove(id).map_or_else(start, Ok) {
                Ok(rule) => drop(self.running.insert(id.clone(), rule)),
                Err(mistake) => {
                    let line = format!("agent {id} cannot run: {mistake}");
                    cx.log(Subject::House, Level::Error, line);
                    let text = format!("Rule {id} cannot run: {}.", one_line(&mistake));
                    cx.set_problem(Part::Rule(id.clone()), ProblemKind::Rule, Some(&text));
                }
            }
        }
        self.next_minute = cx.now;
        self.refresh_percepts(cx);
    }

    /// Whether persistent beliefs have changed, and may be written by `now`.
    pub fn must_save(&mut self, now: Time) -> bool {
        self.store.take_write(now)
    }

    /// What a save is to hold.
    pub fn note_save(&mut self) -> BTreeMap<Id, SavedRule> {
        self.store.note_save()
    }

    /// Brings each rule's problem up to date.
    pub fn report_problems(&mut self, cx: &mut Context) {
        for (id, rule) in &mut self.running {
            if rule.health.take_change(cx.now) {
                let text = rule.health.text(id);
                cx.set_problem(Part::Rule(id.clone()), ProblemKind::Rule, text.as_deref());
            }
        }
    }
}
