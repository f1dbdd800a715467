//! Queries: what a room or a plant is doing, and why.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Direction, Id};
use jiff::Timestamp;

use super::{Climate, STOPPED, Timer};
use crate::{Block, Owner, Why, dispatch::Hold, plant::rooms_of, words::Wording};

const TRACE_LINES: usize = 100;
/// How long an agent keeps tracing after the last `why`.
const TRACE_FOR: Duration = Duration::from_mins(15);

impl Climate {
    /// What the wall clock, as it is set now, reads at `at`.
    pub fn wall(&self, at: Time) -> Timestamp {
        self.clock.wall(at)
    }

    pub fn is_on(&self, relay: &Id) -> bool {
        self.dispatch.is_on(relay)
    }

    /// What a relay switches, such as `pump` or `valve of Lounge`. `None` if nothing uses it.
    pub fn relay_job(&self, relay: &Id) -> Option<String> {
        self.words().job(relay)
    }

    /// Whether the room's [`Learned`](crate::Learned) figures for `direction` are its own, and no
    /// longer the starting values. A change is an [`Outcome::Room`](crate::Outcome::Room).
    pub fn has_learned(&self, room: &Id, direction: Direction) -> bool {
        (self.rooms.get(room)).is_some_and(|it| it.agent.has_learned()[direction])
    }

    /// Whether the relay's load runs, as far as its commands and its own reports tell.
    pub fn is_running(&self, relay: &Id) -> bool {
        self.dispatch.is_running(relay)
    }

    /// `None` for a plant that the house does not have.
    pub fn plant_reason(&self, plant: &Id) -> Option<String> {
        let plant = self.plants.get(plant)?;
        Some(match self.stopped {
            true => STOPPED.into(),
            false => plant.reason(self.words()),
        })
    }

    /// Also turns the agent's trace on for a while. `None` if the house has no such agent.
    pub fn why(&mut self, whose: &Owner, now: Time) -> Option<Why> {
        self.set_trace(whose, TRACE_LINES)?;
        let end = Some(now + TRACE_FOR);
        self.timers.set(Timer::Trace(whose.clone()), end);
        let words = self.words();
        match whose {
            Owner::Room(id) => self.why_room(id, now, words),
            Owner::Plant(id) => Some(Why {
                reason: self.plant_reason(id)?,
                blocked: self.plant_block(id, now),
                ..self.plants.get(id)?.why(words)
            }),
        }
    }

    pub(super) fn set_trace(&mut self, whose: &Owner, lines: usize) -> Option<()> {
        match whose {
            Owner::Room(id) => self.rooms.get_mut(id)?.agent.agent.set_trace(lines),
            Owner::Plant(id) => self.plants.get_mut(id)?.agent.set_trace(lines),
        }
        Some(())
    }

    fn why_room(&self, id: &Id, now: Time, words: Wording<'_>) -> Option<Why> {
        let (state, hvac) = (self.rooms.get(id)?, self.dispatch.status(id)?);
        let mut why = state.agent.why(words);
        why.reason.clone_from(&state.view.as_ref()?.reason);
        let plant = self.house.rooms.get(id)?.plant.as_ref();
        let plant = plant.and_then(|id| self.plants.get(id));
        let is_free = hvac.barred.heat.is_none() && hvac.barred.cool.is_none();
        let start = plant
            .filter(|_| is_free)
            .and_then(|it| it.delays_start_until(now));
        match &mut why.blocked {
            Some(block) => block.until = block.until.or(start.map(|at| self.wall(at))),
            None => why.blocked = self.fault_block(id),
        }
        Some(why)
    }

    /// A plant is blocked by its start budget, or by whatever blocks one of its rooms.
    fn plant_block(&self, id: &Id, now: Time) -> Option<Block> {
        if let Some(start) = self.plants.get(id)?.delays_start_until(now) {
            return Some(Block {
                by: "it spaces out its starts".into(),
                until: Some(self.wall(start)),
            });
        }
        let held = |room| {
            let hold = self.dispatch.status(room)?.hold.as_ref();
            let hold = hold.filter(|hold| **hold != Hold::KeepsFlow)?;
            Some(Block {
                by: self.words().hold_cause(hold),
                until: hold.until().map(|at| self.wall(at)),
            })
        };
        rooms_of(id, &self.house)
            .find_map(|(room, _)| held(room).or_else(|| self.fault_block(room)))
    }

    fn fault_block(&self, room: &Id) -> Option<Block> {
        let by = self.all_faults(room).next()?;
        Some(Block { by, until: None })
    }
}
