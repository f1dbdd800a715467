//! The formats of `.printf`, which are Java's.

use std::iter;

use super::shown;
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::query::number;
use crate::term::JavaDouble;

/// Whether each `%` in it is one that `formatted` knows.
pub(super) fn check(format: &str) -> Outcome {
    formatted(format, iter::repeat(&Term::number(0.0))).map(drop)
}

/// Java's `%s`, `%d` and `%f`, with a width and a precision of up to 255.
pub(super) fn formatted<'a>(
    mut format: &str,
    mut values: impl Iterator<Item = &'a Term>,
) -> Outcome<String> {
    let mut text = String::new();
    while let Some((before, rest)) = format.split_once('%') {
        text.push_str(before);
        let end = rest.find(|it: char| it.is_ascii_alphabetic() || it == '%');
        let specifier = &rest[..end.map_or(rest.len(), |end| end + 1)];
        let unknown = || {
            let shown = Term::text(format!("%{specifier}")).brief();
            let known = "only %s, %d, %f, %n and %% are, with a width and a precision";
            Fault::new(
                "wrong_arguments",
                format_args!("the format {shown} is not supported; {known}"),
            )
        };
        let (flags, conversion) = specifier.split_at(end.ok_or_else(unknown)?);
        format = &rest[specifier.len()..];
        let size = |digits: &str| {
            let size = format!("0{digits}").parse::<u8>();
            size.map(usize::from).map_err(|_| unknown())
        };
        let (width, precision) = match flags.split_once('.') {
            Some((width, precision)) => (width, Some(size(precision)?)),
            None => (flags, None),
        };
        let width = size(width.trim_start_matches('-'))?;
        let mut value = || {
            let too_few = || Fault::new("wrong_arguments", "the format has too few values");
            values.next().ok_or_else(too_few)
        };
        let piece = match conversion {
            "%" => "%".into(),
            "n" => "\n".into(),
            "s" => {
                let value = value()?;
                let whole = (value.as_number())
                    .map_or_else(|| shown(value), |it| JavaDouble(it).to_string());
                whole
                    .chars()
                    .take(precision.unwrap_or(usize::MAX))
                    .collect()
            }
            "d" | "f" => {
                let digits = if conversion == "d" {
                    0
                } else {
                    precision.unwrap_or(6)
                };
                let width = if flags.starts_with('0') { width } else { 0 };
                format!(
                    "{:0width$.digits$}",
                    off_the_half(number(value()?)?, digits)
                )
            }
            _ => return Err(unknown()),
        };
        text += &if flags.starts_with('-') {
            format!("{piece:<width$}")
        } else {
            format!("{piece:>width$}")
        };
    }
    Ok(text + format)
}

/// Java rounds a half, as it is written in decimals, away from 0. Rust rounds the binary value.
fn off_the_half(value: f64, digits: usize) -> f64 {
    let is_half =
        |(_, decimals): (&str, &str)| decimals.len() == digits + 1 && decimals.ends_with('5');
    match value.to_string().split_once('.').is_some_and(is_half) {
        true => value.abs().next_up().copysign(value),
        false => value,
    }
}
