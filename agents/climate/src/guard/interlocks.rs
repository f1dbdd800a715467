//! When a stage may start, and when it may go on running.

use std::time::Duration;

use hearth_config::{Direction, Id, Load, Reversing};

use super::{Hold, circuit::Circuit, past::Activity, switchboard::Switchboard};

/// For a compressor to hear that it must stop, and to run down.
const RUN_DOWN: Duration = Duration::from_secs(10);
const REVERSING_TIME: Duration = Duration::from_secs(5);

impl Circuit {
    /// If not, it is cut off however short its run.
    pub fn is_safe(&self, stage: &Id, way: Direction, board: &Switchboard) -> bool {
        self.zones.is_safe(way, board)
            && self
                .supports(stage, board)
                .all(|support| board.has_been_on(support, Duration::ZERO).is_ok())
            && self.is_reversed_for(stage, way, board).is_ok()
    }

    /// Everything but the power, and the fan and pump that start with it.
    pub fn may_start(&self, stage: &Id, way: Direction, board: &Switchboard) -> Result<(), Hold> {
        if let Some(rival) = self
            .rivals(stage, way)
            .find(|rival| self.may_run(rival, board))
        {
            return Err(Hold::MayStillRun {
                relay: rival.clone(),
            });
        }
        if let Some(at) = self.stop_of(way.opposite()) {
            let until = at + self.equipment.changeover;
            if !board.has_passed(until) {
                return Err(Hold::Changeover { until });
            }
        }
        if !self.zones.is_safe(way, board) || !self.zones.is_worth_running(board) {
            return Err(self.zones.awaited(board).unwrap_or(Hold::KeepsFlow));
        }
        self.supports(stage, board)
            .chain([stage])
            .try_for_each(|relay| board.may_start(relay))?;
        self.is_reversed_for(stage, way, board)
    }

    /// Moves the valve early, during the changeover, but never under a compressor.
    pub fn set_reversing_valve(
        &mut self,
        stage: &Id,
        way: Direction,
        board: &mut Switchboard,
    ) -> Result<(), Hold> {
        let Some(Reversing { valve, on }) = self.reversing_for(stage, board) else {
            return Ok(());
        };
        if board.is_on(valve) != (*on == way) {
            match self.past.compressors {
                Activity::Never => {}
                Activity::StoppedAt(at) if board.has_passed(at + RUN_DOWN) => {}
                // What holds the stage back says more than this would.
                Activity::StoppedAt(_) | Activity::Running => return Ok(()),
            }
            if *on == way {
                board.start(valve)
            } else {
                board.stop(valve)
            }?;
        }
        if self.past.compressors != Activity::Running {
            self.past.set_for = Some(way);
        }
        Ok(())
    }

    /// The way that a stage drives the rooms when it is on.
    pub fn way_of(&self, stage: &Id) -> Direction {
        match Direction::BOTH.map(|way| self.equipment.has_stage(way, stage)) {
            [true, false] => Direction::Heat,
            [false, true] => Direction::Cool,
            _ => {
                let at_rest = self
                    .equipment
                    .reversing
                    .as_ref()
                    .map(|valve| valve.on.opposite());
                self.past.set_for.or(at_rest).unwrap_or(Direction::Heat)
            }
        }
    }

    /// The pump and the fan, as far as this stage needs them.
    pub fn supports(&self, stage: &Id, board: &Switchboard) -> impl Iterator<Item = &Id> + use<'_> {
        let fan = self
            .equipment
            .fan
            .as_ref()
            .filter(|_| self.needs_fan(stage, board));
        self.equipment.pump.iter().chain(fan)
    }

    pub fn needs_fan(&self, stage: &Id, board: &Switchboard) -> bool {
        board.load(stage) != Some(Load::Furnace)
    }

    pub fn is_compressor(&self, stage: &Id, board: &Switchboard) -> bool {
        board.load(stage) == Some(Load::Compressor)
            || Direction::BOTH
                .iter()
                .all(|&way| self.equipment.has_stage(way, stage))
    }

    /// The stages that may not be on beside this one.
    fn rivals<'a>(&'a self, stage: &'a Id, way: Direction) -> impl Iterator<Item = &'a Id> {
        let stages = &self.equipment.stages[way];
        let place = stages
            .iter()
            .position(|it| it.relay == *stage)
            .unwrap_or_default();
        let is_backup_run = self.staging.is_backup_run;
        let apart = stages
            .iter()
            .enumerate()
            .filter(move |&(other, it)| match is_backup_run {
                true => !it.backup,
                false => other != place && stages[other.max(place)].alone,
            });
        let opposed = self
            .equipment
            .stage_relays()
            .filter(move |other| self.way_of(other) != way);
        opposed.chain(apart.map(|(_, it)| &it.relay))
    }

    pub fn reversing_for(&self, stage: &Id, board: &Switchboard) -> Option<&Reversing> {
        self.equipment
            .reversing
            .as_ref()
            .filter(|_| self.is_compressor(stage, board))
    }

    fn is_reversed_for(&self, stage: &Id, way: Direction, board: &Switchboard) -> Result<(), Hold> {
        match self.reversing_for(stage, board) {
            None => Ok(()),
            Some(Reversing { valve, on }) if *on == way => board.has_been_on(valve, REVERSING_TIME),
            Some(Reversing { valve, .. }) => board.has_been_off(valve, REVERSING_TIME),
        }
    }
}
