//! A room's intention, in words: the goal that won, and what holds it back until when.

use bdi::{Beliefs, Intention, Time};
use hearth_config::{Direction, Id, Temperature};
use hearth_learning::{Drift, DutyPlan};

use super::{
    RoomAgent,
    beliefs::{Drifting, Effort, Estimated, Indoors, Overdue, RoomConfig, Unreliable},
    desires::{self, HeatByFallback, KeepFromFrost, Reach, Rest},
    modulation::{LeaveToThermostats, Modulate},
    regulator::Advice,
    steady::HoldSteady,
    tank,
};
use crate::{
    call::OthersTurn,
    dispatch::{Hold, HvacStatus, Veto},
    names::readable_name,
    words::Wording,
};

impl RoomAgent {
    /// The goal that won.
    pub fn goal(&self, words: Wording<'_>) -> String {
        let (beliefs, intentions) = (self.agent.beliefs(), self.agent.intentions());
        let goal = intentions.iter().find_map(|it| {
            tank::reason(it, &beliefs, words).or_else(|| describe(it, &beliefs, words))
        });
        let goal = goal.unwrap_or_else(|| "the agent has no plan".into());
        match beliefs.contains(&Unreliable(true)) {
            true => format!(
                "{goal}; switching at fixed thresholds, on hysteresis, as {}",
                self.doubt()
            ),
            false => goal,
        }
    }

    /// Why the model is not followed.
    pub(super) fn doubt(&self) -> &'static str {
        let has_learned = self.has_learned();
        match has_learned.heat || has_learned.cool {
            true => "the room is not behaving as it has learned",
            false => "the room is not behaving as expected",
        }
    }

    /// What keeps the equipment from doing as the agent wants.
    pub fn obstacle(&self, words: Wording<'_>) -> Option<String> {
        Some(match self.find_obstacle()? {
            Obstacle::OthersTurn(turn) => words.turn(&turn),
            Obstacle::Hold(hold) => words.hold(&hold),
            other => other.cause(words),
        })
    }

    pub(super) fn find_obstacle(&self) -> Option<Obstacle> {
        let beliefs = self.agent.beliefs();
        let hvac = beliefs.get::<HvacStatus>()?;
        let wanted = beliefs.get::<Effort>()?.direction();
        if let Some(veto) = wanted.and_then(|direction| hvac.barred[direction].clone()) {
            return Some(Obstacle::Veto(veto));
        }
        if wanted.is_some_and(|direction| desires::is_locked_out(&beliefs, direction)) {
            return Some(Obstacle::LockedOut);
        }
        match beliefs.get::<OthersTurn>() {
            Some(turn) if wanted.is_some() && !hvac.is_served => {
                Some(Obstacle::OthersTurn(turn.clone()))
            }
            _ if wanted.is_some() && !hvac.is_served => {
                (beliefs.get::<RoomConfig>()?.plant.clone()).map(Obstacle::StartBudget)
            }
            _ => hvac.hold.clone().map(Obstacle::Hold),
        }
    }
}

pub(super) enum Obstacle {
    Veto(Veto),
    LockedOut,
    OthersTurn(OthersTurn),
    /// Of this plant.
    StartBudget(Id),
    Hold(Hold),
}

impl Obstacle {
    /// Leaves out the time at which the obstacle ends.
    pub fn cause(&self, words: Wording<'_>) -> String {
        match self {
            Self::Veto(veto) => words.veto(veto),
            Self::LockedOut => {
                "the outdoor temperature locks every stage out, so the equipment may not run".into()
            }
            Self::OthersTurn(turn) => words.turn_cause(turn),
            Self::StartBudget(plant) => {
                let plant = readable_name(plant);
                format!("waiting for {plant}, which is spacing out its starts")
            }
            Self::Hold(hold) => words.hold_cause(hold),
        }
    }

    pub fn until(&self) -> Option<Time> {
        match self {
            Self::OthersTurn(turn) => turn.until,
            Self::Hold(hold) => hold.until(),
            _ => None,
        }
    }
}

fn describe(intention: &Intention, beliefs: &Beliefs, words: Wording<'_>) -> Option<String> {
    let indoors = beliefs.get::<Indoors>()?.0.known();
    if let Some(&KeepFromFrost(frost)) = intention.goal() {
        let gap = short_of(Direction::Heat, indoors?, frost, words);
        return Some(format!("frost protection: {gap}"));
    }
    if let Some(&Reach(direction, target)) = intention.goal() {
        return Some(short_of(direction, indoors?, target, words));
    }
    if let Some(&HoldSteady(direction)) = intention.goal() {
        return match beliefs.get() {
            Some(&Estimated(estimate)) => {
                let (cause, percent) = (no_reading(beliefs), beliefs.get::<DutyPlan>()?.percent);
                Some(format!(
                    "{cause}: heating about {percent}% of the time as the model advises, which \
                     puts the room near {}",
                    words.show(estimate)
                ))
            }
            None => steady(direction, indoors?, beliefs, words),
        };
    }
    if intention.goal::<Modulate>().is_some() {
        return modulating(indoors?, beliefs, words);
    }
    if intention.goal::<LeaveToThermostats>().is_some() {
        return Some("with no reading, the thermostats go by their own sensors".into());
    }
    if let Some(HeatByFallback(pulse)) = intention.goal() {
        let percent = pulse.percent();
        let phase = match (intention.wakes_at, beliefs.get::<Effort>()?.direction()) {
            (Some(end), Some(_)) => format!(", now until {}", words.time(end)),
            (Some(start), None) => format!(", next at {}", words.time(start)),
            (None, _) => String::new(),
        };
        let cause = no_reading(beliefs);
        return Some(format!("{cause}: heating {percent}% of the time{phase}"));
    }
    Some(match intention.goal()? {
        Rest::Window(window) => format!("paused for the open window {window}"),
        Rest::Off => match beliefs.get::<RoomConfig>()?.frost.map(|it| words.show(it)) {
            Some(frost) => format!("the room is off, but kept from frost at {frost}"),
            None => "the room is off".into(),
        },
        Rest::NeverRead => "waiting for the first reading".into(),
        Rest::SensorsLost => "every sensor is lost, so nothing runs".into(),
        Rest::Satisfied => satisfied(indoors?, beliefs, words)?,
    })
}

