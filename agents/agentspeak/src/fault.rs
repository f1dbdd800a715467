//! Why a formula or a step failed, in the detail that a `-!` plan may ask for.

use std::fmt::{self, Display};
use std::sync::Arc;

use bdi::Failure;

use crate::Term;

pub(crate) type Outcome<T = ()> = Result<T, Box<Fault>>;

const LIMIT: &str = "limit_exceeded";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Fault {
    /// Jason's name for it, as in `error(no_applicable)`.
    id: &'static str,
    message: String,
    /// The innermost step that failed, and its formula.
    pub step: Option<(Place, Term)>,
    /// What `.fail` was given.
    pub given: Vec<Term>,
}

impl Fault {
    /// A step of this size is given to a failure plan as a short text, and not as a term.
    pub const CODE_CELLS: usize = 100;

    #[cold]
    pub fn new(id: &'static str, message: impl Display) -> Box<Self> {
        Box::new(Self {
            id,
            message: message.to_string(),
            step: None,
            given: Vec::new(),
        })
    }

    #[cold]
    pub fn limit(what: &str, limit: usize, unit: &str) -> Box<Self> {
        Self::new(LIMIT, format_args!("{what} {limit} {unit}"))
    }

    #[cold]
    pub fn expected(what: &str, found: &Term) -> Box<Self> {
        let found = if found.is_variable() {
            "an unbound variable".into()
        } else {
            found.brief()
        };
        Self::new(
            "wrong_arguments",
            format_args!("expected {what}, found {found}"),
        )
    }

    /// A limit ends the whole query. Any other fault only makes its own formula false.
    pub fn is_limit(&self) -> bool {
        self.id == LIMIT
    }

    pub fn annotations(&self) -> Vec<Term> {
        let note = |name: &str, value| Term::literal(name, [value]);
        let mut notes = vec![
            note("error", Term::atom(self.id)),
            note("error_msg", Term::text(&*self.message)),
        ];
        if let Some((place, formula)) = &self.step {
            notes.push(note("code_src", Term::text(place.file.clone())));
            notes.push(note("code_line", Term::number(place.line as f64)));
            if formula.is_fixed() && formula.cells() < Self::CODE_CELLS {
                notes.push(note("code", formula.clone()));
            } else {
                notes.push(note("code", Term::text(formula.brief())));
            }
        }
        notes.retain(|note| self.given.iter().all(|given| given.name() != note.name()));
        notes.extend(self.given.iter().cloned());
        notes
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((Place { file, line }, _)) = &self.step {
            write!(f, "{file}:{line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl From<Box<Fault>> for Failure {
    fn from(fault: Box<Fault>) -> Self {
        Self::with(*fault)
    }
}

impl From<Failure> for Box<Fault> {
    fn from(failure: Failure) -> Self {
        if let Some(fault) = failure.detail::<Fault>() {
            return Self::new(fault.clone());
        }
        match failure {
            Failure::Exceeded(_) => Fault::new(LIMIT, failure),
            Failure::TimedOut => Fault::new("wait_timeout", failure),
            _ => Fault::new("unknown", failure),
        }
    }
}
