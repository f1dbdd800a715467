//! One set of equipment, a room's own or a plant's, and the order in which its relays move:
//! stages stop, valves open, the fan and pump start, stages start; the fan and pump run on, and
//! only then the last valve closes. When each may is in [`super::interlocks`].

use std::{sync::Arc, time::Duration};

use bdi::Time;
use hearth_config::{Direction, EachWay, Equipment, Id};

use super::{
    Changes, Hold, HvacStatus, Order,
    rota::{Claim, Claims, Rota},
    staging::Staging,
    switchboard::Switchboard,
    zones::{Flow, Zones},
};
use crate::Sensed;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Activity {
    #[default]
    Never,
    Running,
    StoppedAt(Time),
}

impl Activity {
    fn note(&mut self, running: bool, now: Time) {
        if running {
            *self = Self::Running;
        } else if *self == Self::Running {
            *self = Self::StoppedAt(now);
        }
    }
}

/// What the stages have been doing.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Past {
    pub ways: EachWay<Activity>,
    pub any: Activity,
    /// Of the stages that need the fan.
    pub blown: Activity,
    /// Of the stages that need the reversing valve to keep still.
    pub compressors: Activity,
    pub last_way: Option<Direction>,
    /// The way that the reversing valve was last set for.
    pub set_for: Option<Direction>,
}

#[derive(Debug)]
pub(super) struct Circuit {
    pub equipment: Arc<Equipment>,
    pub zones: Zones,
    pub order: Order,
    pub past: Past,
    /// The last way, as it was last reported for saving.
    pub remembered: Option<Direction>,
    staging: Staging,
    /// The way that is ordered and allowed, and the stages that it calls for.
    direction: Option<Direction>,
    wanted: Vec<Id>,
    stop_hold: Option<Hold>,
    start_hold: Option<Hold>,
}

