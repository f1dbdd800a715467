//! `hearth status`, `why` and `set`. In all of these the page is off.

use std::{net::TcpListener, process::Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::hearth;
use crate::harness::*;

#[track_caller]
fn says(output: Output, code: i32, phrases: &[&str]) {
    let text = [output.stdout, output.stderr].map(|it| String::from_utf8(it).expect("UTF-8"));
    assert_eq!(output.status.code(), Some(code), "{text:?}");
    let text = &text[usize::from(code != 0)];
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in\n{text}");
    }
}

fn json_of(output: Output) -> Value {
    serde_json::from_slice(&output.stdout).expect("JSON")
}

fn answering(port: u16, more: &str) -> Daemon {
    let daemon = Daemon::start(port, &[HALL, more]);
    eventually("an answer", || daemon.command("status").status.success());
    daemon
}

#[test]
fn status_and_why_tell_what_a_room_does() {
    let broker = Broker::start();
    let slow = "relays.hall.min_on = '1h'\nrooms.hall.name = 'Foyer'";
    let (home, daemon) = heating_hall(broker.port, &[HALL, slow]);
    says(
        daemon.command("status"),
        0,
        &["hall  17.0 °C  heating  heat to 20 °C"],
    );
    says(
        daemon.command("why foyer"),
        0,
        &["Won", "Recent switchings", "hall on"],
    );
    assert_eq!(
        json_of(daemon.command("status --json"))["rooms"][0]["id"],
        "hall"
    );
    assert_eq!(
        json_of(daemon.command("status hall --json"))["temperature"],
        17
    );
    assert_eq!(
        json_of(daemon.command("why hall --json"))["switchings"][0]["on"],
        true
    );

    home.publish("t/hall", "25");
    home.sees("hall", json!({ "temperature": 25 }));
    says(daemon.command("why hall"), 0, &["Blocked", "until"]);
}

#[test]
fn set_changes_a_room_as_mqtt_would() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL, "rooms.hall.presets.eco = 12"]);
    says(
        daemon.command("set hall target 23 --for 1h"),
        0,
        &["heat to 23 °C, until"],
    );
    home.sees("hall", json!({ "target": 23 }));
    says(daemon.command("set all eco"), 0, &["heat to 12 °C, eco"]);
    home.hears("r/hall", "OFF");
    assert_eq!(
        json_of(daemon.command("set hall mode=off --json"))["mode"],
        "off"
    );
}

#[test]
fn a_refusal_exits_with_1_and_the_cause() {
    let daemon = answering(Broker::start().port, "");
    for (line, cause) in [
        ("set hall 99", "32"),
        ("set hall 70 F", "°C"),
        ("set hall 21 --for soon", "soon"),
        ("set hal 21", "did you mean `hall`"),
        ("set all cool", "hall refused"),
        ("why attic", "the rooms are hall"),
    ] {
        says(daemon.command(line), 1, &[cause]);
    }
    says(daemon.command("status"), 0, &["heat to 20 °C"]);
}

#[test]
fn they_need_neither_a_broker_nor_a_valid_house_file() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let daemon = answering(silent.local_addr().unwrap().port(), "");
    daemon.reload(&["nonsense = 1"]);
    daemon.logs("not reloaded");
    says(daemon.command("set hall 21"), 0, &["heat to 21 °C"]);
    says(daemon.command("status"), 0, &["not connected to a broker"]);
}

#[test]
fn a_setting_survives_a_kill_and_with_no_daemon_they_say_so() {
    let mut daemon = answering(Broker::start().port, "");
    says(daemon.command("set hall 22,5"), 0, &[]);
    daemon.end_with("KILL");
    for line in ["status", "status --json", "why hall", "set hall 21"] {
        says(daemon.command(line), 1, &["Hearth is not running"]);
    }
    daemon.restart();
    eventually("an answer", || daemon.command("status").status.success());
    says(daemon.command("status"), 0, &["heat to 22.5 °C"]);
}

#[test]
fn they_find_the_daemon_by_its_house_file_its_state_folder_or_both() {
    let daemon = answering(Broker::start().port, "");
    let run = |line: &str, variable: &str| {
        let mut words = line.split(' ');
        let mut command = hearth(words.next().unwrap());
        command.args(words).env("STATE_DIRECTORY", variable);
        command.current_dir(daemon.folder()).output().unwrap()
    };
    for flags in [
        "--config hearth.toml",
        "--state state",
        "--state ./state/../state/",
        "--config hearth.toml --state state",
    ] {
        for line in ["status --json", "why hall", "set hall 21"] {
            says(run(&format!("{line} {flags}"), "other"), 0, &["hall"]);
        }
    }
    says(run("status", "state"), 0, &["heat to 21 °C"]);
    let another = run("set hall 9 --config hearth.toml --state other", "state");
    says(another, 1, &["no daemon has other as its state folder"]);
}

#[test]
fn they_reach_the_demo_and_its_plant() {
    let own = TempDir::new().unwrap();
    let command = |name, args: &[&str]| {
        let mut command = hearth(name);
        command.env("TMPDIR", own.path()).args(args);
        command
    };
    let why = || command("why", &["boiler", "--demo"]).output().unwrap();
    says(why(), 1, &["the demo is not running"]);
    let _demo = Process::spawn(command("demo", &["--port", "0", "--web-port", "0"]));
    eventually("an answer", || why().status.success());
    says(why(), 0, &["boiler: "]);
}

#[test]
fn status_lists_a_problem_until_it_is_mended() {
    let broker = Broker::start();
    let daemon = answering(broker.port, "");
    let rule = daemon.folder().join("warm.asl");
    let shows = |program: &str, words: &str| {
        std::fs::write(&rule, program).unwrap();
        daemon.reload(&[HALL, "agents.warm.file = 'warm.asl'"]);
        eventually(words, || {
            String::from_utf8_lossy(&daemon.command("status").stdout).contains(words)
        });
    };
    shows("!go. +!go <- set_target(hall, 90).", "1 problem");
    let expected = [
        "PROBLEM rule, agents.warm, since",
        "Rule warm is failing",
        "90",
    ];
    says(daemon.command("status"), 0, &expected);
    shows("!go. +!go <- set_target(hall, 21).", "no problems");
}
