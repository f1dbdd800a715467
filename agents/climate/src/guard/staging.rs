//! Which stages a run calls for, by its length, its distance from the target and the weather.

use std::collections::BTreeSet;

use bdi::Time;
use hearth_config::{Delta, Direction, Equipment, Id, Stage, Temperature};

use super::{Run, switchboard::Switchboard};

/// How far the weather must come back inside a stage's bounds before it is used again.
const DEAD_BAND: Delta = Delta::millikelvin(1000);

#[derive(Debug, Default)]
pub(super) struct Staging {
    pub outdoors: Option<Temperature>,
    locked_out: BTreeSet<(Direction, Id)>,
    /// The run's way, and when its first stage started.
    run: Option<(Direction, Time)>,
    joined: BTreeSet<Id>,
}

impl Staging {
    pub fn observe(&mut self, equipment: &Equipment, outdoors: Option<Temperature>) {
        self.outdoors = outdoors;
        for direction in Direction::BOTH {
            for stage in &equipment.stages[direction] {
                let key = (direction, stage.relay.clone());
                match self.margin(stage) {
                    Some(margin) if margin < Delta::ZERO => drop(self.locked_out.insert(key)),
                    Some(margin) if margin < DEAD_BAND => {}
                    _ => drop(self.locked_out.remove(&key)),
                }
            }
        }
    }

    pub fn has_begun(&self) -> bool {
        self.run.is_some()
    }

    pub fn begin(&mut self, direction: Direction, now: Time) {
        self.run.get_or_insert((direction, now));
    }

    /// In the order of the file. Without a run, the one that there was is over.
    pub fn choose(
        &mut self,
        equipment: &Equipment,
        run: Option<&Run>,
        board: &Switchboard,
    ) -> Vec<Id> {
        if self
            .run
            .take_if(|(way, _)| run.is_none_or(|run| run.direction != *way))
            .is_some()
            || self.run.is_none()
        {
            self.joined.clear();
        }
        let Some(run) = run else { return Vec::new() };
        let stages = &equipment.stages[run.direction];
        if run.backup && stages.iter().any(|stage| stage.backup) {
            return stages
                .iter()
                .filter(|stage| stage.backup)
                .map(|stage| stage.relay.clone())
                .collect();
        }
        let mut chosen = Vec::new();
        for stage in self.usable(stages, run.direction) {
            let lasted = |(_, since): (_, Time)| {
                stage
                    .after
                    .is_some_and(|after| board.has_passed(since + after))
            };
            if self.run.is_some_and(lasted) || stage.gap.is_some_and(|gap| run.gap >= gap) {
                self.joined.insert(stage.relay.clone());
            }
            let unconditional = stage.after.is_none() && stage.gap.is_none();
            if chosen.is_empty() || unconditional || self.joined.contains(&stage.relay) {
                if stage.alone {
                    chosen.clear();
                }
                chosen.push(stage.relay.clone());
            }
        }
        chosen
    }

    fn usable<'a>(&self, stages: &'a [Stage], direction: Direction) -> Vec<&'a Stage> {
        let is_free = |stage: &&Stage| !self.locked_out.contains(&(direction, stage.relay.clone()));
        let free: Vec<_> = stages.iter().filter(is_free).collect();
        let is_inside = |stage: &Stage| {
            self.margin(stage)
                .is_none_or(|margin| margin >= Delta::ZERO)
        };
        if !free.is_empty() || !stages.iter().any(is_inside) {
            return free;
        }
        // Where two stages meet at one temperature, the dead band must leave no gap between them:
        // the one that has just passed its bound carries on.
        let just_out = |stage: &&Stage| !is_inside(stage) && self.margin(stage) > Some(-DEAD_BAND);
        let carrying_on: Vec<_> = stages.iter().filter(just_out).collect();
        match carrying_on.is_empty() && stages.len() > 1 {
            true => stages.iter().filter(|stage| is_inside(stage)).collect(),
            false => carrying_on,
        }
    }

    /// How far the weather is inside the stage's bounds, if it has any and the weather is known.
    fn margin(&self, stage: &Stage) -> Option<Delta> {
        let outdoors = self.outdoors?;
        let margins = [
            stage.outdoor_min.map(|min| outdoors - min),
            stage.outdoor_max.map(|max| max - outdoors),
        ];
        margins.into_iter().flatten().min()
    }
}
