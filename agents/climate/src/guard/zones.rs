//! The rooms that one set of equipment serves, and their valves. Whatever pushes water or air
//! needs a way round: some valve that has been open for `valve_time`, or a room without one.

use std::time::Duration;

use hearth_config::{Direction, Id, Plant};
use indexmap::IndexMap;

use super::{Hold, HvacStatus, Order, Veto, limits::Limits, switchboard::Switchboard};

#[derive(Debug, Default)]
pub(super) struct Zones {
    pub rooms: IndexMap<Id, Zone>,
    valve_time: Duration,
    idle_open: bool,
}

#[derive(Debug, Default)]
pub(super) struct Zone {
    pub valve: Option<Id>,
    pub limits: Limits,
    /// It is in the run that is ordered, and may be.
    pub served: bool,
    /// Why its valve is not as it should be.
    pub hold: Option<Hold>,
    pub status: HvacStatus,
}

/// What the rest of the circuit asks of the valves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flow {
    /// The way in which a room with an open valve is driven, or soon will be.
    pub direction: Option<Direction>,
    /// Something pushes, or has yet to run on.
    pub needed: bool,
    /// A stage is on that should not be, so a valve must open if none is.
    pub forced: bool,
}

impl Zone {
    pub fn is_open(&self, board: &Switchboard) -> bool {
        self.valve
            .as_ref()
            .is_none_or(|valve| board.is_running(valve))
    }

    fn is_barred(&self, direction: Option<Direction>) -> bool {
        direction.is_some_and(|direction| self.limits.veto(direction).is_some())
    }
}

impl Zones {
    pub fn of(plant: &Plant) -> Self {
        Self {
            rooms: IndexMap::new(),
            valve_time: plant.valve_time,
            idle_open: plant.idle_open,
        }
    }

    pub fn add(&mut self, room: &Id, valve: Option<Id>) {
        self.rooms.insert(
            room.clone(),
            Zone {
                valve,
                ..Zone::default()
            },
        );
    }

    /// Whether any room of the order may be served.
    pub fn take_order(&mut self, order: &Order) -> bool {
        for (id, zone) in &mut self.rooms {
            zone.served = (order.run.as_ref())
                .is_some_and(|run| run.rooms.contains(id) && !zone.is_barred(Some(run.direction)));
        }
        self.rooms.values().any(|zone| zone.served)
    }

    pub fn has_flow(&self, board: &Switchboard) -> bool {
        self.rooms
            .values()
            .any(|zone| self.passes(zone, board).is_ok())
    }

    /// A room at a limit that has no valve to keep the others' heat out.
    pub fn unprotected(&self, direction: Direction) -> Option<&Id> {
        let at_limit = |zone: &Zone| {
            zone.limits
                .veto(direction)
                .is_some_and(|veto| veto != Veto::Blind)
        };
        self.rooms
            .iter()
            .find(|(_, zone)| zone.valve.is_none() && at_limit(zone))
            .map(|(id, _)| id)
    }

    /// Whether a stage has a way round through a room that may be driven.
    pub fn is_safe(&self, direction: Direction, board: &Switchboard) -> bool {
        let is_safe =
            |zone: &Zone| !zone.is_barred(Some(direction)) && self.passes(zone, board).is_ok();
        self.unprotected(direction).is_none() && self.rooms.values().any(is_safe)
    }

    /// Whether the heat would be going to a room that asked for it, now or within `valve_time`.
    pub fn is_worth_running(&self, board: &Switchboard) -> bool {
        let opens = |valve: &Id| {
            board
                .get(valve)
                .is_some_and(|it| it.dependable_since(board.now).is_some())
        };
        self.rooms
            .values()
            .any(|zone| zone.served && zone.valve.as_ref().is_none_or(opens))
    }

    /// What the first room that is served waits for.
    pub fn awaited(&self, board: &Switchboard) -> Option<Hold> {
        let mut served = self.rooms.values().filter(|zone| zone.served);
        served.find_map(|zone| zone.hold.clone().or_else(|| self.passes(zone, board).err()))
    }

    pub fn standing_watts(&self, board: &Switchboard) -> u64 {
        let valves = self
            .rooms
            .values()
            .filter_map(|zone| Some((zone.valve.as_ref()?, zone.served)));
        valves
            .filter(|(valve, served)| *served || board.may_be_on(valve))
            .map(|(valve, _)| board.power(valve))
            .sum()
    }

    pub fn move_valves(&mut self, order: &Order, flow: Flow, board: &mut Switchboard) {
        let is_called = self.rooms.values().any(|zone| zone.served);
        let is_wanted = |(id, zone): (&Id, &Zone)| {
            let exercised = zone
                .valve
                .as_ref()
                .is_some_and(|valve| order.exercise.contains(valve));
            let at_rest = self.idle_open || order.fans.contains(id) || exercised;
            // A room that is served one way may be at its limit for the way that has yet to stop.
            (zone.served || (!is_called && at_rest)) && !zone.is_barred(flow.direction)
        };
        let wanted: Vec<bool> = self.rooms.iter().map(is_wanted).collect();
        let keeper = self.keeper(&wanted, flow, board);
        for (place, zone) in self.rooms.values_mut().enumerate() {
            let Some(valve) = &zone.valve else { continue };
            zone.hold = if wanted[place] {
                board.start(valve).err()
            } else if keeper == Some(place) {
                board.start(valve).err().or(Some(Hold::KeepsFlow))
            } else if zone.is_barred(flow.direction) {
                board.cut(valve);
                None
            } else {
                board.stop(valve).err()
            };
        }
    }

    /// The valve that must stay open although its room has had enough.
    fn keeper(&self, wanted: &[bool], flow: Flow, board: &Switchboard) -> Option<usize> {
        let zones = || self.rooms.values().enumerate();
        let passes = |zone: &Zone| self.passes(zone, board).is_ok();
        if !flow.needed
            || zones().any(|(place, zone)| (wanted[place] || zone.valve.is_none()) && passes(zone))
        {
            return None;
        }
        let candidates = zones().filter(|(_, zone)| flow.forced || passes(zone));
        let best = candidates.min_by_key(|(_, zone)| {
            (
                !passes(zone),
                zone.is_barred(flow.direction),
                !zone.is_open(board),
            )
        });
        best.map(|(place, _)| place)
    }

    fn passes(&self, zone: &Zone, board: &Switchboard) -> Result<(), Hold> {
        zone.valve
            .as_ref()
            .map_or(Ok(()), |valve| board.has_been_on(valve, self.valve_time))
    }
}
