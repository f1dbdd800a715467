//! Unification. The left side's annotations must be among the right side's.

use std::borrow::Cow;

use super::Query;
use crate::Term;
use crate::fault::Outcome;
use crate::term::{Form, Literal, Node};

/// How far two lists of annotations have been matched.
#[derive(Default)]
struct Pairing {
    /// The indices of the held annotations that have been matched.
    used: Vec<usize>,
    /// The wanted annotations that were not found, and must match the held list's tail.
    missing: Vec<Term>,
}

impl Query<'_> {
    /// A `false` may leave some variables bound, for the caller to undo.
    #[inline]
    pub fn unify(
        &mut self,
        left: &Term,
        left_base: usize,
        right: &Term,
        right_base: usize,
    ) -> Outcome<bool> {
        self.spend(1)?;
        // The commonest case by far: a head's variable meets a value.
        if let Node::Variable(slot) = left.0
            && self.bindings.slots[left_base + slot].is_none()
            && right.is_fixed()
        {
            self.bindings.bind(left_base + slot, right.clone(), 0);
            return Ok(true);
        }
        self.unify_values(left, left_base, right, right_base)
    }

    #[inline(never)]
    fn unify_values(
        &mut self,
        left: &Term,
        left_base: usize,
        right: &Term,
        right_base: usize,
    ) -> Outcome<bool> {
        let (left, l) = self.value(left, left_base)?;
        let (right, r) = self.value(right, right_base)?;
        Ok(match (&left.0, &right.0) {
            (Node::Variable(a), Node::Variable(b)) => {
                // The newer points to the older, which keeps chains short.
                let (a, b) = (l + a, r + b);
                if a != b {
                    self.bindings
                        .bind(a.max(b), Term(Node::Variable(a.min(b))), 0);
                }
                true
            }
            (&Node::Variable(slot), _) => self.bind(l + slot, right.into_owned(), r)?,
            (_, &Node::Variable(slot)) => self.bind(r + slot, left.into_owned(), l)?,
            (Node::Number(a), Node::Number(b)) => a == b,
            (Node::Text(a), Node::Text(b)) => {
                self.spend(left.cells().min(right.cells()) / 8)?;
                a == b
            }
            (Node::Nil, Node::Nil) => true,
            (Node::Cons(_), Node::Cons(_)) => self.deeper(1, |it| {
                it.unify_lists(left.into_owned(), l, right.into_owned(), r)
            })?,
            (Node::Literal(a), Node::Literal(b)) => self.deeper(1, |it| {
                Ok(it.unify_bare(&left, l, &right, r)?
                    && (a.annotations.is_nil() || it.unify_annotations(&a.annotations, l, b, r)?))
            })?,
            _ => false,
        })
    }

    /// Unifies two literals but for their annotations.
    pub(super) fn unify_bare(
        &mut self,
        left: &Term,
        l: usize,
        right: &Term,
        r: usize,
    ) -> Outcome<bool> {
        let (Some(a), Some(b)) = (left.as_literal(), right.as_literal()) else {
            return self.unify(left, l, right, r);
        };
        match (a.form, b.form) {
            (Form::Variable, _) if !a.is_negated_variable() => {
                return self.unify(&a.arguments[0], l, &right.bare(), r);
            }
            (_, Form::Variable) if !b.is_negated_variable() => {
                return self.unify(&left.bare(), l, &b.arguments[0], r);
            }
            (Form::Variable, Form::Negated) => {
                return self.unify(&a.arguments[0], l, &right.bare().signed(Form::Plain), r);
            }
            (Form::Negated, Form::Variable) => {
                return self.unify(&left.bare().signed(Form::Plain), l, &b.arguments[0], r);
            }
            _ if !a.is_like(b) => return Ok(false),
            _ => {}
        }
        for (a, b) in a.arguments.iter().zip(&b.arguments) {
            if !self.unify(a, l, b, r)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn unify_lists(
        &mut self,
        mut left: Term,
        mut l: usize,
        mut right: Term,
        mut r: usize,
    ) -> Outcome<bool> {
        while let (Node::Cons(a), Node::Cons(b)) = (left.0.clone(), right.0.clone()) {
            if !self.unify(&a.head, l, &b.head, r)? {
                return Ok(false);
            }
            let (a, b) = (self.follow(&a.tail, l), self.follow(&b.tail, r));
            (left, l, right, r) = (a.0.into_owned(), a.1, b.0.into_owned(), b.1);
        }
        self.unify(&left, l, &right, r)
    }

    pub(super) fn unify_annotations(
        &mut self,
        wanted: &Term,
        l: usize,
        holder: &Literal,
        r: usize,
    ) -> Outcome<bool> {
        let (held, mut pairing) = (&holder.annotations, Pairing::default());
        if held.end().is_nil() {
            return self.find_among(wanted, l, held, r, &mut pairing);
        }
        // Its tail may be bound already.
        let held = self.resolve(held, r)?;
        self.find_among(wanted, l, &held, 0, &mut pairing)
    }

    /// Finds each wanted annotation among those held. A tail on either side, as in `[a|Rest]`, gets
    /// those that only the other side has.
    fn find_among(
        &mut self,
        wanted: &Term,
        l: usize,
        held: &Term,
        r: usize,
        pairing: &mut Pairing,
    ) -> Outcome<bool> {
        let Node::Cons(wanted) = &wanted.0 else {
            if !held.end().is_nil() {
                let missing = Term::list(pairing.missing.iter().cloned());
                self.keep(missing.cells())?;
                if !self.unify(&missing, l, held.end(), r)? {
                    return Ok(false);
                }
            }
            if wanted.is_nil() {
                return Ok(true);
            }
            let others = held
                .items()
                .enumerate()
                .filter(|(place, _)| !pairing.used.contains(place));
            let others = Term::list(others.map(|(_, it)| it.clone()));
            self.keep(others.cells())?;
            return self.unify(wanted, l, &others, r);
        };
        for (place, annotation) in held.items().enumerate() {
            let mark = self.bindings.mark();
            pairing.used.push(place);
            if self.unify(&wanted.head, l, annotation, r)?
                && self.deeper(1, |it| it.find_among(&wanted.tail, l, held, r, pairing))?
            {
                return Ok(true);
            }
            pairing.used.pop();
            self.bindings.undo(mark);
        }
        if held.end().is_nil() {
            return Ok(false);
        }
        pairing.missing.push(wanted.head.clone());
        let is_found = self.deeper(1, |it| it.find_among(&wanted.tail, l, held, r, pairing));
        pairing.missing.pop();
        is_found
    }

    fn bind(&mut self, slot: usize, value: Term, base: usize) -> Outcome<bool> {
        if self.refuses_cycles && self.occurs(slot, &value, base)? {
            return Ok(false);
        }
        self.bindings.bind(slot, value, base);
        Ok(true)
    }

    /// The occurs check. Only `=` makes it; any other cycle reaches the limits when it is used.
    fn occurs(&mut self, slot: usize, term: &Term, base: usize) -> Outcome<bool> {
        if term.is_ground() {
            return Ok(false);
        }
        let mut unseen = vec![(term.clone(), base)];
        while let Some((term, base)) = unseen.pop() {
            self.spend(1)?;
            let (term, base) = self.follow(&term, base);
            match &term.0 {
                Node::Variable(other) if base + other == slot => return Ok(true),
                _ if term.is_ground() => {}
                Node::Cons(it) => unseen.extend([(it.tail.clone(), base), (it.head.clone(), base)]),
                Node::Literal(it) => {
                    self.spend(it.arguments.len())?;
                    unseen.extend(it.arguments.iter().map(|it| (it.clone(), base)));
                }
                _ => {}
            }
        }
        Ok(false)
    }

    /// What a term stands for at its top: variables are followed, and a sum is worked out if it can be.
    #[inline]
    pub(super) fn value<'t>(
        &mut self,
        term: &'t Term,
        base: usize,
    ) -> Outcome<(Cow<'t, Term>, usize)> {
        let (term, base) = self.follow(term, base);
        match term.form() {
            Some(form) if form.is_computed() || matches!(form, Form::Variable) => {
                Ok((Cow::Owned(self.resolve(&term, base)?), 0))
            }
            _ => Ok((term, base)),
        }
    }
}
