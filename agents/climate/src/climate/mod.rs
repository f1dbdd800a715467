//! A whole house of thermometers, agents and relays. An event costs only as much as the rooms
//! that it concerns.

mod adaptive;
mod boilers;
mod commands;
mod configure;
mod events;
mod explain;
mod first_reading;
mod meter;
mod monitor;
mod open_windows;
mod outdoors;
mod problems;
mod schedules;
mod settle;
mod shortfall;
mod tanks;
mod thermostats;
mod update_view;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Config, House, Id, Temperature};
use hearth_learning::SavedModel;
use jiff::Timestamp;

pub use self::events::ContactNews;
use self::monitor::Monitor;
use crate::{
    Alarm, Memory, Outlook, Owner, PriceSlot, ProblemKind, RelayCommand, RoomView, Setpoint,
    TankView, ThermostatCommand, ThermostatView, Weather,
    burner::Burner,
    clock::Clock,
    deadlines::Deadlines,
    dispatch::{Dispatch, GuardMemory},
    plant::{LastUsed, PlantAgent},
    room::{Curve, RoomAgent, TankMemory},
    schedule_edit::ScheduleEdit,
    thermometer::Thermometer,
    thermostat::Steered,
    user_settings::UserSettings,
    words::Wording,
};

const SAVE_TIME_LEFT_EVERY: Duration = Duration::from_secs(60 * 60);
const STOPPED: &str = "Hearth has stopped";
/// Any event settles in one pass, so this many passes in a row can only be a bug.
const MOST_SETTLINGS: u8 = 16;

/// What the house has decided or noticed, for its host to carry out or pass on.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Relay {
        command: RelayCommand,
        owner: Option<Owner>,
        reason: String,
    },
    /// This room's [view](Climate::view), [outlook](Climate::outlook) or
    /// [problems](Climate::problems) have changed.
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
    Thermostat(Id),
    Boiler(Id),
    SaveModels,
    TimeLeft,
    Losses,
    Forecast,
    Trace(Owner),
}

#[derive(Debug)]
struct RoomState {
    agent: RoomAgent,
    /// `None` when the setpoint is stale and must be recomputed.
    setpoint: Option<Setpoint>,
    view: Option<RoomView>,
    outlook: Outlook,
    /// The outlook has changed since the view was last reported.
    has_new_outlook: bool,
    monitor: Monitor,
    problems: Vec<(ProblemKind, String)>,
    thermostats: Vec<Id>,
    thermostat_views: Vec<(Id, ThermostatView)>,
    tank_view: Option<TankView>,
}

