//! From a house to the guard's topology, and to dispatch's own circuits.

use std::{collections::BTreeMap, sync::Arc};

use hearth_config::{Config, Direction, Equipment, House, Id, Load, Output, Relay, Thermostat};
use hearth_guard::{
    CircuitId, CircuitSpec, NetworkSpec, RelayId, RelaySpec, StageSpec, Topology, ZoneId, ZoneSpec,
};

use super::{
    Dispatch, Owner, blind_heat::BlindHeat, circuit::Circuit, relays::to_guard, zone::Zone,
};
use crate::deadlines::Deadlines;

impl Dispatch {
    pub fn configure(&mut self, house: &Config) {
        let mut topology = Topology::default();
        topology.power_limit = house.power_limit.map(u64::from);
        self.bank.power_limit = topology.power_limit;
        topology.relays = house
            .relays
            .iter()
            .map(|(id, it)| self.relay_spec(id, it, house))
            .collect();
        let mut circuits = Vec::new();
        let (mut zones, mut heaters) = (BTreeMap::new(), BTreeMap::new());
        for (owner, (equipment, rooms)) in owners(house) {
            let id = CircuitId(circuits.len());
            let mut spec = circuit_spec(equipment, house);
            spec.was = self.owners.get(&owner).copied();
            let mut circuit = Circuit::new(
                id,
                owner,
                equipment,
                spec.was.map(|it| &self.circuits[it.0]),
            );
            let boilers = house.boilers_in(equipment);
            circuit.boilers =
                (boilers.filter_map(|(id, it)| Some((relay_id(id, house)?, it.clone())))).collect();
            if let Owner::Plant(id) = &circuit.owner
                && let Some(plant) = house.plants.get(id)
            {
                spec.has_bypass = house.bypassed_plants.contains(id);
                (spec.valve_time, circuit.idle_open) = (plant.valve_time, plant.idle_open);
            }
            for name in rooms {
                let room = &house.rooms[name];
                let (old, new) = match circuit.owner == Owner::of(name, room) {
                    true => (&self.zones, &mut zones),
                    false => (&self.heaters, &mut heaters),
                };
                let was = old.get(name).copied();
                let status =
                    was.map(|ZoneId(id, zone)| self.circuits[id.0].zones[zone].status.clone());
                let mut zone = Zone::new(name, room, status.unwrap_or_default());
                zone.thermostats = thermostat_relays(name, house);
                let mut zone_spec = ZoneSpec::default();
                zone_spec.was = was;
                zone_spec.valves = (house
                    .valves_of(name)
                    .filter(|_| matches!(circuit.owner, Owner::Plant(_)))
                    .filter_map(|it| relay_id(it, house)))
                .collect();
                zone_spec.limits = zone.limit_specs();
                // With the room's sensor lost, its valves go by their own.
                let regulates_itself = room.plant.is_some() && !zone.thermostats.is_empty();
                zone_spec.has_fallback = room.fallback_duty > 0.0 || regulates_itself;
                new.insert(name.clone(), ZoneId(id, spec.zones.len()));
                spec.zones.push(zone_spec);
                circuit.zones.push(zone);
            }
            topology.circuits.push(spec);
            circuits.push(circuit);
        }

        let mut old = std::mem::take(&mut self.blind_heat);
        for id in &house.learned_fallbacks {
            let room = house.rooms.get(id);
            if room.is_some_and(|room| house.has_model(id, room)) {
                let bound = old.remove(id).unwrap_or_else(|| BlindHeat::new(None));
                self.blind_heat.insert(id.clone(), bound);
            }
        }

        let approved = self.bank.guard.configure(topology);
        self.bank.keep(approved);
        let relays = house
            .relays
            .iter()
            .map(|(id, it)| (id.clone(), Arc::new(it.clone())));
        self.bank.relays = relays.collect();
        let all_zones = circuits.iter().flat_map(|it| &it.zones);
        self.bank.thermostats = all_zones.flat_map(|it| it.thermostats.clone()).collect();
        self.owners = circuits
            .iter()
            .map(|it| (it.owner.clone(), it.id))
            .collect();
        (self.circuits, self.zones, self.heaters) = (circuits, zones, heaters);
        (self.timers, self.health_timers) = (Deadlines::new(), Deadlines::new());
        self.scheduler
            .configure(house, |owner| self.owners.contains_key(owner));
        self.unsettle_all();
    }

