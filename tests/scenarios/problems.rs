//! The one list of problems.

use crate::{doubtful_relays::heating, harness::*};

const PATIENT: &str = "sensors.room.timeout = '3h'";
const WINDOW: &str = r#"
    contacts.sash = { type = "mqtt", topic = "c/sash", open = "open", closed = "shut" }
    rooms.room.windows = "sash"
"#;

/// The room reports `degrees(hour)` at each of these hours.
fn hourly(house: &mut House, hours: std::ops::RangeInclusive<u32>, degrees: impl Fn(u32) -> f64) {
    for hour in hours {
        house.skip_to(hour * 60);
        house.send("t/room", degrees(hour));
    }
}

#[test]
fn a_healthy_house_has_none_though_frost_and_a_limit_do_their_jobs() {
    let mut house = House::start(&[ONE_ROOM, PATIENT, OFF]);
    hourly(&mut house, 0..=72, |hour| {
        [6.4, 7.2, 36.0][hour as usize % 3]
    });
    assert_eq!(house.payloads_since("hearth/problems", 0), ["[]"]);
}

#[test]
fn a_room_that_waits_for_power_is_cold_and_the_cause_is_named() {
    let short = r#"
        power_limit = 2500
        relays.heater.power = 2000
        relays.study.power = 2000
        rooms.study.priority = 1
    "#;
    let mut house = House::start(&[ONE_ROOM, STUDY, short]);
    house.feel("study", 19);
    house.feel("room", 9);
    house.until(359);
    house.no_problem("cold");
    house.until(360);
    house.alarm("cold");
    house.problem(
        "cold",
        "rooms.room",
        &["is 9 °C and should be 20 °C", "waiting for study"],
    );
    house.feel("room", 17.2);
    house.alarm("cold");
    house.feel("room", 17.5);
    house.no_alarm("cold");
    house.no_problem("cold");
}

#[test]
fn a_room_is_not_cold_until_it_stops_gaining() {
    let mut house = House::start(&[ONE_ROOM, PATIENT]);
    hourly(&mut house, 0..=12, |hour| 8.0 + f64::from(hour) / 4.0);
    house.no_problem("cold");
    hourly(&mut house, 13..=16, |_| 11.0);
    house.problem("cold", "rooms.room", &["heating is on"]);
}

#[test]
fn neither_restarts_nor_a_lost_sensor_hide_a_cold_room() {
    let mut house = House::start(&[ONE_ROOM, PATIENT]);
    hourly(&mut house, 0..=4, |_| 12.0);
    house.power_cut(0);
    house.send("t/room", 12);
    house.skip_to(8 * 60);
    house.problem("cold", "rooms.room", &["was last 12 °C", "sensor is lost"]);
    house.power_cut(0);
    house.send("t/room", 12);
    house.alarm("cold");
}

#[test]
fn a_room_that_is_off_is_cold_after_an_hour_well_under_frost() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, OFF]);
    house.feel("room", 5);
    house.until(59);
    house.no_problem("cold");
    house.until(60);
    house.problem(
        "cold",
        "rooms.room",
        &["frost line of 7 °C", "limit sensor floor"],
    );
    house.problem("frost", "rooms.room", &["no heat"]);
    house.problem("limit", "rooms.room", &["floor is lost"]);
    house.problem("degraded", "rooms.room", &["sensor floor"]);
}

#[test]
fn a_room_that_cooling_cannot_hold_is_hot() {
    let mut house = House::start(&[ONE_ROOM, PATIENT, COOLING, COOL]);
    hourly(&mut house, 0..=6, |_| 30.0);
    house.problem("hot", "rooms.room", &["is 30 °C", "cooling is on"]);
}

#[test]
fn a_room_over_its_limit_is_hot_while_its_heater_may_be_on() {
    let mut house = heating(&[]);
    house.send("r/status", "offline");
    house.feel("room", 36);
    house.problem("hot", "rooms.room", &["35 °C", "heater may still be on"]);
    house.send("r/status", "online");
    house.send("r/state", "OFF");
    house.no_problem("hot");
}

#[test]
fn a_reading_is_stuck_after_two_days() {
    let mut house = House::start(&[ONE_ROOM, PATIENT]);
    hourly(&mut house, 0..=47, |_| 21.3);
    house.no_problem("sensor_stuck");
    hourly(&mut house, 48..=48, |_| 21.3);
    house.problem("sensor_stuck", "rooms.room", &["21.3 °C"]);
    house.feel("room", 21.4);
    house.no_problem("sensor_stuck");
}

#[test]
fn an_open_window_is_a_problem_only_where_it_keeps_the_heat_off() {
    for (degrees, is_a_problem) in [(18, true), (25, false)] {
        let mut house = House::start(&[ONE_ROOM, WINDOW]);
        house.send("c/sash", "open");
        house.feel("room", degrees);
        house.until(175);
        house.no_problem("window_open");
        house.until(185);
        assert_eq!(house.problems().len(), usize::from(is_a_problem));
        assert_eq!(
            house.state()["alarms"] == json!(["window_open"]),
            is_a_problem
        );
    }
}

