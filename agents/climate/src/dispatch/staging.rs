//! Which stages a run calls for, by its length, its distance from the target and the weather.

use std::collections::BTreeSet;

use bdi::Time;
use hearth_config::{Delta, Direction, Equipment, Id, Load, Stage, Temperature};

use super::{
    Run,
    health::Health,
    relays::{RelayBank, guard_time},
};

/// How far the weather must come back inside a stage's bounds before it is used again.
const DEAD_BAND: Delta = Delta::millikelvin(1000);

/// The outdoor temperature. At most one of the two is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Outdoors {
    pub measured: Option<Temperature>,
    pub forecast: Option<Temperature>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Staging {
    pub outdoors: Outdoors,
    locked_out: BTreeSet<(Direction, Id)>,
    /// The stages that `outdoor_min` locked out at the last reading. They stay so without one.
    pub too_cold: BTreeSet<(Direction, Id)>,
    /// The run's direction, and when its first stage started.
    pub run: Option<(Direction, Time)>,
    pub joined: BTreeSet<Id>,
    pub is_backup_run: bool,
}

impl Staging {
    pub fn observe(&mut self, equipment: &Equipment, outdoors: Outdoors) {
        self.outdoors = outdoors;
        for direction in Direction::BOTH {
            let stages = &equipment.stages[direction];
            let mut free = self.free_next(stages, direction);
            let is_too_cold = |stage: &&Stage| match outdoors.measured.zip(stage.outdoor_min) {
                Some((outdoors, min)) => {
                    outdoors < min + DEAD_BAND && !free.contains(&&stage.relay)
                }
                None => {
                    stage.outdoor_min.is_some()
                        && self.too_cold.contains(&(direction, stage.relay.clone()))
                }
            };
            let too_cold = Vec::from_iter(stages.iter().filter(is_too_cold).map(|it| &it.relay));
            free.retain(|relay| !too_cold.contains(relay));
            self.spare_by_forecast(stages, direction, &mut free);
            self.too_cold.retain(|(locked, _)| *locked != direction);
            self.too_cold
                .extend(too_cold.into_iter().map(|relay| (direction, relay.clone())));
            self.locked_out.retain(|(locked, _)| *locked != direction);
            let locked = stages.iter().filter(|it| !free.contains(&&it.relay));
            self.locked_out
                .extend(locked.map(|stage| (direction, stage.relay.clone())));
        }
    }

    /// Whether the weather leaves this direction no stage.
    pub fn locks_out(&self, equipment: &Equipment, direction: Direction) -> bool {
        let mut stages = equipment.stages[direction].iter();
        !stages.any(|it| self.outdoors.measured.is_none() || self.is_free(it, direction))
    }

    pub fn has_begun(&self) -> bool {
        self.run.is_some()
    }

    pub fn begin(&mut self, direction: Direction, now: Time) {
        self.run.get_or_insert((direction, now));
    }

    /// In the order of the file. With no `run`, the last run is over.
    pub fn choose(
        &mut self,
        equipment: &Equipment,
        run: Option<&Run>,
        bank: &RelayBank,
        health: impl Fn(&Id) -> Health,
    ) -> Vec<Id> {
        self.run
            .take_if(|(direction, _)| run.is_none_or(|run| run.direction != *direction));
        if self.run.is_none() {
            self.joined.clear();
        }
        let Some(run) = run else { return Vec::new() };
        let stages = &equipment.stages[run.direction];
        // Frost comes before the owner's choice of backup stages that have all failed.
        let serves = |it: &Stage| !run.rank.frost || health(&it.relay) != Health::Failed;
        self.is_backup_run = run.backup && stages.iter().any(|it| it.backup && serves(it));
        if self.is_backup_run {
            return stages
                .iter()
                .filter(|stage| stage.backup)
                .map(|stage| stage.relay.clone())
                .collect();
        }
        let (mut chosen, mut is_covered) = (Vec::new(), false);
        for stage in self.usable(stages, run.direction, bank, &health) {
            let lasted = |(_, since): (_, Time)| {
                stage
                    .after
                    .is_some_and(|after| bank.guard.has_passed(guard_time(since + after)))
            };
            let stands_in = !chosen.is_empty() && !is_covered;
            if stands_in
                || self.run.is_some_and(lasted)
                || stage.gap.is_some_and(|gap| run.gap >= gap)
            {
                self.joined.insert(stage.relay.clone());
            }
            let unconditional = stage.after.is_none() && stage.gap.is_none();
            if !(chosen.is_empty() || unconditional || self.joined.contains(&stage.relay)) {
                continue;
            }
            let health = health(&stage.relay);
            if stage.alone && !chosen.is_empty() {
                // Only a stage that can take over may stop the others.
                if health != Health::Sound {
                    continue;
                }
                chosen.clear();
            }
            // A failed stage stays chosen, so that it is tried again.
            chosen.push(stage.relay.clone());
            is_covered |= health != Health::Failed;
        }
        chosen
    }

