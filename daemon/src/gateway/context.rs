//! What the gateway's parts share: the time, the house, the climate, and the queues that lead out.

use std::{
    cell::{Ref, RefCell, RefMut},
    collections::VecDeque,
    rc::Rc,
    time::Duration,
};

use bdi::Time;
use hearth_climate::{Climate, Memory, Outcome, ProblemKind};
use hearth_config::{Config, Temperature};
use jiff::Timestamp;
use log::Level;

use super::{
    Action, Publication,
    boiler_views::BoilerViews,
    devices::{BridgeRepeats, Registry},
    event_log::{self, Subject, Throttle},
    events::HouseEvent,
    problems::{Part, Problems},
};

#[derive(Debug)]
pub(super) struct Context {
    pub now: Time,
    pub config: Rc<Config>,
    pub registry: Rc<Registry>,
    /// Shared with the rules' actions, which borrow it only during a rule's turn.
    climate: Rc<RefCell<Climate>>,
    pub outdoors: Option<Temperature>,
    pub is_outdoors_forecast: bool,
    pub boilers: BoilerViews,
    pub connected: bool,
    pub problems: Problems,
    pub repeats: BridgeRepeats,
    throttle: Throttle,
    /// See [`Gateway::changes`](super::Gateway::changes).
    pub changes: u64,
    pub events: VecDeque<HouseEvent>,
    pub actions: VecDeque<Action>,
}

impl Context {
    pub fn new(config: Config, memory: Option<Memory>, wall: Timestamp) -> Self {
        Self {
            now: Time::ZERO,
            registry: Rc::new(Registry::of(&config)),
            climate: Rc::new(Climate::start(config.clone(), memory, wall).into()),
            config: Rc::new(config),
            outdoors: None,
            is_outdoors_forecast: false,
            boilers: BoilerViews::default(),
            connected: false,
            problems: Problems::default(),
            repeats: BridgeRepeats::default(),
            throttle: Throttle::default(),
            changes: 0,
            events: VecDeque::new(),
            actions: VecDeque::new(),
        }
    }

    pub fn reload(&mut self, config: Config) {
        self.changes += 1;
        self.registry = Rc::new(Registry::of(&config));
        self.throttle = Throttle::default();
        self.repeats = BridgeRepeats::default();
        self.problems.reload(&config);
        self.climate_mut().reload(config.clone());
        self.config = Rc::new(config);
    }

    pub fn climate(&self) -> Ref<'_, Climate> {
        self.climate.borrow()
    }

    /// Takes `&mut self`, so that the compiler rules out a second borrow.
    pub fn climate_mut(&mut self) -> RefMut<'_, Climate> {
        self.climate.borrow_mut()
    }

    pub fn share_climate(&self) -> Rc<RefCell<Climate>> {
        self.climate.clone()
    }

    pub fn wall(&self) -> Timestamp {
        self.climate().wall(self.now)
    }

    /// Zero if the wall clock is past `at`.
    pub fn time_until(&self, at: Timestamp) -> Duration {
        at.duration_since(self.wall())
            .try_into()
            .unwrap_or_default()
    }

    pub fn advance(&mut self, now: Time) {
        self.now = self.now.max(now);
        self.climate.borrow_mut().advance(self.now);
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.connected = connected;
        self.changes += 1;
        self.climate_mut().set_connected(connected);
    }

    pub fn poll_climate(&mut self) -> Option<Outcome> {
        let outcome = self.climate_mut().poll()?;
        self.changes += 1;
        Some(outcome)
    }

    pub fn check_outdoors(&mut self) {
        let is_forecast = self.climate().is_outdoors_forecast();
        if std::mem::replace(&mut self.is_outdoors_forecast, is_forecast) != is_forecast {
            self.changes += 1;
        }
        let outdoors = self.climate().outdoors().known();
        if std::mem::replace(&mut self.outdoors, outdoors) != outdoors {
            self.changes += 1;
            self.emit(HouseEvent::OutdoorsChanged);
        }
    }

    pub fn check_boilers(&mut self) {
        let changed = self.boilers.refresh(&self.climate.borrow(), self.now);
        for boiler in changed {
            self.changes += 1;
            self.emit(HouseEvent::BoilerChanged(boiler));
        }
    }

    /// Logs the event at once, to keep its place among the actions, and queues it for the parts.
    pub fn emit(&mut self, event: HouseEvent) {
        event_log::write(self, &event);
        self.events.push_back(event);
    }

    /// Raises a problem, or ends it with `None`. `text` is whole sentences that stand alone.
    pub fn set_problem(&mut self, part: Part, kind: ProblemKind, text: Option<&str>) {
        if let Some(change) = self.problems.set(self.now, (part.clone(), kind), text) {
            self.changes += 1;
            self.emit(HouseEvent::Problem { part, kind, change });
        }
    }

    /// Does nothing while the broker is away.
    pub fn publish(&mut self, publication: Publication) {
        if self.connected {
            self.actions.push_back(Action::Publish(publication));
        }
    }

    pub fn log(&mut self, subject: Subject, level: Level, text: String) {
        // A rule's latest line is its summary in the snapshot.
        self.changes += 1;
        (self.actions).push_back(Action::Log(subject.entry(level, text)));
    }

    /// Logs a warning, unless there was one about the same subject lately.
    pub fn warn(&mut self, subject: Subject, text: impl FnOnce() -> String) {
        let entry = self.throttle.warning(self.now, subject, text);
        self.actions.extend(entry.map(Action::Log));
    }
}
