//! A room's agent: what it is shown, and what is read from it.

mod agent;
mod beliefs;
mod desires;
mod effect;
mod reason;
mod windows;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Direction, House, Id, Room};

use self::{
    agent::room_agent,
    beliefs::{Effort, Habits, Indoors, OpenWindow, Outdoors},
    effect::Effect,
    windows::Windows,
};
use crate::{Sensed, Setpoint, guard::HvacStatus, words::Narrator};

/// All that the agent is shown of its room at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Perception<'a> {
    pub indoors: Sensed,
    pub outdoors: Sensed,
    pub open_window: Option<&'a Id>,
    pub setpoint: &'a Setpoint,
    pub hvac: &'a HvacStatus,
}

#[derive(Debug)]
pub(crate) struct RoomAgent {
    pub agent: Agent,
    windows: Windows,
    window_delay: Duration,
    effect: Effect,
}

impl RoomAgent {
    pub fn new(id: &Id) -> Self {
        Self {
            agent: room_agent(id),
            windows: Windows::default(),
            window_delay: Duration::ZERO,
            effect: Effect::default(),
        }
    }

    pub fn configure(&mut self, now: Time, id: &Id, room: &Room, house: &House) {
        self.agent.believe(now, Habits::of(id, room, house));
        self.window_delay = room.window_delay;
        let emitter =
            room.valve
                .as_ref()
                .or(room.equipment.stages.heat.first().map(|stage| &stage.relay));
        self.effect.configure(
            emitter
                .and_then(|id| house.relays.get(id))
                .map(|relay| relay.load),
        );
    }

    /// Lets the agent think, and says when to do so again.
    pub fn decide(&mut self, now: Time, perception: Perception<'_>) -> Option<Time> {
        let window_due = self
            .windows
            .observe(perception.open_window, self.window_delay, now);
        self.agent.believe(now, Indoors(perception.indoors));
        self.agent.believe(now, Outdoors(perception.outdoors));
        self.agent
            .believe(now, OpenWindow(self.windows.open.clone()));
        self.agent.believe(now, perception.setpoint.clone());
        self.agent.believe(now, perception.hvac.clone());
        let wakes_at = self.agent.run(now);
        let is_heating = perception.hvac.running == Some(Direction::Heat);
        let needy = perception.indoors.known().filter(|_| self.seeks_heat());
        let effect_due = self.effect.observe(needy, is_heating, now);
        [wakes_at, window_due, effect_due]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn open_window(&self) -> Option<&Id> {
        self.windows.open.as_ref()
    }

    pub fn fights_frost(&self) -> bool {
        matches!(self.agent.belief(), Some(Effort::Seek { frost: true, .. }))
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

    fn seeks_heat(&self) -> bool {
        matches!(
            self.agent.belief(),
            Some(Effort::Seek {
                direction: Direction::Heat,
                ..
            })
        )
    }
}
