//! The types of field that a grid is made of.

use std::fmt;
use std::rc::Rc;

use super::Place;

type Consequence<S> = Rc<dyn Fn(&mut S) -> Outcome<S>>;
type Annotation<S> = Rc<dyn Fn(Place, Option<&S>) -> String>;

/// What comes of a step towards a field.
#[derive(Debug)]
pub enum Outcome<S> {
    /// The walker moves onto it.
    Enter,
    /// The walker stays where it was.
    Block,
    /// The walker moves onto it, and it turns into this field.
    Become(Field<S>),
}

/// A type of field: its look, consequence and annotation. `S` is the state of a walker.
#[derive(Clone)]
pub struct Field<S> {
    pub(super) look: char,
    pub(super) consequence: Consequence<S>,
    pub(super) annotation: Annotation<S>,
}

impl<S> Field<S> {
    /// Open ground. `look` stands for it in the map, in drawings and in what agents see.
    pub fn new(look: char) -> Self {
        Self {
            look,
            consequence: Rc::new(|_| Outcome::Enter),
            annotation: Rc::new(|_, _| String::new()),
        }
    }

    /// Says what a step towards it does to the walker, and how the step ends.
    #[must_use]
    pub fn consequence(mut self, consequence: impl Fn(&mut S) -> Outcome<S> + 'static) -> Self {
        self.consequence = Rc::new(consequence);
        self
    }

    /// Gives it a note in drawings, from its place and the state of whoever stands on it. An empty
    /// note is left out.
    #[must_use]
    pub fn annotation(mut self, note: impl Fn(Place, Option<&S>) -> String + 'static) -> Self {
        self.annotation = Rc::new(note);
        self
    }
}

impl<S> fmt::Debug for Field<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Field").field(&self.look).finish()
    }
}
