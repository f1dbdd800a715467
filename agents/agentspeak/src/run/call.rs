//! A goal or event on the engine's stack, and how values get in and out of it.

use std::fmt;
use std::rc::Rc;

use bdi::Intention;

use super::Run;
use crate::Term;
use crate::fault::Outcome;
use crate::mind::Mind;
use crate::query::Renaming;
use crate::term::{Kind, Node};

/// Of the goals that tail calls replaced, this many are always remembered.
const RECENT_CALLERS: usize = 16;

/// Past this many goals of different names, a tail call uses stack like any other call.
const MOST_CALLERS: usize = 64;

/// The values of the caller's variables, as a list, if it left any open.
pub(super) type Answer = Option<Term>;

#[derive(Clone, PartialEq)]
pub(super) struct Aim {
    pub kind: Kind,
    pub literal: Term,
    /// What to hand back. It shares its variables with the literal.
    pub answer: Answer,
    /// The call's failure plan has already run.
    pub is_recovering: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Call {
    pub(super) aim: Aim,
    /// The goals whose place it took, outermost first. They are still intended, and their failure
    /// plans still apply.
    replaced: Option<Rc<[Aim]>>,
    /// A plan waits for it, and will hear of its failure.
    pub(super) is_awaited: bool,
}

impl bdi::Goal for Call {
    type Output = Answer;
}

impl Aim {
    pub fn variables(&self) -> usize {
        self.literal
            .variables()
            .max(self.answer.as_ref().map_or(0, Term::variables))
    }

    fn is_like(&self, other: &Self) -> bool {
        let literals = self.literal.as_literal().zip(other.literal.as_literal());
        self.kind == other.kind && literals.is_some_and(|(a, b)| a.is_like(b))
    }
}

impl Call {
    /// A call that returns no bindings. The literal has variables of its own.
    pub fn new(kind: Kind, literal: Term) -> Self {
        Self {
            aim: Aim {
                kind,
                literal,
                answer: None,
                is_recovering: false,
            },
            replaced: None,
            is_awaited: false,
        }
    }

    /// A call that a plan waits for.
    pub(super) fn asking(kind: Kind, literal: Term, answer: Answer) -> Self {
        let mut call = Self::new(kind, literal);
        (call.aim.answer, call.is_awaited) = (answer, true);
        call
    }

    fn replaced(&self) -> &[Aim] {
        self.replaced.as_deref().unwrap_or_default()
    }

    pub fn replaced_goals(&self) -> impl Iterator<Item = &Term> {
        self.replaced()
            .iter()
            .filter(|it| it.kind == Kind::Achieve)
            .map(|it| &it.literal)
    }

    /// The `!` goals of an intention, outermost first.
    pub fn goals_of(intention: &Intention) -> impl Iterator<Item = &Term> {
        let calls = intention
            .goals
            .iter()
            .filter_map(|it| it.downcast_ref::<Self>());
        calls.flat_map(|call| {
            call.replaced_goals()
                .chain((call.aim.kind == Kind::Achieve).then_some(&call.aim.literal))
        })
    }

    /// The goal that this call replaced last.
    pub(super) fn caller(&self) -> Option<Self> {
        let (aim, earlier) = self.replaced().split_last()?;
        Some(Self {
            aim: aim.clone(),
            replaced: Some(earlier.into()),
            is_awaited: self.is_awaited,
        })
    }

    pub(super) fn may_recover(&self, mind: &Mind) -> bool {
        let has_plan = |aim: &Aim| {
            aim.kind
                .failure()
                .is_some_and(|kind| mind.program.0.plans.any_about(kind, &aim.literal))
        };
        self.replaced().iter().chain([&self.aim]).any(has_plan)
    }

    /// As in Jason, a goal that tail-calls itself is forgotten, as are a long cycle's older rounds.
    fn take_place_of(&mut self, old: &Self) {
        self.is_awaited = old.is_awaited;
        if old.aim.kind.failure().is_none() || old.aim.is_like(&self.aim) {
            return self.replaced.clone_from(&old.replaced);
        }
        let mut all = old.replaced().to_vec();
        all.push(old.aim.clone());
        if all.len() > RECENT_CALLERS
            && let Some(repeat) = all[..all.len() - 1]
                .iter()
                .rposition(|it| it.is_like(&old.aim))
        {
            all.remove(repeat);
        }
        self.replaced = Some(all.into());
    }
}

impl Run<'_> {
    pub(super) fn may_give_up_frame(&self) -> bool {
        !self.is_outermost_atomic && self.call.replaced().len() < MOST_CALLERS
    }

    /// A call for a resolved literal, and the variables here that its answer is for.
    pub(super) fn call_for(&mut self, kind: Kind, literal: Term) -> Outcome<(Call, Term)> {
        if literal.is_ground() {
            return Ok((Call::asking(kind, literal, None), Term::NIL));
        }
        let mut renaming = Renaming::default();
        let literal = self.query().renamed(literal, &mut renaming)?;
        let answer =
            Term::list((0..renaming.originals.len()).map(|slot| Term(Node::Variable(slot))));
        Ok((
            Call::asking(kind, literal, Some(answer)),
            Term::list(renaming.originals),
        ))
    }

    /// A call that takes this one's place, and so answers this one's caller.
    pub(super) fn tail_call_for(&mut self, kind: Kind, literal: Term) -> Outcome<Call> {
        let (old, base, mut renaming) = (self.call, self.call_base, Renaming::default());
        let mut query = self.query();
        let mut call = Call::new(kind, query.renamed(literal, &mut renaming)?);
        if let Some(answer) = &old.aim.answer {
            let answer = query.resolve(answer, base)?;
            call.aim.answer = Some(query.renamed(answer, &mut renaming)?);
        }
        call.take_place_of(old);
        Ok(call)
    }

    pub(super) fn answer(&mut self) -> Outcome<Answer> {
        let (answer, base) = (self.call.aim.answer.as_ref(), self.call_base);
        answer
            .map(|answer| self.query().export(answer, base))
            .transpose()
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.aim.kind.sign(),
            self.aim.literal.bare().brief()
        )
    }
}
