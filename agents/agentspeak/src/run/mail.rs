//! Sending messages, and asking and answering questions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use bdi::Cx;

use super::waiting::milliseconds;
use super::{Call, Pause, Run, Signal};
use crate::fault::{Fault, Outcome};
use crate::memory::Charge;
use crate::message::{SENDER_BYTES, Thread, each_of};
use crate::mind::Mind;
use crate::term::{Kind, Node};
use crate::{Performative, Speech, StepKind, Term};

/// The questions that plans are waiting on, oldest first.
#[derive(Default)]
pub(crate) struct Questions {
    pub(super) open: RefCell<BTreeMap<u64, Question>>,
    /// Counts questions and replies, to number each.
    count: Cell<u64>,
}

impl Questions {
    pub(super) fn next_number(&self) -> u64 {
        self.count.replace(self.count.get() + 1)
    }
}

/// What an open question is reckoned to hold, besides its content and its addressee's name.
const CELLS_IN_A_QUESTION: usize = 8;

pub(super) struct Question {
    pub to: Rc<str>,
    pub speech: Speech,
    pub reply: Option<Reply>,
}

pub(super) struct Reply {
    pub number: u64,
    pub content: Term,
    pub _charge: Option<Rc<Charge>>,
}

/// The goal of answering another agent.
#[derive(Clone, PartialEq)]
pub(super) struct Asked {
    pub question: Speech,
    pub charge: Option<Rc<Charge>>,
}

impl bdi::Goal for Asked {
    type Output = ();
}

impl fmt::Debug for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.question.fmt(f)
    }
}

/// Closes one `.send`'s questions when its plan goes on, or is dropped.
struct Asking<'a>(&'a Questions, Vec<u64>);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        for number in &self.1 {
            self.0.open.borrow_mut().remove(number);
        }
    }
}

impl Asking<'_> {
    /// Those that have come, in that order.
    fn replies(&self) -> Vec<Term> {
        let open = self.0.open.borrow();
        let mut replies: Vec<_> = (self
            .1
            .iter()
            .filter_map(|number| open.get(number)?.reply.as_ref()))
        .collect();
        replies.sort_by_key(|it| it.number);
        replies.into_iter().map(|it| it.content.clone()).collect()
    }
}

