//! What a gateway that is driven directly answers, and how it replies to commands.

use std::{fs, time::Duration};

use bdi::Time;
use hearth::gateway::{About, Action, Event, Gateway, Question, Restored};
use serde_json::Value;

use crate::common::house_file;
use crate::harness::{BOILER, DAILY, ONE_ROOM, json};

pub struct Rig {
    pub gateway: Gateway,
    pub now: Time,
}

pub fn load(layers: &[&str]) -> hearth_config::House {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name, text: &str| fs::write(folder.path().join(name), text).expect("a file");
    write("hearth.toml", &house_file(layers));
    write(
        "rule.asl",
        "!go. +!go <- +ready; .print(hello); .wait(60000).",
    );
    hearth::load::house(&folder.path().join("hearth.toml")).expect("a valid house")
}

impl Rig {
    /// At this minute after noon on a Monday.
    pub fn start(layers: &[&str], minute: u64) -> Self {
        let noon: jiff::Timestamp = "2027-01-11T12:00:00Z".parse().expect("a time");
        let wall = noon + Duration::from_mins(minute);
        let mut rig = Self {
            gateway: Gateway::start(load(layers), Restored::Fresh, wall),
            now: Time::ZERO,
        };
        rig.handle(Event::Saved {
            revision: 1,
            ok: true,
        });
        rig
    }

    pub fn handle(&mut self, event: Event) -> Vec<Action> {
        self.gateway.handle(self.now, event);
        std::iter::from_fn(|| self.gateway.poll()).collect()
    }

    pub fn feel(&mut self, sensor: &str, payload: impl ToString) {
        self.handle(Event::Message {
            topic: format!("t/{sensor}"),
            payload: payload.to_string().into(),
            retained: false,
        });
    }

    pub fn wait(&mut self, minutes: u64) {
        let end = self.now + Duration::from_mins(minutes);
        while let Some(due) = self.gateway.deadline().filter(|due| *due <= end) {
            self.gateway.advance(due);
        }
        self.now = end;
    }

    pub fn ask(&mut self, question: Question) -> Value {
        let answer = self.gateway.answer(self.now, &question).expect("an answer");
        serde_json::from_str(&answer).expect("JSON")
    }

    fn why(&mut self) -> Value {
        self.ask(Question::Why(About::Room("room".into())))
    }

    fn command(&mut self, room: &str, payload: &str) -> Vec<Action> {
        self.handle(Event::Command {
            ticket: 7,
            room: Some(room.into()),
            payload: payload.into(),
        })
    }
}

