//! Terms: the values of the language, and its formulas.
//!
//! Each term knows its own size and depth, and none is built deeper than [`NESTING`]. So code may
//! recurse into arguments, provided that it loops along lists.

mod form;
mod order;
mod print;

use std::mem;
use std::sync::Arc;

use crate::limits::NESTING;
pub(crate) use form::{Form, Kind, Operator};
pub(crate) use print::JavaDouble;

/// A number, string, list, literal or variable. It is cheap to clone.
///
/// It prints as AgentSpeak, and [`parse`](str::parse) reads that back as data: no sum is worked out
/// and no action is named. With `{:#}` it prints as `.print` shows it.
///
/// ```
/// use agentspeak::Term;
///
/// let reading = Term::literal("temperature", [Term::atom("hall"), Term::number(19.5)]);
/// assert_eq!(reading.to_string(), "temperature(hall,19.5)");
/// assert_eq!("temperature(hall, 19.50)".parse(), Ok(reading));
/// assert!("temperature(hall, 19 + 1)".parse::<Term>().is_err());
/// ```
#[derive(Clone)]
pub struct Term(pub(crate) Node);

#[derive(Clone)]
pub(crate) enum Node {
    Number(f64),
    Text(Arc<str>),
    Variable(usize),
    Nil,
    Cons(Arc<Cons>),
    Literal(Arc<Literal>),
}

pub(crate) struct Cons {
    pub head: Term,
    pub tail: Term,
    shape: Shape,
}

pub(crate) struct Literal {
    pub form: Form,
    pub name: Arc<str>,
    pub arguments: Box<[Term]>,
    /// A list.
    pub annotations: Term,
    shape: Shape,
}

/// What is known of a term without walking it.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    cells: u32,
    /// One more than its highest variable.
    variables: u32,
    depth: u16,
    /// Something in it has yet to be worked out.
    pub is_computed: bool,
}

const BYTES_IN_A_CELL: usize = 16;

impl Shape {
    const LEAF: Self = Self {
        cells: 1,
        variables: 0,
        depth: 0,
        is_computed: false,
    };

    fn of_text(text: &str) -> Self {
        let cells = u32::try_from(1 + text.len() / BYTES_IN_A_CELL).unwrap_or(u32::MAX);
        Self {
            cells,
            ..Self::LEAF
        }
    }

    fn with(self, part: Self, levels_down: u16) -> Self {
        Self {
            cells: self.cells.saturating_add(part.cells),
            variables: self.variables.max(part.variables),
            depth: self.depth.max(part.depth.saturating_add(levels_down)),
            is_computed: self.is_computed || part.is_computed,
        }
    }

    pub fn is_too_deep(self) -> bool {
        usize::from(self.depth) > NESTING
    }
}

/// Making terms. One that is nested too deeply keeps only its outside, and no agent takes it.
impl Term {
    pub(crate) const NIL: Self = Self(Node::Nil);

    /// A number.
    pub fn number(value: f64) -> Self {
        // The sum turns -0 into 0.
        Self(Node::Number(value + 0.0))
    }

