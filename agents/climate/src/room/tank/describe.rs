//! The words for a tank's goals and beliefs.

use bdi::{Beliefs, Intention};
use hearth_config::Direction;

use super::{
    desires::{Charge, Economy, Purpose, Stand, Standing, Supply, TankConfig, Water, top},
    legionella::Cycle,
};
use crate::{
    room::{
        beliefs::RoomConfig,
        desires::{self, Rest},
    },
    why::Vocabulary,
    words::Wording,
};

/// `None` for a goal that a room has too.
pub(in crate::room) fn reason(
    intention: &Intention,
    beliefs: &Beliefs,
    words: Wording<'_>,
) -> Option<String> {
    let (config, water) = (beliefs.get::<TankConfig>()?, beliefs.get::<Water>()?);
    if intention.goal() == Some(&Rest::Off) {
        return Some("the tank is off".into());
    }
    if intention.goal() == Some(&Rest::SensorsLost) {
        return Some("the top sensor is lost, so nothing heats the tank".into());
    }
    let top = top(beliefs)?;
    let (bottom, top) = (words.show(water.bottom.unwrap_or(top)), words.show(top));
    let place = if config.tank.sensors.len() > 1 && water.bottom.is_some() {
        " at the bottom"
    } else {
        ""
    };
    if let Some(&Charge(purpose, to)) = intention.goal() {
        let to = words.show(to);
        let help = if water.coil_fails && config.tank.beside_plant.is_some() {
            "; the plant does not warm it, so its heater helps"
        } else {
            ""
        };
        return Some(match purpose {
            Purpose::Target => format!("{bottom}{place} is below {to}{help}"),
            Purpose::Legionella => {
                format!("heating {bottom}{place} to {to} against legionella{help}")
            }
            Purpose::Minimum => {
                format!("{top} is at its minimum, so it heats to {to} at any price")
            }
            Purpose::CheapHeat if water.economy == Economy::HeaterIsCheaper => {
                format!("heating {bottom}{place} while power costs less than the plant's fuel")
            }
            Purpose::CheapHeat => {
                format!("heating {bottom}{place}, as no cheaper time comes before it is needed")
            }
        });
    }
    Some(match intention.goal::<Stand>()?.0 {
        Standing::AtMax => format!("{top} is as hot as the tank may be"),
        Standing::Disinfecting => format!("holding {bottom}{place} against legionella"),
        Standing::AwaitsPrice(Some(at)) => format!(
            "{top} will do until the planned heating at {}",
            words.time_and_day(at)
        ),
        Standing::AwaitsPrice(None) => format!("{top} will do for as long as prices are known"),
        Standing::HotEnough if matches!(water.economy, Economy::Heat) || water.is_boosted => {
            format!("{top} is hot enough")
        }
        Standing::HotEnough => {
            let target = desires::target(beliefs, Direction::Heat)?;
            let start = words.show(target - beliefs.get::<RoomConfig>()?.tolerance);
            format!("{bottom}{place} is hot enough: heating starts below {start}")
        }
    })
}

pub(in crate::room) fn add_words<'a>(to: &mut Vocabulary<'a>, words: Wording<'a>) {
    to.belief(move |water: &Water| {
        let bottom = water.bottom.map_or("unknown".into(), |it| words.show(it));
        let cycle = match water.cycle {
            Cycle::NotDue => "",
            Cycle::Soon => "; a legionella cycle is due within a day",
            Cycle::Due => "; a legionella cycle is due",
            Cycle::Overdue => "; a legionella cycle is overdue",
        };
        let economy = match water.economy {
            Economy::None => "",
            Economy::Heat => "; the plan is to heat now",
            Economy::Wait(_) => "; the plan is to wait",
            Economy::HeaterIsCheaper => "; the heater is cheaper than the plant",
        };
        format!("the bottom is {bottom}{cycle}{economy}")
    });
    to.value(move |Charge(_, to): &_| format!("heat the water to {}", words.show(*to)));
    to.value(|_: &Stand| "leave the water as it is".to_owned());
    to.value(|Supply { plant, own }: &_| {
        let of_plant = plant.as_ref().is_some_and(|(_, it)| it.direction.is_some());
        match (of_plant, own.direction.is_some()) {
            (true, true) => "ask the plant and the heater for heat",
            (true, false) => "ask the plant for heat",
            (false, true) => "ask the equipment for heat",
            (false, false) => "ask for nothing",
        }
        .to_owned()
    });
}
