//! How much heat a room needs, for equipment that can give any amount.
//!
//! A PI controller whose integral is the room's own heating curve: the share of its emitters' output
//! that it needs for each kelvin between indoors and out. So the demand follows the weather at once,
//! and there is no curve to set. With no outdoor sensor, the integral follows the weather by itself.

use std::time::Duration;

use bdi::{Belief, Time};
use hearth_config::{Direction, Load, PerDirection, Temperature};
use hearth_learning::{Drift, Flex, Horizon};
use serde::{Deserialize, Serialize};

use crate::dispatch::Demand;

const HOUR: Duration = Duration::from_hours(1);
const PERIOD: Duration = Duration::from_mins(10);
/// The share of full output for each kelvin of error.
const GAIN: f64 = 0.3;
/// Walls smooth the weather over about this long.
const WEATHER_LAG_HOURS: f64 = 3.0;
/// In kelvin, as the least that the weather counts for, and as the weather when none is known.
const LEAST_LIFT: f64 = 5.0;
const USUAL_LIFT: f64 = 15.0;
/// Under this share, the valves shut. They open again at twice as much.
const LEAST_SHARE: f64 = 0.02;
/// Preheating aims to be done this long before the target is due.
const SPARE_HOURS: f64 = 1.0;
/// In kelvin. With no reading, the water must be warm enough whatever the room has done.
const BLIND_ERROR: f64 = 1.5;
const LATE: f64 = 0.5;
/// The error that a resting room is booked with, in a room that only switches. It makes the flow
/// settle where the room calls for about two thirds of the time.
const REST_ERROR: f64 = -0.7;

/// What a room has learned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Curve {
    /// The share of full output for each kelvin between the room and outdoors.
    heat: f64,
    cool: f64,
    /// In kelvin an hour, how fast preheating may count on the room to warm.
    rate: f64,
}

/// The regulator's advice to the agent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Advice {
    pub direction: Direction,
    pub demand: Demand,
    /// The coming target that it works towards, and its time.
    pub preparing: Option<(Temperature, Time)>,
    pub drift: Option<Drift>,
}

impl Belief for Advice {}

/// The room at one moment.
#[derive(Debug, Clone, Copy)]
pub(super) struct Conditions<'a> {
    pub indoors: Option<Temperature>,
    pub outdoors: Option<Temperature>,
    pub targets: PerDirection<Option<Temperature>>,
    /// Empty unless the room is adaptive.
    pub horizon: &'a Horizon,
    /// Whether the room calls, if it only switches.
    pub calls: Option<bool>,
    /// A window, a limit or a fault keeps the equipment from following the demand.
    pub is_disturbed: bool,
}

#[derive(Debug)]
pub(super) struct Regulator {
    pub curve: Curve,
    pub flex: Option<Flex>,
    is_slow: bool,
    outdoors: Option<f64>,
    last: Option<Step>,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    at: Time,
    indoors: Option<Temperature>,
    targets: PerDirection<Option<Temperature>>,
    calls: Option<bool>,
    advice: Option<Advice>,
}

impl Curve {
    fn fresh(is_slow: bool) -> Self {
        let rate = if is_slow { 0.3 } else { 0.8 };
        let (heat, cool) = (0.012, 0.03);
        Self { heat, cool, rate }
    }

    fn is_plausible(&self) -> bool {
        let is_share = |it: f64| (0.0..=1.0).contains(&it);
        is_share(self.heat) && is_share(self.cool) && (0.1..=1.0).contains(&self.rate)
    }

    fn slope(&mut self, direction: Direction) -> &mut f64 {
        match direction {
            Direction::Heat => &mut self.heat,
            Direction::Cool => &mut self.cool,
        }
    }
}

impl Regulator {
    pub fn new(emitter: Option<Load>, saved: Option<Curve>) -> Self {
        let is_slow = emitter == Some(Load::Underfloor);
        Self {
            curve: (saved.filter(Curve::is_plausible)).unwrap_or(Curve::fresh(is_slow)),
            flex: None,
            is_slow,
            outdoors: None,
            last: None,
        }
    }

    pub fn forget(&mut self) {
        (self.curve, self.last) = (Curve::fresh(self.is_slow), None);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.last.map(|it| it.at + PERIOD)
    }

    /// The advice changes every [`PERIOD`], and at once for a new target or a sensor's return.
    pub fn advise(&mut self, now: Time, room: Conditions<'_>) -> Option<Advice> {
        let stands = |last: &Step| {
            now < last.at + PERIOD
                && (last.targets, last.calls) == (room.targets, room.calls)
                && last.indoors.is_some() == room.indoors.is_some()
        };
        if let Some(last) = self.last.filter(stands) {
            return last.advice;
        }
        let hours = (self.last).map_or(0.0, |it| (now - it.at).min(PERIOD).div_duration_f64(HOUR));
        self.outdoors = match (self.outdoors, room.outdoors.map(Temperature::celsius)) {
            (Some(old), Some(new)) => Some(old + (new - old) * hours / WEATHER_LAG_HOURS),
            (old, new) => old.or(new),
        };
        self.review_preheating(now, room);
        let advice = self.next_advice(now, hours, room);
        self.last = Some(Step {
            at: now,
            indoors: room.indoors,
            targets: room.targets,
            calls: room.calls,
            advice,
        });
        advice
    }

