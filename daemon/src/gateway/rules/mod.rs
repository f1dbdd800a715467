//! House rules: owners' own agents, written in AgentSpeak.
//!
//! A rule stands where a user stands. It sees what the rooms show and sends them commands, so the
//! guard has the last word. All that it can spend, from steps to writes to the disk, is rationed.

mod actions;
mod allowance;
mod calendar;
mod explain;
mod fence;
mod mail;
mod percepts;
mod program;
mod rooms;
mod rule;
mod troubles;
mod turns;

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use bdi::Time;
use hearth_config::{House, Id};
use indexmap::IndexMap;
use jiff::Timestamp;
use log::Level;

pub use self::program::{LARGEST_RULE, compile_rule};
use self::{actions::Desk, percepts::World, rooms::Changes, rule::Rule};
use super::{Gateway, Publication, story::Subject};

#[derive(Debug)]
pub(super) struct Rules {
    running: IndexMap<Id, Rule>,
    world: World,
    desk: Rc<RefCell<Desk>>,
    /// When `time` next changes.
    next_minute: Time,
    /// What agents elsewhere may still change, all together.
    guests: Changes,
    /// What waits for the broker, and since when.
    unsent: VecDeque<(Time, Publication)>,
}

impl Rules {
    /// None runs until [`Gateway::load_rules`].
    pub fn new(house: &House, clock: Timestamp) -> Self {
        Self {
            running: IndexMap::new(),
            world: World::default(),
            desk: Rc::new(RefCell::new(Desk::new(house, clock))),
            next_minute: Time::ZERO,
            guests: Changes::default(),
            unsent: VecDeque::new(),
        }
    }

    pub fn filters(house: &House) -> impl Iterator<Item = String> {
        let topics = house.agents.values().flat_map(|it| it.topics.values());
        topics.cloned().chain([mail::inbox(house, "+")])
    }

    pub fn deadline(&self) -> Option<Time> {
        let turns = self.running.values().filter_map(Rule::due);
        let is_watched = (self.running.values()).any(|rule| rule.watches_clock(&self.world));
        turns.chain(is_watched.then_some(self.next_minute)).min()
    }

    pub fn set_clock(&mut self, now: Time, wall: Timestamp) {
        let calendar = &mut self.desk.borrow_mut().calendar;
        (calendar.set_at, calendar.set_to) = (now, wall);
        self.next_minute = now;
    }
}

impl Gateway {
    /// Starts the rules that are new or edited. The others go on undisturbed.
    pub(super) fn load_rules(&mut self) {
        let (house, rules) = (self.climate.house(), &mut self.rules);
        rules.desk.borrow_mut().calendar.zone = house.timezone.clone();
        let mut before = std::mem::take(&mut rules.running);
        let mut mistakes = Vec::new();
        for (id, config) in &house.agents {
            let kept = before.swap_remove(id).filter(|it| it.config == *config);
            match kept.map_or_else(|| Rule::start(id, house, &rules.desk, self.now), Ok) {
                Ok(rule) => drop(rules.running.insert(id.clone(), rule)),
                Err(mistake) => mistakes.push(format!("agent {id} cannot run: {mistake}")),
            }
        }
        rules.next_minute = self.now;
        rules.survey(house);
        for mistake in mistakes {
            self.log(Subject::default(), Level::Error, mistake);
        }
    }
}

/// A stranger's text as one short line, with whatever is invisible spelt out.
fn one_line(text: &str) -> String {
    const LONGEST: usize = 500;
    let mut line = String::new();
    for (count, c) in text.trim_end_matches('\n').chars().enumerate() {
        match c {
            _ if count == LONGEST => return line + "…",
            c if c.is_control() => line.extend(c.escape_debug()),
            c => line.push(c),
        }
    }
    line
}