/// The control of a whole house. Call [`advance`](Self::advance) with the time, report what
/// happened, then [`poll`](Self::poll) until it returns `None`.
#[derive(Debug)]
pub struct Climate {
    house: Config,
    now: Time,
    clock: Clock,
    thermometers: BTreeMap<Id, Thermometer>,
    contacts: BTreeMap<Id, ContactNews>,
    open_windows: BTreeMap<Id, Option<Timestamp>>,
    cold_rooms: BTreeSet<Id>,
    rooms: BTreeMap<Id, RoomState>,
    plants: BTreeMap<Id, PlantAgent>,
    thermostats: BTreeMap<Id, Steered>,
    thermostat_commands: Vec<ThermostatCommand>,
    burners: BTreeMap<Id, Burner>,
    has_broker: bool,
    prices: Vec<PriceSlot>,
    forecast: Vec<Weather>,
    /// The temperature that the forecast has for the present.
    forecast_now: Option<Temperature>,
    settings: BTreeMap<Id, UserSettings>,
    last_hold: u64,
    schedule_edits: BTreeMap<Id, ScheduleEdit>,
    models: BTreeMap<Id, SavedModel>,
    curves: BTreeMap<Id, Curve>,
    tanks: BTreeMap<Id, TankMemory>,
    last_used: LastUsed,
    dispatch: Dispatch,
    /// The rooms that use each sensor or contact, by index in the house file.
    dependents: BTreeMap<Id, Vec<usize>>,
    /// For each sensor that is a thermostat's own, that thermostat.
    thermostats_by_sensor: BTreeMap<Id, Id>,
    timers: Deadlines<Timer>,
    /// The rooms whose agents must run again, by index in the house file.
    unsettled: BTreeSet<usize>,
    unsettled_plants: BTreeSet<Id>,
    outcomes: VecDeque<Outcome>,
    /// How many calls of `settle` in a row have produced outcomes.
    settlings: u8,
    /// The guard's saved state, held back until a save succeeds: see `hear_stored`.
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
            thermostats: BTreeMap::new(),
            thermostat_commands: Vec::new(),
            burners: BTreeMap::new(),
            has_broker: false,
            prices: Vec::new(),
            forecast: Vec::new(),
            forecast_now: None,
            settings: memory.rooms,
            last_hold: memory.last_hold,
            schedule_edits: memory.schedules,
            models: memory.learned,
            curves: memory.curves,
            tanks: memory.tanks,
            last_used: LastUsed::recall(memory.used),
            dispatch: Dispatch::new(Time::ZERO),
            dependents: BTreeMap::new(),
            thermostats_by_sensor: BTreeMap::new(),
            timers: Deadlines::new(),
            unsettled: BTreeSet::new(),
            unsettled_plants: BTreeSet::new(),
            outcomes: VecDeque::new(),
            settlings: 0,
            unconfirmed: is_known.then_some(memory.guard),
            storage_alarm: false,
            stopped: false,
        };
        (climate.settings.values_mut()).for_each(|settings| settings.resume_counting(wall));
        climate.schedule_time_left_save();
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
        climate.dispatch.recall(climate.unconfirmed.as_ref());
        climate.dispatch.recall_meter(memory.meter);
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

    /// Whether a relay's load is known to be off, and not merely commanded off.
    pub fn is_surely_off(&self, relay: &Id) -> bool {
        self.dispatch.is_surely_off(relay)
    }

    pub fn memory(&self) -> Memory {
        let chosen = self
            .settings
            .iter()
            .filter(|(_, settings)| **settings != UserSettings::default());
        Memory {
            rooms: chosen
                .map(|(id, settings)| (id.clone(), settings.to_save(self.wall_now())))
                .collect(),
            last_hold: self.last_hold,
            schedules: self.schedule_edits.clone(),
            learned: self.models.clone(),
            curves: self.curves.clone(),
            tanks: self.tanks.clone(),
            open_windows: self.open_windows.clone(),
            cold_rooms: self.cold_rooms.clone(),
            used: self.last_used.used.clone(),
            guard: self.dispatch.memory(),
            meter: self.dispatch.meter_checkpoint(),
            lost_sensors: (self.thermometers.iter())
                .filter_map(|(id, it)| Some((id.clone(), it.lost_probe()?)))
                .collect(),
            last_indoors: (self.rooms.iter())
                .filter_map(|(id, room)| Some((id.clone(), room.monitor.temperature_to_save()?)))
                .collect(),
            periods_short: (self.rooms.iter())
                .map(|(id, room)| (id.clone(), room.monitor.periods_short()))
                .filter(|(_, periods)| *periods != [0; 2])
                .collect(),
        }
    }

    /// The [`memory`](Self::memory), with all that has been learned by now. The hourly save of
    /// the models counts from this one.
    pub fn memory_to_save(&mut self) -> Memory {
        self.copy_models();
        self.timers.set(Timer::SaveModels, None);
        self.schedule_model_save();
        self.memory()
    }

    /// When to [`advance`](Self::advance), if nothing happens before.
    pub fn deadline(&self) -> Option<Time> {
        let deadlines = self
            .timers
            .next()
            .into_iter()
            .chain(self.dispatch.deadline());
        deadlines.min().filter(|_| !self.stopped)
    }

    /// Moves time on, and fires every timer that is due by then.
    pub fn advance(&mut self, now: Time) {
        self.now = self.now.max(now);
        self.dispatch.set_time(self.now);
        while let Some(timer) = self.timers.pop_due(self.now) {
            match timer {
                Timer::Sensor(id) => drop(self.with_thermometer(&id, Thermometer::time_out)),
                Timer::Contact(id) => self.review_window(&id),
                Timer::Setpoint(id) => self.forget_setpoint(&id),
                Timer::SaveModels => {
                    let is_new = self.copy_models();
                    self.save_if(is_new);
                    self.schedule_model_save();
                }
                Timer::Trace(whose) => drop(self.set_trace(&whose, 0)),
                Timer::Forecast => self.read_forecast(),
                Timer::Losses => self.outcomes.push_back(Outcome::Remember),
                Timer::TimeLeft => {
                    let is_counting = self.schedule_time_left_save();
                    self.save_if(is_counting);
                }
                Timer::Room(id) | Timer::Monitor(id) => self.unsettle(&id),
                Timer::Thermostat(id) => {
                    let room = (self.house.thermostats.get(&id)).and_then(|it| it.room.clone());
                    room.inspect(|room| self.unsettle(room));
                }
                Timer::Boiler(id) => drop(self.review_boiler(&id)),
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
            self.settlings = self.outcomes.front().map_or(0, |_| self.settlings + 1);
            assert!(
                self.settlings <= MOST_SETTLINGS,
                "the decisions do not come to rest: {:?}",
                self.outcomes.front()
            );
        }
        self.outcomes.pop_front()
    }

    /// Switches everything off for good, and leaves the thermostats regulating by themselves.
    pub fn stop(&mut self) {
        self.stopped = true;
        self.copy_models();
        self.dispatch.stop_all();
        self.unsettle_all();
        self.settle();
        self.thermostat_commands = self.releases();
    }

    /// Returns whether a timed command is running. If so its time left is saved periodically, since
    /// the next start may have a wrong clock.
    fn schedule_time_left_save(&mut self) -> bool {
        let wall = self.wall_now();
        let is_counting = self.settings.values().any(|it| it.is_timed(wall));
        let due = is_counting.then(|| self.now + SAVE_TIME_LEFT_EVERY);
        self.timers.set(Timer::TimeLeft, due);
        is_counting
    }

    fn save_if(&mut self, has_changed: bool) {
        self.outcomes
            .extend(has_changed.then_some(Outcome::Remember));
    }

    fn wall_now(&self) -> Timestamp {
        self.clock.wall(self.now)
    }

    fn words(&self) -> Wording<'_> {
        Wording {
            units: self.house.units,
            clock: &self.clock,
            house: &self.house,
            dispatch: &self.dispatch,
        }
    }

    fn forget_setpoint(&mut self, room: &Id) {
        if let Some(state) = self.rooms.get_mut(room) {
            state.setpoint = None;
        }
        self.unsettle(room);
    }

    fn unsettle(&mut self, room: &Id) {
        self.unsettled.extend(self.house.rooms.get_index_of(room));
    }

    /// Marks every room that uses this sensor or contact.
    fn unsettle_dependents(&mut self, input: &Id) {
        let rooms = self.dependents.get(input).into_iter().flatten();
        self.unsettled.extend(rooms);
    }

    fn unsettle_all(&mut self) {
        self.unsettled = (0..self.house.rooms.len()).collect();
        self.unsettled_plants = self.plants.keys().cloned().collect();
    }
}
