//! A tank's desires, most urgent first, and its plans.

use bdi::{Agent, Belief, Beliefs, Cx, Message, Time, goals};
use hearth_config::{Delta, Direction::Heat, Id, Tank, Temperature};

use super::legionella::Cycle;
use crate::{
    call::{self, Call, Hvac},
    dispatch::Demand,
    room::{
        agent::maintain,
        beliefs::{Effort, RoomConfig},
        desires::{self, Ask, KeepFromFrost, Rest},
    },
};

/// A cycle keeps the bottom between these, over its temperature.
const CYCLE_BAND: (Delta, Delta) = (Delta::millikelvin(300), Delta::millikelvin(1000));
/// Cheap heat stops this far short of `max_target`, and starts again this much further down.
pub(super) const FULL_UNDER_MAX: Delta = Delta::millikelvin(1000);
const REFILL: Delta = Delta::millikelvin(2000);
/// The tank is heated this far past its `minimum`, whatever the price.
const PAST_MINIMUM: Delta = Delta::millikelvin(2000);
const BOOST_TOLERANCE: Delta = Delta::millikelvin(1000);

/// What the house file says of the tank.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct TankConfig {
    pub tank: Tank,
    pub max: Temperature,
}

/// What the tank's agent knows besides what a room's does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::room) struct Water {
    /// `None` if that sensor is lost.
    pub top: Option<Temperature>,
    pub bottom: Option<Temperature>,
    pub(super) cycle: Cycle,
    /// The plan against prices has begun the cycle early.
    pub cycle_has_begun: bool,
    pub is_boosted: bool,
    pub(super) economy: Economy,
    /// The plant has failed, or has not warmed the tank for an hour.
    pub coil_fails: bool,
}

/// What the prices advise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Economy {
    /// There are none, or they do not concern this tank.
    None,
    Heat,
    /// With the start of the next planned heating.
    Wait(Option<Time>),
    /// The heater costs less than the plant's fuel.
    HeaterIsCheaper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Target,
    Legionella,
    Minimum,
    CheapHeat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    AtMax,
    /// A cycle's temperature is reached, and is being held.
    Disinfecting,
    AwaitsPrice(Option<Time>),
    HotEnough,
}

goals! {
    pub(super) Charge(pub Purpose, pub Temperature),
    pub(super) Stand(pub Standing),
    /// The call to the plant, and the order for the tank's own equipment.
    pub(super) Supply { pub plant: Option<(Id, Call)>, pub own: Call },
}

impl Belief for TankConfig {}
impl Belief for Water {}
/// The goal is also a belief while it runs, which gives each desire its hysteresis.
impl Belief for Charge {}

pub(in crate::room) fn tank_agent(id: &Id) -> Agent {
    Agent::builder(id.as_str())
        .skill(Hvac::default())
        .desire("no scalding", no_scalding)
        .desire("frost", frost)
        .desire("disinfection", disinfection)
        .desire("hot water", hot_water)
        .desire("economy", economy)
        .desire("readiness", readiness)
        .desire("rest", desires::rest)
        .desire(desires::SERVICE, service)
        .prefer(desires::most_urgent_and_service)
        .on_goal(async |cx, charge: Charge| {
            cx.believe(charge.clone())?;
            maintain(cx, Effort::Hysteresis(Heat, charge.1)).await
        })
        .on_goal(async |cx, KeepFromFrost(frost)| not_charging(cx, Effort::Frost(frost)).await)
        .on_goal(async |cx, _: Stand| not_charging(cx, Effort::None).await)
        .on_goal(async |cx, _: Rest| not_charging(cx, Effort::None).await)
        .on_goal(async |cx, Supply { plant, own }| {
            if let Some((plant, call)) = plant {
                cx.send(plant.as_str(), Message::tell(call))?;
            }
            call::place_order(cx, own.direction, call::order([&own], own.direction))
        })
        .build()
}

async fn not_charging(cx: &Cx, effort: Effort) -> bdi::Result {
    cx.forget_if(|_: &Charge| true)?;
    maintain(cx, effort).await
}

/// The guard enforces this too, by the top sensor.
fn no_scalding(beliefs: &Beliefs) -> Option<Stand> {
    (top(beliefs)? >= beliefs.get::<TankConfig>()?.max).then_some(Stand(Standing::AtMax))
}

/// A room's starts `tolerance` under the frost line, where water would have frozen.
fn frost(beliefs: &Beliefs) -> Option<KeepFromFrost> {
    let frost = beliefs.get::<RoomConfig>()?.frost?;
    let is_under_way = matches!(beliefs.get(), Some(Effort::Frost(_)));
    let least = if is_under_way { frost + REFILL } else { frost };
    (top(beliefs)? < least).then_some(KeepFromFrost(frost + REFILL))
}

/// Without the lowest sensor a cycle could not be measured, and would never end.
fn disinfection(beliefs: &Beliefs) -> Option<Charge> {
    let (temperature, bottom) = (due_cycle(beliefs)?, beliefs.get::<Water>()?.bottom?);
    let (least, most) = (temperature + CYCLE_BAND.0, temperature + CYCLE_BAND.1);
    charge(beliefs, Purpose::Legionella, bottom, least, most)
}

