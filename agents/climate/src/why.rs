//! An agent's desires, intentions, beliefs and trace, in words. It is computed only on request.

use bdi::{Agent, Belief, Beliefs, Time, Traced, Trigger, Value};
use hearth_config::Id;
use jiff::Timestamp;
use serde::Serialize;

use crate::words::Wording;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Why {
    pub reason: String,
    pub blocked: Option<Block>,
    /// Most urgent first.
    pub desires: Vec<DesireView>,
    pub intentions: Vec<IntentionView>,
    pub beliefs: Vec<String>,
    /// Oldest first.
    pub trace: Vec<TraceLine>,
}

/// What keeps the equipment from doing as the agent wants.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub by: String,
    pub until: Option<Timestamp>,
}

/// A desire as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DesireView {
    pub name: &'static str,
    pub goal: Option<String>,
    pub status: DesireStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DesireStatus {
    Won,
    Lost,
    Inactive,
}

/// An intention as it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IntentionView {
    pub desire: Option<&'static str>,
    /// Outermost first.
    pub goals: Vec<String>,
    pub since: Timestamp,
    pub wakes_at: Option<Timestamp>,
}

/// One line of a trace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TraceLine {
    pub time: Timestamp,
    pub kind: TraceKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceKind {
    Event,
    Plan,
    Action,
    Message,
    Failure,
    Print,
}

impl Why {
    /// The desires, intentions and trace of any agent, less what `describe` has no words for.
    pub fn of(
        agent: &Agent,
        wall: impl Fn(Time) -> Timestamp,
        describe: impl Fn(&Value) -> Option<String>,
    ) -> Self {
        Self::with_recipients(agent, wall, describe, |_| None)
    }

    /// `name` gives what to call the recipient of a message.
    fn with_recipients(
        agent: &Agent,
        wall: impl Fn(Time) -> Timestamp,
        describe: impl Fn(&Value) -> Option<String>,
        name: impl Fn(&Id) -> Option<String>,
    ) -> Self {
        let desires = agent.desires().into_iter().map(|desire| DesireView {
            name: desire.name,
            goal: desire.goal.as_ref().and_then(&describe),
            status: match (desire.is_active(), desire.is_chosen()) {
                (false, _) => DesireStatus::Inactive,
                (true, true) => DesireStatus::Won,
                (true, false) => DesireStatus::Lost,
            },
        });
        let intentions = agent
            .intentions()
            .into_iter()
            .map(|intention| IntentionView {
                desire: intention.desire,
                goals: intention.goals.iter().filter_map(&describe).collect(),
                since: wall(intention.since),
                wakes_at: intention.wakes_at.map(&wall),
            });
        let trace = agent.trace().into_iter().filter_map(|(at, line)| {
            let ((kind, text), time) = (describe_line(&line, &describe, &name)?, wall(at));
            Some(TraceLine { time, kind, text })
        });
        Self {
            desires: desires.collect(),
            intentions: intentions.collect(),
            trace: trace.collect(),
            ..Self::default()
        }
    }
}

fn describe_line(
    line: &Traced,
    describe: impl Fn(&Value) -> Option<String>,
    name: impl Fn(&Id) -> Option<String>,
) -> Option<(TraceKind, String)> {
    use TraceKind::{Action, Event, Failure, Message, Plan};
    Some(match line {
        Traced::Event(Trigger::Belief, it) => (Event, format!("believes: {}", describe(it)?)),
        Traced::Event(Trigger::Forget, it) => (Event, format!("forgets: {}", describe(it)?)),
        Traced::Event(_, it) => (Event, describe(it)?),
        Traced::Plan(Trigger::Goal, it, _) => (Plan, format!("takes on: {}", describe(it)?)),
        Traced::Plan(Trigger::Failure, it, _) => (Plan, format!("recovers: {}", describe(it)?)),
        Traced::Plan(_, it, _) => (Plan, format!("reacts to: {}", describe(it)?)),
        Traced::Dropped(it) => (Plan, format!("lets go of: {}", describe(it)?)),
        Traced::Action(action) => (Action, action.clone()),
        Traced::Sent(it) => {
            let id = it.recipient().unwrap_or("all");
            let named = it.recipient().and_then(|id| name(&id.parse().ok()?));
            let whom = named.as_deref().unwrap_or(id);
            (Message, format!("to {whom}: {}", describe(it.content())?))
        }
        Traced::Failed(it, cause) => (Failure, format!("{} failed: {cause}", describe(it)?)),
        _ => return None,
    })
}

type Describe<'a, T, Text> = Box<dyn Fn(&T) -> Text + 'a>;

/// The words for each type of goal and belief that an agent has. A value of any other type, or
/// one described as `None`, is left out of [`Why`].
#[derive(Default)]
pub(crate) struct Vocabulary<'a> {
    values: Vec<Describe<'a, Value, Option<String>>>,
    beliefs: Vec<Describe<'a, Beliefs, Vec<String>>>,
}

impl<'a> Vocabulary<'a> {
    /// Adds a type that shows in desires, intentions and the trace.
    pub fn value<T: 'static, R: Into<Option<String>>>(&mut self, text: impl Fn(&T) -> R + 'a) {
        let describe = move |value: &Value| text(value.downcast_ref()?).into();
        self.values.push(Box::new(describe));
    }

    /// Adds a type that also shows in the list of beliefs, which keeps the order of these calls.
    pub fn belief<T: Belief, R: Into<Option<String>>>(
        &mut self,
        text: impl Fn(&T) -> R + Copy + 'a,
    ) {
        let held = move |all: &Beliefs| all.all().filter_map(|it| text(it).into()).collect();
        self.beliefs.push(Box::new(held));
        self.value(text);
    }

    /// Fills in everything but `reason` and `blocked`. `name` is for those that the agent writes to.
    pub fn explain(&self, agent: &Agent, words: Wording<'_>, name: impl Fn(&Id) -> String) -> Why {
        let describe = |value: &Value| self.values.iter().find_map(|it| it(value));
        let beliefs = self.beliefs.iter().flat_map(|it| it(&agent.beliefs()));
        Why {
            beliefs: beliefs.collect(),
            ..Why::with_recipients(
                agent,
                |at| words.clock.wall(at),
                describe,
                |id| Some(name(id)),
            )
        }
    }
}
