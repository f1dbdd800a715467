//! A house behind a meter, played on the gateway itself, since a meter reports too often for
//! `hearth replay` to be quick. It knows the true draw at every moment.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Question, Restored};
use hearth_config::Config;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::common::house_file;

pub const ROOMS: [&str; 5] = ["a", "b", "c", "d", "e"];
/// In seconds. The other loads change, and the meter reports, only at multiples of this.
const TICK: u64 = 10;

/// How a meter reports. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub enum Reports {
    Never,
    /// Every so often, the power of the moment.
    Now(u64),
    /// Every so often, the power of so long before.
    Late(u64, u64),
    /// Every so often, the mean since the last report.
    Mean(u64),
}

/// A cold room for each of `watts`, with an electric heater of the room's name, under 5 kW.
pub fn heaters(watts: &[u32]) -> String {
    let room = |((id, watts), pin)| {
        format!(
            "sensors.{id} = {{ type = 'mqtt', topic = 't/{id}', timeout = '7d' }}
             relays.{id} = {{ type = 'gpio', pin = {pin}, load = 'electric', power = {watts} }}
             rooms.{id} = {{ sensor = '{id}', heat = '{id}' }}\n"
        )
    };
    let rooms = String::from_iter(ROOMS.iter().zip(watts).zip(5..).map(room));
    format!("timezone = 'UTC'\nmeter = {{ topic = 'meter', limit = 5000 }}\n{rooms}")
}

/// Times are minutes since noon UTC, unless said otherwise.
pub struct Metered {
    pub config: Config,
    pub reports: Reports,
    /// The rooms that are not at 15 °C.
    pub degrees: BTreeMap<&'static str, f64>,
    /// What relays really draw, where that is not their `power`.
    pub true_watts: BTreeMap<&'static str, f64>,
    pub saves: usize,
    pub log: Vec<String>,
    gateway: Gateway,
    saved: Restored,
    /// In seconds.
    now: u64,
    booted: u64,
    /// The other loads' watts in each tick.
    others: Vec<f64>,
    /// For each relay, the minutes at which it went on, off, on…
    switchings: BTreeMap<String, Vec<f64>>,
}

fn parse(layers: &[&str]) -> Config {
    Config::parse(&house_file(layers), "hearth.toml".as_ref()).expect("a valid house")
}

fn wall(seconds: u64) -> Timestamp {
    let noon: Timestamp = "2027-01-11T12:00:00Z".parse().expect("a valid time");
    noon + Duration::from_secs(seconds)
}

impl Metered {
    pub fn start(layers: &[&str]) -> Self {
        let config = parse(layers);
        let mut house = Self {
            gateway: Gateway::start(config.clone(), Restored::Fresh, wall(0)),
            config,
            reports: Reports::Now(TICK),
            degrees: BTreeMap::new(),
            true_watts: BTreeMap::new(),
            saves: 0,
            log: Vec::new(),
            saved: Restored::Fresh,
            now: 0,
            booted: 0,
            others: Vec::new(),
            switchings: BTreeMap::new(),
        };
        house.handle(Event::Connected(true));
        house
    }

    /// The other loads draw `watts` from now until `minute`.
    pub fn draw(&mut self, watts: impl Into<f64>, minute: impl Into<f64>) -> &mut Self {
        let (watts, end) = (watts.into(), (minute.into() * 60.0).round() as u64);
        while self.now < end {
            self.others.push(watts);
            if let Some(reading) = self.reading() {
                let scale = self.config.meter.as_ref().map_or(1.0, |it| it.scale);
                self.send("meter", &(reading / scale).to_string());
            }
            if (self.now - self.booted).is_multiple_of(600) {
                self.feel();
            }
            self.now += TICK;
            while let Some(due) = self.gateway.deadline().filter(|it| *it <= self.time()) {
                self.gateway.advance(due);
                self.act(due);
            }
        }
        self
    }

    /// Each thermometer reports now, as it does every ten minutes.
    pub fn feel(&mut self) {
        for room in &ROOMS[..self.config.sensors.len()] {
            let degrees = self.degrees.get(room).unwrap_or(&15.0).to_string();
            self.send(&format!("t/{room}"), &degrees);
        }
    }

    pub fn send(&mut self, topic: &str, payload: &str) {
        self.handle(Event::Message {
            topic: topic.into(),
            payload: payload.into(),
            retained: false,
        });
    }

    pub fn handle(&mut self, event: Event) {
        self.gateway.handle(self.time(), event);
        self.act(self.time());
    }

    /// Sets Hearth's clock to be so many minutes ahead of the truth.
    pub fn set_clock(&mut self, minutes: i64) {
        let wall = wall(self.now) + SignedDuration::from_mins(minutes);
        self.handle(Event::Clock(wall));
    }

    pub fn reload(&mut self, layers: &[&str]) {
        self.config = parse(layers);
        self.gateway.reload(self.time(), self.config.clone());
        self.act(self.time());
    }

    pub fn stop(&mut self) -> &mut Self {
        self.gateway.stop(self.time());
        self.act(self.time());
        self
    }

    /// Starts again from the last save. Unless Hearth was stopped, that is a crash.
    pub fn restart(&mut self) -> &mut Self {
        let running = self.switchings.values_mut().filter(|it| it.len() % 2 == 1);
        running.for_each(|it| it.push(self.now as f64 / 60.0));
        self.gateway = Gateway::start(self.config.clone(), self.saved.clone(), wall(self.now));
        self.booted = self.now;
        self.handle(Event::Connected(true));
        self
    }

