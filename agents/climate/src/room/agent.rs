//! What a good thermostat wants, most urgent first, and how it goes about each.

use bdi::{Agent, Beliefs, Cx, Message};
use hearth_config::{
    Direction::{self, Cool, Heat},
    Id,
};
use hearth_learning::RoomModel;

use super::{
    beliefs::Effort,
    desires::{self, Ask, HeatBlind, KeepFromFrost, Reach, Rest},
    steady,
};
use crate::{
    call::{self, Hvac},
    guard::HvacStatus,
};

/// Only an adaptive room has a `model`, and only then is it shown an outlook to hold steady by.
pub(super) fn room_agent(id: &Id, model: Option<RoomModel>) -> Agent {
    let agent = Agent::builder(id.as_str())
        .skill(Hvac::default())
        .desire("frost", desires::frost)
        .desire("fallback", desires::fallback)
        .desire("pause", desires::pause)
        .desire("steadiness", steady::steadiness)
        .desire("warmth", |beliefs| desires::comfort(beliefs, Heat))
        .desire("coolness", |beliefs| desires::comfort(beliefs, Cool))
        .desire("rest", desires::rest)
        .desire(desires::SERVICE, desires::service)
        .prefer(desires::most_urgent_and_service)
        .on_goal(async |cx, KeepFromFrost(frost)| keep_up(cx, Effort::Thaw(frost)).await)
        .on_goal(async |cx, Reach(way, target)| keep_up(cx, Effort::Seek(way, target)).await)
        .on_goal(async |cx, _: Rest| keep_up(cx, Effort::None).await)
        .on_goal(heat_blind)
        .on_goal(steady::hold_steady)
        .on_goal(steady::follow_duty)
        .on_failure(steady::try_again)
        .on_goal(async |cx, Ask { plant, call }| match plant {
            Some(plant) => cx.send(plant.as_str(), Message::tell(call)),
            None => {
                let order = call::order([&call], call.direction);
                cx.act(
                    call.direction.map_or("stop", Direction::name),
                    |hvac: &mut Hvac| hvac.order = order,
                )
            }
        });
    match model {
        Some(model) => agent.skill(model).build(),
        None => agent.build(),
    }
}

/// Until the desire lapses.
async fn keep_up(cx: &Cx, effort: Effort) -> bdi::Result {
    cx.believe(effort)?;
    cx.hold().await
}

async fn heat_blind(cx: &Cx, HeatBlind(pulse): HeatBlind) -> bdi::Result {
    loop {
        // A sensor that comes and goes must not earn a fresh pulse each time.
        if let Some(stopped) = cx
            .belief()
            .and_then(|hvac: HvacStatus| hvac.heat_stopped_at)
        {
            cx.believe(Effort::None)?;
            cx.sleep_until(stopped + pulse.off).await;
        }
        cx.believe(Effort::Blind)?;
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