    fn next_advice(&mut self, now: Time, hours: f64, room: Conditions<'_>) -> Option<Advice> {
        let aims = Direction::BOTH.into_iter().filter_map(|direction| {
            let (aim, preparing) = self.aim(direction, now, room)?;
            let drifting = self.drifting(direction, aim, now, room);
            let aim = drifting.map_or(aim, |(aim, _)| aim);
            let error = room.indoors.map(|it| direction.shortfall(it, aim).kelvin());
            let drift = drifting.map(|(_, drift)| drift);
            Some((
                direction,
                aim,
                preparing,
                error.unwrap_or(BLIND_ERROR),
                drift,
            ))
        });
        let (direction, aim, preparing, error, drift) =
            aims.reduce(|a, b| if b.3 > a.3 { b } else { a })?;
        let lift = self
            .outdoors
            .map_or(USUAL_LIFT, |outdoors| match direction {
                Direction::Heat => aim.celsius() - outdoors,
                Direction::Cool => outdoors - aim.celsius(),
            });
        let lift = lift.max(LEAST_LIFT);
        let share = *self.curve.slope(direction) * lift + GAIN * error;
        if let Some(error) = self
            .lesson(direction, share, error, room)
            .filter(|_| preparing.is_none())
        {
            let integral_hours = if self.is_slow { 9.0 } else { 3.0 };
            let slope = self.curve.slope(direction);
            *slope = (*slope + GAIN * error * hours / integral_hours / lift).clamp(0.0, 1.0 / lift);
        }
        let was_open = (self.last.and_then(|it| it.advice)).is_some_and(|it| it.demand.percent > 0);
        let least = if was_open {
            LEAST_SHARE
        } else {
            2.0 * LEAST_SHARE
        };
        let share = if share < least { 0.0 } else { share.min(1.0) };
        let demand = Demand {
            percent: (100.0 * share).round() as u8,
            air: aim,
            modulates: room.calls.is_none(),
        };
        Some(Advice {
            direction,
            demand,
            preparing,
            drift,
        })
    }

    /// Where the prices would have the room instead of at `aim`.
    fn drifting(
        &self,
        direction: Direction,
        aim: Temperature,
        now: Time,
        room: Conditions<'_>,
    ) -> Option<(Temperature, Drift)> {
        // A room that is kept only from frost has no target to drift about.
        let has_target = room.horizon.target(direction, now) == room.targets[direction];
        let flex = (self.flex.as_ref()).filter(|_| has_target && room.indoors.is_some())?;
        let mut targets = room.targets;
        targets[direction] = Some(aim);
        let storing = if self.is_slow { 6 * HOUR } else { 2 * HOUR };
        flex.aim(now, direction, targets, storing)
    }

    /// The error to integrate over the last step, if that step says anything of the curve.
    fn lesson(
        &self,
        direction: Direction,
        share: f64,
        error: f64,
        room: Conditions<'_>,
    ) -> Option<f64> {
        let last = self
            .last
            .filter(|it| it.targets == room.targets && !room.is_disturbed)?;
        let gained = direction.shortfall(last.indoors?, room.indoors?).kelvin();
        let is_saturated = (share <= 0.0 && error < 0.0) || (share >= 1.0 && error > 0.0);
        // A room that is far off, and on its way, will get there on the gain alone.
        let is_on_its_way = error.abs() >= 1.0 && gained * error > 0.0;
        match last.calls {
            _ if is_saturated || is_on_its_way => None,
            Some(false) => (error > -0.3).then_some(REST_ERROR),
            // It must pass the target for the call to end.
            Some(true) => Some((error + 0.1).min(1.0)),
            None => Some(error.clamp(-1.0, 1.0)),
        }
    }

    /// The target, or the point on a ramp towards a coming one.
    fn aim(
        &self,
        direction: Direction,
        now: Time,
        room: Conditions<'_>,
    ) -> Option<(Temperature, Option<(Temperature, Time)>)> {
        let target = room.targets[direction]?;
        let ramps =
            (room.horizon.0.iter().filter(|(at, _)| *at > now)).filter_map(|(at, targets)| {
                let (next, hours) = (targets[direction]?, (*at - now).div_duration_f64(HOUR));
                let gap = self.curve.rate * (hours - SPARE_HOURS).max(0.0);
                let gap = if direction == Direction::Heat {
                    -gap
                } else {
                    gap
                };
                Some((
                    Temperature::from_celsius(next.celsius() + gap)?,
                    Some((next, *at)),
                ))
            });
        let is_past = |aim, bound| direction.shortfall(bound, aim).kelvin() > 0.0;
        let opposite = room.targets[direction.opposite()];
        let ramps = ramps.filter(|(aim, _)| !opposite.is_some_and(|it| is_past(*aim, it)));
        Some(ramps.fold((target, None), |best, it| {
            if is_past(it.0, best.0) { it } else { best }
        }))
    }

    /// A room that was late starts earlier next time, and one that was on time a little later.
    fn review_preheating(&mut self, now: Time, room: Conditions<'_>) -> Option<()> {
        let advice = self
            .last?
            .advice
            .filter(|it| !room.is_disturbed && it.drift.is_none())?;
        let (target, _) = advice.preparing.filter(|(_, at)| *at <= now)?;
        let is_late = advice.direction.shortfall(room.indoors?, target).kelvin() > LATE;
        let rate = self.curve.rate * if is_late { 0.75 } else { 1.03 };
        self.curve.rate = rate.clamp(0.1, Curve::fresh(self.is_slow).rate);
        Some(())
    }
}
