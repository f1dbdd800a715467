//! The words for a room's goals and beliefs.

use hearth_config::Direction;
use hearth_learning::{Drift, DutyPlan, Horizon};

use super::{
    RoomAgent,
    beliefs::{
        Drifting, Effort, Estimated, Indoors, OpenWindow, Outdoors, RoomConfig, Season, Unreliable,
        ValveOpen, WarmOutdoors,
    },
    desires::{Ask, HeatByFallback, KeepFromFrost, Reach, Rest},
    modulation::{LeaveToThermostats, Modulate},
    regulator::Advice,
    steady::{FollowDuty, HoldSteady},
};
use crate::{
    Sensed, Setpoint,
    call::Call,
    dispatch::HvacStatus,
    names::readable_name,
    why::{Block, Vocabulary, Why},
    words::Wording,
};

impl RoomAgent {
    pub fn why(&self, words: Wording<'_>) -> Why {
        let mut vocabulary = Vocabulary::default();
        add_beliefs(&mut vocabulary, words, self.doubt());
        add_goals(&mut vocabulary, words);
        super::tank::add_words(&mut vocabulary, words);
        Why {
            blocked: self.block(words),
            ..vocabulary.explain(&self.agent, words, readable_name)
        }
    }

    fn block(&self, words: Wording<'_>) -> Option<Block> {
        let obstacle = self.find_obstacle()?;
        Some(Block {
            by: obstacle.cause(words),
            until: obstacle.until().map(|at| words.clock.wall(at)),
        })
    }
}

fn add_beliefs<'a>(to: &mut Vocabulary<'a>, words: Wording<'a>, doubt: &'a str) {
    to.belief(move |Indoors(indoors): &_| match *indoors {
        Sensed::Known(it) => format!("indoors {}", words.show(it)),
        Sensed::NeverRead => "the room has not been read yet".into(),
        Sensed::Lost => "every sensor of the room is lost".into(),
    });
    to.belief(move |Outdoors(outdoors): &_| match *outdoors {
        Sensed::Known(it) => Some(format!("outdoors {}", words.show(it))),
        Sensed::NeverRead => None,
        Sensed::Lost => Some("the outdoor sensor is lost".into()),
    });
    to.belief(move |it| setpoint(it, words));
    to.belief(|OpenWindow(window): &_| match window {
        Some(id) => format!("window {id} is open"),
        None => "no window is open".into(),
    });
    to.belief(move |it| effort(*it, words));
    to.belief(move |it| equipment(it, words));
    to.belief(|plan: &DutyPlan| {
        let (direction, percent) = (plan.way, (plan.duty * 100.0).round());
        format!("the model advises {direction} {percent}% of the time")
    });
    to.belief(move |Horizon(steps): &_| {
        let (from, targets) = steps.get(1)?;
        let (next, from) = (
            words.show(targets.heat.or(targets.cool)?),
            words.time(*from),
        );
        Some(format!("the next target is {next}, at {from}"))
    });
    to.belief(|advice: &Advice| {
        let (percent, direction) = (advice.demand.percent, advice.direction);
        format!("the room needs {percent}% of its {direction}")
    });
    to.belief(|it: &ValveOpen| it.0.then(|| "a thermostat is open".to_owned()));
    to.belief(|Season(direction): &_| format!("it is the season for {direction}"));
    to.belief(move |Estimated(it): &_| format!("the model puts the room near {}", words.show(*it)));
    to.belief(|Drifting(drift): &_| {
        drift.map(|it| match it {
            Drift::Storing => "energy is cheap now, and will be dearer".to_owned(),
            _ => "the room may drift to save money".to_owned(),
        })
    });
    to.belief(|it: &WarmOutdoors| {
        it.0.then(|| "it is too warm outdoors to need heat".to_owned())
    });
    to.belief(move |it: &Unreliable| it.0.then(|| doubt.to_owned()));
    to.belief(move |config: &RoomConfig| {
        let (degrees, symbol) = (words.units.degrees(config.tolerance), words.units.symbol());
        let frost = config.frost.map(|line| words.show(line));
        let frost = frost.map_or(String::new(), |line| format!(", and the frost line {line}"));
        format!("the tolerance is {degrees} {symbol}{frost}")
    });
}

