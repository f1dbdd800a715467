//! What a good thermostat wants, most urgent first, and how it goes about each.

use bdi::{Agent, Beliefs, Cx, Message};
use hearth_config::{Direction, Id};

use super::{
    beliefs::Effort,
    desires::{self, Ask, HeatBlind, KeepFromFrost, Reach, Rest},
};
use crate::{
    call::{self, Hvac},
    guard::HvacStatus,
};

pub(super) fn room_agent(id: &Id) -> Agent {
    Agent::builder(id.as_str())
        .skill(Hvac::default())
        .desire("frost", desires::frost)
        .desire("fallback", desires::fallback)
        .desire("pause", desires::pause)
        .desire("warmth", |beliefs| {
            desires::comfort(beliefs, Direction::Heat)
        })
        .desire("coolness", |beliefs| {
            desires::comfort(beliefs, Direction::Cool)
        })
        .desire("rest", desires::rest)
        .desire(desires::SERVICE, desires::service)
        .prefer(desires::most_urgent_and_service)
        .on_goal(async |cx, KeepFromFrost(target)| {
            make_effort(
                cx,
                Effort::Seek {
                    direction: Direction::Heat,
                    target,
                    frost: true,
                },
            )
            .await
        })
        .on_goal(async |cx, Reach(direction, target)| {
            make_effort(
                cx,
                Effort::Seek {
                    direction,
                    target,
                    frost: false,
                },
            )
            .await
        })
        .on_goal(async |cx, _: Rest| make_effort(cx, Effort::None).await)
        .on_goal(async |cx, HeatBlind(pulse)| {
            loop {
                // A sensor that comes and goes must not earn a fresh pulse each time.
                if let Some(stopped) = cx
                    .belief()
                    .and_then(|hvac: HvacStatus| hvac.heat_stopped_at)
                {
                    cx.believe(Effort::None)?;
                    cx.sleep_until(stopped + pulse.off).await;
                }
                cx.believe(Effort::Pulse(Direction::Heat))?;
                if pulse.off.is_zero() {
                    return cx.hold().await;
                }
                cx.wait_until(None, is_heating).await?;
                cx.sleep(pulse.on).await;
                cx.believe(Effort::None)?;
                cx.wait_until(None, |beliefs| !is_heating(beliefs)).await?;
            }
        })
        .on_goal(async |cx, Ask { plant, call }| match plant {
            Some(plant) => cx.send(plant.as_str(), Message::tell(call)),
            None => cx.act(
                call.direction.map_or("stop", Direction::name),
                |hvac: &mut Hvac| {
                    hvac.order = call::order([&call], call.direction);
                },
            ),
        })
        .build()
}

/// Until the desire lapses.
async fn make_effort(cx: &Cx, effort: Effort) -> bdi::Result {
    cx.believe(effort)?;
    cx.hold().await
}

fn is_heating(beliefs: &Beliefs) -> bool {
    beliefs
        .get()
        .is_some_and(|hvac: &HvacStatus| hvac.running == Some(Direction::Heat))
}
