//! Functions, which stand where a number can.

use std::f64::consts;
use std::ops::RangeInclusive;

use super::{list, lists};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::{Query, number};
use Computes::{Count, Of, OfList, OfNumbers, OfOne};

pub(crate) struct Function {
    pub name: &'static str,
    pub(super) arity: RangeInclusive<usize>,
    pub computes: Computes,
}

pub(crate) enum Computes {
    OfOne(fn(f64) -> f64),
    /// Of a list of numbers, or of two numbers.
    OfList(fn(Vec<f64>) -> f64),
    /// Of the numbers in a list. Its other items are left out.
    OfNumbers(fn(Vec<f64>) -> f64),
    Of(fn(&Query<'_>, &[Term]) -> Outcome<f64>),
    /// The number of answers to a formula.
    Count,
}

const fn function(
    name: &'static str,
    arity: RangeInclusive<usize>,
    computes: Computes,
) -> Function {
    Function {
        name,
        arity,
        computes,
    }
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("math.abs", 1..=1, OfOne(f64::abs)),
    function("math.ceil", 1..=1, OfOne(f64::ceil)),
    function("math.floor", 1..=1, OfOne(f64::floor)),
    function("math.round", 1..=1, OfOne(round)),
    function("math.sqrt", 1..=1, OfOne(f64::sqrt)),
    function("math.log", 1..=1, OfOne(f64::ln)),
    function("math.exp", 1..=1, OfOne(f64::exp)),
    function("math.sin", 1..=1, OfOne(f64::sin)),
    function("math.cos", 1..=1, OfOne(f64::cos)),
    function("math.tan", 1..=1, OfOne(f64::tan)),
    function("math.asin", 1..=1, OfOne(f64::asin)),
    function("math.acos", 1..=1, OfOne(f64::acos)),
    function("math.atan", 1..=1, OfOne(f64::atan)),
    function(
        "math.min",
        1..=2,
        OfList(|all| all.into_iter().fold(f64::NAN, f64::min)),
    ),
    function(
        "math.max",
        1..=2,
        OfList(|all| all.into_iter().fold(f64::NAN, f64::max)),
    ),
    function("math.sum", 1..=1, OfNumbers(|all| all.iter().sum())),
    function("math.average", 1..=1, OfNumbers(|all| mean(&all))),
    function("math.mean", 1..=1, OfList(|all| mean(&all))),
    function("math.median", 1..=1, OfList(median)),
    function("math.std_dev", 1..=1, OfNumbers(deviation)),
    function("math.pi", 0..=0, Of(|_, _| Ok(consts::PI))),
    function("math.e", 0..=0, Of(|_, _| Ok(consts::E))),
    function("math.random", 0..=1, Of(random)),
    function(
        "math.randomInt",
        1..=1,
        Of(|query, bound| random(query, bound).map(f64::floor)),
    ),
    function(
        "system.time",
        0..=0,
        Of(|query, _| Ok(query.wall_clock().timestamp().as_millisecond() as f64)),
    ),
    function(
        ".length",
        1..=1,
        Of(|_, it| lists::length(&it[0]).map(|length| length as f64)),
    ),
    function(".count", 1..=1, Count),
];

impl Function {
    pub fn apply(&self, query: &Query<'_>, operands: &[Term]) -> Outcome<f64> {
        match (&self.computes, operands) {
            (OfOne(compute), [operand]) => number(operand).map(compute),
            (OfList(compute), [items]) => numbers(&list(items)?).map(compute),
            (OfNumbers(compute), [items]) => Ok(compute(
                list(items)?.iter().filter_map(Term::as_number).collect(),
            )),
            (OfList(compute), _) => numbers(operands).map(compute),
            (Of(compute), _) => compute(query, operands),
            _ => Err(Fault::new("wrong_arguments", self.name)),
        }
    }
}

fn numbers(terms: &[Term]) -> Outcome<Vec<f64>> {
    terms.iter().map(number).collect()
}

/// Halves go up, as in Java.
fn round(value: f64) -> f64 {
    value.floor() + f64::from(value - value.floor() >= 0.5)
}

fn mean(all: &[f64]) -> f64 {
    all.iter().sum::<f64>() / all.len() as f64
}

fn median(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    let each_side = all.len().saturating_sub(1) / 2;
    mean(&all[each_side..all.len() - each_side])
}

/// The sample standard deviation.
fn deviation(all: Vec<f64>) -> f64 {
    let mean = mean(&all);
    let squares: f64 = all.iter().map(|it| (it - mean).powi(2)).sum();
    (squares / (all.len() as f64 - 1.0)).sqrt()
}

fn random(query: &Query<'_>, bound: &[Term]) -> Outcome<f64> {
    Ok(query.mind.dice.borrow_mut().f64() * bound.first().map_or(Ok(1.0), number)?)
}