#[test]
fn a_command_is_answered_only_once_it_is_stored_and_a_refusal_at_once() {
    let reply = |actions: Vec<Action>| {
        actions.into_iter().find_map(|action| match action {
            Action::Reply { ticket: 7, reply } => Some(reply),
            _ => None,
        })
    };
    let mut rig = Rig::start(&[ONE_ROOM], 0);
    assert_eq!(reply(rig.command("room", r#"{"target": 22}"#)), None);
    let stored = rig.handle(Event::Saved {
        revision: 9,
        ok: true,
    });
    assert!(reply(stored).unwrap().unwrap().contains(r#""target":22"#));
    assert!(
        !reply(rig.command("room", "{"))
            .unwrap()
            .unwrap_err()
            .unknown_room
    );
    assert!(
        reply(rig.command("rom", "{}"))
            .unwrap()
            .unwrap_err()
            .unknown_room
    );
}

#[test]
fn why_gives_the_winner_the_losers_and_the_block_in_the_house_s_units() {
    let layer = "units = 'F'\nsensors.room.unit = 'F'\nrooms.room.target = 68\nrelays.heater.min_off = '10m'";
    let mut rig = Rig::start(&[ONE_ROOM, layer], 0);
    rig.wait(10);
    ["60", "70", "60"]
        .iter()
        .for_each(|it| rig.feel("room", it));
    let why = rig.why();
    let desires = why["desires"].as_array().unwrap();
    for (name, goal, status) in [
        ("warmth", Some("reach 68 °F"), "won"),
        ("rest", Some("leave the room as it is"), "lost"),
        ("frost", None, "inactive"),
    ] {
        let desire = json!({ "name": name, "goal": goal, "status": status });
        assert!(desires.contains(&desire), "{why:#}");
    }
    assert_eq!(why["blocked"]["until"], "2027-01-11T12:20:00+00:00");
    let by = why["blocked"]["by"].as_str().unwrap();
    assert!(by.ends_with(" rests"), "the time is said once: {by}");
    assert_eq!(why["beliefs"][0], "indoors 60 °F");
    assert_eq!(why["switchings"][0]["reason"], "60 °F is below 68 °F");
    assert_eq!(why["switchings"][1]["on"], false);
}

#[test]
fn the_trace_is_bounded_and_runs_only_for_a_while_after_a_question() {
    let mut rig = Rig::start(&[ONE_ROOM], 0);
    rig.feel("room", 18);
    assert_eq!(rig.why()["trace"], json!([]));
    (0..200).for_each(|step| rig.feel("room", 18 + step % 2 * 4));
    let why = rig.why();
    assert!((50..=100).contains(&why["trace"].as_array().unwrap().len()));
    assert!(why["trace"].to_string().contains("believes: indoors 22 °C"));
    assert_eq!(why["switchings"].as_array().unwrap().len(), 20);
    rig.wait(16);
    rig.feel("room", 17);
    assert_eq!(rig.why()["trace"], why["trace"]);
}

#[test]
fn a_plant_says_who_calls_and_its_rooms_show_its_switchings() {
    let mut rig = Rig::start(&[BOILER], 0);
    rig.feel("room", 15);
    rig.wait(20);
    let why = rig.ask(Question::Why(About::Plant("boiler".into())));
    assert!(
        why["beliefs"]
            .to_string()
            .contains("room calls for heating")
    );
    assert_eq!(
        why["intentions"][0]["goals"][0],
        "serve the calls for heating"
    );
    assert!(rig.why()["switchings"].to_string().contains("burner"));
}

#[test]
fn a_plant_tells_its_habits_and_when_its_stages_are_out_of_reach() {
    let remote = "relays.far = { type = 'mqtt', topic = 'r/far' }\nplants.boiler.heat = 'far'";
    let beliefs = |layers: &[&str]| {
        let why = Rig::start(layers, 0).ask(Question::Why(About::Plant("boiler".into())));
        why["beliefs"].to_string()
    };
    let (wired, with_no_broker) = (beliefs(&[BOILER]), beliefs(&[BOILER, remote]));
    let cut_off = "no working stage for heating";
    assert!(wired.contains("a valve takes 180 seconds"), "{wired}");
    assert!(!wired.contains(cut_off), "{wired}");
    assert!(with_no_broker.contains(cut_off), "{with_no_broker}");
}

#[test]
fn an_adaptive_room_tells_its_season() {
    let mut rig = Rig::start(&[ONE_ROOM, "rooms.room.control = 'adaptive'"], 0);
    rig.feel("room", 15);
    let beliefs = rig.why()["beliefs"].to_string();
    assert!(beliefs.contains("the season for heating"), "{beliefs}");
}

#[test]
fn a_rule_shows_its_beliefs_its_plan_and_what_it_printed() {
    let mut rig = Rig::start(&[ONE_ROOM, "agents.rule.file = 'rule.asl'"], 0);
    let why = rig.ask(Question::Why(About::Rule("rule".into())));
    assert_eq!(why["reason"], "hello");
    assert!(why["beliefs"].to_string().contains("ready"));
    assert_eq!(
        why["intentions"][0]["wakes_at"],
        "2027-01-11T12:01:00+00:00"
    );
}

#[test]
fn the_schedule_begins_on_monday() {
    let room = "room".into();
    let steps = &Rig::start(&[ONE_ROOM, DAILY], 0).ask(Question::Schedule { room })["steps"];
    let first = json!({ "day": "mon", "at": "06:30", "heat": 21, "cool": null, "preset": null, "target": 21 });
    assert_eq!((&steps[0], &steps[13]["day"]), (&first, &json!("sun")));
}

#[test]
fn metrics_count_runs_and_junk_and_escape_names() {
    let mut rig = Rig::start(&[ONE_ROOM, r#"rooms.room.name = 'a"b\c'"#], 0);
    rig.feel("room", 18);
    rig.feel("room", "junk");
    rig.command("room", "{");
    rig.wait(5);
    let text = rig.gateway.answer(rig.now, &Question::Metrics).unwrap();
    for line in [
        r#"hearth_room_info{room="room",name="a\"b\\c"} 1"#,
        r#"hearth_room_temperature_celsius{room="room"} 18"#,
        r#"hearth_relay_starts_total{relay="heater"} 1"#,
        r#"hearth_relay_on_seconds_total{relay="heater"} 300"#,
        r#"hearth_payloads_dropped_total{kind="sensor",device="room"} 1"#,
        "hearth_commands_refused_total 1",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in {text}");
    }
}

#[test]
fn metrics_count_and_name_the_problems() {
    let mut rig = Rig::start(&[ONE_ROOM], 0);
    let problems = |rig: &mut Rig| {
        let text = rig.gateway.answer(rig.now, &Question::Metrics).unwrap();
        let lines = text.lines().filter(|it| it.starts_with("hearth_problem"));
        Vec::from_iter(lines.map(String::from))
    };
    assert_eq!(problems(&mut rig), ["hearth_problems 0"]);
    rig.gateway.refuse_house_file(rig.now, "It is blank.");
    let named = r#"hearth_problem{code="house_file",subject="house"} 1"#;
    assert_eq!(problems(&mut rig), [named, "hearth_problems 1"]);
}
