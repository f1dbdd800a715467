//! A goal or event on the engine's stack, and how values get in and out of it.

use std::fmt;
use std::rc::Rc;

use bdi::{Intention, Time};

use super::Run;
use super::deadline::Deadline;
use crate::Term;
use crate::beliefs::Adder;
use crate::fault::Outcome;
use crate::memory::{Charge, SMALL_TERM};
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
    pub(super) start: Start,
    /// How many goals of its intention, replaced or not, are below those of this call.
    base: u32,
    pub(super) deadline: Option<Rc<Deadline>>,
    /// For the cells that no plan below it holds.
    charge: Option<Rc<Charge>>,
}

/// How a call came about, which matters until it has a plan.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// By a plan of its own intention.
    Called,
    /// By a last call for a goal of the same name, so it has been intended all along.
    Repeated,
    /// As a new intention. With `is_held` it is initial, or came while an atomic plan ran, so Jason
    /// could not give it a plan at once. With `takes_turn`, the plan that posted it goes on first.
    Posted { is_held: bool, takes_turn: bool },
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
        self.is_for(other.kind, &other.literal)
    }

    pub fn is_for(&self, kind: Kind, literal: &Term) -> bool {
        let literals = self.literal.as_literal().zip(literal.as_literal());
        self.kind == kind && literals.is_some_and(|(a, b)| a.is_like(b))
    }

    fn cells(&self) -> usize {
        self.literal.cells() + self.answer.as_ref().map_or(0, Term::cells)
    }

    /// Leaves out the arguments that it handed on, as they were, to the `next` goal.
    fn cells_beside(&self, next: &Self) -> usize {
        let arguments = self.literal.arguments().iter();
        let pairs = arguments.zip(next.literal.arguments());
        let shared = pairs.filter(|(a, b)| a.address().is_some() && a.address() == b.address());
        self.cells()
            .saturating_sub(shared.map(|(it, _)| it.cells()).sum())
    }
}

impl Mind {
    /// A call for a new intention. The literal has variables of its own.
    #[inline]
    pub fn call(&self, kind: Kind, literal: Term, adder: Adder) -> Outcome<Call> {
        let charge = self.charge(literal.cells(), adder)?;
        let is_held = adder == Adder::Program || self.atomic.get() > 0;
        let start = Start::Posted {
            is_held,
            takes_turn: false,
        };
        Ok(Call::new(kind, literal, start, charge))
    }
}

impl Call {
    #[inline]
    fn new(kind: Kind, literal: Term, start: Start, charge: Option<Rc<Charge>>) -> Self {
        Self {
            aim: Aim {
                kind,
                literal,
                answer: None,
                is_recovering: false,
            },
            replaced: None,
            is_awaited: false,
            start,
            base: 0,
            deadline: None,
            charge,
        }
    }

    /// A call that a plan waits for.
    pub(super) fn asking(kind: Kind, literal: Term, answer: Answer) -> Self {
        let mut call = Self::new(kind, literal, Start::Called, None);
        (call.aim.answer, call.is_awaited) = (answer, true);
        call
    }

    fn replaced(&self) -> &[Aim] {
        self.replaced.as_deref().unwrap_or_default()
    }

    /// The place of its own goal in its intention, counted from the outermost.
    pub(super) fn level(&self) -> u32 {
        self.base + self.replaced().len() as u32
    }

    /// Its `!` goals with their levels, outermost first.
    pub(super) fn goals(&self) -> impl Iterator<Item = (u32, &Term)> {
        let aims = (self.base..).zip(self.replaced().iter().chain([&self.aim]));
        aims.filter_map(|(level, aim)| (aim.kind == Kind::Achieve).then_some((level, &aim.literal)))
    }

    /// The calls of an intention, outermost first.
    pub(super) fn all_in(intention: &Intention) -> impl Iterator<Item = &Self> {
        intention.goals.iter().filter_map(|it| it.downcast_ref())
    }

    /// The goal that this call replaced last.
    pub(super) fn caller(&self) -> Option<Self> {
        let (aim, earlier) = self.replaced().split_last()?;
        Some(Self {
            aim: aim.clone(),
            replaced: Some(earlier.into()),
            ..self.clone()
        })
    }

    fn cells(&self) -> usize {
        let (mut cells, mut next) = (self.aim.cells(), &self.aim);
        for aim in self.replaced().iter().rev() {
            (cells, next) = (cells + aim.cells_beside(next), aim);
        }
        cells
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
        (self.is_awaited, self.base) = (old.is_awaited, old.base);
        self.deadline.clone_from(&old.deadline);
        if old.aim.kind.failure().is_none() {
            return self.replaced.clone_from(&old.replaced);
        }
        if old.aim.is_like(&self.aim) {
            self.start = Start::Repeated;
            return self.replaced.clone_from(&old.replaced);
        }
        let mut all = old.replaced().to_vec();
        all.push(old.aim.clone());
        // The outermost stays, as a deadline may be its own.
        if all.len() > RECENT_CALLERS
            && let Some(repeat @ 1..) = all[..all.len() - 1]
                .iter()
                .rposition(|it| it.is_like(&old.aim))
        {
            all.remove(repeat);
        }
        self.replaced = Some(all.into());
    }
}

impl Run<'_> {
    /// A call for a resolved literal, and the variables here that its answer is for.
    #[inline]
    pub(super) fn call_for(
        &mut self,
        kind: Kind,
        literal: Term,
        until: Option<Time>,
    ) -> Outcome<(Call, Term)> {
        let (mut call, open) = if literal.is_ground() {
            (Call::asking(kind, literal, None), Term::NIL)
        } else {
            let mut renaming = Renaming::default();
            let literal = self.query().renamed(literal, &mut renaming)?;
            let answer =
                Term::list((0..renaming.originals.len()).map(|slot| Term(Node::Variable(slot))));
            (
                Call::asking(kind, literal, Some(answer)),
                Term::list(renaming.originals),
            )
        };
        call.base = self.call.level() + 1;
        call.deadline.clone_from(&self.call.deadline);
        if let Some(until) = until {
            call.end_by(until);
        }
        Ok((call, open))
    }

    pub(super) fn may_give_up_frame(&self, kind: Kind, literal: &Term) -> bool {
        let aim = &self.call.aim;
        // A goal that is tried again takes the lock again, if its plan is atomic.
        let is_retry = || aim.is_recovering && aim.is_for(kind, literal);
        (!self.holds_lock || is_retry()) && self.call.replaced().len() < MOST_CALLERS
    }

    /// A call that takes this one's place, and so answers this one's caller.
    pub(super) fn tail_call_for(&mut self, kind: Kind, literal: Term) -> Outcome<Call> {
        let (old, base, mut renaming) = (self.call, self.call_base, Renaming::default());
        let mut query = self.query();
        let mut call = Call::new(
            kind,
            query.renamed(literal, &mut renaming)?,
            Start::Called,
            None,
        );
        if let Some(answer) = &old.aim.answer {
            let answer = query.resolve(answer, base)?;
            call.aim.answer = Some(query.renamed(answer, &mut renaming)?);
        }
        drop(query);
        call.take_place_of(old);
        let cells = call.cells();
        if cells > SMALL_TERM {
            // It takes over no more than this plan held. The plans below hold the rest.
            let inherited = old.charge.as_ref().map_or(0, |it| it.cells());
            let held = inherited + self.bindings.cells() + self.bindings.leased_cells();
            call.charge = Some(self.mind.charge_in_full(cells.min(held), Adder::Plan)?);
        }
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
