//! `.wait` and `.at`.

use std::time::Duration;

use bdi::{Cx, Time};

use super::{Call, Run};
use crate::fault::{Fault, Outcome};
use crate::mind::{Mind, Share};
use crate::query::number;
use crate::term::{Form, Kind, Node};
use crate::{Term, syntax};

/// An event that no plan is about. It only ends waits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Signal {
    Event(Kind, Term),
    Reply,
    Resumed,
}

/// The goal of causing an event later or, with no event, of stopping.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Timer {
    pub delay: Duration,
    pub event: Option<(Kind, Term)>,
}

impl bdi::Goal for Timer {
    type Output = ();
}

pub(super) async fn ring(mut cx: &Cx, mind: &Mind, timer: Timer) -> bdi::Result {
    cx.sleep(timer.delay).await;
    match timer.event {
        None => mind.stop(cx)?,
        // As in Jason, only the event happens: the beliefs stay as they are.
        Some((kind @ (Kind::Added | Kind::Removed), fact)) => mind.announce(kind, fact, &mut cx)?,
        Some((kind, goal)) => {
            mind.signal(kind, &goal, &mut cx)?;
            cx.also_achieve(Call::new(kind, goal))?;
        }
    }
    Ok(())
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

impl Run<'_> {
    /// `{+e}` or `"+e"`.
    fn event(&mut self, term: &Term) -> Outcome<Option<(Kind, Term)>> {
        let term = match &term.0 {
            Node::Text(text) => {
                self.query().spend(text.len())?;
                let event =
                    syntax::event(text).map_err(|why| Fault::new("wrong_arguments", why))?;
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
        Ok(self.cx.also_achieve(Timer {
            delay,
            event: Some((kind, self.own_copy(&subject)?)),
        })?)
    }

    pub(super) async fn wait(&mut self, it: &[Term]) -> Outcome {
        let start = self.cx.now();
        if it[0].as_number().is_some() {
            self.cx.sleep(milliseconds(&it[0])?).await;
            return Ok(());
        }
        if it[0].is_variable() {
            return Err(Fault::expected("a time, an event or a condition", &it[0]));
        }
        let deadline = it
            .get(1)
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
        let mind = self.mind.this.clone();
        let matches = move |signal: &Signal| {
            matches!(signal, Signal::Event(raised, subject) if *raised == kind
                && mind.upgrade().is_some_and(|mind| mind.ask(None, |it| it.matches(&own_pattern, subject)).unwrap_or(false)))
        };
        match self.next_signal(deadline, matches).await {
            Some(Signal::Event(_, subject)) => self.query().unify_apart(pattern, &subject),
            _ => Ok(false),
        }
    }

    async fn wait_for_condition(
        &mut self,
        condition: &Term,
        deadline: Option<Time>,
    ) -> Outcome<bool> {
        let mut has_time = true;
        while !self.query().holds(condition, 0)? {
            if !has_time {
                return Ok(false);
            }
            has_time = self
                .next_signal(deadline, |signal| matches!(signal, Signal::Event(..)))
                .await
                .is_some();
        }
        Ok(true)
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
        self.cx
            .wait_for(deadline.map(|deadline| deadline - self.cx.now()), matches)
            .await
            .ok()
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.mind.orders.verdict(self.cx.intention()).is_some()
    }
}
