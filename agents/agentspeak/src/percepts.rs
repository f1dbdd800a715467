//! What the host tells an agent of its environment.

use std::collections::BTreeSet;

use crate::Term;
use crate::beliefs::Adder;
use crate::fault::Outcome;
use crate::mind::{Events, Mind};

/// Changes to what an agent perceives, for [`bdi::Agent::perceive`]. Each percept is a belief with
/// `source(percept)`.
///
/// The removals are made first, whatever the order written, and no plan sees the beliefs half
/// changed. A percept that is already held raises no event, even if it is both removed and added.
/// The agent's [sensors](crate::Builder::sensor) are polled as well.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Percepts {
    removals: Vec<Term>,
    additions: Vec<Term>,
}

impl Percepts {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a percept.
    pub fn add(&mut self, percept: Term) -> &mut Self {
        self.additions.push(percept);
        self
    }

    /// Removes the percepts that match. The pattern may have [variables](Term::variable).
    pub fn remove(&mut self, pattern: Term) -> &mut Self {
        self.removals.push(pattern);
        self
    }

    /// Whether there are no changes.
    pub fn is_empty(&self) -> bool {
        self.removals.is_empty() && self.additions.is_empty()
    }
}

impl Mind {
    /// Makes every change that it can, and gives the first fault.
    pub fn perceive(&self, percepts: &Percepts, events: &mut impl Events) -> Outcome {
        let (vanished, sensed) = self.poll();
        let additions = percepts.additions.iter().chain(&sensed);
        let additions: Vec<_> = additions.map(|it| it.only_from(&self.perceived)).collect();
        let mut outcome = Ok(());
        for pattern in percepts.removals.iter().chain(&vanished) {
            outcome = outcome.and(self.unperceive(pattern, &additions, events));
        }
        for percept in additions {
            outcome = outcome.and(self.believe(percept, Adder::Percept, events));
        }
        outcome
    }

    fn unperceive(&self, pattern: &Term, staying: &[Term], events: &mut impl Events) -> Outcome {
        let (pattern, mut outcome) = (pattern.only_from(&self.perceived), Ok(()));
        let is_held_as_it_is =
            pattern.is_ground() && self.beliefs.borrow().held(&pattern) == Some(&pattern);
        let facts = if is_held_as_it_is {
            vec![pattern]
        } else {
            self.matching(&pattern)?
        };
        for fact in facts {
            if !staying.contains(&fact) {
                outcome = outcome.and(self.forget(fact, Adder::Percept, events));
            }
        }
        outcome
    }

    /// The percepts that the sensors no longer give, and all those that they give now.
    fn poll(&self) -> (Vec<Term>, Vec<Term>) {
        let mut sensors = self.host.sensors.borrow_mut();
        if sensors.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let sensed: Vec<_> = sensors.iter_mut().flat_map(|sense| sense()).collect();
        let now: BTreeSet<_> = sensed.iter().cloned().collect();
        let vanished = self.sensed.borrow().difference(&now).cloned().collect();
        self.sensed.replace(now);
        (vanished, sensed)
    }
}
