//! What must hold, by the true valves and boiler. It uses none of Hearth's code.
//! `tests/faults/README.md` lists the rules and their excuses.

mod burner;
mod problems;
mod rooms;
mod targets;
mod writes;

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;

use self::targets::Turn;
pub use self::targets::Wish;
use super::{
    Fault, STEP, World,
    faults::OF_A_VALVE,
    plan::{FIRST_TARGET, Plan},
    valve::State,
};
use crate::simulation::{
    MINUTE, Ms,
    checker::Checked,
    tally::{Excuses, Kind, Tally},
};

/// Hearth tests two hours of silence with a write. That may wait half an hour for the battery, and
/// has ten minutes to be answered.
const LONGEST_SILENCE: Ms = 165 * MINUTE;
/// A write that was lost is repeated within half an hour.
const LONGEST_RETRY: Ms = 35 * MINUTE;

kinds! { Excuse: ValveShutUnseen, StuckValveAtLimit, TurnLikeAnEcho, BoilerInDoubt }
kinds! { Rule: FlowPath, Lapse, Limit, Window, Off, Target, Blind, Problem, FalseAlarm, Cold }

#[derive(Default)]
struct ValveRecord {
    /// The last live report that Hearth has had since it started.
    heard: Option<(State, Ms)>,
    /// A later one that the broker or the bridge has kept for Hearth.
    kept: Option<(State, Ms)>,
    /// Hearth has logged that it calls for heat.
    is_called: bool,
    /// When it last had a fault, a turn of its knob, or no link to Hearth.
    troubled_at: Ms,
    /// When each write of the last day was sent, with its setpoint and the one that it replaced.
    writes: VecDeque<(Ms, [Option<f64>; 2])>,
    /// The turns since it last obeyed a write, which the target has not followed.
    turns: Vec<f64>,
}

#[derive(Default)]
struct RoomRecord {
    wish: Wish,
    wished_at: Ms,
    shown_target: Option<f64>,
    turns: Vec<Turn>,
    /// When, in the last day, something happened that does not wait for a battery.
    urgencies: VecDeque<Ms>,
    was_at_limit: bool,
    was_blind: bool,
    /// When it was last within reach of its target.
    content_at: Ms,
}

pub struct Checker {
    pub excuses: Excuses<Excuse>,
    pub armed: Tally<Rule>,
    armed_at: [Ms; Rule::ALL.len()],
    /// The flow temperature that Hearth last sent, whether or not it arrived.
    sent_flow: f64,
    valves: Vec<ValveRecord>,
    rooms: Vec<RoomRecord>,
    /// The texts of the problems of equipment, as they were last published.
    problems: String,
    /// When Hearth last asked for heat, if nothing has ended that or broken the link since.
    renewed_at: Option<Ms>,
    was_firing: bool,
    /// When the boiler's gateway was last offline.
    boiler_lost_at: Option<Ms>,
    /// Since when each condition has held, by its name and its valve or room.
    since: BTreeMap<(&'static str, usize), Ms>,
}

impl Checker {
    pub fn new(plan: &Plan, without: &[String]) -> Self {
        let room = |_| {
            let mut room = RoomRecord::default();
            room.wish.target = FIRST_TARGET;
            room
        };
        Self {
            valves: plan.valves.iter().map(|_| ValveRecord::default()).collect(),
            rooms: plan.rooms.iter().map(room).collect(),
            excuses: Excuses::without(without),
            armed: Tally::default(),
            armed_at: [0; _],
            sent_flow: 0.0,
            problems: String::new(),
            renewed_at: None,
            was_firing: false,
            boiler_lost_at: None,
            since: BTreeMap::new(),
        }
    }

    pub fn note_boot(&mut self) {
        self.sent_flow = 0.0;
        for valve in &mut self.valves {
            (valve.heard, valve.writes, valve.is_called) = (None, VecDeque::new(), false);
        }
        self.rooms.iter_mut().for_each(|it| it.shown_target = None);
    }

    /// Its old states count again when it is back, until it streams new ones.
    pub fn note_home_assistant(&mut self) {
        self.since.retain(|(condition, _), _| *condition != "blind");
    }

