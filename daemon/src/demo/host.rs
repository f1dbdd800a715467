//! Tells what the daemon does, and answers the visitor.

use std::{
    collections::HashMap,
    io::{self, Write},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use hearth_config::{House, Id};
use hearth_drivers::mock::SimulatedHouse;
use jiff::Timestamp;
use rumqttc::{Client, QoS};

use super::{
    Options,
    request::Request,
    screen::{self, RoomState},
};
use crate::gateway::{Action, Publication};

/// In real time.
const TABLE_EVERY: Duration = Duration::from_secs(6);
const TICK: Duration = Duration::from_millis(50);

pub(super) enum Cue {
    Acted(bdi::Time, Action),
    /// The error says why the request made no sense.
    Asked(Result<Request, String>),
    /// The daemon has stopped.
    Ended,
}

pub(super) struct Host {
    house: House,
    simulated: SimulatedHouse,
    client: Client,
    speed: u16,
    length: Option<Duration>,
    wall_at_start: Timestamp,
    /// The daemon's time when it last acted, and when that was.
    last_action: (Duration, Instant),
    next_table: Instant,
    states: HashMap<Id, RoomState>,
    /// Requests that came before the daemon could hear a command.
    early: Vec<Result<Request, String>>,
    quitting: bool,
}

impl Host {
    pub fn new(house: House, simulated: SimulatedHouse, client: Client, options: &Options) -> Self {
        Self {
            house,
            simulated,
            client,
            speed: options.speed,
            length: options.length,
            wall_at_start: Timestamp::now(),
            last_action: (Duration::ZERO, Instant::now()),
            next_table: Instant::now(),
            states: HashMap::new(),
            early: Vec::new(),
            quitting: false,
        }
    }

    /// Runs until the daemon has ended, and calls `stop` if it is to end.
    pub fn run(
        mut self,
        cues: &Receiver<Cue>,
        out: &mut dyn Write,
        stop: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let mut shown = writeln!(out, "{}", screen::welcome(&self.house, self.speed));
        // The daemon catches signals before it first acts, so it is not stopped until then.
        while !(self.is_live() && (self.quitting || shown.is_err())) {
            let mut lines = match cues.recv_timeout(TICK) {
                Ok(Cue::Acted(time, action)) => Vec::from_iter(self.witness(time, action)),
                Ok(Cue::Asked(request)) => {
                    self.early.push(request);
                    Vec::new()
                }
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Ok(Cue::Ended) | Err(RecvTimeoutError::Disconnected) => return shown,
            };
            if self.is_live() {
                self.take_turn(&mut lines);
            }
            shown = shown.and_then(|()| lines.iter().try_for_each(|line| writeln!(out, "{line}")));
        }
        stop()?;
        shown
    }

    /// The daemon is on the broker, and has shown every room.
    fn is_live(&self) -> bool {
        self.states.len() == self.house.rooms.len()
    }

    fn take_turn(&mut self, lines: &mut Vec<String>) {
        for request in std::mem::take(&mut self.early) {
            let answer = request.and_then(|request| self.answer(request));
            lines.extend(answer.unwrap_or_else(|cause| Some(self.line("demo", &cause))));
        }
        self.quitting |= self.length.is_some_and(|length| self.now() >= length);
        let all_read = self.states.values().all(RoomState::has_temperature);
        if self.quitting || (all_read && Instant::now() >= self.next_table) {
            lines.push(self.table());
        }
    }

    fn witness(&mut self, time: bdi::Time, action: Action) -> Option<String> {
        self.last_action = (time.since_start(), Instant::now());
        match action {
            Action::Log(entry) if entry.level == log::Level::Info => {
                let subject = entry.room.or(entry.sensor).or(entry.relay);
                Some(self.line(subject.as_ref().map_or("hearth", Id::as_str), &entry.text))
            }
            Action::Publish(publication) => {
                self.remember(&publication);
                None
            }
            _ => None,
        }
    }

    fn remember(&mut self, Publication { topic, payload, .. }: &Publication) {
        let mut rooms = self.house.rooms.keys();
        let room = rooms.find(|room| *topic == self.topic(room, "state"));
        if let (Some(room), Ok(state)) = (room, serde_json::from_str(payload)) {
            self.states.insert(room.clone(), state);
        }
    }

    fn answer(&mut self, request: Request) -> Result<Option<String>, String> {
        let units = self.house.units;
        Ok(match request {
            Request::Weather(outdoors) => {
                self.simulated.set_weather(outdoors);
                Some(self.line(
                    "demo",
                    &format!("it is now {} outside", units.show(outdoors)),
                ))
            }
            Request::Temperature { room, to } => {
                self.simulated.set_temperature(&room, to);
                Some(self.line("demo", &format!("{room} is now at {}", units.show(to))))
            }
            Request::Set { room, key, value } => {
                let topic = self.topic(&room, &format!("set/{key}"));
                let told = format!("sent {value:?} to {topic}");
                let sent = self
                    .client
                    .try_publish(topic, QoS::AtLeastOnce, false, value);
                sent.map_err(|_| "too many commands at once")?;
                Some(self.line("demo", &told))
            }
            Request::Table => Some(self.table()),
            Request::Help => Some(screen::help(&self.house)),
            Request::Quit => {
                self.quitting = true;
                None
            }
        })
    }

    fn table(&mut self) -> String {
        self.next_table = Instant::now() + TABLE_EVERY;
        screen::table(
            &self.house,
            &self.clock(),
            self.simulated.weather(),
            &self.states,
        )
    }

    fn line(&self, subject: &str, text: &str) -> String {
        screen::line(&self.clock(), subject, text)
    }

    fn topic(&self, room: &Id, leaf: &str) -> String {
        format!("{}/rooms/{room}/{leaf}", self.house.broker.base_topic)
    }

    /// Simulated time since the start.
    fn now(&self) -> Duration {
        let (time, seen) = self.last_action;
        time + seen.elapsed() * self.speed.into()
    }

    /// The simulated time of day, which the agents' reasons use too.
    fn clock(&self) -> String {
        let wall = self.wall_at_start.checked_add(self.now());
        let local = wall
            .unwrap_or(Timestamp::MAX)
            .to_zoned(self.house.timezone.clone());
        local.strftime("%H:%M").to_string()
    }
}
