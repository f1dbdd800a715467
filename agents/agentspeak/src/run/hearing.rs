//! Reading messages.

use bdi::{Message, Update};

use super::deadline::deadline;
use super::mail::{Asked, Reply};
use super::{Call, Signal};
use crate::beliefs::Adder;
use crate::fault::Outcome;
use crate::message::Thread;
use crate::mind::{Mind, Pick, count_loss};
use crate::term::{Form, Kind};
use crate::{Performative, Speech, Term};

impl Mind {
    /// False if the message is not AgentSpeak.
    pub fn read(&self, message: &Message, update: &mut Update<'_>) -> bool {
        let Some(speech) = Speech::of(message) else {
            return false;
        };
        self.unpaid.set(0);
        let outcome = self.hear(message.sender().unwrap_or("percept"), speech, update);
        count_loss(outcome, update);
        if self.unpaid.get() > 0 {
            update.charge(self.unpaid.get());
        }
        true
    }

    fn hear(&self, sender: &str, speech: &Speech, update: &mut Update<'_>) -> Outcome {
        self.limits.admit(&speech.content)?;
        // A message from the host cannot pass for the agent's own, whatever sender it names.
        let is_own = speech.thread != Thread::Unknown && self.name.name() == Some(sender);
        let source = if is_own {
            self.own.clone()
        } else {
            self.source_for(sender)
        };
        if speech.performative.is_question() {
            let charge = self.charge(speech.content.cells(), Adder::Message)?;
            update.achieve(Asked {
                question: speech.clone(),
                charge,
            });
            return Ok(());
        }
        if self.take_reply(sender, &source, speech)? {
            update.raise(Signal::Reply);
            return Ok(());
        }
        // A list can be long, so its items share one budget.
        self.ask(None, |query| {
            for subject in speech.subjects() {
                let sourced = subject.passed_on_by(&source);
                let held = match speech.performative {
                    Performative::Achieve => 0,
                    _ => self.beliefs.borrow().held(&sourced).map_or(0, Term::cells),
                };
                query.spend(16 + held)?;
                match speech.performative {
                    Performative::Tell if subject.as_str() == Some("false") => {}
                    Performative::Tell => self.believe(sourced, Adder::Message, update)?,
                    Performative::Signal => {
                        let notes = sourced.annotations().cloned().chain([Term::atom("signal")]);
                        self.announce(
                            Kind::Added,
                            sourced.annotated(notes),
                            Adder::Message,
                            update,
                        )?;
                    }
                    Performative::Untell => {
                        let pattern = query.import(if subject.form().is_some() {
                            subject.only_from(&source)
                        } else {
                            anything(&source)
                        })?;
                        for fact in query.facts(&pattern, Pick::AllAsAsked)? {
                            self.forget(fact, Adder::Message, update)?;
                        }
                    }
                    Performative::Achieve => {
                        self.signal(Kind::Achieve, &sourced, Adder::Message, update)?;
                        let until = deadline(&sourced, update.beliefs().now())?;
                        let mut call = self.call(Kind::Achieve, sourced, Adder::Message)?;
                        if let Some(until) = until {
                            call.end_by(until);
                        }
                        update.achieve(call);
                    }
                    _ => {
                        // Each `unachieve` scans every intention, so it is charged heavily.
                        query.spend(self.limits.query_steps / 16)?;
                        self.unachieve(subject.clone(), update);
                    }
                }
            }
            Ok(())
        })
    }

    fn source_for(&self, sender: &str) -> Term {
        let mut last = self.last_sender.borrow_mut();
        if last.0 != sender {
            *last = (sender.into(), Term::sources(sender));
        }
        last.1.clone()
    }

    fn unachieve(&self, pattern: Term, update: &mut Update<'_>) {
        let Some(mind) = self.this.upgrade() else {
            return;
        };
        update.drop_intentions(move |intention| {
            let mut goals = Call::all_in(intention).flat_map(Call::goals);
            mind.ask(None, |query| {
                Ok(goals.any(|(_, goal)| query.matches(&pattern, goal).unwrap_or(false)))
            })
            .unwrap_or(false)
        });
    }

    /// True if it is a reply, even one that comes too late.
    fn take_reply(&self, sender: &str, source: &Term, speech: &Speech) -> Outcome<bool> {
        let mut open = self.questions.open.borrow_mut();
        let question = match speech.thread {
            Thread::None => return Ok(false),
            Thread::Question(number) => open.get_mut(&number),
            Thread::Unknown => open.values_mut().find(|it| {
                &*it.to == sender && it.reply.is_none() && self.fits(speech, &it.speech)
            }),
        };
        let Some(question) = question else {
            return Ok(speech.thread != Thread::Unknown);
        };
        let content = match speech.performative {
            Performative::Tell if speech.content.is_list() => {
                Term::list(speech.subjects().map(|it| it.passed_on_by(source)))
            }
            Performative::Tell if speech.content.as_str() != Some("false") => {
                speech.content.passed_on_by(source)
            }
            _ => Term::atom("false"),
        };
        question.reply = Some(Reply {
            number: self.questions.next_number(),
            _charge: self.charge(content.cells(), Adder::Plan)?,
            content,
        });
        Ok(true)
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
