//! Proving formulas by depth-first search. Its stacks are on the heap, so rules may recurse deeply.

use std::iter::Peekable;

use super::{Mark, Query};
use crate::Term;
use crate::beliefs::{Belief, Beliefs};
use crate::fault::{Fault, Outcome};
use crate::library::{Answers, Command, Does};
use crate::memory::SMALL_TERM;
use crate::term::{Form, Literal, Node, Operator};

/// A search within a search, as in `.findall`, takes as much native stack as this many terms.
const LEVELS_IN_A_SEARCH: usize = 8;

#[derive(Clone)]
enum Task {
    Prove(Term, usize),
    /// Finds each annotation of one list in another, in every way.
    Annotations(Term, usize, Term, usize),
    /// What follows a `not` was proved: drops all but this many choices, and fails.
    Refute(usize),
}

/// The place in `Search::tasks` of what is to be done next.
type Next = Option<usize>;

enum Alternatives<'b> {
    /// Goes straight on, as after the left side of `|` or the inside of a `not` has failed.
    Proceed,
    Beliefs(
        Term,
        usize,
        Peekable<Box<dyn Iterator<Item = &'b Belief> + 'b>>,
    ),
    Values(Term, usize, Box<dyn Iterator<Item = Term>>, usize),
}

struct Choice<'b> {
    alternatives: Alternatives<'b>,
    next: Next,
    mark: Mark,
    tasks: usize,
}

struct Search<'q, 'a, 'b> {
    query: &'q mut Query<'a>,
    beliefs: &'b Beliefs,
    tasks: Vec<(Task, Next)>,
    next: Next,
    choices: Vec<Choice<'b>>,
}

impl Query<'_> {
    /// Keeps the bindings of the first answer, if there is one.
    pub fn holds(&mut self, formula: &Term, base: usize) -> Outcome<bool> {
        let mark = self.bindings.mark();
        let holds = if needs_no_search(formula) {
            self.compare(formula, base)?
        } else {
            self.search(formula, base, &mut |_| Ok(true))?
        };
        if !holds {
            self.bindings.undo(mark);
        }
        Ok(holds)
    }

    /// `template` for each answer, with variables of its own. `admit` is asked about their cells.
    pub fn answers(
        &mut self,
        template: &Term,
        formula: &Term,
        base: usize,
        admit: impl Fn(usize) -> Outcome,
    ) -> Outcome<Vec<Term>> {
        let (mut answers, mut cells) = (Vec::new(), 0);
        self.each_answer(formula, base, |query| {
            let answer = query.export(template, base)?;
            cells += answer.cells();
            answers.push(answer);
            admit(cells)
        })?;
        self.keep(cells)?;
        Ok(answers)
    }

    pub fn count(&mut self, formula: &Term, base: usize) -> Outcome<f64> {
        let mut count = 0.0;
        self.each_answer(formula, base, |_| {
            count += 1.0;
            Ok(())
        })?;
        Ok(count)
    }

    fn each_answer(
        &mut self,
        formula: &Term,
        base: usize,
        mut note: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let mark = self.bindings.mark();
        let outcome = self.search(formula, base, &mut |query| note(query).map(|()| false));
        self.bindings.undo(mark);
        outcome.map(drop)
    }

    /// Goes on until `is_enough` says so of an answer, and tells whether it did.
    fn search(
        &mut self,
        formula: &Term,
        base: usize,
        is_enough: &mut dyn FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let beliefs = self.mind.beliefs.borrow();
        // `=` may have led here through `.count`, and its occurs check must not apply to rules.
        let refused_cycles = std::mem::take(&mut self.refuses_cycles);
        let found = self.deeper(LEVELS_IN_A_SEARCH, |query| {
            let mut search = Search {
                query,
                beliefs: &beliefs,
                tasks: Vec::new(),
                next: None,
                choices: Vec::new(),
            };
            search.push(Task::Prove(formula.clone(), base));
            loop {
                let goes_on = match search.next {
                    Some(place) => search.perform(place)?,
                    None if is_enough(search.query)? => return Ok(true),
                    None => false,
                };
                if !goes_on && !search.backtrack()? {
                    return Ok(false);
                }
            }
        });
        self.refuses_cycles = refused_cycles;
        found
    }

    /// The fast path for the commonest plan guards, which never backtrack.
    fn compare(&mut self, formula: &Term, base: usize) -> Outcome<bool> {
        match (formula.form(), formula.arguments()) {
            (Some(Form::Operator(Operator::And)), [left, right]) => {
                Ok(self.compare(left, base)? && self.compare(right, base)?)
            }
            (Some(Form::Operator(Operator::Or)), [left, right]) => {
                Ok(self.holds(left, base)? || self.compare(right, base)?)
            }
            (Some(Form::Operator(operator)), operands) => {
                let outcome = self.relate(operator, operands, base);
                self.false_if_wrong(outcome)
            }
            _ => Ok(false),
        }
    }

    pub fn false_if_wrong(&mut self, outcome: Outcome<bool>) -> Outcome<bool> {
        match outcome {
            Err(fault) if !fault.is_limit() => {
                self.complaint = Some(fault);
                // Building the error's text also costs steps.
                self.spend(16).map(|()| false)
            }
            _ => outcome,
        }
    }
}

