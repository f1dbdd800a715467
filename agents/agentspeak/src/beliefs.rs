//! The belief base: facts and rules, grouped by name (a shelf) and kept in Jason's order.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::{Equivalent, IndexMap};

use crate::fault::{Fault, Outcome};
use crate::memory::{Charge, SMALL_TERM, Total};
use crate::term::{Form, Literal, is_same_name};
use crate::{Limits, Term};

/// A literal's sign, name and number of arguments.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Name(Arc<str>, usize);

/// A map that can be looked up by a [`Literal`]. The hasher has no seed, so that runs repeat.
pub(crate) type ByName<T> = IndexMap<Name, T, FixedState>;

fn sign_and_arity(literal: &Literal) -> usize {
    2 * literal.arguments.len() + usize::from(matches!(literal.form, Form::Negated))
}

impl Name {
    pub fn of(literal: &Literal) -> Self {
        Self(literal.name.clone(), sign_and_arity(literal))
    }
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.name, sign_and_arity(self)).hash(hasher);
    }
}

impl Equivalent<Name> for Literal {
    fn equivalent(&self, name: &Name) -> bool {
        sign_and_arity(self) == name.1 && is_same_name(&self.name, &name.0)
    }
}

#[derive(Clone)]
pub(crate) struct Belief {
    pub head: Term,
    /// A rule's body; `None` for a fact.
    pub body: Option<Term>,
}

impl Belief {
    pub fn variables(&self) -> usize {
        self.head
            .variables()
            .max(self.body.as_ref().map_or(0, Term::variables))
    }
}

/// Who adds a belief, which decides where it goes and how full the base may be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Adder {
    Program,
    Plan,
    /// `+>b`.
    PlanAtEnd,
    Message,
    Percept,
}

impl Adder {
    pub fn share_of(self, limit: usize) -> usize {
        match self {
            Self::Message => limit / 2,
            Self::Percept => limit.saturating_mul(2),
            _ => limit,
        }
    }
}

#[derive(Default)]
struct Shelf {
    in_order: BTreeMap<i64, Belief>,
    /// Each fact's place, by its arguments.
    places: BTreeMap<Box<[Term]>, i64>,
    /// The rules, and the facts that an exact look-up could miss.
    general: usize,
}

#[derive(Default)]
pub(crate) struct Beliefs {
    shelves: ByName<Shelf>,
    additions: i64,
    count: usize,
    cells: usize,
    /// For each large fact, by its address, what the plans that have read it will owe once it is
    /// removed: their variables then keep it alive.
    leases: BTreeMap<usize, Rc<Charge>>,
    /// The cells that running plans hold.
    held: Total,
}

/// A shelf this short is quicker to scan than to look up by arguments.
const SHORT_SHELF: usize = 8;

/// With up to this many shelves, an empty shelf is kept, since a new belief usually follows.
const SHELVES_KEPT: usize = 64;

/// An empty shelf counts towards no limit, so one with a name of more bytes is never kept.
const LONG_NAME: usize = 256;

impl Beliefs {
    pub fn new(held: Total) -> Self {
        Self {
            held,
            ..Self::default()
        }
    }

    /// For a plan to keep while it may hold a part of this large fact.
    pub fn lease(&self, fact: &Term) -> Option<Rc<Charge>> {
        self.leases.get(&fact.address()?).cloned()
    }

    #[inline]
    fn count_in(&mut self, fact: &Term) {
        self.cells += fact.cells();
        if fact.cells() > SMALL_TERM
            && let Some(address) = fact.address()
        {
            self.leases.insert(address, Charge::new(&self.held, 0));
        }
    }

