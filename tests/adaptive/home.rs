//! The gateway, joined to simulated rooms. Times are hours since the first start, at midnight.

use std::{collections::BTreeMap, ops::Range, path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored, SavedState};
use hearth_config::Config;
use jiff::Timestamp;
use serde_json::Value;

use crate::room::{Rng, Room, outdoors};

/// A house file of one room with a radiator. More keys of the room may follow it.
pub const RADIATOR: &str = r#"
    timezone = "UTC"
    outdoor = "out"
    mqtt.discovery = false
    sensors.out = { type = "mqtt", topic = "t/out" }
    sensors.room = { type = "mqtt", topic = "t/room", timeout = "70m" }
    relays.heater = { type = "gpio", pin = 5, load = "radiator" }
    rooms.room.sensor = "room"
    rooms.room.heat = "heater"
    rooms.room.target = 21
    rooms.room.control = "adaptive"
"#;
pub const DAILY: &str = r#"
    schedules.day = [{ at = "06:30", target = 21 }, { at = "22:30", target = 17 }]
    rooms.room.schedule = "day"
"#;
/// Mean outdoor temperatures.
pub const WINTER: f64 = 2.0;
pub const SUMMER: f64 = 31.0;

/// No minute needs more timers than this.
const MOST_WAKINGS: usize = 20;

/// From the hour and the true temperature, the thermometer's report, if it sends any.
pub type Thermometer = Box<dyn FnMut(f64, f64) -> Option<f64>>;

pub fn in_sixteenths(felt: f64) -> f64 {
    (felt * 16.0).round() / 16.0
}

pub fn on_hysteresis(file: &str) -> String {
    file.replace("adaptive", "hysteresis")
}

pub struct Home {
    pub rooms: Vec<Room>,
    pub thermometer: Thermometer,
    pub disk: Option<Vec<u8>>,
    /// The hours at which a save held newer learning.
    pub saves: Vec<f64>,
    /// Every state that the first room has published.
    pub states: Vec<(f64, Value)>,
    file: String,
    climate: f64,
    gateway: Option<Gateway>,
    minute: u64,
    booted: u64,
    /// For each relay, the hours at which it went on, off, on…
    edges: BTreeMap<String, Vec<f64>>,
    /// Each room's air, minute by minute.
    airs: Vec<Vec<f64>>,
    rng: Rng,
}

impl Home {
    /// One room at 21 °C, with 2200 W on `heater`, in winter.
    pub fn heated(file: &str) -> Self {
        let room = Room::new("room", &[("heater", 2200.0)], 21.0, WINTER);
        Self::new(file, vec![room], WINTER)
    }

    pub fn new(file: &str, rooms: Vec<Room>, climate: f64) -> Self {
        let mut home = Self {
            airs: vec![Vec::new(); rooms.len()],
            rooms,
            thermometer: Box::new(|_, felt| Some(in_sixteenths(felt))),
            disk: None,
            saves: Vec::new(),
            states: Vec::new(),
            file: file.into(),
            climate,
            gateway: None,
            minute: 0,
            booted: 0,
            edges: BTreeMap::new(),
            rng: Rng(7),
        };
        home.boot();
        home
    }

    pub fn boot(&mut self) {
        let restored = self.disk.as_ref().map_or(Restored::Fresh, |bytes| {
            SavedState::decode(bytes).map_or(Restored::Ruined, Restored::State)
        });
        self.booted = self.minute;
        self.gateway = Some(Gateway::start(self.house(), restored, clock(self.hour())));
        self.tell(Event::Connected(true));
    }

    pub fn cut_power(&mut self) {
        let hour = self.hour();
        self.gateway = None;
        for edges in self.edges.values_mut() {
            edges.extend((edges.len() % 2 == 1).then_some(hour));
        }
    }

    pub fn reload(&mut self, file: &str) {
        self.file = file.into();
        self.tell(Event::Reload(Box::new(self.house().house)));
    }

    pub fn set_clock(&mut self, hour: f64) {
        self.tell(Event::Clock(clock(hour)));
    }

    pub fn send(&mut self, topic: &str, payload: impl ToString) {
        self.tell(Event::Message {
            topic: topic.into(),
            payload: payload.to_string().into_bytes(),
            retained: false,
        });
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.send(&format!("hearth/rooms/room/set/{key}"), value);
    }

    pub fn until(&mut self, hour: f64) {
        self.until_with(hour, |_, _| {});
    }

    /// `meddle` is given the home and the hour, each minute.
    pub fn until_with(&mut self, end: f64, mut meddle: impl FnMut(&mut Self, f64)) {
        while self.hour() < end - 1e-9 {
            let hour = self.hour();
            meddle(self, hour);
            let outdoors = outdoors(self.climate, hour);
            if self.minute.is_multiple_of(10) {
                self.send("t/out", format!("{outdoors:.1}"));
            }
            for place in 0..self.rooms.len() {
                let felt = self.rooms[place].felt() + 0.08 * (self.rng.roll() - 0.5);
                if let Some(reading) = (self.thermometer)(hour, felt) {
                    self.send(&format!("t/{}", self.rooms[place].id), reading);
                }
            }
            self.minute += 1;
            self.run_timers();
            for place in 0..self.rooms.len() {
                let share = |relay| 60.0 * self.hours_on(relay, hour..self.hour());
                let room = &self.rooms[place];
                let sources = room.sources.iter();
                let fired = room.burner.map_or(1.0, share);
                let power = sources
                    .map(|(relay, watts)| watts * share(relay).min(fired))
                    .sum();
                self.rooms[place].live(power, hour, outdoors, &mut self.rng);
                self.airs[place].push(self.rooms[place].air);
            }
        }
    }

