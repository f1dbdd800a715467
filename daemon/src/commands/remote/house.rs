//! Finding things in a snapshot by name, and writing its values.

use anyhow::anyhow;
use hearth_config::nearest;
use serde_json::Number;

use crate::gateway::answers::{Room, Snapshot};

impl Snapshot {
    /// The room with this id or, in any letter case, the only one with this id or name.
    pub fn room(&self, name: &str) -> anyhow::Result<(usize, &Room)> {
        let rooms = || self.rooms.iter().enumerate();
        let alike =
            rooms().filter(|(_, it)| is_alike(it.id.as_str(), name) || is_alike(&it.name, name));
        match (
            rooms().find(|(_, it)| it.id.as_str() == name),
            &alike.collect::<Vec<_>>()[..],
        ) {
            (Some(found), _) | (None, &[found]) => Ok(found),
            (None, []) => Err(unknown(
                name,
                rooms().map(|(_, it)| it.id.as_str()).collect(),
            )),
            (None, several) => {
                let ids: Vec<_> = several.iter().map(|(_, it)| it.id.as_str()).collect();
                Err(anyhow!("{name:?} could be {}", ids.join(" or ")))
            }
        }
    }

    /// The API's word for the named agent's kind, and the agent's id. Rooms come first, then
    /// plants, then rules.
    pub fn agent(&self, name: &str) -> anyhow::Result<(&'static str, &str)> {
        let unknown_room = match self.room(name) {
            Ok((_, room)) => return Ok(("rooms", room.id.as_str())),
            Err(unknown) => unknown,
        };
        let plants = self
            .plants
            .iter()
            .map(|it| ("plants", "plant", it.id.as_str()));
        let rules = self
            .rules
            .iter()
            .map(|it| ("rules", "rule", it.id.as_str()));
        let mut others = plants.chain(rules);
        let ids = others.clone().map(|(.., id)| id);
        let near = nearest(name, ids).map(|near| unknown(name, vec![near]));
        others
            .find(|(_, kind, id)| is_alike(id, name) || is_alike(&format!("{kind}/{id}"), name))
            .map(|(kinds, _, id)| (kinds, id))
            .ok_or(near.unwrap_or(unknown_room))
    }

    pub fn degrees(&self, value: &Number) -> String {
        format!("{value} °{}", self.units)
    }

    /// "06:30", with the date unless it is today's. Times come in the house's own zone.
    pub fn clock(&self, time: &str) -> String {
        match (time.get(..10), time.get(11..16)) {
            (Some(date), Some(clock)) if self.time.starts_with(date) => clock.into(),
            (Some(date), Some(clock)) => format!("{date} {clock}"),
            _ => time.into(),
        }
    }
}

fn is_alike(known: &str, typed: &str) -> bool {
    known.to_lowercase() == typed.trim().to_lowercase()
}

fn unknown(name: &str, ids: Vec<&str>) -> anyhow::Error {
    let hint = match nearest(name, ids.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if ids.is_empty() => "the house has none".into(),
        None => format!("the rooms are {}", ids.join(", ")),
    };
    anyhow!("there is no room {name:?}; {hint}")
}

#[cfg(test)]
pub fn example_room() -> Room {
    let room = serde_json::json!({
        "id": "hall", "name": "Hall", "mode": "heat", "action": "idle", "temperature": 4,
        "target": 20, "preset": "none", "fan_mode": "auto", "heat_source": "auto",
        "alarms": ["frost", "cold"], "reason": "it waits for power", "modes": ["off", "heat"],
        "presets": ["eco"], "has_fan": false, "has_backup": false, "window_open": false,
        "control": "hysteresis", "has_schedule": false,
    });
    serde_json::from_value(room).unwrap()
}