    fn relay_spec(&self, id: &Id, relay: &Relay, house: &Config) -> RelaySpec {
        let thermostat = house.thermostat_behind(id).map(|(_, it)| it);
        let mut spec = RelaySpec::default();
        spec.was = self
            .bank
            .id(id)
            .filter(|it| relay.is_wired_like(&self.bank.relays[it.0]));
        (spec.min_on, spec.min_off, spec.watts) = (relay.min_on, relay.min_off, relay.power.into());
        if let Output::Network(output) = &relay.output {
            let network = spec.network.insert(NetworkSpec::default());
            (network.refresh, network.lease) = (output.refresh, output.lease);
            network.reports_state =
                thermostat.map_or(output.device.reports_state(), Thermostat::can_answer);
        }
        let max_flow = house.boilers.get(id).map(|it| it.max_flow);
        spec.max_level = max_flow.or(thermostat.map(|_| 100));
        spec
    }
}

/// Each set of equipment, with the rooms that it serves.
fn owners(house: &Config) -> BTreeMap<Owner, (&Arc<Equipment>, Vec<&Id>)> {
    let plants = house.plants.iter();
    let plants = plants.map(|(id, it)| (Owner::Plant(id.clone()), (&it.equipment, Vec::new())));
    let mut owners = BTreeMap::from_iter(plants);
    for (id, room) in &house.rooms {
        let owner = owners.entry(Owner::of(id, room));
        owner.or_insert((&room.equipment, Vec::new())).1.push(id);
    }
    for (id, tank) in &house.tanks {
        let heater = tank.beside_plant.as_ref();
        owners.extend(heater.map(|it| (Owner::Room(id.clone()), (it, vec![id]))));
    }
    owners
}

fn circuit_spec(equipment: &Equipment, house: &House) -> CircuitSpec {
    let id = |name: &Id| relay_id(name, house);
    let mut spec = CircuitSpec::default();
    spec.stages = Vec::from_iter(
        equipment
            .stage_relays()
            .filter_map(|it| stage_spec(it, equipment, house)),
    );
    (spec.fan, spec.pump) = (
        equipment.fan.as_ref().and_then(id),
        equipment.pump.as_ref().and_then(id),
    );
    spec.reversing =
        (equipment.reversing.as_ref()).and_then(|it| Some((id(&it.valve)?, to_guard(it.on))));
    (spec.changeover, spec.overrun) = (equipment.changeover, equipment.overrun);
    spec
}

fn stage_spec(name: &Id, equipment: &Equipment, house: &House) -> Option<StageSpec> {
    let (mut spec, load) = (StageSpec::default(), house.relays.get(name)?.load);
    spec.relay = relay_id(name, house)?;
    spec.direction = match Direction::BOTH.map(|it| equipment.has_stage(it, name)) {
        [true, true] => None,
        [true, false] => Some(to_guard(Direction::Heat)),
        [false, _] => Some(to_guard(Direction::Cool)),
    };
    spec.is_compressor = load == Load::Compressor || spec.direction.is_none();
    spec.needs_fan = load != Load::Furnace;
    for direction in Direction::BOTH {
        let stages = &equipment.stages[direction];
        let Some(own) = stages.iter().position(|it| it.relay == *name) else {
            continue;
        };
        // A stage that is `alone` excludes those before it.
        let others =
            (0..stages.len()).filter(|&other| other != own && stages[other.max(own)].alone);
        let others = others.filter_map(|other| relay_id(&stages[other].relay, house));
        spec.excludes
            .extend(others.map(|it| (to_guard(direction), it)));
    }
    Some(spec)
}

fn thermostat_relays(room: &Id, house: &Config) -> Vec<RelayId> {
    let thermostats = house.thermostats_of(room);
    let relays = thermostats.flat_map(|(_, it)| [&it.relays.heat, &it.relays.cool]);
    relays
        .flatten()
        .filter_map(|it| relay_id(it, house))
        .collect()
}

fn relay_id(name: &Id, house: &House) -> Option<RelayId> {
    house.relays.get_index_of(name).map(RelayId)
}
