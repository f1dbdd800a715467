//! Counting a plant's starts, so that adaptive rooms together stay within what its `load` allows.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::{Equipment, House, Id};
use hearth_learning::Allowance;

#[derive(Debug, Default)]
pub(super) struct Starts {
    /// For each stage, with whether it is on.
    stages: BTreeMap<Id, (Allowance, bool)>,
    counted_at: Time,
}

impl Starts {
    pub fn configure(&mut self, equipment: &Equipment, house: &House) {
        let stage = |id: &Id| {
            let allowance = Allowance::of(house.relays.get(id)?.load);
            let kept = self
                .stages
                .get(id)
                .map(|(old, is_on)| (allowance.clone().after(old), *is_on));
            Some((id.clone(), kept.unwrap_or((allowance, false))))
        };
        self.stages = equipment.stage_relays().filter_map(stage).collect();
    }

    /// Gives the time from which every stage has a start to spare.
    pub fn observe(&mut self, now: Time, is_on: impl Fn(&Id) -> bool) -> Time {
        let hours = (now - std::mem::replace(&mut self.counted_at, now)).as_secs_f64() / 3600.0;
        let mut wait: f64 = 0.0;
        for (relay, (allowance, was_on)) in &mut self.stages {
            allowance.wait(hours);
            if !std::mem::replace(was_on, is_on(relay)) && *was_on {
                allowance.spend();
            }
            wait = wait.max(allowance.hours_to_wait());
        }
        now + Duration::from_secs((wait * 3600.0).round() as u64)
    }
}
