//! A room's intention, in words: the goal that won, and what holds it back until when.

use bdi::{Agent, Beliefs, Intention, Time};
use hearth_config::{Temperature, Units};

use super::{
    agent::Hvac,
    beliefs::{Habits, HeldBack, Indoors},
    desires::{HeatBlind, KeepFromFrost, Reach, Rest},
};
use crate::{Direction, Setpoint, clock::Clock, guard::Hold};

/// Puts temperatures and times as the house's people read them.
#[derive(Clone, Copy)]
pub(crate) struct Narrator<'a> {
    pub units: Units,
    pub clock: &'a Clock,
}

impl Narrator<'_> {
    pub(super) fn reason(self, agent: &Agent) -> String {
        let intentions = agent.intentions();
        let intention = intentions
            .iter()
            .find(|intention| intention.desire.is_some());
        let goal = intention.and_then(|intention| self.goal(intention, agent));
        let goal = goal.unwrap_or_else(|| "the agent has no plan".into());
        match agent.belief() {
            Some(HeldBack(Some(hold))) => format!("{goal}; {}", self.hold(&hold)),
            _ => goal,
        }
    }

    fn goal(self, intention: &Intention, agent: &Agent) -> Option<String> {
        let beliefs = agent.beliefs();
        let indoors = beliefs.get::<Indoors>()?.0.known();
        if let Some(&Reach(direction, target)) = intention.goal() {
            let frost = intention
                .goal::<KeepFromFrost>()
                .map_or("", |_| "frost protection: ");
            let side = match direction {
                Direction::Heat => "below",
                Direction::Cool => "above",
            };
            return Some(format!(
                "{frost}{} is {side} {}",
                self.show(indoors?),
                self.show(target)
            ));
        }
        if let Some(HeatBlind(pulse)) = intention.goal() {
            let percent = (pulse.duty * 1000.0).round() / 10.0;
            let phase = match (intention.wakes_at, agent.skill::<Hvac>()?.demand) {
                (Some(end), Some(_)) => format!(", now until {}", self.time(end)),
                (Some(start), None) => format!(", next at {}", self.time(start)),
                (None, _) => String::new(),
            };
            return Some(format!(
                "every sensor is lost: heating {percent}% of the time{phase}"
            ));
        }
        Some(match intention.goal()? {
            Rest::Off => match beliefs.get::<Habits>()?.frost {
                Some(frost) => format!(
                    "the room is off, but kept from frost at {}",
                    self.show(frost)
                ),
                None => "the room is off".into(),
            },
            Rest::Unread => "waiting for the first reading".into(),
            Rest::Blind => "every sensor is lost, so nothing runs".into(),
            Rest::Content => self.content(indoors?, &beliefs)?,
        })
    }

    fn content(self, indoors: Temperature, beliefs: &Beliefs) -> Option<String> {
        let (setpoint, habits) = (beliefs.get::<Setpoint>()?, beliefs.get::<Habits>()?);
        let heat = setpoint
            .heat_to()
            .max(habits.frost)
            .map(|it| self.show(it - habits.tolerance));
        let cool = setpoint
            .cool_to()
            .map(|it| self.show(it + habits.tolerance));
        let indoors = self.show(indoors);
        Some(match (heat.filter(|_| setpoint.mode.heats()), cool) {
            (Some(heat), Some(cool)) => {
                format!(
                    "{indoors} is comfortable: heating starts below {heat}, cooling above {cool}"
                )
            }
            (Some(heat), None) => format!("{indoors} is warm enough: heating starts below {heat}"),
            (None, cool) => format!("{indoors} is cool enough: cooling starts above {}", cool?),
        })
    }

    fn hold(self, hold: &Hold) -> String {
        match hold {
            Hold::Resting { relay, until } => {
                format!("relay {relay} rests until {}", self.time(*until))
            }
            Hold::MinimumRun { relay, until } => {
                format!(
                    "relay {relay} finishes its minimum run, until {}",
                    self.time(*until)
                )
            }
            Hold::Changeover { until } => {
                format!(
                    "the equipment rests between heating and cooling until {}",
                    self.time(*until)
                )
            }
            Hold::MayStillRun { other } => format!("the {other} may still be running"),
            Hold::NoBroker { relay } => {
                format!("relay {relay} cannot be reached without the broker")
            }
            Hold::Limit {
                sensor,
                bound,
                resumes_at,
            } => format!(
                "{} reached its limit of {}, and must come back to {}",
                sensor
                    .as_ref()
                    .map_or("the room".into(), |sensor| format!("sensor {sensor}")),
                self.show(*bound),
                self.show(*resumes_at)
            ),
            Hold::LimitLost { sensor } => format!("limit sensor {sensor} is lost"),
            Hold::LimitNotRead { sensor } => format!("limit sensor {sensor} has not been read yet"),
            Hold::Blind => "the room's temperature is not known".into(),
        }
    }

    fn show(self, temperature: Temperature) -> String {
        self.units.show(temperature)
    }

    fn time(self, at: Time) -> String {
        self.clock.show(at)
    }
}