    /// A string.
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self(Node::Text(text.into()))
    }

    /// A name alone, such as `hall`. Any text will do: an unusual name prints in single quotes.
    pub fn atom(name: impl Into<Arc<str>>) -> Self {
        Self::literal(name, [])
    }

    /// A name with arguments.
    pub fn literal(name: impl Into<Arc<str>>, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::compound(
            Form::Plain,
            name.into(),
            arguments.into_iter().collect(),
            Self::NIL,
        )
    }

    /// A list.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::list_before(items.into_iter().collect(), Self::NIL)
    }

    /// A variable, for a pattern. Within one term, those with the same number are the same.
    pub fn variable(number: u8) -> Self {
        Self(Node::Variable(number.into()))
    }

    pub(crate) fn list_before(items: Vec<Self>, tail: Self) -> Self {
        items.into_iter().rfold(tail, |tail, head| {
            let shape = tail.shape().with(head.shape(), 1);
            let head = if shape.is_too_deep() { Self::NIL } else { head };
            Self(Node::Cons(Arc::new(Cons { head, tail, shape })))
        })
    }

    pub(crate) fn compound(
        form: Form,
        name: Arc<str>,
        mut arguments: Vec<Self>,
        mut annotations: Self,
    ) -> Self {
        let mut shape = Shape {
            is_computed: form.is_computed(),
            ..Shape::of_text(&name)
        };
        for argument in &arguments {
            shape = shape.with(argument.shape(), 1);
        }
        if !annotations.is_nil() {
            shape = shape.with(annotations.shape(), 1);
        }
        if shape.is_too_deep() {
            arguments.fill(Self::NIL);
            annotations = Self::NIL;
        }
        let arguments = arguments.into();
        Self(Node::Literal(Arc::new(Literal {
            form,
            name,
            arguments,
            annotations,
            shape,
        })))
    }

    /// The same literal with these annotations, sorted and each once.
    pub(crate) fn annotated(&self, annotations: impl IntoIterator<Item = Self>) -> Self {
        let mut annotations: Vec<_> = annotations.into_iter().collect();
        annotations.sort();
        annotations.dedup();
        self.with_annotation_list(Self::list_before(annotations, Self::NIL))
    }

    pub(crate) fn with_annotation_list(&self, list: Self) -> Self {
        match self.as_literal() {
            // A term that was truncated for depth is not rebuilt, as that would hide the
            // truncation.
            Some(it) if it.shape.is_too_deep() => self.clone(),
            Some(it) if !(it.annotations.is_nil() && list.is_nil()) => {
                Self::compound(it.form, it.name.clone(), it.arguments.to_vec(), list)
            }
            _ => self.clone(),
        }
    }

    /// The same literal with `~`, or without.
    pub(crate) fn signed(&self, form: Form) -> Self {
        match self.as_literal() {
            Some(it) if !it.shape.is_too_deep() => Self::compound(
                form,
                it.name.clone(),
                it.arguments.to_vec(),
                it.annotations.clone(),
            ),
            _ => self.clone(),
        }
    }

    pub(crate) fn bare(&self) -> Self {
        self.with_annotation_list(Self::NIL)
    }

    /// With the source in `sources`, a list of one, unless it names a source already.
    pub(crate) fn or_from(mut self, sources: &Self) -> Self {
        // A goal that was just resolved has no other owner, and need not be built again.
        if let Node::Literal(literal) = &mut self.0
            && literal.annotations.is_nil()
            && let Some(literal) = Arc::get_mut(literal)
        {
            literal.shape = literal.shape.with(sources.shape(), 1);
            literal.annotations = sources.clone();
            self
        } else if self.annotations().next().is_none() {
            self.with_annotation_list(sources.clone())
        } else if self.annotations().any(Self::is_source) {
            self
        } else {
            self.annotated(self.annotations().chain(sources.items()).cloned())
        }
    }

    /// With the source in `sources` and no other, whatever it claimed.
    pub(crate) fn only_from(&self, sources: &Self) -> Self {
        if self.annotations().next().is_none() {
            return self.with_annotation_list(sources.clone());
        }
        let others = self.annotations().filter(|it| !it.is_source());
        self.annotated(others.chain(sources.items()).cloned())
    }

    /// As `only_from`, but the sources that it claimed become annotations of the new one.
    pub(crate) fn passed_on_by(&self, sources: &Self) -> Self {
        if self.annotations().next().is_none() {
            return self.with_annotation_list(sources.clone());
        }
        let earlier = || self.annotations().filter(|it| it.is_source()).cloned();
        self.only_from(&Self::list(
            sources.items().map(|it| it.annotated(earlier())),
        ))
    }

    /// `[source(name)]`.
    pub(crate) fn sources(name: &str) -> Self {
        Self::list([Self::literal("source", [Self::atom(name)])])
    }
}

/// Looking inside.
impl Term {
    /// Its value, if it is a number.
    pub fn as_number(&self) -> Option<f64> {
        match self.0 {
            Node::Number(value) => Some(value),
            _ => None,
        }
    }

