//! Finding an agent's goals, and dropping, ending and suspending them.
//!
//! Jason keeps a goal as an event until it has a plan. Here it is on an intention from the start,
//! and its [`Stage`] tells the two apart.

use bdi::{Cx, Intention, IntentionId};

use super::call::Start;
use super::orders::{Ending, Order, Pause, Verdict};
use super::waiting::Timer;
use super::{Call, Run, Signal};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::library::Command;
use crate::mind::Mind;
use crate::query::Query;
use crate::term::Kind;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// It starts an intention, and is about to get a plan.
    Posted,
    /// It starts an intention, and something has kept it from getting a plan.
    Held,
    /// It is a sub-goal with no plan yet.
    Called,
    Intended,
}

pub(crate) struct Goal {
    pub intention: IntentionId,
    pub literal: Term,
    pub stage: Stage,
    level: u32,
}

impl Stage {
    fn is_event(self) -> bool {
        matches!(self, Self::Posted | Self::Held)
    }
}

impl Query<'_> {
    /// The goals that match a resolved pattern: the oldest intention's first, and outermost first.
    pub fn goals(&mut self, pattern: &Term) -> Outcome<Vec<Goal>> {
        let (Some(cx), mut found) = (self.cx, Vec::new()) else {
            return Ok(Vec::new());
        };
        if !pattern.is_predicate() && !pattern.is_variable() {
            return Err(Fault::expected("a goal", pattern));
        }
        self.is_about_goals = true;
        let pattern = self.export(pattern, 0)?;
        start_queued_goals(cx)?;
        let intentions = cx.intentions();
        // To an intention that was posted later, a held goal has had its turn to get a plan.
        let own = intentions.iter().find(|it| it.id == cx.intention());
        let start = own
            .and_then(|it| Call::all_in(it).next())
            .map(|it| it.start);
        let sees_held = self.mind.atomic.get() > 0
            || matches!(start, Some(Start::Posted { is_held: true, .. }));
        for intention in intentions {
            self.spend(4 + intention.goals.len())?;
            let is_paused = matches!(
                self.mind.orders.pause_of(intention.id),
                Some(Pause::BeforePlan)
            );
            let is_choosing = self.is_choosing && intention.id == cx.intention();
            let has_plan = intention.has_plan && !is_paused && !is_choosing;
            let unplanned = intention.goal::<Call>().filter(|_| !has_plan);
            for (level, goal) in Call::all_in(&intention).flat_map(Call::goals) {
                let stage = match unplanned
                    .filter(|it| it.level() == level)
                    .map(|it| it.start)
                {
                    Some(Start::Posted { is_held, .. }) if is_held && sees_held || is_paused => {
                        Stage::Held
                    }
                    Some(Start::Posted { .. }) => Stage::Posted,
                    Some(Start::Called) => Stage::Called,
                    Some(Start::Repeated) | None => Stage::Intended,
                };
                if self.matches(&pattern, goal)? {
                    found.push(Goal {
                        intention: intention.id,
                        literal: goal.clone(),
                        stage,
                        level,
                    });
                }
            }
        }
        Ok(found)
    }
}

/// Initial goals may be in the engine's queue, behind the events of the initial beliefs.
fn start_queued_goals(cx: &Cx) -> Outcome {
    let is_goal = |call: &Call| call.aim.kind == Kind::Achieve;
    for event in cx.drop_events(|event| event.downcast_ref().is_some_and(is_goal))? {
        if let Some(call) = event.downcast_ref::<Call>() {
            cx.also_achieve(call.clone())?;
        }
    }
    Ok(())
}

impl Mind {
    pub fn is_suspended(&self, goal: &Goal) -> bool {
        self.orders.is_suspended(goal.intention)
    }

    /// Why the goal's intention stands still, if it does.
    pub fn why_suspended(&self, goal: &Goal) -> Option<Term> {
        match self.orders.pause_of(goal.intention) {
            _ if self.is_suspended(goal) => Some(Term::atom("suspend_ia")),
            Some(Pause::Waiting(reason)) => Some(reason),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn note_change_of_goals(&self, cx: &Cx) {
        if self.goal_watchers.get() > 0 {
            // It fails only in a step that has already been failed for too many calls.
            let _ = cx.raise(Signal::GoalsChanged);
        }
    }
}

impl Run<'_> {
    /// Does something to the intentions that have a goal or, given none, to this one.
    pub(super) fn steer(&mut self, command: Command, goal: Option<&Term>) -> Outcome {
        let (mind, cx, own) = (self.mind, self.cx, self.cx.intention());
        let goals = match (goal, command) {
            (Some(goal), _) => self.query().goals(goal)?,
            (None, Command::Suspend) => {
                return mind
                    .orders
                    .give(cx, [(own, Some(Order::Suspend))].into_iter());
            }
            (None, _) => return self.drop_intentions(&|it| it.id == own),
        };
        let order = |goal: &Goal| {
            let end = |ending| {
                Some(Order::End(Verdict {
                    level: goal.level,
                    ending,
                }))
            };
            match command {
                Command::SucceedGoal => end(Ending::Success),
                Command::FailGoal => end(Ending::Failure),
                Command::Suspend => Some(Order::Suspend),
                _ => None,
            }
        };
        let goes: fn(Stage) -> bool = match command {
            Command::DropDesire => |_| true,
            Command::DropEvent => Stage::is_event,
            // Jason would have given a posted goal its plan by now.
            Command::DropIntention => |stage| stage != Stage::Held,
            _ => {
                return mind
                    .orders
                    .give(cx, goals.iter().map(|it| (it.intention, order(it))));
            }
        };
        let chosen = intentions_with(&goals, goes);
        self.drop_intentions(&|it| chosen.binary_search(&it.id).is_ok())
    }

    /// Each of `.drop_all_...` spares the plan that calls it.
    pub(super) fn drop_all(&mut self, command: Command) -> Outcome {
        let (cx, mark) = (self.cx, self.bindings.mark());
        let anything = self.query().import(Term::variable(0))?;
        let goals = self.query().goals(&anything)?;
        self.bindings.undo(mark);
        if command == Command::DropAllEvents {
            cx.drop_events(|_| true)?;
            let chosen = intentions_with(&goals, Stage::is_event);
            return self.drop_intentions(&|it| chosen.binary_search(&it.id).is_ok());
        }
        let spares_events = command == Command::DropAllIntentions;
        let spared = intentions_with(&goals, |stage| spares_events && stage == Stage::Held);
        self.drop_intentions(&|it| {
            it.id != cx.intention()
                && spared.binary_search(&it.id).is_err()
                && !it.goal().is_some_and(Timer::is_for_stopping)
        })
    }

    fn drop_intentions(&self, goes: &dyn Fn(&Intention) -> bool) -> Outcome {
        self.cx.drop_intentions(goes)?;
        self.mind.note_change_of_goals(self.cx);
        Ok(())
    }
}

/// Oldest first.
fn intentions_with(goals: &[Goal], is_wanted: impl Fn(Stage) -> bool) -> Vec<IntentionId> {
    let wanted = goals.iter().filter(|it| is_wanted(it.stage));
    wanted.map(|it| it.intention).collect()
}
