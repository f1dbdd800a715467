//! A typed walk over a TOML document that knows where it is.
//!
//! Reading never stops at a mistake: the mistake is noted, the caller gets `None` and goes on with a
//! default, so that the owner sees them all at once. Nothing that was read leaves [`read`] unless no
//! mistake was noted.

mod overrides;
mod syntax;
mod table;
mod value;

use std::{cell::RefCell, collections::HashSet, fmt::Display, path::Path, rc::Rc};

use toml::de::DeTable;

pub(crate) use self::{overrides::Overrides, table::Table, value::Value};
use crate::{
    Errors,
    errors::{MOST_MISTAKES, Mistake, Place},
    nearest,
    spelling::listed,
};

struct Document<'a> {
    text: &'a str,
    path: &'a Path,
    overrides: &'a Overrides,
    /// Top-level keys, which are easily written under a heading by mistake: TOML cannot leave a
    /// table.
    top_keys: &'a [&'a str],
    mistakes: RefCell<Vec<Mistake>>,
    /// The byte and the key of each mistake.
    reported: RefCell<HashSet<(Option<usize>, String)>>,
}

/// A key, and where it was written.
#[derive(Clone)]
struct Location<'a> {
    document: &'a Document<'a>,
    key: String,
    origin: Origin<'a>,
    /// The table being read, if this value is inherited from elsewhere in the file.
    inheritor: Option<Rc<str>>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    Byte(usize),
    Variable(&'a str),
}

/// Hands the top-level table of `text` to `build`.
pub(crate) fn read<T>(
    text: &str,
    path: &Path,
    overrides: &Overrides,
    top_keys: &[&str],
    build: impl FnOnce(&Table) -> T,
) -> Result<T, Errors> {
    let root = DeTable::parse(text)
        .map_err(|error| Errors::new(path, vec![syntax::explain(text, &error)]))?;
    let document = Document {
        text,
        path,
        overrides,
        top_keys,
        mistakes: RefCell::default(),
        reported: RefCell::default(),
    };
    let top = Location {
        document: &document,
        key: String::new(),
        origin: Origin::Byte(0),
        inheritor: None,
    };
    let built = Table::walk(top, Some(root.get_ref()), build);
    let mut mistakes = document.mistakes.take();
    mistakes.extend(document.overrides.unused());
    if mistakes.is_empty() {
        Ok(built)
    } else {
        Err(Errors::new(path, mistakes))
    }
}

impl Location<'_> {
    /// Whether to drop a mistake: the list is full, or this inherited value was refused already.
    fn is_muted(&self) -> bool {
        self.document.mistakes.borrow().len() >= MOST_MISTAKES
            || (self.inheritor.is_some()
                && self.document.reported.borrow().contains(&self.identity()))
    }

    fn identity(&self) -> (Option<usize>, String) {
        let byte = match self.origin {
            Origin::Byte(offset) => Some(offset),
            Origin::Variable(_) => None,
        };
        (byte, self.key.clone())
    }

    fn refuse(&self, message: impl Display) {
        if self.is_muted() {
            return;
        }
        let place = match self.origin {
            Origin::Byte(offset) => Place::of_byte(self.document.text.as_bytes(), offset),
            Origin::Variable(name) => Place::Variable(name.into()),
        };
        let mistake = Mistake {
            place,
            key: self.key.clone(),
            message: match &self.inheritor {
                Some(table) => format!("for {table}, {message}"),
                None => message.to_string(),
            },
        };
        self.document.reported.borrow_mut().insert(self.identity());
        self.document.mistakes.borrow_mut().push(mistake);
    }

    /// Refuses `word`, and offers the nearest of `names`, or else all of them.
    fn refuse_name<'n>(
        &self,
        problem: impl Display,
        word: &str,
        names: impl Iterator<Item = &'n str> + Clone,
    ) {
        if self.is_muted() {
            return;
        }
        match (nearest(word, names.clone()), listed(names, 20)) {
            (Some(name), _) => self.refuse(format!("{problem}; did you mean `{name}`?")),
            (None, all) if all.is_empty() => self.refuse(problem),
            (None, all) => self.refuse(format!("{problem}; choose from {all}")),
        }
    }
}
