//! The house in Prometheus's text format. Temperatures are in °C, whatever the house's units.

use std::{collections::BTreeMap, fmt::Display};

use bdi::Time;
use hearth_climate::{Alarm, RoomView};
use hearth_config::{Direction, Id, Mode};

use super::Metrics;
use crate::gateway::{
    Context, Devices, MeterInput, Prices,
    answers::{ACTIONS, MeterState},
};

/// A name, after `hearth_`, and its help. A counter's name ends in `_total`.
type Metric = (&'static str, &'static str);

const BUILD: Metric = ("build_info", "The version of Hearth.");
const UPTIME: Metric = ("uptime_seconds", "Time since Hearth started.");
const BROKER: Metric = ("broker_connected", "1 while the MQTT broker is there.");
const PROBLEMS: Metric = ("problems", "How many problems there are; 0 when healthy.");
const PROBLEM: Metric = ("problem", "1 for each problem, and absent otherwise.");
const REFUSED: Metric = ("commands_refused_total", "Commands that were refused.");
const DROPPED: Metric = ("payloads_dropped_total", "Unusable payloads of a device.");
const OUTDOORS: Metric = ("outdoor_temperature_celsius", "Absent while unknown.");
const POWER: Metric = ("meter_power_watts", "Absent while unknown.");
const MEAN: Metric = ("meter_mean_watts", "Of the meter's window so far.");
const LIMIT: Metric = ("meter_limit_watts", "The limit on a window's mean.");
const PRICE: Metric = ("price_per_kwh", "The tariff's price. Absent while unknown.");
const ROOM: Metric = ("room_info", "A room's name.");
const TEMPERATURE: Metric = ("room_temperature_celsius", "Absent while unknown.");
const HUMIDITY: Metric = ("room_humidity_percent", "Absent while unknown.");
const TARGET: Metric = ("room_target_celsius", "What the mode heats or cools to.");
const MODE: Metric = ("room_mode", "1 for the mode that a room is in.");
const ACTION: Metric = ("room_action", "1 for what a room's equipment does.");
const ALARM: Metric = ("room_alarm", "1 while an alarm is raised.");
const WINDOW: Metric = ("room_window_open", "1 while a window counts as open.");
const RELAY: Metric = ("relay_on", "1 while a relay is told to be on.");
const STARTS: Metric = ("relay_starts_total", "Times that a relay was switched on.");
const RUN_TIME: Metric = ("relay_on_seconds_total", "Time that a relay has been on.");

/// The lines of each metric, which the format wants together.
#[derive(Default)]
struct Exposition(BTreeMap<Metric, String>);

impl Exposition {
    fn add(&mut self, metric: Metric, labels: &[(&str, &str)], value: impl Display) {
        let (name, help) = metric;
        let lines = self.0.entry(metric).or_insert_with(|| {
            let is_counter = name.ends_with("_total");
            let kind = if is_counter { "counter" } else { "gauge" };
            format!("# HELP hearth_{name} {help}\n# TYPE hearth_{name} {kind}\n")
        });
        let label = |(key, text): &(&str, &str)| {
            let text = text.replace('\\', r"\\").replace('"', "\\\"");
            format!("{key}=\"{}\"", text.replace('\n', r"\n"))
        };
        let labels: Vec<_> = labels.iter().map(label).collect();
        *lines += &match labels.join(",").as_str() {
            "" => format!("hearth_{name} {value}\n"),
            labels => format!("hearth_{name}{{{labels}}} {value}\n"),
        };
    }

    fn add_room(&mut self, id: &Id, name: &str, view: &RoomView) {
        let room = ("room", id.as_str());
        self.add(ROOM, &[room, ("name", name)], 1);
        if let Some(temperature) = view.temperature {
            self.add(TEMPERATURE, &[room], temperature.celsius());
        }
        if let Some(percent) = view.humidity {
            self.add(HUMIDITY, &[room], percent);
        }
        for (direction, word) in [(Direction::Heat, "heat"), (Direction::Cool, "cool")] {
            if let Some(target) = view.setpoint.towards(direction) {
                self.add(TARGET, &[room, ("direction", word)], target.celsius());
            }
        }
        for mode in Mode::ALL {
            let is_so = u8::from(mode == view.setpoint.mode);
            self.add(MODE, &[room, ("mode", mode.name())], is_so);
        }
        for (action, word) in ACTIONS {
            let is_so = u8::from(action == view.activity);
            self.add(ACTION, &[room, ("action", word)], is_so);
        }
        for alarm in Alarm::ALL {
            let is_raised = u8::from(view.alarms.contains(&alarm));
            self.add(ALARM, &[room, ("alarm", alarm.code())], is_raised);
        }
        self.add(WINDOW, &[room], u8::from(view.window_open));
    }
}

impl Metrics {
    pub fn render(
        &self,
        cx: &Context,
        devices: &Devices,
        meter: &MeterInput,
        prices: &Prices,
        now: Time,
    ) -> String {
        let mut all = Exposition::default();
        all.add(BUILD, &[("version", env!("CARGO_PKG_VERSION"))], 1);
        all.add(UPTIME, &[], now.since_start().as_secs());
        if cx.config.uses_mqtt {
            all.add(BROKER, &[], u8::from(cx.connected));
        }
        all.add(PROBLEMS, &[], cx.problems.iter().count());
        for (part, kind, _) in cx.problems.iter() {
            let subject = part.to_string();
            all.add(PROBLEM, &[("code", kind.code()), ("subject", &subject)], 1);
        }
        all.add(REFUSED, &[], self.refusals);
        if let Some(outdoors) = cx.outdoors {
            all.add(OUTDOORS, &[], outdoors.celsius());
        }
        if let Some(state) = MeterState::of(cx, now) {
            if let Some((power, mean)) = state.power.zip(state.mean) {
                all.add(POWER, &[], power);
                all.add(MEAN, &[], mean);
            }
            all.add(LIMIT, &[], state.limit);
            all.add(
                DROPPED,
                &[("kind", "meter"), ("device", "meter")],
                meter.dropped,
            );
        }
        for (id, room) in &cx.config.rooms {
            if let Some(view) = cx.climate().view(id.as_str()) {
                all.add_room(id, &room.name, view);
            }
        }
        for id in cx.config.relays.keys() {
            let relay = &[("relay", id.as_str())];
            all.add(RELAY, relay, u8::from(cx.climate().is_on(id)));
            let statistics = self.relays.get(id);
            let run_time = statistics.map(|it| it.finished_runs + it.present_run(now));
            all.add(STARTS, relay, statistics.map_or(0, |it| it.starts));
            all.add(RUN_TIME, relay, run_time.unwrap_or_default().as_secs());
        }
        for (device, count) in devices.dropped() {
            let (kind, id) = device.kind_and_id();
            all.add(DROPPED, &[("kind", kind), ("device", id.as_str())], count);
        }
        if let Some(tariff) = &cx.config.tariff {
            all.add(
                DROPPED,
                &[("kind", "tariff"), ("device", "tariff")],
                prices.dropped(),
            );
            if let Some(price) = prices.price() {
                all.add(PRICE, &[("currency", &tariff.currency)], price);
            }
        }
        all.0.into_values().collect()
    }
}
