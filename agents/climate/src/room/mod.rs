//! A room's agent: what it is shown, and what is read from it.

mod agent;
mod beliefs;
mod desires;
mod reason;

use bdi::{Agent, Time};
use hearth_config::{House, Id, Room};

pub(crate) use self::reason::Narrator;
use self::{
    agent::{Hvac, room_agent},
    beliefs::{Habits, HeldBack, Indoors, Outdoors},
    desires::KeepFromFrost,
};
use crate::{
    Direction, Sensed, Setpoint,
    guard::{Hold, HvacStatus},
};

/// All that the agent is shown of its room at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Perception {
    pub indoors: Sensed,
    pub outdoors: Sensed,
    pub setpoint: Setpoint,
    pub hvac: HvacStatus,
}

#[derive(Debug)]
pub(crate) struct RoomAgent {
    agent: Agent,
    wakes_at: Option<Time>,
}

impl RoomAgent {
    pub fn new(id: &Id) -> Self {
        Self {
            agent: room_agent(id),
            wakes_at: None,
        }
    }

    pub fn configure(&mut self, now: Time, room: &Room, house: &House) {
        let heater = room
            .equipment
            .heat
            .as_ref()
            .and_then(|id| house.relays.get(id));
        self.agent.believe(now, Habits::of(room, heater));
    }

    /// Lets the agent think, and gives what it asks of its equipment.
    pub fn decide(&mut self, now: Time, perception: &Perception) -> Option<Direction> {
        self.agent.believe(now, Indoors(perception.indoors));
        self.agent.believe(now, Outdoors(perception.outdoors));
        self.agent.believe(now, perception.setpoint);
        self.agent.believe(now, perception.hvac);
        self.wakes_at = self.agent.run(now);
        self.agent.skill::<Hvac>()?.demand
    }

    pub fn learn_of_hold(&mut self, now: Time, hold: Option<Hold>) {
        self.agent.believe(now, HeldBack(hold));
    }

    pub fn wakes_at(&self) -> Option<Time> {
        self.wakes_at
    }

    pub fn fights_frost(&self) -> bool {
        self.agent
            .intentions()
            .iter()
            .any(|it| it.goal::<KeepFromFrost>().is_some())
    }

    pub fn reason(&self, narrator: Narrator<'_>) -> String {
        narrator.reason(&self.agent)
    }
}
