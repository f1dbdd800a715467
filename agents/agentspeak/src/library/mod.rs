//! Jason's internal actions and functions, by name.

mod agent;
mod format;
mod lists;
mod math;
mod pattern;
mod terms;
mod text;

use std::ops::RangeInclusive;

use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::{Query, number};
use crate::term::{Form, Node};
pub(crate) use agent::Command;
pub(crate) use math::{Computes, Function};
pub(crate) use terms::parts;

pub(crate) struct Action {
    pub name: &'static str,
    arity: RangeInclusive<usize>,
    pub does: Does,
}

#[derive(Clone, Copy)]
pub(crate) enum Does {
    /// Has at most one answer. Its arguments are resolved.
    Test(fn(&mut Query<'_>, &[Term]) -> Outcome<bool>),
    /// May have many. Its arguments are resolved.
    Generate(fn(&mut Query<'_>, &[Term]) -> Outcome<Answers>),
    /// Proves a formula. Its arguments are as written, with their base.
    Search(fn(&mut Query<'_>, &[Term], usize) -> Outcome<bool>),
    /// Changes the agent or waits, so it can only be a step.
    Command(Command),
}

/// An action holds once for each value that unifies with the pattern.
pub(crate) struct Answers {
    pub pattern: Term,
    pub values: Box<dyn Iterator<Item = Term>>,
}

const ANY: usize = usize::MAX;

impl Action {
    const fn new(name: &'static str, arity: RangeInclusive<usize>, does: Does) -> Self {
        Self { name, arity, does }
    }
}

fn each(pattern: &Term, values: impl Iterator<Item = Term> + 'static) -> Outcome<Answers> {
    Ok(Answers {
        pattern: pattern.clone(),
        values: Box::new(values),
    })
}

fn actions() -> impl Iterator<Item = &'static Action> {
    [
        agent::ACTIONS,
        lists::ACTIONS,
        terms::ACTIONS,
        text::ACTIONS,
    ]
    .into_iter()
    .flatten()
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    actions()
        .map(|it| it.name)
        .chain(math::FUNCTIONS.iter().map(|it| it.name))
}

/// What a known name is with this many arguments, or how many it takes.
pub(crate) fn find(name: &str, arity: usize) -> Result<Form, String> {
    let action = actions()
        .find(|it| it.name == name)
        .map(|it| (&it.arity, Form::Action(it)));
    let function = math::FUNCTIONS
        .iter()
        .find(|it| it.name == name)
        .map(|it| (&it.arity, Form::Function(it)));
    let mut takes = Vec::new();
    for (range, form) in function.into_iter().chain(action) {
        takes.push(match (*range.start(), *range.end()) {
            _ if range.contains(&arity) => return Ok(form),
            (least, ANY) => format!("{least} or more"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        });
    }
    Err(format!(
        "`{name}` takes {}, not {arity}",
        arguments(&takes.join(" or "))
    ))
}

pub(crate) fn arguments(count: &str) -> String {
    format!("{count} argument{}", if count == "1" { "" } else { "s" })
}

/// Why a name that Jason has is not supported, so that nobody looks for a misspelling.
pub(crate) fn why_left_out(name: &str) -> Option<&'static str> {
    Some(match name {
        ".add_plan" | ".remove_plan" | ".relevant_plans" | ".relevant_plan" | ".plan_label"
        | ".list_plans" | ".current_intention" | ".intention" => "plans as terms are not supported",
        ".relevant_rules" | ".list_rules" => "rules as terms are not supported",
        ".signal" => "write `.send(self, signal, event)`",
        ".namespace" => "namespaces are not supported",
        ".include" => r#"write `{ include("file") }` outside any plan"#,
        ".create_agent" | ".kill_agent" | ".clone" | ".save_agent" => {
            "only the host starts and stops agents"
        }
        _ if [".set.", ".map.", ".queue."]
            .iter()
            .any(|it| name.starts_with(it)) =>
        {
            "Java's collections are not supported"
        }
        _ if name.starts_with(".df_") => "the directory facilitator is not supported",
        _ if !name.starts_with('.')
            && !name.starts_with("math.")
            && !names().any(|it| is_misspelling(name, it)) =>
        {
            "libraries written in Java are not supported"
        }
        _ => return None,
    })
}

fn is_misspelling(name: &str, known: &str) -> bool {
    name.len().abs_diff(known.len()) <= 2 && strsim::damerau_levenshtein(name, known) <= 2
}

/// The formula that an action or function proves, if it takes one.
pub(crate) fn formula_in<'a>(name: &str, arguments: &'a [Term]) -> Option<&'a Term> {
    match name {
        ".count" | ".wait" => arguments.first(),
        ".findall" | ".setof" | ".eval" => arguments.get(1),
        _ => None,
    }
}

/// Refuses the written strings that Jason would take, and that are not supported.
pub(crate) fn check_strings(name: &str, arguments: &[Term]) -> Outcome {
    let text = |place: usize| match arguments.get(place) {
        Some(Term(Node::Text(text))) => Some(&**text),
        _ => None,
    };
    match name {
        ".printf" => text(0).map_or(Ok(()), format::check),
        ".replace" => {
            text(1).map(pattern::sought).transpose()?;
            text(2).map(pattern::replacement).transpose().map(drop)
        }
        ".delete" if text(1).is_some() => text(0).map(pattern::sought).transpose().map(drop),
        _ => Ok(()),
    }
}

fn list(term: &Term) -> Outcome<Vec<Term>> {
    if !term.end().is_nil() {
        return Err(Fault::expected("a list", term));
    }
    Ok(term.items().cloned().collect())
}

fn index(term: &Term) -> Outcome<usize> {
    let value = number(term)?;
    if value < 0.0 {
        Err(Fault::expected("a number from 0 up", term))
    } else {
        Ok(value as usize)
    }
}

fn whole(count: usize) -> Term {
    Term::number(count as f64)
}

/// As `.print` shows it.
fn shown(term: &Term) -> String {
    format!("{term:#}")
}

fn sort(query: &mut Query<'_>, items: &mut [Term]) -> Outcome {
    let cells: usize = items.iter().map(Term::cells).sum();
    query.spend(cells * (items.len() + 1).ilog2() as usize / 4)?;
    items.sort();
    Ok(())
}
