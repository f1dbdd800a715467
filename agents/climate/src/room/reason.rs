//! A room's intention, in words: the goal that won, and what holds it back until when.

use bdi::{Agent, Beliefs, Intention};
use hearth_config::{Direction, Temperature};
use hearth_learning::Course;

use super::{
    beliefs::{Doubted, Effort, Habits, Indoors, Overdue},
    desires::{self, HeatBlind, KeepFromFrost, Reach, Rest},
    steady::HoldSteady,
};
use crate::{call::OthersTurn, guard::HvacStatus, words::Narrator};

/// The goal that won.
pub(super) fn goal(agent: &Agent, words: Narrator<'_>) -> String {
    let beliefs = agent.beliefs();
    let told = agent
        .intentions()
        .iter()
        .find_map(|intention| tell(intention, &beliefs, words));
    let told = told.unwrap_or_else(|| "the agent has no plan".into());
    match beliefs.contains(&Doubted(true)) {
        true => format!("{told}; on hysteresis, as the room is not behaving as it has learned"),
        false => told,
    }
}

/// What keeps the equipment from doing as the agent wants.
pub(super) fn obstacle(agent: &Agent, words: Narrator<'_>) -> Option<String> {
    let beliefs = agent.beliefs();
    let hvac = beliefs.get::<HvacStatus>()?;
    let wanted = beliefs.get::<Effort>()?.direction();
    if let Some(veto) = wanted.and_then(|direction| hvac.barred[direction].as_ref()) {
        return Some(words.veto(veto));
    }
    if wanted.is_some_and(|way| desires::is_locked_out(&beliefs, way)) {
        return Some("the outdoor temperature locks every stage out".into());
    }
    match beliefs.get::<OthersTurn>() {
        Some(turn) if wanted == Some(turn.direction.opposite()) && !hvac.is_served => {
            Some(words.turn(turn))
        }
        _ if wanted.is_some() && !hvac.is_served => {
            let plant = beliefs.get::<Habits>()?.plant.as_ref()?;
            Some(format!(
                "waiting for plant {plant}, which is spacing out its starts"
            ))
        }
        _ => hvac.hold.as_ref().map(|hold| words.hold(hold)),
    }
}

fn tell(intention: &Intention, beliefs: &Beliefs, words: Narrator<'_>) -> Option<String> {
    let indoors = beliefs.get::<Indoors>()?.0.known();
    if let Some(&KeepFromFrost(frost)) = intention.goal() {
        return Some(format!(
            "frost protection: {} is below {}",
            words.show(indoors?),
            words.show(frost)
        ));
    }
    if let Some(&Reach(direction, target)) = intention.goal() {
        let side = match direction {
            Direction::Heat => "below",
            Direction::Cool => "above",
        };
        return Some(format!(
            "{} is {side} {}",
            words.show(indoors?),
            words.show(target)
        ));
    }
    if let Some(&HoldSteady(way)) = intention.goal() {
        return steady(way, indoors?, beliefs, words);
    }
    if let Some(HeatBlind(pulse)) = intention.goal() {
        let percent = (pulse.duty * 1000.0).round() / 10.0;
        let phase = match (intention.wakes_at, beliefs.get::<Effort>()?.direction()) {
            (Some(end), Some(_)) => format!(", now until {}", words.time(end)),
            (Some(start), None) => format!(", next at {}", words.time(start)),
            (None, _) => String::new(),
        };
        let cause = match beliefs.contains(&Overdue(true)) {
            true => "no sensor has reported yet",
            false => "every sensor is lost",
        };
        return Some(format!("{cause}: heating {percent}% of the time{phase}"));
    }
    Some(match intention.goal()? {
        Rest::Window(window) => format!("paused for the open window {window}"),
        Rest::Off => match beliefs.get::<Habits>()?.frost {
            Some(frost) => format!(
                "the room is off, but kept from frost at {}",
                words.show(frost)
            ),
            None => "the room is off".into(),
        },
        Rest::Unread => "waiting for the first reading".into(),
        Rest::Blind => "every sensor is lost, so nothing runs".into(),
        Rest::Content => content(indoors?, beliefs, words)?,
    })
}

fn steady(
    way: Direction,
    indoors: Temperature,
    beliefs: &Beliefs,
    words: Narrator<'_>,
) -> Option<String> {
    let (course, target) = (beliefs.get::<Course>()?, desires::target(beliefs, way)?);
    let percent = course.percent;
    let is_near = way.shortfall(indoors, target) <= beliefs.get::<Habits>()?.tolerance;
    let (indoors, target) = (words.show(indoors), words.show(target));
    Some(match course.preparing {
        Some((next, at)) => format!(
            "pre{way} for {} at {}, now {indoors}",
            words.show(next),
            words.time(at)
        ),
        None if percent == 0 => format!("{indoors} needs no {way} yet to hold {target}"),
        None if is_near => {
            format!("holding {target} by {way} about {percent}% of the time, now {indoors}")
        }
        None => format!("bringing {indoors} to {target}, {way} {percent}% of the time"),
    })
}

fn content(indoors: Temperature, beliefs: &Beliefs, words: Narrator<'_>) -> Option<String> {
    let tolerance = beliefs.get::<Habits>()?.tolerance;
    let heat =
        desires::target(beliefs, Direction::Heat).map(|target| words.show(target - tolerance));
    let cool =
        desires::target(beliefs, Direction::Cool).map(|target| words.show(target + tolerance));
    let indoors = words.show(indoors);
    Some(match (heat, cool) {
        (Some(heat), Some(cool)) => {
            format!("{indoors} is comfortable: heating starts below {heat}, cooling above {cool}")
        }
        (Some(heat), None) => format!("{indoors} is warm enough: heating starts below {heat}"),
        (None, cool) => format!("{indoors} is cool enough: cooling starts above {}", cool?),
    })
}
