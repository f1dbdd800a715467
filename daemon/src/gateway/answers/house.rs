//! The house at a glance.

use bdi::Time;
use hearth_config::{Control, Id, Mode, Plant, Units};
use serde::Serialize;
use serde_json::Number;

use super::{find, json, local, problems};
use crate::gateway::{
    Gateway,
    problems::ProblemCard,
    topics::{RoomState, number},
};

#[derive(Serialize)]
struct HouseCard<'a> {
    units: &'static str,
    time: String,
    outdoors: Option<Number>,
    /// `None` with `mqtt = false`.
    broker: Option<bool>,
    version: &'static str,
    problems: &'a [ProblemCard<'a>],
    rooms: Vec<RoomCard<'a>>,
    plants: Vec<PlantCard<'a>>,
    rules: Vec<RuleCard>,
    /// For the demo's server to fill in.
    demo: (),
}

#[derive(Serialize)]
struct RoomCard<'a> {
    id: &'a Id,
    name: &'a str,
    #[serde(flatten)]
    state: RoomState<'a>,
    problems: Vec<&'a ProblemCard<'a>>,
    modes: Vec<Mode>,
    presets: Vec<&'a Id>,
    min_target: Option<Number>,
    max_target: Option<Number>,
    has_fan: bool,
    has_backup: bool,
    window_open: bool,
    plant: Option<&'a Id>,
    control: &'static str,
    has_schedule: bool,
}

#[derive(Serialize)]
struct PlantCard<'a> {
    id: &'a Id,
    reason: String,
    rooms: Vec<&'a Id>,
    relays: Vec<RelayCard<'a>>,
}

#[derive(Serialize)]
struct RelayCard<'a> {
    id: &'a Id,
    on: bool,
}

#[derive(Serialize)]
struct RuleCard {
    id: Id,
    summary: String,
}

impl Gateway {
    pub(in crate::gateway) fn describe_house(&self, now: Time) -> String {
        let house = self.house();
        let problems = self.problem_cards();
        let rooms = house.rooms.keys();
        let rooms = rooms.filter_map(|id| self.room_card(id, &problems));
        let plants = house.plants.iter();
        let rules = house.agents.keys().map(|id| RuleCard {
            id: id.clone(),
            summary: self.rule_summary(id),
        });
        json(&HouseCard {
            units: match house.units {
                Units::Celsius => "C",
                Units::Fahrenheit => "F",
            },
            time: local(house, self.climate.wall(now)),
            outdoors: self.outdoors.and_then(|it| number(house.units.number(it))),
            broker: self.config().uses_mqtt.then_some(self.connected),
            version: env!("CARGO_PKG_VERSION"),
            problems: &problems,
            rooms: rooms.collect(),
            plants: plants.map(|(id, it)| self.plant_card(id, it)).collect(),
            rules: rules.collect(),
            demo: (),
        })
    }

    pub(in crate::gateway) fn describe_room(&self, name: &str) -> Result<String, String> {
        let (id, _) = find("room", name, &self.house().rooms)?;
        Ok(json(&self.room_card(id, &self.problem_cards())))
    }

    fn room_card<'a>(&'a self, id: &'a Id, all: &'a [ProblemCard<'a>]) -> Option<RoomCard<'a>> {
        let house = self.house();
        let (room, view) = (house.rooms.get(id)?, self.climate.view(id.as_str())?);
        let modes = Mode::ALL.into_iter().filter(|mode| room.allows(*mode));
        let state = self.room_state(id.as_str())?;
        Some(RoomCard {
            id,
            name: &room.name,
            problems: problems::of_room(all, id, room, &state.alarms),
            state,
            modes: modes.collect(),
            presets: room.presets.keys().collect(),
            min_target: number(house.units.number(room.min_target)),
            max_target: number(house.units.number(room.max_target)),
            has_fan: room.equipment.fan.is_some(),
            has_backup: room.equipment.has_backup(),
            window_open: view.window_open,
            plant: room.plant.as_ref(),
            control: match room.control {
                Control::Hysteresis => "hysteresis",
                Control::Adaptive => "adaptive",
            },
            has_schedule: room.schedule.is_some(),
        })
    }

    fn plant_card<'a>(&'a self, id: &'a Id, plant: &'a Plant) -> PlantCard<'a> {
        let rooms = self.house().rooms.iter();
        let served = rooms.filter(|(_, room)| room.plant.as_ref() == Some(id));
        let valves = served.clone().filter_map(|(_, room)| room.valve.as_ref());
        let relays = plant.equipment.relays().chain(valves).map(|id| RelayCard {
            id,
            on: self.climate.is_on(id),
        });
        PlantCard {
            id,
            reason: self.climate.plant_reason(id).unwrap_or_default(),
            rooms: served.map(|(id, _)| id).collect(),
            relays: relays.collect(),
        }
    }
}
