//! Plans as they are kept, and finding those that are about an event.

use crate::Term;
use crate::beliefs::{ByName, Name};
use crate::fault::Place;
use crate::library::Command;
use crate::term::Kind;

pub(crate) struct Plan {
    pub kind: Kind,
    pub head: Term,
    pub guard: Option<Term>,
    pub steps: Vec<Step>,
    pub variables: usize,
    pub is_atomic: bool,
}

pub(crate) struct Step {
    pub deed: Deed,
    pub term: Term,
    pub place: Place,
}

/// What a step does with its term. A number is the step to go to.
#[derive(Clone, Copy)]
pub(crate) enum Deed {
    Achieve,
    AlsoAchieve,
    Test,
    Add,
    AddLast,
    /// `++b`, whose event gets an intention of its own.
    AddApart,
    Remove,
    RemoveAll,
    Replace,
    Check,
    Act,
    Command(Command),
    /// Jumps if the term does not hold.
    If(usize),
    Jump(usize),
    /// The term of a `for` is `[Variables, Condition]`; that of a `while` is `[]`.
    EnterLoop,
    /// Binds the variables to the next answer, or leaves the loop.
    For(usize),
    While(usize),
}

impl Plan {
    /// Whether nothing is left to do from this step on.
    pub fn ends_at(&self, mut next: usize) -> bool {
        while let Some(Step {
            deed: Deed::Jump(target),
            ..
        }) = self.steps.get(next)
        {
            next = *target;
        }
        next >= self.steps.len()
    }
}

#[derive(Default)]
pub(crate) struct Plans {
    all: Vec<Plan>,
    by_kind: [Index; Kind::ALL.len()],
}

#[derive(Default)]
struct Index {
    by_name: ByName<Vec<usize>>,
    /// The plans whose trigger is a variable.
    about_anything: Vec<usize>,
}

impl Plans {
    pub fn add(&mut self, plan: Plan) {
        let index = &mut self.by_kind[plan.kind as usize];
        match plan.head.as_literal().filter(|_| plan.head.is_predicate()) {
            Some(head) => index
                .by_name
                .entry(Name::of(head))
                .or_default()
                .push(self.all.len()),
            None => index.about_anything.push(self.all.len()),
        }
        self.all.push(plan);
    }

    /// In the order written.
    pub fn about(&self, kind: Kind, subject: &Term) -> impl Iterator<Item = &Plan> + use<'_> {
        let index = &self.by_kind[kind as usize];
        let named = subject.as_literal().and_then(|it| index.by_name.get(it));
        let (mut named, mut general) = (
            named.map_or(&[][..], Vec::as_slice),
            &index.about_anything[..],
        );
        std::iter::from_fn(move || {
            let is_named_next = general
                .first()
                .is_none_or(|other| named.first().is_some_and(|it| it < other));
            let next = if is_named_next {
                &mut named
            } else {
                &mut general
            };
            Some(&self.all[*next.split_off_first()?])
        })
    }

    /// Leaves out the plans whose trigger is a variable.
    pub fn any_named(&self, kind: Kind, subject: &Term) -> bool {
        let by_name = &self.by_kind[kind as usize].by_name;
        subject
            .as_literal()
            .is_some_and(|it| by_name.contains_key(it))
    }

    pub fn any_about(&self, kind: Kind, subject: &Term) -> bool {
        self.about(kind, subject).next().is_some()
    }
}
