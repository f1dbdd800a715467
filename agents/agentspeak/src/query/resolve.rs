//! Putting bindings into a term, and working out its sums.

use std::collections::BTreeMap;

use super::Query;
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::term::{Form, Literal, Node};

/// Numbers variables from 0, for terms that are to leave their bindings.
#[derive(Default)]
pub(crate) struct Renaming {
    numbers: BTreeMap<usize, usize>,
    /// The variables that were met, in the order of their new numbers.
    pub originals: Vec<Term>,
}

impl Renaming {
    /// Renames a resolved term.
    pub fn apply(&mut self, term: Term) -> Term {
        if term.is_ground() {
            return term;
        }
        map_variables(&term, &mut |slot| {
            *self.numbers.entry(slot).or_insert_with(|| {
                self.originals.push(Term(Node::Variable(slot)));
                self.originals.len() - 1
            })
        })
    }
}

fn map_variables(term: &Term, map: &mut impl FnMut(usize) -> usize) -> Term {
    match &term.0 {
        _ if term.is_ground() => term.clone(),
        Node::Variable(slot) => Term(Node::Variable(map(*slot))),
        Node::Literal(it) => {
            let arguments = it
                .arguments
                .iter()
                .map(|it| map_variables(it, map))
                .collect();
            Term::compound(
                it.form,
                it.name.clone(),
                arguments,
                map_variables(&it.annotations, map),
            )
        }
        _ => {
            let items = term.items().map(|it| map_variables(it, map)).collect();
            Term::list_before(items, map_variables(term.end(), map))
        }
    }
}

impl Query<'_> {
    /// The term as it now stands, with a base of 0. A sum that lacks a value is left as it is.
    pub fn resolve(&mut self, term: &Term, base: usize) -> Outcome<Term> {
        self.substitute(term, base, true)
    }

    /// With its bindings put in, and nothing worked out.
    pub fn as_it_stands(&mut self, term: &Term) -> Outcome<Term> {
        self.substitute(term, 0, false)
    }

    /// Resolved, and with variables of its own.
    pub fn export(&mut self, term: &Term, base: usize) -> Outcome<Term> {
        let term = self.resolve(term, base)?;
        self.renamed(term, &mut Renaming::default())
    }

    pub fn renamed(&mut self, resolved: Term, renaming: &mut Renaming) -> Outcome<Term> {
        if !resolved.is_ground() {
            self.spend(resolved.cells())?;
        }
        Ok(renaming.apply(resolved))
    }

    /// Allocates fresh variables here for a term that has variables of its own.
    pub fn import(&mut self, term: Term) -> Outcome<Term> {
        if term.is_ground() {
            return Ok(term);
        }
        self.keep(term.cells())?;
        let base = self.fresh(term.variables())?;
        Ok(map_variables(&term, &mut |slot| base + slot))
    }

    #[inline]
    pub(super) fn substitute(&mut self, term: &Term, base: usize, computes: bool) -> Outcome<Term> {
        self.spend(1)?;
        let value = match term.0 {
            Node::Variable(slot) => self.bindings.slots[base + slot]
                .as_ref()
                .map_or(term, |it| &it.0),
            _ => term,
        };
        if value.is_fixed() {
            return Ok(value.clone());
        }
        self.rebuild(term, base, computes)
    }

    #[inline(never)]
    fn rebuild(&mut self, term: &Term, base: usize, computes: bool) -> Outcome<Term> {
        if computes && let Some(sum) = self.plain_sum(term, base) {
            return sum;
        }
        let (term, base) = self.follow(term, base);
        let resolved = match &term.0 {
            _ if term.is_fixed() => return Ok(term.into_owned()),
            Node::Variable(slot) => return Ok(Term(Node::Variable(base + slot))),
            Node::Literal(it) if computes && it.form.is_computed() => {
                self.deeper(1, |query| query.compute(it, base))?
            }
            Node::Literal(it) => self.deeper(1, |query| {
                query.substitute_literal(it, base, computes && !it.form.is_formula())
            })?,
            _ => self.deeper(1, |query| {
                query.substitute_list(term.into_owned(), base, computes)
            })?,
        };
        self.mind.limits.admit(&resolved)?;
        Ok(resolved)
    }

    pub(super) fn substitute_each(
        &mut self,
        terms: &[Term],
        base: usize,
        computes: bool,
    ) -> Outcome<Vec<Term>> {
        let mut resolved = Vec::with_capacity(terms.len());
        for term in terms {
            resolved.push(self.substitute(term, base, computes)?);
        }
        Ok(resolved)
    }

    pub fn resolve_each(&mut self, terms: &[Term], base: usize) -> Outcome<Vec<Term>> {
        self.substitute_each(terms, base, true)
    }

    fn substitute_literal(
        &mut self,
        literal: &Literal,
        base: usize,
        computes: bool,
    ) -> Outcome<Term> {
        let arguments = self.substitute_each(&literal.arguments, base, computes)?;
        self.keep(1 + arguments.len())?;
        if literal.annotations.is_nil() && !matches!(literal.form, Form::Variable) {
            return Ok(Term::compound(
                literal.form,
                literal.name.clone(),
                arguments,
                Term::NIL,
            ));
        }
        let annotations = self.substitute(&literal.annotations, base, computes)?;
        self.keep(annotations.cells())?;
        if matches!(literal.form, Form::Variable) && !matches!(arguments[0].0, Node::Variable(_)) {
            let value = match &arguments[0] {
                value if !literal.is_negated_variable() => value.clone(),
                value if value.is_predicate() => value.signed(Form::Negated),
                value => return Err(Fault::expected("a literal after `~`", value)),
            };
            self.keep(value.cells())?;
            return Ok(value.annotated(value.annotations().chain(annotations.items()).cloned()));
        }
        let term = Term::compound(
            literal.form,
            literal.name.clone(),
            arguments,
            annotations.clone(),
        );
        Ok(if annotations.end().is_nil() {
            term.annotated(annotations.into_items())
        } else {
            term
        })
    }

    fn substitute_list(
        &mut self,
        mut rest: Term,
        mut base: usize,
        computes: bool,
    ) -> Outcome<Term> {
        let mut items = Vec::new();
        while !rest.is_fixed()
            && let Node::Cons(cons) = rest.0.clone()
        {
            items.push(self.substitute(&cons.head, base, computes)?);
            self.mind.limits.admit_cells(items.len())?;
            let (tail, tail_base) = self.follow(&cons.tail, base);
            (rest, base) = (tail.into_owned(), tail_base);
        }
        self.keep(items.len())?;
        Ok(Term::list_before(
            items,
            self.substitute(&rest, base, computes)?,
        ))
    }
}