#[test]
fn a_clock_behind_the_last_save_is_a_problem_until_it_is_set() {
    let mut house = House::start(&[ONE_ROOM]);
    house.cut_power();
    house.step_clock(-600);
    house.boot_after(1);
    house.power_cut(1);
    house.problem("clock", "house", &["2027-01-11 12:00"]);
    house.step_clock(600);
    house.no_problem("clock");
}

#[test]
fn a_saved_time_that_was_itself_wrong_is_dropped_after_a_day() {
    let mut house = House::start(&[ONE_ROOM]);
    house.step_clock(-100 * 24 * 60);
    house.problem("clock", "house", &[]);
    house.skip_to(25 * 60);
    house.no_problem("clock");
}

#[test]
fn the_broker_is_missed_after_ten_minutes_in_a_house_that_uses_it() {
    use hearth::gateway::{Gateway, Question, Restored};

    for (layers, is_missed) in [
        (&[ONE_ROOM][..], true),
        (&[ONE_ROOM, WIRED_SENSOR], false),
        (
            &[ONE_ROOM, WIRED_SENSOR, "mqtt.host = 'broker.example'"],
            true,
        ),
    ] {
        let file = crate::common::house_file(layers);
        let house =
            hearth_config::House::parse(&file, "hearth.toml".as_ref()).expect("a valid house");
        let mut gateway = Gateway::start(house, Restored::Fresh, jiff::Timestamp::UNIX_EPOCH);
        let answers = [9, 10].map(|minute| {
            let now = bdi::Time::from_start(std::time::Duration::from_mins(minute));
            gateway.advance(now);
            let house = gateway.answer(now, &Question::House).expect("an answer");
            house.contains(r#""code":"broker""#)
        });
        assert_eq!(answers, [false, is_missed], "{layers:?}");
    }
}

#[test]
fn across_setbacks_a_room_that_never_warms_is_cold_and_a_slow_one_is_not() {
    let schedule = r#"
        schedules.day = [{ at = "13:00", target = 21 }, { at = "16:00", target = 12 }]
        rooms.room.schedule = "day"
    "#;
    for (gain, is_cold) in [(0.0, true), (0.5, false)] {
        let mut house = House::start(&[ONE_ROOM, PATIENT, schedule]);
        hourly(&mut house, 0..=50, |hour| {
            10.0 + gain * f64::from((hour % 24).min(4))
        });
        assert_eq!(
            house.problems().iter().any(|it| it["code"] == "cold"),
            is_cold
        );
    }
}

#[test]
fn a_heated_room_that_warms_on_past_its_ceiling_is_hot() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel_at("room", &[(0, 18.0), (30, 21.0), (200, 35.0), (230, 36.5)]);
    house.no_problem("hot");
    house.feel("room", 37);
    house.problem("hot", "rooms.room", &["37 °C", "heater is off"]);
}

#[test]
fn a_room_that_is_held_just_short_of_its_target_has_none() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel_at("room", &[(0, 19.0), (30, 19.8), (300, 19.8)]);
    house.alarm("no_effect");
    assert!(house.problems().is_empty());
}

#[test]
fn a_restart_hides_neither_a_freezing_room_nor_a_lost_sensor() {
    let mut house = House::start(&[ONE_ROOM, PATIENT]);
    house.send("t/room", 3);
    house.power_cut(1);
    house.until(61);
    house.problem("cold", "rooms.room", &["was last 3 °C"]);
    house.until(200);
    house.power_cut(1);
    house.send_retained("t/room", 21);
    house.problem("sensor_lost", "rooms.room", &[]);
    house.send("t/room", 21);
    assert!(house.problems().is_empty());
}

#[test]
fn a_limits_probe_that_dies_at_zero_holds_the_heat_and_is_a_problem() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel_at("floor", &[(0, 29.0), (10, 0.0)]);
    house.feel("room", 18);
    house.until(60);
    house.problem("limit", "rooms.room", &["floor is lost"]);
    house.feel("floor", 20);
    house.switched("heater", [60]);
}

#[test]
fn a_tasmota_may_report_its_radio_probes_in_turn() {
    let probe = "sensors.room = { type = 'tasmota', device = 'ble', field = 'ATC11' }";
    let mut house = House::start(&[ONE_ROOM, probe]);
    for name in ["ATC11", "ATC22"] {
        house.send(
            "tele/ble/SENSOR",
            json!({ name: { "Temperature": 17, "RSSI": -70 }, "TempUnit": "C" }),
        );
    }
    house.until(9);
    assert!(house.problems().is_empty());
}
