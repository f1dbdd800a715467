//! Plays a house against `hearth replay`: [`House`] acts here, and is questioned in [`observe`].

mod dice;
mod layers;
pub mod metered;
mod observe;
mod problems;
mod replay;
pub mod ruled;
mod valve;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
pub use serde_json::json;
use tempfile::TempDir;

use crate::common::house_file;
pub use dice::Dice;
pub use layers::*;
use observe::Message;
use replay::{Output, Replay};
pub use valve::*;

const FIRST_START: &str = "2027-01-11T12:00:00Z";

pub struct House {
    replay: Option<Replay>,
    folder: TempDir,
    now: f64,
    booted: f64,
    /// What the wall clock says that minute 0 was.
    epoch: Timestamp,
    steady_readings: BTreeMap<String, String>,
    published: Vec<Message>,
    /// For each wired relay that was ever written, the minutes at which it went on, off, on…
    switchings: BTreeMap<String, Vec<f64>>,
}

impl House {
    /// Starts a house whose file is these layers of TOML, on empty state.
    pub fn start(layers: &[&str]) -> Self {
        Self::start_at(FIRST_START, layers)
    }

    /// The same, with minute 0 at another time than noon on a Monday.
    pub fn start_at(time: &str, layers: &[&str]) -> Self {
        let mut house = Self {
            replay: None,
            folder: TempDir::new().expect("a temporary folder"),
            now: 0.0,
            booted: 0.0,
            epoch: time.parse().expect("a valid time"),
            steady_readings: BTreeMap::new(),
            published: Vec::new(),
            switchings: BTreeMap::new(),
        };
        fs::create_dir(house.state_dir()).expect("the state folder is made");
        house.edit_file(layers);
        house.boot_after(0);
        house
    }

    pub fn state_dir(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("hearth.toml")
    }

    /// Rewrites the house file, which counts from the next boot.
    pub fn edit_file(&self, layers: &[&str]) {
        fs::write(self.file(), house_file(layers)).expect("the house file is written");
    }

    /// Kills the process. Wired relays drop and thermometers fall silent.
    pub fn cut_power(&mut self) {
        self.replay = None;
        self.steady_readings.clear();
        for minutes in self.switchings.values_mut() {
            if minutes.len() % 2 == 1 {
                minutes.push(self.now);
            }
        }
    }

    /// Ends the input, which is a clean exit.
    pub fn shut_down(&mut self) {
        let last = self.replay.take().expect("the house runs").finish();
        self.record(last);
        self.steady_readings.clear();
    }

    pub fn boot_after(&mut self, minutes: impl Into<f64>) {
        self.now += minutes.into();
        self.booted = self.now;
        self.replay = Some(Replay::spawn(&self.file(), &self.state_dir()));
        self.step_clock(0);
    }

    pub fn power_cut(&mut self, minutes: impl Into<f64>) {
        self.cut_power();
        self.boot_after(minutes);
    }

    /// Moves the wall clock alone. While the power is off, the next boot finds it moved.
    pub fn step_clock(&mut self, minutes: i64) {
        self.epoch += SignedDuration::from_mins(minutes);
        if self.replay.is_some() {
            self.tell(json!({ "clock": self.wall_clock(self.now) }));
        }
    }

    /// What the wall clock says at that minute.
    pub fn wall_clock(&self, minute: impl Into<f64>) -> String {
        (self.epoch + SignedDuration::from_secs_f64(minute.into() * 60.0)).to_string()
    }

    /// Lets time pass. Every minute, each thermometer repeats its last [`feel`](Self::feel).
    pub fn until(&mut self, minute: impl Into<f64>) {
        let minute = minute.into();
        while self.now < minute {
            self.now = minute.min(self.now + 1.0);
            self.tell(json!({}));
            for (topic, reading) in self.steady_readings.clone() {
                self.send(&topic, reading);
            }
        }
    }

    /// Lets a long time pass in one step, in which no thermometer reports.
    pub fn skip_to(&mut self, minute: impl Into<f64>) {
        self.now = minute.into();
        self.tell(json!({}));
    }

    /// At each `(minute, target)` in turn, the room `room` shows that target.
    #[track_caller]
    pub fn has_targets(&mut self, targets: &[(u32, u32)]) {
        for &(minute, target) in targets {
            self.skip_to(minute);
            self.shows(json!({ "target": target }));
        }
    }

    pub fn move_contact(&mut self, contact: &str, open: bool) {
        self.tell(json!({ "contact": contact, "open": open }));
    }

    /// The thermometer on `t/SENSOR` reports this now, and from now on.
    pub fn feel(&mut self, sensor: &str, degrees: impl Into<f64>) {
        let (topic, reading) = (format!("t/{sensor}"), degrees.into().to_string());
        self.send(&topic, &reading);
        self.steady_readings.insert(topic, reading);
    }

    /// At each `(minute, degrees)` in turn, the thermometer starts to report that.
    pub fn feel_at(&mut self, sensor: &str, readings: &[(u32, f64)]) {
        for &(minute, degrees) in readings {
            self.until(minute);
            self.feel(sensor, degrees);
        }
    }

    pub fn silence(&mut self, sensor: &str) {
        self.steady_readings.remove(&format!("t/{sensor}"));
    }

    pub fn read_wired(&mut self, sensor: &str, celsius: impl Into<f64>) {
        self.tell(json!({ "sensor": sensor, "value": celsius.into() }));
    }

    pub fn send(&mut self, topic: &str, payload: impl Display) {
        self.tell(json!({ "topic": topic, "payload": payload.to_string(), "retain": false }));
    }

    pub fn send_retained(&mut self, topic: &str, payload: impl Display) {
        self.tell(json!({ "topic": topic, "payload": payload.to_string(), "retain": true }));
    }

    /// A bare command to the room `room`.
    pub fn set(&mut self, key: &str, value: impl Display) {
        self.send(&format!("hearth/rooms/room/set/{key}"), value);
    }

    /// A JSON command to the room `room`.
    pub fn command(&mut self, payload: impl Display) {
        self.send("hearth/rooms/room/set", payload);
    }

    pub fn lose_broker(&mut self) {
        self.tell(json!({ "connected": false }));
    }

    pub fn regain_broker(&mut self) {
        self.tell(json!({ "connected": true }));
    }

    fn tell(&mut self, mut event: Value) {
        event["t"] = json!(((self.now - self.booted) * 60_000.0).round() / 1000.0);
        let outputs = self.replay.as_mut().expect("the house runs").ask(&event);
        self.record(outputs);
    }

    fn record(&mut self, outputs: Vec<Output>) {
        for output in outputs {
            match output {
                Output::Relay { t, relay, on } => {
                    let minutes = self.switchings.entry(relay).or_default();
                    if on != (minutes.len() % 2 == 1) {
                        minutes.push(self.booted + t / 60.0);
                    }
                }
                Output::Publication {
                    t,
                    topic,
                    payload,
                    retain,
                } => {
                    self.published.push(Message {
                        minute: self.booted + t / 60.0,
                        topic,
                        payload,
                        retain,
                    });
                }
            }
        }
    }
}
