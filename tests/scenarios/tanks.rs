//! Stored hot water: its sources, its priority, legionella and holidays.

use serde_json::Value;

use crate::harness::*;

pub const IMMERSION: &str = "
    timezone = 'UTC'
    sensors.water = { type = 'mqtt', topic = 't/water', timeout = '30m' }
    relays.immersion = { type = 'gpio', pin = 9, power = 3000 }
    tanks.water = { sensor = 'water', heat = 'immersion' }
";
pub const S_PLAN: &str = "
    sensors.room = { type = 'mqtt', topic = 't/room', timeout = '30m' }
    relays.burner = { type = 'gpio', pin = 5, min_on = '0s', min_off = '0s' }
    relays.coil = { type = 'gpio', pin = 6, min_on = '0s', min_off = '0s' }
    relays.radiators = { type = 'gpio', pin = 7, min_on = '0s', min_off = '0s' }
    plants.boiler = { heat = 'burner', valve_time = '0s', overrun = '0s' }
    rooms.room = { sensor = 'room', plant = 'boiler', valve = 'radiators' }
    tanks.water = { plant = 'boiler', valve = 'coil' }
";
pub const NO_CYCLE: &str = "tanks.water.legionella = false";
pub const TWO_SENSORS: &str = "
    sensors.bottom = { type = 'mqtt', topic = 't/bottom', timeout = '30m' }
    tanks.water.sensor = ['water', 'bottom']
";
const DAY: u32 = 1440;

/// A mixed tank, which the immersion heater warms by a fifth of a kelvin a minute.
pub struct Water {
    pub degrees: f64,
    pub minute: u32,
    pub seen: Vec<f64>,
}

impl Water {
    pub fn at(degrees: f64) -> Self {
        let (minute, seen) = (0, Vec::new());
        Self {
            degrees,
            minute,
            seen,
        }
    }

    pub fn play(&mut self, house: &mut House, until: u32) {
        for minute in (self.minute..until).step_by(5) {
            house.send("t/water", format!("{:.1}", self.degrees));
            house.skip_to(minute + 5);
            let heated = house.minutes_on("immersion", minute, minute + 5);
            self.degrees += 0.2 * heated - (self.degrees - 18.0) / 800.0;
            self.seen.push(self.degrees);
        }
        self.minute = until;
    }

    pub fn hottest(&self) -> f64 {
        self.seen.iter().copied().fold(0.0, f64::max)
    }
}

pub fn state(house: &House) -> Value {
    let last = house.messages("hearth/tanks/water/state").pop();
    serde_json::from_str(&last.expect("a state").payload).expect("JSON")
}

#[test]
fn the_bottom_decides_and_the_top_is_never_taken_past_its_max() {
    let mut house = House::start(&[IMMERSION, TWO_SENSORS]);
    house.feel("water", 58);
    house.feel_at("bottom", &[(0, 51.0), (10, 49.9), (20, 55.0), (30, 20.0)]);
    house.feel_at("water", &[(31, 65.0), (40, 64.0)]);
    house.switched("immersion", [10, 20, 30, 31, 40]);
    assert_eq!(state(&house)["bottom_temperature"], 20);
}

#[test]
fn a_lost_top_stops_the_heat_and_a_lost_bottom_leaves_the_top_in_charge() {
    for (lost, is_heated, code) in [
        ("water", false, "sensor_lost"),
        ("bottom", true, "degraded"),
    ] {
        let mut house = House::start(&[IMMERSION, TWO_SENSORS]);
        house.feel("water", 40);
        house.feel("bottom", 20);
        house.silence(lost);
        house.until(60);
        assert_eq!(house.was_on("immersion", 60.0), is_heated);
        house.problem(code, "tanks.water", &[lost]);
    }
}

#[test]
fn a_tank_that_is_off_is_kept_from_frost_and_a_boost_switches_it_on() {
    let mut house = House::start(&[IMMERSION, NO_CYCLE, "tanks.water.mode = 'off'"]);
    house.feel_at("water", &[(0, 5.0), (10, 4.9), (20, 7.0)]);
    for minute in [30, 40] {
        house.until(minute);
        house.send(
            "hearth/tanks/water/set",
            json!({"target": 55, "for": "20m"}),
        );
    }
    house.until(70);
    house.switched("immersion", [10, 20, 30, 60]);
    assert_eq!(state(&house)["mode"], "off");
}

#[test]
fn rooms_wait_an_hour_at_most_and_then_get_as_long() {
    let mut house = House::start(&[IMMERSION, S_PLAN, NO_CYCLE]);
    for minute in 0..130 {
        house.feel("water", 30.0 + f64::from(minute) / 10.0);
        house.feel("room", 18);
        house.until(minute + 1);
    }
    house.switched("radiators", [60, 120]);
    house.switched("coil", [0]);
    house.never_switched("immersion");
    house.reason_mentions(&["waiting for Boiler, which is heating water, until 15:00"]);
    house.feel("room", 5);
    assert!(house.was_on("radiators", 130.0));
}

