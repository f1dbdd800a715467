//! A whole house of thermometers, agents and relays. An event costs only as much as the rooms
//! that it concerns.

mod configure;
mod events;
mod explain;
mod lessons;
mod monitor;
mod open_windows;
mod problems;
mod settle;
mod shortfall;
mod show;
mod unread;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Config, House, Id};
use hearth_learning::Lesson;
use jiff::Timestamp;

pub use self::events::ContactNews;
use self::monitor::Monitor;
use crate::{
    Alarm, Memory, Owner, ProblemKind, RelayCommand, RoomView, Setpoint,
    choices::Choices,
    clock::Clock,
    deadlines::Deadlines,
    guard::{Dispatch as Guard, GuardMemory},
    plant::{PlantAgent, Wear},
    room::RoomAgent,
    thermometer::Thermometer,
};

const SAVE_TIME_LEFT_EVERY: Duration = Duration::from_secs(60 * 60);
const STOPPED: &str = "Hearth has stopped";
/// One is enough for any event, and each is hundreds of rounds of the guard.
const MOST_SETTLINGS: u8 = 16;

/// What the house has decided or noticed, for its host to carry out or pass on.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Relay {
        command: RelayCommand,
        owner: Option<Owner>,
        reason: String,
    },
    /// This room's [view](Climate::view) or [problems](Climate::problems) have changed.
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
    Contact(Id),
    Setpoint(Id),
    Room(Id),
    Monitor(Id),
    Plant(Id),
    Lessons,
    TimeLeft,
    Losses,
    Trace(Owner),
}

#[derive(Debug)]
struct Occupied {
    agent: RoomAgent,
    /// `None` when it must be looked up again.
    setpoint: Option<Setpoint>,
    view: Option<RoomView>,
    monitor: Monitor,
    problems: Vec<(ProblemKind, String)>,
}

/// Move its time on with [`advance`](Self::advance), tell it what happened, then
/// [`poll`](Self::poll) until it has no more to say.
#[derive(Debug)]
pub struct Climate {
    house: Config,
    now: Time,
    clock: Clock,
    thermometers: BTreeMap<Id, Thermometer>,
    contacts: BTreeMap<Id, ContactNews>,
    open_windows: BTreeMap<Id, Option<Timestamp>>,
    cold_rooms: BTreeSet<Id>,
    rooms: BTreeMap<Id, Occupied>,
    plants: BTreeMap<Id, PlantAgent>,
    choices: BTreeMap<Id, Choices>,
    lessons: BTreeMap<Id, Lesson>,
    wear: Wear,
    guard: Guard,
    /// The rooms that each sensor or contact concerns, by their place in the file.
    audience: BTreeMap<Id, Vec<usize>>,
    timers: Deadlines<Timer>,
    /// Rooms that have news, by their place in the file.
    unsettled: BTreeSet<usize>,
    unsettled_plants: BTreeSet<Id>,
    outcomes: VecDeque<Outcome>,
    /// How many times in a row settling has had more to say.
    settlings: u8,
    /// What the guard knew at the last exit, until it may count on it.
    unconfirmed: Option<GuardMemory>,
    storage_alarm: bool,
    stopped: bool,
}

impl Climate {
    /// Starts at [`Time::ZERO`], without a broker. `memory` is `None` if it was lost.
    pub fn start(house: impl Into<Config>, memory: Option<Memory>, wall: Timestamp) -> Self {
        let house = house.into();
        let is_known = memory.is_some();
        let memory = memory.unwrap_or_default();
        let mut climate = Self {
            clock: Clock::new(house.timezone.clone(), Time::ZERO, wall),
            house,
            now: Time::ZERO,
            thermometers: BTreeMap::new(),
            contacts: BTreeMap::new(),
            open_windows: BTreeMap::new(),
            cold_rooms: memory.cold_rooms,
            rooms: BTreeMap::new(),
            plants: BTreeMap::new(),
            choices: memory.rooms,
            lessons: memory.learned,
            wear: Wear::recall(memory.used),
            guard: Guard::new(Time::ZERO),
            audience: BTreeMap::new(),
            timers: Deadlines::new(),
            unsettled: BTreeSet::new(),
            unsettled_plants: BTreeSet::new(),
            outcomes: VecDeque::new(),
            settlings: 0,
            unconfirmed: is_known.then_some(memory.guard),
            storage_alarm: false,
            stopped: false,
        };
        (climate.choices.values_mut()).for_each(|choices| choices.resume_counting(wall));
        climate.plan_to_save_time_left();
        climate.configure();
        climate.recall_windows(memory.open_windows);
        for (id, periods) in memory.periods_short {
            if let Some(room) = climate.rooms.get_mut(&id) {
                room.monitor.recall(periods);
            }
        }
        for (id, indoors) in memory.last_indoors {
            if let Some(room) = climate.rooms.get_mut(&id) {
                room.monitor.indoors = Some(indoors);
            }
        }
        for (id, probe) in &memory.lost_sensors {
            climate.with_thermometer(id, |it| it.recall_loss(probe));
        }
        climate.guard.recall(climate.unconfirmed.as_ref());
        climate
    }

