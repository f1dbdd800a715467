//! `.wait` and `.at`.

use std::time::Duration;

use bdi::{Cx, Time};

use super::orders::Pausing;
use super::{Call, Pause, Run, Start};
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::memory::Share;
use crate::mind::Mind;
use crate::query::number;
use crate::term::{Form, Kind, Node};
use crate::{Term, syntax};

/// An event that no plan is about. It only ends waits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Signal {
    Event(Call),
    Reply,
    /// A goal has started, ended, or been given an order.
    GoalsChanged,
}

/// The goal of doing something later.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Timer {
    Raise(Duration, Call),
    /// With an exit status.
    Stop(Duration, u8),
}

impl bdi::Goal for Timer {
    type Output = ();
}

impl Timer {
    pub fn is_for_stopping(&self) -> bool {
        matches!(self, Self::Stop(..))
    }
}

pub(super) async fn ring(mut cx: &Cx, mind: &Mind, timer: Timer) -> bdi::Result {
    let (Timer::Raise(delay, _) | Timer::Stop(delay, _)) = timer;
    cx.sleep(delay).await;
    let call = match timer {
        Timer::Stop(_, status) => return Ok(mind.stop(cx, status)?),
        Timer::Raise(_, call) => call,
    };
    let (kind, subject) = (call.aim.kind, &call.aim.literal);
    mind.signal(kind, subject, Adder::Plan, &mut cx)?;
    match kind {
        // As in Jason, only the event happens: the beliefs stay as they are.
        Kind::Added | Kind::Removed if mind.program.0.plans.any_about(kind, subject) => {
            cx.raise(call)
        }
        Kind::Added | Kind::Removed => Ok(()),
        _ => cx.also_achieve(call),
    }
}

/// Whole milliseconds, so that no loop can ask its host to wake it more often than that.
pub(super) fn milliseconds(term: &Term) -> Outcome<Duration> {
    Ok(Duration::from_millis(number(term)? as u64))
}

/// `"now +3 minutes"`. With no unit, milliseconds.
fn delay(when: &str) -> Option<Duration> {
    let amount = when.trim().strip_prefix("now")?.trim_start();
    let amount = amount
        .strip_prefix('+')
        .or(amount.is_empty().then_some("0"))?
        .trim_start();
    let (count, unit) = amount.split_at(
        amount
            .find(|it: char| !it.is_ascii_digit())
            .unwrap_or(amount.len()),
    );
    let each = match unit.trim() {
        "" | "ms" => 1,
        "s" | "second" | "seconds" => 1000,
        "m" | "minute" | "minutes" => 60_000,
        "h" | "hour" | "hours" => 3_600_000,
        "d" | "day" | "days" => 86_400_000,
        _ => return None,
    };
    Some(Duration::from_millis(
        count.parse::<u64>().ok()?.saturating_mul(each),
    ))
}

impl<'a> Run<'a> {
    /// `{+e}` or `"+e"`.
    fn event(&mut self, term: &Term) -> Outcome<Option<(Kind, Term)>> {
        let term = match &term.0 {
            Node::Text(text) => {
                self.query().spend(text.len())?;
                let event =
                    syntax::event(text).map_err(|why| Fault::new("wrong_arguments", why))?;
                self.query().hold(event.cells());
                self.query().import(event)?
            }
            _ => term.clone(),
        };
        Ok(match (term.form(), term.arguments()) {
            (Some(Form::Event(kind)), [subject]) => Some((kind, subject.clone())),
            _ => None,
        })
    }

    pub(super) fn at(&mut self, when: &Term, event: &Term) -> Outcome {
        let delay = when
            .as_str()
            .and_then(delay)
            .ok_or_else(|| Fault::expected("a time such as \"now +3 m\"", when))?;
        let (kind, subject) = self
            .event(event)?
            .ok_or_else(|| Fault::expected("an event such as {+!g}", event))?;
        let mut call = self
            .mind
            .call(kind, self.own_copy(&subject)?, Adder::Plan)?;
        call.start = Start::Posted {
            is_held: false,
            takes_turn: false,
        };
        Ok(self.cx.also_achieve(Timer::Raise(delay, call))?)
    }