fn no_reading(beliefs: &Beliefs) -> &'static str {
    match beliefs.contains(&Overdue(true)) {
        true => "no sensor has reported yet",
        false => "every sensor is lost",
    }
}

fn drifting(drift: Drift, direction: Direction, target: &str, indoors: &str) -> String {
    match drift {
        Drift::Storing => {
            format!("{direction} ahead while energy is cheap: {indoors}, for a target of {target}")
        }
        _ => {
            format!("easing off the {direction} to save money: {indoors}, for a target of {target}")
        }
    }
}

/// Such as `19 °C is below 21 °C`.
fn short_of(
    direction: Direction,
    indoors: Temperature,
    target: Temperature,
    words: Wording<'_>,
) -> String {
    let side = match direction {
        Direction::Heat => "below",
        Direction::Cool => "above",
    };
    let (indoors, target) = (words.show(indoors), words.show(target));
    match indoors == target {
        true => format!("the room is just {side} {target}"),
        false => format!("{indoors} is {side} {target}"),
    }
}

fn steady(
    direction: Direction,
    indoors: Temperature,
    beliefs: &Beliefs,
    words: Wording<'_>,
) -> Option<String> {
    let (plan, target) = (
        beliefs.get::<DutyPlan>()?,
        desires::target(beliefs, direction)?,
    );
    let percent = plan.percent;
    let is_near = direction.shortfall(indoors, target) <= beliefs.get::<RoomConfig>()?.tolerance;
    let (indoors, target) = (words.show(indoors), words.show(target));
    let drift = beliefs.get().and_then(|Drifting(drift)| *drift);
    if let Some(drift) = drift.filter(|_| plan.preparing.is_none()) {
        return Some(drifting(drift, direction, &target, &indoors));
    }
    Some(match plan.preparing {
        Some((next, at)) => format!(
            "pre{direction} for {} at {}, now {indoors}",
            words.show(next),
            words.time(at)
        ),
        None if percent == 0 => format!("{indoors} needs no {direction} yet to hold {target}"),
        None if is_near || indoors == target => {
            format!("holding {target} by {direction} about {percent}% of the time, now {indoors}")
        }
        None => format!("bringing {indoors} to {target}, {direction} {percent}% of the time"),
    })
}

fn modulating(indoors: Temperature, beliefs: &Beliefs, words: Wording<'_>) -> Option<String> {
    let advice = beliefs.get::<Advice>()?;
    let (direction, percent) = (advice.direction, advice.demand.percent);
    let target = desires::target(beliefs, direction)?;
    let is_near = direction.shortfall(indoors, target) <= beliefs.get::<RoomConfig>()?.tolerance;
    let (indoors, target) = (words.show(indoors), words.show(target));
    let is_drifting = |it: &Drift| {
        advice.preparing.is_none() && percent > 0 && (*it == Drift::Storing || percent < 100)
    };
    if let Some(drift) = advice.drift.filter(is_drifting) {
        return Some(drifting(drift, direction, &target, &indoors));
    }
    Some(match advice.preparing {
        _ if percent == 0 => format!("{indoors} needs no {direction} yet to hold {target}"),
        Some((next, at)) => {
            let (next, at) = (words.show(next), words.time(at));
            format!("pre{direction} for {next} at {at}, now {indoors}")
        }
        None if is_near => {
            format!("holding {target} with {percent}% of its {direction}, now {indoors}")
        }
        None => format!("bringing {indoors} to {target} with {percent}% of its {direction}"),
    })
}

fn satisfied(indoors: Temperature, beliefs: &Beliefs, words: Wording<'_>) -> Option<String> {
    let tolerance = beliefs.get::<RoomConfig>()?.tolerance;
    let target = |direction| desires::target(beliefs, direction);
    let heat = target(Direction::Heat).map(|it| words.show(it - tolerance));
    let cool = target(Direction::Cool).map(|it| words.show(it + tolerance));
    let indoors = words.show(indoors);
    Some(match (heat, cool) {
        (Some(heat), Some(cool)) => {
            format!("{indoors} is comfortable: heating starts below {heat}, cooling above {cool}")
        }
        (Some(heat), None) => format!("{indoors} is warm enough: heating starts below {heat}"),
        (None, cool) => format!("{indoors} is cool enough: cooling starts above {}", cool?),
    })
}
