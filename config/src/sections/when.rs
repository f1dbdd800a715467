//! The days and the time of a schedule's step, as people write them.

use std::collections::HashSet;

use jiff::civil::{Time, Weekday};

use crate::{
    nearest,
    reader::{Table, Value},
    spelling::printable,
};

/// Each name, with the first and the last day that it stands for.
const NAMES: [(&str, Weekday, Weekday); 10] = [
    ("monday", Weekday::Monday, Weekday::Monday),
    ("tuesday", Weekday::Tuesday, Weekday::Tuesday),
    ("wednesday", Weekday::Wednesday, Weekday::Wednesday),
    ("thursday", Weekday::Thursday, Weekday::Thursday),
    ("friday", Weekday::Friday, Weekday::Friday),
    ("saturday", Weekday::Saturday, Weekday::Saturday),
    ("sunday", Weekday::Sunday, Weekday::Sunday),
    ("weekday", Weekday::Monday, Weekday::Friday),
    ("weekend", Weekday::Saturday, Weekday::Sunday),
    ("daily", Weekday::Monday, Weekday::Sunday),
];
const CLOCKS: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"];

/// A step's `at`.
#[derive(Clone, Copy)]
pub(super) enum At {
    Time(Time),
    /// `24:00`.
    EndOfDay,
}

impl At {
    /// The days and the time as clocks show them: Sunday's end is 00:00 on Monday.
    pub fn on(self, mut days: Vec<Weekday>) -> (Vec<Weekday>, Time) {
        if let Self::Time(time) = self {
            return (days, time);
        }
        days.iter_mut().for_each(|day| *day = day.next());
        days.sort_by_key(|day| day.to_monday_zero_offset());
        (days, Time::midnight())
    }
}

/// A step's `days`, or else every day.
pub(super) fn days_of(step: &Table) -> Option<Vec<Weekday>> {
    match step.get("days") {
        Some(value) => days(&value),
        None => Some(Weekday::Monday.cycle_forward().take(7).collect()),
    }
}

/// From Monday on, and never empty.
fn days(value: &Value) -> Option<Vec<Weekday>> {
    let mut days = HashSet::new();
    for item in value.one_or_more()? {
        match days_in(item.text()?) {
            Ok(more) => days.extend(more),
            Err(word) => return item.refuse(not_a_day(&word)),
        }
    }
    let week = Weekday::Monday.cycle_forward().take(7);
    Some(week.filter(|day| days.contains(day)).collect())
}

/// The error is the part that is not understood.
fn days_in(text: &str) -> Result<Vec<Weekday>, String> {
    let dashed = text.to_lowercase().replace('–', "-").replace(" to ", "-");
    let tight = dashed
        .split('-')
        .map(str::trim)
        .collect::<Vec<_>>()
        .join("-");
    let parts = tight.split(|c: char| c == ',' || c.is_whitespace());
    let mut days = Vec::new();
    for part in parts.filter(|part| !part.is_empty()) {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let span =
            |word: &str| span(word).ok_or(if word.is_empty() { part } else { word }.to_owned());
        let (first, last) = (span(from)?.0, span(to)?.1);
        days.extend(first.cycle_forward().take_while(|day| *day != last));
        days.push(last);
    }
    if days.is_empty() {
        return Err(text.into());
    }
    Ok(days)
}

/// A name, its plural, or two or more of a day's first letters.
fn span(word: &str) -> Option<(Weekday, Weekday)> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let fits = |(name, first, last): &(&str, Weekday, Weekday)| {
        *name == singular || (first == last && singular.len() >= 2 && name.starts_with(singular))
    };
    NAMES
        .into_iter()
        .find(fits)
        .map(|(_, first, last)| (first, last))
}

fn not_a_day(word: &str) -> String {
    let names = NAMES.iter().map(|(name, ..)| *name);
    let short = names.clone().take(7).map(|name| &name[..3]);
    let advice = match nearest(word, names.chain(short)) {
        Some(name) => format!("did you mean `{name}`?"),
        None => r#"write days such as "mon-fri" or "sat,sun""#.into(),
    };
    format!("`{}` is not a day; {advice}", printable(word))
}

pub(super) fn time(value: &Value) -> Option<At> {
    let Some(written) = value
        .as_bare_time()
        .or_else(|| value.as_str().map(Into::into))
    else {
        return value.expected(r#"a time such as "06:30""#);
    };
    let text = written
        .trim()
        .to_lowercase()
        .replace(" a", "a")
        .replace(" p", "p");
    if matches!(text.as_str(), "24:00" | "24:00:00") {
        return Some(At::EndOfDay);
    }
    // "6:3" could be either 6:03 or 6:30.
    let has_two_digits = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count() == 2;
    let is_clear = text.split(':').skip(1).all(has_two_digits);
    let time = CLOCKS
        .iter()
        .find_map(|clock| Time::strptime(clock, &text).ok());
    time.filter(|_| is_clear).map(At::Time).or_else(|| {
        value.refuse(format!(
            r#"`{}` is not a time of day; write one from "00:00" to "24:00""#,
            printable(&written)
        ))
    })
}
