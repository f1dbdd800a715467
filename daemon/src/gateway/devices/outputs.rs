//! Settings out: the one place where a command that the guard has approved becomes actions.

use std::collections::BTreeMap;

use hearth_climate::{Climate, RelayCommand, ThermostatCommand};
use hearth_config::{Config, Id, Output};
use hearth_drivers::network;
use hearth_guard::Setting;

use crate::gateway::{Action, Context, Publication};

/// Topics and payloads, in order.
pub(crate) type Messages = Vec<(String, String)>;

pub(in crate::gateway) fn actuate(cx: &mut Context, command: &RelayCommand) {
    let (relay, setting) = (&command.relay, command.setting());
    let on = setting != Setting::Switch(false);
    // A reload may have given the id to another device.
    let is_present = cx.config.relays.get(&command.id) == Some(relay);
    let boiler = cx.config.boilers.get(&command.id).filter(|_| is_present);
    let messages = match (&relay.output, boiler, setting) {
        _ if command.is_for_thermostat() => return,
        (_, Some(it), Setting::Level(flow)) => network::boiler_command(&it.device, Some(flow)),
        (_, Some(it), _) => network::boiler_command(&it.device, None),
        (Output::Network(output), ..) => network::command(output, relay.invert, on),
        (Output::Wired(_), ..) => {
            let relay = command.id.clone();
            return cx.actions.push_back(Action::Switch { relay, on });
        }
    };
    send(cx, &command.id, messages);
}

pub(in crate::gateway) fn steer_thermostats(cx: &mut Context) {
    let commands = cx.climate_mut().take_thermostat_commands();
    for command in commands {
        send(cx, &command.id, messages(&cx.config, &command));
    }
}

pub(in crate::gateway) fn repeat_for_bridges(cx: &mut Context) {
    let repeats = cx.repeats.take_due(cx.now);
    publish(cx, repeats);
}

/// By relay, what takes the place of "off": a thermostat's release, and all that stops a boiler.
pub(crate) fn last_messages(climate: &Climate) -> BTreeMap<Id, Messages> {
    let house = climate.config();
    let coolers = house
        .thermostats
        .values()
        .filter_map(|it| it.relays.cool.clone());
    let coolers = coolers.map(|id| (id, Vec::new()));
    let releases = climate.releases().into_iter();
    let releases = releases.map(|it| (it.id.clone(), messages(house, &it)));
    let boilers = house.boilers.iter();
    let boilers = boilers.map(|(id, it)| (id.clone(), network::boiler_command(&it.device, None)));
    coolers.chain(releases).chain(boilers).collect()
}

fn messages(house: &Config, command: &ThermostatCommand) -> Messages {
    (house.thermostats.get(&command.id)).map_or_else(Vec::new, |it| {
        network::thermostat_command(&it.device, command.setting, command.known)
    })
}

fn send(cx: &mut Context, output: &Id, messages: Messages) {
    cx.repeats.note_command(output, &messages);
    publish(cx, messages);
}

fn publish(cx: &mut Context, messages: Messages) {
    for (topic, payload) in messages {
        cx.publish(Publication::transient(topic, payload));
    }
}