/// The temperature of the cycle, if one is to run now.
fn due_cycle(beliefs: &Beliefs) -> Option<Temperature> {
    let (water, rule) = (
        beliefs.get::<Water>()?,
        beliefs.get::<TankConfig>()?.tank.legionella?,
    );
    top(beliefs)?;
    let is_nearly_there = water.bottom? >= rule.temperature - REFILL;
    let is_cheap = water.cycle_has_begun || water.economy == Economy::HeaterIsCheaper;
    let is_early = water.cycle == Cycle::Soon && (is_cheap || is_nearly_there);
    (water.cycle >= Cycle::Due || is_early).then_some(rule.temperature)
}

/// With a plan against prices, only a boost asks for the target.
fn hot_water(beliefs: &Beliefs) -> Option<Charge> {
    let (water, target, top) = (
        beliefs.get::<Water>()?,
        desires::target(beliefs, Heat)?,
        top(beliefs)?,
    );
    let tolerance = beliefs.get::<RoomConfig>()?.tolerance;
    let bottom = water.bottom.unwrap_or(top);
    match water.economy {
        _ if water.is_boosted => charge(
            beliefs,
            Purpose::Target,
            bottom,
            target - BOOST_TOLERANCE.min(tolerance),
            target,
        ),
        Economy::Heat | Economy::Wait(_) => {
            let minimum = beliefs.get::<TankConfig>()?.tank.minimum.min(target);
            charge(
                beliefs,
                Purpose::Minimum,
                top,
                minimum,
                minimum + PAST_MINIMUM,
            )
        }
        _ => charge(beliefs, Purpose::Target, bottom, target - tolerance, target),
    }
}

fn economy(beliefs: &Beliefs) -> Option<Charge> {
    let full = beliefs.get::<TankConfig>()?.max - FULL_UNDER_MAX;
    let (water, top) = (beliefs.get::<Water>()?, top(beliefs)?);
    desires::target(beliefs, Heat)?;
    let is_cheap = matches!(water.economy, Economy::Heat | Economy::HeaterIsCheaper);
    let coolest = water.bottom.unwrap_or(top).min(top);
    charge(beliefs, Purpose::CheapHeat, coolest, full - REFILL, full)
        .filter(|_| is_cheap && top <= full)
}

fn readiness(beliefs: &Beliefs) -> Option<Stand> {
    top(beliefs).and(desires::target(beliefs, Heat))?;
    Some(Stand(match beliefs.get::<Water>()?.economy {
        _ if due_cycle(beliefs).is_some() => Standing::Disinfecting,
        Economy::Wait(next) => Standing::AwaitsPrice(next),
        _ => Standing::HotEnough,
    }))
}

/// The plant is the usual source. The heater is for when that cannot, for legionella, or when it is
/// cheaper.
fn service(beliefs: &Beliefs) -> Option<Supply> {
    let (Ask { plant, mut call }, water) = (desires::service(beliefs)?, beliefs.get::<Water>()?);
    let TankConfig { tank, max } = beliefs.get()?;
    let purpose = beliefs.get().map(|it: &Charge| it.0);
    let is_warm = |target| {
        water
            .bottom
            .is_some_and(|it| it >= target - REFILL - REFILL)
    };
    let prefers_heater = water.economy == Economy::HeaterIsCheaper
        || (purpose == Some(Purpose::Legionella)
            && desires::target(beliefs, Heat).is_none_or(is_warm));
    let prefers_heater = prefers_heater && tank.heater.is_some() && tank.coil_source.is_some();
    call.rank.overdue = water.cycle == Cycle::Overdue && purpose == Some(Purpose::Legionella);
    (call.is_tank, call.goes_first) = (true, tank.first && !water.coil_fails);
    call.amount = Some(Demand {
        percent: 100,
        air: *max,
        modulates: false,
    });
    let only_if = |is_used: bool| Call {
        direction: call.direction.filter(|_| is_used),
        ..call.clone()
    };
    Some(Supply {
        own: match plant {
            Some(_) => only_if(prefers_heater || water.coil_fails),
            None => Call {
                backup: call.backup || prefers_heater,
                ..call.clone()
            },
        },
        plant: plant.map(|it| (it, only_if(!prefers_heater))),
    })
}

/// Hysteresis: a charge starts under `least`, and goes on to `most`.
fn charge(
    beliefs: &Beliefs,
    purpose: Purpose,
    reading: Temperature,
    least: Temperature,
    most: Temperature,
) -> Option<Charge> {
    let is_under_way = beliefs.get().is_some_and(|it: &Charge| it.0 == purpose);
    (reading < if is_under_way { most } else { least }).then_some(Charge(purpose, most))
}

pub(super) fn top(beliefs: &Beliefs) -> Option<Temperature> {
    beliefs.get::<Water>()?.top
}
