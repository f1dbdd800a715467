//! Actions on lists. Many take a string too, as a list of its characters.

use std::collections::BTreeSet;
use std::iter;

use super::Does::{Generate, Test};
use super::{ANY, Action, Answers, each, index, list, pattern, shown, sort, whole};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::{Query, number};
use crate::term::Node;

pub(super) static ACTIONS: &[Action] = &[
    Action::new(".member", 2..=2, Generate(member)),
    Action::new(".range", 3..=4, Generate(range)),
    Action::new(".nth", 3..=3, Generate(nth)),
    Action::new(
        ".prefix",
        2..=2,
        Generate(|query, it| slices(query, it, |n| Box::new((0..=n).rev().map(|end| (0, end))))),
    ),
    Action::new(
        ".suffix",
        2..=2,
        Generate(|query, it| {
            slices(query, it, |n| {
                Box::new((0..=n).map(move |start| (start, n)))
            })
        }),
    ),
    Action::new(
        ".sublist",
        2..=2,
        Generate(|query, it| slices(query, it, inner_slices)),
    ),
    Action::new(
        ".length",
        2..=2,
        Test(|query, it| query.give(&it[1], &whole(length(&it[0])?))),
    ),
    Action::new(
        ".empty",
        1..=1,
        Test(|_, it| Ok(it[0].is_nil() || it[0] == Term::text(""))),
    ),
    Action::new(".concat", 2..=ANY, Test(concat)),
    Action::new(".delete", 3..=4, Test(delete)),
    Action::new(".reverse", 2..=2, Test(reverse)),
    Action::new(".shuffle", 2..=2, Test(shuffle)),
    Action::new(".sort", 2..=2, Test(sorted)),
    Action::new(
        ".min",
        2..=2,
        Test(|query, it| give_if_any(query, &it[1], list(&it[0])?.iter().min())),
    ),
    Action::new(
        ".max",
        2..=2,
        Test(|query, it| give_if_any(query, &it[1], list(&it[0])?.iter().max())),
    ),
    Action::new(
        ".union",
        3..=3,
        Test(|query, it| combine(query, it, |a, b| a | b)),
    ),
    Action::new(
        ".intersection",
        3..=3,
        Test(|query, it| combine(query, it, |a, b| a & b)),
    ),
    Action::new(
        ".difference",
        3..=3,
        Test(|query, it| combine(query, it, |a, b| a - b)),
    ),
];

pub(super) fn length(term: &Term) -> Outcome<usize> {
    match &term.0 {
        Node::Text(text) => Ok(text.chars().count()),
        _ if term.is_list() => Ok(term.items().count()),
        _ => Err(Fault::expected("a list or a string", term)),
    }
}

fn pieces(query: &mut Query<'_>, sequence: &Term) -> Outcome<Vec<Term>> {
    let Node::Text(text) = &sequence.0 else {
        return list(sequence);
    };
    query.spend(text.len())?;
    Ok(text
        .chars()
        .map(|letter| Term::text(letter.to_string()))
        .collect())
}

/// A string if `model` is one, and else a list.
fn joined_like(model: &Term, pieces: &[Term]) -> Term {
    match model.0 {
        Node::Text(_) => Term::text(pieces.iter().map(shown).collect::<String>()),
        _ => Term::list(pieces.iter().cloned()),
    }
}

fn give_if_any(query: &mut Query<'_>, pattern: &Term, value: Option<&Term>) -> Outcome<bool> {
    value.map_or(Ok(false), |value| query.unify(pattern, 0, value, 0))
}

fn member(_: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    if !it[1].is_list() {
        return Err(Fault::expected("a list", &it[1]));
    }
    each(&it[0], it[1].clone().into_items())
}

fn range(_: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let (first, last) = (number(&it[1])?.trunc(), number(&it[2])?.trunc());
    let step = it.get(3).map_or(Ok(1.0), number)?.trunc();
    if step == 0.0 {
        return Err(Fault::expected("a step other than 0", &it[3]));
    }
    // Jason asks of a given number only whether its whole part is between the ends.
    if let Some(given) = it[0].as_number().map(f64::trunc) {
        let is_inside = (given - first) * step >= 0.0 && (last - given) * step >= 0.0;
        return each(&it[0], is_inside.then(|| it[0].clone()).into_iter());
    }
    let values = iter::successors(Some(first), move |value| Some(value + step));
    each(
        &it[0],
        values
            .take_while(move |value| (last - value) * step >= 0.0)
            .map(Term::number),
    )
}