    /// The stages that the weather allows and, if all of those have failed, their reserves.
    fn usable<'a>(
        &self,
        stages: &'a [Stage],
        direction: Direction,
        bank: &RelayBank,
        health: impl Fn(&Id) -> Health,
    ) -> Vec<&'a Stage> {
        let free = Vec::from_iter(stages.iter().filter(|it| self.is_free(it, direction)));
        if free.len() == stages.len() || free.iter().any(|it| health(&it.relay) != Health::Failed) {
            return free;
        }
        // A heater's `outdoor_max` only saves money. A compressor's bounds protect it.
        let is_reserve = |stage: &Stage| {
            let only_saves = direction == Direction::Heat
                && bank
                    .relays
                    .get(&stage.relay)
                    .is_some_and(|it| it.load != Load::Compressor)
                && !self.too_cold.contains(&(direction, stage.relay.clone()));
            self.outdoors.measured.is_none() || (only_saves && !free.is_empty())
        };
        let usable = stages
            .iter()
            .filter(|it| self.is_free(it, direction) || is_reserve(it));
        usable.collect()
    }

    fn is_free(&self, stage: &Stage, direction: Direction) -> bool {
        !self.locked_out.contains(&(direction, stage.relay.clone()))
    }

    /// A forecast may be wrong. So all that it can do is to rest a stage below its `outdoor_min`,
    /// while another stage is free to take over.
    fn spare_by_forecast(&self, stages: &[Stage], direction: Direction, free: &mut Vec<&Id>) {
        let is_too_cold = |stage: &&Stage| {
            let band = if self.is_free(stage, direction) {
                Delta::ZERO
            } else {
                DEAD_BAND
            };
            (self.outdoors.forecast.zip(stage.outdoor_min)).is_some_and(|(it, min)| it < min + band)
        };
        let is_spared = |relay: &Id| {
            stages
                .iter()
                .filter(is_too_cold)
                .any(|it| it.relay == *relay)
        };
        if !free.iter().all(|relay| is_spared(relay)) {
            free.retain(|relay| !is_spared(relay));
        }
    }

    /// The stages that the new weather allows, given those that the last did.
    fn free_next<'a>(&self, stages: &'a [Stage], direction: Direction) -> Vec<&'a Id> {
        let those = |test: &dyn Fn(bool, Delta) -> bool| -> Vec<_> {
            let margin = |stage| self.margin(stage).unwrap_or(DEAD_BAND);
            let passing =
                (stages.iter()).filter(|it| test(self.is_free(it, direction), margin(it)));
            passing.map(|stage| &stage.relay).collect()
        };
        let free =
            those(&|was_free, margin| margin >= DEAD_BAND || (was_free && margin >= Delta::ZERO));
        let inside = those(&|_, margin| margin >= Delta::ZERO);
        let had_any = stages.iter().any(|stage| self.is_free(stage, direction));
        if !free.is_empty() || inside.is_empty() || !had_any {
            return free;
        }
        // Where two stages meet at one temperature, the dead band must leave no gap between them:
        // the one for cold weather carries on past its `outdoor_max`. An `outdoor_min` protects a
        // compressor, and is never passed.
        let mut just_out = those(&|was_free, margin| was_free && margin > -DEAD_BAND);
        let too_cold = |stage: &&Stage| stage.outdoor_min > self.outdoors.measured;
        just_out.retain(|relay| !stages.iter().filter(too_cold).any(|it| it.relay == **relay));
        if just_out.is_empty() {
            inside
        } else {
            just_out
        }
    }

    /// How far the weather is inside the stage's bounds, if it has any and the weather is known.
    fn margin(&self, stage: &Stage) -> Option<Delta> {
        let outdoors = self.outdoors.measured?;
        let margins = [
            stage.outdoor_min.map(|min| outdoors - min),
            stage.outdoor_max.map(|max| max - outdoors),
        ];
        margins.into_iter().flatten().min()
    }
}
