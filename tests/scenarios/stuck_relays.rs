//! Relays that stay on against their commands, and what must then run or stop beside them.

use crate::harness::*;

const TWO_ROOMS: &str = "
sensors.other = { type = 'mqtt', topic = 't/other' }
relays.pump = { type = 'gpio', pin = 20, min_on = '0s', min_off = '0s' }
relays.spare = { type = 'gpio', pin = 21, min_on = '0s', min_off = '0s' }
relays.stuck = { type = 'mqtt', topic = 's/set', state_topic = 's/state', min_on = '0s', min_off = '0s' }
relays.heater = { type = 'gpio', pin = 22, min_on = '0s', min_off = '0s' }
sensors.room = { type = 'mqtt', topic = 't/room' }
rooms.room = { sensor = 'room', target = 21 }
rooms.other = { sensor = 'other', target = 21 }
";

fn house(layout: &str, room: f64, other: f64) -> House {
    let mut house = House::start(&[TWO_ROOMS, layout]);
    house.send("s/state", "OFF");
    house.until(10);
    house.feel("room", room);
    house.feel("other", other);
    house
}

#[test]
fn a_stuck_burner_gets_its_pump_and_another_load_makes_room() {
    let layout = "
        power_limit = 3050
        relays = { stuck.power = 1000, pump.power = 100, heater.power = 2000 }
        plants.boiler = { heat = 'stuck', pump = 'pump' }
        rooms = { room.plant = 'boiler', other.heat = 'heater' }";
    let mut house = house(layout, 22.0, 18.0);
    house.until(20);
    house.send("s/state", "ON");
    house.until(30);
    house.switched("pump", [20]);
    house.switched("heater", [10, 20]);
}

#[test]
fn a_stage_stops_when_its_alone_rival_sticks_on() {
    let layout = "
        rooms.room.heat = ['heater', { relay = 'stuck', gap = 10, alone = true }]
        rooms.other.heat = 'spare'";
    let mut house = house(layout, 19.0, 22.0);
    house.until(20);
    house.send("s/state", "ON");
    house.until(30);
    house.send("s/state", "OFF");
    house.until(40);
    house.switched("heater", [10, 20, 30]);
}

const ZONED: &str = "
plants.boiler = { heat = 'heater', pump = 'pump', valve_time = '1m', overrun = '1m' }
rooms.room = { plant = 'boiler', valve = 'stuck' }
rooms.other = { plant = 'boiler', valve = 'spare' }
";

#[test]
fn a_limit_behind_a_stuck_valve_stops_the_plant() {
    let mut house = house(ZONED, 33.0, 18.0);
    house.until(15);
    house.send("s/state", "ON");
    house.until(20);
    house.feel("room", 35);
    house.until(30);
    house.feel("room", 33.5);
    house.until(40);
    house.switched("heater", [11, 20, 30]);
}

#[test]
fn a_stuck_pump_gets_an_open_valve() {
    let layout = "
        relays.valve = { type = 'gpio', pin = 23, min_on = '0s', min_off = '0s' }
        plants.boiler.pump = 'stuck'
        rooms.room.valve = 'valve'";
    let mut house = House::start(&[TWO_ROOMS, ZONED, layout]);
    house.feel("room", 22);
    house.feel("other", 22);
    house.until(20);
    house.send("s/state", "ON");
    house.until(30);
    house.send("s/state", "OFF");
    house.until(40);
    house.switched("valve", [20, 30]);
}

#[test]
fn a_stuck_cooler_opens_no_hot_room_to_the_heater() {
    let layout = "
        relays.valve = { type = 'gpio', pin = 23, min_on = '0s', min_off = '0s' }
        relays.heater.min_on = '30m'
        plants.boiler.cool = 'stuck'
        rooms.room = { valve = 'valve', mode = 'cool' }";
    let mut house = House::start(&[TWO_ROOMS, ZONED, layout]);
    house.feel("room", 20);
    house.feel_at("other", &[(10, 18.0), (15, 22.0)]);
    house.send("s/state", "ON");
    house.feel_at("room", &[(20, 36.0)]);
    house.until(40);
    house.switched("heater", [11]);
    house.never_switched("valve");
}

/// The relay `stuck` answers "on" every few seconds until this minute.
fn insist(house: &mut House, from: u32, to: u32) {
    for twelfth in from * 12..to * 12 {
        house.until(f64::from(twelfth) / 12.0);
        house.send("s/state", "ON");
    }
}

#[test]
fn a_stuck_fan_does_not_keep_its_heater_off() {
    let layout = "
        relays.stuck.min_off = '5m'
        rooms = { room = { heat = 'heater', fan = 'stuck' }, other.heat = 'spare' }";
    let mut house = house(layout, 22.0, 22.0);
    insist(&mut house, 11, 20);
    house.feel("room", 18);
    insist(&mut house, 20, 22);
    house.shows(json!({ "action": "heating" }));
}

#[test]
fn a_small_stage_stands_in_for_one_that_a_stuck_load_leaves_no_power() {
    let layout = "
        power_limit = 3300
        relays = { stuck.power = 2000, heater.power = 2000, spare.power = 1000 }
        rooms.room.heat = ['heater', { relay = 'spare', after = '9h' }]
        rooms.other.heat = 'stuck'";
    let mut house = house(layout, 22.0, 22.0);
    insist(&mut house, 11, 15);
    house.feel("room", 18);
    insist(&mut house, 15, 30);
    house.never_switched("heater");
    house.switched("spare", [21]);
}

#[test]
fn a_stuck_load_that_has_been_silent_for_an_hour_leaves_the_power_to_others() {
    let layout = "
        power_limit = 3300
        relays = { stuck.power = 2000, heater.power = 2000, spare.power = 1000 }
        rooms.room.heat = ['spare', { relay = 'heater', after = '30m', alone = true }]
        rooms.other.heat = 'stuck'";
    let mut house = house(layout, 22.0, 22.0);
    insist(&mut house, 11, 15);
    house.feel("room", 18);
    house.until(70);
    house.never_switched("heater");
    house.until(80);
    assert!(house.was_on("heater", 80.0));
}

#[test]
fn the_power_of_a_relay_that_has_yet_to_confirm_off_is_kept_for_the_room_that_ranks_first() {
    let layout = "
        power_limit = 4500
        relays = { stuck.power = 2000, spare = { power = 2000, min_on = '10m' }, heater.power = 3000 }
        rooms.room = { heat = 'heater', priority = 1 }
        rooms.other.heat = ['stuck', 'spare']";
    let mut house = house(layout, 22.0, 18.0);
    house.send("s/state", "ON");
    house.until(30);
    house.feel("room", 18);
    house.send("s/state", "OFF");
    house.until(50);
    house.switched("spare", [10, 30]);
    house.switched("heater", [30]);
}