fn needs_no_search(formula: &Term) -> bool {
    match formula.form() {
        Some(Form::Operator(Operator::Or)) => formula.arguments().iter().all(needs_no_search),
        _ => is_comparisons(formula),
    }
}

fn is_comparisons(formula: &Term) -> bool {
    match formula.form() {
        Some(Form::Operator(Operator::And)) => formula.arguments().iter().all(is_comparisons),
        Some(Form::Operator(operator)) => operator.is_relation(),
        _ => false,
    }
}

impl<'b> Search<'_, '_, 'b> {
    fn push(&mut self, task: Task) {
        self.tasks.push((task, self.next));
        self.next = Some(self.tasks.len() - 1);
    }

    fn offer(&mut self, alternatives: Alternatives<'b>) {
        let (mark, tasks) = (self.query.bindings.mark(), self.tasks.len());
        self.choices.push(Choice {
            alternatives,
            next: self.next,
            mark,
            tasks,
        });
    }

    /// False to backtrack, which is also how new alternatives are first tried.
    fn perform(&mut self, place: usize) -> Outcome<bool> {
        self.query.spend(2)?;
        let cells = self.tasks.len() + 2 * self.choices.len() + self.query.bindings.cells();
        self.query.mind.limits.admit_memory(cells)?;
        let (task, next) = self.tasks[place].clone();
        self.next = next;
        let outcome = match task {
            Task::Prove(formula, base) => self.prove(&formula, base),
            Task::Annotations(wanted, l, held, r) => {
                let Node::Cons(wanted) = &wanted.0 else {
                    return Ok(true);
                };
                self.push(Task::Annotations(wanted.tail.clone(), l, held.clone(), r));
                self.offer(Alternatives::Values(
                    wanted.head.clone(),
                    l,
                    Box::new(held.into_items()),
                    r,
                ));
                Ok(false)
            }
            Task::Refute(choices) => {
                self.choices.truncate(choices);
                Ok(false)
            }
        };
        self.query.false_if_wrong(outcome)
    }

    fn prove(&mut self, formula: &Term, base: usize) -> Outcome<bool> {
        let (formula, base) = self.query.value(formula, base)?;
        match formula.as_literal() {
            Some(literal) if literal.form.is_formula() => self.prove_formula(literal, base),
            _ if formula.name() == Some("true") && formula.arguments().is_empty() => Ok(true),
            _ if formula.is_predicate() || formula.is_variable() => {
                let (pattern, base) = self.query.worked_out(&formula, base)?;
                let candidates = self
                    .beliefs
                    .candidates(&pattern, || self.query.resolve(&pattern, base).ok());
                self.offer(Alternatives::Beliefs(pattern, base, candidates.peekable()));
                Ok(false)
            }
            _ => Err(Fault::expected("a condition", &formula)),
        }
    }

