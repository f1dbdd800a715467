//! Reading text. This file has the words and signs; the grammar is in its modules.

mod body;
mod clauses;
mod terms;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use crate::Term;
use crate::fault::Place;
use crate::limits::{DATA_BYTES, NESTING};
use crate::term::Node;
pub(crate) use clauses::Clause;

/// A mistake in a program or in data. It prints as `file:line:column: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {message}")]
#[non_exhaustive]
pub struct Error {
    /// The name that the text was loaded or included under, or `data`.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What is wrong, with the nearest valid name if a name is.
    pub message: String,
}

/// Boxed, because it is in every frame of a deep recursion.
pub(crate) type Parsed<T> = Result<T, Box<Error>>;

pub(crate) struct Parser<'a> {
    file: Arc<str>,
    text: &'a str,
    /// Always at the start of a word or sign, or at the end.
    at: usize,
    line: usize,
    depth: usize,
    /// Only values are allowed: no operator, function or action.
    is_data: bool,
    /// The environment's actions.
    actions: &'a [(&'a str, usize)],
    variables: BTreeMap<&'a str, usize>,
    variable_count: usize,
    /// Equal names share their text, so that comparing them is quick.
    names: BTreeMap<&'a str, Arc<str>>,
}

impl FromStr for Term {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Parser::data(text, Parser::term).map_err(|error| *error)
    }
}

/// An event as `.at` and `.wait` take it in a string: `"+!go(home)"`.
pub(crate) fn event(text: &str) -> Parsed<Term> {
    Parser::data(text, Parser::event)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() && !letter.is_uppercase()
}

/// Whether it needs no quotes.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(starts_name) && name.chars().all(is_in_word)
}

