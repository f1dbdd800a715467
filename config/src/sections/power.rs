//! `power_limit`, and whether every stage can run under it.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
};

use indexmap::IndexMap;

use crate::{
    Equipment, Id, Plant, Relay, Room, Tank,
    reader::{Table, Value},
    spelling::listed,
};

/// A lower `power_limit` was probably meant as kilowatts.
pub(crate) const LEAST_LIKELY_LIMIT: u32 = 100;

pub(super) struct PowerCheck<'a, 'h> {
    limit: Option<u32>,
    /// Each piece of equipment, with the valves that it feeds.
    circuits: Vec<(&'h Equipment, Vec<&'h Id>)>,
    stages: HashSet<&'h Id>,
    /// The `power` key of each stage.
    pub written: HashMap<Id, Value<'a>>,
}

impl<'a, 'h> PowerCheck<'a, 'h> {
    pub fn read(
        top: &Table,
        plants: &'h IndexMap<Id, Plant>,
        rooms: &'h IndexMap<Id, Room>,
        tanks: &'h IndexMap<Id, Tank>,
    ) -> Self {
        let mut circuits: Vec<_> = plants
            .values()
            .map(|plant| (&*plant.equipment, Vec::new()))
            .collect();
        for room in rooms.values() {
            match room.plant.as_ref().and_then(|id| plants.get_index_of(id)) {
                Some(plant) => circuits[plant].1.extend(&room.valve),
                None => circuits.push((&room.equipment, Vec::new())),
            }
        }
        let heaters = tanks.values().filter_map(|it| it.beside_plant.as_deref());
        circuits.extend(heaters.map(|it| (it, Vec::new())));
        Self {
            limit: top.optional("power_limit", limit),
            stages: circuits
                .iter()
                .flat_map(|(equipment, _)| equipment.stage_relays())
                .collect(),
            circuits,
            written: HashMap::new(),
        }
    }

    /// Takes note of a relay's table.
    pub fn note(&mut self, id: &Id, relay: &Table<'a>) {
        if self.limit.is_none() || !self.stages.contains(id) {
            return;
        }
        self.written
            .extend(required(relay).map(|it| (id.clone(), it)));
    }

    /// Refuses each stage that could never run under the limit, and returns the limit.
    pub fn check(self, relays: &IndexMap<Id, Relay>) -> Option<u32> {
        let limit = self.limit?;
        let watts = |id: &Id| relays.get(id).map_or(0, |relay| relay.power);
        for (equipment, valves) in &self.circuits {
            let valve = valves.iter().copied().max_by_key(|valve| watts(valve));
            let helpers: Vec<_> = equipment
                .accessories()
                .chain(valve)
                .filter(|id| watts(id) > 0)
                .collect();
            for stage in equipment.stage_relays() {
                let needed = watts(stage) + helpers.iter().map(|id| watts(id)).sum::<u32>();
                if let Some(power) = self.written.get(stage).filter(|_| needed > limit) {
                    power.refuse::<()>(too_much(needed, &helpers, limit));
                }
            }
        }
        Some(limit)
    }
}

/// The `power` key of a stage under a `power_limit`.
pub(super) fn required<'a>(stage: &Table<'a>) -> Option<Value<'a>> {
    if !stage.has("power") {
        stage.refuse(
            "power",
            "`power_limit` needs the watts of everything that heats or cools; add a key such as \
             `power = 2000`, or `power = 0` if this one does not count",
        );
    }
    stage.get("power")
}

/// Loads round up and the limit down, so that what fits in whole watts fits in truth.
pub(super) fn of_load(value: &Value) -> Option<u32> {
    watts(value, 0.0..=1e6).map(|watts| watts.ceil() as u32)
}

pub(super) fn limit(value: &Value) -> Option<u32> {
    watts(value, 1.0..=1e8).map(|watts| watts.floor() as u32)
}

fn watts(value: &Value, range: RangeInclusive<f64>) -> Option<f64> {
    let (least, most) = (range.start(), range.end());
    (value.as_number().filter(|watts| range.contains(watts)))
        .or_else(|| value.expected(format!("a number of watts from {least} to {most}")))
}

fn too_much(needed: u32, helpers: &[&Id], limit: u32) -> String {
    let with = match listed(helpers.iter().map(|id| id.as_str()), 4) {
        none if none.is_empty() => none,
        helpers => format!(" with {helpers}"),
    };
    let hint = match limit < LEAST_LIKELY_LIMIT {
        true => "; write `power_limit` in watts, not kilowatts",
        false => "",
    };
    format!("{needed} W{with} is more than `power_limit` ({limit} W), so it could never run{hint}")
}
