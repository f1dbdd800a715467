//! Looking inside an agent that runs a program.

use std::rc::Rc;

use bdi::Agent;

use crate::mind::Mind;
use crate::term::Kind;
use crate::{LoggedStep, Term};

/// The facts that an AgentSpeak agent believes, with their annotations. Any other agent has none.
pub fn beliefs(agent: &Agent) -> Vec<Term> {
    let Some(mind) = agent.skill::<Rc<Mind>>() else {
        return Vec::new();
    };
    let beliefs = mind.beliefs.borrow();
    beliefs
        .all()
        .filter(|it| it.body.is_none())
        .map(|it| it.head.clone())
        .collect()
}

/// Whether gaining or losing a belief with this name and number of arguments could make the agent
/// act: it has a plan for that, or one is waiting for an event or a condition. If not, the host may
/// hold such a percept back until the agent next runs.
pub fn reacts_to(agent: &Agent, belief: &Term) -> bool {
    agent.skill::<Rc<Mind>>().is_some_and(|mind| {
        let has_plan = |kind| mind.program.0.plans.any_about(kind, belief);
        mind.listeners.get() > 0 || has_plan(Kind::Added) || has_plan(Kind::Removed)
    })
}

/// The status that `.stopMAS` was given, or else 0, once the agent has stopped.
pub fn exit_status(agent: &Agent) -> Option<u8> {
    agent.skill::<Rc<Mind>>()?.exit_status.get()
}

/// What an agent last did, oldest first. Empty without [`log_steps`](crate::Builder::log_steps).
pub fn recent_steps(agent: &Agent) -> Vec<LoggedStep> {
    let mind = agent.skill::<Rc<Mind>>();
    mind.map_or_else(Vec::new, |mind| mind.step_log.steps())
}

/// The work that an agent has done: one for each plan chosen, each step of a plan, and each 32
/// steps of a query, and 1,000 for each `!!goal` that there was no room for. With it a host can bound
/// what many intentions or agents do together.
pub fn steps_taken(agent: &Agent) -> u64 {
    agent.skill::<Rc<Mind>>().map_or(0, |mind| mind.steps.get())
}
