//! Sums, functions and comparisons.

use std::cmp::Ordering;

use super::Query;
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::library::{self, Computes};
use crate::term::{Form, Literal, Node, Operator};

pub(crate) fn number(term: &Term) -> Outcome<f64> {
    term.as_number()
        .ok_or_else(|| Fault::expected("a number", term))
}

fn finite(value: f64) -> Outcome<Term> {
    if !value.is_finite() {
        return Err(Fault::new(
            "arithmetic",
            "the result is not a finite number",
        ));
    }
    Ok(Term::number(value))
}

fn lacks_value(term: &Term) -> bool {
    term.is_variable() || term.form().is_some_and(Form::is_computed)
}

impl Query<'_> {
    pub(super) fn compute(&mut self, literal: &Literal, base: usize) -> Outcome<Term> {
        let as_it_is = |operands| {
            Ok(Term::compound(
                literal.form,
                literal.name.clone(),
                operands,
                Term::NIL,
            ))
        };
        if let (Form::Operator(operator), [left, right]) = (literal.form, &*literal.arguments) {
            let (left, right) = (self.resolve(left, base)?, self.resolve(right, base)?);
            return match (&left.0, &right.0) {
                (Node::Number(a), Node::Number(b)) => apply(operator, *a, *b),
                (Node::Text(a), Node::Text(b)) if operator == Operator::Add => {
                    self.keep(left.cells() + right.cells())?;
                    Ok(Term::text([&**a, &**b].concat()))
                }
                _ if lacks_value(&left) || lacks_value(&right) => as_it_is(vec![left, right]),
                _ => apply(operator, number(&left)?, number(&right)?),
            };
        }
        if let Form::Function(function) = literal.form
            && matches!(function.computes, Computes::Count)
        {
            return self.count(&literal.arguments[0], base).map(Term::number);
        }
        let operands = self.resolve_each(&literal.arguments, base)?;
        if operands.iter().any(lacks_value) {
            return as_it_is(operands);
        }
        self.spend(operands.iter().map(Term::cells).sum::<usize>() / 4)?;
        match literal.form {
            Form::Function(function) => finite(function.apply(self, &operands)?),
            _ => finite(-number(&operands[0])?),
        }
    }

    /// The fast path, for a sum such as `N - 1`.
    #[inline]
    pub(super) fn plain_sum(&self, term: &Term, base: usize) -> Option<Outcome<Term>> {
        let literal = term.as_literal()?;
        match (literal.form, &*literal.arguments) {
            (Form::Operator(operator), [left, right]) if operator.is_arithmetic() => {
                let (a, b) = self.plain_numbers(left, right, base)?;
                Some(apply(operator, a, b))
            }
            _ => None,
        }
    }

    /// The fast path, for operands that are numbers or are bound directly to numbers.
    #[inline]
    fn plain_numbers(&self, left: &Term, right: &Term, base: usize) -> Option<(f64, f64)> {
        let value = |term: &Term| match term.0 {
            Node::Variable(slot) => self.bindings.slots[base + slot].as_ref()?.0.as_number(),
            _ => term.as_number(),
        };
        value(left).zip(value(right))
    }

    pub(super) fn relate(
        &mut self,
        operator: Operator,
        operands: &[Term],
        base: usize,
    ) -> Outcome<bool> {
        let [left, right] = operands else {
            return Ok(false);
        };
        if operator != Operator::Parts
            && let Some((a, b)) = self.plain_numbers(left, right, base)
        {
            self.spend(1)?;
            return Ok(is_in_order(operator, a.total_cmp(&b)));
        }
        if operator == Operator::Unify {
            let ((left, l), (right, r)) =
                (self.worked_out(left, base)?, self.worked_out(right, base)?);
            self.refuses_cycles = true;
            let unifies = self.unify(&left, l, &right, r);
            self.refuses_cycles = false;
            return unifies;
        }
        let (left, right) = (self.resolve(left, base)?, self.resolve(right, base)?);
        self.spend(left.cells().min(right.cells()) / 4)?;
        match operator {
            Operator::Parts => library::parts(self, &left, &right),
            // An expression with an unbound variable has no value, and must not compare as large.
            _ if operator >= Operator::Less
                && (left.shape().is_computed || right.shape().is_computed) =>
            {
                Err(Fault::new("arithmetic", "a sum has an unbound variable"))
            }
            _ => Ok(is_in_order(operator, left.cmp(&right))),
        }
    }

    /// Works out the sums in a term once, so that unification does not do it each time.
    pub(super) fn worked_out(&mut self, term: &Term, base: usize) -> Outcome<(Term, usize)> {
        Ok(if term.shape().is_computed {
            (self.resolve(term, base)?, 0)
        } else {
            (term.clone(), base)
        })
    }
}

fn apply(operator: Operator, a: f64, b: f64) -> Outcome<Term> {
    let divisor = if matches!(operator, Operator::Div | Operator::Mod) {
        b.trunc()
    } else {
        b
    };
    finite(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Power => a.powf(b),
        _ if divisor == 0.0 => return Err(Fault::new("arithmetic", "division by zero")),
        Operator::Div => (a.trunc() / divisor).trunc(),
        Operator::Mod => a.trunc() % divisor,
        _ => a / b,
    })
}

fn is_in_order(relation: Operator, order: Ordering) -> bool {
    match relation {
        Operator::Unequal => order.is_ne(),
        Operator::Less => order.is_lt(),
        Operator::AtMost => order.is_le(),
        Operator::Greater => order.is_gt(),
        Operator::AtLeast => order.is_ge(),
        _ => order.is_eq(),
    }
}
