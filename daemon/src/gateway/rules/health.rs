//! The `rule` problem: a rule is failing, or is slowed.

use std::{mem, time::Duration};

use bdi::Time;
use hearth_config::Id;

/// Nothing shows that a failed plan would now work, so a failure is listed for this long.
const FAILING_FOR: Duration = Duration::from_hours(1);
/// Longer than the wait of any rate limit, so that the problem does not end between two waits.
const SLOWED_FOR: Duration = Duration::from_mins(10);

#[derive(Debug)]
pub(super) struct Health {
    failing: Option<Symptom>,
    slowed: Option<Symptom>,
    /// The list of problems is out of date.
    is_changed: bool,
}

#[derive(Debug)]
struct Symptom {
    /// The first cause. A cause that changed at every turn would flood the broker with lists.
    cause: String,
    until: Time,
}

impl Health {
    /// Starts as changed, to end the problem of a rule's earlier version.
    pub fn new() -> Self {
        Self {
            failing: None,
            slowed: None,
            is_changed: true,
        }
    }

    pub fn note_failure(&mut self, now: Time, cause: &str) {
        self.is_changed |= prolong(&mut self.failing, now + FAILING_FOR, cause);
    }

    pub fn note_slowing(&mut self, now: Time, cause: &str) {
        self.is_changed |= prolong(&mut self.slowed, now + SLOWED_FOR, cause);
    }

    pub fn deadline(&self) -> Option<Time> {
        let symptoms = self.failing.iter().chain(&self.slowed);
        symptoms.map(|it| it.until).min()
    }

    pub fn take_change(&mut self, now: Time) -> bool {
        for symptom in [&mut self.failing, &mut self.slowed] {
            self.is_changed |= symptom.take_if(|it| it.until <= now).is_some();
        }
        mem::take(&mut self.is_changed)
    }

    pub fn text(&self, id: &Id) -> Option<String> {
        let symptoms = [("is failing", &self.failing), ("was slowed", &self.slowed)];
        let sentences = symptoms.into_iter().filter_map(|(verb, symptom)| {
            let cause = symptom.as_ref()?.cause.trim_end_matches('.');
            let stop = if cause.ends_with('?') { "" } else { "." };
            Some(format!("Rule {id} {verb}: {cause}{stop}"))
        });
        sentences.reduce(|first, second| format!("{first} {second}"))
    }
}

/// True if the symptom is new.
fn prolong(symptom: &mut Option<Symptom>, until: Time, cause: &str) -> bool {
    let is_new = symptom.is_none();
    let cause = symptom.take().map_or_else(|| cause.into(), |it| it.cause);
    *symptom = Some(Symptom { cause, until });
    is_new
}
