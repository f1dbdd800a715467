//! `[thermostats.ID]`, and what a room gets from those that it lists.

mod devices;
mod parts;
mod profiles;

use std::{ops::RangeInclusive, time::Duration};

use indexmap::IndexMap;

pub use self::profiles::has_thermostat_profile;
use super::{Context, claims::Claim, equipment::DIRECTIONS, power, relay, sensor};
use crate::{
    Delta, Direction, Id, Load, PerDirection, Relay, Room, Sensor, Temperature, Thermostat,
    ThermostatDevice, Units,
    reader::{Table, Value},
};

const ANY: RangeInclusive<Temperature> = celsius(5, 35);
const AIR_CONDITIONER: RangeInclusive<Temperature> = celsius(16, 30);
const PLAUSIBLE: RangeInclusive<Temperature> = celsius(-10, 100);
const STEPS: RangeInclusive<Delta> = Delta::millikelvin(10)..=Delta::millikelvin(2000);

const fn celsius(least: i16, most: i16) -> RangeInclusive<Temperature> {
    Temperature::whole_celsius(least)..=Temperature::whole_celsius(most)
}

pub(super) struct Written {
    pub thermostat: Thermostat,
    relay: Relay,
    /// The range is the device's own, and not a guess.
    has_known_range: bool,
    /// The id that its own thermometer takes, in a room that has no other.
    pub sensor: Option<(Id, Sensor)>,
}

pub(super) fn read(id: &Id, table: &Table, cx: &Context) -> Option<Written> {
    let make = table.kind(devices::KINDS)?(table, cx);
    let [least, most] = ["min_setpoint", "max_setpoint"]
        .map(|key| table.optional(key, |value| setpoint(value, cx.units)));
    let step = table.optional("setpoint_step", |value| value.delta(cx.units, STEPS));
    let knob = table.optional("knob", Value::flag).unwrap_or(true);
    let modes = table.optional("modes", modes);
    let load = table.optional("load", |value| value.choice(&relay::LOADS));
    let power = table.optional("power", power::of_load).unwrap_or(0);
    let devices::Make { device, range, .. } = make.as_ref()?;
    let has_modes = device.has_modes();
    if modes.is_some_and(|it| it.cool) && !has_modes {
        table.refuse("modes", "this device has no mode for cooling");
    }
    cx.claims
        .reserve(Claim::topic(&parts::command_topic(device)), table, "device");

    for (key, written) in [("min_setpoint", least), ("max_setpoint", most)] {
        if let Some((range, _)) = range
            .as_ref()
            .zip(written)
            .filter(|(range, it)| !range.contains(it))
        {
            let (least, most) = (cx.units.show(*range.start()), cx.units.show(*range.end()));
            table.refuse(
                key,
                format!("this model takes setpoints from {least} to {most}"),
            );
            return None;
        }
    }
    let within = |usual: RangeInclusive<Temperature>| {
        let usual = range.clone().unwrap_or(usual);
        least.unwrap_or(*usual.start())..=most.unwrap_or(*usual.end())
    };
    let working_range = within(if has_modes { AIR_CONDITIONER } else { ANY });
    if working_range.start() >= working_range.end() {
        let key = least.map_or("max_setpoint", |_| "min_setpoint");
        table.refuse(key, "`min_setpoint` must be below `max_setpoint`");
        return None;
    }
    let can = modes.unwrap_or(PerDirection {
        heat: true,
        cool: has_modes,
    });
    let cooler = match can.heat {
        true => suffixed(id, "cool", |it| cx.has_output(it)),
        false => Some(id.clone()),
    };
    let sensor_id = match cx.sensors.contains_key(id) {
        true => suffixed(id, "own", |it| cx.sensors.contains_key(it)),
        false => Some(id.clone()),
    };
    let usual_load = if can.cool {
        Load::Compressor
    } else {
        Load::Radiator
    };
    Some(Written {
        // The device looks after its own motor or compressor, so there are no minimum times.
        relay: Relay {
            output: parts::output(device),
            invert: false,
            load: load.unwrap_or(usual_load),
            power,
            min_on: Duration::ZERO,
            min_off: Duration::ZERO,
        },
        has_known_range: range.is_some() || least.or(most).is_some(),
        sensor: sensor_id.zip(parts::thermometer(device).map(sensor::built_in)),
        thermostat: Thermostat {
            room: None,
            sensor: None,
            relays: PerDirection {
                heat: can.heat.then(|| id.clone()),
                cool: cooler.filter(|_| can.cool),
            },
            range: within(ANY),
            working_range,
            step: step.or(make.as_ref().map(|it| it.step))?,
            knob,
            device: device.clone(),
        },
    })
}