    pub fn state(&self) -> &Value {
        &self.states.last().expect("a state was published").1
    }

    pub fn reason(&self) -> &str {
        self.state()["reason"].as_str().expect("a reason")
    }

    pub fn learned(&self, key: &str) -> f64 {
        self.state()["learned"][key]
            .as_f64()
            .expect("a learned figure")
    }

    /// Whether any state in these hours held these words.
    pub fn said(&self, words: &str, hours: Range<f64>) -> bool {
        let mut states = self.states.iter();
        states.any(|(hour, state)| hours.contains(hour) && state.to_string().contains(words))
    }

    pub fn air(&self, room: usize, hours: Range<f64>) -> &[f64] {
        &self.airs[room][(hours.start * 60.0) as usize..(hours.end * 60.0) as usize]
    }

    /// The root of the mean squared distance from `target`, over all rooms.
    pub fn error(&self, target: f64, hours: Range<f64>) -> f64 {
        let airs = (0..self.rooms.len()).flat_map(|room| self.air(room, hours.clone()));
        let squares: Vec<_> = airs.map(|air| (air - target).powi(2)).collect();
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    }

    pub fn edges(&self, relay: &str) -> &[f64] {
        self.edges
            .get(relay)
            .expect("each relay is told off at start")
    }

    pub fn is_on(&self, relay: &str) -> bool {
        self.edges(relay).len() % 2 == 1
    }

    pub fn starts(&self, relay: &str, hours: Range<f64>) -> usize {
        let starts = self.edges(relay).iter().step_by(2);
        starts.filter(|at| hours.contains(at)).count()
    }

    pub fn hours_on(&self, relay: &str, Range { start, end }: Range<f64>) -> f64 {
        let runs = self.edges(relay).chunks(2).rev();
        let runs = runs.map(|run| (run[0], run.get(1).copied().unwrap_or(end)));
        runs.take_while(|(_, off)| *off > start)
            .map(|(on, off)| off.clamp(start, end) - on.clamp(start, end))
            .sum()
    }

    fn hour(&self) -> f64 {
        self.minute as f64 / 60.0
    }

    fn now(&self) -> Time {
        Time::from_start(Duration::from_secs(60 * (self.minute - self.booted)))
    }

    fn house(&self) -> Config {
        Config::parse(&self.file, Path::new("hearth.toml")).expect("the house file is valid")
    }

    fn tell(&mut self, event: Event) {
        let now = self.now();
        if let Some(gateway) = &mut self.gateway {
            gateway.handle(now, event);
            self.carry_out(now);
        }
    }

    fn run_timers(&mut self) {
        let now = self.now();
        for _ in 0..MOST_WAKINGS {
            let Some(gateway) = &mut self.gateway else {
                return;
            };
            let Some(due) = gateway.deadline().filter(|&due| due <= now) else {
                return;
            };
            gateway.advance(due);
            self.carry_out(due);
        }
        panic!("timers spin at hour {}: {}", self.hour(), self.state());
    }

    fn carry_out(&mut self, now: Time) {
        let hour = self.booted as f64 / 60.0 + now.since_start().as_secs_f64() / 3600.0;
        let Some(gateway) = &mut self.gateway else {
            return;
        };
        let topic = format!("hearth/rooms/{}/state", self.rooms[0].id);
        while let Some(action) = gateway.poll() {
            match action {
                Action::Switch { relay, on } => {
                    let edges = self.edges.entry(relay.to_string()).or_default();
                    edges.extend((on != (edges.len() % 2 == 1)).then_some(hour));
                }
                Action::Publish(it) if it.topic == topic => {
                    let state = serde_json::from_str(&it.payload).expect("the state is JSON");
                    self.states.push((hour, state));
                }
                Action::Save { revision, state } => {
                    let learned = |disk: &Option<Vec<u8>>| {
                        let saved: Value = serde_json::from_slice(disk.as_ref()?).ok()?;
                        saved.get("learned").cloned()
                    };
                    let before = self.disk.replace(state.encode());
                    self.saves
                        .extend((learned(&before) != learned(&self.disk)).then_some(hour));
                    gateway.handle(now, Event::Saved { revision, ok: true });
                }
                _ => {}
            }
        }
    }
}

fn clock(hour: f64) -> Timestamp {
    let first: Timestamp = "2027-01-11T00:00:00Z".parse().expect("a valid time");
    first + Duration::from_secs_f64(hour * 3600.0)
}

/// The figure is printed either way, for `--nocapture`.
#[track_caller]
pub fn at_most(what: &str, figure: f64, most: f64) {
    println!("{what}: {figure:.3}, at most {most:.3}");
    assert!(figure <= most, "{what} is {figure:.3}, over {most:.3}");
}
