//! Holds, schedule edits and usage, on a running daemon.

use std::fs;

use crate::harness::*;

const WEEK: &str = "schedules.week = [{ at = '00:00', target = 20 }]\nrooms.hall.schedule = 'week'";

#[test]
fn an_edited_schedule_reaches_mqtt_and_outlasts_a_kill() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL, PAGE, WEEK]);
    for (id, steps, status) in [
        ("weak", "null", 404),
        ("week", r#"[{"at": "7", "target": 17}]"#, 400),
        ("week", r#"[{"at": "00:00", "target": 17}]"#, 200),
    ] {
        let answer = (daemon.page()).post(&format!("/api/schedules/{id}/set"), steps);
        assert_eq!(answer.status, status, "{}", answer.body);
    }
    home.sees("hall", json!({ "target": 17 }));
    daemon.end_with("KILL");
    home.hears("hearth/status", "offline");
    daemon.restart();
    let schedule = daemon.page().get("/api/rooms/hall/schedule").json();
    assert_eq!(
        (&schedule["edited"], &schedule["rooms"]),
        (&json!(true), &json!(["hall"]))
    );
    home.hears("hearth/status", "online");
    home.publish("hearth/schedules/week/set", "null");
    eventually("the file's schedule", || {
        daemon.page().get("/api/house").json()["rooms"][0]["target"] == 20
    });
}

#[test]
fn each_hold_names_its_sender_and_the_command_line_can_end_one() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL, PAGE, WEEK]);
    assert!(
        daemon
            .command("set all holiday 10 --until 2099-01-01")
            .status
            .success()
    );
    daemon
        .page()
        .post("/api/rooms/hall/set", r#"{"target": 23, "for": "1h"}"#);
    let status = String::from_utf8(daemon.command("status").stdout).unwrap();
    assert!(
        status.contains("hold 2: boost, target 23, by page, until"),
        "{status}"
    );
    assert!(
        status.contains("hold 1: holiday, target 10, by command line"),
        "{status}"
    );
    assert!(daemon.command("set hall end 2").status.success());
    home.sees("hall", json!({ "target": 10 }));
}

#[test]
fn days_of_usage_and_switchings_outlast_a_restart_and_a_ruined_file_stops_nothing() {
    let broker = Broker::start();
    let (_home, mut daemon) = heating_hall(broker.port, &[HALL, PAGE]);
    daemon.end_with("TERM");
    let file = daemon.folder().join("state/usage.json");
    let day = r#"{"format":1,"data":{"rooms.hall":{"2020-01-05":[5400.0,0.0]}}}"#;
    fs::write(&file, day).unwrap();
    for _ in 0..2 {
        daemon.restart();
        let page = daemon.page();
        let expected = json!({ "date": "2020-01-05", "hours": 1.5, "kwh": null, "cost": null });
        assert_eq!(
            page.get("/api/usage").json()["meters"][0]["days"][0],
            expected
        );
        assert_eq!(
            page.get("/api/rooms/hall/why").json()["switchings"][0]["on"],
            true
        );
        daemon.end_with("TERM");
    }
    fs::write(&file, &day[..20]).unwrap();
    daemon.restart();
    assert_eq!(daemon.page().get("/api/usage").status, 200);
    assert_eq!(
        fs::read_to_string(file.with_extension("json.ruined")).unwrap(),
        day[..20]
    );
}
