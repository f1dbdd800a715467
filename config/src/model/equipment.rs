use std::{sync::Arc, time::Duration};

use crate::{Delta, Direction, Id, PerDirection, Temperature};

/// What heats and cools: a room's own, or a plant's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Equipment {
    /// At least one direction has a stage. A relay is in both only with a reversing valve.
    pub stages: PerDirection<Vec<Stage>>,
    pub fan: Option<Id>,
    pub pump: Option<Id>,
    pub overrun: Duration,
    pub reversing: Option<Reversing>,
    pub changeover: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stage {
    pub relay: Id,
    pub after: Option<Duration>,
    pub gap: Option<Delta>,
    pub outdoor_min: Option<Temperature>,
    pub outdoor_max: Option<Temperature>,
    pub alone: bool,
    pub backup: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reversing {
    pub valve: Id,
    /// The direction that the heat pump works while the valve's relay is on.
    pub on: Direction,
}

/// Equipment that rooms share.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plant {
    pub equipment: Arc<Equipment>,
    pub valve_time: Duration,
    /// Every valve rests open while no room calls.
    pub idle_open: bool,
    pub exercise: Option<Duration>,
}

impl Stage {
    /// A stage that starts with the run, in any weather.
    pub fn plain(relay: Id) -> Self {
        Self {
            relay,
            after: None,
            gap: None,
            outdoor_min: None,
            outdoor_max: None,
            alone: false,
            backup: false,
        }
    }
}

impl Equipment {
    pub fn can(&self, direction: Direction) -> bool {
        !self.stages[direction].is_empty()
    }

    pub fn has_backup(&self) -> bool {
        self.stages.heat.iter().any(|stage| stage.backup)
    }

    pub fn has_stage(&self, direction: Direction, relay: &Id) -> bool {
        self.stages[direction]
            .iter()
            .any(|stage| stage.relay == *relay)
    }

    /// Each stage's relay, once.
    pub fn stage_relays(&self) -> impl Iterator<Item = &Id> {
        let cool_only = self
            .stages
            .cool
            .iter()
            .filter(|stage| !self.has_stage(Direction::Heat, &stage.relay));
        self.stages
            .heat
            .iter()
            .chain(cool_only)
            .map(|stage| &stage.relay)
    }

    /// The fan, the pump and the reversing valve.
    pub fn accessories(&self) -> impl Iterator<Item = &Id> {
        let reversing = self.reversing.as_ref().map(|reversing| &reversing.valve);
        self.fan.iter().chain(&self.pump).chain(reversing)
    }

    /// Every relay once, the stages first.
    pub fn relays(&self) -> impl Iterator<Item = &Id> {
        self.stage_relays().chain(self.accessories())
    }
}
