//! What a circuit's stages have been doing. Changeovers and overruns count from here.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Direction, EachWay, Id};

use super::{circuit::Circuit, switchboard::Switchboard};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Activity {
    #[default]
    Never,
    Running,
    StoppedAt(Time),
}

impl Activity {
    fn note(&mut self, running: bool, now: Time) {
        if running {
            *self = Self::Running;
        } else if *self == Self::Running {
            *self = Self::StoppedAt(now);
        }
    }

    fn has_rested(self, span: Duration, now: Time) -> bool {
        match self {
            Self::Never => true,
            Self::Running => false,
            Self::StoppedAt(at) => now >= at + span,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Remembered {
    Neither,
    One(Direction),
    Either,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Past {
    pub ways: EachWay<Activity>,
    pub any: Activity,
    /// Of the stages that need the fan.
    pub blown: Activity,
    /// Of the stages that need the reversing valve to keep still.
    pub compressors: Activity,
    pub last_way: Option<Direction>,
    /// The other way may have run as lately as the last, so a restart must wait for both.
    pub is_either_way: bool,
    /// It was read from a disk that has yet to show that it takes writes.
    pub is_unproven: bool,
    /// The way that the reversing valve was last set for.
    pub set_for: Option<Direction>,
}

impl Circuit {
    /// Brings the past up to date. A stage that may be on counts as running.
    pub fn track(&mut self, board: &Switchboard) {
        self.follow_reversing_valve(board);
        let any = |test: &dyn Fn(&Id) -> bool| {
            let mut stages = self.equipment.stage_relays();
            stages.any(|stage| self.may_run(stage, board) && test(stage))
        };
        let (mut past, now) = (self.past, board.now);
        for way in Direction::BOTH {
            let is_running = any(&|stage| self.way_of(stage) == way);
            past.ways[way].note(is_running, now);
            if any(&|stage| self.way_of(stage) == way && !board.is_untold(stage)) {
                past.last_way = Some(way);
                past.is_either_way = any(&|stage| self.way_of(stage) != way)
                    || !self.past.ways[way.opposite()].has_rested(self.equipment.changeover, now);
            }
        }
        let blown = any(&|stage| self.needs_fan(stage, board) && !board.is_untold(stage));
        let compressors = any(&|stage| self.is_compressor(stage, board));
        past.any.note(any(&|stage| !board.is_untold(stage)), now);
        past.blown.note(blown, now);
        past.compressors.note(compressors, now);
        self.past = past;
    }

    /// Once the valve has dropped out, a compressor that starts by itself runs the other way.
    fn follow_reversing_valve(&mut self, board: &Switchboard) {
        if let Some(reversing) = &self.equipment.reversing
            && self.past.compressors != Activity::Running
            && !board.may_be_on(&reversing.valve)
        {
            self.past.set_for = Some(reversing.on.opposite());
        }
    }

    /// A stage that the last run left behind may be on only if its way is the one that ran.
    pub fn may_run(&self, stage: &Id, board: &Switchboard) -> bool {
        let has_run =
            |way| self.equipment.has_stage(way, stage) && self.past.ways[way] != Activity::Never;
        board.may_be_on(stage)
            && (!board.is_untold(stage) || Direction::BOTH.into_iter().any(has_run))
    }

    /// It may have been running this way until `now`; `None` is either way.
    pub fn assume_it_ran(&mut self, direction: Option<Direction>, now: Time) {
        if !self.has_both_ways() {
            return;
        }
        self.past.is_either_way |= direction.is_none();
        for way in Direction::BOTH {
            let activity = &mut self.past.ways[way];
            if direction.is_none_or(|it| it == way) && activity.has_rested(Duration::ZERO, now) {
                *activity = Activity::StoppedAt(now);
            }
        }
    }

    /// Since when `changeover` counts, for a start against this way.
    pub fn stop_of(&self, way: Direction) -> Option<Time> {
        match self.past.ways[way] {
            Activity::StoppedAt(at) => Some(at),
            Activity::Never if self.past.is_unproven && self.has_both_ways() => Some(Time::ZERO),
            Activity::Never | Activity::Running => None,
        }
    }

    /// The ways that the next start must take to have run.
    pub fn ways_to_remember(&self) -> Remembered {
        match self.past.last_way {
            _ if !self.has_both_ways() => Remembered::Neither,
            _ if self.past.is_either_way => Remembered::Either,
            last => last.map_or(Remembered::Neither, Remembered::One),
        }
    }

    fn has_both_ways(&self) -> bool {
        Direction::BOTH.iter().all(|&way| self.equipment.can(way))
    }

    /// Whether these stages run, or have stopped within `overrun`.
    pub fn runs_on(&self, stages: Activity, board: &Switchboard) -> bool {
        match stages {
            Activity::Never => false,
            Activity::Running => true,
            Activity::StoppedAt(at) => !board.has_passed(at + self.equipment.overrun),
        }
    }

    /// Unlike [`Self::runs_on`], this sets no timer.
    pub fn is_quiet(&self, now: Time) -> bool {
        self.past.any.has_rested(self.equipment.overrun, now)
    }
}
