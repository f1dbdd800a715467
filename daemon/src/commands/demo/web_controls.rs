//! The web page's controls over the simulated house.

use hearth_config::{Config, Id, Room};
use hearth_drivers::mock::SimulatedHouse;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    request, scene,
    shared_clock::{FASTEST, SharedClock},
};
use crate::adapters::web::{Controls, Retiming};

pub(super) struct WebControls {
    /// With its sensors timed for real speed.
    pub house: Config,
    pub simulated: SimulatedHouse,
    pub clock: SharedClock,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    speed: Option<f64>,
    weather: Option<f64>,
    room: Option<String>,
    temperature: Option<f64>,
    window: Option<bool>,
    plugged: Option<bool>,
    knob: Option<f64>,
}

impl WebControls {
    fn room_state(&self, id: &Id, room: &Room) -> Value {
        let simulated = &self.simulated;
        json!({
            "temperature": simulated.temperature(id).map(|it| (it * 10.0).round() / 10.0),
            "window": (!room.windows.is_empty()).then(|| simulated.is_window_open(id)),
            "plugged": !room.sensors.iter().any(|sensor| simulated.is_unplugged(sensor)),
            "knob": self.house.thermostats_of(id).next().is_some(),
        })
    }
}

impl Controls for WebControls {
    fn state(&self) -> Value {
        let rooms: Map<_, _> = (self.house.rooms.iter())
            .map(|(id, room)| (id.to_string(), self.room_state(id, room)))
            .collect();
        let weather = self.simulated.weather().celsius();
        json!({ "speed": self.clock.speed(), "weather": weather, "rooms": rooms })
    }

    fn change(&self, request: &[u8]) -> Result<Option<Retiming>, String> {
        let change: Change = serde_json::from_slice(request).map_err(|cause| cause.to_string())?;
        let celsius = |degrees: f64| request::celsius(&degrees.to_string());
        let weather = change.weather.map(celsius).transpose()?;
        let temperature = change.temperature.map(celsius).transpose()?;
        let speed = change.speed.map(whole_speed).transpose()?;
        let needs_room = temperature.is_some()
            || change.knob.is_some()
            || change.window.or(change.plugged).is_some();
        let room = match &change.room {
            Some(name) => self
                .house
                .rooms
                .get_key_value(&request::room(&self.house, name)?),
            None if needs_room => return Err("say which `room` to change".into()),
            None => None,
        };
        let turn = |((id, _), by): ((&Id, _), f64)| {
            request::knob(&self.house, id.as_str(), &by.to_string())
        };
        let knob = room.zip(change.knob).map(turn).transpose()?;

        if let Some((thermostat, by)) = knob {
            self.simulated.turn_knob(&thermostat, by);
        }
        if let Some(weather) = weather {
            self.simulated.set_weather(weather);
        }
        if let Some((id, room)) = room {
            if let Some(temperature) = temperature {
                self.simulated.set_temperature(id, temperature);
            }
            if let Some(open) = change.window {
                self.simulated.set_window(id, open);
            }
            if let Some(plugged) = change.plugged {
                for sensor in &room.sensors {
                    self.simulated.set_plugged(sensor, plugged);
                }
            }
        }
        Ok(speed.map(|speed| {
            self.clock.set_speed(speed);
            Retiming {
                speed: speed.into(),
                house: Box::new(scene::timed(&self.house, speed.into())),
            }
        }))
    }
}

fn whole_speed(speed: f64) -> Result<u16, String> {
    let is_allowed = (1.0..=FASTEST.into()).contains(&speed);
    (is_allowed.then_some(speed.round() as u16)).ok_or(format!("`speed` is from 1 to {FASTEST}"))
}
