//! The example houses are valid, and are what their first lines say.

use std::time::Duration;

use hearth_config::{Combine, Direction, House, Load, Mode, NetworkRelay, Output, Units};

use crate::{FLAT, celsius, house};

const ONE_ROOM: &str = include_str!("../../examples/one-room.toml");
const BOILER: &str = include_str!("../../examples/boiler-zones.toml");
const FURNACE: &str = include_str!("../../examples/furnace-dampers.toml");
const HEAT_PUMP: &str = include_str!("../../examples/heat-pump.toml");
const SHELLYS: &str = include_str!("../../examples/shelly-heaters.toml");
const FLOOR: &str = include_str!("../../examples/bathroom-floor.toml");
const CABIN: &str = include_str!("../../examples/cabin.toml");
pub const EXAMPLES: [&str; 8] = [
    FLAT, ONE_ROOM, BOILER, FURNACE, HEAT_PUMP, SHELLYS, FLOOR, CABIN,
];

/// Network sensors are the only thing that an example may be advised on.
fn exemplary(text: &str) -> House {
    let house = house(text);
    let mut advice = house.advice();
    advice.retain(|line| !line.contains("network sensor"));
    assert_eq!(advice, [""; 0]);
    house
}

#[test]
fn one_room_heats_to_21() {
    let room = &exemplary(ONE_ROOM).rooms["study"];
    assert_eq!((room.mode, room.target), (Mode::Heat, celsius(21.0)));
}

#[test]
fn the_boiler_feeds_six_valves() {
    let house = exemplary(BOILER);
    let zones = house
        .rooms
        .values()
        .filter(|room| room.plant.is_some() && room.valve.is_some());
    assert_eq!(zones.count(), 6);
    assert_eq!(house.relays["boiler"].load, Load::Boiler);
    assert_eq!(house.rooms["nursery"].schedule, None);
    assert_eq!(house.rooms["bathroom"].presets.len(), 3);
}

#[test]
fn the_furnace_has_two_stages_and_three_dampers_in_fahrenheit() {
    let house = exemplary(FURNACE);
    let air = &house.plants["air"];
    let gap = air.equipment.stages.heat[1].gap.unwrap();
    assert_eq!(Units::Fahrenheit.degrees(gap), 3.0);
    assert_eq!(
        air.equipment.stages.cool[0].outdoor_min,
        Units::Fahrenheit.temperature(55.0)
    );
    assert!(air.idle_open);
    let modes: Vec<_> = house.rooms.values().map(|room| room.mode).collect();
    assert_eq!(modes, [Mode::HeatCool, Mode::HeatCool, Mode::Heat]);
}

#[test]
fn the_heat_pump_reverses_and_has_emergency_heat() {
    let house = exemplary(HEAT_PUMP);
    let equipment = &house.rooms["house"].equipment;
    assert!(equipment.has_backup());
    assert_eq!(equipment.reversing.as_ref().unwrap().on, Direction::Cool);
    assert_eq!(house.relays["compressor"].min_off, Duration::from_mins(5));
}

#[test]
fn the_five_shellys_have_leases_and_more_power_than_their_limit() {
    let house = exemplary(SHELLYS);
    assert_eq!((house.power_limit, house.relays.len()), (Some(6000), 5));
    assert_eq!(house.relays.values().map(|it| it.power).sum::<u32>(), 8000);
    for relay in house.relays.values() {
        assert!(matches!(
            relay.output,
            Output::Network(NetworkRelay { lease: Some(_), .. })
        ));
    }
}

#[test]
fn the_bathroom_floor_has_a_limit() {
    let limit = &exemplary(FLOOR).rooms["bathroom"].limits[0];
    assert_eq!(
        (limit.sensor.as_str(), limit.max),
        ("floor", Some(celsius(27.0)))
    );
}

#[test]
fn the_cabin_is_off_but_kept_from_frost() {
    let room = &exemplary(CABIN).rooms["cabin"];
    assert_eq!(
        (room.mode, room.frost, room.combine),
        (Mode::Off, Some(celsius(6.0)), Combine::Min)
    );
}