fn add_goals<'a>(to: &mut Vocabulary<'a>, words: Wording<'a>) {
    // Messages. A plant's answer shows in the trace and in `blocked`, so not among the beliefs.
    to.value(move |turn| words.turn(turn));
    to.value(move |call: &Call| call.describe(words));
    to.value(move |KeepFromFrost(line): &_| format!("keep from frost at {}", words.show(*line)));
    to.value(|HeatByFallback(pulse): &_| {
        format!("heat {}% of the time, without a sensor", pulse.percent())
    });
    to.value(move |Reach(_, target): &_| format!("reach {}", words.show(*target)));
    to.value(|rest: &Rest| match rest {
        Rest::Window(id) => format!("pause while window {id} is open"),
        Rest::Off => "stay off".into(),
        Rest::NeverRead => "wait for the first reading".into(),
        Rest::SensorsLost => "wait for a sensor to come back".into(),
        Rest::Satisfied => "leave the room as it is".into(),
    });
    to.value(|Ask { plant, call }: &_| {
        let plant = plant.as_ref().map(readable_name);
        let whom = plant.unwrap_or_else(|| "the equipment".into());
        match call.demand() {
            Some(demand) => format!("ask {whom} for {demand}"),
            None => format!("ask nothing of {whom}"),
        }
    });
    to.value(|HoldSteady(direction): &_| format!("hold the target by {direction}"));
    to.value(|Modulate(direction): &_| format!("hold the target by steady {direction}"));
    to.value(|_: &LeaveToThermostats| "leave the room to its thermostats".to_owned());
    to.value(|_: &FollowDuty| "pulse as the model advises".to_owned());
}

fn setpoint(setpoint: &Setpoint, words: Wording<'_>) -> String {
    let aim = |direction, verb| {
        Some(format!(
            "{verb} to {}",
            words.show(setpoint.towards(direction)?)
        ))
    };
    let aims = [aim(Direction::Heat, "heat"), aim(Direction::Cool, "cool")];
    let mut parts: Vec<_> = aims.into_iter().flatten().collect();
    parts.extend(parts.is_empty().then(|| "off".into()));
    parts.extend(setpoint.preset.iter().map(|name| format!("preset {name}")));
    parts.extend(setpoint.fan.then(|| "fan on".into()));
    parts.extend(setpoint.backup.then(|| "backup heat only".into()));
    let end = setpoint
        .until
        .map(|it| it.to_zoned(words.clock.zone.clone()));
    parts.extend(end.map(|end| format!("until {}", end.strftime("%a %H:%M"))));
    format!("the setting is {}", parts.join(", "))
}

fn effort(effort: Effort, words: Wording<'_>) -> String {
    let show = |temperature| words.show(temperature);
    match effort {
        Effort::None => "the room needs nothing now".into(),
        Effort::Frost(line) => format!("it needs heat up to the frost line, {}", show(line)),
        Effort::Hysteresis(direction, to) => format!("it needs {direction} until {}", show(to)),
        Effort::Pwm(direction, at) => {
            format!("it needs a pulse of {direction} to hold {}", show(at))
        }
        Effort::Modulating(direction, at) => {
            format!("it needs steady {direction} to hold {}", show(at))
        }
        Effort::Fallback => "it needs a pulse of heat, without a sensor".into(),
    }
}

fn equipment(hvac: &HvacStatus, words: Wording<'_>) -> String {
    let mut parts = vec![match (hvac.running, hvac.stages) {
        (Some(direction), 2..) => {
            format!("the equipment is {direction} with {} stages", hvac.stages)
        }
        (Some(direction), _) => format!("the equipment is {direction}"),
        (None, _) if hvac.fan => "only the fan runs".into(),
        (None, _) if hvac.is_served => "the equipment has been asked to start".into(),
        (None, _) => "the equipment is idle".into(),
    }];
    parts.extend(hvac.hold.as_ref().map(|hold| words.hold(hold)));
    for direction in Direction::BOTH {
        parts.extend(hvac.barred[direction].as_ref().map(|veto| words.veto(veto)));
    }
    parts.dedup();
    parts.join("; ")
}
