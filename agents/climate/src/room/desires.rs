//! What a room wants, as functions of what it believes.

use bdi::{Beliefs, Desire, Goal, goals};
use hearth_config::{Delta, Direction, Id, Mode, Temperature};

use super::{
    beliefs::{
        Effort, Estimated, Indoors, OpenWindow, Outdoors, Overdue, Pulse, RoomConfig, WarmOutdoors,
    },
    regulator::Advice,
};
use crate::{
    Sensed, Setpoint,
    call::Call,
    dispatch::{Demand, HvacStatus, Rank},
    user_settings::above_frost,
};

/// The desire that passes the winning desire's `Effort` on to the equipment or the plant.
pub(super) const SERVICE: &str = "service";

/// A pulse this far short of its target does not wait for the plant's next start.
const URGENT_SHORTFALL: Delta = Delta::millikelvin(1000);
/// The least demand of a room in frost.
const FROST_PERCENT: u8 = 50;

goals! {
    pub(super) KeepFromFrost(pub Temperature),
    pub(super) HeatByFallback(pub Pulse),
    pub(super) Reach(pub Direction, pub Temperature),
    pub(super) Ask { pub plant: Option<Id>, pub call: Call },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Rest {
    Window(Id),
    Off,
    NeverRead,
    SensorsLost,
    Satisfied,
}

impl Goal for Rest {
    type Output = ();
}

pub(super) fn most_urgent_and_service(active: &mut Vec<&Desire>, _: &Beliefs) {
    let most_urgent = active.first().map(|desire| desire.name);
    active.retain(|desire| Some(desire.name) == most_urgent || desire.name == SERVICE);
}

pub(super) fn frost(beliefs: &Beliefs) -> Option<KeepFromFrost> {
    let frost = beliefs.get::<RoomConfig>()?.frost?;
    falls_short(beliefs, Direction::Heat, frost)?.then_some(KeepFromFrost(frost))
}

pub(super) fn fallback(beliefs: &Beliefs) -> Option<HeatByFallback> {
    let (config, Outdoors(outdoors)) = (beliefs.get::<RoomConfig>()?, beliefs.get()?);
    let may_freeze = config
        .frost
        .is_some_and(|frost| outdoors.known().is_none_or(|it| it <= frost));
    let wants_warmth = beliefs.get::<Setpoint>()?.mode.heats()
        && beliefs.contains(&OpenWindow(None))
        && !beliefs.contains(&WarmOutdoors(true));
    let has_no_reading =
        beliefs.contains(&Indoors(Sensed::Lost)) || beliefs.contains(&Overdue(true));
    let runs_on_model = beliefs.get::<Estimated>().is_some();
    (has_no_reading && !runs_on_model && (may_freeze || wants_warmth))
        .then_some(HeatByFallback(config.fallback?))
}

pub(super) fn pause(beliefs: &Beliefs) -> Option<Rest> {
    let window = beliefs.get::<OpenWindow>()?.0.clone()?;
    (beliefs.get::<Setpoint>()?.mode != Mode::Off).then_some(Rest::Window(window))
}

pub(super) fn comfort(beliefs: &Beliefs, direction: Direction) -> Option<Reach> {
    let target = target(beliefs, direction)?;
    falls_short(beliefs, direction, target)?.then_some(Reach(direction, target))
}

pub(super) fn rest(beliefs: &Beliefs) -> Option<Rest> {
    Some(
        match (beliefs.get::<Setpoint>()?.mode, beliefs.get::<Indoors>()?.0) {
            (_, Sensed::Lost) => Rest::SensorsLost,
            (Mode::Off, _) => Rest::Off,
            (_, Sensed::NeverRead) => Rest::NeverRead,
            (_, Sensed::Known(_)) => Rest::Satisfied,
        },
    )
}

pub(super) fn service(beliefs: &Beliefs) -> Option<Ask> {
    let (config, setpoint) = (beliefs.get::<RoomConfig>()?, beliefs.get::<Setpoint>()?);
    let (effort, hvac) = (*beliefs.get::<Effort>()?, beliefs.get::<HvacStatus>()?);
    let progress = effort.goal().zip(beliefs.get::<Indoors>()?.0.known());
    let shortfall = progress.map_or(Delta::ZERO, |((direction, target), indoors)| {
        direction.shortfall(indoors, target)
    });
    let frost = matches!(effort, Effort::Frost(_));
    let passed_gaps = config.gaps.iter().filter(|&&gap| gap <= shortfall);
    let call = Call {
        room: config.room.clone(),
        // A room that cannot be served does not call, as it would take a turn from other rooms.
        direction: effort.direction().filter(|&direction| {
            hvac.barred[direction].is_none() && !is_locked_out(beliefs, direction)
        }),
        gap: passed_gaps.max().copied().unwrap_or_default(),
        can_wait: matches!(effort, Effort::Pwm(..)) && shortfall < URGENT_SHORTFALL,
        backup: setpoint.backup,
        fan: setpoint.fan,
        rank: Rank {
            frost,
            overdue: false,
            priority: config.priority,
        },
        is_tank: false,
        goes_first: false,
        amount: beliefs.get::<Advice>().map(|advice| Demand {
            // Frost outranks the regulator, and gets the valves wide open.
            modulates: matches!(effort, Effort::Modulating(..)),
            percent: advice
                .demand
                .percent
                .max(if frost { FROST_PERCENT } else { 0 }),
            ..advice.demand
        }),
    };
    Some(Ask {
        plant: config.plant.clone(),
        call,
    })
}

/// Whether the outdoor temperature locks `direction` out. Emergency heat runs in any weather.
pub(super) fn is_locked_out(beliefs: &Beliefs, direction: Direction) -> bool {
    let is_emergency =
        direction == Direction::Heat && beliefs.get().is_some_and(|it: &Setpoint| it.backup);
    let hvac = beliefs.get::<HvacStatus>();
    !is_emergency && hvac.is_some_and(|hvac| hvac.locked_out[direction])
}

pub(super) fn target(beliefs: &Beliefs, direction: Direction) -> Option<Temperature> {
    let target = beliefs.get::<Setpoint>()?.towards(direction)?;
    Some(above_frost(target, beliefs.get::<RoomConfig>()?.frost))
}

/// Hysteresis: a run starts beyond the tolerance, and continues until the target is reached.
fn falls_short(beliefs: &Beliefs, direction: Direction, target: Temperature) -> Option<bool> {
    let shortfall = direction.shortfall(beliefs.get::<Indoors>()?.0.known()?, target);
    let is_under_way = beliefs.get().is_some_and(|effort: &Effort| {
        matches!(effort, Effort::Frost(_) | Effort::Hysteresis(..))
            && effort.direction() == Some(direction)
    });
    let tolerance = beliefs.get::<RoomConfig>()?.tolerance;
    Some(shortfall > if is_under_way { Delta::ZERO } else { tolerance })
}
