//! What is wrong with a house file.

use std::{
    fmt,
    path::{Path, PathBuf},
};

/// More than this many mistakes help nobody.
pub(crate) const MOST_MISTAKES: usize = 50;

/// The mistakes in a house file, in its order. Each shows as one line, `file:line: key: message`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Errors {
    file: PathBuf,
    mistakes: Vec<Mistake>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mistake {
    pub place: Place,
    /// The dotted key, or empty if the mistake concerns no key.
    pub key: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    File,
    Line(usize),
    Variable(String),
}

impl Place {
    pub fn of_byte(text: &[u8], offset: usize) -> Self {
        Self::Line(
            1 + text
                .iter()
                .take(offset)
                .filter(|&&byte| byte == b'\n')
                .count(),
        )
    }
}

impl Errors {
    pub(crate) fn new(file: &Path, mut mistakes: Vec<Mistake>) -> Self {
        mistakes.sort_by(|a, b| a.place.cmp(&b.place));
        Self {
            file: file.into(),
            mistakes,
        }
    }

    /// The first mistake, without its file and line.
    pub(crate) fn first(&self) -> String {
        let first = self.mistakes.first();
        first.map_or_else(String::new, |it| format!("{}: {}", it.key, it.message))
    }

    /// A mistake that keeps the file from being read at all.
    pub(crate) fn unreadable(file: &Path, place: Place, message: impl Into<String>) -> Self {
        Self::new(
            file,
            vec![Mistake {
                place,
                key: String::new(),
                message: message.into(),
            }],
        )
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.display();
        for (index, mistake) in self.mistakes.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            match &mistake.place {
                Place::File => write!(f, "{file}: ")?,
                Place::Line(line) => write!(f, "{file}:{line}: ")?,
                Place::Variable(name) => write!(f, "environment variable {name}: ")?,
            }
            if !mistake.key.is_empty() {
                write!(f, "{}: ", mistake.key)?;
            }
            f.write_str(&mistake.message)?;
        }
        if self.mistakes.len() >= MOST_MISTAKES {
            write!(
                f,
                "\n{file}: stopped looking after {MOST_MISTAKES} mistakes"
            )?;
        }
        Ok(())
    }
}

impl std::error::Error for Errors {}
