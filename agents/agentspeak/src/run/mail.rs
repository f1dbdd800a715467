//! Sending messages, and asking and answering questions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use bdi::Cx;

use super::waiting::milliseconds;
use super::{Call, Run, Signal};
use crate::fault::{Fault, Outcome};
use crate::message::{Thread, each_of};
use crate::mind::Mind;
use crate::term::Kind;
use crate::{Performative, Speech, StepKind, Term};

/// The questions that plans are waiting on, oldest first.
#[derive(Default)]
pub(crate) struct Questions {
    pub(super) open: RefCell<BTreeMap<u64, Question>>,
    asked: Cell<u64>,
}

pub(super) struct Question {
    pub to: Rc<str>,
    pub speech: Speech,
    pub reply: Option<Term>,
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
    fn replies(&self) -> Vec<Option<Term>> {
        let open = self.0.open.borrow();
        self.1
            .iter()
            .map(|number| open.get(number)?.reply.clone())
            .collect()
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
        for to in each_of(&arguments[0]) {
            self.cx
                .send(self.address(to)?, speech.clone().into_message())?;
        }
        Ok(())
    }

    fn address(&self, to: &Term) -> Outcome<Rc<str>> {
        let name = to
            .as_str()
            .ok_or_else(|| Fault::expected("an agent's name", to))?;
        Ok(if name == "self" { self.cx.name() } else { name }.into())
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
        for to in each_of(&it[0]) {
            let to = self.address(to)?;
            let mut speech = speech.clone();
            if reply.is_some() {
                let number = questions.asked.replace(questions.asked.get() + 1);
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
        while asking.replies().contains(&None)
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
            .map(|reply| query.import(reply.unwrap_or_else(|| Term::atom("timeout"))));
        let mut replies = replies.collect::<Outcome<Vec<_>>>()?;
        let reply = replies
            .pop_if(|_| !it[0].is_list())
            .unwrap_or_else(|| Term::list(replies));
        if query.give(pattern, &reply)? {
            return Ok(());
        }
        Err(Fault::new(
            "ask_failed",
            format_args!("the reply {} is not {}", reply.brief(), pattern.brief()),
        ))
    }
}

/// The plan for a question: the beliefs answer it, or else a `+?` plan.
pub(super) async fn answer(cx: &Cx, mind: &Mind, question: Speech) -> bdi::Result {
    let Speech {
        performative,
        content,
        thread,
    } = question;
    let known = mind.ask(Some(cx), |query| {
        query.fresh(content.variables())?;
        if performative == Performative::AskOne {
            return query
                .holds(&content, 0)?
                .then(|| query.export(&content, 0))
                .transpose();
        }
        let answers = query.answers(&content, &content, 0, |cells| {
            mind.limits.admit_cells(cells + 1)
        })?;
        let answers = answers
            .into_iter()
            .map(|it| query.import(it))
            .collect::<Outcome<Vec<_>>>()?;
        query.export(&Term::list(answers), 0).map(Some)
    });
    let mut found = known.clone().ok().flatten();
    if known == Ok(None) && mind.program.0.plans.any_about(Kind::Test, &content) {
        let goal = content.only_from(&Term::sources(&cx.source().to_string()));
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