#[test]
fn the_heater_helps_a_plant_that_does_not_warm_the_tank() {
    let mut house = House::start(&[IMMERSION, S_PLAN, NO_CYCLE]);
    house.feel_at("water", &[(0, 30.0), (100, 55.0)]);
    house.switched("immersion", [60, 100]);
}

#[test]
fn a_cycle_is_measured_once_a_week_and_remembered() {
    let (mut house, mut water) = (
        House::start(&[IMMERSION, "tanks.water.target = 48"]),
        Water::at(48.0),
    );
    water.play(&mut house, 2 * DAY);
    let first = state(&house)["legionella_at"].clone();
    assert!(first.as_str().unwrap().starts_with("2027-01-12"), "{first}");
    house.power_cut(0);
    water.seen.clear();
    water.play(&mut house, 7 * DAY);
    assert!(water.hottest() < 50.0 && state(&house)["legionella_at"] == first);
    water.play(&mut house, 9 * DAY);
    assert!((60.0..63.0).contains(&water.hottest()) && state(&house)["legionella_at"] != first);
    house.no_problem("legionella");
}

#[test]
fn a_cycle_that_never_gets_there_is_a_problem_a_day_later() {
    let mut house = House::start(&[IMMERSION]);
    for minute in (0..=2 * DAY).step_by(20) {
        house.no_problem("legionella");
        house.skip_to(minute);
        house.send("t/water", 57.0 + f64::from(minute % 60) / 100.0);
    }
    house.skip_to(2 * DAY + 15);
    house.problem("legionella", "tanks.water", &["over a day late", "60 °C"]);
    assert!(state(&house)["legionella_at"].is_null());
}

#[test]
fn only_an_overdue_cycle_goes_ahead_of_the_meters_limit() {
    let meter = "meter = { topic = 'power', limit = 5000, timeout = '30m' }";
    let mut house = House::start(&[IMMERSION, meter]);
    for minute in (0..=2 * DAY + 40).step_by(20) {
        house.skip_to(minute);
        house.send("power", 7000);
        house.send("t/water", 57.0 + f64::from(minute % 60) / 100.0);
    }
    assert_eq!(house.minutes_on("immersion", 0, 2 * DAY), 0.0);
    assert!(house.was_on("immersion", f64::from(2 * DAY + 30)));
}

#[test]
fn a_holiday_switches_it_off_until_it_is_made_safe_for_the_return() {
    let (mut house, mut water) = (House::start(&[IMMERSION]), Water::at(55.0));
    let holiday = json!({"holiday": {"until": house.wall_clock(10 * DAY), "target": 10}});
    house.send("hearth/set", holiday);
    water.play(&mut house, 9 * DAY);
    house.never_switched("immersion");
    house.no_problem("legionella");
    water.play(&mut house, 10 * DAY);
    assert_eq!(house.switchings("immersion")[0], f64::from(10 * DAY - 720));
    assert!(water.degrees > 50.0 && state(&house)["legionella_at"].is_string());
}

#[test]
fn commands_for_every_room_pass_it_by_and_its_own_reach_it() {
    let mut house = House::start(&[IMMERSION, S_PLAN, "rooms.room.presets.away = 12"]);
    house.feel("water", 53);
    for command in [
        r#"{"target": 20}"#,
        r#"{"mode": "off"}"#,
        r#"{"preset": "away"}"#,
        r#"{"shift": -2}"#,
    ] {
        house.send("hearth/set", command);
    }
    assert!(crate::common::has_values(
        &state(&house),
        &json!({"mode": "heat", "target": 55, "holds": []})
    ));
    house.send("hearth/tanks/water/set/target", 70);
    assert_eq!(house.messages("hearth/tanks/water/error").len(), 1);
    house.send("hearth/tanks/water/set", json!({"target": 55, "for": "1h"}));
    assert!(house.was_on("coil", 0.0));
}

#[test]
fn a_boilers_own_circuit_needs_no_valve() {
    let circuit = "
        sensors.room = { type = 'mqtt', topic = 't/room' }
        boilers.gas = { type = 'otgw', device = 'gw' }
        plants.boiler.heat = 'gas'
        rooms.room = { sensor = 'room', plant = 'boiler' }
        tanks.water.plant = 'boiler'
    ";
    let mut house = House::start(&[IMMERSION, circuit, NO_CYCLE]);
    house.feel_at("water", &[(5, 40.0), (12, 55.0)]);
    assert_eq!(house.payloads_since("OTGW/set/gw/hotwater", 5), ["1", "0"]);
    house.never_switched("immersion");
}
