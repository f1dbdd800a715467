//! One set of equipment, a room's own or a plant's, and the order in which its relays move:
//! stages stop, valves open, the fan and pump start, stages start; the fan and pump run on, and
//! only then the last valve closes. When each may is in [`super::interlocks`].

use std::{sync::Arc, time::Duration};

use hearth_config::{Direction, EachWay, Equipment, Id};

use super::{
    Changes, Hold, Order,
    past::{Activity, Past, Remembered},
    rota::Rota,
    staging::Staging,
    switchboard::Switchboard,
    zones::{Flow, Zones},
};
use crate::{Sensed, thermometer::Evidence};

#[derive(Debug)]
pub(super) struct Circuit {
    pub equipment: Arc<Equipment>,
    pub zones: Zones,
    pub order: Order,
    pub past: Past,
    /// As it was last reported for saving.
    pub remembered: Remembered,
    pub staging: Staging,
    /// The way that is ordered and allowed, and the stages that it calls for.
    pub direction: Option<Direction>,
    pub wanted: Vec<Id>,
    /// Why a stage has yet to stop, and why one has yet to start.
    pub stop_hold: Option<Hold>,
    pub start_hold: Option<Hold>,
}

impl Circuit {
    pub fn new(equipment: Arc<Equipment>, zones: Zones) -> Self {
        Self {
            equipment,
            zones,
            order: Order::default(),
            past: Past::default(),
            remembered: Remembered::Neither,
            staging: Staging::default(),
            direction: None,
            wanted: Vec::new(),
            stop_hold: None,
            start_hold: None,
        }
    }

    pub fn inherit(&mut self, old: Self) {
        (self.order, self.past, self.remembered, self.staging) =
            (old.order, old.past, old.remembered, old.staging);
        self.staging.observe(&self.equipment, self.staging.outdoors);
    }

    /// Whether anything has changed that may move a relay.
    pub fn observe(
        &mut self,
        room: &Id,
        own: Sensed,
        outdoors: Sensed,
        sensed: impl Fn(&Id) -> Evidence,
        board: &mut Switchboard,
        changes: &mut Changes,
    ) -> bool {
        let new_weather = self.staging.outdoors != outdoors.known();
        if new_weather {
            let before = self.staging.too_cold.clone();
            self.staging.observe(&self.equipment, outdoors.known());
            changes.memory |= self.staging.too_cold != before;
        }
        let Some(zone) = self.zones.rooms.get_mut(room) else {
            return false;
        };
        let seen = zone.limits.observe(own, sensed);
        changes.memory |= seen.latches_changed;
        if seen.went_blind {
            self.interrupt(room, board);
            self.report(board, changes);
        }
        let Some(zone) = self.zones.rooms.get_mut(room) else {
            return false;
        };
        let barred = EachWay {
            heat: zone.limits.veto(Direction::Heat),
            cool: zone.limits.veto(Direction::Cool),
        };
        zone.status.locked_out = EachWay {
            heat: self.staging.locks_out(&self.equipment, Direction::Heat),
            cool: self.staging.locks_out(&self.equipment, Direction::Cool),
        };
        let new_veto = std::mem::replace(&mut zone.status.barred, barred) != zone.status.barred;
        new_weather || new_veto || seen.went_blind
    }

    /// Works out what is wanted, and moves nothing.
    pub fn plan(&mut self, board: &Switchboard) {
        self.track(board);
        let is_served = self.zones.take_order(&self.order);
        let run = self.order.run.as_ref().filter(|_| is_served);
        let neighbour = run.and_then(|run| self.zones.unprotected(run.direction));
        let run = run.filter(|_| neighbour.is_none());
        self.direction = run.map(|run| run.direction);
        let mut staging = std::mem::take(&mut self.staging);
        let way = self.direction.unwrap_or(Direction::Heat);
        let health = |stage: &Id| self.health(stage, way, board);
        self.wanted = staging.choose(&self.equipment, run, board, health);
        self.staging = staging;
        self.start_hold = neighbour.map(|room| Hold::NeighbourAtLimit { room: room.clone() });
    }

    /// Moves the relays one step. Valves go twice: they open before the rest, and close after it.
    pub fn act(&mut self, board: &mut Switchboard, rota: &Rota) {
        self.stop_stages(board, rota);
        self.zones.move_valves(&self.order, self.flow(board), board);
        let awaited = self.start_stages(board, rota);
        self.run_fan_and_pump(awaited.as_ref(), board);
        self.zones.move_valves(&self.order, self.flow(board), board);
    }

