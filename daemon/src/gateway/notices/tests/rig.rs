//! A gateway on virtual time, with a shell that records what it would send.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::Config;
use jiff::Timestamp;
use serde_json::Value;

use crate::gateway::{
    Action, Event, Gateway, Message, Question, Receipt, Restored, SavedState, Tone,
};

pub const PHONE: &str = "notify.phone = { type = 'ntfy', url = 'https://pi/s3cret' }\n";
pub const HOOK: &str = "notify.hook = { type = 'webhook', url = 'https://pi/s3cret' }\n";
pub const PULSE: &str = "notify.pulse = { type = 'heartbeat', url = 'https://pi/s3cret' }\n";
/// The rule `echo` makes a notice of whatever is [said](Rig::say).
pub const ECHO: &str = "agents.echo = { file = 'echo.asl', topics.say = 'say' }\n";
pub const HOUR: u64 = 60;
pub const DAY: u64 = 24 * HOUR;

/// A room whose sensor is lost after 30 minutes.
pub fn room(id: &str, name: &str) -> String {
    format!(
        "sensors.{id} = {{ type = 'mqtt', topic = 't/{id}', timeout = '30m' }}
         relays.{id} = {{ type = 'mqtt', topic = 'r/{id}' }}
         rooms.{id} = {{ name = '{name}', sensor = '{id}', heat = '{id}', target = 20 }}\n"
    )
}

/// Its times are in minutes since the first start, which was at noon.
pub struct Rig {
    pub gateway: Gateway,
    config: Config,
    booted: Duration,
    now: Duration,
    pub disk: Vec<u8>,
    pub saves: usize,
    pub log: String,
    /// What the sensor `hall` reports every 10 minutes.
    pub hall: Option<f64>,
    /// Whether the servers refuse a message.
    pub refuses: fn(&Message) -> bool,
    pub tries: usize,
    delivered: Vec<(u64, Message)>,
}

impl Rig {
    pub fn start(text: &str) -> Self {
        let config = parse(text);
        let mut rig = Self {
            gateway: Gateway::start(config.clone(), Restored::Fresh, wall(Duration::ZERO)),
            config,
            booted: Duration::ZERO,
            now: Duration::ZERO,
            disk: Vec::new(),
            saves: 0,
            log: String::new(),
            hall: None,
            refuses: |_| false,
            tries: 0,
            delivered: Vec::new(),
        };
        rig.come_up();
        rig
    }

    /// Boots from the disk, without [`Gateway::enable_notices`].
    pub fn boot_at(&mut self, minute: u64) {
        self.now = Duration::from_mins(minute);
        self.booted = self.now;
        let saved = Restored::State(SavedState::decode(&self.disk).unwrap());
        self.gateway = Gateway::start(self.config.clone(), saved, wall(self.now));
    }

    /// The power is cut now, and is back at `minute`.
    pub fn restart_at(&mut self, minute: u64) {
        self.boot_at(minute);
        self.come_up();
    }

    pub fn reload(&mut self, text: &str) {
        self.config = parse(text);
        self.gateway.reload(self.time(), self.config.clone());
        self.act();
    }

    pub fn say(&mut self, text: &str) {
        let message = Event::Message {
            topic: "say".into(),
            payload: text.into(),
            retained: false,
        };
        self.gateway.handle(self.time(), message);
        self.act();
    }

    /// Raises the problem `house_file`, or ends it.
    pub fn break_file(&mut self, is_broken: bool) {
        match is_broken {
            true => self.gateway.refuse_house_file(self.time(), "It is broken."),
            false => self.gateway.reload(self.time(), self.config.clone()),
        }
        self.act();
    }

    /// Until `minute`, the file is broken and mended for these many minutes in turn.
    pub fn flap(&mut self, (broken, mended): (u64, u64), minute: u64) {
        while self.minute() < minute {
            for (is_broken, minutes) in [(true, broken), (false, mended)] {
                self.break_file(is_broken);
                self.until(self.minute() + minutes);
            }
        }
    }

