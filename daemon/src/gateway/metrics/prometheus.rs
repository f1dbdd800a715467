//! The house in Prometheus's text format. Temperatures are in °C, whatever the house's units.

use std::{collections::BTreeMap, fmt::Display};

use bdi::Time;
use hearth_climate::{Alarm, BoilerView, RoomView, ThermostatView};
use hearth_config::{Direction, Id, Mode};

use super::Metrics;
use crate::gateway::{
    Appliance, Context, Devices, ForecastFeed, MeterInput, Prices,
    answers::{ACTIONS, MeterState},
    appliance::Kind,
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
const OPEN: Metric = ("thermostat_open", "1 while it lets heat or cold through.");
const SETPOINT: Metric = ("thermostat_setpoint_celsius", "The last that was sent.");
const READING: Metric = ("thermostat_temperature_celsius", "By its own sensor.");
const FLAME: Metric = ("boiler_flame", "1 while the burner is lit.");
const ASKED: Metric = ("boiler_setpoint_celsius", "The flow that is asked for.");
const FLOW: Metric = ("boiler_flow_celsius", "Absent while unknown.");
/// Whether each kind of appliance is on, its starts and its run time.
const RELAY: [Metric; 3] = [
    ("relay_on", "1 while a relay is told to be on."),
    ("relay_starts_total", "Times that a relay was switched on."),
    ("relay_on_seconds_total", "Time that a relay has been on."),
];
const THERMOSTAT: [Metric; 3] = [
    ("thermostat_calling", "1 while it is told to heat or cool."),
    ("thermostat_calls_total", "Times that it was told to."),
    (
        "thermostat_calling_seconds_total",
        "Time that it has called.",
    ),
];
const BOILER: [Metric; 3] = [
    ("boiler_on", "1 while a boiler is asked for heat."),
    ("boiler_calls_total", "Times that it was asked for heat."),
    ("boiler_on_seconds_total", "Time that it has been asked."),
];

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
        for direction in Direction::BOTH {
            let word = direction_word(direction);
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

    fn add_thermostat(&mut self, id: &Id, room: &Id, view: &ThermostatView) {
        let labels = &[("thermostat", id.as_str()), ("room", room.as_str())];
        let setting = view.setting.filter(|it| it.direction.is_some());
        self.add_known(OPEN, labels, view.is_open.map(u8::from));
        self.add_known(SETPOINT, labels, setting.map(|it| it.setpoint.celsius()));
        self.add_known(READING, labels, view.temperature.map(|it| it.celsius()));
    }

    fn add_boiler(&mut self, id: &Id, view: &BoilerView) {
        let labels = &[("boiler", id.as_str())];
        self.add_known(FLAME, labels, view.flame.map(u8::from));
        self.add_known(ASKED, labels, view.setpoint.map(|it| it.celsius()));
        self.add_known(FLOW, labels, view.flow.map(|it| it.celsius()));
    }

    fn add_known(&mut self, metric: Metric, labels: &[(&str, &str)], value: Option<impl Display>) {
        if let Some(value) = value {
            self.add(metric, labels, value);
        }
    }
}

impl Metrics {
    pub fn render(
        &self,
        cx: &Context,
        devices: &Devices,
        meter: &MeterInput,
        prices: &Prices,
        forecast: &ForecastFeed,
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
            for (thermostat, view) in cx.climate().thermostat_views(id.as_str()) {
                all.add_thermostat(thermostat, id, view);
            }
        }
        for id in cx.config.boilers.keys() {
            if let Some(view) = cx.climate().boiler_view(id) {
                all.add_boiler(id, &view);
            }
        }
        for id in cx.config.relays.keys() {
            let appliance = Appliance::behind(&cx.config, id);
            let mut labels = vec![(appliance.noun(), appliance.id.as_str())];
            let [on, starts, seconds] = match appliance.kind {
                Kind::Relay => RELAY,
                Kind::Boiler => BOILER,
                Kind::Thermostat(direction) => {
                    labels.push(("direction", direction_word(direction)));
                    THERMOSTAT
                }
            };
            all.add(on, &labels, u8::from(cx.climate().is_on(id)));
            let statistics = self.relays.get(id);
            let run_time = statistics.map(|it| it.finished_runs + it.present_run(now));
            all.add(starts, &labels, statistics.map_or(0, |it| it.starts));
            all.add(seconds, &labels, run_time.unwrap_or_default().as_secs());
        }
        for (device, count) in devices.dropped() {
            let (kind, id) = device.noun_and_id(&cx.config);
            all.add(DROPPED, &[("kind", kind), ("device", id.as_str())], count);
        }
        if cx.config.forecast.is_some() {
            let labels = [("kind", "forecast"), ("device", "forecast")];
            all.add(DROPPED, &labels, forecast.dropped());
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

fn direction_word(direction: Direction) -> &'static str {
    match direction {
        Direction::Heat => "heat",
        Direction::Cool => "cool",
    }
}
