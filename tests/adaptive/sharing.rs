//! Adaptive rooms that share a boiler or a supply.

use crate::{home::*, room::Room};

const ROOMS: [(&str, f64); 4] = [("a", 2200.0), ("b", 3000.0), ("c", 3800.0), ("d", 2600.0)];
const HOURS: f64 = 24.0;

/// Each room has a relay of its own name, with `relay_keys`, in the `job` given.
fn house(top: &str, relay_keys: &str, job: &str, burner: Option<&'static str>) -> Home {
    let mut file = format!(
        "timezone = 'UTC'\noutdoor = 'out'\nmqtt.discovery = false
         sensors.out = {{ type = 'mqtt', topic = 't/out' }}\n{top}\n"
    );
    let mut rooms = Vec::new();
    for ((id, watts), pin) in ROOMS.into_iter().zip(10..) {
        file += &format!(
            "sensors.{id} = {{ type = 'mqtt', topic = 't/{id}' }}
             relays.{id} = {{ type = 'gpio', pin = {pin}, {relay_keys} }}
             rooms.{id} = {{ sensor = '{id}', {job} = '{id}', target = 21, control = 'adaptive' }}\n"
        );
        let mut room = Room::new(id, &[(id, watts)], 21.0, WINTER);
        room.burner = burner;
        rooms.push(room);
    }
    let mut home = Home::new(&file, rooms, WINTER);
    home.until(HOURS);
    home
}

fn on_one_boiler(load: &str) -> Home {
    let top = format!(
        "relays.burner = {{ type = 'gpio', pin = 5, load = '{load}' }}
         plants.boiler = {{ heat = 'burner' }}"
    );
    house(
        &top,
        "load = 'radiator'",
        "plant = 'boiler', valve",
        Some("burner"),
    )
}

/// How often a burner would start that ran whenever any room's relay was on.
fn starts_of_any(home: &Home) -> usize {
    let is_on = |id, at: f64| home.edges(id).partition_point(|&edge| edge < at) % 2 == 1;
    let starts = ROOMS
        .iter()
        .flat_map(|(id, _)| home.edges(id).iter().step_by(2));
    starts
        .filter(|&&at| !ROOMS.iter().any(|(id, _)| is_on(id, at)))
        .count()
}

#[test]
fn rooms_on_one_boiler_line_their_pulses_up() {
    let (shared, alone) = (
        on_one_boiler("boiler"),
        house("", "load = 'radiator'", "heat", None),
    );
    let starts = shared.starts("burner", 0.0..HOURS) as f64;
    at_most("starts an hour", starts / HOURS, 6.0);
    at_most(
        "starts over those alone",
        starts / starts_of_any(&alone) as f64,
        0.6,
    );
    at_most("error", shared.error(21.0, 12.0..HOURS), 0.25);
}

#[test]
fn a_plant_that_may_start_less_often_than_its_valves_keeps_to_that() {
    let home = on_one_boiler("underfloor");
    at_most(
        "starts an hour",
        home.starts("burner", 0.0..HOURS) as f64 / HOURS,
        1.0,
    );
    assert!(home.said(
        "waiting for Boiler, which is spacing out its starts",
        0.0..HOURS
    ));
    at_most("error", home.error(21.0, 12.0..HOURS), 0.4);
}

#[test]
fn rooms_under_a_power_limit_are_all_held() {
    let home = house(
        "power_limit = 4000",
        "load = 'electric', power = 2000",
        "heat",
        None,
    );
    let is_on = |id, at: f64| home.edges(id).partition_point(|&edge| edge <= at) % 2 == 1;
    for &at in ROOMS.iter().flat_map(|(id, _)| home.edges(id)) {
        assert!(ROOMS.iter().filter(|(id, _)| is_on(id, at)).count() <= 2);
    }
    at_most("error", home.error(21.0, 12.0..HOURS), 0.2);
    for (id, _) in ROOMS {
        at_most(
            "starts an hour",
            home.starts(id, 0.0..HOURS) as f64 / HOURS,
            6.0,
        );
    }
}
