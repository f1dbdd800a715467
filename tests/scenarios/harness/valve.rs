//! A Zigbee radiator valve beside a hot radiator, which obeys and answers each minute.

use serde_json::{Value, json};

use super::House;

/// The room `room` has the Tuya valve `trv`, on a plant with a wired burner.
pub const RADIATOR: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room", timeout = "30m" }
    relays.burner = { type = "gpio", pin = 5 }
    thermostats.trv = { type = "zigbee2mqtt", device = "trv", model = "TS0601_thermostat" }
    plants.boiler = { heat = "burner" }
    rooms.room = { sensor = "room", thermostats = "trv", plant = "boiler", target = 20 }
"#;

pub struct Valve {
    name: &'static str,
    setpoint_field: &'static str,
    pub state: Value,
    /// What its own sensor reads.
    pub reading: f64,
    /// Its position, whatever it is set to.
    pub stuck_at: Option<u8>,
    pub is_silent: bool,
    seen: usize,
}

impl Valve {
    /// It starts on its own schedule.
    pub fn tuya(name: &'static str) -> Self {
        let state =
            json!({"current_heating_setpoint": 19, "system_mode": "auto", "preset": "schedule"});
        Self::new(name, "current_heating_setpoint", state)
    }

    /// Any other make. It reports a position too, which only a Tuya's profile reads.
    pub fn other(name: &'static str) -> Self {
        Self::new(
            name,
            "occupied_heating_setpoint",
            json!({"occupied_heating_setpoint": 19}),
        )
    }

    fn new(name: &'static str, setpoint_field: &'static str, state: Value) -> Self {
        Self {
            name,
            setpoint_field,
            state,
            reading: 24.0,
            stuck_at: None,
            is_silent: false,
            seen: 0,
        }
    }

    pub fn setpoint(&self) -> f64 {
        self.state[self.setpoint_field]
            .as_f64()
            .expect("a setpoint")
    }

    pub fn turn(&mut self, by: f64) {
        self.state[self.setpoint_field] = json!(self.setpoint() + by);
    }

    pub fn is_open(&self) -> bool {
        (self.stuck_at).map_or(self.setpoint() > self.reading, |it| it > 0)
    }

    /// The minutes at which it was written to.
    pub fn writes(&self, house: &House) -> Vec<f64> {
        let messages = house.messages(&format!("zigbee2mqtt/{}/set", self.name));
        messages.iter().map(|it| it.minute).collect()
    }

    pub fn obey(&mut self, house: &House) {
        let messages = house.messages(&format!("zigbee2mqtt/{}/set", self.name));
        for message in messages[self.seen..].iter().filter(|_| !self.is_silent) {
            let fields: Value = serde_json::from_str(&message.payload).expect("JSON");
            for (key, value) in fields.as_object().expect("an object") {
                self.state[key] = value.clone();
            }
        }
        self.seen = messages.len();
    }

    pub fn report(&self, house: &mut House) {
        let mut state = self.state.clone();
        state["local_temperature"] = json!(self.reading);
        state["position"] = json!(100 * u8::from(self.is_open()));
        if !self.is_silent {
            house.send(&format!("zigbee2mqtt/{}", self.name), state);
        }
    }
}

impl House {
    /// As [`until`](Self::until), with these valves.
    pub fn play(&mut self, valves: &mut [&mut Valve], minute: impl Into<f64>) {
        let minute = minute.into();
        while self.now < minute {
            for valve in valves.iter_mut() {
                valve.obey(self);
                valve.report(self);
            }
            self.until(minute.min(self.now + 1.0));
        }
        valves.iter_mut().for_each(|it| it.obey(self));
    }
}
