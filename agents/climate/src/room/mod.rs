//! A room's agent: its inputs, and what is read from it.

mod agent;
mod beliefs;
mod describe;
mod desires;
mod model;
mod modulation;
mod no_effect;
mod reason;
mod regulator;
mod steady;
mod tank;
mod windows;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Config, Delta, Direction, Id, Load, PerDirection, Room, Stage, Temperature};
use hearth_learning::{Horizon, Learned, RoomModel, SavedModel};

pub use self::tank::TankView;
use self::{
    agent::room_agent,
    beliefs::{Effort, Indoors, OpenWindow, Outdoors, Overdue, RoomConfig, ValveOpen},
    no_effect::NoEffectCheck,
    regulator::Regulator,
    tank::{Cylinder, tank_agent},
    windows::Windows,
};
pub(crate) use self::{
    modulation::{Drive, targets},
    regulator::Curve,
    tank::{TankMemory, TankPerception},
};
use crate::{Sensed, Setpoint, call::OthersTurn, dispatch::HvacStatus};

/// The agent's inputs at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Perception<'a> {
    pub indoors: Sensed,
    /// The room has waited long enough for its first reading.
    pub is_overdue: bool,
    pub outdoors: Sensed,
    pub is_outdoors_forecast: bool,
    pub open_window: Option<&'a Id>,
    pub setpoint: &'a Setpoint,
    pub hvac: &'a HvacStatus,
    pub has_relay_fault: bool,
    pub has_open_thermostat: bool,
    /// The hour of the day, in UTC.
    pub hour: f64,
}

#[derive(Debug)]
pub(crate) struct RoomAgent {
    pub agent: Agent,
    /// One of the room's own sensors has reported since the agent last ran.
    pub has_new_reading: bool,
    /// Empty unless the room is adaptive, or a tank.
    pub horizon: Horizon,
    pub drive: Drive,
    cylinder: Option<Box<Cylinder>>,
    /// When the cylinder next has news.
    tank_due: Option<Time>,
    /// As its thermostats last heard them.
    last_targets: PerDirection<Option<Temperature>>,
    windows: Windows,
    window_delay: Duration,
    has_learned_fallback: bool,
    no_effect: NoEffectCheck,
    /// How many stages start with every run. The model counts them together as full power.
    base_stages: PerDirection<usize>,
    was_running: Option<Direction>,
    /// [`Self::has_learned`], as it was last reported.
    had_learned: PerDirection<bool>,
}

impl RoomAgent {
    pub fn new(
        now: Time,
        id: &Id,
        room: &Room,
        house: &Config,
        (saved_model, curve, tank_memory): (
            Option<&SavedModel>,
            Option<Curve>,
            Option<&TankMemory>,
        ),
    ) -> Self {
        let (drive, tank) = (Drive::of(id, room, house), house.tanks.get(id));
        let model =
            (house.has_model(id, room)).then(|| RoomModel::new(room, house, saved_model, now));
        let regulator = (drive.has_boiler || drive.modulates())
            .then(|| Regulator::new(emitter(id, room, house), curve));
        Self {
            agent: match tank {
                Some(_) => tank_agent(id),
                None => room_agent(id, drive, model, regulator),
            },
            cylinder: tank.map(|it| Cylinder::new(it, room, tank_memory).into()),
            tank_due: None,
            drive,
            last_targets: PerDirection::default(),
            has_new_reading: false,
            horizon: Horizon::default(),
            windows: Windows::default(),
            window_delay: Duration::ZERO,
            has_learned_fallback: false,
            no_effect: NoEffectCheck::default(),
            base_stages: PerDirection::default(),
            was_running: None,
            had_learned: PerDirection::default(),
        }
    }

    /// Takes over from an agent with another [`Drive`], without switching any relay.
    pub fn take_over(&mut self, now: Time, old: Self) {
        self.agent.believe(now, old.effort());
        (self.windows, self.no_effect) = (old.windows, old.no_effect);
    }

