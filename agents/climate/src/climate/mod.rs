//! A whole house of thermometers, agents and relays. An event costs only as much as the rooms
//! that it concerns.

mod configure;
mod settle;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bdi::Time;
use hearth_config::{House, Id};
use jiff::Timestamp;

use crate::{
    Alarm, Command, Doubt, Measurement, Memory, Refusal, RelayCommand, RelayNews, RoomView, Sensed,
    choices::Choices,
    clock::Clock,
    deadlines::Deadlines,
    guard::{Guard, GuardMemory, RoomMemory},
    room::RoomAgent,
    thermometer::Thermometer,
};

/// What the house has decided or noticed, for its host to carry out or pass on.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Relay {
        command: RelayCommand,
        room: Option<Id>,
        reason: String,
    },
    /// This room's [view](Climate::view) has changed.
    Room(Id),
    Alarm {
        room: Id,
        alarm: Alarm,
        raised: bool,
    },
    Sensor {
        sensor: Id,
        lost: bool,
    },
    /// The [memory](Climate::memory) has changed.
    Remember,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    Sensor(Id),
    Room(Id),
}

#[derive(Debug)]
struct Occupied {
    agent: RoomAgent,
    view: Option<RoomView>,
    remembered: RoomMemory,
}

/// Move its time on with [`advance`](Self::advance), tell it what happened, then
/// [`poll`](Self::poll) until it has no more to say.
#[derive(Debug)]
pub struct Climate {
    house: House,
    now: Time,
    clock: Clock,
    thermometers: BTreeMap<Id, Thermometer>,
    rooms: BTreeMap<Id, Occupied>,
    choices: BTreeMap<Id, Choices>,
    guard: Guard,
    /// The rooms that each sensor concerns.
    audience: BTreeMap<Id, Vec<Id>>,
    /// The room of each relay.
    owners: BTreeMap<Id, Id>,
    timers: Deadlines<Timer>,
    /// Rooms that have news, by their place in the file.
    unsettled: BTreeSet<usize>,
    outcomes: VecDeque<Outcome>,
    /// What the guard knew at the last exit, until it may count on it.
    unconfirmed: Option<GuardMemory>,
    storage_alarm: bool,
    stopped: bool,
}

impl Climate {
    /// Starts at [`Time::ZERO`], without a broker. `memory` is `None` if it was lost.
    pub fn start(house: House, memory: Option<Memory>, wall: Timestamp) -> Self {
        let (choices, guard_memory) = memory.map(|memory| (memory.rooms, memory.guard)).unzip();
        let mut climate = Self {
            clock: Clock::new(house.timezone.clone(), Time::ZERO, wall),
            house,
            now: Time::ZERO,
            thermometers: BTreeMap::new(),
            rooms: BTreeMap::new(),
            choices: choices.unwrap_or_default(),
            guard: Guard::new(),
            audience: BTreeMap::new(),
            owners: BTreeMap::new(),
            timers: Deadlines::new(),
            unsettled: BTreeSet::new(),
            outcomes: VecDeque::new(),
            unconfirmed: None,
            storage_alarm: false,
            stopped: false,
        };
        climate.configure();
        climate.guard.recall(guard_memory.as_ref());
        climate.unconfirmed = guard_memory;
        climate
    }

    pub fn house(&self) -> &House {
        &self.house
    }

    /// `None` for a room that the house does not have.
    pub fn view(&self, room: &str) -> Option<&RoomView> {
        self.rooms.get(room)?.view.as_ref()
    }

    pub fn memory(&self) -> Memory {
        let chosen = self
            .choices
            .iter()
            .filter(|(_, choices)| **choices != Choices::default());
        Memory {
            rooms: chosen
                .map(|(id, choices)| (id.clone(), choices.clone()))
                .collect(),
            guard: self.guard.memory(self.stopped),
        }
    }

    /// When to [`advance`](Self::advance), if nothing happens before.
    pub fn deadline(&self) -> Option<Time> {
        let deadlines = self.timers.next().into_iter().chain(self.guard.deadline());
        deadlines.min().filter(|_| !self.stopped)
    }

