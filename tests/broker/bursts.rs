//! More commands at once than the daemon can obey at once.

use crate::harness::*;

const FLOOR: &str = "
    sensors.floor = { type = 'mqtt', topic = 't/floor' }
    rooms.hall.limits = [{ sensor = 'floor', max = 28 }]
";

#[test]
#[ignore = "needs Mosquitto"]
fn a_limit_does_not_wait_behind_ten_thousand_commands() {
    let broker = Mosquitto::start();
    let home = Home::connect(broker.port);
    home.retain("t/floor", "22");
    let daemon = Daemon::start(broker.port, &[HALL, FLOOR]);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");

    // The daemon is paused with SIGSTOP, so it finds every command in its socket at once. The last
    // command has an answer.
    daemon.signal("STOP");
    for _ in 0..5000 {
        home.flood("hearth/set/target", "21", 1);
        home.flood("hearth/set/target", "22", 1);
    }
    home.flood("hearth/set/target", "junk", 1);
    home.publish("t/floor", "30");
    daemon.signal("CONT");

    eventually("the last command's answer", || {
        !home.heard("hearth/error").is_empty()
    });
    home.hears("r/hall", "OFF");
    let topics = home.topics();
    let last = |wanted| topics.iter().rposition(|topic| topic == wanted);
    assert!(last("r/hall") < last("hearth/error"));
    home.sees("hall", json!({ "target": 22 }));
}

#[test]
#[ignore = "needs Mosquitto"]
fn an_exit_amid_a_burst_loses_no_command() {
    const ROOMS: usize = 300;
    let broker = Mosquitto::start();
    let room = |n| HALL.replace("hall", &format!("room{n}"));
    let rooms = Vec::from_iter((0..ROOMS).map(room));
    let home = Home::connect(broker.port);
    let layers = Vec::from_iter(rooms.iter().map(String::as_str));
    let mut daemon = Daemon::start(broker.port, &layers);
    home.hears("hearth/status", "online");
    let last = format!("room{}", ROOMS - 1);
    home.publish(&format!("t/{last}"), "21");
    home.sees(&last, json!({ "temperature": 21 }));

    // Each room gets one command, so a lost one cannot hide behind a later one.
    daemon.signal("STOP");
    for n in 0..ROOMS {
        home.publish(&format!("hearth/rooms/room{n}/set/target"), "23");
    }
    daemon.signal("CONT");
    daemon.logs("room20: set");
    assert!(daemon.end_with("TERM").success());
    home.hears("hearth/status", "offline");
    home.hears(&format!("r/{last}"), "OFF");

    let home = Home::connect(broker.port);
    daemon.restart();
    home.hears("hearth/status", "online");
    for n in 0..ROOMS {
        home.sees(&format!("room{n}"), json!({ "target": 23 }));
    }
}
