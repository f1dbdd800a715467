//! Counting a plant's starts, so that adaptive rooms together stay within what its `load` allows.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::{Equipment, House, Id};
use hearth_learning::StartBudget;

#[derive(Debug, Default)]
pub(super) struct Starts {
    /// Each stage's start budget, and whether the stage was on when last observed.
    stages: BTreeMap<Id, (StartBudget, bool)>,
    counted_at: Time,
}

impl Starts {
    pub fn configure(&mut self, equipment: &Equipment, house: &House) {
        let stage = |id: &Id| {
            let budget = StartBudget::of(house.relays.get(id)?.load);
            let kept = self
                .stages
                .get(id)
                .map(|(old, is_on)| (budget.clone().after(old), *is_on));
            Some((id.clone(), kept.unwrap_or((budget, false))))
        };
        self.stages = equipment.stage_relays().filter_map(stage).collect();
    }

    /// Counts new starts, and returns the time from which every stage may start again.
    pub fn observe(&mut self, now: Time, is_on: impl Fn(&Id) -> bool) -> Time {
        let hours = (now - std::mem::replace(&mut self.counted_at, now)).as_secs_f64() / 3600.0;
        let mut wait: f64 = 0.0;
        for (relay, (budget, was_on)) in &mut self.stages {
            budget.wait(hours);
            if !std::mem::replace(was_on, is_on(relay)) && *was_on {
                budget.spend();
            }
            wait = wait.max(budget.hours_to_wait());
        }
        now + Duration::from_secs((wait * 3600.0).round() as u64)
    }
}
