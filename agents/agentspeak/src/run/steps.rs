//! The steps of a plan's body.

use std::vec;

use bdi::Time;

use super::{Answer, Run, Start, Verdict};
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::library::{Action, Command, Does};
use crate::mind::Pick;
use crate::plan::{Deed, Plan, Step};
use crate::query::Mark;
use crate::step_log::StepKind;
use crate::term::{Form, Kind};
use crate::{Percepts, Term};

/// The charge for a goal refused at the bound on intentions: the agent is likely forking for ever.
const STEPS_IN_A_REFUSED_GOAL: usize = 1000;

type Act = Box<dyn FnMut(&[Term]) -> Result<(), String>>;

/// The environment's actions, which the engine holds as a skill.
#[derive(Default)]
pub(crate) struct Actions(Vec<(String, usize, Act)>);

impl Actions {
    pub fn add(&mut self, name: &str, arity: usize, act: Act) {
        self.0.insert(0, (name.into(), arity, act));
    }

    fn perform(&mut self, action: &Term) -> Result<(), String> {
        let wanted = (action.name(), action.arguments().len());
        let known = self
            .0
            .iter_mut()
            .find(|(name, arity, _)| (Some(name.as_str()), *arity) == wanted);
        known.ok_or("there is no such action")?.2(action.arguments())
    }
}

struct Loop {
    /// Each round starts from here.
    start: Mark,
    before: Mark,
    answers: vec::IntoIter<Term>,
}

/// What is left to do of a step, once all that needs no waiting is done.
pub(super) enum Then {
    /// The next step, after the other intentions have had a turn.
    Next,
    GoTo(usize),
    /// For a resolved literal.
    Call(Kind, Term),
    /// A goal with a deadline of its own.
    CallInTime(Term),
    Command(Command, Term),
}

