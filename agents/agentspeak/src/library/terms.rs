//! Actions that ask about terms and formulas.

use super::Does::{Generate, Search, Test};
use super::{Action, Answers, each, list, sort};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::Query;
use crate::term::{Form, Node};

type Is = fn(&Term) -> bool;

const TYPES: [(&str, Is); 8] = [
    ("number", |it| it.as_number().is_some()),
    ("atom", is_atom),
    ("literal", Term::is_predicate),
    ("string", is_string),
    ("list", Term::is_list),
    ("structure", is_structure),
    ("ground", Term::is_ground),
    ("free", Term::is_variable),
];

pub(super) static ACTIONS: &[Action] = &[
    Action::new(".atom", 1..=1, Test(|_, it| Ok(is_atom(&it[0])))),
    Action::new(
        ".number",
        1..=1,
        Test(|_, it| Ok(it[0].as_number().is_some())),
    ),
    Action::new(".string", 1..=1, Test(|_, it| Ok(is_string(&it[0])))),
    Action::new(".list", 1..=1, Test(|_, it| Ok(it[0].is_list()))),
    Action::new(".literal", 1..=1, Test(|_, it| Ok(it[0].is_predicate()))),
    Action::new(".structure", 1..=1, Test(|_, it| Ok(is_structure(&it[0])))),
    Action::new(".ground", 1..=1, Test(|_, it| Ok(it[0].is_ground()))),
    Action::new(
        ".type",
        2..=2,
        Generate(|_, it| each(&it[1], types(it[0].clone()))),
    ),
    Action::new(".add_annot", 3..=3, Test(annotate)),
    Action::new(".add_nested_source", 3..=3, Test(add_source)),
    Action::new(
        ".remove_source_annot",
        2..=2,
        Test(|query, it| give_changed(query, &it[0], &it[1], &|it| it.only_from(&Term::NIL))),
    ),
    Action::new(
        ".findall",
        3..=3,
        Search(|query, it, base| collect(query, it, base, false)),
    ),
    Action::new(
        ".setof",
        3..=3,
        Search(|query, it, base| collect(query, it, base, true)),
    ),
    Action::new(".belief", 1..=1, Generate(facts)),
    Action::new(".count", 2..=2, Search(count)),
    Action::new(".eval", 2..=2, Search(evaluate)),
];

fn is_atom(term: &Term) -> bool {
    term.name().is_some() && term.arguments().is_empty() && term.annotations().next().is_none()
}

fn is_string(term: &Term) -> bool {
    matches!(term.0, Node::Text(_))
}

fn is_structure(term: &Term) -> bool {
    term.is_list() || term.form().is_some() && !is_atom(term) && !term.is_variable()
}

fn types(term: Term) -> impl Iterator<Item = Term> {
    TYPES
        .into_iter()
        .filter(move |(_, is)| is(&term))
        .map(|(name, _)| Term::atom(name))
}

fn annotate(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let noted = |term: &Term| term.annotated(term.annotations().chain([&it[1]]).cloned());
    give_changed(query, &it[0], &it[2], &noted)
}

fn add_source(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let sources = Term::list([Term::literal("source", [it[1].clone()])]);
    give_changed(query, &it[0], &it[2], &|term| term.passed_on_by(&sources))
}

/// Changes a literal, or each literal in lists at any depth.
fn give_changed(
    query: &mut Query<'_>,
    term: &Term,
    result: &Term,
    change: &dyn Fn(&Term) -> Term,
) -> Outcome<bool> {
    fn changed(term: &Term, change: &dyn Fn(&Term) -> Term) -> Term {
        match term.is_list() {
            true => Term::list(term.items().map(|it| changed(it, change))),
            false => change(term),
        }
    }
    query.spend(term.cells())?;
    query.give(result, &changed(term, change))
}

fn collect(query: &mut Query<'_>, it: &[Term], base: usize, is_set: bool) -> Outcome<bool> {
    let limits = query.mind.limits;
    let mut answers = query.answers(&it[0], &it[1], base, |cells| limits.admit_cells(cells + 1))?;
    if is_set {
        sort(query, &mut answers)?;
        answers.dedup();
    }
    let answers = answers.into_iter().map(|answer| query.import(answer));
    let answers = Term::list(answers.collect::<Outcome<Vec<_>>>()?);
    limits.admit(&answers)?;
    query.unify(&it[2], base, &answers, 0)
}

/// Unlike a condition, it leaves out what rules infer. As in Jason, `head :- true` is a fact.
fn facts(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let beliefs = query.mind.beliefs.borrow();
    let is_true = |body: &Term| body.name() == Some("true") && body.arguments().is_empty();
    let mut facts = Vec::new();
    for belief in beliefs.candidates(&it[0], || Some(it[0].clone())) {
        let mark = query.bindings.mark();
        if belief.body.as_ref().is_none_or(is_true) && query.unify_apart(&it[0], &belief.head)? {
            facts.push(belief.head.clone());
        }
        query.bindings.undo(mark);
    }
    query.keep(facts.len())?;
    let facts = facts.into_iter().map(|fact| query.import(fact));
    each(&it[0], facts.collect::<Outcome<Vec<_>>>()?.into_iter())
}

fn count(query: &mut Query<'_>, it: &[Term], base: usize) -> Outcome<bool> {
    let count = query.count(&it[0], base)?;
    query.unify(&it[1], base, &Term::number(count), 0)
}

fn evaluate(query: &mut Query<'_>, it: &[Term], base: usize) -> Outcome<bool> {
    let mark = query.bindings.mark();
    let holds = query.holds(&it[1], base)?;
    query.bindings.undo(mark);
    query.unify(&it[0], base, &Term::atom(holds.to_string()), 0)
}

/// `Literal =.. [Name, Arguments, Annotations]`, in either direction. A list of four starts with
/// the namespace, which is always `default`; as in Jason, that is what a variable gets.
pub(crate) fn parts(query: &mut Query<'_>, whole: &Term, parts: &Term) -> Outcome<bool> {
    let length = parts.items().count();
    if let Some(literal) = whole.as_literal().filter(|_| whole.is_predicate()) {
        let name = Term::compound(literal.form, literal.name.clone(), Vec::new(), Term::NIL);
        let found = [
            name,
            Term::list(literal.arguments.iter().cloned()),
            literal.annotations.clone(),
        ];
        let namespace = (length != 3).then(|| Term::atom("default"));
        return query.give(parts, &Term::list(namespace.into_iter().chain(found)));
    }
    let wrong = || Fault::expected("[Name, Arguments, Annotations]", parts);
    let given = list(parts)?;
    let (name, arguments, annotations) = match &given[..] {
        [name] => (name, Vec::new(), Vec::new()),
        [name, arguments] => (name, list(arguments)?, Vec::new()),
        [name, arguments, annotations] | [_, name, arguments, annotations] => {
            (name, list(arguments)?, list(annotations)?)
        }
        _ => return Err(wrong()),
    };
    let (form, name) = match &name.0 {
        Node::Text(text) => (Form::Plain, text.clone()),
        Node::Literal(it) if name.is_predicate() => (it.form, it.name.clone()),
        _ => return Err(wrong()),
    };
    query.give(
        whole,
        &Term::compound(form, name, arguments, Term::NIL).annotated(annotations),
    )
}
