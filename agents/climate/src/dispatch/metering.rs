//! What dispatch is told about the [meter](super::meter), and asked.

use std::time::Duration;

use bdi::Time;
use hearth_config::Config;

use super::{
    Checkpoint, Dispatch, MeterView, Owner,
    meter::{Loads, Meter},
    relays::agent_time,
    scheduler::Metered,
};
use crate::clock::Clock;

/// For this long after a wait, the meter counts among the causes of a room's being cold.
const BLAMED_FOR: Duration = Duration::from_secs(2 * 60 * 60);

impl Dispatch {
    /// After [`configure`](Self::configure).
    pub fn configure_meter(&mut self, house: &Config, clock: &Clock) {
        let (now, old) = (self.now(), self.meter.take());
        self.meter = house.meter.as_ref().map(|config| {
            let stages = (self.circuits.iter()).flat_map(|it| it.equipment.stage_relays());
            Meter::new(
                config,
                Loads::of(house, stages, &self.bank),
                clock,
                now,
                old,
            )
        });
        (self.meter_waits).retain(|it, _| house.meter.is_some() && self.owners.contains_key(it));
    }

    pub fn recall_meter(&mut self, checkpoint: Option<Checkpoint>) {
        let now = self.now();
        if let Some((meter, checkpoint)) = self.meter.as_mut().zip(checkpoint) {
            meter.recall(checkpoint, now);
        }
    }

    pub fn set_clock(&mut self, clock: &Clock) {
        if let Some(meter) = &mut self.meter {
            meter.clock = clock.clone();
            self.unsettle_power_users();
        }
    }

    pub fn read_meter(&mut self, watts: f64) {
        let now = self.now();
        if let Some(meter) = &mut self.meter {
            meter.read(now, watts);
            self.unsettle_power_users();
        }
    }

    pub fn meter_view(&self, now: Time) -> Option<MeterView> {
        Some(self.meter.as_ref()?.view(now.max(self.now())))
    }

    pub fn is_meter_lost(&self) -> bool {
        self.meter.as_ref().is_some_and(Meter::is_lost)
    }

    pub fn meter_checkpoint(&self) -> Option<Checkpoint> {
        self.meter.as_ref()?.checkpoint()
    }

    pub fn has_waited_for_meter(&self, owner: &Owner) -> bool {
        (self.meter_waits.get(owner)).is_some_and(|&at| self.now() < at + BLAMED_FOR)
    }

    /// Decides who has power now, and says whether that changed.
    pub(super) fn allot_power(&mut self, now: Time) -> bool {
        let Some(meter) = &mut self.meter else {
            return self.scheduler.allot(now, None);
        };
        let metered = Metered {
            budget: meter.budget(&self.bank),
            claim: &|stage| meter.loads.claim(stage, &self.bank),
        };
        let has_changed = self.scheduler.allot(now, Some(&metered));
        if self.scheduler.has_claims(&metered) {
            meter.review_soon(now);
        }
        let waiting = self.scheduler.waiting_for_meter();
        self.meter_waits.extend(waiting.map(|it| (it.clone(), now)));
        has_changed
    }

    fn now(&self) -> Time {
        agent_time(self.bank.guard.now())
    }
}
