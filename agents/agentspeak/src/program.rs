//! Loading a program, with all that it includes.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::beliefs::Belief;
use crate::limits::{INCLUDES, PROGRAM_BYTES};
use crate::plan::Plans;
use crate::syntax::{Clause, Parsed, Parser};
use crate::{Builder, Error, Term};

/// A program that has been read and checked. It is `Send`, and cheap to clone.
///
/// Two are equal if their texts are, and those of all that they include.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Clauses>);

#[derive(Default)]
pub(crate) struct Clauses {
    pub beliefs: Vec<Belief>,
    pub goals: Vec<Term>,
    pub plans: Plans,
    sources: Vec<Source>,
}

/// A text, and the name that errors in it are reported under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Usually its path.
    pub name: String,
    /// The AgentSpeak.
    pub text: String,
}

impl Program {
    /// Reads a program that includes nothing. `actions` has the name and the number of arguments of
    /// each action that the environment offers; any other is an error.
    pub fn parse(name: &str, text: &str, actions: &[(&str, usize)]) -> Result<Self, Error> {
        Self::load(name, text, actions, |_, _| {
            Err("no file can be included here")
        })
    }

    /// Like [`parse`](Self::parse), but `include` is asked for each `{ include("path") }`. It is
    /// given the name of the text that has the directive, and the path as written.
    pub fn load<E: Display>(
        name: &str,
        text: &str,
        actions: &[(&str, usize)],
        mut include: impl FnMut(&str, &str) -> Result<Source, E>,
    ) -> Result<Self, Error> {
        let mut loader = Loader {
            clauses: Clauses::default(),
            actions,
            include: &mut |from, path| include(from, path).map_err(|why| why.to_string()),
            open: Vec::new(),
        };
        loader
            .read(Source {
                name: name.into(),
                text: text.into(),
            })
            .map_err(|error| *error)?;
        Ok(Self(Arc::new(loader.clauses)))
    }

    /// Starts building an agent that runs this program, and that others reach by `name`.
    pub fn agent(&self, name: &str) -> Builder {
        Builder::new(self.clone(), name)
    }
}

struct Loader<'a> {
    clauses: Clauses,
    actions: &'a [(&'a str, usize)],
    include: &'a mut dyn FnMut(&str, &str) -> Result<Source, String>,
    /// The names of the texts that are being read.
    open: Vec<String>,
}

impl Loader<'_> {
    fn read(&mut self, source: Source) -> Parsed<()> {
        let mut parser = Parser::new(&source.name, &source.text, self.actions);
        let bytes_before: usize = self.clauses.sources.iter().map(|it| it.text.len()).sum();
        if bytes_before + source.text.len() > PROGRAM_BYTES {
            return Err(parser.error(
                0,
                format_args!("the program is longer than {PROGRAM_BYTES} bytes"),
            ));
        }
        self.clauses.sources.push(source.clone());
        self.open.push(source.name.clone());
        while let Some(clause) = parser.clause()? {
            match clause {
                Clause::Belief(belief) => self.clauses.beliefs.push(belief),
                Clause::Goal(goal) => self.clauses.goals.push(goal),
                Clause::Plan(plan) => self.clauses.plans.add(plan),
                Clause::Include(path, at) => {
                    let found = self.find(&source.name, &path);
                    self.read(found.map_err(|why| {
                        parser.error(at, format_args!("cannot include {path:?}: {why}"))
                    })?)?;
                }
            }
        }
        self.open.pop();
        Ok(())
    }

    fn find(&mut self, from: &str, path: &str) -> Result<Source, String> {
        if self.clauses.sources.len() > INCLUDES {
            return Err(format!("there are more than {INCLUDES} includes"));
        }
        let source = (self.include)(from, path)?;
        if self.open.contains(&source.name) {
            return Err("it includes itself".into());
        }
        Ok(source)
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.0.sources == other.0.sources
    }
}

impl Eq for Program {}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.sources.iter().map(|it| &it.name).collect();
        f.debug_tuple("Program").field(&names).finish()
    }
}