    pub fn configure(&mut self, now: Time, id: &Id, room: &Room, house: &Config) {
        self.agent.believe(now, RoomConfig::of(id, room, house));
        let plant = room.plant.clone();
        self.agent.update(now, |update| {
            update.forget_if(move |turn: &OthersTurn| Some(&turn.plant) != plant.as_ref());
        });
        self.window_delay = room.window_delay;
        self.has_learned_fallback = house.learned_fallbacks.contains(id);
        if let Some((cylinder, tank)) = self.cylinder.as_mut().zip(house.tanks.get(id)) {
            cylinder.configure(tank, room, house);
        }
        let stages = &room.equipment.stages;
        self.no_effect.configure(emitter(id, room, house));
        let is_base = |it: &&Stage| it.after.is_none() && it.gap.is_none() && !it.alone;
        self.base_stages = PerDirection::from_fn(|direction| {
            1 + stages[direction].iter().skip(1).filter(is_base).count()
        });
        if let Some(mut model) = self.agent.skill_mut::<RoomModel>() {
            model.configure(room, house);
        }
    }

    /// Runs the agent, and returns when to run it again.
    pub fn decide(&mut self, now: Time, perception: Perception<'_>) -> Option<Time> {
        let window_due = self
            .windows
            .observe(perception.open_window, self.window_delay, now);
        self.feed_model(now, perception);
        self.agent.believe(now, Indoors(perception.indoors));
        self.agent.believe(now, Overdue(perception.is_overdue));
        self.agent.believe(now, Outdoors(perception.outdoors));
        self.agent
            .believe(now, OpenWindow(self.windows.open.clone()));
        self.agent.believe(now, perception.setpoint.clone());
        self.agent.believe(now, perception.hvac.clone());
        if self.drive.has_thermostats {
            (self.agent).believe(now, ValveOpen(perception.has_open_thermostat));
        }
        let advice_due = self.feed_regulator(now, perception);
        let wakes_at = self.agent.run(now);

        // A room that a limit holds back is not meant to warm any further.
        let is_free = perception.hvac.barred.heat.is_none();
        let sought = self.effort().goal();
        let sought = sought.filter(|(direction, _)| *direction == Direction::Heat && is_free);
        let indoors = perception.indoors.known();
        // A room that modulates is heated all day, and is often a little under its target.
        let slack = Delta::millikelvin(if self.drive.has_boiler || self.drive.modulates() {
            1000
        } else {
            0
        });
        let below_target =
            indoors.filter(|it| sought.is_some_and(|(_, target)| *it + slack < target));
        let is_heating = perception.hvac.running == Some(Direction::Heat);
        let effect_due = self.no_effect.observe(below_target, is_heating, now);
        let deadlines = [wakes_at, window_due, effect_due, advice_due, self.tank_due];
        deadlines.into_iter().flatten().min()
    }

    pub fn curve(&self) -> Option<Curve> {
        Some(self.agent.skill::<Regulator>()?.curve)
    }

    pub fn saved_model(&self) -> Option<SavedModel> {
        Some(self.agent.skill::<RoomModel>()?.lesson())
    }

    pub fn learned(&self) -> Option<Learned> {
        Some(self.agent.skill::<RoomModel>()?.learned())
    }

    pub fn has_learned(&self) -> PerDirection<bool> {
        let model = self.agent.skill::<RoomModel>();
        PerDirection::from_fn(|direction| {
            model.as_ref().is_some_and(|it| it.has_learned(direction))
        })
    }

    /// Whether [`Self::has_learned`] has changed since the last call.
    pub fn take_learning_news(&mut self) -> bool {
        let has_learned = self.has_learned();
        std::mem::replace(&mut self.had_learned, has_learned) != has_learned
    }

    pub fn reset_model(&mut self) {
        if let Some(mut model) = self.agent.skill_mut::<RoomModel>() {
            model.forget();
        }
        if let Some(mut regulator) = self.agent.skill_mut::<Regulator>() {
            regulator.forget();
        }
        self.cylinder.iter_mut().for_each(|it| it.forget());
    }

    pub fn open_window(&self) -> Option<&Id> {
        self.windows.open.as_ref()
    }

    pub fn is_in_frost(&self) -> bool {
        matches!(self.effort(), Effort::Frost(_))
    }

    pub fn has_no_effect(&self) -> bool {
        self.no_effect.is_raised()
    }

    fn effort(&self) -> Effort {
        self.agent.belief().unwrap_or(Effort::None)
    }
}

/// What gives the room its heat.
fn emitter(id: &Id, room: &Room, house: &Config) -> Option<Load> {
    let first_heater = room.equipment.stages.heat.first().map(|stage| &stage.relay);
    Some(
        house
            .relays
            .get(house.valves_of(id).next().or(first_heater)?)?
            .load,
    )
}
