//! The plans of adaptive control: plan a duty every few minutes, and pulse at that duty (PWM).

use std::time::Duration;

use bdi::{Beliefs, Cx, Failure, Time, goals};
use hearth_config::{Direction, Temperature};
use hearth_learning::{Drift, DutyPlan, Horizon, RoomModel};

use super::beliefs::{Drifting, Effort, Estimated, Indoors, RoomConfig, Season};
use crate::dispatch::HvacStatus;

const REPLAN_EVERY: Duration = Duration::from_secs(5 * 60);
/// Keeps a relay with no minimum times from chattering.
const SHORTEST_STATE: Duration = Duration::from_secs(30);

goals! {
    pub(super) HoldSteady(pub Direction),
    /// Pulse in this direction to hold this target, until this time.
    pub(super) FollowDuty(Direction, Temperature, Time),
}

/// Active while the model's predictions hold. Otherwise the hysteresis desires take over.
pub(super) fn steadiness(beliefs: &Beliefs) -> Option<HoldSteady> {
    let horizon = beliefs.get::<Horizon>()?;
    if beliefs.get::<Estimated>().is_some() {
        return Some(HoldSteady(Direction::Heat));
    }
    let indoors = beliefs.get::<Indoors>()?.0.known()?;
    let need = |direction: Direction| {
        horizon.target(direction, beliefs.now())?;
        Some(direction.shortfall(indoors, horizon.best(direction, beliefs.now())?))
    };
    let direction = beliefs
        .get()
        .map_or(Direction::Heat, |Season(direction)| *direction);
    let tolerance = beliefs.get::<RoomConfig>()?.tolerance;
    let is_at_work = beliefs
        .get()
        .is_some_and(|plan: &DutyPlan| plan.way == direction && plan.duty > 0.0);
    match (need(direction), need(direction.opposite())) {
        // The room changes direction only when idle, and well past the middle of its two targets.
        (Some(own), Some(other)) if !is_at_work && other > own + tolerance + tolerance => {
            Some(HoldSteady(direction.opposite()))
        }
        (Some(_), _) => Some(HoldSteady(direction)),
        (None, other) => other.map(|_| HoldSteady(direction.opposite())),
    }
}

pub(super) async fn hold_steady(cx: &Cx, HoldSteady(direction): HoldSteady) -> bdi::Result {
    let unknown = || Failure::because("the room has no target or no model");
    cx.believe(Season(direction))?;
    let mut previous = Horizon::default();
    loop {
        let horizon = cx.belief::<Horizon>().ok_or_else(unknown)?;
        let target = horizon.target(direction, cx.now()).ok_or_else(unknown)?;
        let is_new_target = previous.target(direction, cx.now()) != Some(target);
        let plan = cx.act("look ahead", |model: &mut RoomModel| {
            if is_new_target {
                model.start_afresh(direction);
            }
            model.plan(&horizon).map(|plan| (plan, model.drift()))
        })?;
        let (plan, drift) = plan.ok_or_else(unknown)?;
        cx.believe(plan)?;
        cx.believe(Drifting(drift))?;
        if is_new_target {
            // A user who has just set a target expects the relay to respond at once.
            let goes_on = cx.read(|beliefs| {
                (is_far_short(beliefs, direction, target) && drift != Some(Drift::Saving))
                    || (is_working(beliefs, direction) && plan.duty > 0.5)
            });
            set_pulse(cx, goes_on, direction, target)?;
        }
        previous = horizon;
        let until = cx.now() + REPLAN_EVERY;
        cx.achieve(FollowDuty(direction, target, until)).await?;
    }
}

/// Retries: steadiness outranks hysteresis, so a plan left failed would leave the room cold.
pub(super) async fn try_again(cx: &Cx, goal: HoldSteady) -> bdi::Result {
    cx.believe(Effort::None)?;
    cx.sleep(SHORTEST_STATE).await;
    cx.continue_with(goal).await
}

pub(super) async fn follow_duty(
    cx: &Cx,
    FollowDuty(direction, target, until): FollowDuty,
) -> bdi::Result {
    let time_to_switch = |is_on| {
        cx.act("time the pulse", |model: &mut RoomModel| {
            model.time_to_switch(is_on)
        })
    };
    let equipment = |beliefs: &Beliefs| {
        beliefs
            .get()
            .map(|hvac: &HvacStatus| (hvac.running, hvac.ordered))
    };
    let is_shared_run = |equipment: Option<(_, _)>| {
        equipment.is_some_and(|(_, ordered)| ordered == Some(direction))
    };
    let horizon = cx.belief::<Horizon>();
    let mut others_began = false;
    loop {
        let was_on = cx.read(|beliefs| is_working(beliefs, direction));
        // Joining another room's pulse saves the plant a start.
        let joins = others_began
            && !was_on
            && cx.act("join the others", |model: &mut RoomModel| {
                model.may_join_a_run()
            })?;
        let switches = joins || time_to_switch(was_on)? == Some(Duration::ZERO);
        let is_on = was_on != switches;
        set_pulse(cx, is_on, direction, target)?;

        let least = SHORTEST_STATE * u32::from(switches);
        let wait = time_to_switch(is_on)?
            .map_or(REPLAN_EVERY, |wait| wait.max(least))
            .min(until - cx.now());
        let before = cx.read(equipment);
        let has_news =
            |beliefs: &Beliefs| equipment(beliefs) != before || beliefs.get() != horizon.as_ref();
        // A timeout is a normal end of this wait, so its error is ignored.
        let _ = cx.wait_until(wait, has_news).await;
        // If dispatch cut the pulse, as under a power limit, the next must count as a new start.
        let runs =
            |equipment: Option<(_, _)>| equipment.is_some_and(|(it, _)| it == Some(direction));
        if runs(before) && !runs(cx.read(equipment)) {
            set_pulse(cx, false, direction, target)?;
        }
        if cx.now() >= until || cx.belief() != horizon {
            return Ok(());
        }
        others_began = !is_shared_run(before) && is_shared_run(cx.read(equipment));
    }
}

fn set_pulse(cx: &Cx, is_on: bool, direction: Direction, target: Temperature) -> bdi::Result {
    let pulse = Effort::Pwm(direction, target);
    cx.believe(if is_on { pulse } else { Effort::None })
}

fn is_working(beliefs: &Beliefs, direction: Direction) -> bool {
    beliefs
        .get()
        .is_some_and(|effort: &Effort| effort.direction() == Some(direction))
}

fn is_far_short(beliefs: &Beliefs, direction: Direction, target: Temperature) -> bool {
    let indoors = beliefs.get().and_then(|Indoors(indoors)| indoors.known());
    indoors
        .zip(beliefs.get::<RoomConfig>())
        .is_some_and(|(indoors, config)| direction.shortfall(indoors, target) > config.tolerance)
}
