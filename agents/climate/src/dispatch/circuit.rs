//! One set of equipment, a room's own or a plant's, and the order in which its relays are asked
//! for: stages stop, valves open, the fan and pump start, stages start; the fan and pump run on, and
//! only then the last valve closes.

use std::sync::Arc;

use bdi::Time;
use hearth_config::{Boiler, Direction, Equipment, Id};
use hearth_guard::{self as guard, CircuitId, CircuitView, RelayId, Request, StageSpec};

use super::{
    Hold, Order, Owner,
    health::{Health, health_of},
    levels::Flow,
    relays::{RelayBank, agent_time, from_guard, to_guard},
    scheduler::PowerScheduler,
    staging::Staging,
    zone::Zone,
};

#[derive(Debug, Clone)]
pub(super) struct Circuit {
    pub id: CircuitId,
    pub owner: Owner,
    pub equipment: Arc<Equipment>,
    pub zones: Vec<Zone>,
    /// Every valve rests open while no room calls.
    pub idle_open: bool,
    pub order: Order,
    pub boilers: Vec<(RelayId, Boiler)>,
    /// What the rooms need of the boilers.
    pub flow: Option<Flow>,
    /// A burner that has cycled by itself idles at `min_flow` until this.
    pub burner_rests_until: Option<Time>,
    pub staging: Staging,
    /// The direction that is ordered and allowed, and the stages that it calls for.
    pub direction: Option<Direction>,
    pub wanted: Vec<RelayId>,
    /// Why a stage has yet to stop, and why one has yet to start.
    pub stop_hold: Option<Hold>,
    pub start_hold: Option<Hold>,
}

impl Circuit {
    /// `old` is the same owner's circuit before a reload.
    pub fn new(
        id: CircuitId,
        owner: Owner,
        equipment: &Arc<Equipment>,
        old: Option<&Self>,
    ) -> Self {
        let mut staging = old.map(|it| it.staging.clone()).unwrap_or_default();
        staging.observe(equipment, staging.outdoors);
        Self {
            id,
            owner,
            equipment: Arc::clone(equipment),
            zones: Vec::new(),
            idle_open: false,
            order: old.map(|it| it.order.clone()).unwrap_or_default(),
            boilers: Vec::new(),
            flow: None,
            burner_rests_until: old.and_then(|it| it.burner_rests_until),
            staging,
            direction: None,
            wanted: Vec::new(),
            stop_hold: None,
            start_hold: None,
        }
    }

