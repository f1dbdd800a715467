//! A house with rules, played on the gateway itself, where it can be reloaded and its log be read.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Question, Restored, SavedState};
use hearth_config::Config;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::common::house_file;

pub const HOUR: u64 = 60;
pub const DAY: u64 = 24 * HOUR;

/// The house of these layers, with a rule for each `(id, text)`.
pub fn with_rules(rules: &[(&str, &str)], layers: &[&str]) -> Config {
    let tables = rules
        .iter()
        .map(|(id, _)| format!("agents.{id}.file = '{id}.asl'\n"));
    let text = house_file(&[&[&*String::from_iter(tables)], layers].concat());
    let mut config = Config::parse(&text, "hearth.toml".as_ref()).expect("a valid house");
    for (id, text) in rules {
        let agent = &mut config.agents[*id];
        agent.sources.insert(agent.file.clone(), (*text).into());
    }
    config
}

/// Its times are minutes since the first start, at noon UTC on Monday 11 January 2027.
pub struct Ruled {
    gateway: Gateway,
    /// The next boot reads this.
    pub config: Config,
    booted: Duration,
    now: Duration,
    retained: BTreeMap<String, String>,
    pub disk: Vec<u8>,
    pub saves: usize,
    pub log: Vec<String>,
    published: Vec<(String, String)>,
}

fn wall(since_first_start: Duration) -> Timestamp {
    let noon: Timestamp = "2027-01-11T12:00:00Z".parse().expect("a time");
    noon + since_first_start
}

impl Ruled {
    pub fn start(config: Config) -> Self {
        Self::start_at(0, config)
    }

    pub fn start_at(minute: u64, config: Config) -> Self {
        let now = Duration::from_mins(minute);
        let mut house = Self {
            gateway: Gateway::start(config.clone(), Restored::Fresh, wall(now)),
            config,
            booted: now,
            now,
            retained: BTreeMap::new(),
            disk: Vec::new(),
            saves: 0,
            log: Vec::new(),
            published: Vec::new(),
        };
        house.handle(Event::Connected(true));
        house
    }

    /// The power is cut now, and is back at `minute`.
    pub fn restart_at(&mut self, minute: u64) {
        self.now = Duration::from_mins(minute);
        self.booted = self.now;
        let saved = SavedState::decode(&self.disk).expect("a saved state");
        self.gateway = Gateway::start(self.config.clone(), Restored::State(saved), wall(self.now));
        self.handle(Event::Connected(true));
        for (topic, payload) in self.retained.clone() {
            self.deliver(&topic, payload, true);
        }
    }

    pub fn shut_down(&mut self) {
        self.gateway.stop(self.time());
        self.act();
    }

    pub fn reload(&mut self, config: Config) {
        self.gateway.reload(self.time(), config.clone());
        self.config = config;
        self.act();
    }

    pub fn until(&mut self, minute: u64) {
        let end = Duration::from_mins(minute);
        let mut turns_at_once = 0;
        loop {
            let due = (self.gateway.deadline()).map(|at| self.booted + at.since_start());
            let Some(due) = due.filter(|it| *it <= end) else {
                break;
            };
            turns_at_once = if due > self.now { 0 } else { turns_at_once + 1 };
            assert!(turns_at_once < 100, "the deadline does not move on");
            self.now = self.now.max(due);
            self.gateway.advance(self.time());
            self.act();
        }
        self.now = end;
    }

    pub fn send(&mut self, topic: &str, payload: impl ToString) {
        self.deliver(topic, payload.to_string(), false);
    }

    /// The broker gives it again after each restart.
    pub fn retain(&mut self, topic: &str, payload: impl ToString) {
        self.retained.insert(topic.into(), payload.to_string());
        self.send(topic, payload);
    }

    pub fn command(&mut self, room: &str, command: Value) {
        self.send(&format!("hearth/rooms/{room}/set"), command);
    }

    /// For the whole house at 10 degrees, from now.
    pub fn take_holiday_until(&mut self, minute: u64) {
        let until = wall(Duration::from_mins(minute));
        self.send(
            "hearth/set",
            json!({ "holiday": { "until": until, "target": 10 } }),
        );
    }

    pub fn snapshot(&mut self) -> Value {
        let answer = self.gateway.answer(self.time(), &Question::House);
        serde_json::from_str(&answer.expect("a snapshot")).expect("JSON")
    }

    pub fn room(&mut self, id: &str) -> Value {
        let snapshot = self.snapshot();
        let mut rooms = snapshot["rooms"].as_array().expect("rooms").iter();
        rooms.find(|it| it["id"] == id).expect("the room").clone()
    }

    pub fn target(&mut self, room: &str) -> Value {
        self.room(room)["target"].clone()
    }

    /// At each `(minute, target)` in turn, the room has that target.
    #[track_caller]
    pub fn has_targets(&mut self, room: &str, targets: &[(u64, i32)]) {
        for &(minute, target) in targets {
            self.until(minute);
            assert_eq!(
                self.target(room),
                target,
                "at minute {minute}: {:#?}",
                self.log
            );
        }
    }

    /// From the top down, such as "boost by mqtt, shift by rule a".
    pub fn holds(&mut self, room: &str) -> String {
        let room = self.room(room);
        let holds = room["holds"].as_array().expect("holds").iter();
        let holds = holds.map(|it| format!("{} by {}", it["kind"], it["by"]).replace('"', ""));
        Vec::from_iter(holds).join(", ")
    }

    pub fn logged(&self, words: &str) -> Vec<&str> {
        let lines = self.log.iter().map(String::as_str);
        lines.filter(|it| it.contains(words)).collect()
    }

    /// What the daemon logs of the rules' texts.
    pub fn warnings(&self) -> Vec<&str> {
        let mut lines = self.logged(".asl:");
        lines.retain(|it| !it.starts_with("agent ") && !it.starts_with("problem "));
        lines
    }

    pub fn payloads(&self, topic: &str) -> Vec<&str> {
        let messages = self.published.iter().filter(|it| it.0 == topic);
        messages.map(|it| it.1.as_str()).collect()
    }

    fn time(&self) -> Time {
        Time::from_start(self.now - self.booted)
    }

    fn deliver(&mut self, topic: &str, payload: String, retained: bool) {
        self.handle(Event::Message {
            topic: topic.into(),
            payload: payload.into(),
            retained,
        });
    }

    fn handle(&mut self, event: Event) {
        self.gateway.handle(self.time(), event);
        self.act();
    }

    fn act(&mut self) {
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Save { revision, state } => {
                    (self.disk, self.saves) = (state.encode(), self.saves + 1);
                    (self.gateway).handle(self.time(), Event::Saved { revision, ok: true });
                }
                Action::Log(entry) => self.log.push(entry.text),
                Action::Publish(it) => self.published.push((it.topic, it.payload)),
                _ => {}
            }
        }
    }
}
