//! A room's targets, and the bounds on them.
//!
//! A default target is adjusted to fit what the owner wrote. The default bounds are not, since they
//! are what catches a number on the wrong scale.

use crate::{Mode, Room, Temperature, Units, reader::Table};

const MIN: Temperature = Temperature::whole_celsius(5);
const MAX: Temperature = Temperature::whole_celsius(32);
const TARGET: Temperature = Temperature::whole_celsius(20);
const HIGH: Temperature = Temperature::whole_celsius(25);

pub(super) struct Targets {
    pub target: Temperature,
    pub low: Temperature,
    pub high: Temperature,
    pub min: Temperature,
    pub max: Temperature,
}

impl Targets {
    /// Why `target` is not within the bounds, if it is not. Crossed bounds are a mistake of their own.
    pub fn out_of_bounds(&self, target: Temperature, units: Units) -> Option<String> {
        match target {
            _ if self.min > self.max => None,
            _ if target < self.min => Some(clash(target, "below", "min_target", self.min, units)),
            _ if target > self.max => Some(clash(target, "above", "max_target", self.max, units)),
            _ => None,
        }
    }
}

fn clash(value: Temperature, side: &str, key: &str, bound: Temperature, units: Units) -> String {
    let hint = scale_hint(value, units);
    let (value, bound) = (units.show(value), units.show(bound));
    format!("{value} is {side} `{key}` ({bound}); change one{hint}")
}

pub(super) fn read(table: &Table, units: Units) -> Targets {
    let written = |key| table.optional(key, |value| value.temperature(units));
    let (min, max) = (
        written("min_target").unwrap_or(MIN),
        written("max_target").unwrap_or(MAX),
    );
    let refuse = |key, value, side, bound_key, bound| {
        table.refuse(key, clash(value, side, bound_key, bound, units));
    };
    if min > max && table.has("min_target") {
        refuse("min_target", min, "above", "max_target", max);
    } else if min > max {
        refuse("max_target", max, "below", "min_target", min);
    }

    let [target, low, high] = ["target", "target_low", "target_high"].map(|key| {
        match written(key)? {
            _ if min > max => {}
            value if value < min => refuse(key, value, "below", "min_target", min),
            value if value > max => refuse(key, value, "above", "max_target", max),
            value => return Some(value),
        }
        None
    });
    if let Some((low, high)) = low.zip(high).filter(|(low, high)| low > high) {
        refuse("target_low", low, "above", "target_high", high);
    }

    let low = low.unwrap_or(TARGET.min(high.unwrap_or(max)).max(min));
    Targets {
        target: target.unwrap_or(TARGET.min(max).max(min)),
        low,
        high: high.unwrap_or(HIGH.min(max).max(low)),
        min,
        max,
    }
}

/// The owner set `target` for `heat_cool`, which does not use it, and left the two that it does use.
pub(crate) fn target_is_misplaced(room: &Room) -> bool {
    let bounds = (room.target_low, room.target_high);
    room.mode == Mode::HeatCool && room.target != TARGET && bounds == (TARGET, HIGH)
}

/// The end of a message about a number that would make sense on the other temperature scale.
pub(super) fn scale_hint(temperature: Temperature, units: Units) -> &'static str {
    match (units, units.number(temperature)) {
        (Units::Celsius, 40.0..=120.0) => r#" (for °F, put `units = "F"` at the top of the file)"#,
        (Units::Fahrenheit, 0.0..=35.0) => " (every temperature in this file is in °F)",
        _ => "",
    }
}