    pub fn view<'a>(&self, bank: &'a RelayBank) -> CircuitView<'a> {
        bank.guard.circuit(self.id)
    }

    pub fn stage<'a>(&self, relay: RelayId, bank: &'a RelayBank) -> Option<&'a StageSpec> {
        self.view(bank).stage(relay)
    }

    /// Works out what is wanted, and asks for nothing.
    pub fn plan(&mut self, bank: &RelayBank) {
        let view = self.view(bank);
        let run = self.order.run.as_ref();
        for (index, zone) in self.zones.iter_mut().enumerate() {
            zone.is_served = run.is_some_and(|run| {
                run.rooms.contains(&zone.room)
                    && view.veto(index, to_guard(run.direction)).is_none()
            });
        }
        let run = run.filter(|_| self.zones.iter().any(|it| it.is_served));
        let neighbour = run.and_then(|run| view.exposed_zone(to_guard(run.direction)));
        let run = run.filter(|_| neighbour.is_none());
        self.direction = run.map(|run| run.direction);
        let direction = self.direction.unwrap_or(Direction::Heat);
        let health = |stage: &Id| health_of(stage, direction, view, bank);
        let wanted = self.staging.choose(&self.equipment, run, bank, health);
        self.wanted = wanted.iter().filter_map(|it| bank.id(it)).collect();
        self.start_hold = neighbour.map(|zone| Hold::NeighbourAtLimit {
            room: self.zones[zone].room.clone(),
        });
    }

    /// Moves the relays one step. Valves go twice: they open before the rest, and close after it.
    pub fn act(&mut self, bank: &mut RelayBank, scheduler: &PowerScheduler) {
        self.stop_stages(bank, scheduler);
        self.set_levels(bank);
        self.move_valves(bank);
        let awaited = self.start_stages(bank, scheduler);
        self.run_fan_and_pump(awaited, bank);
        self.move_valves(bank);
    }

    /// Stops the work for a room that has lost its temperature. A fallback then starts afresh.
    pub fn interrupt(&mut self, bank: &mut RelayBank) {
        self.plan(bank);
        self.stop_stages(bank, &PowerScheduler::default());
        self.move_valves(bank);
        bank.guard.enforce_in(self.id);
    }

    /// The wanted stages that may start. Later stages join a run, and begin one only in place of
    /// stages that are out of use.
    pub fn eligible(&self, bank: &RelayBank) -> &[RelayId] {
        let direction = self.direction.filter(|_| !self.staging.has_begun());
        let first_sound = direction.and_then(|direction| {
            let health = |&it: &RelayId| health_of(bank.name(it), direction, self.view(bank), bank);
            self.wanted
                .iter()
                .position(|it| health(it) == Health::Sound)
        });
        first_sound.map_or(&self.wanted, |index| &self.wanted[..=index])
    }

    /// The guard's rules for a start, and dispatch's own.
    pub fn may_start(
        &self,
        stage: &StageSpec,
        direction: Direction,
        bank: &RelayBank,
    ) -> Result<(), Hold> {
        let view = self.view(bank);
        // Backup heat waits for the other stages to stop.
        let others = self.equipment.stages[direction].iter();
        let others = others.filter(|it| self.staging.is_backup_run && !it.backup);
        let mut others = others.filter_map(|it| self.stage(bank.id(&it.relay)?, bank));
        let hold = match others.find(|it| view.may_run(it)) {
            Some(other) => Some(guard::Hold::MayStillRun(other.relay)),
            None => view.may_start(stage, to_guard(direction)).err(),
        };
        match hold {
            Some(hold @ (guard::Hold::MayStillRun(_) | guard::Hold::Changeover(_))) => {
                Err(bank.named(hold))
            }
            _ if hold == Some(guard::Hold::NoFlowPath) || !self.serves_a_zone(bank) => {
                Err(self.awaited_valve(bank).unwrap_or(Hold::KeepsFlow))
            }
            _ => hold.map_or(Ok(()), |hold| Err(bank.named(hold))),
        }
    }

    fn stop_stages(&mut self, bank: &mut RelayBank, scheduler: &PowerScheduler) {
        self.stop_hold = None;
        let is_serving = self.serves_a_zone(bank);
        // The last stage goes first, as it came last.
        for index in (0..self.view(bank).spec.stages.len()).rev() {
            let view = self.view(bank);
            let stage = &view.spec.stages[index];
            let (relay, direction) = (stage.relay, from_guard(view.direction_of(stage)));
            if !bank.is_on(relay) {
                continue;
            }
            let is_wanted =
                is_serving && self.direction == Some(direction) && self.wanted.contains(&relay);
            let request =
                if !view.is_safe(stage) || !is_wanted || scheduler.denies(bank.name(relay)) {
                    Request::Cut
                } else if view.is_opposed(stage) {
                    Request::Off
                } else {
                    self.staging.begin(direction, agent_time(bank.guard.now()));
                    continue;
                };
            self.stop_hold = bank.request(relay, request).err().or(self.stop_hold.take());
        }
    }

    /// Gives the stage, if any, that waits only for its fan or pump to confirm.
    fn start_stages(
        &mut self,
        bank: &mut RelayBank,
        scheduler: &PowerScheduler,
    ) -> Option<StageSpec> {
        let direction = self.direction?;
        let mut awaited = None;
        for relay in self.wanted.clone() {
            if !self.eligible(bank).contains(&relay) {
                break;
            }
            let stage = self.stage(relay, bank)?;
            if bank.is_on(relay) && self.view(bank).direction_of(stage) == to_guard(direction) {
                continue;
            }
            let stage = stage.clone();
            let Err(hold) = self.start(&stage, direction, bank, scheduler) else {
                self.staging.begin(direction, agent_time(bank.guard.now()));
                continue;
            };
            if let Hold::Unconfirmed { relay: silent } = &hold
                && self
                    .view(bank)
                    .supports(&stage)
                    .any(|it| bank.name(it) == silent)
            {
                awaited = Some(stage);
            }
            self.start_hold.get_or_insert(hold);
        }
        awaited
    }

    fn start(
        &self,
        stage: &StageSpec,
        direction: Direction,
        bank: &mut RelayBank,
        scheduler: &PowerScheduler,
    ) -> Result<(), Hold> {
        // The reversing valve moves early, during the changeover.
        if let Some((valve, on)) = self
            .view(bank)
            .spec
            .reversing
            .filter(|_| stage.is_compressor)
        {
            let request = if on == to_guard(direction) {
                Request::On
            } else {
                Request::Off
            };
            match bank.guard.request(valve, request) {
                // What holds the stage back says more than a compressor that runs down would.
                Ok(()) | Err(guard::Hold::Needed) => {}
                Err(hold) => return Err(bank.named(hold)),
            }
        }
        self.may_start(stage, direction, bank)?;
        let relays = Vec::from_iter(self.view(bank).supports(stage).chain([stage.relay]));
        let name = bank.name(stage.relay);
        if scheduler.denies(name) || !bank.guard.has_power_for(relays.iter().copied()) {
            return Err(scheduler.hold(name));
        }
        relays
            .into_iter()
            .try_for_each(|it| bank.request(it, Request::On))
    }

    fn run_fan_and_pump(&self, awaited: Option<StageSpec>, bank: &mut RelayBank) {
        let spec = self.view(bank).spec;
        for relay in spec.fan.into_iter().chain(spec.pump) {
            let view = self.view(bank);
            let is_ordered = self.ordered_supports(bank).any(|it| it == relay);
            let is_awaited =
                (awaited.as_ref()).is_some_and(|it| view.supports(it).any(|it| it == relay));
            let request = match view.has_flow() {
                false => Request::Cut,
                true if is_ordered || is_awaited || view.needs(relay) => Request::On,
                true => Request::Off,
            };
            // If it is held, the guard has noted when to ask again.
            _ = bank.guard.request(relay, request);
        }
    }

    /// The fan and the pump, where they are wanted for their own sake.
    pub fn ordered_supports(&self, bank: &RelayBank) -> impl Iterator<Item = RelayId> + use<> {
        let spec = self.view(bank).spec;
        let is_exercised = |&pump: &RelayId| {
            self.direction.is_none() && self.order.exercise.contains(bank.name(pump))
        };
        let fan = spec.fan.filter(|_| !self.order.fans.is_empty());
        fan.into_iter().chain(spec.pump.filter(is_exercised))
    }
}