    /// Lets `.suspended` say `wait(Since)[Subject]` of this intention.
    fn pause_for(&self, subject: Option<Term>) -> Pausing<'a> {
        let since = Term::number(self.cx.now().since_start().as_millis() as f64);
        let reason = Term::literal("wait", [since]).annotated(subject.filter(Term::is_ground));
        (self.mind.orders).pause(self.cx.intention(), Pause::Waiting(reason))
    }

    pub(super) async fn wait(&mut self, it: &[Term]) -> Outcome {
        let start = self.cx.now();
        if it[0].as_number().is_some() {
            let until = start + milliseconds(&it[0])?;
            let _pausing = self.pause_for(Some(Term::literal("time", [it[0].clone()])));
            self.check_memory()?;
            self.cx
                .sleep_until(self.call.cut_short(Some(until)).unwrap_or(until))
                .await;
            return Ok(());
        }
        if it[0].is_variable() {
            return Err(Fault::expected("a time, an event or a condition", &it[0]));
        }
        // As in Jason, a time-out below 0 is none.
        let deadline = it
            .get(1)
            .filter(|timeout| timeout.as_number().is_none_or(|it| it > -1.0))
            .map(milliseconds)
            .transpose()?
            .map(|timeout| start + timeout);
        let _listening = Share::new(&self.mind.listeners, 1);
        let came = match self.event(&it[0])? {
            Some((kind, pattern)) => self.wait_for_event(kind, &pattern, deadline).await?,
            None => self.wait_for_condition(&it[0], deadline).await?,
        };
        match it.get(2) {
            Some(elapsed) => {
                let took = Term::number((self.cx.now() - start).as_millis() as f64);
                self.query().give(elapsed, &took).map(drop)
            }
            None if came || self.is_interrupted() => Ok(()),
            None => Err(Fault::new("wait_timeout", "the wait timed out")),
        }
    }

    async fn wait_for_event(
        &mut self,
        kind: Kind,
        pattern: &Term,
        deadline: Option<Time>,
    ) -> Outcome<bool> {
        // The match is made as the event is raised. Were this plan woken to look, it would miss the
        // events that come before its turn.
        let own_pattern = self.query().export(pattern, 0)?;
        self.check_memory()?;
        let _pausing = self.pause_for(Some(pattern.clone()));
        let mind = self.mind.this.clone();
        let matches = move |signal: &Signal| {
            matches!(signal, Signal::Event(event) if event.aim.kind == kind
                && mind.upgrade().is_some_and(|mind| mind.ask(None, |it| it.matches(&own_pattern, &event.aim.literal)).unwrap_or(false)))
        };
        match self.next_signal(deadline, matches).await {
            Some(Signal::Event(event)) => {
                self.query().hold(event.aim.literal.cells());
                self.query().unify_apart(pattern, &event.aim.literal)
            }
            _ => Ok(false),
        }
    }

    async fn wait_for_condition(
        &mut self,
        condition: &Term,
        deadline: Option<Time>,
    ) -> Outcome<bool> {
        let mut has_time = true;
        loop {
            let mut query = self.query();
            if query.holds(condition, 0)? {
                return Ok(true);
            }
            let is_about_goals = query.is_about_goals;
            drop(query);
            if !has_time {
                return Ok(false);
            }
            self.check_memory()?;
            let _pausing = self.pause_for(Some(condition.clone()));
            let _watching = Share::new(&self.mind.goal_watchers, usize::from(is_about_goals));
            let may_matter = move |signal: &Signal| match signal {
                Signal::Event(_) => true,
                Signal::GoalsChanged => is_about_goals,
                Signal::Reply => false,
            };
            has_time = self.next_signal(deadline, may_matter).await.is_some();
        }
    }

    /// `None` at the deadline, or if another plan ends this one's goal.
    pub(super) async fn next_signal(
        &self,
        deadline: Option<Time>,
        matches: impl Fn(&Signal) -> bool + 'static,
    ) -> Option<Signal> {
        if self.is_interrupted() {
            return None;
        }
        let deadline = self.call.cut_short(deadline);
        self.cx
            .wait_for(deadline.map(|deadline| deadline - self.cx.now()), matches)
            .await
            .ok()
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.mind.verdict(self.cx, self.call).is_some()
    }
}