impl Run<'_> {
    pub(super) async fn steps(&mut self, plan: &Plan) -> bdi::Result<Answer> {
        let (mut place, mut loops) = (0, Vec::new());
        while let Some(step) = plan.steps.get(place) {
            self.mind.count_steps(1);
            let then = self
                .begin(step, place, &mut loops)
                .map_err(|it| self.located(it, step))?;
            self.check_memory().map_err(|it| self.located(it, step))?;
            let is_last = plan.ends_at(place + 1);
            let mut takes_turns = !is_last;
            place += 1;
            match then {
                Then::Next => {}
                Then::GoTo(target) => {
                    (takes_turns, place) = (
                        !matches!(step.deed, Deed::Jump(_) | Deed::EnterLoop),
                        target,
                    )
                }
                Then::Call(kind, literal) if is_last && self.may_give_up_frame(kind, &literal) => {
                    let call = self
                        .tail_call_for(kind, literal)
                        .map_err(|it| self.located(it, step))?;
                    return self.cx.continue_with(call).await;
                }
                Then::Call(kind, literal) => {
                    let (call, open) = self
                        .call_for(kind, literal, None)
                        .map_err(|it| self.located(it, step))?;
                    let outcome = self.cx.achieve(call).await;
                    self.take_answer(outcome, &open, step)?;
                    takes_turns = false;
                }
                Then::CallInTime(goal) => {
                    Box::pin(self.call_in_time(goal, step)).await?;
                    takes_turns = false;
                }
                Then::Command(command, term) => {
                    let outcome = Box::pin(self.command(command, &term)).await;
                    outcome
                        .and_then(|()| self.check_memory())
                        .map_err(|it| self.located(it, step))?;
                }
            }
            if takes_turns {
                self.cx.yield_now().await;
            }
            if self.mind.must_obey(self.call) {
                Box::pin(self.mind.obey(self.cx, self.call)).await?;
            }
        }
        Ok(self.answer()?)
    }

    async fn call_in_time(&mut self, goal: Term, step: &Step) -> bdi::Result {
        let (call, open) = (self.deadline_of(&step.term, &goal))
            .and_then(|until| self.call_for(Kind::Achieve, goal, until))
            .map_err(|it| self.located(it, step))?;
        let outcome = self.cx.achieve(call).await;
        self.take_answer(outcome, &open, step)
    }

    /// Binds the `open` variables to what a sub-goal gave, or passes its failure on.
    #[inline]
    fn take_answer(
        &mut self,
        outcome: bdi::Result<Answer>,
        open: &Term,
        step: &Step,
    ) -> bdi::Result {
        match outcome {
            Ok(None) => Ok(()),
            Ok(Some(answer)) => {
                self.query().hold(answer.cells());
                let bound = self.query().unify_apart(open, &answer);
                bound
                    .and_then(|_| self.check_memory())
                    .map_err(|it| self.located(it, step))
            }
            Err(failure) if failure.detail::<Verdict>().is_some() => Err(failure),
            Err(failure) => Err(self.located(failure.into(), step)),
        }
    }

    #[cold]
    fn located(&mut self, mut fault: Box<Fault>, step: &Step) -> bdi::Failure {
        if fault.step.is_none() {
            let code = self
                .query()
                .as_it_stands(&step.term)
                .ok()
                .filter(|it| it.is_ground() && it.cells() < Fault::CODE_CELLS);
            fault.step = Some((
                step.place.clone(),
                code.unwrap_or_else(|| step.term.clone()),
            ));
        }
        fault.into()
    }

    fn begin(&mut self, step: &Step, place: usize, loops: &mut Vec<Loop>) -> Outcome<Then> {
        let (term, mind, mut cx) = (&step.term, self.mind, self.cx);
        match step.deed {
            Deed::Achieve => {
                let goal = self.subject(term)?;
                mind.signal(Kind::Achieve, &goal, Adder::Plan, &mut cx)?;
                // A deadline that is no earlier than the caller's can change nothing.
                let is_earlier =
                    |until: Time| self.call.cut_short(None).is_none_or(|it| until < it);
                return Ok(match self.deadline_of(term, &goal)? {
                    Some(until) if is_earlier(until) => Then::CallInTime(goal),
                    _ => Then::Call(Kind::Achieve, goal),
                });
            }
            Deed::AlsoAchieve => self.post(term)?,
            Deed::Test => return self.test(term),
            Deed::Add => return self.add(term, Adder::Plan),
            Deed::AddLast => return self.add(term, Adder::PlanAtEnd),
            Deed::AddApart => mind.believe(self.own_copy(term)?, Adder::Plan, &mut cx)?,
            Deed::Remove => return self.remove(term),
            Deed::RemoveAll => {
                let pattern = self.subject(term)?;
                self.forget_each(&pattern, Pick::AllAsAsked)?;
            }
            Deed::Replace => return self.replace(term),
            Deed::Check => self.check(term)?,
            Deed::Act => return self.act(term),
            Deed::Command(Command::Send) if term.arguments().len() == 3 => {
                self.send_and_go_on(term.arguments())?
            }
            Deed::Command(command) => return Ok(Then::Command(command, term.clone())),
            Deed::If(otherwise) => {
                return Ok(Then::GoTo(if self.query().holds(term, 0)? {
                    place + 1
                } else {
                    otherwise
                }));
            }
            Deed::Jump(target) => return Ok(Then::GoTo(target)),
            Deed::EnterLoop => {
                loops.push(self.enter_loop(term)?);
                return Ok(Then::GoTo(place + 1));
            }
            Deed::For(exit) | Deed::While(exit) => {
                return Ok(Then::GoTo(if self.next_round(step, loops)? {
                    place + 1
                } else {
                    exit
                }));
            }
        }
        Ok(Then::Next)
    }

    fn post(&mut self, term: &Term) -> Outcome {
        let (goal, mind, mut cx) = (self.own_copy(term)?, self.mind, self.cx);
        let until = self.deadline_of(term, &goal)?;
        mind.signal(Kind::Achieve, &goal, Adder::Plan, &mut cx)?;
        let posted = mind
            .call(Kind::Achieve, goal, Adder::Plan)
            .and_then(|mut call| {
                if let Start::Posted { takes_turn, .. } = &mut call.start {
                    *takes_turn = true;
                }
                if let Some(until) = until {
                    call.end_by(until);
                }
                Ok(cx.also_achieve(call)?)
            });
        posted.inspect_err(|_| mind.count_steps(STEPS_IN_A_REFUSED_GOAL))
    }

    fn enter_loop(&mut self, heading: &Term) -> Outcome<Loop> {
        let (before, limits, mut parts) = (self.bindings.mark(), self.mind.limits, heading.items());
        let answers = match parts.next().zip(parts.next()) {
            Some((variables, condition)) => {
                self.query()
                    .answers(variables, condition, 0, |cells| limits.admit_memory(cells))?
            }
            None => Vec::new(),
        };
        Ok(Loop {
            start: self.bindings.mark(),
            before,
            answers: answers.into_iter(),
        })
    }

    fn next_round(&mut self, step: &Step, loops: &mut Vec<Loop>) -> Outcome<bool> {
        let Some(current) = loops.last_mut() else {
            return Ok(false);
        };
        self.bindings.undo(current.start);
        let goes_on = match (step.deed, current.answers.next()) {
            (Deed::While(_), _) => self.query().holds(&step.term, 0)?,
            (_, Some(answer)) => self
                .query()
                .unify_apart(&step.term, &answer)
                .map(|_| true)?,
            _ => false,
        };
        if !goes_on {
            self.bindings.undo(current.before);
            loops.pop();
        }
        Ok(goes_on)
    }

    /// The belief or goal of a step, resolved, and with a source.
    pub(super) fn subject(&mut self, term: &Term) -> Outcome<Term> {
        let subject = self.query().resolve(term, 0)?;
        if !subject.is_predicate()
            && subject
                .form()
                .is_none_or(|form| !matches!(form, Form::Variable))
        {
            return Err(Fault::expected("a belief or a goal", &subject));
        }
        Ok(subject.or_from(&self.mind.own))
    }

    /// The same, with variables of its own.
    pub(super) fn own_copy(&mut self, term: &Term) -> Outcome<Term> {
        let subject = self.subject(term)?;
        self.query().renamed(subject, &mut Default::default())
    }

    fn check(&mut self, formula: &Term) -> Outcome {
        let mut query = self.query();
        if query.holds(formula, 0)? {
            return Ok(());
        }
        let id = if matches!(formula.form(), Some(Form::Action(_))) {
            "ia_failed"
        } else {
            "constraint_failed"
        };
        Err(query.complaint.take().unwrap_or_else(|| {
            let shown = query
                .resolve(formula, 0)
                .unwrap_or_else(|_| formula.clone());
            Fault::new(id, format_args!("{} is false", shown.brief()))
        }))
    }

    fn test(&mut self, formula: &Term) -> Outcome<Then> {
        if self.query().holds(formula, 0)? {
            return Ok(Then::Next);
        }
        let goal = self.query().resolve(formula, 0)?;
        if !goal.is_predicate() || !self.mind.program.0.plans.any_about(Kind::Test, &goal) {
            return Err(super::no_plan(self.mind, Kind::Test, &goal));
        }
        let goal = goal.or_from(&self.mind.own);
        if self.mind.listeners.get() > 0 {
            let shown = self.own_copy(&goal)?;
            (self.mind).signal(Kind::Test, &shown, Adder::Plan, &mut self.cx)?;
        }
        Ok(Then::Call(Kind::Test, goal))
    }

    fn act(&mut self, term: &Term) -> Outcome<Then> {
        let action = if term.is_fixed() {
            term.clone()
        } else {
            self.query().resolve(term, 0)?
        };
        match action.form() {
            Some(Form::Action(&Action {
                does: Does::Command(command),
                ..
            })) => return Ok(Then::Command(command, action)),
            Some(form)
                if form.is_formula() || matches!(action.as_str(), Some("true" | "false")) =>
            {
                self.check(&action)?
            }
            _ => {
                let mut cx = self.cx;
                (self.mind.step_log).record(StepKind::Action, || (cx.now(), action.brief()));
                let done = cx.act(&action, |actions: &mut Actions| actions.perform(&action))?;
                if !self.mind.host.sensors.borrow().is_empty() {
                    self.mind.perceive(&Percepts::new(), &mut cx)?;
                }
                done.map_err(|why| {
                    Fault::new("action_failed", format_args!("{}: {why}", action.brief()))
                })?;
            }
        }
        Ok(Then::Next)
    }
}