fn nth(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let pieces = pieces(query, &it[1])?.into_iter();
    if !it[0].is_variable() {
        return each(&it[2], pieces.skip(index(&it[0])?).take(1));
    }
    let pairs = pieces
        .enumerate()
        .map(|(place, piece)| Term::list([whole(place), piece]));
    each(&Term::list([it[0].clone(), it[2].clone()]), pairs)
}

type Spans = Box<dyn Iterator<Item = (usize, usize)>>;

fn inner_slices(length: usize) -> Spans {
    let from = move |start| (start + 1..=length).rev().map(move |end| (start, end));
    Box::new((0..length).flat_map(from).chain([(0, 0)]))
}

fn slices(query: &mut Query<'_>, it: &[Term], spans: fn(usize) -> Spans) -> Outcome<Answers> {
    let model = it[1].clone();
    let all = pieces(query, &model)?;
    let wanted = length(&it[0])
        .ok()
        .filter(|_| it[0].end().is_nil() || !it[0].is_list());
    // A slice of the wrong length is not built, as any term that cannot match will do.
    let slice = move |(start, end): (usize, usize)| match wanted {
        Some(wanted) if wanted != end - start => Term::number(0.0),
        _ => joined_like(&model, &all[start..end]),
    };
    each(&it[0], spans(length(&it[1])?).map(slice))
}

fn concat(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let (parts, result) = it.split_at(it.len() - 1);
    if !parts[0].is_list() {
        return query.give(
            &result[0],
            &Term::text(parts.iter().map(shown).collect::<String>()),
        );
    }
    let lists = parts.iter().map(list).collect::<Outcome<Vec<_>>>()?;
    query.give(&result[0], &Term::list(lists.concat()))
}

/// By place, by a span of places, or all that match.
fn delete(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let (sequence, result) = (&it[it.len() - 2], &it[it.len() - 1]);
    let mut kept = Vec::new();
    if it[0].as_number().is_some() {
        let start = index(&it[0])?;
        let end = if it.len() == 4 {
            index(&it[1])?
        } else {
            start.saturating_add(1)
        };
        let numbered = pieces(query, sequence)?.into_iter().enumerate();
        kept.extend(
            numbered
                .filter(|(place, _)| !(start..end).contains(place))
                .map(|(_, piece)| piece),
        );
    } else if let Node::Text(text) = &sequence.0 {
        return query.give(
            result,
            &Term::text(text.replace(&pattern::sought(&shown(&it[0]))?, "")),
        );
    } else {
        for item in list(sequence)? {
            let mark = query.bindings.mark();
            let goes = query.unify(&it[0], 0, &item, 0)?;
            query.bindings.undo(mark);
            kept.extend((!goes).then_some(item));
        }
    }
    query.give(result, &joined_like(sequence, &kept))
}

fn reverse(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let sequence = match it[0].is_list() || it[0].is_variable() {
        true => it[0].clone(),
        false => Term::text(shown(&it[0])),
    };
    let mut pieces = pieces(query, &sequence)?;
    pieces.reverse();
    query.give(&it[1], &joined_like(&sequence, &pieces))
}

fn shuffle(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let mut items = list(&it[0])?;
    query.mind.dice.borrow_mut().shuffle(&mut items);
    query.give(&it[1], &Term::list(items))
}

fn sorted(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let mut items = list(&it[0])?;
    sort(query, &mut items)?;
    query.give(&it[1], &Term::list(items))
}

fn combine(
    query: &mut Query<'_>,
    it: &[Term],
    operation: fn(&BTreeSet<Term>, &BTreeSet<Term>) -> BTreeSet<Term>,
) -> Outcome<bool> {
    let (mut a, mut b) = (list(&it[0])?, list(&it[1])?);
    sort(query, &mut a)?;
    sort(query, &mut b)?;
    query.give(
        &it[2],
        &Term::list(operation(
            &a.into_iter().collect(),
            &b.into_iter().collect(),
        )),
    )
}
