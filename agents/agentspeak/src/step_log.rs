//! An agent's latest steps, as short lines of AgentSpeak.
//!
//! The engine's trace keeps whole terms alive, outside the [limits](crate::Limits). This log keeps
//! only the start of each, so it can stay on for an agent that its host does not trust.

use std::cell::RefCell;
use std::collections::VecDeque;

use bdi::Time;

use crate::Term;
use crate::term::Kind;

/// Readings and the clock raise events all day, which must not push out what the agent did.
const MOST_IGNORED: usize = 10;
/// No command takes more.
const MOST_ARGUMENTS: usize = 5;

/// One line of [`recent_steps`](crate::recent_steps).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedStep {
    /// When it was taken.
    pub at: Time,
    /// What sort of step it was.
    pub kind: StepKind,
    /// The trigger or the action, such as `+!leave`. A long term is cut short.
    pub text: String,
}

/// What a [`LoggedStep`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A plan was chosen for this trigger.
    Plan,
    /// The program has plans about this trigger, and none applied.
    Ignored,
    /// An action of the environment, or a command such as `.wait`.
    Action,
    /// A `.send` or a `.broadcast`.
    Message,
}

#[derive(Default)]
pub(crate) struct StepLog {
    /// With 0, nothing is recorded.
    pub capacity: usize,
    steps: RefCell<VecDeque<LoggedStep>>,
}

impl StepLog {
    pub fn steps(&self) -> Vec<LoggedStep> {
        self.steps.borrow().iter().cloned().collect()
    }

    /// `line` is called only if the log is on.
    #[inline]
    pub fn record(&self, kind: StepKind, line: impl FnOnce() -> (Time, String)) {
        if self.capacity > 0 {
            let (at, text) = line();
            self.push(LoggedStep { at, kind, text });
        }
    }

    #[cold]
    fn push(&self, step: LoggedStep) {
        let mut steps = self.steps.borrow_mut();
        let is_ignored = |it: &LoggedStep| it.kind == StepKind::Ignored;
        if is_ignored(&step)
            && steps.iter().filter(|it| is_ignored(it)).count() >= MOST_IGNORED
            && let Some(oldest) = steps.iter().position(is_ignored)
        {
            steps.remove(oldest);
        }
        if steps.len() >= self.capacity {
            steps.pop_front();
        }
        steps.push_back(step);
    }
}

pub(crate) fn trigger(kind: Kind, subject: &Term) -> String {
    format!("{}{}", kind.sign(), subject.bare().brief())
}

pub(crate) fn command(name: &str, arguments: &[Term]) -> String {
    let shown = Vec::from_iter(arguments.iter().take(MOST_ARGUMENTS).map(Term::brief));
    match shown.is_empty() {
        true => name.into(),
        false => format!("{name}({})", shown.join(",")),
    }
}