impl Run<'_> {
    pub(super) fn speech(&mut self, performative: &Term, content: &Term) -> Outcome<Speech> {
        let name = performative
            .as_str()
            .ok_or_else(|| Fault::expected("a performative", performative))?;
        let performative = name
            .parse()
            .map_err(|why| Fault::new("wrong_arguments", why))?;
        let mut query = self.query();
        query.spend(content.cells())?;
        let speech = Speech {
            performative,
            content: query.renamed(content.clone(), &mut Default::default())?,
            thread: Thread::None,
        };
        if speech.is_well_formed() {
            Ok(speech)
        } else {
            Err(Fault::expected("a literal to send", content))
        }
    }

    /// With no reply to wait for, it needs no future.
    pub(super) fn send_and_go_on(&mut self, it: &[Term]) -> Outcome {
        let mut query = self.query();
        let (to, performative, content) = (
            query.resolve(&it[0], 0)?,
            query.resolve(&it[1], 0)?,
            query.resolve(&it[2], 0)?,
        );
        drop(query);
        let speech = self.speech(&performative, &content)?;
        let arguments = [to, performative, content];
        self.log_command(StepKind::Message, ".send", &arguments);
        if !arguments[0].is_list() {
            return Ok((self.cx).send(self.address(&arguments[0])?, speech.into_message())?);
        }
        for to in arguments[0].items() {
            self.cx
                .send(self.address(to)?, speech.clone().into_message())?;
        }
        Ok(())
    }

    fn address(&self, to: &Term) -> Outcome<Rc<str>> {
        let name = to
            .as_str()
            .filter(|name| name.len() <= SENDER_BYTES)
            .ok_or_else(|| Fault::expected("an agent's name", to))?;
        let name = if name == "self" { self.cx.name() } else { name };
        let mut last = self.mind.last_recipient.borrow_mut();
        if **last != *name {
            *last = name.into();
        }
        Ok(last.clone())
    }

    pub(super) async fn send(&mut self, it: &[Term]) -> Outcome {
        let speech = self.speech(&it[1], &it[2])?;
        let reply = it.get(3).filter(|_| speech.performative.is_question());
        let deadline = it
            .get(4)
            .map(milliseconds)
            .transpose()?
            .map(|timeout| self.cx.now() + timeout);
        let questions = &self.mind.questions;
        let mut asking = Asking(questions, Vec::new());
        if reply.is_some() {
            let cells = each_of(&it[0]).map(|to| CELLS_IN_A_QUESTION + to.cells());
            self.query().hold(cells.sum());
            self.check_memory()?;
        }
        for to in each_of(&it[0]) {
            let to = self.address(to)?;
            let mut speech = speech.clone();
            if reply.is_some() {
                let number = questions.next_number();
                speech.thread = Thread::Question(number);
                questions.open.borrow_mut().insert(
                    number,
                    Question {
                        to: to.clone(),
                        speech: speech.clone(),
                        reply: None,
                    },
                );
                asking.1.push(number);
            }
            self.cx.send(to, speech.into_message())?;
        }
        let Some(pattern) = reply else { return Ok(()) };
        let _pausing =
            (self.mind.orders).pause(self.cx.intention(), Pause::Waiting(Term::atom("ask")));
        while asking.replies().len() < asking.1.len()
            && self
                .next_signal(deadline, |it| *it == Signal::Reply)
                .await
                .is_some()
        {}
        if self.is_interrupted() {
            return Ok(());
        }
        let mut query = self.query();
        let replies = asking
            .replies()
            .into_iter()
            .map(|reply| query.import(reply));
        let mut replies = replies.collect::<Outcome<Vec<_>>>()?;
        let is_late = replies.len() < asking.1.len();
        let reply = match it[0].is_list() {
            true => Term::list(replies),
            false => replies.pop().unwrap_or_else(|| Term::atom("timeout")),
        };
        let mark = query.bindings.mark();
        if query.give(pattern, &reply)? {
            return Ok(());
        }
        // As in Jason, a time-out fails no plan, whatever reply was wanted.
        if is_late {
            query.bindings.undo(mark);
            return Ok(());
        }
        Err(Fault::new(
            "ask_failed",
            format_args!("the reply {} is not {}", reply.brief(), pattern.brief()),
        ))
    }
}

/// The plan for a question: the beliefs answer it, or else a `+?` plan.
pub(super) async fn answer(cx: &Cx, mind: &Mind, asked: Asked) -> bdi::Result {
    let Speech {
        performative,
        content,
        thread,
    } = asked.question;
    let known = mind.ask(Some(cx), |query| {
        query.fresh(content.variables())?;
        // A variable in the place of the annotations collects those of each belief.
        let asked = match content.is_predicate() && content.annotations().next().is_none() {
            true => content.with_annotation_list(Term(Node::Variable(query.fresh(1)?))),
            false => content.clone(),
        };
        if performative == Performative::AskOne {
            return query
                .holds(&asked, 0)?
                .then(|| query.export(&asked, 0).map(without_own_sources))
                .transpose();
        }
        let most_cells = |cells| mind.limits.admit_memory(cells);
        let answers = (query.answers(&asked, &asked, 0, most_cells)?.into_iter())
            .map(|it| query.import(without_own_sources(it)))
            .collect::<Outcome<Vec<_>>>()?;
        mind.limits
            .admit_cells(answers.iter().map(Term::cells).sum::<usize>() + 1)?;
        query.export(&Term::list(answers), 0).map(Some)
    });
    let mut found = known.clone().ok().flatten();
    if known == Ok(None) && mind.program.0.plans.any_about(Kind::Test, &content) {
        let goal = content.passed_on_by(&Term::sources(&cx.source().to_string()));
        found = cx
            .achieve(Call::asking(Kind::Test, goal, Some(content.clone())))
            .await
            .ok()
            .flatten();
    }
    let (performative, content) = found.map_or((Performative::Untell, content), |found| {
        (Performative::Tell, found)
    });
    cx.reply(
        Speech {
            performative,
            content,
            thread,
        }
        .into_message(),
    )?;
    Ok(known.map(drop)?)
}

/// `source(self)` and `source(percept)` mean nothing to another agent.
fn without_own_sources(answer: Term) -> Term {
    let is_own = |it: &Term| {
        it.is_source() && matches!(it.arguments()[0].as_str(), Some("self" | "percept"))
    };
    answer.annotated(answer.annotations().filter(|it| !is_own(it)).cloned())
}
