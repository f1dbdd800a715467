//! A plant's agent: what it is shown, and what is read from it.

mod agent;
mod starts;
mod told;
mod wear;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Direction, House, Id, Plant};

pub(crate) use self::wear::Wear;
use self::{
    agent::{CutOff, Exercise, Habits, NextStart, Quiet, Serve, Stiff, plant_agent},
    starts::Starts,
};
use crate::{
    call::{Call, Hvac},
    clock::Clock,
    guard::{Dispatch as Guard, Owner},
    words::listed,
};

/// Of real work; the changeover and the valves' travel come on top.
const TURN: Duration = Duration::from_secs(30 * 60);

#[derive(Debug)]
pub(crate) struct PlantAgent {
    id: Id,
    pub agent: Agent,
    valves: Vec<Id>,
    pump: Option<Id>,
    /// A room without a valve always lets the pump through.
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

    pub fn configure(&mut self, now: Time, plant: &Plant, house: &House) {
        let rooms = || {
            house
                .rooms
                .iter()
                .filter(|(_, room)| room.plant.as_ref() == Some(&self.id))
        };
        self.valves = rooms().filter_map(|(_, room)| room.valve.clone()).collect();
        self.has_bypass = rooms().any(|(_, room)| room.valve.is_none());
        (self.pump, self.exercise) = (plant.equipment.pump.clone(), plant.exercise);
        self.starts.configure(&plant.equipment, house);
        let served: Vec<_> = rooms().map(|(id, _)| id.clone()).collect();
        self.agent.update(now, |update| {
            update.forget_if(move |call: &Call| !served.contains(&call.room));
            update.believe(Habits {
                id: self.id.clone(),
                turn: TURN + plant.equipment.changeover + plant.valve_time,
                valve_time: plant.valve_time,
            });
        });
    }

    /// Lets the agent think, hands its order to the guard, and says when to do so again.
    pub fn decide(
        &mut self,
        now: Time,
        clock: &Clock,
        wear: &mut Wear,
        guard: &mut Guard,
    ) -> Option<Time> {
        let owner = Owner::Plant(self.id.clone());
        let (mut stiff, mut next_due) = (Vec::new(), None);
        for relay in self.valves.iter().chain(&self.pump) {
            let Some(period) = self.exercise else { break };
            let used = wear.note(relay, guard.is_on(relay), clock.wall(now));
            match used.checked_add(period).map(|due| clock.when(due, now)) {
                Ok(due) if due <= now => stiff.push(relay.clone()),
                due => next_due = next_due.into_iter().chain(due).min(),
            }
        }
        if !self.has_bypass
            && stiff
                .first()
                .is_some_and(|first| Some(first) == self.pump.as_ref())
        {
            stiff.extend(self.valves.first().cloned());
        }
        self.agent.believe(now, Stiff(stiff));
        let mut cut_off = Vec::from(Direction::BOTH);
        cut_off.retain(|&way| !guard.has_sound_stage(&owner, way));
        self.agent.believe(now, CutOff(cut_off));
        self.agent.believe(now, Quiet(guard.is_quiet(&owner)));
        self.agent.believe(
            now,
            NextStart(self.starts.observe(now, |relay| guard.is_on(relay))),
        );
        let wakes_at = self.agent.run(now);
        if let Some(hvac) = self.agent.skill::<Hvac>() {
            guard.order(owner, &hvac.order);
        }
        wakes_at.into_iter().chain(next_due).min()
    }

    pub fn reason(&self) -> String {
        let intentions = self.agent.intentions();
        let order = self
            .agent
            .skill::<Hvac>()
            .map(|hvac| hvac.order.clone())
            .unwrap_or_default();
        if let Some((Serve(direction), run)) =
            intentions.iter().find_map(|it| it.goal()).zip(order.run)
        {
            format!("{direction} is wanted in {}", listed(&run.rooms))
        } else if intentions.iter().any(|it| it.goal::<Exercise>().is_some())
            && !order.exercise.is_empty()
        {
            format!("exercising {}, unused for long", listed(&order.exercise))
        } else if order.fans.is_empty() {
            "no room calls".into()
        } else {
            format!("the fan is wanted in {}", listed(&order.fans))
        }
    }
}
