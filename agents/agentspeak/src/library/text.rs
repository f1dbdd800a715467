//! Actions on strings, and printing.

use super::Does::{Generate, Test};
use super::{ANY, Action, Answers, each, index, shown, whole};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::{Query, number};

/// What a line costs the host, in query steps. It bounds the lines in a run.
const STEPS_IN_A_LINE: usize = 256;

pub(super) static ACTIONS: &[Action] = &[
    Action::new(".print", 0..=ANY, Test(print)),
    Action::new(".println", 0..=ANY, Test(print)),
    Action::new(".puts", 1..=ANY, Test(print)),
    Action::new(".log", 2..=ANY, Test(log)),
    Action::new(
        ".printf",
        1..=ANY,
        Test(|query, it| print(query, &[Term::text(formatted(&shown(&it[0]), &it[1..])?)])),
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

/// Java's `%s`, `%d` and `%f`, with a width and a precision of up to 255.
fn formatted(mut format: &str, values: &[Term]) -> Outcome<String> {
    let wrong = || Fault::new("wrong_arguments", "the format does not fit its values");
    let (mut text, mut values) = (String::new(), values.iter());
    while let Some((before, rest)) = format.split_once('%') {
        text.push_str(before);
        let end = rest
            .find(|it: char| it.is_ascii_alphabetic() || it == '%')
            .ok_or_else(wrong)?;
        let (flags, conversion) = (&rest[..end], &rest[end..=end]);
        format = &rest[end + 1..];
        let (width, precision) = flags.split_once('.').unwrap_or((flags, "6"));
        let size = |digits: &str| {
            format!("0{digits}")
                .parse::<u8>()
                .map(usize::from)
                .map_err(|_| wrong())
        };
        let (width, precision) = (size(width.trim_start_matches('-'))?, size(precision)?);
        let mut value = || values.next().ok_or_else(wrong);
        let piece = match conversion {
            "%" => "%".into(),
            "n" => "\n".into(),
            "s" => shown(value()?),
            "d" | "f" => {
                let digits = if conversion == "d" { 0 } else { precision };
                let width = if flags.starts_with('0') { width } else { 0 };
                format!("{:0width$.digits$}", number(value()?)?)
            }
            _ => return Err(wrong()),
        };
        text += &if flags.starts_with('-') {
            format!("{piece:<width$}")
        } else {
            format!("{piece:>width$}")
        };
    }
    Ok(text + format)
}

/// Finds a part and its places or, given no part, cuts one out.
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
            [whole(start), whole(start + length)]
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
    let (text, old, new) = (shown(&it[0]), shown(&it[1]), shown(&it[2]));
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
