//! Limits, lost sensors and frost.
//!
//! Excuse: these go by what the sensors say. One that lies within its range cannot be told from
//! the truth.

use super::{
    Checker, Verdict,
    latches::{CEILING, RECOVERY},
    sensors::Knowledge,
};
use crate::simulation::{
    HOUR, MINUTE, Ms,
    message::Tenths,
    plan::{FROST, Way},
};

pub(super) const TOLERANCE: Tenths = 5;
/// A run, a rest, a changeover, a valve's travel and an overrun, each at its longest, and an hour
/// of doubt about a cooler or of waiting for power.
const FROST_WAIT: Ms = 2 * HOUR;
/// A valve's rest and its travel, each at its longest.
const HANDOVER: Ms = 20 * MINUTE;

#[derive(Debug, Clone, Default)]
pub struct Exposure {
    /// How far the heat that it is given blind is ahead of its share.
    pub blind_heat: Ms,
    pub freezing_since: Option<Ms>,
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
            let is_waiting = self.is_freezing(room)
                && !self.is_given(room, Way::Heat)
                && self.can_be_heated(room);
            let since = &mut self.exposures[room].freezing_since;
            *since = is_waiting.then(|| since.unwrap_or(self.now));
            if since.is_some_and(|since| self.now > since + FROST_WAIT) {
                return Err(format!(
                    "frost: {} is left to freeze, and shows {}",
                    self.plan.rooms[room].name, self.settings[room].last_shown
                ));
            }
        }
        Ok(())
    }

    /// Nothing that its sensors have said calls for a safety stop.
    pub(super) fn is_surely_free(&self, room: usize) -> bool {
        Way::BOTH.into_iter().all(|way| self.is_free_for(room, way))
    }

    fn is_free_for(&self, room: usize, way: Way) -> bool {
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
    fn is_given(&self, room: usize, way: Way) -> bool {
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
        self.is_given(place, way) && valves.all(|it| self.relays[it].told_at + HANDOVER <= self.now)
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
            && (room.valve.is_some() || neighbours.iter().all(|it| is_blind(*it)))
        {
            "lost sensor"
        } else {
            return Ok(());
        };
        Err(format!("{rule}: {} is still given {way:?}", room.name))
    }

    fn is_freezing(&self, room: usize) -> bool {
        self.reads(room, |it| it < FROST * 10 - TOLERANCE)
    }

    /// No limit forbids it, no relay that it needs has failed, and no room of higher `priority`
    /// may be in frost and have the power.
    fn can_be_heated(&self, room: usize) -> bool {
        let place = self.plan.rooms[room].circuit;
        let circuit = &self.plan.circuits[place];
        let is_exposed =
            |other: &&usize| **other == room || self.plan.rooms[**other].valve.is_none();
        let is_cooler = |relay| {
            circuit
                .stages
                .iter()
                .any(|it| it.relay == relay && it.way == Some(Way::Cool))
        };
        let is_sound = |relay: usize| {
            let watch = &self.relays[relay];
            let matters = self.plan.relays[relay].circuit == place && !is_cooler(relay);
            watch.is_closed() == watch.told
                && !(watch.is_suspect() && (matters || watch.is_reachable() || watch.told))
        };
        let shares_power = |relay: &usize| {
            self.plan.power_limit.is_some() || self.plan.relays[*relay].circuit == place
        };
        let goes_first = |other: usize| {
            let outranks = self.plan.rooms[other].priority > self.plan.rooms[room].priority;
            outranks && self.plan.power_limit.is_some() && !self.reads(other, |it| it >= FROST * 10)
        };
        !(0..self.plan.rooms.len()).any(goes_first)
            && circuit
                .rooms
                .iter()
                .filter(is_exposed)
                .all(|it| self.is_free_for(*it, Way::Heat))
            && (0..self.relays.len()).filter(shares_power).all(is_sound)
    }
}
