//! Taking on a house. A relay runs on through a reload only if it does the same job as before.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bdi::Time;
use hearth_config::{Direction, Equipment, House, Id};

use super::{Guard, Owner, circuit::Circuit, rota::Rota, zones::Zones};

#[derive(PartialEq, Eq)]
enum Job<'a> {
    Stage { heats: bool, cools: bool },
    Fan,
    Pump,
    Reversing(Direction),
    Valve(&'a Id),
}

type Jobs<'a> = BTreeMap<&'a Id, Job<'a>>;

impl Guard {
    pub fn configure(&mut self, house: &House) {
        let mut next = circuits(house);
        let still_reversing = self.hand_on_reversing_valves(&mut next);
        for (owner, old) in &self.circuits {
            let jobs_now = next.get(owner).map(jobs).unwrap_or_default();
            let stays = |relay: &Id, job: &Job<'_>| {
                let wiring = self.board.get(relay).zip(house.relays.get(relay));
                jobs_now.get(relay) == Some(job)
                    && wiring.is_some_and(|(old, new)| old.relay.is_wired_like(new))
            };
            let jobs_before = jobs(old);
            let (stages, supports): (Vec<_>, Vec<_>) = (jobs_before.iter())
                .filter(|(relay, job)| !stays(relay, job))
                .partition(|(_, job)| matches!(job, Job::Stage { .. }));
            // A stage must not outlast its valve, fan or pump even for a moment.
            if supports.iter().any(|(relay, _)| self.board.is_on(relay)) {
                old.equipment
                    .stage_relays()
                    .for_each(|stage| self.board.cut(stage));
            }
            stages
                .iter()
                .chain(&supports)
                .filter(|(relay, _)| !still_reversing.contains(**relay))
                .for_each(|(relay, _)| self.board.cut(relay));
        }
        self.board.configure(house);

        let mut old_zones = BTreeMap::new();
        for circuit in self.circuits.values_mut() {
            old_zones.extend(circuit.zones.rooms.drain(..));
        }
        self.room_owners.clear();
        self.relay_owners.clear();
        for (owner, circuit) in &mut next {
            for (room, zone) in &mut circuit.zones.rooms {
                if let Some(old) = old_zones.remove(room) {
                    (zone.limits, zone.status) = (old.limits, old.status);
                }
                if let Some(config) = house.rooms.get(room) {
                    zone.limits.configure(config);
                }
                self.room_owners.insert(room.clone(), owner.clone());
            }
            self.relay_owners.extend(
                jobs(circuit)
                    .into_keys()
                    .map(|relay| (relay.clone(), owner.clone())),
            );
            let old = self.circuits.remove(owner);
            let is_same = old
                .as_ref()
                .is_some_and(|old| stage_jobs(&old.equipment) == stage_jobs(&circuit.equipment));
            if let Some(old) = old {
                circuit.inherit(old);
            }
            if !is_same && self.board.now > Time::ZERO {
                circuit.assume_it_ran(None, self.board.now);
            }
        }
        self.circuits = next;
        self.rota = Rota::keeping(
            std::mem::take(&mut self.rota),
            house.power_limit,
            &self.circuits,
        );
        self.unsettle_all();
    }

    /// Gives the valves that keep their job under a new owner. They stay as they are, since the
    /// compressor has yet to run down, or may not stop at all.
    fn hand_on_reversing_valves(&self, next: &mut BTreeMap<Owner, Circuit>) -> BTreeSet<Id> {
        let mut valves = BTreeSet::new();
        for circuit in next.values_mut() {
            let Some(reversing) = &circuit.equipment.reversing else {
                continue;
            };
            let old = (self.relay_owners.get(&reversing.valve))
                .and_then(|owner| self.circuits.get(owner))
                .filter(|old| old.equipment.reversing.as_ref() == Some(reversing));
            if let Some(old) = old {
                circuit.past.compressors = old.past.compressors;
                circuit.past.set_for = old.past.set_for;
                valves.insert(reversing.valve.clone());
            }
        }
        valves
    }
}

fn circuits(house: &House) -> BTreeMap<Owner, Circuit> {
    let plant = |(id, plant): (&Id, &hearth_config::Plant)| {
        (
            Owner::Plant(id.clone()),
            Circuit::new(Arc::clone(&plant.equipment), Zones::of(plant)),
        )
    };
    let mut circuits: BTreeMap<_, _> = house.plants.iter().map(plant).collect();
    for (id, room) in &house.rooms {
        let own = || Circuit::new(Arc::clone(&room.equipment), Zones::default());
        circuits
            .entry(Owner::of(id, room))
            .or_insert_with(own)
            .zones
            .add(id, room.valve.clone());
    }
    circuits
}

fn stage_jobs(equipment: &Equipment) -> Jobs<'_> {
    let job = |relay| Job::Stage {
        heats: equipment.has_stage(Direction::Heat, relay),
        cools: equipment.has_stage(Direction::Cool, relay),
    };
    equipment
        .stage_relays()
        .map(|relay| (relay, job(relay)))
        .collect()
}

fn jobs(circuit: &Circuit) -> Jobs<'_> {
    let equipment = &circuit.equipment;
    let mut jobs = stage_jobs(equipment);
    jobs.extend(equipment.fan.iter().map(|fan| (fan, Job::Fan)));
    jobs.extend(equipment.pump.iter().map(|pump| (pump, Job::Pump)));
    jobs.extend(
        equipment
            .reversing
            .iter()
            .map(|it| (&it.valve, Job::Reversing(it.on))),
    );
    let valves = circuit
        .zones
        .rooms
        .iter()
        .filter_map(|(room, zone)| Some((zone.valve.as_ref()?, Job::Valve(room))));
    jobs.extend(valves);
    jobs
}
