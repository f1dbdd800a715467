//! Thermostats and boilers, each as one line.

use hearth_config::Mode;

use crate::gateway::answers::{Boiler, RoomState, Snapshot, Thermostat};

pub fn of_room(house: &Snapshot, room: &RoomState) -> Vec<String> {
    let thermostats = room.thermostats.iter().map(|it| thermostat(house, it));
    let boilers = room.boilers.iter().map(|it| boiler(house, it));
    thermostats.chain(boilers).collect()
}

/// "thermostat hall: open, set to 26 °C, reads 21.5 °C".
fn thermostat(house: &Snapshot, it: &Thermostat) -> String {
    let position = it.open.and_then(|open| match (it.mode, open) {
        (None, true) => Some("open"),
        (None, false) => Some("shut"),
        (Some(Mode::Off), false) => None,
        (Some(_), true) => Some("working"),
        (Some(_), false) => Some("resting"),
    });
    let setting = match (it.mode, it.setpoint.as_ref().map(|it| house.degrees(it))) {
        (Some(mode), Some(setpoint)) => format!("set to {mode} to {setpoint}"),
        (None, Some(setpoint)) => format!("set to {setpoint}"),
        (Some(_), None) => "set to off".into(),
        (None, None) => "not set yet".into(),
    };
    let reading = (it.temperature.as_ref()).map(|it| format!("reads {}", house.degrees(it)));
    let parts = [position.map(Into::into), Some(setting), reading];
    format!("thermostat {}: {}", it.id, joined(parts))
}

/// "boiler gas: flame on, asked for 45 °C, flow 43 °C".
pub fn boiler(house: &Snapshot, it: &Boiler) -> String {
    let flame = (it.flame).map(|on| if on { "flame on" } else { "flame off" }.into());
    let asked = (it.setpoint.as_ref()).map_or("no heat".into(), |it| house.degrees(it));
    let flow = (it.flow.as_ref()).map(|it| format!("flow {}", house.degrees(it)));
    let parts = [flame, Some(format!("asked for {asked}")), flow];
    format!("boiler {}: {}", it.id, joined(parts))
}

fn joined(parts: [Option<String>; 3]) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::{
        super::{house::example_room, status},
        *,
    };

    #[test]
    fn status_says_what_is_known_of_each_device() {
        let mut room = example_room();
        room.state.thermostats = from_value(json!([
            {"id": "a", "open": true, "setpoint": 26, "temperature": 21.5},
            {"id": "b", "open": false, "mode": "cool", "setpoint": 27},
            {"id": "c", "open": false, "mode": "off"},
            {"id": "d"},
        ]))
        .unwrap();
        room.state.boilers = from_value(json!([{"id": "own"}])).unwrap();
        let gas = json!({"id": "gas", "setpoint": 45, "flow": 43, "flame": true});
        let plant = json!({"id": "p", "reason": "", "rooms": [], "relays": [], "boilers": [gas]});
        let house = json!({
            "units": "C", "time": "2027-01-11T06:31:00Z", "rooms": [room], "plants": [plant],
            "rules": [],
        });
        let house: Snapshot = from_value(house).unwrap();
        let text = status::of_house(&house);
        for line in [
            "thermostat a: open, set to 26 °C, reads 21.5 °C",
            "thermostat b: resting, set to cool to 27 °C",
            "thermostat c: set to off",
            "thermostat d: not set yet",
            "boiler own: asked for no heat",
            "boiler gas: flame on, asked for 45 °C, flow 43 °C",
        ] {
            assert!(text.lines().any(|it| it.trim() == line), "{line}: {text}");
        }
    }
}
