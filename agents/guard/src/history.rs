//! When a circuit's stages last ran. Changeovers and overruns count from here.

use std::time::Duration;

use crate::{CircuitSpec, Direction, Relay, StageSpec, Time};

/// The direction that Hearth must assume was running when it restarts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum LastRun {
    #[default]
    Neither,
    One(Direction),
    Either,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Activity {
    #[default]
    Never,
    Running,
    StoppedAt(Time),
}

impl Activity {
    fn note(&mut self, is_running: bool, now: Time) {
        if is_running {
            *self = Self::Running;
        } else if *self == Self::Running {
            *self = Self::StoppedAt(now);
        }
    }

    pub fn has_rested(self, span: Duration, now: Time) -> bool {
        match self {
            Self::Never => true,
            Self::Running => false,
            Self::StoppedAt(at) => now >= at + span,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Hash)]
pub(crate) struct History {
    directions: [Activity; 2],
    pub any_stage: Activity,
    pub fan_stages: Activity,
    pub compressors: Activity,
    pub last_direction: Option<Direction>,
    /// The other direction may have run as lately as the last, so a restart must wait for both.
    is_either: bool,
    /// It was read from a disk that has yet to show that it takes writes.
    pub is_unproven: bool,
    /// The reversing valve was on when the compressors last stood still.
    pub is_reversed: bool,
}

impl History {
    pub fn of(&self, direction: Direction) -> Activity {
        self.directions[direction as usize]
    }

    /// Follows the relays. A stage that may be on counts as running.
    pub fn track(&mut self, spec: &CircuitSpec, relays: &[Relay], now: Time) {
        self.follow_reversing_valve(spec, relays);
        let before = *self;
        let running = || spec.stages.iter().filter(|it| before.may_run(it, relays));
        let commanded = || running().filter(|it| !relays[it.relay.0].is_uncommanded());
        for direction in Direction::BOTH {
            let works = |stage: &StageSpec| before.direction_of(spec, stage) == direction;
            self.directions[direction as usize].note(running().any(works), now);
            if commanded().any(works) {
                self.last_direction = Some(direction);
                let other = before.of(direction.opposite());
                self.is_either = !running().all(works) || !other.has_rested(spec.changeover, now);
            }
        }
        self.any_stage.note(commanded().next().is_some(), now);
        (self.fan_stages).note(commanded().any(|it| it.needs_fan), now);
        (self.compressors).note(running().any(|it| it.is_compressor), now);
        self.follow_reversing_valve(spec, relays);
    }

    /// A compressor keeps the direction in which it started, even if the valve drops out under it.
    fn follow_reversing_valve(&mut self, spec: &CircuitSpec, relays: &[Relay]) {
        if self.compressors != Activity::Running {
            self.is_reversed = (spec.reversing).is_some_and(|(valve, _)| relays[valve.0].is_on());
        }
    }

    pub fn direction_of(&self, spec: &CircuitSpec, stage: &StageSpec) -> Direction {
        match (stage.direction, spec.reversing) {
            (Some(direction), _) => direction,
            (None, Some((_, on))) if self.is_reversed => on,
            (None, Some((_, on))) => on.opposite(),
            (None, None) => Direction::Heat,
        }
    }

    /// A stage that the last run left behind may be on only if its direction is the one that ran.
    pub fn may_run(&self, stage: &StageSpec, relays: &[Relay]) -> bool {
        let has_run = |direction| stage.can(direction) && self.of(direction) != Activity::Never;
        let relay = &relays[stage.relay.0];
        relay.may_be_on() && (!relay.is_uncommanded() || Direction::BOTH.into_iter().any(has_run))
    }

    /// The circuit may have been running like this until `now`.
    pub fn assume(&mut self, spec: &CircuitSpec, last: LastRun, now: Time) {
        if !spec.has_both_directions() {
            return;
        }
        self.is_either |= last == LastRun::Either;
        for direction in Direction::BOTH {
            let activity = &mut self.directions[direction as usize];
            let has_run = [LastRun::Either, LastRun::One(direction)].contains(&last);
            if has_run && activity.has_rested(Duration::ZERO, now) {
                *activity = Activity::StoppedAt(now);
            }
        }
    }

    pub fn last_run(&self, spec: &CircuitSpec) -> LastRun {
        match self.last_direction {
            _ if !spec.has_both_directions() => LastRun::Neither,
            _ if self.is_either => LastRun::Either,
            last => last.map_or(LastRun::Neither, LastRun::One),
        }
    }
}
