//! Writing terms as Jason does.

use std::fmt::{self, Debug, Display, Formatter, Write};

use super::{Form, Literal, Node, Term};
use crate::syntax::is_plain_name;

/// How much of a term an error message shows.
const BRIEF: usize = 120;

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Node::Text(text) if f.alternate() => f.write_str(text),
            _ => write_term(self, f),
        }
    }
}

impl Debug for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Term {
    /// Short enough for a log, and on one line.
    pub(crate) fn brief(&self) -> String {
        struct Start(String);
        impl Write for Start {
            fn write_str(&mut self, more: &str) -> fmt::Result {
                let fits = more.floor_char_boundary(BRIEF - self.0.len());
                self.0.push_str(&more[..fits]);
                if fits < more.len() {
                    Err(fmt::Error)
                } else {
                    Ok(())
                }
            }
        }
        let mut start = Start(String::new());
        if write!(start, "{self}").is_err() {
            start.0.push_str("...");
        }
        start.0
    }
}

fn write_term(term: &Term, f: &mut Formatter<'_>) -> fmt::Result {
    match &term.0 {
        Node::Number(value) => write_number(*value, f),
        Node::Text(text) if f.alternate() => write!(f, "\"{text}\""),
        Node::Text(text) => write_quoted(text, '"', f),
        Node::Variable(number) => write!(f, "_{number}"),
        Node::Literal(literal) => write_literal(literal, f),
        Node::Nil | Node::Cons(_) => {
            f.write_char('[')?;
            write_each(term.items(), f)?;
            if !term.end().is_nil() {
                f.write_char('|')?;
                write_term(term.end(), f)?;
            }
            f.write_char(']')
        }
    }
}

fn write_literal(literal: &Literal, f: &mut Formatter<'_>) -> fmt::Result {
    let name = &*literal.name;
    match (literal.form, &*literal.arguments) {
        (Form::Variable, [variable]) => {
            f.write_str(name)?;
            write_term(variable, f)?;
        }
        (Form::Event(_), [subject]) => {
            write!(f, "{{ {name}")?;
            write_term(subject, f)?;
            f.write_str(" }")?;
        }
        (Form::Operator(_), [operand]) => {
            f.write_str(if name == "not" { "not (" } else { "(-" })?;
            write_term(operand, f)?;
            f.write_char(')')?;
        }
        (Form::Operator(operator), [left, right]) => {
            let is_tight = operator.is_arithmetic() && !is_word(name);
            let gap = if is_tight { "" } else { " " };
            f.write_char('(')?;
            write_term(left, f)?;
            write!(f, "{gap}{name}{gap}")?;
            write_term(right, f)?;
            f.write_char(')')?;
        }
        (form, arguments) => {
            if matches!(form, Form::Negated) {
                f.write_char('~')?;
            }
            if matches!(form, Form::Plain | Form::Negated) && !f.alternate() && !is_plain_name(name)
            {
                write_quoted(name, '\'', f)?;
            } else {
                f.write_str(name)?;
            }
            if !arguments.is_empty() {
                f.write_char('(')?;
                write_each(arguments.iter(), f)?;
                f.write_char(')')?;
            }
        }
    }
    if literal.annotations.is_nil() {
        return Ok(());
    }
    write_term(&literal.annotations, f)
}

fn is_word(symbol: &str) -> bool {
    symbol.starts_with(char::is_alphabetic)
}

fn write_each<'a>(terms: impl Iterator<Item = &'a Term>, f: &mut Formatter<'_>) -> fmt::Result {
    for (place, term) in terms.enumerate() {
        if place > 0 {
            f.write_char(',')?;
        }
        write_term(term, f)?;
    }
    Ok(())
}

fn write_quoted(text: &str, quote: char, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_char(quote)?;
    for letter in text.chars() {
        match letter {
            '\n' => f.write_str("\\n")?,
            '\r' => f.write_str("\\r")?,
            '\t' => f.write_str("\\t")?,
            _ if letter == quote || letter == '\\' => write!(f, "\\{letter}")?,
            _ if letter.is_control() => write!(f, "\\u{:04x}", u32::from(letter))?,
            _ => f.write_char(letter)?,
        }
    }
    f.write_char(quote)
}

/// Whole numbers bare, and the rest as Java writes a `double`.
fn write_number(value: f64, f: &mut Formatter<'_>) -> fmt::Result {
    if value.fract() == 0.0 && value.abs() < i64::MAX as f64 {
        return write!(f, "{}", value as i64);
    }
    write!(f, "{}", JavaDouble(value))
}

/// Prints as Java writes a `double`.
pub(crate) struct JavaDouble(pub f64);

impl Display for JavaDouble {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let value = self.0;
        if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
            return write!(f, "{value:?}");
        }
        let scientific = format!("{value:E}");
        if scientific.contains('.') {
            f.write_str(&scientific)
        } else {
            f.write_str(&scientific.replace('E', ".0E"))
        }
    }
}
