//! The patterns of `.replace` and `.delete`. In Jason they are Java's regular expressions, of which
//! only those that stand for one plain text are supported.

use crate::Term;
use crate::fault::{Fault, Outcome};

/// The text that a pattern finds.
pub(super) fn sought(pattern: &str) -> Outcome<String> {
    unescaped(pattern, ".^$*+?()[{|")
}

/// The text that a replacement puts in.
pub(super) fn replacement(pattern: &str) -> Outcome<String> {
    unescaped(pattern, "$")
}

fn unescaped(pattern: &str, special: &str) -> Outcome<String> {
    let refusal = |sign: char| {
        let shown = Term::text(pattern).brief();
        let plain = Term::text(format!("\\{sign}"));
        Fault::new(
            "wrong_arguments",
            format_args!(
                "{shown} is a regular expression, and those are not supported; for a plain `{sign}`, write {plain}"
            ),
        )
    };
    let (mut text, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        text.push(match letter {
            '\\' => (letters.next().filter(|it| !it.is_alphanumeric()))
                .ok_or_else(|| refusal(letter))?,
            _ if special.contains(letter) => return Err(refusal(letter)),
            _ => letter,
        });
    }
    Ok(text)
}
