//! Taking on a topology. A relay runs on through a reload only if it does the same job as before.

use std::sync::Arc;

use crate::{Approved, CircuitId, CircuitSpec, Guard, LastRun, Relay, RelayId, Topology, ZoneId};
use crate::{circuit::Circuit, history::History, limits::Zone, relay::Input, topology::Role};

impl Guard {
    /// Gives the commands that are due under the old topology, with its ids. Every zone must then be
    /// [observed](Self::observe) again, or its limits bar it.
    pub fn configure(&mut self, topology: Topology) -> Vec<Approved> {
        let mut kept = vec![None; self.relays.len()];
        for (index, spec) in topology.relays.iter().enumerate() {
            if let Some(was) = spec.was {
                kept[was.0] = Some(RelayId(index));
            }
        }
        for id in (0..self.circuits.len()).map(CircuitId) {
            self.stop_changed_jobs(id, &topology, &kept);
        }
        for relay in self.relay_ids().filter(|it| kept[it.0].is_none()) {
            self.step(relay, Input::ForceOff);
        }
        let specs = topology.circuits.iter();
        self.circuits = specs.map(|it| self.new_circuit(it, &kept)).collect();
        let approved = std::mem::take(&mut self.approved);

        let is_start = self.now == self.started_at;
        let relays = topology.relays.iter().map(|spec| match spec.was {
            Some(was) => self.relay(was).clone(),
            None => Relay::new(*spec, self.has_broker, is_start, self.now),
        });
        self.relays = relays.collect();
        self.watts = self.relays.iter().map(Relay::draw).sum();
        self.power_limit = topology.power_limit;
        self.roles = vec![None; self.relays.len()];
        self.relay_dues = vec![None; self.relays.len()];
        self.timers.clear();
        self.unchecked.clear();
        for (index, spec) in topology.circuits.iter().enumerate() {
            for (relay, role) in spec.roles() {
                self.roles[relay.0] = Some((CircuitId(index), role));
            }
        }
        for (relay, spec) in self.relay_ids().zip(topology.relays) {
            self.step(relay, Input::Reconfigure(spec));
        }
        approved
    }

    fn stop_changed_jobs(&mut self, id: CircuitId, topology: &Topology, kept: &[Option<RelayId>]) {
        let old = Arc::clone(&self.circuits[id.0].spec);
        let new = topology.circuits.iter().find(|it| it.was == Some(id));
        let old_role = |new: &CircuitSpec, role| match role {
            Role::Valve(zone) => Some(Role::Valve(new.zones[zone].was.filter(|it| it.0 == id)?.1)),
            role => Some(role),
        };
        let jobs = (new.iter()).flat_map(|new| new.roles().map(|it| (it.0, old_role(new, it.1))));
        let jobs = Vec::from_iter(jobs);
        let stays = |id: RelayId, role| kept[id.0].is_some_and(|it| jobs.contains(&(it, role)));
        let changed = Vec::from_iter(old.roles().filter(|it| !stays(it.0, Some(it.1))));
        // A stage must not outlast its valve, fan or pump even for a moment.
        let mut supports = changed.iter().filter(|it| !matches!(it.1, Role::Stage(_)));
        if supports.any(|it| self.relay(it.0).is_on()) {
            old.stages.iter().for_each(|it| self.cut(it.relay));
        }
        // A reversing valve that only changes hands stays as it is: its compressor has yet to run down.
        let reverses_still = |relay: RelayId, role| {
            let mut valves = topology.circuits.iter().filter_map(|it| it.reversing);
            valves.any(|(valve, on)| Some(valve) == kept[relay.0] && role == Role::Reversing(on))
        };
        let changed = changed.into_iter().filter(|it| !reverses_still(it.0, it.1));
        changed.for_each(|(relay, _)| self.cut(relay));
    }

    fn new_circuit(&mut self, spec: &CircuitSpec, kept: &[Option<RelayId>]) -> Circuit {
        let old = spec.was.map(|it| &self.circuits[it.0]);
        let mut history = old.map_or_else(History::default, |it| it.history);
        let before = old.map_or(LastRun::Neither, |it| it.history.last_run(&it.spec));
        let valve_of = |it: &Circuit| it.spec.reversing.and_then(|it| Some((kept[it.0.0]?, it.1)));
        let has_valve = |old: &&Circuit| valve_of(old).is_some_and(|it| spec.reversing == Some(it));
        if let Some(old) = self.circuits.iter().find(has_valve) {
            history.compressors = old.history.compressors;
            history.is_reversed = old.history.is_reversed;
        }
        let old_stages = old.map_or(&[][..], |it| &it.spec.stages);
        let is_kept = |relay, direction| {
            (spec.stages.iter()).any(|it| Some(it.relay) == relay && it.direction == direction)
        };
        let has_same_stages = old_stages.len() == spec.stages.len()
            && (old_stages.iter()).all(|it| is_kept(kept[it.relay.0], it.direction));
        if !has_same_stages && self.now > self.started_at {
            history.assume(spec, LastRun::Either, self.now);
        }
        let old_zone = |ZoneId(id, zone): ZoneId| {
            let circuit = &self.circuits[id.0];
            (&circuit.spec.zones[zone], &circuit.zones[zone])
        };
        let zones = (spec.zones.iter()).map(|it| Zone::new(it, it.was.map(old_zone)));
        self.must_save |= history.last_run(spec) != before;
        Circuit {
            spec: Arc::new(spec.clone()),
            zones: zones.collect(),
            history,
            due: None,
        }
    }
}
