//! What the demo prints.

use std::collections::HashMap;

use hearth_config::{House, Id, Mode, Room, Temperature};
use serde::Deserialize;

/// The gauge shows this many cells each side of the target.
const GAUGE_REACH: i32 = 8;
const KELVIN_A_CELL: f64 = 0.25;

/// What the table needs of a room's state topic.
#[derive(Debug, Deserialize)]
pub(super) struct RoomState {
    mode: Mode,
    action: String,
    temperature: Option<f64>,
    target: Option<f64>,
    target_low: Option<f64>,
    target_high: Option<f64>,
    alarms: Vec<String>,
}

impl RoomState {
    pub fn has_temperature(&self) -> bool {
        self.temperature.is_some()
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

pub(super) fn welcome(house: &House, speed: u16) -> String {
    let (rooms, port, help) = (house.rooms.len(), house.broker.port, help(house));
    format!(
        "Hearth is running a simulated house of {rooms} rooms at {speed} times real speed.\n\
         Its MQTT broker is on 127.0.0.1:{port}.\n{help}"
    )
}

pub(super) fn help(house: &House) -> String {
    let broker = format!("-h 127.0.0.1 -p {}", house.broker.port);
    format!(
        "
  Type                 or, from another terminal
  living target 23     mosquitto_pub {broker} -t hearth/rooms/living/set/target -m 23
  studio mode off      mosquitto_pub {broker} -t hearth/rooms/studio/set/mode -m off
  bedroom 12           mosquitto_pub {broker} -t demo/rooms/bedroom/temperature -m 12
  weather -10          mosquitto_pub {broker} -t demo/weather -m -10
  help, quit           mosquitto_sub {broker} -t 'hearth/#' -v
"
    )
}

/// One line of the story.
pub(super) fn line(clock: &str, subject: &str, text: &str) -> String {
    let own_name = text
        .strip_prefix(subject)
        .and_then(|rest| rest.strip_prefix(": "));
    format!("{clock}  {subject:<8} {}", own_name.unwrap_or(text))
}

pub(super) fn table(
    house: &House,
    clock: &str,
    outdoors: Temperature,
    states: &HashMap<Id, RoomState>,
) -> String {
    let rows: String = house
        .rooms
        .iter()
        .filter_map(|(id, room)| Some(row(id, room, states.get(id)?)))
        .collect();
    let heading = format!("{clock}, {} outside ", house.units.show(outdoors));
    format!("\n     ┌ {heading:─<35} cold  target  warm\n{rows}     └")
}

fn row(id: &Id, room: &Room, state: &RoomState) -> String {
    let (aim, target) = state.aim(room);
    let now = state
        .temperature
        .map_or("?".into(), |now| format!("{now:.1}"));
    let gauge = gauge(
        state
            .temperature
            .zip(target)
            .map(|(now, target)| now - target),
    );
    let doing = [std::slice::from_ref(&state.action), &state.alarms]
        .concat()
        .join(", ");
    format!("     │ {id:<8} {now:>5} °C   {aim:<16}{gauge}   {doing}\n")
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