fn setpoint(value: &Value, units: Units) -> Option<Temperature> {
    let setpoint = value.temperature(units)?;
    let problem = "no thermostat takes such a setpoint";
    (PLAUSIBLE.contains(&setpoint).then_some(setpoint)).or_else(|| value.refuse(problem))
}

fn modes(value: &Value) -> Option<PerDirection<bool>> {
    let items = value.one_or_more()?;
    let modes: Option<Vec<_>> = items.iter().map(|it| it.choice(&DIRECTIONS)).collect();
    modes.map(|modes| PerDirection::from_fn(|it| modes.contains(&it)))
}

/// Such as `lounge_cool`, with a number if that `is_taken`.
fn suffixed(id: &Id, suffix: &str, is_taken: impl Fn(&Id) -> bool) -> Option<Id> {
    let stem = String::from_iter(id.as_str().chars().take(56));
    let numbers = [String::new()].into_iter();
    let numbers = numbers.chain((2..100).map(|it: u8| it.to_string()));
    let mut ids = numbers.filter_map(|it| format!("{stem}_{suffix}{it}").parse().ok());
    ids.find(|it| !is_taken(it))
}

impl Written {
    /// Why the device could not be left to hold `target` by itself, if it could not.
    pub fn out_of_range(&self, id: &Id, target: Temperature, units: Units) -> Option<String> {
        let range = &self.thermostat.range;
        let [target_text, least, most] =
            [target, *range.start(), *range.end()].map(|it| units.show(it));
        (self.has_known_range && !range.contains(&target)).then(|| {
            format!(
                "thermostat `{id}` takes setpoints from {least} to {most}, and not {target_text}"
            )
        })
    }

    pub fn is_infrared(&self) -> bool {
        matches!(self.thermostat.device, ThermostatDevice::TasmotaIr(_))
    }

    /// Gives it to a room, and returns its thermometer if the room goes by that. On a plant it is a
    /// valve, which has no direction of its own.
    pub fn assign(&mut self, id: &Id, room: &Room) -> Option<(Id, Sensor)> {
        self.thermostat.room = Some(id.clone());
        self.thermostat
            .relays
            .cool
            .take_if(|_| room.plant.is_some());
        let sensor = self.sensor.take_if(|(id, _)| room.sensors.contains(id))?;
        self.thermostat.sensor = Some(sensor.0.clone());
        Some(sensor)
    }
}

/// The finished thermostats. The relays of those that a room lists are added to `relays`.
pub(super) fn finish(
    all: IndexMap<Id, Written>,
    relays: &mut IndexMap<Id, Relay>,
) -> IndexMap<Id, Thermostat> {
    let finish = |(id, mut written): (Id, Written)| {
        let thermostat = &mut written.thermostat;
        for direction in Direction::BOTH {
            thermostat.relays[direction].take_if(|_| thermostat.room.is_none());
            let relay = thermostat.relays[direction].clone();
            relays.extend(relay.map(|it| (it, written.relay.clone())));
        }
        (id, written.thermostat)
    };
    all.into_iter().map(finish).collect()
}
