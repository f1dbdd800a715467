//! Bounds that hold, once passed, until their sensor reads 1 K back: limits, the ceiling and
//! outdoor lockouts.
//!
//! Excuse: only a reading that Hearth must accept sets a latch, and any that it may accept ends it.

use super::{
    Checked, Checker, Phase,
    durability::{SaveNumber, Writes},
    sensors::Knowledge,
};
use crate::simulation::{
    message::Tenths,
    plan::{Direction, OUTDOOR_MIN},
};

pub const CEILING: Tenths = 350;
pub const RECOVERY: Tenths = 10;

/// One room's latches. Each holds the time at which it tripped, if it has.
#[derive(Debug, Clone, Default)]
pub struct Latches {
    pub limits: [Option<SaveNumber>; 2],
    pub ceiling: Option<SaveNumber>,
}

impl Latches {
    /// Excuse: a trip is forgotten at a restart if its write was lost, or the file torn.
    pub fn restore(&mut self, writes: &Writes) -> bool {
        let latches = self.limits.iter_mut().chain([&mut self.ceiling]);
        let lost = latches.filter_map(|latch| latch.take_if(|mark| writes.has_lost(*mark)));
        lost.count() > 0
    }
}

impl Checker {
    pub(super) fn note_latches(&mut self) {
        if self.phase != Phase::Running {
            return;
        }
        let (now, mark) = (self.now, self.writes.asked);
        let next = |latch: Option<SaveNumber>, trips: bool, ends: bool| {
            latch.filter(|_| !ends).or(trips.then_some(mark))
        };
        for (place, room) in self.plan.rooms.iter().enumerate() {
            let is_hot = self.reads(place, |it| it >= CEILING);
            let mut offered = (room.sensors.iter()).filter_map(|it| self.sensors[*it].offered(now));
            let has_cooled = offered.any(|it| it <= CEILING - RECOVERY);
            let latches = &mut self.latches[place];
            latches.ceiling = next(latches.ceiling, is_hot, has_cooled);

            let Some(limit) = room.limit else { continue };
            let heard = &self.sensors[limit.sensor];
            let is_overdue = now >= self.booted_at + self.plan.sensors[limit.sensor].timeout;
            for direction in Direction::BOTH {
                let trips = match heard.at(now) {
                    Knowledge::Reads(value) => limit.margin(value, direction) <= 0,
                    Knowledge::Nothing => heard.has_been_heard() || is_overdue,
                    Knowledge::Unclear => false,
                };
                let ends =
                    (heard.offered(now)).is_some_and(|it| limit.margin(it, direction) >= RECOVERY);
                latches.limits[direction as usize] =
                    next(latches.limits[direction as usize], trips, ends);
            }
        }
    }

    /// A lockout is no safety stop, so a run that began before it has its `min_on`.
    pub(super) fn check_lockouts(&mut self) -> Checked {
        let Some(sensor) = self.plan.outdoor else {
            return Ok(());
        };
        let since = self.locked_out_since;
        self.locked_out_since = match self.sensors[sensor].at(self.now) {
            Knowledge::Reads(value) if value < OUTDOOR_MIN * 10 => since.or(Some(self.now)),
            Knowledge::Reads(value) if value < OUTDOOR_MIN * 10 + RECOVERY => since,
            // With no reading, the compressor may be all that is left.
            _ => None,
        };
        let Some(since) = self.locked_out_since else {
            return Ok(());
        };
        for (place, circuit) in self.plan.circuits.iter().enumerate() {
            for stage in circuit.stages.iter().filter(|it| it.direction.is_none()) {
                let (watch, about) = (&self.relays[stage.relay], &self.plan.relays[stage.relay]);
                let heats = watch.is_driven() && self.direction_of(place, stage) == Direction::Heat;
                if heats
                    && (watch.commanded_at > since || self.now >= watch.commanded_at + about.min_on)
                {
                    return Err(format!("lockout: {} heats in the cold", about.name));
                }
            }
        }
        Ok(())
    }
}