    pub fn note_log(&mut self, text: &str) {
        let said = text.strip_prefix("thermostat v");
        if let Some((valve, verb)) = said.and_then(|it| it.split_once(' '))
            && let Ok(valve) = valve.parse::<usize>()
            && (verb.starts_with("calls") || verb.starts_with("rests"))
        {
            self.valves[valve].is_called = verb.starts_with("calls");
            self.since.remove(&("stuck", valve));
        }
    }

    pub fn note_shown(&mut self, topic: &str, payload: String) {
        let room = topic
            .strip_prefix("hearth/rooms/z")
            .and_then(|it| it.strip_suffix("/state"));
        if let Some(room) = room.and_then(|it| it.parse::<usize>().ok()) {
            let state: Value = serde_json::from_str(&payload).expect("a state is JSON");
            self.rooms[room].shown_target = Some(state["target"].as_f64().expect("a target"));
        } else if topic == "hearth/problems" {
            let all: Vec<Value> = serde_json::from_str(&payload).expect("a list of problems");
            let is_fault = |it: &&Value| it["code"] == "relay_fault" || it["code"] == "boiler";
            self.problems =
                (all.iter().filter(is_fault).map(|it| it["text"].to_string())).collect();
        }
    }
}

impl World {
    pub(super) fn look(&mut self) -> Checked {
        if self.has(Fault::GatewayOffline, 0) {
            self.checker.boiler_lost_at = Some(self.now);
        }
        for valve in 0..self.valves.len() {
            if !self.is_sound(valve)
                || self.has(Fault::BatteryChange, valve)
                || self.has_unheard_change(valve)
            {
                self.checker.valves[valve].troubled_at = self.now;
            }
            self.check_valve_problem(valve)?;
        }
        for room in 0..self.rooms.len() {
            self.note_sensors(room);
            self.check_target(room)?;
            self.check_shut(room)?;
            self.check_blind(room)?;
            self.check_heated(room)?;
        }
        self.check_boiler_problem()?;
        self.check_burner()
    }

    /// The bridge is about to publish a live report of the valve.
    pub(super) fn note_report(&mut self, valve: usize) {
        let (report, is_carried) = ((self.valves[valve].state, self.now), self.is_carrying());
        let record = &mut self.checker.valves[valve];
        record.kept = (!is_carried).then_some(report);
        if is_carried {
            record.heard = Some(report);
            self.show_turns(valve);
        }
    }

    /// Its knob was turned or its batteries changed, and the report of that was lost.
    fn has_unheard_change(&self, valve: usize) -> bool {
        let (record, state) = (&self.checker.valves[valve], self.valves[valve].state);
        record.heard.is_some_and(|(heard, _)| {
            (heard.is_manual && !state.is_manual)
                || (!record.turns.is_empty() && heard.setpoint != state.setpoint)
        })
    }

    fn has_link(&self) -> bool {
        self.is_carrying() && !self.has(Fault::BridgeDown, 0)
    }

    fn is_sound(&self, valve: usize) -> bool {
        self.has_link() && !OF_A_VALVE.iter().any(|it| self.has(*it, valve))
    }

    fn has_been_sound(&self, valve: usize, span: Ms) -> bool {
        self.is_sound(valve) && self.now >= self.checker.valves[valve].troubled_at + span
    }

    /// Whether the condition has held at every look for more than `span`.
    fn lasts(&mut self, condition: (&'static str, usize), holds: bool, span: Ms) -> bool {
        if !holds {
            self.checker.since.remove(&condition);
        }
        holds && self.now > *self.checker.since.entry(condition).or_insert(self.now) + span
    }

    /// Whether the excuse `applies` and is allowed. If so, that is one use.
    fn excuse(&self, excuse: Excuse, applies: bool) -> bool {
        self.checker.excuses.grant(excuse, applies)
    }

    /// Notes that the rule has something to forbid or demand at this look, if that `holds`.
    fn arm(&mut self, rule: Rule, holds: bool) -> bool {
        if holds
            && std::mem::replace(&mut self.checker.armed_at[rule.index()], self.now) != self.now
        {
            self.checker.armed.add(rule, STEP as u64);
        }
        holds
    }
}

fn refuse(is_broken: bool, breach: impl FnOnce() -> String) -> Checked {
    if is_broken { Err(breach()) } else { Ok(()) }
}
