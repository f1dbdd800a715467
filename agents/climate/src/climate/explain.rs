//! What the house tells those who ask.

use std::time::Duration;

use bdi::Time;
use hearth_config::Id;
use jiff::Timestamp;

use super::{Climate, STOPPED, Timer};
use crate::{
    Block, Owner, Why,
    guard::Hold,
    words::{self, Narrator},
};

const TRACE_LINES: usize = 100;
/// After the last question.
const TRACE_FOR: Duration = Duration::from_mins(15);

impl Climate {
    /// What the wall clock, as it is set now, reads at `at`.
    pub fn wall(&self, at: Time) -> Timestamp {
        self.clock.wall(at)
    }

    pub fn is_on(&self, relay: &Id) -> bool {
        self.guard.is_on(relay)
    }

    /// `None` for a plant that the house does not have.
    pub fn plant_reason(&self, plant: &Id) -> Option<String> {
        let plant = self.plants.get(plant)?;
        Some(match self.stopped {
            true => STOPPED.into(),
            false => plant.reason(),
        })
    }

    /// Also turns the agent's trace on for a while. `None` if the house has no such agent.
    pub fn why(&mut self, whose: &Owner, now: Time) -> Option<Why> {
        self.set_trace(whose, TRACE_LINES)?;
        let end = Some(now + TRACE_FOR);
        self.timers.set(Timer::Trace(whose.clone()), end);
        let words = Narrator {
            units: self.house.units,
            clock: &self.clock,
        };
        let mut why = match whose {
            Owner::Room(id) => self.why_room(id, now, words),
            Owner::Plant(id) => Some(Why {
                reason: self.plant_reason(id)?,
                blocked: self.plant_block(id, now, words),
                ..self.plants.get(id)?.why(words)
            }),
        }?;
        why.blocked = why.blocked.map(Block::without_time_in_words);
        Some(why)
    }

    pub(super) fn set_trace(&mut self, whose: &Owner, lines: usize) -> Option<()> {
        match whose {
            Owner::Room(id) => self.rooms.get_mut(id)?.agent.agent.set_trace(lines),
            Owner::Plant(id) => self.plants.get_mut(id)?.agent.set_trace(lines),
        }
        Some(())
    }

    fn why_room(&self, id: &Id, now: Time, words: Narrator<'_>) -> Option<Why> {
        let (occupied, hvac) = (self.rooms.get(id)?, self.guard.status(id)?);
        let mut why = occupied.agent.why(words);
        why.reason.clone_from(&occupied.view.as_ref()?.reason);
        let plant = self.house.rooms.get(id)?.plant.as_ref();
        let plant = plant.and_then(|id| self.plants.get(id));
        let is_free = hvac.barred.heat.is_none() && hvac.barred.cool.is_none();
        let start = plant
            .filter(|_| is_free)
            .and_then(|it| it.puts_off_until(now));
        match &mut why.blocked {
            Some(block) => block.until = block.until.or(start.map(|at| self.wall(at))),
            None => why.blocked = self.fault_block(id),
        }
        Some(why)
    }

    /// A plant is held back by whatever holds back one of the rooms that it serves.
    fn plant_block(&self, id: &Id, now: Time, words: Narrator<'_>) -> Option<Block> {
        if let Some(start) = self.plants.get(id)?.puts_off_until(now) {
            return Some(Block {
                by: "it spaces out its starts".into(),
                until: Some(self.wall(start)),
            });
        }
        let held = |room| {
            let hold = self.guard.status(room)?.hold.as_ref();
            let hold = hold.filter(|hold| **hold != Hold::KeepsFlow)?;
            Some(Block {
                by: words.hold(hold),
                until: hold.until().map(|at| self.wall(at)),
            })
        };
        let rooms = self.house.rooms.iter();
        let mut rooms = rooms.filter(|(_, room)| room.plant.as_ref() == Some(id));
        rooms.find_map(|(room, _)| held(room).or_else(|| self.fault_block(room)))
    }

    fn fault_block(&self, room: &Id) -> Option<Block> {
        let (relay, fault) = self.guard.faults(room).next()?;
        let by = words::fault(&relay, fault);
        Some(Block { by, until: None })
    }
}
