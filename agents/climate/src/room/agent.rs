//! What a good thermostat wants, most urgent first, and how it goes about each.

use bdi::{Agent, Beliefs, Cx};
use hearth_config::Id;

use super::{
    beliefs::Seeking,
    desires::{self, HeatBlind, KeepFromFrost, Reach, Rest},
};
use crate::{Direction, guard::HvacStatus};

/// The agent's one skill. It moves no relay: the guard reads it, and does what is safe.
#[derive(Debug, Default)]
pub(super) struct Hvac {
    pub demand: Option<Direction>,
}

pub(super) fn room_agent(id: &Id) -> Agent {
    Agent::builder(id.as_str())
        .skill(Hvac::default())
        .desire("frost", desires::frost)
        .desire("fallback", desires::fallback)
        .desire("warmth", desires::warmth)
        .desire("coolness", desires::coolness)
        .desire("rest", desires::rest)
        .prefer_first()
        .on_goal(async |cx, KeepFromFrost(frost)| cx.achieve(Reach(Direction::Heat, frost)).await)
        .on_goal(async |cx, Reach(direction, _)| {
            cx.believe(Seeking(Some(direction)))?;
            demand(cx, Some(direction))?;
            cx.hold().await
        })
        .on_goal(async |cx, HeatBlind(pulse)| {
            cx.believe(Seeking(None))?;
            loop {
                // A sensor that comes and goes must not earn a fresh pulse each time.
                if let Some(stopped) = cx.belief::<HvacStatus>().and_then(|it| it.heat_stopped_at) {
                    demand(cx, None)?;
                    cx.sleep_until(stopped + pulse.off).await;
                }
                demand(cx, Some(Direction::Heat))?;
                if pulse.off.is_zero() {
                    return cx.hold().await;
                }
                cx.wait_until(None, is_heating).await?;
                cx.sleep(pulse.on).await;
                demand(cx, None)?;
                cx.wait_until(None, |beliefs| !is_heating(beliefs)).await?;
            }
        })
        .on_goal(async |cx, _: Rest| {
            cx.believe(Seeking(None))?;
            demand(cx, None)?;
            cx.hold().await
        })
        .build()
}

fn demand(cx: &Cx, direction: Option<Direction>) -> bdi::Result {
    let action = direction.map_or("stop", Direction::name);
    cx.act(action, |hvac: &mut Hvac| hvac.demand = direction)
}

fn is_heating(beliefs: &Beliefs) -> bool {
    beliefs
        .get()
        .is_some_and(|hvac: &HvacStatus| hvac.running == Some(Direction::Heat))
}