    /// Wakes only at the gateway's deadlines and for readings, as the real shell does.
    pub fn until(&mut self, minute: u64) {
        let end = Duration::from_mins(minute);
        let mut turns_at_once = 0;
        self.act();
        while self.now < end {
            let report = Duration::from_mins(self.minute() / 10 * 10 + 10);
            let due = (self.gateway.deadline()).map(|at| self.booted + at.since_start());
            let next = due.unwrap_or(end).min(end).min(report).max(self.now);
            turns_at_once = if next > self.now {
                0
            } else {
                turns_at_once + 1
            };
            assert!(turns_at_once < 100, "the deadline does not move on");
            self.now = next;
            self.gateway.advance(self.time());
            if let Some(degrees) = self.hall.filter(|_| next == report) {
                let reading = Event::Message {
                    topic: "t/hall".into(),
                    payload: degrees.to_string().into(),
                    retained: false,
                };
                self.gateway.handle(self.time(), reading);
            }
            self.act();
        }
    }

    pub fn time(&self) -> Time {
        Time::from_start(self.now - self.booted)
    }

    /// The JSON of each webhook notice, with the minute at which it came.
    pub fn posts(&self) -> Vec<(u64, Value)> {
        let post = |(minute, message): &(u64, Message)| match message {
            Message::Webhook(json) => Some((*minute, serde_json::from_str(json).unwrap())),
            _ => None,
        };
        self.delivered.iter().filter_map(post).collect()
    }

    /// The webhook's notices of one code, such as "5 raised, 30 ended".
    pub fn told(&self, code: &str) -> String {
        let posts = self.posts().into_iter().filter(|it| it.1["code"] == code);
        let words = posts.map(|(at, it)| format!("{at} {}", it["state"].as_str().unwrap()));
        Vec::from_iter(words).join(", ")
    }

    /// The title, body and tone of each ntfy message.
    pub fn pushes(&self) -> Vec<(&str, &str, Tone)> {
        (self.delivered.iter())
            .filter_map(|(_, message)| match message {
                Message::Ntfy { title, body, tone } => Some((&**title, &**body, *tone)),
                _ => None,
            })
            .collect()
    }

    pub fn beats(&self) -> Vec<u64> {
        let beats = self
            .delivered
            .iter()
            .filter(|it| it.1 == Message::Heartbeat);
        beats.map(|it| it.0).collect()
    }

    /// The text of each problem with this code, by subject.
    pub fn problems(&mut self, code: &str) -> BTreeMap<String, String> {
        let house = self.gateway.answer(self.time(), &Question::House).unwrap();
        let house: Value = serde_json::from_str(&house).unwrap();
        let text = |it: &Value| it.as_str().unwrap().to_owned();
        (house["problems"].as_array().unwrap().iter())
            .filter(|it| it["code"] == code)
            .map(|it| (text(&it["subject"]), text(&it["text"])))
            .collect()
    }

    fn minute(&self) -> u64 {
        self.now.as_secs() / 60
    }

    fn come_up(&mut self) {
        self.gateway.enable_notices();
        self.gateway.handle(Time::ZERO, Event::Connected(true));
        self.act();
    }

    fn act(&mut self) {
        while let Some(delivery) = self.gateway.take_delivery() {
            self.tries += 1;
            let mut result = Err("the server is down".into());
            if !(self.refuses)(&delivery.message) {
                self.delivered.push((self.minute(), delivery.message));
                result = Ok(());
            }
            let ticket = delivery.ticket;
            (self.gateway).note_receipt(self.time(), Receipt { ticket, result });
        }
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Save { revision, state } => {
                    (self.disk, self.saves) = (state.encode(), self.saves + 1);
                    (self.gateway).handle(self.time(), Event::Saved { revision, ok: true });
                }
                Action::Log(entry) => self.log += &format!("{}\n", entry.text),
                _ => {}
            }
        }
    }
}

fn parse(text: &str) -> Config {
    let text = format!("timezone = 'UTC'\n{text}");
    let mut config = Config::parse(&text, "hearth.toml".as_ref()).unwrap();
    for agent in config.agents.values_mut() {
        (agent.sources).insert(agent.file.clone(), "+say(Text) <- notify(Text).".into());
    }
    config
}

fn wall(since_first_start: Duration) -> Timestamp {
    "2027-01-11T12:00:00Z".parse::<Timestamp>().unwrap() + since_first_start
}
