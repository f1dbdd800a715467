//! What is true of one circuit now. The rules, and dispatch, are written in these terms.

use std::{sync::Arc, time::Duration};

use crate::history::{Activity, History};
use crate::{CircuitSpec, Direction, Guard, Hold, LastRun, RelayId, StageSpec, Time, Veto};
use crate::{command::require, limits::Zone};

/// For a compressor to hear that it must stop, and to run down.
const RUN_DOWN: Duration = Duration::from_secs(10);
const REVERSING_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Hash)]
pub(crate) struct Circuit {
    pub spec: Arc<CircuitSpec>,
    pub zones: Vec<Zone>,
    pub history: History,
    /// When a rule must next be enforced.
    pub due: Option<Time>,
}

/// A circuit, with the relays and the time. A question whose answer time will change notes a
/// [wake-up](Guard::take_wake).
#[derive(Debug, Clone, Copy)]
pub struct CircuitView<'a> {
    pub(crate) guard: &'a Guard,
    pub spec: &'a CircuitSpec,
    pub(crate) history: &'a History,
    pub(crate) zones: &'a [Zone],
}

/// Stages.
impl<'a> CircuitView<'a> {
    pub fn stage(self, relay: RelayId) -> Option<&'a StageSpec> {
        self.spec.stages.iter().find(|it| it.relay == relay)
    }

    /// The direction in which the stage works, if it is on now.
    pub fn direction_of(self, stage: &StageSpec) -> Direction {
        self.history.direction_of(self.spec, stage)
    }

    /// The pump and the fan, as far as this stage needs them.
    pub fn supports(self, stage: &StageSpec) -> impl Iterator<Item = RelayId> + use<> {
        let fan = self.spec.fan.filter(|_| stage.needs_fan);
        self.spec.pump.into_iter().chain(fan)
    }

    pub fn may_run(self, stage: &StageSpec) -> bool {
        self.history.may_run(stage, &self.guard.relays)
    }

    /// Whether some stage of the other direction may be on, or a rival is stuck on.
    pub fn is_opposed(self, stage: &StageSpec) -> bool {
        let own = self.direction_of(stage);
        let is_stuck = |&(direction, rival): &_| direction == own && self.is_stuck(rival);
        self.history.of(own.opposite()) == Activity::Running || stage.excludes.iter().any(is_stuck)
    }

    /// Whether a stage that is on may stay on. If not, it is cut however short its run.
    pub fn is_safe(self, stage: &StageSpec) -> bool {
        let direction = self.direction_of(stage);
        self.has_flow_for(direction)
            && self.is_supported(stage).is_ok()
            && self.has_valve_set_for(stage, direction).is_ok()
    }

    pub(crate) fn is_supported(self, stage: &StageSpec) -> Result<(), Hold> {
        (self.supports(stage)).try_for_each(|it| self.guard.has_been_on(it, Duration::ZERO))
    }

    /// Every rule for a start but the power, and the fan and pump that start with the stage.
    pub fn may_start(self, stage: &StageSpec, direction: Direction) -> Result<(), Hold> {
        let stages = || self.spec.stages.iter();
        let opposed = stages().filter(|it| self.direction_of(it) != direction);
        let excluded = stages().filter(|it| stage.excludes.contains(&(direction, it.relay)));
        if let Some(rival) = opposed.chain(excluded).find(|it| self.may_run(it)) {
            return Err(Hold::MayStillRun(rival.relay));
        }
        let until = self.changeover_ends(direction).unwrap_or_default();
        require(self.guard.has_passed(until), Hold::Changeover(until))?;
        require(self.has_flow_for(direction), Hold::NoFlowPath)?;
        let mut relays = self.supports(stage).chain([stage.relay]);
        relays.try_for_each(|relay| self.guard.may_switch_on(relay))?;
        self.has_valve_set_for(stage, direction)
    }

    fn changeover_ends(self, direction: Direction) -> Option<Time> {
        let is_in_doubt = self.history.is_unproven && self.spec.has_both_directions();
        let stopped_at = match self.history.of(direction.opposite()) {
            Activity::StoppedAt(at) => at,
            Activity::Never if is_in_doubt => self.guard.started_at,
            Activity::Never | Activity::Running => return None,
        };
        Some(stopped_at + self.spec.changeover)
    }

    fn has_valve_set_for(self, stage: &StageSpec, direction: Direction) -> Result<(), Hold> {
        match self.spec.reversing.filter(|_| stage.is_compressor) {
            None => Ok(()),
            Some((valve, on)) if on == direction => self.guard.has_been_on(valve, REVERSING_TIME),
            Some((valve, _)) => self.guard.has_been_off(valve, REVERSING_TIME),
        }
    }

    pub(crate) fn compressors_are_still(self) -> bool {
        !self.ran_within(self.history.compressors, RUN_DOWN)
    }

    /// Whether a stage, the fan or the pump is stuck on.
    pub fn has_stuck_load(self) -> bool {
        let stages = self.spec.stages.iter().map(|it| it.relay);
        (stages.chain(self.spec.fan).chain(self.spec.pump)).any(|it| self.is_stuck(it))
    }

    fn is_stuck(self, relay: RelayId) -> bool {
        self.guard.relay(relay).is_stuck_on()
    }

    /// The direction that runs, or whose overrun lasts. A stage that is commanded on comes before
    /// one of the other direction that is stuck on.
    pub fn active_direction(self) -> Option<Direction> {
        let is_active = self.ran_within(self.history.any_stage, self.spec.overrun);
        let driven = (self.spec.stages.iter()).find(|it| self.guard.relay(it.relay).is_on());
        let direction = driven.map(|it| self.direction_of(it));
        direction.or(self.history.last_direction.filter(|_| is_active))
    }

    /// Whether a stage that runs, or whose overrun lasts, needs this fan or pump.
    pub fn needs(self, support: RelayId) -> bool {
        match self.spec.fan == Some(support) {
            true => self.ran_within(self.history.fan_stages, self.spec.overrun),
            false => self.ran_within(self.history.any_stage, self.spec.overrun),
        }
    }

    /// No stage runs, and no overrun lasts. This notes no wake-up.
    pub fn is_quiet(self) -> bool {
        (self.history.any_stage).has_rested(self.spec.overrun, self.guard.now)
    }

    /// What to store, for [`Guard::recall`] at the next start.
    pub fn last_run(self) -> LastRun {
        self.history.last_run(self.spec)
    }

    fn ran_within(self, stages: Activity, span: Duration) -> bool {
        match stages {
            Activity::Never => false,
            Activity::Running => true,
            Activity::StoppedAt(at) => !self.guard.has_passed(at + span),
        }
    }

    /// A `zone`, here and below, is an index into the circuit's zones.
    pub fn veto(self, zone: usize, direction: Direction) -> Option<Veto> {
        self.zones[zone].veto(&self.spec.zones[zone], direction)
    }

    pub fn is_barred(self, zone: usize, direction: Option<Direction>) -> bool {
        direction.is_some_and(|it| self.veto(zone, it).is_some())
    }

    pub fn is_tripped(self, zone: usize, limit: usize) -> bool {
        self.zones[zone].limits[limit].is_tripped
    }

    /// Whether the valve has been open for `valve_time`.
    pub fn is_valve_open(self, valve: RelayId) -> Result<(), Hold> {
        self.guard.has_been_on(valve, self.spec.valve_time)
    }

    /// Whether water or air can pass, with the valve `without` shut.
    pub fn passes(self, zone: usize, without: Option<RelayId>) -> bool {
        let is_open = |&it: &RelayId| Some(it) != without && self.is_valve_open(it).is_ok();
        let valves = &self.spec.zones[zone].valves;
        self.spec.has_bypass || valves.is_empty() || valves.iter().any(is_open)
    }

    pub fn has_flow(self) -> bool {
        self.zones().any(|zone| self.passes(zone, None))
    }

    /// Whether something pushes water or air, or an overrun lasts.
    pub fn needs_flow(self) -> bool {
        let mut movers = self.spec.fan.into_iter().chain(self.spec.pump);
        let is_on = |it| self.guard.relay(it).is_on() || self.is_stuck(it);
        self.active_direction().is_some() || movers.any(is_on)
    }

    /// A zone at a limit that cannot keep the others' heat or cold out: it has no valve, or one is stuck.
    pub fn exposed_zone(self, direction: Direction) -> Option<usize> {
        let is_at_limit =
            |zone| !matches!(self.veto(zone, direction), None | Some(Veto::NoTemperature));
        let leaks = |all: &[RelayId]| all.is_empty() || all.iter().any(|&it| self.is_stuck(it));
        (self.zones()).find(|&it| leaks(&self.spec.zones[it].valves) && is_at_limit(it))
    }

    /// Whether there is a flow path through a zone that may be driven in this direction.
    fn has_flow_for(self, direction: Direction) -> bool {
        let is_path = |it| self.veto(it, direction).is_none() && self.passes(it, None);
        self.exposed_zone(direction).is_none() && self.zones().any(is_path)
    }

    pub(crate) fn zones(self) -> std::ops::Range<usize> {
        0..self.zones.len()
    }
}
