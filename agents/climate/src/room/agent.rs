//! A room's desires, most urgent first, and its plans.

use bdi::{Agent, Beliefs, Cx, Message};
use hearth_config::{
    Direction::{Cool, Heat},
    Id,
};
use hearth_learning::RoomModel;

use super::{
    beliefs::Effort,
    desires::{self, Ask, HeatByFallback, KeepFromFrost, Reach, Rest},
    modulation::{self, Drive},
    regulator::Regulator,
    steady,
};
use crate::{
    call::{self, Call, Hvac},
    dispatch::HvacStatus,
};

/// Only an adaptive room that pulses has a `model`. Without one, `steadiness` stays inactive.
pub(super) fn room_agent(
    id: &Id,
    drive: Drive,
    model: Option<RoomModel>,
    regulator: Option<Regulator>,
) -> Agent {
    let mut agent = Agent::builder(id.as_str())
        .skill(Hvac::default())
        .desire("frost", desires::frost)
        .desire("fallback", desires::fallback)
        .desire("pause", desires::pause);
    if drive.has_thermostats {
        agent = (agent.desire("own sensors", modulation::own_sensors))
            .on_goal(modulation::leave_to_thermostats);
    }
    agent = match drive.modulates() {
        true => (agent.desire("steadiness", modulation::modulation)).on_goal(modulation::modulate),
        false => agent.desire("steadiness", steady::steadiness),
    };
    if let Some(regulator) = regulator {
        agent = agent.skill(regulator);
    }
    let agent = agent
        .desire("warmth", |beliefs| desires::comfort(beliefs, Heat))
        .desire("coolness", |beliefs| desires::comfort(beliefs, Cool))
        .desire("rest", desires::rest)
        .desire(desires::SERVICE, desires::service)
        .prefer(desires::most_urgent_and_service)
        .on_goal(async |cx, KeepFromFrost(frost)| maintain(cx, Effort::Frost(frost)).await)
        .on_goal(async |cx, Reach(direction, target)| {
            maintain(cx, Effort::Hysteresis(direction, target)).await
        })
        .on_goal(async |cx, _: Rest| maintain(cx, Effort::None).await)
        .on_goal(heat_by_fallback)
        .on_goal(steady::hold_steady)
        .on_goal(steady::follow_duty)
        .on_failure(steady::try_again)
        // Each kind of output is one more guarded plan for `Ask`.
        .on_goal_with(
            |ask: &Ask, _| Some((ask.plant.clone()?, ask.call.clone())),
            call_plant,
        )
        .on_goal_if(|ask: &Ask, _| ask.plant.is_none(), run_own_equipment);
    match model {
        Some(model) => agent.skill(model).build(),
        None => agent.build(),
    }
}

async fn call_plant(cx: &Cx, (plant, call): (Id, Call)) -> bdi::Result {
    cx.send(plant.as_str(), Message::tell(call))
}

async fn run_own_equipment(cx: &Cx, Ask { call, .. }: Ask) -> bdi::Result {
    call::place_order(cx, call.direction, call::order([&call], call.direction))
}

/// Holds `effort` until the desire lapses.
async fn maintain(cx: &Cx, effort: Effort) -> bdi::Result {
    cx.believe(effort)?;
    cx.hold().await
}

async fn heat_by_fallback(cx: &Cx, HeatByFallback(pulse): HeatByFallback) -> bdi::Result {
    loop {
        // The pause counts from the last heat, so that a flapping sensor earns no extra pulses.
        if let Some(stopped) = cx
            .belief()
            .and_then(|hvac: HvacStatus| hvac.heat_stopped_at)
        {
            cx.believe(Effort::None)?;
            cx.sleep_until(stopped + pulse.off).await;
        }
        cx.believe(Effort::Fallback)?;
        if pulse.off.is_zero() {
            return cx.hold().await;
        }
        cx.wait_until(None, is_heating).await?;
        cx.sleep(pulse.on).await;
        cx.believe(Effort::None)?;
        cx.wait_until(None, |beliefs| !is_heating(beliefs)).await?;
    }
}

fn is_heating(beliefs: &Beliefs) -> bool {
    beliefs
        .get()
        .is_some_and(|hvac: &HvacStatus| hvac.running == Some(Heat))
}
