//! What a room wants, as functions of what it believes.

use bdi::{Beliefs, Desire, Goal, goals};
use hearth_config::{Delta, Direction, Id, Mode, Temperature};

use super::beliefs::{Effort, Habits, Indoors, OpenWindow, Outdoors, Overdue, Pulse};
use crate::{
    Sensed, Setpoint,
    call::Call,
    guard::{HvacStatus, Rank},
};

/// The desire that the equipment should know what the others have decided.
pub(super) const SERVICE: &str = "service";

/// A pulse this far short of its target does not wait for the plant's next start.
const IMPATIENT: Delta = Delta::millikelvin(1000);

goals! {
    pub(super) KeepFromFrost(pub Temperature),
    pub(super) HeatBlind(pub Pulse),
    pub(super) Reach(pub Direction, pub Temperature),
    pub(super) Ask { pub plant: Option<Id>, pub call: Call },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Rest {
    Window(Id),
    Off,
    Unread,
    Blind,
    Content,
}

impl Goal for Rest {
    type Output = ();
}

pub(super) fn most_urgent_and_service(active: &mut Vec<&Desire>, _: &Beliefs) {
    let most_urgent = active.first().map(|desire| desire.name);
    active.retain(|desire| Some(desire.name) == most_urgent || desire.name == SERVICE);
}

pub(super) fn frost(beliefs: &Beliefs) -> Option<KeepFromFrost> {
    let frost = beliefs.get::<Habits>()?.frost?;
    falls_short(beliefs, Direction::Heat, frost)?.then_some(KeepFromFrost(frost))
}

pub(super) fn fallback(beliefs: &Beliefs) -> Option<HeatBlind> {
    let (habits, Outdoors(outdoors)) = (beliefs.get::<Habits>()?, beliefs.get()?);
    let may_freeze = habits
        .frost
        .is_some_and(|frost| outdoors.known().is_none_or(|it| it <= frost));
    let wants_warmth =
        beliefs.get::<Setpoint>()?.mode.heats() && beliefs.contains(&OpenWindow(None));
    let is_blind = beliefs.contains(&Indoors(Sensed::Lost)) || beliefs.contains(&Overdue(true));
    (is_blind && (may_freeze || wants_warmth)).then_some(HeatBlind(habits.fallback?))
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
            (_, Sensed::Lost) => Rest::Blind,
            (Mode::Off, _) => Rest::Off,
            (_, Sensed::NeverRead) => Rest::Unread,
            (_, Sensed::Known(_)) => Rest::Content,
        },
    )
}

pub(super) fn service(beliefs: &Beliefs) -> Option<Ask> {
    let (habits, setpoint) = (beliefs.get::<Habits>()?, beliefs.get::<Setpoint>()?);
    let (effort, hvac) = (*beliefs.get::<Effort>()?, beliefs.get::<HvacStatus>()?);
    let progress = effort.goal().zip(beliefs.get::<Indoors>()?.0.known());
    let shortfall = progress.map_or(Delta::ZERO, |((way, target), indoors)| {
        way.shortfall(indoors, target)
    });
    let frost = matches!(effort, Effort::Thaw(_));
    let call = Call {
        room: habits.room.clone(),
        // A room that cannot be served must not take a turn from the others.
        direction: effort
            .direction()
            .filter(|&way| hvac.barred[way].is_none() && !is_locked_out(beliefs, way)),
        gap: habits
            .gaps
            .iter()
            .copied()
            .filter(|&gap| gap <= shortfall)
            .max()
            .unwrap_or_default(),
        can_wait: matches!(effort, Effort::Keep(..)) && shortfall < IMPATIENT,
        backup: setpoint.backup,
        fan: setpoint.fan,
        rank: Rank {
            frost,
            priority: habits.priority,
        },
    };
    Some(Ask {
        plant: habits.plant.clone(),
        call,
    })
}

/// Emergency heat runs in any weather.
pub(super) fn is_locked_out(beliefs: &Beliefs, way: Direction) -> bool {
    let is_emergency =
        way == Direction::Heat && beliefs.get().is_some_and(|it: &Setpoint| it.backup);
    !is_emergency
        && beliefs
            .get()
            .is_some_and(|hvac: &HvacStatus| hvac.locked_out[way])
}

/// No target is below the frost line: cooling past it would only call the heater back.
pub(super) fn target(beliefs: &Beliefs, direction: Direction) -> Option<Temperature> {
    let target = beliefs.get::<Setpoint>()?.towards(direction)?;
    Some(
        beliefs
            .get::<Habits>()?
            .frost
            .map_or(target, |frost| frost.max(target)),
    )
}

/// Work starts beyond the tolerance, and goes on all the way to the target.
fn falls_short(beliefs: &Beliefs, direction: Direction, target: Temperature) -> Option<bool> {
    let shortfall = direction.shortfall(beliefs.get::<Indoors>()?.0.known()?, target);
    let is_under_way = beliefs.get().is_some_and(|effort: &Effort| {
        matches!(effort, Effort::Thaw(_) | Effort::Seek(..))
            && effort.direction() == Some(direction)
    });
    Some(
        shortfall
            > if is_under_way {
                Delta::ZERO
            } else {
                beliefs.get::<Habits>()?.tolerance
            },
    )
}
