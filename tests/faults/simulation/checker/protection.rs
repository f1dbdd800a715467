//! Limits and lost sensors.
//!
//! Excuse: these go by what the sensors say. One that lies within its range cannot be told from
//! the truth.

use super::{
    Checked, Checker,
    excuses::Excuse,
    latches::{CEILING, RECOVERY},
    sensors::Knowledge,
};
use crate::simulation::{MINUTE, Ms, message::Tenths, plan::Direction};

pub(super) const TOLERANCE: Tenths = 5;
/// A valve's rest and its travel, each at its longest.
const HANDOVER: Ms = 20 * MINUTE;

impl Checker {
    pub(super) fn check_protection(&mut self) -> Checked {
        for room in 0..self.plan.rooms.len() {
            for direction in Direction::BOTH {
                if self.is_given(room, direction) {
                    self.may_be_given(room, direction)?;
                }
            }
            self.check_fallback(room)?;
            self.check_holds_end(room)?;
            self.check_frost(room)?;
            self.check_cold_is_reported(room)?;
        }
        Ok(())
    }

    /// Nothing that its sensors have said calls for a safety stop.
    pub(super) fn is_surely_free(&self, room: usize) -> bool {
        Direction::BOTH
            .into_iter()
            .all(|direction| self.is_free_for(room, direction))
    }

    pub(super) fn is_free_for(&self, room: usize, direction: Direction) -> bool {
        let is_clear = |margin| matches!(margin, Knowledge::Reads(RECOVERY..));
        self.margin(room, direction).is_none_or(is_clear)
            && self.reads(room, |it| it <= CEILING - RECOVERY)
    }

    /// How far the limit's sensor reads from the limit.
    fn margin(&self, room: usize, direction: Direction) -> Option<Knowledge> {
        let limit = self.plan.rooms[room].limit?;
        Some(match self.sensors[limit.sensor].at(self.now) {
            Knowledge::Reads(value) => Knowledge::Reads(limit.margin(value, direction)),
            unknown => unknown,
        })
    }

    fn own_sensors(&self, room: usize) -> impl Iterator<Item = Knowledge> + Clone {
        self.plan.rooms[room]
            .sensors
            .iter()
            .map(|it| self.sensors[*it].at(self.now))
    }

    pub(super) fn has_no_reading(&self, room: usize) -> bool {
        self.own_sensors(room).all(|it| it == Knowledge::Nothing)
    }

    /// Whether the room has a temperature, and it passes the test however its sensors are combined.
    pub(super) fn reads(&self, room: usize, test: impl Fn(Tenths) -> bool) -> bool {
        let mut left = self
            .own_sensors(room)
            .filter(|it| *it != Knowledge::Nothing)
            .peekable();
        left.peek().is_some() && left.all(|it| matches!(it, Knowledge::Reads(value) if test(value)))
    }

    /// Whether Hearth holds a stage on, and the flow path from it to this room open.
    pub(super) fn is_given(&self, room: usize, direction: Direction) -> bool {
        let room = &self.plan.rooms[room];
        let mut stages = self.plan.circuits[room.circuit].stages.iter();
        room.valve
            .is_none_or(|valve| self.relays[valve].is_driven())
            && stages.any(|it| {
                self.relays[it.relay].is_driven()
                    && self.direction_of(room.circuit, it) == direction
            })
    }

    /// Excuse: a room's valve may be the flow path while a neighbour's valve rests or opens.
    pub(super) fn is_given_for_itself(&self, place: usize, direction: Direction) -> bool {
        let room = &self.plan.rooms[place];
        let neighbours = self.plan.circuits[room.circuit]
            .rooms
            .iter()
            .filter(|it| **it != place);
        let mut valves = neighbours.filter_map(|it| self.plan.rooms[*it].valve);
        let hands_over = valves.any(|it| self.relays[it].commanded_at + HANDOVER > self.now);
        self.is_given(place, direction) && !self.excuse(Excuse::Handover, hands_over)
    }

    fn may_be_given(&self, place: usize, direction: Direction) -> Checked {
        let room = &self.plan.rooms[place];
        let has_no_reading = |room: usize| {
            self.has_no_reading(room)
                && (direction == Direction::Cool || !self.plan.rooms[room].may_heat_blind())
        };
        // Excuse: a room with no valve takes what its neighbours are given.
        let neighbours = &self.plan.circuits[room.circuit].rooms;
        let rule = if self.latches[place].limits[direction as usize].is_some() {
            "limit"
        } else if self.margin(place, direction) == Some(Knowledge::Nothing) {
            "limit's sensor"
        } else if direction == Direction::Heat && self.latches[place].ceiling.is_some() {
            "ceiling"
        } else if has_no_reading(place)
            && !self.excuse(
                Excuse::NoValve,
                room.valve.is_none() && !neighbours.iter().all(|it| has_no_reading(*it)),
            )
        {
            "lost sensor"
        } else if self.margin(place, direction) == Some(Knowledge::Unclear)
            && !self.excuse(Excuse::UnclearReading, true)
        {
            "limit's sensor"
        } else {
            return Ok(());
        };
        Err(format!(
            "{rule}: {} is still given {direction:?}",
            room.name
        ))
    }
}
