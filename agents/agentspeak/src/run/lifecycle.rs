//! Jason's `jag_` signals, and `.stopMAS`.

use std::rc::Rc;

use bdi::Cx;

use super::Run;
use super::waiting::{Timer, milliseconds};
use crate::beliefs::Adder;
use crate::fault::Outcome;
use crate::message::Thread;
use crate::mind::{Mind, count_loss};
use crate::query::number;
use crate::term::Kind;
use crate::{Performative, Speech, Term};

/// As in Jason, only an agent with a plan that names one of the two signals gets them.
pub(crate) fn with_idleness_signals(engine: bdi::Builder, mind: &Rc<Mind>) -> bdi::Builder {
    let signals = ["jag_awaking", "jag_sleeping"].map(Term::atom);
    if !(signals.iter()).any(|it| mind.program.0.plans.any_named(Kind::Added, it)) {
        return engine;
    }
    let mind = mind.clone();
    engine.on_idleness(move |is_idle, update| {
        if mind.exit_status.get().is_none() {
            let signal = signals[usize::from(is_idle)].clone();
            count_loss(
                mind.announce(Kind::Added, signal, Adder::Plan, update),
                update,
            );
        }
    })
}

impl Run<'_> {
    /// `()`, `(Delay)` or `(Delay, Status)`.
    pub(super) fn stop_all(&mut self, it: &[Term]) -> Outcome {
        let (mind, mut cx) = (self.mind, self.cx);
        // Only the low byte of a status reaches the operating system.
        let status = it.get(1).map_or(Ok(0.0), number)? as i64 as u8;
        let delay = it
            .first()
            .map(milliseconds)
            .transpose()?
            .unwrap_or_default();
        if delay.is_zero() {
            return mind.stop(cx, status);
        }
        cx.also_achieve(Timer::Stop(delay, status))?;
        let content = Term::literal(
            "jag_shutting_down",
            [Term::number(delay.as_millis() as f64)],
        );
        mind.announce(Kind::Added, content.clone(), Adder::Plan, &mut cx)?;
        if mind.host.stop.is_some() {
            let warning = Speech {
                performative: Performative::Signal,
                content,
                thread: Thread::None,
            };
            cx.broadcast(warning.into_message())?;
        }
        Ok(())
    }
}

impl Mind {
    pub(super) fn stop(&self, cx: &Cx, status: u8) -> Outcome {
        self.exit_status.set(Some(status));
        if let Some(stop) = &self.host.stop {
            (stop.borrow_mut())();
        }
        Ok(cx.drop_intentions(|_| true).map(drop)?)
    }
}
