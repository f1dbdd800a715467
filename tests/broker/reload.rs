//! SIGHUP.

use crate::harness::*;

const STUDY: &str = r#"
    sensors.study = { type = "mqtt", topic = "t/study" }
    relays.study = { type = "mqtt", topic = "r/study", min_on = "0s", min_off = "0s" }
    rooms.study = { sensor = "study", heat = "study" }
"#;

#[test]
fn an_unchanged_relay_does_not_click_and_its_reading_is_remembered() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    // Inside the hysteresis band, the heater stays on only if the reload kept the run.
    home.publish("t/hall", "19.8");
    home.sees("hall", json!({ "temperature": 19.8 }));
    daemon.reload(&[HALL, "rooms.hall.target = 20.1"]);
    home.sees(
        "hall",
        json!({ "target": 20.1, "temperature": 19.8, "action": "heating" }),
    );
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
    assert_eq!(home.changes("hearth/status"), ["online"]);
}

#[test]
fn a_reload_does_not_shorten_a_minimum_run() {
    let broker = Broker::start();
    let long_run = "relays.hall.min_on = '1h'";
    let (home, daemon) = heating_hall(broker.port, &[HALL, long_run]);
    daemon.reload(&[HALL, long_run, "rooms.hall.target = 15"]);
    home.sees("hall", json!({ "target": 15, "action": "heating" }));
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
fn a_removed_relay_is_commanded_off() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL, STUDY]);
    daemon.reload(&[STUDY]);
    home.hears("r/hall", "OFF");
}

#[test]
fn a_relay_that_moved_is_commanded_off_at_its_old_topic() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&[HALL, "relays.hall.topic = 'r/new'"]);
    home.hears("r/hall", "OFF");
    home.hears("r/new", "ON");
}

#[test]
fn an_added_room_works() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    home.retain("t/study", "17");
    daemon.reload(&[HALL, STUDY]);
    home.hears("r/study", "ON");
    home.publish("hearth/rooms/study/set/mode", "off");
    home.hears("r/study", "OFF");
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
fn a_bad_file_leaves_the_running_one_in_force() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&[HALL, "rooms.hall = { target = 10, tolernace = 1 }"]);
    daemon.logs("tolernace");
    home.publish("t/hall", "18");
    home.sees(
        "hall",
        json!({ "target": 20, "temperature": 18, "action": "heating" }),
    );
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
fn renaming_a_room_does_not_skip_the_changeover() {
    let broker = Broker::start();
    let both_ways = r#"
        relays.ac = { type = "mqtt", topic = "r/ac", min_on = "0s", min_off = "0s" }
        rooms.hall = { cool = "ac", changeover = "1h" }
    "#;
    let (home, daemon) = heating_hall(broker.port, &[HALL, both_ways]);
    let cooling = "rooms.hall = { mode = 'cool', target = 10 }";
    let renamed = [HALL, both_ways, cooling].map(|it| it.replace("rooms.hall", "rooms.lobby"));
    daemon.reload(&renamed.each_ref().map(String::as_str));
    home.hears("r/hall", "OFF");
    home.publish("t/hall", "18");
    home.sees("lobby", json!({ "temperature": 18, "action": "idle" }));
    assert_eq!(home.changes("r/ac"), ["OFF"]);
}

#[test]
fn renaming_a_sensor_or_adding_report_topics_does_not_click_the_relay() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let renamed = HALL.replace("sensors.hall", "sensors.wall");
    let reports = r#"
        sensors.wall.availability_topic = "t/status"
        relays.hall = { state_topic = "r/state", availability_topic = "r/status" }
        rooms.hall = { sensor = "wall", target = 21 }
    "#;
    daemon.reload(&[&renamed, reports]);
    home.sees(
        "hall",
        json!({ "target": 21, "temperature": 17, "action": "heating" }),
    );
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
fn a_start_on_a_broken_file_heats_by_the_last_house_until_a_good_reload() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&["rooms.hall.tolernace = 1"]);
    daemon.logs("not reloaded");
    daemon.kill_once_recorded("r/hall");
    home.hears("hearth/status", "offline");

    daemon.restart();
    daemon.logs("starts on the last house");
    home.hears("r/hall", "OFF");
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");

    daemon.reload(&[HALL, "relays.hall.topic = 'r/new'"]);
    home.hears("r/new", "ON");
    daemon.kill_once_recorded("r/new");
}
