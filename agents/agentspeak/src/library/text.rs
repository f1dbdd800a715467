//! Actions on strings, and printing.

use super::Does::{Generate, Test};
use super::{ANY, Action, Answers, each, format, index, pattern, shown, whole};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::Query;

/// What a line costs the host, in query steps. It bounds the lines in a run.
const STEPS_IN_A_LINE: usize = 256;

pub(super) static ACTIONS: &[Action] = &[
    Action::new(".print", 0..=ANY, Test(print)),
    Action::new(".println", 0..=ANY, Test(print)),
    Action::new(".puts", 1..=ANY, Test(puts)),
    Action::new(".log", 2..=ANY, Test(log)),
    Action::new(
        ".printf",
        1..=ANY,
        Test(|query, it| {
            print(
                query,
                &[Term::text(format::formatted(
                    &shown(&it[0]),
                    it[1..].iter(),
                )?)],
            )
        }),
    ),
    Action::new(".substring", 2..=4, Generate(substring)),
    Action::new(
        ".upper_case",
        2..=2,
        Test(|query, it| query.give(&it[1], &Term::text(shown(&it[0]).to_uppercase()))),
    ),
    Action::new(
        ".lower_case",
        2..=2,
        Test(|query, it| query.give(&it[1], &Term::text(shown(&it[0]).to_lowercase()))),
    ),
    Action::new(".replace", 4..=4, Test(replace)),
    Action::new(".term2string", 2..=2, Test(term_to_string)),
];

fn print(query: &mut Query<'_>, parts: &[Term]) -> Outcome<bool> {
    let cells = parts.iter().map(Term::cells).sum();
    query.mind.limits.admit_cells(cells)?;
    query.spend(STEPS_IN_A_LINE + cells)?;
    (query.mind.host.print.borrow_mut())(&parts.iter().map(shown).collect::<String>());
    Ok(true)
}

/// Jason shows `info` and above unless it is told otherwise.
fn log(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    if matches!(it[0].as_str(), Some("fine" | "finer" | "finest")) {
        Ok(true)
    } else {
        print(query, &it[1..])
    }
}

/// The first argument is a list of pieces, which the parser made of the text and its `#{Variables}`.
fn puts(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let pieces = it[0].items().cloned();
    match it {
        [_, result] if result.is_variable() => query.give(
            result,
            &Term::text(pieces.map(|it| shown(&it)).collect::<String>()),
        ),
        _ => print(
            query,
            &pieces.chain(it[1..].iter().cloned()).collect::<Vec<_>>(),
        ),
    }
}

/// Finds a part, with the places of its first and last characters. Given no part, it cuts one out
/// that ends before the second place.
fn substring(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let whole_text = shown(&it[1]);
    query.spend(whole_text.len() / 4)?;
    if it[0].is_variable() && it.len() > 2 {
        let (start, end) = (index(&it[2])?, it.get(3).map_or(Ok(usize::MAX), index)?);
        let part: String = whole_text.chars().take(end).skip(start).collect();
        return each(&it[0], [Term::text(part)].into_iter());
    }
    let part = shown(&it[0]);
    let (length, wanted) = (part.chars().count(), it.len() - 2);
    let (mut spans, mut from, mut start) = (Vec::new(), 0, 0);
    while let Some(found) = whole_text[from..].find(&part) {
        query.spend(1 + part.len() / 16)?;
        start += whole_text[from..from + found].chars().count();
        spans.push(Term::list(
            [whole(start), Term::number((start + length) as f64 - 1.0)]
                .into_iter()
                .take(wanted),
        ));
        let Some(first) = whole_text[from + found..]
            .chars()
            .next()
            .filter(|_| wanted > 0)
        else {
            break;
        };
        (from, start) = (from + found + first.len_utf8(), start + 1);
    }
    query.keep(spans.len())?;
    each(&Term::list(it[2..].iter().cloned()), spans.into_iter())
}

fn replace(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let (old, new) = (
        pattern::sought(&shown(&it[1]))?,
        pattern::replacement(&shown(&it[2]))?,
    );
    let text = shown(&it[0]);
    query.spend(text.len() / 4)?;
    query
        .mind
        .limits
        .admit_cells(text.matches(&old).count().saturating_mul(new.len()) / 16)?;
    query.give(&it[3], &Term::text(text.replace(&old, &new)))
}

/// A string is read as data, so a payload cannot become code this way.
fn term_to_string(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    if it[1].is_variable() {
        return query.give(&it[1], &Term::text(it[0].to_string()));
    }
    let text = shown(&it[1]);
    query.spend(text.len())?;
    let term: Term = text
        .parse()
        .map_err(|why| Fault::new("wrong_arguments", why))?;
    let term = query.import(term)?;
    query.give(&it[0], &term)
}