    fn time(&self) -> Time {
        Time::from_start(Duration::from_secs(self.now - self.booted))
    }

    fn act(&mut self, now: Time) {
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Switch { relay, on } => {
                    let minutes = self.switchings.entry(relay.to_string()).or_default();
                    if on != (minutes.len() % 2 == 1) {
                        minutes.push((self.booted as f64 + now.since_start().as_secs_f64()) / 60.0);
                    }
                }
                Action::Save { revision, state } => {
                    (self.saved, self.saves) = (Restored::State(state), self.saves + 1);
                    (self.gateway).handle(now, Event::Saved { revision, ok: true });
                }
                Action::Log(entry) => self.log.push(entry.text),
                Action::Publish(_) | Action::Reply { .. } => {}
            }
        }
    }

    fn reading(&self) -> Option<f64> {
        let ago = |seconds| self.now.saturating_sub(seconds) as f64 / 60.0;
        let at = |minute| self.others_at(minute) + self.own_at(minute);
        let (every, watts) = match self.reports {
            Reports::Never => return None,
            Reports::Mean(every) if self.now >= every => (every, self.mean(ago(every), ago(0))),
            Reports::Now(every) | Reports::Mean(every) => (every, at(ago(0))),
            Reports::Late(every, delay) => (every, at(ago(delay))),
        };
        self.now.is_multiple_of(every).then_some(watts)
    }
}

/// The truth.
impl Metered {
    pub fn switchings(&self, relay: &str) -> &[f64] {
        &self.switchings[relay]
    }

    pub fn minutes_on(&self, relay: &str, from: impl Into<f64>, to: impl Into<f64>) -> f64 {
        let (from, to) = (from.into(), to.into());
        let length =
            |run: &[f64]| run.get(1).unwrap_or(&to).clamp(from, to) - run[0].clamp(from, to);
        self.switchings(relay).chunks(2).map(length).sum()
    }

    pub fn others_at(&self, minute: f64) -> f64 {
        self.others[(minute * 60.0 + 1e-6) as usize / TICK as usize]
    }

    pub fn own_at(&self, minute: f64) -> f64 {
        let is_on = |at: &[f64]| at.partition_point(|&at| at <= minute) % 2 == 1;
        let running = self.watts().filter(|(id, _)| is_on(self.switchings(id)));
        running.map(|(_, watts)| watts).sum()
    }

    /// The most that Hearth's own loads drew at once.
    pub fn own_peak(&self, from: f64) -> f64 {
        let moments = self.switchings.values().flatten().filter(|at| **at >= from);
        (moments.map(|at| self.own_at(*at))).fold(self.own_at(from), f64::max)
    }

    pub fn own_mean(&self, from: impl Into<f64>, to: impl Into<f64>) -> f64 {
        let (from, to) = (from.into(), to.into());
        let energy = |(id, watts)| watts * self.minutes_on(id, from, to);
        self.watts().map(energy).sum::<f64>() / (to - from)
    }

    /// Of the whole house, in watts.
    pub fn mean(&self, from: impl Into<f64>, to: impl Into<f64>) -> f64 {
        let (from, to) = (from.into(), to.into());
        let tick = |minute: f64| (minute * 60.0).round() as usize / TICK as usize;
        let others = &self.others[tick(from)..tick(to)];
        others.iter().sum::<f64>() / others.len() as f64 + self.own_mean(from, to)
    }

    /// The mean of each window of `minutes`, starting at `from`, is from `least` up to the limit.
    #[track_caller]
    pub fn has_means(&self, from: u32, minutes: u32, least: u32) {
        let starts = (from..=self.now as u32 / 60 - minutes).step_by(minutes as usize);
        let means = Vec::from_iter(starts.map(|at| self.mean(at, at + minutes).ceil() as u32));
        let allowed = least..=self.config.meter.as_ref().expect("a meter").limit;
        assert!(
            !means.is_empty() && means.iter().all(|it| allowed.contains(it)),
            "{means:?} with {:?} and {:.1?}",
            self.reports,
            self.switchings
        );
    }

    fn watts(&self) -> impl Iterator<Item = (&str, f64)> {
        self.config.relays.iter().map(|(id, relay)| {
            let known = self.true_watts.get(id.as_str());
            (id.as_str(), known.copied().unwrap_or(relay.power.into()))
        })
    }
}

/// What Hearth says.
impl Metered {
    pub fn house(&mut self) -> Value {
        serde_json::from_str(&self.answer(&Question::House)).expect("JSON")
    }

    pub fn answer(&mut self, question: &Question) -> String {
        (self.gateway.answer(self.time(), question)).expect("an answer")
    }

    pub fn reason(&mut self, room: usize) -> String {
        self.house()["rooms"][room]["reason"].to_string()
    }

    /// The subject and text of the problem with this code.
    pub fn problem(&mut self, code: &str) -> Option<String> {
        let house = self.house();
        let problems = house["problems"].as_array().expect("a list");
        let found = problems.iter().find(|it| it["code"] == code)?;
        Some(format!("{} {}", found["subject"], found["text"]))
    }

    pub fn subscriptions(&self) -> Vec<String> {
        self.gateway.subscriptions()
    }
}