    /// Moves time on, and notes all that is due by then.
    pub fn advance(&mut self, now: Time) {
        self.now = self.now.max(now);
        self.guard.set_time(self.now);
        while let Some(timer) = self.timers.pop_due(self.now) {
            match timer {
                Timer::Sensor(id) => drop(self.with_thermometer(&id, Thermometer::time_out)),
                Timer::Room(id) => self.unsettle(&id),
            }
        }
    }

    pub fn poll(&mut self) -> Option<Outcome> {
        if self.outcomes.is_empty() && !self.stopped {
            self.settle();
        }
        self.outcomes.pop_front()
    }

    /// Switches everything off for good.
    pub fn stop(&mut self) {
        self.stopped = true;
        self.guard.stop_all();
        self.unsettle_all();
        self.settle();
    }
}

/// What can happen.
impl Climate {
    pub fn set_clock(&mut self, wall: Timestamp) {
        self.clock = Clock::new(self.house.timezone.clone(), self.now, wall);
        self.unsettle_all();
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.guard.set_connected(connected);
        self.unsettle_all();
    }

    pub fn read(&mut self, sensor: &Id, measurement: Measurement) -> Result<(), Doubt> {
        let (now, wall) = (self.now, self.clock.wall(self.now));
        self.with_thermometer(sensor, |it| it.read(measurement, now, wall))
            .unwrap_or(Ok(()))
    }

    pub fn sensor_offline(&mut self, sensor: &Id) {
        self.with_thermometer(sensor, Thermometer::go_offline);
    }

    pub fn hear(&mut self, relay: &Id, news: RelayNews) {
        self.guard.hear(relay, news);
        self.unsettle_owner(relay);
    }

    /// Whether the command changed anything that must be remembered.
    pub fn obey(&mut self, room: &Id, command: &Command) -> Result<bool, Refusal> {
        let config = self.house.rooms.get(room);
        let config = config.ok_or_else(|| Refusal(format!("there is no room {room}")))?;
        let choices = self.choices.entry(room.clone()).or_default();
        let before = choices.clone();
        choices.obey(command, config, self.house.units)?;
        let changed = *choices != before;
        self.unsettle(room);
        Ok(changed)
    }

    pub fn set_storage_alarm(&mut self, raised: bool) {
        if std::mem::replace(&mut self.storage_alarm, raised) != raised {
            self.unsettle_all();
        }
    }

    /// A memory of this run is on disk. Only now may the last run's rests count: had the power
    /// gone before, the next start would have believed them again, whatever ran meanwhile.
    pub fn confirm_stored(&mut self) {
        if let Some(memory) = self.unconfirmed.take() {
            self.guard.credit_rests(&memory);
            self.unsettle_all();
        }
    }

    fn with_thermometer<R>(
        &mut self,
        id: &Id,
        change: impl FnOnce(&mut Thermometer) -> R,
    ) -> Option<R> {
        let thermometer = self.thermometers.get_mut(id)?;
        let before = (thermometer.sensed(), thermometer.humidity());
        let result = change(thermometer);
        let after = (thermometer.sensed(), thermometer.humidity());
        self.timers
            .set(Timer::Sensor(id.clone()), thermometer.deadline());
        let lost = after.0 == Sensed::Lost;
        if lost != (before.0 == Sensed::Lost) {
            self.outcomes.push_back(Outcome::Sensor {
                sensor: id.clone(),
                lost,
            });
        }
        if after != before {
            let rooms = self.audience.get(id).into_iter().flatten();
            self.unsettled
                .extend(rooms.filter_map(|room| self.house.rooms.get_index_of(room)));
        }
        Some(result)
    }

    fn unsettle(&mut self, room: &Id) {
        self.unsettled.extend(self.house.rooms.get_index_of(room));
    }

    fn unsettle_owner(&mut self, relay: &Id) {
        if let Some(room) = self.owners.get(relay).cloned() {
            self.unsettle(&room);
        }
    }

    fn unsettle_all(&mut self) {
        self.unsettled = (0..self.house.rooms.len()).collect();
    }
}
