//! Taking on a topology. A relay runs on through a reload only if it does the same job as before.

use std::sync::Arc;

use crate::{
    Approved, CircuitId, CircuitSpec, Guard, LastRun, Relay, RelayId, StageSpec, Topology, ZoneId,
    circuit::Circuit, history::History, limits::Zone, relay::Input, topology::Role,
};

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
        let circuits = topology
            .circuits
            .iter()
            .map(|it| self.new_circuit(it, &kept));
        self.circuits = circuits.collect();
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
        let keeps_job = |&(relay, role): &(RelayId, Role)| {
            let is_same = |new: &CircuitSpec, new_role| match (role, new_role) {
                (Role::Valve(old), Role::Valve(zone)) => {
                    new.zones[zone].was == Some(ZoneId(id, old))
                }
                _ => role == new_role,
            };
            new.is_some_and(|new| {
                new.roles()
                    .any(|it| Some(it.0) == kept[relay.0] && is_same(new, it.1))
            })
        };
        let changed = Vec::from_iter(old.roles().filter(|it| !keeps_job(it)));
        // A stage must not outlast its valve, fan or pump even for a moment.
        let is_support = |role: &Role| !matches!(role, Role::Stage(_));
        if changed
            .iter()
            .any(|(relay, role)| is_support(role) && self.relay(*relay).is_on())
        {
            old.stages.iter().for_each(|it| self.cut(it.relay));
        }
        // A reversing valve that only changes hands stays as it is: its compressor has yet to run down.
        let reverses_still = |relay: RelayId, role| {
            let mut valves = topology.circuits.iter().filter_map(|it| it.reversing);
            valves.any(|(valve, on)| Some(valve) == kept[relay.0] && role == Role::Reversing(on))
        };
        for (relay, role) in changed {
            if !reverses_still(relay, role) {
                self.cut(relay);
            }
        }
    }

    fn new_circuit(&mut self, spec: &CircuitSpec, kept: &[Option<RelayId>]) -> Circuit {
        let old = spec.was.map(|it| &self.circuits[it.0]);
        let mut history = old.map_or_else(History::default, |it| it.history);
        let before = old.map_or(LastRun::Neither, |it| it.history.last_run(&it.spec));
        let has_same_valve = |old: &&Circuit| {
            let valve = old
                .spec
                .reversing
                .and_then(|(valve, on)| Some((kept[valve.0]?, on)));
            valve.is_some() && valve == spec.reversing
        };
        if let Some(old) = self.circuits.iter().find(has_same_valve) {
            (history.compressors, history.is_reversed) =
                (old.history.compressors, old.history.is_reversed);
        }
        let has_same_stages = old.is_some_and(|old| {
            let is_kept = |it: &StageSpec| {
                let mut stages = spec.stages.iter();
                stages
                    .any(|new| Some(new.relay) == kept[it.relay.0] && new.direction == it.direction)
            };
            old.spec.stages.len() == spec.stages.len() && old.spec.stages.iter().all(is_kept)
        });
        if !has_same_stages && self.now > self.started_at {
            history.assume(spec, LastRun::Either, self.now);
        }
        let old_zone = |ZoneId(id, zone): ZoneId| {
            let circuit = &self.circuits[id.0];
            (&circuit.spec.zones[zone], &circuit.zones[zone])
        };
        let zones = spec
            .zones
            .iter()
            .map(|it| Zone::new(it, it.was.map(old_zone)));
        let zones = zones.collect();
        self.must_save |= history.last_run(spec) != before;
        Circuit {
            spec: Arc::new(spec.clone()),
            zones,
            history,
            due: None,
        }
    }
}
