//! A room's agent: what it is shown, and what is read from it.

mod agent;
mod beliefs;
mod desires;
mod effect;
mod reason;
mod steady;
mod told;
mod windows;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Control, Direction, EachWay, House, Id, Room};
use hearth_learning::{Course, Learned, Lesson, Outlook, RoomModel, Surroundings};

use self::{
    agent::room_agent,
    beliefs::{Doubted, Effort, Habits, Indoors, OpenWindow, Outdoors, Overdue},
    effect::Effect,
    windows::Windows,
};
use crate::{Sensed, Setpoint, call::OthersTurn, guard::HvacStatus, words::Narrator};

/// All that the agent is shown of its room at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Perception<'a> {
    pub indoors: Sensed,
    /// It has waited long enough for its first reading.
    pub is_overdue: bool,
    pub outdoors: Sensed,
    pub open_window: Option<&'a Id>,
    pub setpoint: &'a Setpoint,
    pub hvac: &'a HvacStatus,
    pub has_relay_fault: bool,
    /// Of the day, in UTC.
    pub hour: f64,
}

#[derive(Debug)]
pub(crate) struct RoomAgent {
    pub agent: Agent,
    /// One of its own sensors has reported since it last decided.
    pub has_new_reading: bool,
    /// Empty unless it is adaptive.
    pub outlook: Outlook,
    windows: Windows,
    window_delay: Duration,
    effect: Effect,
    /// How many stages start with every run. The model counts them together as full power.
    base_stages: EachWay<usize>,
    was_running: Option<Direction>,
}

impl RoomAgent {
    pub fn new(now: Time, id: &Id, room: &Room, house: &House, lesson: Option<&Lesson>) -> Self {
        let model =
            (room.control == Control::Adaptive).then(|| RoomModel::new(room, house, lesson, now));
        Self {
            agent: room_agent(id, model),
            has_new_reading: false,
            outlook: Outlook::default(),
            windows: Windows::default(),
            window_delay: Duration::ZERO,
            effect: Effect::default(),
            base_stages: EachWay::default(),
            was_running: None,
        }
    }

    /// Takes over from an agent with another `control`, without a click of any relay.
    pub fn succeed(&mut self, now: Time, old: Self) {
        self.agent.believe(now, old.effort());
        (self.windows, self.effect) = (old.windows, old.effect);
    }

    pub fn configure(&mut self, now: Time, id: &Id, room: &Room, house: &House) {
        self.agent.believe(now, Habits::of(id, room, house));
        let plant = room.plant.clone();
        self.agent.update(now, |update| {
            update.forget_if(move |turn: &OthersTurn| Some(&turn.plant) != plant.as_ref());
        });
        self.window_delay = room.window_delay;
        let stages = &room.equipment.stages;
        let emitter = room
            .valve
            .as_ref()
            .or(stages.heat.first().map(|stage| &stage.relay));
        self.effect.configure(
            emitter
                .and_then(|id| house.relays.get(id))
                .map(|relay| relay.load),
        );
        self.base_stages = EachWay::from_fn(|way| {
            1 + stages[way]
                .iter()
                .skip(1)
                .filter(|it| it.after.is_none() && it.gap.is_none() && !it.alone)
                .count()
        });
        if let Some(mut model) = self.agent.skill_mut::<RoomModel>() {
            model.configure(room, house);
        }
    }

    /// Lets the agent think, and says when to do so again.
    pub fn decide(&mut self, now: Time, perception: Perception<'_>) -> Option<Time> {
        let window_due = self
            .windows
            .observe(perception.open_window, self.window_delay, now);
        self.teach_model(now, perception);
        self.agent.believe(now, Indoors(perception.indoors));
        self.agent.believe(now, Overdue(perception.is_overdue));
        self.agent.believe(now, Outdoors(perception.outdoors));
        self.agent
            .believe(now, OpenWindow(self.windows.open.clone()));
        self.agent.believe(now, perception.setpoint.clone());
        self.agent.believe(now, perception.hvac.clone());
        let wakes_at = self.agent.run(now);

        // A room that a limit holds back is not meant to warm any further.
        let is_free = perception.hvac.barred.heat.is_none();
        let sought = self
            .effort()
            .goal()
            .filter(|(way, _)| *way == Direction::Heat && is_free);
        let needy = perception
            .indoors
            .known()
            .filter(|indoors| sought.is_some_and(|(_, target)| *indoors < target));
        let effect_due =
            self.effect
                .observe(needy, perception.hvac.running == Some(Direction::Heat), now);
        [wakes_at, window_due, effect_due]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn control(&self) -> Control {
        self.agent
            .skill::<RoomModel>()
            .map_or(Control::Hysteresis, |_| Control::Adaptive)
    }

    pub fn lesson(&self) -> Option<Lesson> {
        Some(self.agent.skill::<RoomModel>()?.lesson())
    }

    pub fn learned(&self) -> Option<Learned> {
        Some(self.agent.skill::<RoomModel>()?.learned())
    }

    pub fn forget_lessons(&mut self) {
        if let Some(mut model) = self.agent.skill_mut::<RoomModel>() {
            model.forget();
        }
    }

    pub fn open_window(&self) -> Option<&Id> {
        self.windows.open.as_ref()
    }

    pub fn fights_frost(&self) -> bool {
        matches!(self.effort(), Effort::Thaw(_))
    }

    pub fn heats_in_vain(&self) -> bool {
        self.effect.is_lacking()
    }

    pub fn goal(&self, words: Narrator<'_>) -> String {
        reason::goal(&self.agent, words)
    }

    pub fn obstacle(&self, words: Narrator<'_>) -> Option<String> {
        reason::obstacle(&self.agent, words)
    }

    fn effort(&self) -> Effort {
        self.agent.belief().unwrap_or(Effort::None)
    }

    /// The model learns from what really ran, whichever desire asked for it.
    fn teach_model(&mut self, now: Time, perception: Perception<'_>) -> Option<()> {
        let Perception { hvac, .. } = perception;
        let is_news = std::mem::take(&mut self.has_new_reading);
        let starts = std::mem::replace(&mut self.was_running, hvac.running) != hvac.running;
        let drive = EachWay::from_fn(|way| match hvac.running == Some(way) {
            true => (hvac.stages as f64 / self.base_stages[way] as f64).max(1.0),
            false => 0.0,
        });
        let is_disturbed = perception.has_relay_fault
            || perception
                .open_window
                .or(self.windows.open.as_ref())
                .is_some();
        let outdoors = perception
            .outdoors
            .known()
            .map(|outdoors| outdoors.celsius());

        let mut model = self.agent.skill_mut::<RoomModel>()?;
        model.observe(
            now,
            perception.hour,
            Surroundings {
                drive,
                outdoors,
                is_disturbed,
            },
        );
        model.feel(perception.indoors.known(), is_news);
        if let Some(way) = hvac.running.filter(|_| starts) {
            model.count_start(way);
        }
        let (is_usable, is_doubted) = (model.is_usable(), model.is_doubted());
        drop(model);

        if self.agent.beliefs().get() != Some(&self.outlook).filter(|_| is_usable) {
            self.agent.update(now, |update| {
                update.believe_only(is_usable.then(|| self.outlook.clone()));
                update.forget_if(move |_: &Course| !is_usable);
            });
        }
        self.agent.believe(now, Doubted(is_doubted));
        Some(())
    }
}