    /// Its text, if it is a string or a name alone.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Node::Text(text) => Some(text),
            _ => self.name().filter(|_| self.arguments().is_empty()),
        }
    }

    /// Its name, if it is a literal that is not negated.
    pub fn name(&self) -> Option<&str> {
        let literal = self.as_literal()?;
        matches!(literal.form, Form::Plain).then_some(&literal.name)
    }

    /// A literal's arguments. Other terms have none.
    pub fn arguments(&self) -> &[Self] {
        self.as_literal().map_or(&[], |it| &it.arguments)
    }

    /// A literal's annotations. Other terms have none.
    pub fn annotations(&self) -> impl Iterator<Item = &Self> {
        static NONE: Term = Term::NIL;
        self.as_literal()
            .map_or(&NONE, |it| &it.annotations)
            .items()
    }

    /// A list's items. Other terms have none.
    pub fn items(&self) -> impl Iterator<Item = &Self> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let Node::Cons(cons) = &rest.0 else {
                return None;
            };
            rest = &cons.tail;
            Some(&cons.head)
        })
    }

    /// Whether it has no variable in it.
    pub fn is_ground(&self) -> bool {
        self.variables() == 0
    }

    pub(crate) fn into_items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let Node::Cons(cons) = self.0.clone() else {
                return None;
            };
            self = cons.tail.clone();
            Some(cons.head.clone())
        })
    }

    /// What follows a list's last item.
    pub(crate) fn end(&self) -> &Self {
        let mut rest = self;
        while let Node::Cons(cons) = &rest.0 {
            rest = &cons.tail;
        }
        rest
    }

    pub(crate) fn as_literal(&self) -> Option<&Literal> {
        match &self.0 {
            Node::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub(crate) fn form(&self) -> Option<Form> {
        self.as_literal().map(|it| it.form)
    }

    /// Whether it can be a belief or a goal.
    pub(crate) fn is_predicate(&self) -> bool {
        matches!(self.form(), Some(Form::Plain | Form::Negated))
    }

    /// Whether it is `X`, `X[...]` or `~X`.
    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.0, Node::Variable(_)) || matches!(self.form(), Some(Form::Variable))
    }

    pub(crate) fn is_nil(&self) -> bool {
        matches!(self.0, Node::Nil)
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.0, Node::Nil | Node::Cons(_))
    }

    pub(crate) fn is_source(&self) -> bool {
        self.name() == Some("source") && self.arguments().len() == 1
    }

    pub(crate) fn cells(&self) -> usize {
        self.shape().cells as usize
    }

    /// Terms with the same address share their memory.
    pub(crate) fn address(&self) -> Option<usize> {
        match &self.0 {
            Node::Text(it) => Some(Arc::as_ptr(it).addr()),
            Node::Cons(it) => Some(Arc::as_ptr(it).addr()),
            Node::Literal(it) => Some(Arc::as_ptr(it).addr()),
            _ => None,
        }
    }

    pub(crate) fn variables(&self) -> usize {
        self.shape().variables as usize
    }

    /// Whether it means the same under any bindings.
    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        let shape = match &self.0 {
            Node::Variable(_) => return false,
            Node::Cons(cons) => &cons.shape,
            Node::Literal(literal) => &literal.shape,
            _ => return true,
        };
        shape.variables == 0 && !shape.is_computed
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        match &self.0 {
            Node::Number(_) | Node::Nil => Shape::LEAF,
            Node::Text(text) => Shape::of_text(text),
            Node::Variable(slot) => Shape {
                variables: *slot as u32 + 1,
                ..Shape::LEAF
            },
            Node::Cons(cons) => cons.shape,
            Node::Literal(literal) => literal.shape,
        }
    }
}

/// The parser lets equal names share their text, so most need no comparing.
#[inline]
pub(crate) fn is_same_name(a: &Arc<str>, b: &Arc<str>) -> bool {
    Arc::ptr_eq(a, b) || a == b
}

impl Literal {
    pub fn is_negated_variable(&self) -> bool {
        matches!(self.form, Form::Variable) && !self.name.is_empty()
    }

    /// Whether the two have the same sign, name and number of arguments.
    pub fn is_like(&self, other: &Self) -> bool {
        self.arguments.len() == other.arguments.len()
            && self.form.rank() == other.form.rank()
            && is_same_name(&self.name, &other.name)
    }
}

impl Drop for Cons {
    /// Drops in a loop, so that a long list takes no stack.
    fn drop(&mut self) {
        let mut rest = mem::replace(&mut self.tail, Term::NIL);
        while let Node::Cons(cons) = rest.0
            && let Some(mut cons) = Arc::into_inner(cons)
        {
            rest = mem::replace(&mut cons.tail, Term::NIL);
        }
    }
}
