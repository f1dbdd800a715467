use super::*;

const MILD: Temperature = Temperature::whole_celsius(15);
const START: Start = Start {
    temperature: MILD,
    free_heat: Delta::ZERO,
};
const BOILER: &str = "plants.p = { heat = 'one', valve_time = '5m' }
    rooms.a = { sensor = 'a', plant = 'p', valve = 'two' }
    rooms.b = { sensor = 'b', plant = 'p' }";

/// Sensors `a` and `b`, and relays `one`, `two` and `three`, all at 15 °C indoors and out.
fn building(loads: [&str; 3], rooms: &str) -> Building {
    let [one, two, three] = loads;
    let file = format!(
        "sensors.a = {{ type = 'tmp102', address = 0x48 }}
        sensors.b = {{ type = 'tmp102', address = 0x49 }}
        relays.one = {{ type = 'gpio', pin = 17, load = '{one}' }}
        relays.two = {{ type = 'gpio', pin = 22, load = '{two}' }}
        relays.three = {{ type = 'gpio', pin = 27, load = '{three}' }}
        {rooms}"
    );
    let house = House::parse(&file, "test.toml".as_ref()).unwrap();
    Building::new(&house, Weather::sunless(MILD), |_| START)
}

fn plain_room(load: &str) -> Building {
    building([load; 3], "rooms.a = { sensor = 'a', heat = 'one' }")
}

/// How far room `a` is above 15 °C after so many minutes with these relays on.
fn run(building: &mut Building, minutes: u64, on: &[&str]) -> f64 {
    let time = Duration::from_secs(minutes * 60);
    building.advance(time, |relay| on.contains(&relay.as_str()));
    building.air("a").unwrap() - 15.0
}

#[test]
fn a_room_left_alone_settles_at_the_outdoors_and_higher_in_the_sun() {
    let mut room = plain_room("electric");
    room.weather = Weather::sunless(Temperature::whole_celsius(-5));
    assert!((run(&mut room, 20_000, &[]) + 20.0).abs() < 0.01);
    room.weather.sunshine = 500.0;
    assert!((run(&mut room, 20_000, &[]) + 16.0).abs() < 0.01);
}

#[test]
fn a_radiator_goes_on_warming_after_it_is_switched_off() {
    let mut room = plain_room("radiator");
    let at_switch_off = run(&mut room, 30, &["one"]);
    assert!(run(&mut room, 15, &[]) > at_switch_off + 0.3);
}

#[test]
fn each_load_warms_at_its_own_pace() {
    let rises = ["underfloor", "radiator", "electric", "furnace"]
        .map(|load| run(&mut plain_room(load), 30, &["one"]));
    assert!(rises[0] > 0.0, "{rises:?}");
    assert!(rises.is_sorted_by(|a, b| a + 0.5 < *b), "{rises:?}");
}

#[test]
fn a_plant_heats_a_room_only_once_its_valve_has_opened() {
    let mut house = building(["boiler", "radiator", "radiator"], BOILER);
    assert_eq!(run(&mut house, 30, &["one"]), 0.0);
    assert!(house.air("b").unwrap() > 16.0, "b has no valve to wait for");
    assert_eq!(run(&mut house, 5, &["one", "two"]), 0.0);
    assert!(run(&mut house, 30, &["one", "two"]) > 1.0);
}

#[test]
fn an_open_valve_is_no_heat_by_itself() {
    let mut house = building(["boiler", "radiator", "radiator"], BOILER);
    assert_eq!(run(&mut house, 60, &["two"]), 0.0);
}

#[test]
fn a_valve_says_what_a_boiler_feeds() {
    let rise = |valve| {
        run(
            &mut building(["boiler", valve, valve], BOILER),
            60,
            &["one", "two"],
        )
    };
    assert!(rise("underfloor") * 4.0 < rise("radiator"));
}

#[test]
fn stages_add_up() {
    let staged = "rooms.a = { sensor = 'a', heat = ['one', { relay = 'two', after = '10m' }] }";
    let rise = |on| run(&mut building(["furnace"; 3], staged), 30, on);
    let (first, second) = (rise(&["one"]), rise(&["two"]));
    assert!(first > 1.0 && second > 1.0);
    assert!((rise(&["one", "two"]) - first - second).abs() < 1e-9);
}

#[test]
fn a_heat_pump_follows_its_reversing_valve_and_its_strips_do_not() {
    for (reversing_on, sign) in [("cool", 1.0), ("heat", -1.0)] {
        let heat_pump = format!(
            "[rooms.a]
            sensor = 'a'
            heat = ['one', {{ relay = 'two', after = '30m' }}]
            cool = 'one'
            reversing_valve = 'three'
            reversing_on = '{reversing_on}'"
        );
        let loads = ["compressor", "electric", "accessory"];
        let rise = |on| run(&mut building(loads, &heat_pump), 30, on);
        assert!(rise(&["one"]) * sign > 2.0);
        assert!(rise(&["one", "three"]) * sign < -2.0);
        assert!(rise(&["two", "three"]) > 1.0);
    }
}

#[test]
fn an_open_window_loses_heat_until_it_is_closed() {
    let mut shut = plain_room("radiator");
    shut.weather = Weather::sunless(Temperature::whole_celsius(0));
    let mut aired = shut.clone();
    assert!(aired.set_window("a", true) && !aired.set_window("attic", true));
    let chilled = run(&mut aired, 30, &[]);
    assert!(chilled < run(&mut shut, 30, &[]) - 2.0);
    aired.set_window("a", false);
    assert!(run(&mut aired, 30, &[]) > chilled - 0.5);
}

#[test]
fn a_rooms_sensor_trails_the_air_and_a_limits_sensor_leads_it() {
    let floor = "rooms.a = { sensor = 'a', heat = 'one', limits = [{ sensor = 'b', max = 27 }] }";
    let mut room = building(["underfloor"; 3], floor);
    let air = 15.0 + run(&mut room, 120, &["one"]);
    assert!(room.sensed("a").unwrap() < air);
    assert!(room.sensed("b").unwrap() > air + 3.0);
}

#[test]
fn the_length_of_the_callers_steps_hardly_matters() {
    let (mut once, mut often) = (plain_room("furnace"), plain_room("furnace"));
    often.advance(Duration::ZERO, |_| true);
    for _ in 0..3600 {
        often.advance(Duration::from_secs(1), |_| true);
    }
    assert!((run(&mut once, 60, &["one"]) - run(&mut often, 0, &[])).abs() < 0.05);
}

#[test]
fn a_borrowed_sensor_hangs_in_the_room_that_names_it_first() {
    let rooms = "rooms.a = { sensor = ['a', 'b'], heat = 'one' }
        rooms.b = { sensor = 'b', heat = 'two' }";
    let mut house = building(["electric"; 3], rooms);
    assert!(run(&mut house, 60, &["one"]) > 1.0);
    assert_eq!(house.sensed("b"), Some(15.0));
}
