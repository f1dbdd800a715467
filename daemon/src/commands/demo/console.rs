//! Prints what the daemon does, and answers the user's requests.

use std::{
    collections::HashMap,
    io::{self, Write},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use hearth_config::{Config, Id};
use hearth_drivers::mock::SimulatedHouse;
use jiff::Timestamp;
use rumqttc::{Client, QoS};
use serde::Deserialize;

use super::{
    Options,
    request::Request,
    screen,
    shared_clock::SharedClock,
    table::{self, RoomState},
};
use crate::gateway::{Action, Entry, Publication};

/// In real time.
const TABLE_EVERY: Duration = Duration::from_secs(6);
const TICK: Duration = Duration::from_millis(50);

pub(super) enum Input {
    Action(bdi::Time, Action),
    /// The error says why the request made no sense.
    Request(Result<Request, String>),
    /// The daemon has stopped.
    Ended,
}

/// What an error topic carries.
#[derive(Deserialize)]
struct Refusal {
    error: String,
}

pub(super) struct Console {
    house: Config,
    simulated: SimulatedHouse,
    client: Client,
    clock: SharedClock,
    length: Option<Duration>,
    wall_at_start: Timestamp,
    /// The daemon's time at its last action, and the shared clock's time then.
    last_action: (Duration, Duration),
    next_table: Instant,
    states: HashMap<Id, RoomState>,
    /// Requests that came before the daemon could hear a command.
    early: Vec<Result<Request, String>>,
    quitting: bool,
}

impl Console {
    pub fn new(
        house: Config,
        simulated: SimulatedHouse,
        client: Client,
        clock: SharedClock,
        options: &Options,
    ) -> Self {
        Self {
            house,
            simulated,
            client,
            clock,
            length: options.length,
            wall_at_start: Timestamp::now(),
            last_action: (Duration::ZERO, Duration::ZERO),
            next_table: Instant::now(),
            states: HashMap::new(),
            early: Vec::new(),
            quitting: false,
        }
    }

    /// Runs until the daemon has ended, and calls `stop` if it is to end.
    pub fn run(
        mut self,
        inputs: &Receiver<Input>,
        out: &mut dyn Write,
        stop: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let mut shown = writeln!(out, "{}", screen::welcome(&self.house, self.clock.speed()));
        // The daemon catches signals before it first acts, so it is not stopped until then.
        while !(self.is_live() && (self.quitting || shown.is_err())) {
            let mut lines = match inputs.recv_timeout(TICK) {
                Ok(Input::Action(time, action)) => Vec::from_iter(self.on_action(time, action)),
                Ok(Input::Request(request)) => {
                    self.early.push(request);
                    Vec::new()
                }
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Ok(Input::Ended) | Err(RecvTimeoutError::Disconnected) => return shown,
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

    fn on_action(&mut self, time: bdi::Time, action: Action) -> Option<String> {
        self.last_action = (time.since_start(), self.clock.elapsed());
        match action {
            // The log limits the rate of refusals, so they are printed from the error topics
            // instead.
            Action::Log(entry) if entry.text.starts_with("refused a command") => None,
            Action::Log(entry) if entry.level <= log::Level::Info => Some(self.log_line(&entry)),
            Action::Publish(publication) => self.on_publication(&publication),
            _ => None,
        }
    }

    /// A line goes under the name of its room or its plant.
    fn log_line(&self, entry: &Entry) -> String {
        let plant = self.house.plants.keys().find_map(|id| {
            let text = entry.text.strip_prefix(&format!("plant {id}: "))?;
            Some((id.as_str(), text))
        });
        let subject = [&entry.room, &entry.sensor, &entry.relay]
            .into_iter()
            .flatten()
            .next();
        let (subject, text) = plant.unwrap_or((subject.map_or("hearth", Id::as_str), &entry.text));
        self.line(subject, text)
    }

    /// Stores a room's state. Returns a line for a change of state, or for a refused command.
    fn on_publication(
        &mut self,
        Publication { topic, payload, .. }: &Publication,
    ) -> Option<String> {
        if let Some(room) = self.room_of(topic, "state").cloned() {
            let state = serde_json::from_str(payload).ok()?;
            let before = self.states.insert(room.clone(), state)?;
            let change = (self.states.get(&room)?).change(&before, self.house.rooms.get(&room)?)?;
            return Some(self.line(room.as_str(), &change));
        }
        let Refusal { error } = serde_json::from_str(payload).ok()?;
        let subject = self.room_of(topic, "error").map_or("hearth", Id::as_str);
        Some(self.line(subject, &format!("refused: {error}")))
    }

    fn answer(&mut self, request: Request) -> Result<Option<String>, String> {
        let units = self.house.units;
        let answer = match request {
            Request::Weather(outdoors) => {
                self.simulated.set_weather(outdoors);
                format!("it is now {} outside", units.show(outdoors))
            }
            Request::Temperature { room, to } => {
                self.simulated.set_temperature(&room, to);
                format!("{room} is now at {}", units.show(to))
            }
            Request::Window { room, open } => self.move_window(&room, open),
            Request::Sensor { sensor, plugged } => {
                self.simulated.set_plugged(&sensor, plugged);
                let state = if plugged { "plugged in" } else { "unplugged" };
                format!("the {sensor} sensor is {state}")
            }
            Request::Knob { thermostat, by } => {
                self.simulated.turn_knob(&thermostat, by);
                format!("the knob of {thermostat} is turned by {:+}", by.kelvin())
            }
            Request::Set { room, key, value } => {
                let topic = self.topic(&room, &format!("set/{key}"));
                let answer = format!("sent {value:?} to {topic}");
                let sent = self
                    .client
                    .try_publish(topic, QoS::AtLeastOnce, false, value);
                sent.map_err(|_| "too many commands at once")?;
                answer
            }
            Request::Table => return Ok(Some(self.table())),
            Request::Help => return Ok(Some(screen::help(&self.house))),
            Request::Quit => {
                self.quitting = true;
                return Ok(None);
            }
        };
        Ok(Some(self.line("demo", &answer)))
    }

    fn move_window(&self, id: &Id, open: bool) -> String {
        self.simulated.set_window(id, open);
        let is_watched = (self.house.rooms.get(id)).is_some_and(|room| !room.windows.is_empty());
        let state = match (open, is_watched) {
            (false, _) => "closed",
            (true, true) => "open",
            (true, false) => "open; it has no contact, so Hearth feels only the draught",
        };
        format!("the window in {id} is {state}")
    }

    fn table(&mut self) -> String {
        self.next_table = Instant::now() + TABLE_EVERY;
        table::draw(
            &self.house,
            &self.simulated,
            &self.time_of_day(),
            &self.states,
        )
    }

    fn line(&self, subject: &str, text: &str) -> String {
        screen::line(&self.time_of_day(), subject, text)
    }

    fn room_of(&self, topic: &str, leaf: &str) -> Option<&Id> {
        (self.house.rooms.keys()).find(|room| topic == self.topic(room, leaf))
    }

    fn topic(&self, room: &Id, leaf: &str) -> String {
        format!("{}/rooms/{room}/{leaf}", self.house.broker.base_topic)
    }

    /// Simulated time since the start.
    fn now(&self) -> Duration {
        let (time, seen) = self.last_action;
        time + self.clock.elapsed().saturating_sub(seen)
    }

    /// The simulated time of day, which the agents' reasons use too.
    fn time_of_day(&self) -> String {
        let wall = self.wall_at_start.checked_add(self.now());
        let local = wall
            .unwrap_or(Timestamp::MAX)
            .to_zoned(self.house.timezone.clone());
        local.strftime("%H:%M").to_string()
    }
}