    pub fn house(&self) -> &House {
        &self.house
    }

    pub fn config(&self) -> &Config {
        &self.house
    }

    /// `None` for a room that the house does not have.
    pub fn view(&self, room: &str) -> Option<&RoomView> {
        self.rooms.get(room)?.view.as_ref()
    }

    /// Whether a relay is known to have its load off, and not merely to have been told so.
    pub fn is_surely_off(&self, relay: &Id) -> bool {
        self.guard.is_surely_off(relay)
    }

    pub fn memory(&self) -> Memory {
        let chosen = self
            .choices
            .iter()
            .filter(|(_, choices)| **choices != Choices::default());
        Memory {
            rooms: chosen
                .map(|(id, choices)| (id.clone(), choices.to_save(self.clock.wall(self.now))))
                .collect(),
            learned: self.lessons.clone(),
            open_windows: self.open_windows.clone(),
            cold_rooms: self.cold_rooms.clone(),
            used: self.wear.used.clone(),
            guard: self.guard.memory(),
            lost_sensors: (self.thermometers.iter())
                .filter_map(|(id, it)| Some((id.clone(), it.lost_probe()?)))
                .collect(),
            last_indoors: (self.rooms.iter())
                .filter_map(|(id, room)| Some((id.clone(), room.monitor.worrying_temperature()?)))
                .collect(),
            periods_short: (self.rooms.iter())
                .map(|(id, room)| (id.clone(), room.monitor.periods_short()))
                .filter(|(_, periods)| *periods != [0; 2])
                .collect(),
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
                Timer::Contact(id) => self.review_window(&id),
                Timer::Setpoint(id) => self.forget_setpoint(&id),
                Timer::Lessons => {
                    let is_new = self.note_lessons();
                    self.outcomes.extend(is_new.then_some(Outcome::Remember));
                    self.plan_to_note_lessons();
                }
                Timer::Trace(whose) => drop(self.set_trace(&whose, 0)),
                Timer::Losses => self.outcomes.push_back(Outcome::Remember),
                Timer::TimeLeft => {
                    let is_counting = self.plan_to_save_time_left();
                    self.outcomes
                        .extend(is_counting.then_some(Outcome::Remember));
                }
                Timer::Room(id) | Timer::Monitor(id) => self.unsettle(&id),
                Timer::Plant(id) => drop(self.unsettled_plants.insert(id)),
            }
        }
    }

    /// # Panics
    ///
    /// If a bug keeps the decisions from coming to rest. To go on would make a relay chatter.
    pub fn poll(&mut self) -> Option<Outcome> {
        if self.outcomes.is_empty() && !self.stopped {
            self.settle();
            self.settlings = match self.outcomes.is_empty() {
                true => 0,
                false => self.settlings + 1,
            };
            assert!(
                self.settlings <= MOST_SETTLINGS,
                "the decisions do not come to rest: {:?}",
                self.outcomes.front()
            );
        }
        self.outcomes.pop_front()
    }

    /// Switches everything off for good.
    pub fn stop(&mut self) {
        self.stopped = true;
        self.note_lessons();
        self.guard.stop_all();
        self.unsettle_all();
        self.settle();
    }

    /// Whether a timed command is running. Its time left is saved, for a start on a wrong clock.
    fn plan_to_save_time_left(&mut self) -> bool {
        let wall = self.clock.wall(self.now);
        let is_counting = self.choices.values().any(|it| it.is_timed(wall));
        let due = is_counting.then(|| self.now + SAVE_TIME_LEFT_EVERY);
        self.timers.set(Timer::TimeLeft, due);
        is_counting
    }

    fn forget_setpoint(&mut self, room: &Id) {
        if let Some(occupied) = self.rooms.get_mut(room) {
            occupied.setpoint = None;
        }
        self.unsettle(room);
    }

    fn unsettle(&mut self, room: &Id) {
        self.unsettled.extend(self.house.rooms.get_index_of(room));
    }

    fn unsettle_all(&mut self) {
        self.unsettled = (0..self.house.rooms.len()).collect();
        self.unsettled_plants = self.plants.keys().cloned().collect();
    }
}
