//! The house at one moment, in its own units. MQTT, the page, the command line and rules all read
//! these types.

use std::collections::BTreeMap;

use bdi::Time;
use hearth_climate::{Activity, ProblemKind, RoomView, readable_name};
use hearth_config::{Config, Control, Direction, House, Id, Mode, Units};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Boiler, Holds, MeterState, PlantState, Targets, Thermostat, number, tank::TankState};
use crate::gateway::{Appliance, Context, Part, Rules, problems, text::local_time};

pub(in crate::gateway) const ACTIONS: [(Activity, &str); 5] = [
    (Activity::Off, "off"),
    (Activity::Idle, "idle"),
    (Activity::Heating, "heating"),
    (Activity::Cooling, "cooling"),
    (Activity::Fan, "fan"),
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub units: String,
    pub time: String,
    pub outdoors: Option<Number>,
    /// `sensor` or `forecast`, while `outdoors` is known.
    pub outdoors_source: Option<String>,
    pub forecast: Option<ForecastSource>,
    /// `None` with `mqtt = false`.
    pub broker: Option<bool>,
    #[serde(default)]
    version: String,
    /// `None` only from an older daemon that still runs after an upgrade.
    pub problems: Option<Vec<Problem>>,
    pub meter: Option<MeterState>,
    pub rooms: Vec<Room>,
    pub plants: Vec<Plant>,
    pub rules: Vec<Rule>,
    /// Filled in by the demo's server.
    pub demo: Option<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ForecastSource {
    pub credit: String,
    link: String,
    known_until: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Room {
    pub id: Id,
    pub name: String,
    #[serde(flatten)]
    pub state: RoomState,
    #[serde(default)]
    pub problems: Vec<Problem>,
    pub modes: Vec<Mode>,
    pub presets: Vec<Id>,
    min_target: Option<Number>,
    max_target: Option<Number>,
    has_fan: bool,
    has_backup: bool,
    window_open: bool,
    plant: Option<Id>,
    control: String,
    has_schedule: bool,
    /// By the name of each mode, before any shift.
    #[serde(default)]
    targets: BTreeMap<String, Targets>,
}

/// The payload of a room's `state` topic.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RoomState {
    pub mode: Mode,
    pub action: String,
    pub temperature: Option<Number>,
    pub humidity: Option<Number>,
    pub target: Option<Number>,
    pub target_low: Option<Number>,
    pub target_high: Option<Number>,
    pub preset: String,
    fan_mode: String,
    heat_source: String,
    /// When the first timed command ends.
    pub until: Option<String>,
    pub alarms: Vec<String>,
    pub reason: String,
    learned: Option<Learned>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thermostats: Vec<Thermostat>,
    /// Its own. Those of its plant are in the plant's state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boilers: Vec<Boiler>,
    #[serde(flatten)]
    pub holds: Holds,
    #[serde(flatten)]
    pub tank: Option<TankState>,
}

/// What an adaptive room has learned.
#[derive(Debug, Serialize, Deserialize)]
struct Learned {
    /// False while the figures are only the starting values.
    #[serde(default)]
    has_learned: bool,
    #[serde(default)]
    has_learned_heat: bool,
    #[serde(default)]
    has_learned_cool: bool,
    hours: u32,
    predictions_hold: bool,
    heat_lift: Option<Number>,
    heat_lag_minutes: Option<u64>,
    cool_lift: Option<Number>,
    cool_lag_minutes: Option<u64>,
    half_life_hours: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub code: String,
    pub subject: String,
    pub since: String,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plant {
    pub id: Id,
    #[serde(default)]
    name: String,
    pub reason: String,
    rooms: Vec<Id>,
    relays: Vec<Relay>,
    #[serde(flatten)]
    pub state: PlantState,
}

#[derive(Debug, Serialize, Deserialize)]
struct Relay {
    id: Id,
    #[serde(default)]
    name: String,
    #[serde(default)]
    job: String,
    /// `relay`, `thermostat` or `boiler`.
    #[serde(default)]
    kind: String,
    on: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub id: Id,
    pub summary: String,
}

impl Snapshot {
    pub(in crate::gateway) fn of(cx: &Context, rules: &Rules, now: Time) -> Self {
        let (house, climate) = (&cx.config, cx.climate());
        let relay = |id: Id| Relay {
            name: readable_name(&id),
            job: relay_job(cx, &id),
            kind: Appliance::behind(house, &id).noun().into(),
            on: climate.is_on(&id),
            id,
        };
        let plant = |id: &Id| Plant {
            id: id.clone(),
            name: readable_name(id),
            reason: climate.plant_reason(id).unwrap_or_default(),
            rooms: served_by(house, id).map(|(id, _)| id.clone()).collect(),
            relays: plant_relays(house, id).into_iter().map(relay).collect(),
            state: PlantState::of(cx, id),
        };
        let rule = |id: &Id| Rule {
            id: id.clone(),
            summary: rules.summary(id),
        };
        let rooms = house.rooms.keys().filter_map(|id| Room::of(cx, id));
        Self {
            units: match house.units {
                Units::Celsius => "C".into(),
                Units::Fahrenheit => "F".into(),
            },
            time: local_time(house, climate.wall(now)),
            outdoors: cx.outdoors.and_then(|it| number(house.units.number(it))),
            outdoors_source: cx.outdoors.map(|_| match cx.is_outdoors_forecast {
                true => "forecast".into(),
                false => "sensor".into(),
            }),
            forecast: house.forecast.as_ref().map(|it| ForecastSource {
                credit: it.format.credit().into(),
                link: it.format.link().into(),
                known_until: climate.forecast().last().map(|it| local_time(house, it.at)),
            }),
            broker: house.uses_mqtt.then_some(cx.connected),
            version: env!("CARGO_PKG_VERSION").into(),
            problems: Some(Problem::all(cx)),
            meter: MeterState::of(cx, now),
            rooms: rooms.collect(),
            plants: house.plants.keys().map(plant).collect(),
            rules: house.agents.keys().map(rule).collect(),
            demo: None,
        }
    }
}

fn served_by<'a>(
    house: &'a House,
    plant: &'a Id,
) -> impl Iterator<Item = (&'a Id, &'a hearth_config::Room)> {
    (house.rooms.iter()).filter(move |(_, room)| room.plant.as_ref() == Some(plant))
}

/// Such as `Pump` or `Valve of Lounge`. One of a room's several thermostats has its name too.
pub(super) fn relay_job(cx: &Context, relay: &Id) -> String {
    let Some(mut job) = cx.climate().relay_job(relay) else {
        return readable_name(relay);
    };
    if let Some((id, thermostat)) = cx.config.thermostat_behind(relay)
        && let Some(room) = &thermostat.room
        && cx.config.thermostats_of(room).count() > 1
    {
        job += &format!(" ({})", readable_name(id));
    }
    let mut letters = job.chars();
    let first = letters.next().map(|it| it.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}

/// The plant's own relays, then the valves of its rooms.
pub(super) fn plant_relays(house: &Config, plant: &Id) -> Vec<Id> {
    let own = house.plants.get(plant).map(|it| it.equipment.relays());
    let valves = served_by(house, plant).flat_map(|(id, _)| house.valves_of(id));
    own.into_iter().flatten().chain(valves).cloned().collect()
}

impl Room {
    pub(in crate::gateway) fn of(cx: &Context, id: &Id) -> Option<Self> {
        let (house, state) = (&cx.config, RoomState::with_problems(cx, id)?);
        let room = house.rooms.get(id)?;
        let problems = cx.problems.iter().filter(|(part, kind, _)| match part {
            Part::House => state.alarms.iter().any(|it| it == kind.code()),
            part => part.belongs_to(id, room),
        });
        let modes = Mode::ALL.into_iter().filter(|mode| room.allows(*mode));
        Some(Self {
            id: id.clone(),
            name: room.name.clone(),
            problems: problems.map(|it| Problem::of(cx, it)).collect(),
            state,
            modes: modes.collect(),
            presets: room.presets.keys().cloned().collect(),
            min_target: number(house.units.number(room.min_target)),
            max_target: number(house.units.number(room.max_target)),
            has_fan: room.equipment.fan.is_some(),
            has_backup: room.equipment.has_backup(),
            window_open: cx.climate().view(id.as_str())?.window_open,
            plant: room.plant.clone(),
            control: match room.control {
                Control::Hysteresis => "hysteresis".into(),
                Control::Adaptive => "adaptive".into(),
            },
            has_schedule: room.schedule.is_some(),
            targets: (cx.climate().outlook(id.as_str())?.by_mode.iter())
                .map(|it| (it.mode.name().into(), Targets::of(it, house)))
                .collect(),
        })
    }
}

impl RoomState {
    pub(in crate::gateway) fn of(view: &RoomView, house: &House) -> Self {
        let degrees = |temperature| number(house.units.number(temperature));
        let (setpoint, targets) = (&view.setpoint, Targets::of(&view.setpoint, house));
        let action = ACTIONS.iter().find(|(it, _)| *it == view.activity);
        Self {
            mode: setpoint.mode,
            action: action.map_or("", |(_, name)| name).into(),
            temperature: view.temperature.and_then(degrees),
            humidity: (view.humidity).and_then(|it| number((it * 10.0).round() / 10.0)),
            target: targets.target,
            target_low: targets.target_low,
            target_high: targets.target_high,
            preset: setpoint.preset.as_ref().map_or("none", Id::as_str).into(),
            fan_mode: if setpoint.fan { "on" } else { "auto" }.into(),
            heat_source: if setpoint.backup { "backup" } else { "auto" }.into(),
            until: setpoint.until.map(|end| local_time(house, end)),
            alarms: view.alarms.iter().map(|it| it.code().into()).collect(),
            reason: view.reason.clone(),
            learned: view.learned.as_ref().map(|it| Learned::of(it, house.units)),
            thermostats: Vec::new(),
            boilers: Vec::new(),
            holds: Holds::default(),
            tank: None,
        }
    }

    /// With the room's holds and devices, whether it has learned, and the codes of its problems among
    /// its alarms.
    pub(in crate::gateway) fn with_problems(cx: &Context, id: &Id) -> Option<Self> {
        let room = cx.config.rooms.get(id)?;
        let mut state = Self::of(cx.climate().view(id.as_str())?, &cx.config);
        state.holds = Holds::of(cx.climate().outlook(id.as_str())?, &cx.config);
        state.tank = (cx.climate().tank_view(id.as_str())).map(|it| TankState::of(it, &cx.config));
        state.thermostats = Thermostat::all_of(cx, id);
        if room.plant.is_none() {
            state.boilers = Boiler::all_in(cx, &room.equipment);
        }
        if let Some(learned) = &mut state.learned {
            learned.has_learned_heat = cx.climate().has_learned(id, Direction::Heat);
            learned.has_learned_cool = cx.climate().has_learned(id, Direction::Cool);
            learned.has_learned = learned.has_learned_heat || learned.has_learned_cool;
        }
        state.add_problems(cx, id, room);
        Some(state)
    }

    /// Puts the codes of the room's problems among its alarms.
    pub(in crate::gateway) fn add_problems(
        &mut self,
        cx: &Context,
        id: &Id,
        room: &hearth_config::Room,
    ) {
        for (part, kind, _) in cx.problems.iter() {
            if part.belongs_to(id, room) && !self.alarms.iter().any(|it| it == kind.code()) {
                self.alarms.push(kind.code().into());
            }
        }
    }
}

impl Learned {
    fn of(learned: &hearth_climate::Learned, units: Units) -> Self {
        let lift = |direction| number(units.degrees(learned.lift[direction]?).round());
        let lag = |direction| Some(learned.lag[direction]?.as_secs() / 60);
        Self {
            has_learned: false,
            has_learned_heat: false,
            has_learned_cool: false,
            hours: learned.hours,
            predictions_hold: learned.predictions_hold,
            heat_lift: lift(Direction::Heat),
            heat_lag_minutes: lag(Direction::Heat),
            cool_lift: lift(Direction::Cool),
            cool_lag_minutes: lag(Direction::Cool),
            half_life_hours: learned.half_life.as_secs() / 3600,
        }
    }
}

impl Problem {
    pub(in crate::gateway) fn all(cx: &Context) -> Vec<Self> {
        cx.problems.iter().map(|it| Self::of(cx, it)).collect()
    }

    fn of(cx: &Context, (part, kind, problem): (&Part, ProblemKind, &problems::Problem)) -> Self {
        Self {
            code: kind.code().into(),
            subject: part.to_string(),
            since: local_time(&cx.config, cx.climate().wall(problem.since)),
            text: problem.text.clone(),
        }
    }
}
