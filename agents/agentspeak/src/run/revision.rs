//! The steps that add and remove beliefs.

use super::Run;
use super::steps::Then;
use crate::Term;
use crate::beliefs::Adder;
use crate::fault::Outcome;
use crate::mind::Pick;
use crate::term::{Kind, Node};

impl Run<'_> {
    pub(super) fn add(&mut self, term: &Term, adder: Adder) -> Outcome<Then> {
        let fact = self.own_copy(term)?;
        self.add_fact(fact, adder)
    }

    fn add_fact(&mut self, fact: Term, adder: Adder) -> Outcome<Then> {
        let held = self
            .mind
            .beliefs
            .borrow()
            .held(&fact)
            .map_or(0, Term::cells);
        self.query().spend(16 + fact.cells() + held)?;
        let news = self
            .mind
            .beliefs
            .borrow_mut()
            .add(fact, adder, &self.mind.limits)?;
        news.map_or(Ok(Then::Next), |news| self.react(Kind::Added, news))
    }

    pub(super) fn remove(&mut self, term: &Term) -> Outcome<Then> {
        let pattern = self.subject(term)?;
        let Some(fact) = self.query().facts(&pattern, Pick::First)?.pop() else {
            return Ok(Then::Next);
        };
        self.mind.beliefs.borrow_mut().withdraw(&fact);
        self.react(Kind::Removed, fact)
    }

    pub(super) fn replace(&mut self, term: &Term) -> Outcome<Then> {
        let fact = self.own_copy(term)?;
        if let Some(literal) = fact.as_literal() {
            let mark = self.bindings.mark();
            let base = self.query().fresh(literal.arguments.len())?;
            let blanks =
                (base..base + literal.arguments.len()).map(|slot| Term(Node::Variable(slot)));
            let sources = Term::list(
                fact.annotations()
                    .filter(|it| it.is_source() && it.is_ground())
                    .cloned(),
            );
            self.forget_each(
                &Term::compound(
                    literal.form,
                    literal.name.clone(),
                    blanks.collect(),
                    sources,
                ),
                Pick::First,
            )?;
            self.bindings.undo(mark);
        }
        self.add_fact(fact, Adder::Plan)
    }

    /// Removes the matching beliefs. Each removal's event gets an intention of its own.
    pub(super) fn forget_each(&mut self, pattern: &Term, pick: Pick) -> Outcome {
        let mut cx = self.cx;
        let facts = self.query().facts(pattern, pick)?;
        facts
            .into_iter()
            .map(|fact| self.mind.forget(fact, Adder::Plan, &mut cx))
            .fold(Ok(()), Result::and)
    }

    /// The plan for a change of belief runs in this intention.
    fn react(&mut self, kind: Kind, fact: Term) -> Outcome<Then> {
        self.mind.signal(kind, &fact, Adder::Plan, &mut self.cx)?;
        if !self.mind.program.0.plans.any_about(kind, &fact) {
            return Ok(Then::Next);
        }
        Ok(Then::Call(kind, self.query().import(fact)?))
    }
}