/// "; did you mean `x`?", or nothing if there are no names.
pub(crate) fn nearest<'n>(wrong: &str, names: impl Iterator<Item = &'n str>) -> String {
    let wrong = shortened(wrong);
    let nearest = names.min_by_key(|name| strsim::damerau_levenshtein(wrong, name));
    nearest.map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

fn shortened(word: &str) -> &str {
    &word[..word.floor_char_boundary(60)]
}

impl<'a> Parser<'a> {
    pub fn new(file: &str, text: &'a str, actions: &'a [(&'a str, usize)]) -> Self {
        let mut parser = Self {
            file: file.into(),
            text: text.trim_start_matches('\u{feff}'),
            at: 0,
            line: 1,
            depth: 0,
            is_data: false,
            actions,
            variables: BTreeMap::new(),
            variable_count: 0,
            names: BTreeMap::new(),
        };
        parser.advance(0);
        parser
    }

    fn data(text: &'a str, read: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        if text.len() > DATA_BYTES {
            return Err(
                Self::new("data", "", &[]).error(0, format_args!("longer than {DATA_BYTES} bytes"))
            );
        }
        let mut parser = Self {
            is_data: true,
            ..Self::new("data", text, &[])
        };
        let term = read(&mut parser)?;
        parser.eat(".");
        if !parser.rest().is_empty() {
            return Err(parser.expected("the end"));
        }
        Ok(term)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves on by `bytes`, and past any space and comments.
    fn advance(&mut self, bytes: usize) {
        let mut rest = &self.rest()[bytes..];
        loop {
            rest = rest.trim_start();
            if rest.starts_with("//") {
                rest = rest.trim_start_matches(|letter| !matches!(letter, '\n' | '\r'));
            } else if let Some((_, after)) =
                rest.strip_prefix("/*").and_then(|it| it.split_once("*/"))
            {
                rest = after;
            } else {
                break;
            }
        }
        let next = self.text.len() - rest.len();
        self.line += self.text[self.at..next].matches('\n').count();
        self.at = next;
    }

    fn sees(&self, sign: &str) -> bool {
        if sign.starts_with(is_in_word) {
            self.rest()
                .strip_prefix(sign)
                .is_some_and(|after| !after.starts_with(is_in_word))
        } else {
            self.rest().starts_with(sign)
        }
    }

    fn sees_wrong_unequal(&self) -> bool {
        self.sees("!=") || self.sees("\\=")
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.sees(sign);
        if is_there {
            self.advance(sign.len());
        }
        is_there
    }

    fn expect(&mut self, sign: &str, wanted: &str) -> Parsed<()> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err(self.expected(wanted))
        }
    }

    fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest
            .find(|letter| !is_in_word(letter))
            .unwrap_or(rest.len())]
    }

    /// `name`, `.name` or `library.name`, or nothing.
    fn dotted_name(&self) -> &'a str {
        let rest = self.rest();
        let mut after = rest;
        if after.starts_with(starts_name) {
            after = after.trim_start_matches(is_in_word);
        }
        while let Some(part) = after
            .strip_prefix('.')
            .filter(|it| it.starts_with(starts_name))
        {
            after = part.trim_start_matches(is_in_word);
        }
        &rest[..rest.len() - after.len()]
    }

    fn shared(&mut self, name: &'a str) -> Arc<str> {
        self.names
            .entry(name)
            .or_insert_with(|| name.into())
            .clone()
    }

    fn variable(&mut self, name: &'a str) -> Term {
        let fresh = self.variable_count;
        let slot = if name == "_" {
            fresh
        } else {
            *self.variables.entry(name).or_insert(fresh)
        };
        self.variable_count += usize::from(slot == fresh);
        Term(Node::Variable(slot))
    }

    fn number(&mut self) -> Parsed<Term> {
        let rest = self.rest();
        let digit = |letter: char| letter.is_ascii_digit();
        let mut after = rest.trim_start_matches(digit);
        for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let mut parts = marks.iter().filter_map(|mark| after.strip_prefix(mark));
            if let Some(part) = parts.find(|part| part.starts_with(digit)) {
                after = part.trim_start_matches(digit);
            }
        }
        let digits = &rest[..rest.len() - after.len()];
        let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or_else(|| self.error(self.at, "this number is too large"))?;
        self.advance(digits.len());
        Ok(Term::number(value))
    }

    fn quoted(&mut self, quote: char) -> Parsed<String> {
        let mut text = String::new();
        let mut letters = self.rest()[1..].chars();
        loop {
            text.push(match letters.next() {
                None | Some('\n') => {
                    return Err(self.error(
                        self.at,
                        format_args!("this {quote} is not closed on its line"),
                    ));
                }
                Some(letter) if letter == quote => break,
                Some('\\') => {
                    let at = self.text.len() - letters.as_str().len() - 1;
                    escaped(&mut letters).ok_or_else(|| {
                        self.error(at, r"unknown escape; write \\ for a backslash")
                    })?
                }
                Some(letter) => letter,
            });
        }
        self.advance(self.rest().len() - letters.as_str().len());
        Ok(text)
    }

    /// Runs a rule of the grammar that may lead back to itself.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    fn too_deep(&self) -> Box<Error> {
        self.error(self.at, format_args!("nested more than {NESTING} deep"))
    }

    fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            line: self.line,
        }
    }

    fn expected(&self, wanted: &str) -> Box<Error> {
        let word = [self.dotted_name(), self.word()]
            .into_iter()
            .find(|word| !word.is_empty());
        let left_out = [
            ("::", "namespaces"),
            ("|&|", "forks"),
            ("|||", "forks"),
            ("^", "meta-events"),
            ("<:", "goal conditions"),
        ];
        if let Some((_, feature)) = left_out.iter().find(|(sign, _)| self.sees(sign)) {
            return self.error(self.at, format_args!("{feature} are not supported"));
        }
        let found = match (word, self.rest().chars().next()) {
            _ if self.sees("/*") => "a comment that is never closed".into(),
            _ if self.sees_wrong_unequal() => r"an unknown operator; did you mean `\==`?".into(),
            (Some(word), _) => format!("`{}`", shortened(word)),
            (_, Some('“' | '”' | '„' | '‘' | '’')) => {
                "a curly quote; write \" instead".into()
            }
            (_, Some(sign)) if sign.is_ascii_graphic() => format!("`{sign}`"),
            (_, Some(sign)) => format!("`{}`", sign.escape_debug()),
            (_, None) => "the end".into(),
        };
        self.error(self.at, format_args!("expected {wanted}, found {found}"))
    }

    #[cold]
    pub fn error(&self, at: usize, message: impl Display) -> Box<Error> {
        let before = &self.text[..at];
        Box::new(Error {
            file: self.file.to_string(),
            line: before.matches('\n').count() + 1,
            column: before
                .chars()
                .rev()
                .take_while(|letter| *letter != '\n')
                .count()
                + 1,
            message: message.to_string(),
        })
    }
}

fn escaped(letters: &mut std::str::Chars<'_>) -> Option<char> {
    Some(match letters.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'u' => char::from_u32(u32::from_str_radix(&letters.take(4).collect::<String>(), 16).ok()?)?,
        letter @ ('\\' | '"' | '\'') => letter,
        _ => return None,
    })
}