    fn stop_stages(&mut self, board: &mut Switchboard, rota: &Rota) {
        self.stop_hold = None;
        let is_worth_it = self.zones.is_worth_running(board);
        // The last stage goes first, as it came last.
        let on: Vec<_> = self
            .equipment
            .stage_relays()
            .filter(|relay| board.is_on(relay))
            .cloned()
            .collect();
        for relay in on.iter().rev() {
            let way = self.way_of(relay);
            let is_opposed = self.past.ways[way.opposite()] == Activity::Running;
            let is_wanted =
                is_worth_it && self.direction == Some(way) && self.wanted.contains(relay);
            let must_yield = !is_wanted || rota.denies(relay);
            if !self.is_safe(relay, way, board) || (must_yield && board.is_overloaded()) {
                board.cut(relay);
            } else if must_yield || is_opposed {
                self.stop_hold = board.stop(relay).err().or(self.stop_hold.take());
            } else {
                self.staging.begin(way, board.now);
            }
        }
        self.track(board);
    }

    /// Gives the stage, if any, that waits only for its fan or pump to confirm.
    fn start_stages(&mut self, board: &mut Switchboard, rota: &Rota) -> Option<Id> {
        let direction = self.direction?;
        let mut awaited = None;
        for relay in self.wanted.clone() {
            if !self.eligible(board).contains(&relay) {
                break;
            }
            if board.is_on(&relay) && self.way_of(&relay) == direction {
                continue;
            }
            let started = self.start(&relay, direction, board, rota);
            self.track(board);
            let Err(hold) = started else {
                self.staging.begin(direction, board.now);
                continue;
            };
            if let Hold::Unconfirmed { relay: silent } = &hold
                && self.supports(&relay, board).any(|it| it == silent)
            {
                awaited = Some(relay);
            }
            self.start_hold.get_or_insert(hold);
        }
        awaited
    }

    fn start(
        &mut self,
        relay: &Id,
        direction: Direction,
        board: &mut Switchboard,
        rota: &Rota,
    ) -> Result<(), Hold> {
        self.set_reversing_valve(relay, direction, board)?;
        self.may_start(relay, direction, board)?;
        let supports: Vec<_> = self.supports(relay, board).cloned().collect();
        if rota.denies(relay) || !board.has_power_for(supports.iter().chain([relay])) {
            return Err(rota.hold(relay));
        }
        supports
            .iter()
            .try_for_each(|support| board.start(support))?;
        supports
            .iter()
            .try_for_each(|support| board.has_been_on(support, Duration::ZERO))?;
        board.start(relay)
    }

    fn run_fan_and_pump(&mut self, awaited: Option<&Id>, board: &mut Switchboard) {
        let has_flow = self.zones.has_flow(board);
        let fan = self.equipment.fan.iter().map(|it| (it, self.past.blown));
        let pump = self.equipment.pump.iter().map(|it| (it, self.past.any));
        for (relay, stages) in fan.chain(pump) {
            let is_ordered = self.ordered_supports().any(|it| it == relay);
            let is_awaited =
                awaited.is_some_and(|stage| self.supports(stage, board).any(|it| it == relay));
            if !has_flow {
                board.cut(relay);
            } else if is_ordered || is_awaited || self.runs_on(stages, board) {
                // If it cannot yet, the switchboard has noted when to try again.
                let _ = board.start(relay);
            } else {
                let _ = board.stop(relay);
            }
        }
    }

    fn flow(&self, board: &Switchboard) -> Flow {
        let Equipment { fan, pump, .. } = &*self.equipment;
        let is_active = self.runs_on(self.past.any, board);
        let mut stages = self.equipment.stage_relays();
        Flow {
            direction: self.past.last_way.filter(|_| is_active).or(self.direction),
            needed: is_active || fan.iter().chain(pump).any(|relay| board.is_on(relay)),
            forced: stages.any(|relay| board.is_running(relay) && !board.is_on(relay)),
        }
    }

    /// Even a room that may be heated blind stops first, and starts again by its duty.
    fn interrupt(&mut self, room: &Id, board: &mut Switchboard) {
        self.set_interrupted(room, true);
        self.plan(board);
        self.stop_stages(board, &Rota::default());
        self.zones.move_valves(&self.order, self.flow(board), board);
        self.set_interrupted(room, false);
    }

    fn set_interrupted(&mut self, room: &Id, interrupted: bool) {
        if let Some(zone) = self.zones.rooms.get_mut(room) {
            zone.limits.interrupted = interrupted;
        }
    }
}