impl Circuit {
    pub fn new(equipment: Arc<Equipment>, zones: Zones) -> Self {
        Self {
            equipment,
            zones,
            order: Order::default(),
            past: Past::default(),
            remembered: None,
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

    /// It may have been running this way until `now`; `None` is either way.
    pub fn assume_it_ran(&mut self, direction: Option<Direction>, now: Time) {
        if Direction::BOTH.iter().all(|&way| self.equipment.can(way)) {
            for way in Direction::BOTH
                .into_iter()
                .filter(|&way| direction.is_none_or(|it| it == way))
            {
                self.past.ways[way] = Activity::StoppedAt(now);
            }
        }
    }

    /// Whether anything has changed that may move a relay.
    pub fn observe(
        &mut self,
        room: &Id,
        own: Sensed,
        outdoors: Sensed,
        sensed: impl Fn(&Id) -> Sensed,
        board: &mut Switchboard,
        changes: &mut Changes,
    ) -> bool {
        let new_weather = self.staging.outdoors != outdoors.known();
        if new_weather {
            self.staging.observe(&self.equipment, outdoors.known());
        }
        let Some(zone) = self.zones.rooms.get_mut(room) else {
            return false;
        };
        let seen = zone.limits.observe(own, sensed);
        changes.memory |= seen.latches_changed;
        if seen.went_blind {
            // Even a room that may be heated blind stops first, and starts again by its duty.
            self.set_interrupted(room, true);
            self.plan(board);
            self.stop_stages(board, &Rota::default());
            self.zones.move_valves(&self.order, self.flow(board), board);
            self.set_interrupted(room, false);
            self.report(board, changes);
        }
        let Some(zone) = self.zones.rooms.get_mut(room) else {
            return false;
        };
        let barred = EachWay {
            heat: zone.limits.veto(Direction::Heat),
            cool: zone.limits.veto(Direction::Cool),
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
        self.wanted = self.staging.choose(&self.equipment, run, board);
        self.start_hold = match neighbour {
            Some(room) => Some(Hold::NeighbourAtLimit { room: room.clone() }),
            None => (run.is_some() && self.wanted.is_empty()).then_some(Hold::LockedOut),
        };
    }

    pub fn claims(&self, board: &Switchboard) -> Claims {
        let Equipment {
            fan,
            pump,
            reversing,
            ..
        } = &*self.equipment;
        let mut supports: u64 = fan.iter().chain(pump).map(|relay| board.power(relay)).sum();
        let mut claims = Claims {
            standing: self.zones.standing_watts(board),
            stages: Vec::new(),
        };
        for relay in &self.wanted {
            let running = board.get(relay).and_then(|contactor| contactor.run());
            let is_ready = |direction| self.may_start(relay, direction, board).is_ok();
            if running.is_some() || self.direction.is_some_and(is_ready) {
                let watts = board.power(relay) + std::mem::take(&mut supports);
                let rank = self
                    .order
                    .run
                    .as_ref()
                    .map(|run| run.rank)
                    .unwrap_or_default();
                claims.stages.extend((watts > 0).then(|| Claim {
                    relay: relay.clone(),
                    watts,
                    rank,
                    running,
                }));
            }
            if !self.staging.has_begun() {
                break;
            }
        }
        let is_claimed = |relay: &Id| claims.stages.iter().any(|claim| claim.relay == *relay);
        let stuck = self
            .equipment
            .stage_relays()
            .filter(|it| board.may_be_on(it) && !board.is_on(it) && !is_claimed(it));
        let reversing = reversing
            .iter()
            .map(|it| &it.valve)
            .filter(|it| self.direction.is_some() || board.may_be_on(it));
        claims.standing += stuck
            .chain(reversing)
            .map(|relay| board.power(relay))
            .sum::<u64>();
        if !self.order.fans.is_empty() || !self.order.exercise.is_empty() {
            claims.standing += supports;
        }
        claims
    }

    pub fn act(&mut self, board: &mut Switchboard, rota: &Rota) {
        self.stop_stages(board, rota);
        self.zones.move_valves(&self.order, self.flow(board), board);
        let awaited = self.start_stages(board, rota);
        self.run_fan_and_pump(awaited.as_ref(), board);
        self.zones.move_valves(&self.order, self.flow(board), board);
    }

    /// Tells each room what the equipment now does for it.
    pub fn report(&mut self, board: &Switchboard, changes: &mut Changes) {
        self.track(board);
        let running = self
            .equipment
            .stage_relays()
            .find(|relay| board.is_running(relay))
            .map(|relay| self.way_of(relay));
        let fan = self
            .equipment
            .fan
            .as_ref()
            .is_some_and(|fan| board.is_running(fan));
        for (id, zone) in &mut self.zones.rooms {
            let is_open = zone.is_open(board);
            let running = running.filter(|_| is_open);
            let is_content = running == self.direction.filter(|_| zone.served);
            let is_ordered = self
                .order
                .run
                .as_ref()
                .is_some_and(|run| run.rooms.contains(id));
            let hold = match (is_content, is_ordered) {
                (true, false) => zone.hold.clone(),
                (true, true) if running.is_some() => {
                    self.stop_hold.clone().filter(|_| self.start_hold.is_some())
                }
                (false, false) => self.stop_hold.clone().or(zone.hold.clone()),
                _ => zone
                    .hold
                    .clone()
                    .or(self.stop_hold.clone())
                    .or(self.start_hold.clone()),
            };
            let heat_stops =
                zone.status.running == Some(Direction::Heat) && running != zone.status.running;
            let status = HvacStatus {
                is_served: is_ordered,
                running,
                fan: fan && is_open,
                heat_stopped_at: heat_stops
                    .then_some(board.now)
                    .or(zone.status.heat_stopped_at),
                barred: zone.status.barred.clone(),
                hold,
            };
            if std::mem::replace(&mut zone.status, status) != zone.status {
                changes.rooms.insert(id.clone());
            }
        }
        let last = self
            .past
            .last_way
            .filter(|way| self.equipment.can(way.opposite()));
        changes.memory |= std::mem::replace(&mut self.remembered, last) != last;
    }

    pub fn is_quiet(&self, now: Time) -> bool {
        match self.past.any {
            Activity::Never => true,
            Activity::Running => false,
            Activity::StoppedAt(at) => now >= at + self.equipment.overrun,
        }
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
            if board.is_on(&relay) && self.way_of(&relay) == direction {
                continue;
            }
            let started = self.start(&relay, direction, board, rota);
            self.track(board);
            let Err(hold) = started else {
                self.staging.begin(direction, board.now);
                continue;
            };
            if matches!(&hold, Hold::Unconfirmed { relay: support } if self.supports(&relay, board).any(|it| it == support))
            {
                awaited = Some(relay);
            }
            // Later stages join a run. They begin one only in place of a stage that is out of reach.
            let is_out_of_reach = matches!(hold, Hold::NoBroker { .. } | Hold::Unreachable { .. });
            self.start_hold.get_or_insert(hold);
            if !self.staging.has_begun() && !is_out_of_reach {
                break;
            }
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
        let is_exercised = |relay| self.direction.is_none() && self.order.exercise.contains(relay);
        let fan = self
            .equipment
            .fan
            .iter()
            .map(|fan| (fan, self.past.blown, !self.order.fans.is_empty()));
        let pump = self
            .equipment
            .pump
            .iter()
            .map(|pump| (pump, self.past.any, is_exercised(pump)));
        for (relay, stages, is_ordered) in fan.chain(pump) {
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

    fn runs_on(&self, stages: Activity, board: &Switchboard) -> bool {
        match stages {
            Activity::Never => false,
            Activity::Running => true,
            Activity::StoppedAt(at) => !board.has_passed(at + self.equipment.overrun),
        }
    }

    fn track(&mut self, board: &Switchboard) {
        let any = |test: &dyn Fn(&Id) -> bool| {
            self.equipment
                .stage_relays()
                .any(|it| board.may_be_on(it) && test(it))
        };
        let mut past = self.past;
        for way in Direction::BOTH {
            let is_running = any(&|relay| self.way_of(relay) == way);
            past.ways[way].note(is_running, board.now);
            past.last_way = is_running.then_some(way).or(past.last_way);
        }
        past.any.note(any(&|_| true), board.now);
        past.blown
            .note(any(&|relay| self.needs_fan(relay, board)), board.now);
        past.compressors
            .note(any(&|relay| self.is_compressor(relay, board)), board.now);
        self.past = past;
    }

    fn set_interrupted(&mut self, room: &Id, interrupted: bool) {
        if let Some(zone) = self.zones.rooms.get_mut(room) {
            zone.limits.interrupted = interrupted;
        }
    }
}
