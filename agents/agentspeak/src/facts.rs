//! Reading an agent's facts, and starting a later agent with them.

use std::rc::Rc;
use std::sync::Arc;

use bdi::Agent;

use crate::beliefs::Belief;
use crate::mind::Mind;
use crate::{Program, Term};

/// The facts that an agent believes with the name and number of arguments of `pattern`, in their
/// order and with their annotations.
pub fn facts_like(agent: &Agent, pattern: &Term) -> Vec<Term> {
    let Some(mind) = agent.skill::<Rc<Mind>>() else {
        return Vec::new();
    };
    let beliefs = mind.beliefs.borrow();
    let facts = beliefs.candidates(pattern, || None);
    (facts
        .filter(|it| it.body.is_none())
        .map(|it| it.head.clone()))
    .collect()
}

impl Program {
    /// Puts `facts` in the place of the initial facts with the name and number of arguments of
    /// `pattern`. False, with nothing changed, if the program has a clone or an agent already.
    pub fn replace_facts(&mut self, pattern: &Term, facts: impl IntoIterator<Item = Term>) -> bool {
        let Some(clauses) = Arc::get_mut(&mut self.0) else {
            return false;
        };
        let is_like = |term: &Term| {
            let both = term.as_literal().zip(pattern.as_literal());
            both.is_some_and(|(one, other)| one.is_like(other))
        };
        (clauses.beliefs).retain(|it| it.body.is_some() || !is_like(&it.head));
        let facts = facts.into_iter().filter(is_like);
        (clauses.beliefs).extend(facts.map(|head| Belief { head, body: None }));
        true
    }
}
