//! House rules: owners' own agents, written in AgentSpeak.
//!
//! A rule stands where a user stands. It sees what the rooms show and sends them commands, so the
//! guard has the last word. All that it can spend, from steps to writes to the disk, is rationed.

mod actions;
mod allowance;
mod calendar;
mod changes;
mod deferred;
mod explain;
mod fence;
mod health;
mod mail;
mod outbox;
mod percepts;
mod program;
mod rooms;
mod rule;
mod troubles;
mod turns;

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{House, Id};
use indexmap::IndexMap;
use jiff::Timestamp;
use log::Level;

pub use self::program::{LARGEST_RULE, compile_rule};
use self::{actions::Desk, changes::Sender, percepts::World, rule::Rule};
use super::{Gateway, Publication, problems::Part, story::Subject};

#[derive(Debug)]
pub(super) struct Rules {
    running: IndexMap<Id, Rule>,
    world: World,
    desk: Rc<RefCell<Desk>>,
    /// When `time` next changes.
    next_minute: Time,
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
            unsent: VecDeque::new(),
        }
    }

    pub fn filters(house: &House) -> impl Iterator<Item = String> {
        let topics = house.agents.values().flat_map(|it| it.topics.values());
        topics.cloned().chain([mail::inbox(house, "+")])
    }

    pub fn deadline(&self) -> Option<Time> {
        let turns = self.running.values().filter_map(Rule::deadline);
        let turns = turns.chain(self.desk.borrow().changes.deadline());
        let is_watched = (self.running.values()).any(|rule| rule.watches_clock(&self.world));
        turns.chain(is_watched.then_some(self.next_minute)).min()
    }

    fn of_sender(&mut self, sender: &Sender) -> Option<&mut Rule> {
        self.running.get_mut(sender.rule.as_ref()?)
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
        before.retain(|id, rule| house.agents.get(id) == Some(&rule.config));
        (rules.desk.borrow_mut().changes).keep_rations(|rule, room| {
            house.rooms.contains_key(room) && rule.is_none_or(|id| before.contains_key(id))
        });
        let mut mistakes = Vec::new();
        for id in house.agents.keys() {
            let kept = before.swap_remove(id);
            match kept.map_or_else(|| Rule::start(id, house, &rules.desk, self.now), Ok) {
                Ok(rule) => drop(rules.running.insert(id.clone(), rule)),
                Err(mistake) => mistakes.push((id.clone(), mistake)),
            }
        }
        rules.next_minute = self.now;
        rules.survey(house);
        for (id, mistake) in mistakes {
            let line = format!("agent {id} cannot run: {mistake}");
            self.log(Subject::default(), Level::Error, line);
            let text = format!("Rule {id} cannot run: {}.", one_line(&mistake));
            self.set_problem(Part::Rule(id), ProblemKind::Rule, Some(&text));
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
