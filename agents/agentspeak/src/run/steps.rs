//! The steps of a plan's body.

use std::vec;

use super::{Answer, Call, Run, Verdict};
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::library::{Action, Command, Does};
use crate::mind::Pick;
use crate::plan::{Deed, Plan, Step};
use crate::query::Mark;
use crate::step_log::StepKind;
use crate::term::{Form, Kind, Node};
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
enum Then {
    /// The next step, after the other intentions have had a turn.
    Next,
    GoTo(usize),
    /// For a resolved literal.
    Call(Kind, Term),
    Command(Command, Term),
}

impl Run<'_> {
    pub(super) async fn steps(&mut self, plan: &Plan) -> bdi::Result<Answer> {
        let (mut place, mut loops) = (0, Vec::new());
        while let Some(step) = plan.steps.get(place) {
            let at = |fault| located(fault, step);
            self.mind.count_steps(1);
            let then = self.begin(step, place, &mut loops).map_err(at)?;
            self.check_memory().map_err(at)?;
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
                Then::Call(kind, literal) if is_last && self.may_give_up_frame() => {
                    let call = self.tail_call_for(kind, literal).map_err(at)?;
                    return self.cx.continue_with(call).await;
                }
                Then::Call(kind, literal) => {
                    let (call, open) = self.call_for(kind, literal).map_err(at)?;
                    if let Some(answer) = self
                        .cx
                        .achieve(call)
                        .await
                        .map_err(|failure| passed_on(failure, step))?
                    {
                        self.query().unify_apart(&open, &answer).map_err(at)?;
                    }
                    takes_turns = false;
                }
                Then::Command(command, term) => {
                    Box::pin(self.command(command, &term)).await.map_err(at)?;
                }
            }
            if takes_turns {
                self.cx.yield_now().await;
            }
            if self.mind.orders.any_given() {
                Box::pin(self.mind.obey(self.cx)).await?;
            }
        }
        Ok(self.answer()?)
    }

    fn begin(&mut self, step: &Step, place: usize, loops: &mut Vec<Loop>) -> Outcome<Then> {
        let (term, mind, mut cx) = (&step.term, self.mind, self.cx);
        match step.deed {
            Deed::Achieve => {
                let goal = self.subject(term)?;
                mind.signal(Kind::Achieve, &goal, &mut cx)?;
                return Ok(Then::Call(Kind::Achieve, goal));
            }
            Deed::AlsoAchieve => {
                let goal = self.own_copy(term)?;
                mind.signal(Kind::Achieve, &goal, &mut cx)?;
                cx.also_achieve(Call::new(Kind::Achieve, goal))
                    .inspect_err(|_| mind.count_steps(STEPS_IN_A_REFUSED_GOAL))?;
            }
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
    fn subject(&mut self, term: &Term) -> Outcome<Term> {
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
        Ok(Then::Call(Kind::Test, goal.or_from(&self.mind.own)))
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

    fn add(&mut self, term: &Term, adder: Adder) -> Outcome<Then> {
        let fact = self.own_copy(term)?;
        self.add_fact(fact, adder)
    }

    fn add_fact(&mut self, fact: Term, adder: Adder) -> Outcome<Then> {
        let held = self
            .mind
            .beliefs
            .borrow()
            .held(&fact)
            .map_or(0, Term::cells);
        self.query().spend(16 + fact.cells() + held)?;
        let news = self
            .mind
            .beliefs
            .borrow_mut()
            .add(fact, adder, &self.mind.limits)?;
        news.map_or(Ok(Then::Next), |news| self.react(Kind::Added, news))
    }

    fn remove(&mut self, term: &Term) -> Outcome<Then> {
        let pattern = self.subject(term)?;
        let Some(fact) = self.query().facts(&pattern, Pick::First)?.pop() else {
            return Ok(Then::Next);
        };
        self.mind.beliefs.borrow_mut().withdraw(&fact);
        self.react(Kind::Removed, fact)
    }

    fn replace(&mut self, term: &Term) -> Outcome<Then> {
        let fact = self.own_copy(term)?;
        if let Some(literal) = fact.as_literal() {
            let mark = self.bindings.mark();
            let base = self.query().fresh(literal.arguments.len())?;
            let blanks =
                (base..base + literal.arguments.len()).map(|slot| Term(Node::Variable(slot)));
            let sources = Term::list(
                fact.annotations()
                    .filter(|it| it.is_source() && it.is_ground())
                    .cloned(),
            );
            self.forget_each(
                &Term::compound(
                    literal.form,
                    literal.name.clone(),
                    blanks.collect(),
                    sources,
                ),
                Pick::First,
            )?;
            self.bindings.undo(mark);
        }
        self.add_fact(fact, Adder::Plan)
    }

    /// Removes the matching beliefs. Each removal's event gets an intention of its own.
    pub(super) fn forget_each(&mut self, pattern: &Term, pick: Pick) -> Outcome {
        let mut cx = self.cx;
        let facts = self.query().facts(pattern, pick)?;
        facts
            .into_iter()
            .map(|fact| self.mind.forget(fact, &mut cx))
            .fold(Ok(()), Result::and)
    }

    /// The plan for a change of belief runs in this intention.
    fn react(&mut self, kind: Kind, fact: Term) -> Outcome<Then> {
        self.mind.signal(kind, &fact, &mut self.cx)?;
        if !self.mind.program.0.plans.any_about(kind, &fact) {
            return Ok(Then::Next);
        }
        Ok(Then::Call(kind, self.query().import(fact)?))
    }
}

#[cold]
fn located(mut fault: Box<Fault>, step: &Step) -> bdi::Failure {
    fault
        .step
        .get_or_insert_with(|| (step.place.clone(), step.term.clone()));
    fault.into()
}

#[cold]
fn passed_on(failure: bdi::Failure, step: &Step) -> bdi::Failure {
    if failure.detail::<Verdict>().is_some() {
        failure
    } else {
        located(failure.into(), step)
    }
}
