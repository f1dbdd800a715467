//! Desires, the preference among them, and the revision of goals.

use std::cell::Cell;

use crate::intention::Frame;
use crate::mind::Mind;
use crate::{Beliefs, Failure, Goal, IntentionId, Result, Source, Trigger, Value};

/// How far a desire has got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pursuit {
    /// It is not active, or the preference passed it over.
    NotChosen,
    /// This intention is at work on it.
    Running(IntentionId),
    /// Its plan finished. It starts again only once it has lapsed, lost or changed its goal.
    Achieved,
    /// Its goal failed. It is also tried again when a perception or message changes a belief.
    Failed(Failure),
}

/// A desire as it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Desire {
    /// The name that it was given.
    pub name: &'static str,
    /// What it wants, if it is active.
    pub goal: Option<Value>,
    /// How far it has got.
    pub pursuit: Pursuit,
}

impl Desire {
    /// Whether the beliefs call for it.
    pub fn is_active(&self) -> bool {
        self.goal.is_some()
    }

    /// Whether the preference picked it.
    pub fn is_chosen(&self) -> bool {
        self.pursuit != Pursuit::NotChosen
    }

    pub(crate) fn intention_ended(&mut self, id: IntentionId, outcome: &Result) {
        if self.pursuit == Pursuit::Running(id) {
            self.pursuit = outcome
                .clone()
                .map_or_else(Pursuit::Failed, |()| Pursuit::Achieved);
        }
    }

    /// Stops the pursuit, and gives the intention to cancel.
    fn abandon(&mut self) -> Option<IntentionId> {
        match std::mem::replace(&mut self.pursuit, Pursuit::NotChosen) {
            Pursuit::Running(id) => Some(id),
            _ => None,
        }
    }
}

/// Brings a desire's goal up to date, and says whether it changed.
type Want = Box<dyn Fn(&Beliefs, &mut Option<Value>) -> bool>;
type Preference = Box<dyn Fn(&mut Vec<&Desire>, &Beliefs)>;
/// Gives what becomes of a goal, or `None` if it stays as it is.
type Reviser = Box<dyn Fn(&Value, &Beliefs) -> Option<Revised>>;

enum Revised {
    Dropped,
    Replaced(Value),
}

/// The user's functions that decide what the agent pursues.
#[derive(Default)]
pub(crate) struct Motives {
    /// In the order of [`Mind::desires`].
    wants: Vec<Want>,
    pub preference: Option<Preference>,
    revisers: Vec<Reviser>,
    /// Charged to each intention started here, so that plans which undo each other reach
    /// `steps_without_rest`.
    pub starts_without_rest: Cell<usize>,
}

impl Motives {
    pub fn add_want<G: Goal>(&mut self, want: impl Fn(&Beliefs) -> Option<G> + 'static) {
        self.wants.push(Box::new(move |beliefs, goal| {
            let wanted = want(beliefs);
            let changed = wanted.as_ref() != goal.as_ref().and_then(Value::downcast_ref);
            if changed {
                *goal = wanted.map(Value::new);
            }
            changed
        }));
    }

    pub fn add_reviser<G: Goal>(&mut self, revise: impl Fn(&G, &Beliefs) -> Option<G> + 'static) {
        self.revisers.push(Box::new(move |goal, beliefs| {
            let goal = goal.downcast_ref()?;
            match revise(goal, beliefs) {
                None => Some(Revised::Dropped),
                Some(new) => (new != *goal).then(|| Revised::Replaced(Value::new(new))),
            }
        }));
    }

    #[inline(always)]
    pub fn reconsider(&self, mind: &Mind) {
        if !self.revisers.is_empty() {
            self.revise_goals(mind);
        }
        if !self.wants.is_empty() {
            self.revise_desires(mind);
        }
    }

    #[inline(never)]
    fn revise_desires(&self, mind: &Mind) {
        for id in self.choose_desires(mind) {
            mind.end(id, Err(Failure::Dropped));
        }
    }

    /// Queues an intention for each newly chosen desire, and returns the intentions to drop.
    fn choose_desires(&self, mind: &Mind) -> Vec<IntentionId> {
        let beliefs = mind.beliefs.borrow();
        let mut desires = mind.desires.borrow_mut();
        let has_news = mind.has_news.take();
        let mut lapsed = Vec::new();
        for (desire, want) in desires.iter_mut().zip(&self.wants) {
            let retry = has_news && matches!(desire.pursuit, Pursuit::Failed(_));
            if want(&beliefs, &mut desire.goal) || retry {
                lapsed.extend(desire.abandon());
            }
        }
        let chosen = self.preferred(&desires, &beliefs);
        for (desire, chosen) in desires.iter_mut().zip(chosen) {
            if !chosen {
                lapsed.extend(desire.abandon());
            } else if let (Pursuit::NotChosen, Some(goal)) = (&desire.pursuit, &desire.goal) {
                let id = self.start(mind, goal.clone(), Source::Own, Some(desire.name));
                desire.pursuit = Pursuit::Running(id);
            }
        }
        lapsed
    }

    fn start(
        &self,
        mind: &Mind,
        goal: Value,
        source: Source,
        desire: Option<&'static str>,
    ) -> IntentionId {
        let starts = self.starts_without_rest.get();
        self.starts_without_rest.set(starts.saturating_add(1));
        let id = mind.start(Frame::new(Trigger::Goal, goal), source, desire, starts);
        mind.stacks.borrow_mut().ready.push_back(id);
        id
    }

    fn preferred(&self, desires: &[Desire], beliefs: &Beliefs) -> Vec<bool> {
        let mut active: Vec<_> = desires.iter().filter(|desire| desire.is_active()).collect();
        if let Some(preference) = &self.preference {
            preference(&mut active, beliefs);
        }
        let is_kept = |desire: &Desire| active.iter().any(|kept| std::ptr::eq(*kept, desire));
        desires.iter().map(is_kept).collect()
    }

    #[inline(never)]
    fn revise_goals(&self, mind: &Mind) {
        let revisions: Vec<_> = {
            let beliefs = mind.beliefs.borrow();
            let stacks = mind.stacks.borrow();
            (stacks.all.iter().filter(|stack| stack.desire.is_none()))
                .filter_map(|stack| {
                    let root = stack.frames.first()?;
                    if !matches!(root.trigger, Trigger::Goal | Trigger::Failure) {
                        return None;
                    }
                    let revised = self
                        .revisers
                        .iter()
                        .find_map(|it| it(&root.subject, &beliefs))?;
                    Some((stack.id, stack.source.clone(), revised))
                })
                .collect()
        };
        for (id, source, revised) in revisions {
            mind.end(id, Err(Failure::Dropped));
            if let Revised::Replaced(goal) = revised {
                self.start(mind, goal, source, None);
            }
        }
    }
}
