//! A plant's agent: its inputs, and what is read from it.

mod agent;
mod describe;
mod last_used;
mod starts;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Config, Direction, House, Id, Plant, Room};

pub(crate) use self::last_used::LastUsed;
use self::{
    agent::{Exercise, ExerciseDue, Idle, NextStart, PlantConfig, Serve, Unavailable, plant_agent},
    starts::Starts,
};
use crate::{
    call::{Call, Hvac},
    clock::Clock,
    dispatch::{Dispatch, Owner},
    words::Wording,
};

/// The running time in one turn. The changeover and the valves' travel are added to it.
const TURN: Duration = Duration::from_secs(30 * 60);

pub(crate) fn rooms_of<'a>(
    plant: &Id,
    house: &'a House,
) -> impl Iterator<Item = (&'a Id, &'a Room)> {
    (house.rooms.iter()).filter(move |(_, room)| room.plant.as_ref() == Some(plant))
}

#[derive(Debug)]
pub(crate) struct PlantAgent {
    id: Id,
    pub agent: Agent,
    valves: Vec<Id>,
    pump: Option<Id>,
    /// The pump always has a flow path: a bypass, or a room with no valve.
    has_bypass: bool,
    exercise: Option<Duration>,
    starts: Starts,
}

impl PlantAgent {
    pub fn new(id: &Id) -> Self {
        Self {
            id: id.clone(),
            agent: plant_agent(id),
            valves: Vec::new(),
            pump: None,
            has_bypass: false,
            exercise: None,
            starts: Starts::default(),
        }
    }

    pub fn configure(&mut self, now: Time, plant: &Plant, house: &Config) {
        let rooms = || rooms_of(&self.id, house);
        self.valves = (rooms().flat_map(|(id, _)| house.valves_of(id)).cloned()).collect();
        self.has_bypass = house.bypassed_plants.contains(&self.id)
            || rooms().any(|(id, _)| house.valves_of(id).next().is_none());
        (self.pump, self.exercise) = (plant.equipment.pump.clone(), plant.exercise);
        self.starts.configure(&plant.equipment, house);
        let served: Vec<_> = rooms().map(|(id, _)| id.clone()).collect();
        self.agent.update(now, |update| {
            update.forget_if(move |call: &Call| !served.contains(&call.room));
            update.believe(PlantConfig {
                id: self.id.clone(),
                turn: TURN + plant.equipment.changeover + plant.valve_time,
                valve_time: plant.valve_time,
            });
        });
    }

    /// Runs the agent, hands its order to dispatch, and returns when to run it again.
    pub fn decide(
        &mut self,
        now: Time,
        clock: &Clock,
        last_used: &mut LastUsed,
        dispatch: &mut Dispatch,
    ) -> Option<Time> {
        let owner = Owner::Plant(self.id.clone());
        let (mut unused, mut next_due) = (Vec::new(), None);
        for relay in self.valves.iter().chain(&self.pump) {
            let Some(period) = self.exercise else { break };
            let used = last_used.note(relay, dispatch.is_on(relay), clock.wall(now));
            match used.checked_add(period).map(|due| clock.when(due, now)) {
                Ok(due) if due <= now => unused.push(relay.clone()),
                due => next_due = next_due.into_iter().chain(due).min(),
            }
        }
        // A pump that is exercised alone needs an open valve for its flow path.
        if !self.has_bypass && !unused.is_empty() && unused.first() == self.pump.as_ref() {
            unused.extend(self.valves.first().cloned());
        }
        self.agent.believe(now, ExerciseDue(unused));
        let mut unavailable = Vec::from(Direction::BOTH);
        unavailable.retain(|&direction| !dispatch.has_sound_stage(&owner, direction));
        self.agent.believe(now, Unavailable(unavailable));
        self.agent.believe(now, Idle(dispatch.is_quiet(&owner)));
        let next_start = self.starts.observe(now, |relay| dispatch.is_on(relay));
        self.agent.believe(now, NextStart(next_start));
        let wakes_at = self.agent.run(now);
        if let Some(hvac) = self.agent.skill::<Hvac>() {
            dispatch.order(owner, &hvac.order);
        }
        wakes_at.into_iter().chain(next_due).min()
    }

    pub fn reason(&self, words: Wording<'_>) -> String {
        let intentions = self.agent.intentions();
        let order = self.agent.skill::<Hvac>().map(|hvac| hvac.order.clone());
        let order = order.unwrap_or_default();
        if let Some((Serve(direction), run)) =
            intentions.iter().find_map(|it| it.goal()).zip(order.run)
        {
            let flow = words.flow(&Owner::Plant(self.id.clone()));
            let flow = flow.map_or(String::new(), |it| format!("; {it}"));
            format!("{direction} is wanted in {}{flow}", words.rooms(&run.rooms))
        } else if intentions.iter().any(|it| it.goal::<Exercise>().is_some())
            && !order.exercise.is_empty()
        {
            let relays = words.relays(&order.exercise);
            format!("exercising {relays}, unused for long, so that nothing seizes")
        } else if order.fans.is_empty() {
            "no room calls".into()
        } else {
            format!("the fan is wanted in {}", words.rooms(&order.fans))
        }
    }
}
