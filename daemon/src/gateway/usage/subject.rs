//! The rooms and plants that are metered, and what each is using.

use hearth_climate::{Activity, Climate, Owner, readable_name};
use hearth_config::{Config, Equipment, House, Id};

use super::meter::Load;

/// A room or a plant. A room that a plant serves has hours alone, so that no energy counts twice.
#[derive(Debug, Clone)]
pub(in crate::gateway) struct Subject {
    pub owner: Owner,
    pub name: String,
    stages: Vec<Id>,
    /// The relays that have a `power`, if any stage has.
    loads: Vec<(Id, u32)>,
}

impl Subject {
    pub fn all(house: &House) -> Vec<Self> {
        let rooms = house.rooms.iter().map(|(id, room)| {
            let loads = room.equipment.relays().filter(|_| room.plant.is_none());
            let owner = Owner::Room(id.clone());
            Self::new(owner, room.name.clone(), &room.equipment, loads, house)
        });
        let plants = house.plants.iter().map(|(id, plant)| {
            let served = (house.rooms.values()).filter(|it| it.plant.as_ref() == Some(id));
            let loads = (plant.equipment.relays()).chain(served.flat_map(|it| &it.valve));
            let owner = Owner::Plant(id.clone());
            Self::new(owner, readable_name(id), &plant.equipment, loads, house)
        });
        rooms.chain(plants).collect()
    }

    fn new<'a>(
        owner: Owner,
        name: String,
        equipment: &Equipment,
        relays: impl Iterator<Item = &'a Id>,
        house: &House,
    ) -> Self {
        let stages = Vec::from_iter(equipment.stage_relays().cloned());
        let loads = relays.filter_map(|id| Some((id.clone(), house.relays.get(id)?.power)));
        let mut loads = Vec::from_iter(loads.filter(|(_, watts)| *watts > 0));
        // The pump's few watts would pass for all that a boiler uses.
        if !loads.iter().any(|(id, _)| stages.contains(id)) {
            loads.clear();
        }
        Self {
            owner,
            name,
            stages,
            loads,
        }
    }

    /// The table of the house file, and the id in it.
    pub fn place(&self) -> (&'static str, &Id) {
        match &self.owner {
            Owner::Room(id) => ("rooms", id),
            Owner::Plant(id) => ("plants", id),
        }
    }

    /// Such as `rooms.hall`.
    pub fn heading(&self) -> String {
        let (table, id) = self.place();
        format!("{table}.{id}")
    }

    pub fn has_power(&self) -> bool {
        !self.loads.is_empty()
    }

    /// `price` is the tariff's, for a kWh now.
    pub(super) fn load(&self, climate: &Climate, config: &Config, price: Option<f64>) -> Load {
        let is_served = || match &self.owner {
            Owner::Room(id) => (climate.view(id.as_str()))
                .is_some_and(|it| matches!(it.activity, Activity::Heating | Activity::Cooling)),
            Owner::Plant(_) => true,
        };
        let mut load = Load {
            is_running: self.stages.iter().any(|id| climate.is_running(id)) && is_served(),
            ..Load::default()
        };
        for (id, watts) in self.loads.iter().filter(|(id, _)| climate.is_running(id)) {
            load.watts += u64::from(*watts);
            if let Some(price) = config.fuel_price(id).or(price) {
                load.priced_watts += u64::from(*watts);
                load.cost_per_hour += f64::from(*watts) / 1000.0 * price;
            }
        }
        load
    }
}
