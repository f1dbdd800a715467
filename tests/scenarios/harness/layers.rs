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

/// The plant `boiler` heats `room` and `study` to 20, through the wired valves `room_valve` and
/// `study_valve`. Every time is its default, except that the valves have no minimum times.
pub const BOILER: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room", timeout = "30m" }
    sensors.study = { type = "mqtt", topic = "t/study", timeout = "30m" }
    relays.burner = { type = "gpio", pin = 5 }
    relays.pump = { type = "gpio", pin = 6 }
    relays.room_valve = { type = "gpio", pin = 7, min_on = "0s", min_off = "0s" }
    relays.study_valve = { type = "gpio", pin = 8, min_on = "0s", min_off = "0s" }
    plants.boiler = { heat = "burner", pump = "pump" }
    rooms.room = { sensor = "room", plant = "boiler", valve = "room_valve" }
    rooms.study = { sensor = "study", plant = "boiler", valve = "study_valve" }
"#;

/// The thermometer `out` is outdoors.
pub const OUTDOORS: &str = r#"
    outdoor = "out"
    sensors.out = { type = "mqtt", topic = "t/out", timeout = "30m" }
"#;

/// The room has the presets `eco` and `away`, and is at 21 from 06:30 and at 17 from 22:30.
pub const DAILY: &str = r#"
    schedules.day = [{ at = "06:30", target = 21 }, { at = "22:30", target = 17 }]
    rooms.room = { schedule = "day", presets = { eco = 18, away = 12 } }
"#;
