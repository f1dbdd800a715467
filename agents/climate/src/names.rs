//! What a family calls rooms, plants and relays.

use hearth_config::{Direction, Equipment, House, Id, Load};

use crate::Owner;

/// Such as `Main boiler` for `main_boiler`.
pub fn readable_name(id: &Id) -> String {
    let words = id.as_str().replace('_', " ");
    let mut letters = words.trim().chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => id.to_string(),
    }
}

pub(crate) fn room<'a>(house: &'a House, id: &'a Id) -> &'a str {
    house.rooms.get(id).map_or(id.as_str(), |room| &room.name)
}

/// What `relay` switches for `owner`, such as `pump` or `valve of Lounge`.
pub(crate) fn job(house: &House, owner: &Owner, relay: &Id) -> Option<String> {
    let equipment = match owner {
        Owner::Plant(id) => &house.plants.get(id)?.equipment,
        Owner::Room(id) => {
            let room = house.rooms.get(id)?;
            if room.valve.as_ref() == Some(relay) {
                let is_damper = is_ducted(&room.equipment);
                let noun = if is_damper { "damper" } else { "valve" };
                return Some(format!("{noun} of {}", room.name));
            }
            &room.equipment
        }
    };
    let accessories = [
        (equipment.pump.as_ref(), "pump"),
        (equipment.fan.as_ref(), "fan"),
        (
            equipment.reversing.as_ref().map(|it| &it.valve),
            "reversing valve",
        ),
    ];
    match accessories.iter().find(|(id, _)| *id == Some(relay)) {
        Some((_, noun)) => Some((*noun).into()),
        None => stage_job(house, equipment, relay),
    }
}

fn stage_job(house: &House, equipment: &Equipment, relay: &Id) -> Option<String> {
    let (direction, index) = Direction::BOTH.into_iter().find_map(|direction| {
        let mut stages = equipment.stages[direction].iter();
        Some((direction, stages.position(|it| it.relay == *relay)?))
    })?;
    let noun = match (direction, house.relays.get(relay)?.load) {
        (Direction::Cool, Load::Compressor) => "air conditioner",
        (Direction::Cool, _) => "cooler",
        (_, Load::Compressor) => "heat pump",
        (_, Load::Furnace) => "furnace",
        // `boiler` is the default load of every plant, even of one that blows air.
        (_, Load::Boiler) if !is_ducted(equipment) => "boiler",
        (_, Load::Underfloor) => "floor heating",
        _ => "heater",
    };
    Some(match index {
        _ if equipment.stages[direction][index].backup => format!("backup {noun}"),
        0 => noun.into(),
        _ => format!("{noun} (stage {})", index + 1),
    })
}

fn is_ducted(equipment: &Equipment) -> bool {
    equipment.fan.is_some() && equipment.pump.is_none()
}
