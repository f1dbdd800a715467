//! Thermostats and boilers, as a room's or a plant's state has them.

use hearth_climate::ThermostatView;
use hearth_config::{Direction, Equipment, Id, Mode, Temperature};
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::number;
use crate::gateway::Context;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Thermostat {
    pub id: Id,
    pub open: Option<bool>,
    /// The last that was sent. `None` for a device that has no modes, such as a radiator valve.
    pub mode: Option<Mode>,
    /// The last that was sent. `None` in mode `off`.
    pub setpoint: Option<Number>,
    pub temperature: Option<Number>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Boiler {
    pub id: Id,
    /// The flow temperature that is asked for. `None` for no heat.
    pub setpoint: Option<Number>,
    pub flow: Option<Number>,
    pub flame: Option<bool>,
}

/// The payload of a plant's `state` topic.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlantState {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boilers: Vec<Boiler>,
}

impl Thermostat {
    pub(super) fn all_of(cx: &Context, room: &Id) -> Vec<Self> {
        let climate = cx.climate();
        let views = climate.thermostat_views(room.as_str()).iter();
        views.map(|(id, view)| Self::of(cx, id, view)).collect()
    }

    fn of(cx: &Context, id: &Id, view: &ThermostatView) -> Self {
        let degrees = |it| number(cx.config.units.number(it));
        let has_modes = (cx.config.thermostats.get(id)).is_some_and(|it| it.has_modes());
        let mode = view.setting.map(|it| match it.direction {
            Some(Direction::Heat) => Mode::Heat,
            Some(Direction::Cool) => Mode::Cool,
            None => Mode::Off,
        });
        Self {
            id: id.clone(),
            open: view.is_open,
            mode: mode.filter(|_| has_modes),
            setpoint: (view.setting).and_then(|it| it.direction.and(degrees(it.setpoint))),
            temperature: view.temperature.and_then(degrees),
        }
    }
}

impl Boiler {
    pub(super) fn all_in(cx: &Context, equipment: &Equipment) -> Vec<Self> {
        let whole = |it: Temperature| number(cx.config.units.number(it).round());
        let boiler = |(id, _): (&Id, _)| {
            let view = cx.boilers.get(id)?;
            Some(Self {
                id: id.clone(),
                setpoint: view.setpoint.and_then(whole),
                flow: view.flow.and_then(whole),
                flame: view.flame,
            })
        };
        cx.config.boilers_in(equipment).filter_map(boiler).collect()
    }
}

impl PlantState {
    pub(in crate::gateway) fn of(cx: &Context, plant: &Id) -> Self {
        let plant = cx.config.plants.get(plant);
        let boilers = plant.map_or_else(Vec::new, |it| Boiler::all_in(cx, &it.equipment));
        Self { boilers }
    }
}
