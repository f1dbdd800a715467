//! Reports TOML syntax errors without the parser's quote of the line, which may hold a password.

use crate::{
    errors::{Mistake, Place},
    spelling::printable,
};

pub(super) fn explain(text: &str, error: &toml::de::Error) -> Mistake {
    let offset = error.span().map(|span| span.start);
    let place = offset.map_or(Place::File, |offset| {
        Place::of_byte(text.as_bytes(), offset)
    });
    let line = match place {
        Place::Line(number) => text.lines().nth(number - 1).unwrap_or_default(),
        _ => "",
    };
    Mistake {
        place,
        key: key_of(line).map(printable).unwrap_or_default(),
        message: format!("this is not TOML: {}{}", error.message(), hint(line)),
    }
}

fn key_of(line: &str) -> Option<&str> {
    let key = match line.trim().strip_prefix('[') {
        Some(header) => header.split(']').next()?,
        None => line.split_once('=')?.0.trim(),
    };
    key.chars()
        .all(|c| c.is_alphanumeric() || "_-.".contains(c))
        .then_some(key)
}

fn hint(line: &str) -> &'static str {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let after_digits = value.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    let after_number = if after_digits.len() < value.len() {
        after_digits.trim()
    } else {
        ""
    };
    if value.starts_with(['“', '”', '„', '‘', '’']) {
        "; use straight quotes (\")"
    } else if after_number.starts_with(',') {
        "; write a decimal point, not a comma"
    } else if after_number.starts_with('°') {
        "; write a temperature as a bare number"
    } else if after_number.starts_with(['d', 'h', 'm', 's', '%']) {
        "; put the value in quotes"
    } else if line.replace(' ', "").contains("=24:00") {
        "; put \"24:00\" in quotes"
    } else if line.trim().starts_with("```") {
        "; remove the ``` lines that were copied with it"
    } else if line.contains('\u{a0}') {
        "; the line has a no-break space"
    } else if line.trim().starts_with('[') && !line.is_ascii() {
        "; an id with letters beyond A to Z needs quotes, as in [rooms.\"küche\"]"
    } else {
        ""
    }
}
