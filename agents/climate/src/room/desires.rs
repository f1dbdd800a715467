//! What a room wants, as functions of what it believes.

use bdi::{Beliefs, Goal};
use hearth_config::{Delta, Mode, Temperature};

use super::beliefs::{Habits, Indoors, Outdoors, Pulse, Seeking};
use crate::{Direction, Sensed, Setpoint};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct KeepFromFrost(pub Temperature);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct HeatBlind(pub Pulse);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Reach(pub Direction, pub Temperature);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Rest {
    Off,
    Unread,
    Blind,
    Content,
}

impl Goal for KeepFromFrost {
    type Output = ();
}
impl Goal for HeatBlind {
    type Output = ();
}
impl Goal for Reach {
    type Output = ();
}
impl Goal for Rest {
    type Output = ();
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
    let matters = may_freeze || beliefs.get::<Setpoint>()?.mode.heats();
    (matters && beliefs.contains(&Indoors(Sensed::Lost))).then_some(HeatBlind(habits.fallback?))
}

pub(super) fn warmth(beliefs: &Beliefs) -> Option<Reach> {
    let target = beliefs.get::<Setpoint>()?.heat_to()?;
    falls_short(beliefs, Direction::Heat, target)?.then_some(Reach(Direction::Heat, target))
}

pub(super) fn coolness(beliefs: &Beliefs) -> Option<Reach> {
    let target = beliefs.get::<Setpoint>()?.cool_to()?;
    // Cooling past the frost line would only call the heater back.
    let target = beliefs
        .get::<Habits>()?
        .frost
        .map_or(target, |frost| frost.max(target));
    falls_short(beliefs, Direction::Cool, target)?.then_some(Reach(Direction::Cool, target))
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

/// Work starts beyond the tolerance, and goes on all the way to the target.
fn falls_short(beliefs: &Beliefs, direction: Direction, target: Temperature) -> Option<bool> {
    let shortfall = direction.shortfall(beliefs.get::<Indoors>()?.0.known()?, target);
    Some(match beliefs.contains(&Seeking(Some(direction))) {
        true => shortfall > Delta::ZERO,
        false => shortfall > beliefs.get::<Habits>()?.tolerance,
    })
}
