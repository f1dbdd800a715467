//! Rules in a gateway that is driven directly, where its log, its saves and its wake-ups can be seen.

use std::{fs, time::Duration};

use bdi::Time;
use hearth::gateway::{About, Action, Event, Gateway, Question, Restored};
use serde_json::Value;
use tempfile::TempDir;

use crate::common::house_file;
use crate::harness::{ONE_ROOM, json};

const HOUR: u64 = 3600;

pub struct Rig {
    gateway: Gateway,
    now: Time,
    actions: Vec<Action>,
    wakings: usize,
}

/// Each rule perceives the topic `x` as `x(_)`.
fn load(programs: &[(&str, &str)]) -> hearth_config::House {
    let folder = TempDir::new().expect("a temporary folder");
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text);
    let table = |(id, program): &(&str, &str)| {
        write(&format!("{id}.asl"), program).expect("the rule is written");
        format!("agents.{id} = {{ file = '{id}.asl', topics.x = 'x' }}\n")
    };
    let agents: String = programs.iter().map(table).collect();
    write("hearth.toml", &house_file(&[ONE_ROOM, &agents])).expect("the file is written");
    hearth::load::house(&folder.path().join("hearth.toml")).expect("a valid house")
}

impl Rig {
    pub fn why(&mut self, rule: &str) -> Value {
        let question = Question::Why(About::Rule(rule.into()));
        let answer = self.gateway.answer(self.now, &question).expect("a rule");
        serde_json::from_str(&answer).expect("JSON")
    }

    pub fn start(programs: &[(&str, &str)]) -> Self {
        let noon = "2027-01-11T12:00:00Z".parse().expect("a time");
        let mut rig = Self {
            gateway: Gateway::start(load(programs), Restored::Fresh, noon),
            now: Time::ZERO,
            actions: Vec::new(),
            wakings: 0,
        };
        rig.handle(Event::Connected(true));
        rig
    }

    fn handle(&mut self, event: Event) {
        self.gateway.handle(self.now, event);
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(action) = self.gateway.poll() {
            if let Action::Save { revision, .. } = action {
                let saved = Event::Saved { revision, ok: true };
                self.gateway.handle(self.now, saved);
            }
            self.actions.push(action);
        }
    }

    pub fn send(&mut self, topic: &str, payload: impl ToString) {
        self.handle(Event::Message {
            topic: topic.into(),
            payload: payload.to_string().into(),
            retained: false,
        });
    }

    fn until(&mut self, second: u64) {
        let end = Time::from_start(Duration::from_secs(second));
        while let Some(due) = self.gateway.deadline().filter(|due| *due <= end) {
            self.now = self.now.max(due);
            self.wakings += 1;
            self.gateway.advance(self.now);
            self.collect();
        }
        self.now = end;
    }

    fn count(&self, kind: impl Fn(&Action) -> bool) -> usize {
        self.actions.iter().filter(|action| kind(action)).count()
    }

    fn logged(&self, words: &str) -> Vec<&str> {
        let lines = self.actions.iter().filter_map(|action| match action {
            Action::Log(entry) => Some(entry.text.as_str()),
            _ => None,
        });
        lines.filter(|line| line.contains(words)).collect()
    }
}

#[test]
fn no_runaway_holds_up_the_heat_or_floods_the_broker_the_log_or_the_disk() {
    let rally = |other| format!("!hit. +!hit <- .send({other}, achieve, hit).");
    let (ping, pong) = (rally("b"), rally("a"));
    let flip =
        "+target(room, 20) <- set_target(room, 21). +target(room, 21) <- set_target(room, 20).";
    let forever = |step| format!("!go. +!go <- {step}; .wait(1); !go. -!go <- .wait(1); !go.");
    let loops = [
        "true",
        ".print(again)",
        r#"publish("notes", again)"#,
        ".send(far, tell, again)",
        "set_target(room, 90)",
        "set_target(room, 20); set_target(room, 21)",
        ".send(room, achieve, mode(off)); .send(room, achieve, mode(heat)); !!fail",
        ".count(.range(_, 1, 1000000), _)",
    ]
    .map(forever);
    let alone = ["!spin. +!spin <- !spin.", "!f. +!f <- !!f; !!f.", flip];
    let alone = alone.into_iter().chain(loops.iter().map(String::as_str));
    let houses = alone.map(|program| vec![("a", program)]);
    for programs in houses.chain([vec![("a", &*ping), ("b", &*pong)]]) {
        let mut rig = Rig::start(&programs);
        rig.until(HOUR / 2);
        rig.send("t/room", 5);
        let tally = [
            rig.count(|it| matches!(it, Action::Switch { on: true, .. })),
            rig.count(|it| matches!(it, Action::Save { .. })),
            rig.count(|it| matches!(it, Action::Log(_))),
            rig.count(|it| matches!(it, Action::Publish(_))),
            rig.wakings,
        ];
        let [heated, saves, lines, messages, wakings] = tally;
        assert!(
            heated == 1 && saves < 70 && lines < 200 && messages < 2100 && wakings < 7600,
            "{programs:?}: {tally:?}"
        );
    }
}

