//! Sending and reading messages, and asking and answering questions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use bdi::{Cx, Message, Update};

use super::waiting::milliseconds;
use super::{Call, Run, Signal};
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::message::Thread;
use crate::mind::{Mind, Pick, count_loss};
use crate::term::{Form, Kind};
use crate::{Performative, Speech, Term};

/// The questions that plans are waiting on, oldest first.
#[derive(Default)]
pub(crate) struct Questions {
    open: RefCell<BTreeMap<u64, Question>>,
    asked: Cell<u64>,
}

struct Question {
    to: Rc<str>,
    speech: Speech,
    reply: Option<Term>,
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
        for to in it[0].items().chain((!it[0].is_list()).then_some(&it[0])) {
            let to: Rc<str> = match to
                .as_str()
                .ok_or_else(|| Fault::expected("an agent's name", to))?
            {
                "self" => self.cx.name().into(),
                name => name.into(),
            };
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

impl Mind {
    /// False if the message is not AgentSpeak.
    pub fn read(&self, message: &Message, update: &mut Update<'_>) -> bool {
        let Some(speech) = Speech::of(message) else {
            return false;
        };
        let outcome = self.hear(message.sender().unwrap_or("percept"), speech, update);
        count_loss(outcome, update);
        true
    }

    fn hear(&self, sender: &str, speech: &Speech, update: &mut Update<'_>) -> Outcome {
        self.limits.admit(&speech.content)?;
        let source = Term::sources(sender);
        if speech.performative.is_question() {
            update.achieve(speech.clone());
            return Ok(());
        }
        if self.take_reply(sender, &source, speech) {
            update.raise(Signal::Reply);
            return Ok(());
        }
        // A list can be long, and all its work counts as one step, so it shares one budget.
        self.ask(None, |query| {
            for subject in speech.subjects() {
                let sourced = subject.only_from(&source);
                query.spend(16 + self.beliefs.borrow().held(&sourced).map_or(0, Term::cells))?;
                match speech.performative {
                    Performative::Tell if subject.as_str() == Some("false") => {}
                    Performative::Tell => self.believe(sourced, Adder::Message, update)?,
                    Performative::Signal => self.announce(Kind::Added, sourced, update)?,
                    Performative::Untell => {
                        let pattern = query.import(if subject.form().is_some() {
                            sourced
                        } else {
                            anything(&source)
                        })?;
                        for fact in query.facts(&pattern, Pick::AllAsAsked)? {
                            self.forget(fact, update)?;
                        }
                    }
                    Performative::Achieve => {
                        self.signal(Kind::Achieve, &sourced, update)?;
                        update.achieve(Call::new(Kind::Achieve, sourced));
                    }
                    _ => {
                        // Each looks through every intention.
                        query.spend(self.limits.query_steps / 16)?;
                        self.unachieve(subject.clone(), update);
                    }
                }
            }
            Ok(())
        })
    }

    fn unachieve(&self, pattern: Term, update: &mut Update<'_>) {
        let Some(mind) = self.this.upgrade() else {
            return;
        };
        update.drop_intentions(move |intention| {
            let mut goals = Call::goals_of(intention);
            mind.ask(None, |query| {
                Ok(goals.any(|goal| query.matches(&pattern, goal).unwrap_or(false)))
            })
            .unwrap_or(false)
        });
    }

    /// True if it is a reply, even one that comes too late.
    fn take_reply(&self, sender: &str, source: &Term, speech: &Speech) -> bool {
        let mut open = self.questions.open.borrow_mut();
        let question = match speech.thread {
            Thread::None => return false,
            Thread::Question(number) => open.get_mut(&number),
            Thread::Unknown => open.values_mut().find(|it| {
                &*it.to == sender && it.reply.is_none() && self.fits(speech, &it.speech)
            }),
        };
        let Some(question) = question else {
            return speech.thread != Thread::Unknown;
        };
        question.reply = Some(match speech.performative {
            Performative::Tell if speech.content.is_list() => {
                Term::list(speech.subjects().map(|it| it.only_from(source)))
            }
            Performative::Tell if speech.content.as_str() != Some("false") => {
                speech.content.only_from(source)
            }
            _ => Term::atom("false"),
        });
        true
    }

    fn fits(&self, reply: &Speech, question: &Speech) -> bool {
        let wants_list = question.performative == Performative::AskAll;
        let has_form = match reply.performative {
            Performative::Tell if reply.content.as_str() == Some("false") => return !wants_list,
            Performative::Tell => reply.content.is_list() == wants_list,
            Performative::Untell => !reply.content.is_list(),
            _ => false,
        };
        let asked = question.content.bare();
        has_form
            && self
                .ask(None, |query| {
                    Ok(reply
                        .subjects()
                        .all(|it| query.matches(&asked, it).unwrap_or(false)))
                })
                .unwrap_or(false)
    }
}

/// `_[source(sender)]`.
fn anything(source: &Term) -> Term {
    Term::compound(
        Form::Variable,
        "".into(),
        vec![Term::variable(0)],
        source.clone(),
    )
}
