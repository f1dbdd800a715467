//! Limits and lost sensors.
//!
//! Excuse: these go by what the sensors say. One that lies within its range cannot be told from
//! the truth.

use super::{
    Checker, Verdict,
    excuses::Excuse,
    latches::{CEILING, RECOVERY},
    sensors::Knowledge,
};
use crate::simulation::{MINUTE, Ms, message::Tenths, plan::Way};

pub(super) const TOLERANCE: Tenths = 5;
/// A valve's rest and its travel, each at its longest.
const HANDOVER: Ms = 20 * MINUTE;

#[derive(Debug, Clone, Default)]
pub struct Exposure {
    /// How far the heat that it is given blind is ahead of its share.
    pub blind_heat: Ms,
}

impl Checker {
    pub(super) fn check_protection(&mut self) -> Verdict {
        for room in 0..self.plan.rooms.len() {
            for way in Way::BOTH {
                if self.is_given(room, way) {
                    self.may_be_given(room, way)?;
                }
            }
            self.check_fallback(room)?;
            self.check_frost(room)?;
            self.check_cold_is_told(room)?;
        }
        Ok(())
    }

    /// Nothing that its sensors have said calls for a safety stop.
    pub(super) fn is_surely_free(&self, room: usize) -> bool {
        Way::BOTH.into_iter().all(|way| self.is_free_for(room, way))
    }

    pub(super) fn is_free_for(&self, room: usize, way: Way) -> bool {
        let is_clear = |margin| matches!(margin, Knowledge::Reads(RECOVERY..));
        self.margin(room, way).is_none_or(is_clear)
            && self.reads(room, |it| it <= CEILING - RECOVERY)
    }

    /// How far the sensor of the room's limit is from it.
    fn margin(&self, room: usize, way: Way) -> Option<Knowledge> {
        let limit = self.plan.rooms[room].limit?;
        Some(match self.sensors[limit.sensor].at(self.now) {
            Knowledge::Reads(value) => Knowledge::Reads(limit.margin(value, way)),
            unknown => unknown,
        })
    }

    fn own_sensors(&self, room: usize) -> impl Iterator<Item = Knowledge> + Clone {
        self.plan.rooms[room]
            .sensors
            .iter()
            .map(|it| self.sensors[*it].at(self.now))
    }

    pub(super) fn is_blind(&self, room: usize) -> bool {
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

    /// Whether Hearth holds a stage on, and the way from it to this room open.
    pub(super) fn is_given(&self, room: usize, way: Way) -> bool {
        let room = &self.plan.rooms[room];
        let mut stages = self.plan.circuits[room.circuit].stages.iter();
        room.valve
            .is_none_or(|valve| self.relays[valve].is_driven())
            && stages
                .any(|it| self.relays[it.relay].is_driven() && self.way_of(room.circuit, it) == way)
    }

    /// Excuse: a room's valve may be the way round while a neighbour's rests or opens.
    pub(super) fn is_given_for_itself(&self, place: usize, way: Way) -> bool {
        let room = &self.plan.rooms[place];
        let neighbours = self.plan.circuits[room.circuit]
            .rooms
            .iter()
            .filter(|it| **it != place);
        let mut valves = neighbours.filter_map(|it| self.plan.rooms[*it].valve);
        let hands_over = valves.any(|it| self.relays[it].told_at + HANDOVER > self.now);
        self.is_given(place, way) && !self.excuse(Excuse::Handover, hands_over)
    }

    fn may_be_given(&self, place: usize, way: Way) -> Verdict {
        let room = &self.plan.rooms[place];
        let is_blind = |room: usize| {
            self.is_blind(room) && (way == Way::Cool || self.plan.rooms[room].fallback_percent == 0)
        };
        // Excuse: a room with no valve takes what its neighbours are given.
        let neighbours = &self.plan.circuits[room.circuit].rooms;
        let rule = if self.latches[place].limits[way as usize].is_some() {
            "limit"
        } else if self.margin(place, way) == Some(Knowledge::Nothing) {
            "limit's sensor"
        } else if way == Way::Heat && self.latches[place].ceiling.is_some() {
            "ceiling"
        } else if is_blind(place)
            && !self.excuse(
                Excuse::NoValve,
                room.valve.is_none() && !neighbours.iter().all(|it| is_blind(*it)),
            )
        {
            "lost sensor"
        } else {
            let is_unclear = self.margin(place, way) == Some(Knowledge::Unclear);
            self.excuse(Excuse::UnclearReading, is_unclear);
            return Ok(());
        };
        Err(format!("{rule}: {} is still given {way:?}", room.name))
    }
}
