//! Pieces of house files that many scenarios share.

/// The room `room`, heated to 20 by the wired relay `heater`, which has no minimum times.
pub const ONE_ROOM: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room", timeout = "30m" }
    relays.heater = { type = "gpio", pin = 5, min_on = "0s", min_off = "0s" }
    rooms.room = { sensor = "room", heat = "heater", target = 20 }
"#;

/// A second room, `study`, with a relay and a thermometer of the same name.
pub const STUDY: &str = r#"
    sensors.study = { type = "mqtt", topic = "t/study", timeout = "30m" }
    relays.study = { type = "gpio", pin = 7, min_on = "0s", min_off = "0s" }
    rooms.study = { sensor = "study", heat = "study", target = 20 }
"#;

/// The room can also cool, by the relay `ac`.
pub const COOLING: &str = r#"
    relays.ac = { type = "gpio", pin = 6, min_on = "0s", min_off = "0s" }
    rooms.room.cool = "ac"
"#;

pub const OFF: &str = "rooms.room.mode = 'off'";
pub const COOL: &str = "rooms.room.mode = 'cool'";
pub const HEAT_COOL: &str = "rooms.room.mode = 'heat_cool'";

/// The thermometer `floor` stops the heat at 27.
pub const FLOOR_LIMIT: &str = r#"
    sensors.floor = { type = "mqtt", topic = "t/floor", timeout = "30m" }
    rooms.room.limits = [{ sensor = "floor", max = 27 }]
"#;

/// The heater is on the network, and is not refreshed within a scenario's time.
pub const NETWORK_HEATER: &str = r#"
    [relays.heater]
    type = "mqtt"
    topic = "r/set"
    state_topic = "r/state"
    min_on = "0s"
    min_off = "0s"
    refresh = "1h"
"#;

pub const WIRED_SENSOR: &str = "sensors.room = { type = 'lm75' }";

/// Only a safety stop can end the heater's run within a scenario's time.
pub const LONG_RUN: &str = "relays.heater.min_on = '2h'";