#[test]
fn a_rule_that_is_being_paced_still_hears_news_and_is_named_in_the_log() {
    let program = "!go. +!go <- .wait(1); !go. +x(T) <- set_target(room, T).";
    let mut rig = Rig::start(&[("busy", program)]);
    rig.until(60);
    rig.send("x", 23);
    assert_eq!(rig.logged("set target 23"), ["agent busy set target 23 °C"]);
    assert_eq!(rig.logged("agent busy is slowed").len(), 1);
}

#[test]
fn two_rules_that_answer_each_other_for_ever_are_named_in_the_log() {
    let ping = "!hit. +!hit <- .send(b, achieve, hit).";
    let mut rig = Rig::start(&[("a", ping), ("b", "+!hit <- .send(a, achieve, hit).")]);
    rig.until(60);
    assert_eq!(rig.logged("is slowed").len(), 2);
    for rule in ["a", "b"] {
        assert!(rig.why(rule)["blocked"].is_object(), "{rule}");
    }
}

#[test]
fn a_busy_topic_is_no_runaway() {
    let mut rig = Rig::start(&[("sum", "n(0). +x(_) : n(N) <- -+n(N + 1).")]);
    for count in 0..3000 {
        rig.until(count / 10);
        rig.send("x", count);
    }
    assert!(rig.why("sum")["beliefs"].to_string().contains("n(3000)"));
    assert_eq!(rig.logged("slowed"), [""; 0]);
}

#[test]
fn the_clock_wakes_the_gateway_only_for_a_rule_that_could_act_on_it() {
    let wakings = |programs: &[(&str, &str)]| {
        let mut rig = Rig::start(programs);
        rig.until(HOUR);
        rig.wakings
    };
    let bare = wakings(&[]);
    assert_eq!(wakings(&[("a", "// At any time\n+x(_).")]), bare);
    assert_eq!(wakings(&[("a", "+x(_) : time(_, _).")]), bare);
    assert!(wakings(&[("a", "+time(_, _).")]) >= 60);
}

#[test]
fn a_rule_knows_the_time_however_it_asks() {
    for program in [
        "+x(_) : time /* local */ (12, M) <- .print(at, M).",
        "+x(_) <- Q =.. [time, [12, M], []]; ?Q; .print(at, M).",
        "+B : B =.. [time, [12, 30], _] <- .print(at, 30).",
        "!go. +!go <- Q =.. [time, [12, 30], []]; .wait(Q); .print(at, 30).",
    ] {
        let mut rig = Rig::start(&[("a", program)]);
        rig.until(HOUR / 2 + 5);
        rig.send("x", 1);
        assert_eq!(rig.logged("agent a"), ["agent a: at30"], "{program}");
    }
}