    #[inline]
    fn count_out(&mut self, fact: &Term) {
        self.cells -= fact.cells();
        if fact.cells() > SMALL_TERM
            && let Some(lease) = fact.address().and_then(|it| self.leases.remove(&it))
        {
            lease.set(fact.cells());
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Belief> {
        self.shelves
            .values()
            .flat_map(|shelf| shelf.in_order.values())
    }

    /// The beliefs that may match, in order. `resolved` is called only if it could save a scan.
    pub fn candidates(
        &self,
        pattern: &Term,
        resolved: impl FnOnce() -> Option<Term>,
    ) -> Box<dyn Iterator<Item = &Belief> + '_> {
        if pattern.is_variable() {
            return Box::new(self.all());
        }
        let Some(shelf) = pattern.as_literal().and_then(|it| self.shelves.get(it)) else {
            return Box::new(std::iter::empty());
        };
        if shelf.general == 0
            && shelf.in_order.len() > SHORT_SHELF
            && let Some(known) = resolved().filter(|it| it.arguments().iter().all(is_plain_value))
        {
            let place = shelf.places.get(known.arguments());
            return Box::new(
                place
                    .and_then(|place| shelf.in_order.get(place))
                    .into_iter(),
            );
        }
        Box::new(shelf.in_order.values())
    }

    /// The fact with these arguments, with all its annotations.
    pub fn held(&self, fact: &Term) -> Option<&Term> {
        let shelf = self.shelves.get(fact.as_literal()?)?;
        Some(
            &shelf
                .in_order
                .get(shelf.places.get(fact.arguments())?)?
                .head,
        )
    }

    pub fn add_rule(&mut self, rule: Belief) {
        if let Some(head) = rule.head.as_literal() {
            let shelf = self.shelves.entry(Name::of(head)).or_default();
            self.additions += 1;
            shelf.general += 1;
            shelf.in_order.insert(self.additions, rule);
        }
    }

    /// Gives the fact with the annotations that are new, or nothing if none is.
    pub fn add(&mut self, fact: Term, adder: Adder, limits: &Limits) -> Outcome<Option<Term>> {
        limits.admit(&fact)?;
        let literal = fact.as_literal().filter(|_| fact.is_predicate());
        let literal = literal.ok_or_else(|| Fault::expected("a literal", &fact))?;
        if let Some(held) = self.held(&fact).cloned() {
            let known: Vec<_> = held.annotations().collect();
            let news: Vec<_> = fact
                .annotations()
                .filter(|it| known.binary_search(it).is_err())
                .cloned()
                .collect();
            if news.is_empty() {
                return Ok(None);
            }
            let merged = held.annotated(held.annotations().chain(&news).cloned());
            limits.admit(&merged)?;
            self.make_room(
                0,
                merged.cells().saturating_sub(held.cells()),
                adder,
                limits,
            )?;
            self.rewrite(&held, merged);
            return Ok(Some(fact.annotated(news)));
        }
        self.make_room(1, fact.cells(), adder, limits)?;
        self.additions += 1;
        self.count += 1;
        self.count_in(&fact);
        let goes_last = matches!(adder, Adder::Program | Adder::PlanAtEnd);
        let place = if goes_last {
            self.additions
        } else {
            -self.additions
        };
        let shelf = self.shelves.entry(Name::of(literal)).or_default();
        shelf.general += usize::from(!fact.arguments().iter().all(is_plain_value));
        shelf.places.insert(literal.arguments.clone(), place);
        shelf.in_order.insert(
            place,
            Belief {
                head: fact.clone(),
                body: None,
            },
        );
        Ok(Some(fact))
    }

    /// Removes the annotations of `fact` from the held fact, and that fact with its last source.
    pub fn withdraw(&mut self, fact: &Term) {
        let Some(held) = self.held(fact).cloned() else {
            return;
        };
        if !held.annotations().eq(fact.annotations()) {
            let mut going: Vec<_> = fact.annotations().collect();
            going.sort();
            // A source goes with the sources that are nested in it.
            let goes = |it: &Term| {
                going.binary_search(&it).is_ok()
                    || it.is_source() && going.binary_search(&&it.bare()).is_ok()
            };
            let kept: Vec<_> = held.annotations().filter(|it| !goes(it)).cloned().collect();
            if kept.iter().any(Term::is_source) {
                return self.rewrite(&held, held.annotated(kept));
            }
        }
        let Some((index, _, shelf)) = held
            .as_literal()
            .and_then(|it| self.shelves.get_full_mut(it))
        else {
            return;
        };
        let Some(place) = shelf.places.remove(held.arguments()) else {
            return;
        };
        shelf.in_order.remove(&place);
        shelf.general -= usize::from(!held.arguments().iter().all(is_plain_value));
        let has_long_name = || {
            held.as_literal()
                .is_some_and(|it| it.name.len() > LONG_NAME)
        };
        if shelf.in_order.is_empty() && (self.shelves.len() > SHELVES_KEPT || has_long_name()) {
            self.shelves.swap_remove_index(index);
        }
        self.count -= 1;
        self.count_out(&held);
    }

    fn rewrite(&mut self, held: &Term, head: Term) {
        if let Some(shelf) = held.as_literal().and_then(|it| self.shelves.get_mut(it))
            && let Some(&place) = shelf.places.get(held.arguments())
        {
            shelf.in_order.insert(
                place,
                Belief {
                    head: head.clone(),
                    body: None,
                },
            );
            self.count_out(held);
            self.count_in(&head);
        }
    }

    fn make_room(&self, count: usize, cells: usize, adder: Adder, limits: &Limits) -> Outcome {
        let (most, most_cells) = (
            adder.share_of(limits.beliefs),
            adder.share_of(limits.memory_cells),
        );
        if count > 0 && self.count + count > most {
            return Err(Fault::limit("there would be more than", most, "beliefs"));
        }
        if self.cells + cells > most_cells {
            return Err(Fault::limit(
                "the beliefs would have more than",
                most_cells,
                "cells",
            ));
        }
        Ok(())
    }
}

/// Whether it unifies only with its equals: it has no variable and no annotation.
fn is_plain_value(term: &Term) -> bool {
    term.is_fixed()
        && term.annotations().next().is_none()
        && term
            .arguments()
            .iter()
            .chain(term.items())
            .all(is_plain_value)
}
