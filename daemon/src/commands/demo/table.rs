//! The demo's table of rooms and plants.

use std::collections::HashMap;

use hearth_config::{Config, Id, Mode, Plant, Room, Temperature};
use hearth_drivers::mock::SimulatedHouse;
use serde::Deserialize;

/// The gauge shows this many cells each side of the target.
const GAUGE_REACH: i32 = 8;
const KELVIN_A_CELL: f64 = 0.25;

/// What the demo needs of a room's state topic.
#[derive(Debug, Deserialize)]
pub(super) struct RoomState {
    mode: Mode,
    action: String,
    temperature: Option<f64>,
    target: Option<f64>,
    target_low: Option<f64>,
    target_high: Option<f64>,
    preset: String,
    alarms: Vec<String>,
    reason: String,
}

impl RoomState {
    pub fn has_temperature(&self) -> bool {
        self.temperature.is_some()
    }

    /// Describes a change of state that may switch no relay, and so be missing from the log.
    pub fn change(&self, before: &Self, room: &Room) -> Option<String> {
        let is_paused =
            |state: &Self| (room.windows.iter()).any(|id| state.reason.contains(id.as_str()));
        if self.preset != before.preset && self.preset != "none" {
            Some(format!("{} is in force: {}", self.preset, self.aim(room).0))
        } else {
            (is_paused(self) != is_paused(before)).then(|| self.reason.clone())
        }
    }

    /// What the room is held to, in words, and the nearest temperature that meets it.
    fn aim(&self, room: &Room) -> (String, Option<f64>) {
        let frost = room.frost.map(Temperature::celsius);
        match (
            self.mode,
            self.target,
            self.target_low.zip(self.target_high),
            frost,
        ) {
            (Mode::Off, _, _, Some(frost)) => (format!("off, frost {frost}"), Some(frost)),
            (Mode::Heat | Mode::Cool, Some(target), ..) => {
                (format!("{} to {target}", self.mode), Some(target))
            }
            (Mode::HeatCool, _, Some((low, high)), _) => {
                let nearest = self.temperature.map(|now| now.max(low).min(high));
                (format!("keep {low} to {high}"), nearest)
            }
            _ => (self.mode.to_string(), None),
        }
    }
}

pub(super) fn draw(
    house: &Config,
    simulated: &SimulatedHouse,
    clock: &str,
    states: &HashMap<Id, RoomState>,
) -> String {
    let rooms = (house.rooms.iter())
        .filter_map(|(id, room)| Some(room_row(simulated, id, room, states.get(id)?)));
    let plants = (house.plants.iter()).map(|(id, plant)| plant_row(house, simulated, id, plant));
    let rows: String = rooms
        .chain(plants)
        .map(|row| format!("│ {row}\n"))
        .collect();
    let outdoors = house.units.show(simulated.weather());
    let heading = format!("{clock}, {outdoors} outside ");
    format!("\n┌ {heading:─<38} cold  target  warm\n{rows}└")
}

fn room_row(simulated: &SimulatedHouse, id: &Id, room: &Room, state: &RoomState) -> String {
    let (mut aim, target) = state.aim(room);
    if state.preset != "none" && state.mode != Mode::Off {
        aim = format!("{aim}, {}", state.preset);
    }
    let now = (state.temperature).map_or("?".into(), |now| format!("{now:.1}"));
    let distance = state.temperature.zip(target);
    let gauge = gauge(distance.map(|(now, target)| now - target));
    let mut doing = vec![state.action.clone()];
    doing.extend(simulated.is_window_open(id).then(|| "window open".into()));
    doing.extend(state.alarms.iter().map(|code| code.replace('_', " ")));
    let doing = doing.join(", ");
    format!("{id:<8}{now:>5} °C  {aim:<22}{gauge}  {doing}")
}

/// What the plant's relays do, as read from the board's pins.
fn plant_row(house: &Config, simulated: &SimulatedHouse, id: &Id, plant: &Plant) -> String {
    let word = |relay| if simulated.is_on(relay) { "on" } else { "off" };
    let relays = plant.equipment.relays();
    let relays: Vec<_> = relays.map(|id| format!("{id} {}", word(id))).collect();
    let is_open = |valve| match simulated.thermostat(valve) {
        Some(thermostat) => thermostat.position > 0.0,
        None => simulated.is_on(valve),
    };
    let open: Vec<_> = (house.rooms.iter())
        .filter(|(name, room)| {
            room.plant.as_ref() == Some(id) && house.valves_of(name).any(is_open)
        })
        .map(|(id, _)| id.as_str())
        .collect();
    let valves = match open[..] {
        [] => "valves shut".into(),
        [only] => format!("open to {only}"),
        [ref others @ .., last] => format!("open to {} and {last}", others.join(", ")),
    };
    format!("{id:<8} {}, {valves}", relays.join(", "))
}

/// A dot on a scale whose middle is the target.
fn gauge(kelvin_above_target: Option<f64>) -> String {
    let dot = kelvin_above_target.map(|kelvin| (kelvin / KELVIN_A_CELL).round() as i32);
    let cell = |cell: i32| match dot {
        Some(dot) if dot == cell => '●',
        Some(dot) if dot < cell && cell == -GAUGE_REACH => '◀',
        Some(dot) if dot > cell && cell == GAUGE_REACH => '▶',
        _ if cell == 0 => '|',
        _ => '·',
    };
    (-GAUGE_REACH..=GAUGE_REACH).map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gauge_shows_the_distance_from_the_target() {
        assert_eq!(gauge(Some(0.1)), "········●········");
        assert_eq!(gauge(Some(-1.0)), "····●···|········");
        assert_eq!(gauge(Some(9.0)), "········|·······▶");
        assert_eq!(gauge(Some(-9.0)), "◀·······|········");
        assert_eq!(gauge(None), "········|········");
    }
}