    fn prove_formula(&mut self, formula: &Literal, base: usize) -> Outcome<bool> {
        let task = |part: &Term| Task::Prove(part.clone(), base);
        match (formula.form, &*formula.arguments) {
            (Form::Operator(Operator::And), [left, right]) => {
                self.push(task(right));
                self.push(task(left));
            }
            (Form::Operator(Operator::Or), [left, right]) => {
                let afterwards = self.next;
                self.push(task(right));
                self.offer(Alternatives::Proceed);
                self.next = afterwards;
                self.push(task(left));
            }
            (Form::Operator(Operator::Not), [inner]) => {
                let choices = self.choices.len();
                self.offer(Alternatives::Proceed);
                self.push(Task::Refute(choices));
                self.push(task(inner));
            }
            (Form::Operator(operator), operands) => {
                return self.query.relate(operator, operands, base);
            }
            (Form::Action(action), arguments) => return self.ask(action.does, arguments, base),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn ask(&mut self, does: Does, arguments: &[Term], base: usize) -> Outcome<bool> {
        let query = &mut *self.query;
        let mut resolved = || -> Outcome<_> {
            let arguments = query.resolve_each(arguments, base)?;
            query.spend(arguments.iter().map(Term::cells).sum::<usize>() / 4)?;
            Ok(arguments)
        };
        match does {
            Does::Test(test) => {
                let arguments = resolved()?;
                test(self.query, &arguments)
            }
            Does::Generate(generate) => {
                let arguments = resolved()?;
                let Answers { pattern, values } = generate(self.query, &arguments)?;
                self.offer(Alternatives::Values(pattern, 0, values, 0));
                Ok(false)
            }
            Does::Search(search) => search(self.query, arguments, base),
            Does::Command(Command::Fail) => Ok(false),
            Does::Command(_) => Err(Fault::new(
                "wrong_arguments",
                "an action that waits, sends or changes the agent can only be a step",
            )),
        }
    }

    /// Takes up the latest alternative. False if none is left.
    fn backtrack(&mut self) -> Outcome<bool> {
        while let Some(choice) = self.choices.last_mut() {
            self.query.spend(1)?;
            self.query.bindings.undo(choice.mark);
            self.tasks.truncate(choice.tasks);
            self.next = choice.next;
            let outcome = match &mut choice.alternatives {
                Alternatives::Proceed => Ok(self.choices.pop().is_some()),
                Alternatives::Values(pattern, l, values, r) => match values.next() {
                    Some(value) => {
                        // The value may have been built just now, so it is charged by size.
                        self.query.spend(value.cells() / 4)?;
                        self.query.hold(value.cells());
                        self.query.unify(pattern, *l, &value, *r)
                    }
                    None => Ok(self.choices.pop().is_none()),
                },
                Alternatives::Beliefs(pattern, base, candidates) => {
                    let (pattern, base, belief) = (pattern.clone(), *base, candidates.next());
                    if candidates.peek().is_none() {
                        self.choices.pop();
                    }
                    belief.map_or(Ok(false), |belief| self.try_belief(&pattern, base, belief))
                }
            };
            if self.query.false_if_wrong(outcome)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn try_belief(&mut self, pattern: &Term, l: usize, belief: &Belief) -> Outcome<bool> {
        let r = self.query.fresh(belief.variables())?;
        if !self.query.unify_bare(pattern, l, &belief.head, r)? {
            return Ok(false);
        }
        match &belief.body {
            Some(body) => self.push(Task::Prove(body.clone(), r)),
            None if belief.head.cells() <= SMALL_TERM => self.query.hold(belief.head.cells()),
            None => self.query.lease(&belief.head)?,
        }
        if let (
            Some(Literal {
                annotations: wanted,
                ..
            }),
            Some(head),
        ) = (pattern.as_literal(), belief.head.as_literal())
            && !wanted.is_nil()
        {
            if !wanted.end().is_nil() {
                return self.query.unify_annotations(wanted, l, head, r);
            }
            self.push(Task::Annotations(
                wanted.clone(),
                l,
                head.annotations.clone(),
                r,
            ));
        }
        Ok(true)
    }
}