#[test]
fn a_print_is_one_line_of_text_in_the_log() {
    let mut rig = Rig::start(&[("echo", r#"+x(X) <- .print("got ", X)."#)]);
    rig.send("x", "a\n<3>b\u{1b}[2J");
    assert_eq!(rig.logged("got"), [r"agent echo: got a\n<3>b\u{1b}[2J"]);
    rig.send("x", "y".repeat(5000));
    assert!(rig.logged("got y")[0].len() < 600);
}

#[test]
fn a_flood_of_bad_messages_is_one_line_in_the_log() {
    let mut rig = Rig::start(&[("rule", "")]);
    let bad = json!({ "from": "a", "performative": "tel", "content": "b" });
    (0..100).for_each(|_| rig.send("hearth/agents/rule/inbox", &bad));
    let [line] = rig.logged("dropped a message")[..] else {
        panic!("{:?}", rig.logged(""));
    };
    assert!(
        line.contains("rule") && line.contains("mean `tell`?"),
        "{line}"
    );
}

#[test]
fn a_flood_of_beliefs_meets_its_limit_and_is_noted_and_blinds_no_rule() {
    let mut rig = Rig::start(&[("rule", "+x(T) <- set_target(room, T).")]);
    for batch in 0..60 {
        let facts: Vec<_> = (0..100).map(|n| format!("f({batch},{n})")).collect();
        let content = format!("[{}]", facts.join(","));
        let tell = json!({ "from": "a", "performative": "tell", "content": content });
        rig.send("hearth/agents/rule/inbox", tell);
    }
    rig.send("x", 23);
    let why = rig.why("rule");
    let unlisted = why["beliefs"][200].as_str().unwrap().split(' ').nth(1);
    assert!(200 + unlisted.unwrap().parse::<usize>().unwrap() < 5010);
    assert!(why["trace"].to_string().contains("had no room for"));
    assert_eq!(rig.logged("set target 23").len(), 1);
}

#[test]
fn a_reload_restarts_only_an_edited_rule_which_knows_the_topics_at_once() {
    let program = |word| format!(r#"+x(X) <- .print({word}, X); .wait(9000); .print(late)."#);
    let (old, new) = (program("old"), program("new"));
    let mut rig = Rig::start(&[("kept", &old), ("edited", &old), ("gone", &old)]);
    rig.send("x", 1);
    rig.until(5);
    rig.actions.clear();
    let house = load(&[("kept", &old), ("edited", &new)]);
    let mut house = Box::new(house);
    house.agents["kept"] = rig.gateway.house().agents["kept"].clone();
    rig.handle(Event::Reload(house));
    rig.until(10);
    assert_eq!(rig.logged(": "), ["agent edited: new1", "agent kept: late"]);
}

#[test]
fn a_rules_mind_can_be_read() {
    let program = "+x(X) <- .print(hello); !!nap; set_target(room, X).\n+!nap <- .wait(9000).";
    let mut rig = Rig::start(&[("rule", program)]);
    rig.send("x", 90);
    let why = rig.why("rule");
    let beliefs = why["beliefs"].to_string();
    assert!(beliefs.contains("x(90)[source(percept)]"), "{why}");
    assert!(!beliefs.contains("time("), "a clock that it does not watch");
    assert!(why["intentions"][0]["goals"].to_string().contains("nap"));
    let said = |kind: &str| {
        let mut trace = why["trace"].as_array().unwrap().iter();
        trace.find(|it| it["kind"] == kind).unwrap()["text"].clone()
    };
    assert_eq!(said("print"), "hello");
    assert!(said("failure").to_string().contains("rule.asl:1"));
    let failures = rig.logged("agent rule: ").into_iter();
    assert_eq!(failures.filter(|it| it.contains("rule.asl:1")).count(), 1);
}

#[test]
fn the_same_events_give_the_same_actions_even_by_chance() {
    let play = || {
        let dice = "!go. +!go <- .random(R); .print(R); .wait(R * 9000); !go.";
        let mut rig = Rig::start(&[("a", dice), ("b", dice)]);
        rig.until(60);
        assert!(rig.logged("agent a: 0.").len() > 5);
        rig.actions
    };
    assert_eq!(play(), play());
}

#[test]
fn a_reload_carries_out_a_command_that_waits_and_ends_a_removed_rules_problem() {
    let mut rig = Rig::start(&[("rule", "+x(T) <- set_target(room, T).")]);
    for target in (0..40).map(|count| 10 + count % 2).chain([22]) {
        rig.send("x", target);
    }
    let house = |rig: &mut Rig| -> Value {
        serde_json::from_str(&rig.gateway.answer(rig.now, &Question::House).unwrap()).unwrap()
    };
    assert_eq!(house(&mut rig)["problems"][0]["code"], "rule");
    rig.handle(Event::Reload(Box::new(load(&[]))));
    let after = house(&mut rig);
    assert_eq!(after["rooms"][0]["target"], 22);
    assert_eq!(after["problems"], json!([]));
}
