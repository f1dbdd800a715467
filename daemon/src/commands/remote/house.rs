//! What the commands need of `/api/house`, and finding things in it by name.

use anyhow::anyhow;
use hearth_config::nearest;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct House {
    pub units: String,
    pub time: String,
    pub outdoors: Option<f64>,
    /// `None` in a house with no MQTT.
    pub broker: Option<bool>,
    /// A daemon from before an upgrade may still run, and has no such list.
    pub problems: Option<Vec<Problem>>,
    pub rooms: Vec<Room>,
    pub plants: Vec<Plant>,
    pub rules: Vec<Rule>,
    pub demo: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
pub struct Room {
    pub id: String,
    pub name: String,
    pub mode: String,
    pub action: String,
    pub temperature: Option<f64>,
    pub target: Option<f64>,
    pub target_low: Option<f64>,
    pub target_high: Option<f64>,
    pub preset: String,
    pub until: Option<String>,
    pub alarms: Vec<String>,
    #[serde(default)]
    pub problems: Vec<Problem>,
    pub reason: String,
    pub modes: Vec<String>,
    pub presets: Vec<String>,
}

#[derive(Deserialize)]
pub struct Problem {
    pub code: String,
    pub subject: String,
    pub since: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Plant {
    pub id: String,
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Rule {
    pub id: String,
    pub summary: String,
}

impl House {
    /// The room with this id or, in any letter case, the only one with this id or name.
    pub fn room(&self, name: &str) -> anyhow::Result<(usize, &Room)> {
        let rooms = || self.rooms.iter().enumerate();
        let alike = rooms().filter(|(_, it)| is_alike(&it.id, name) || is_alike(&it.name, name));
        match (
            rooms().find(|(_, it)| it.id == name),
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

    /// The API's word for its kind, and its id. Rooms come first, then plants, then rules.
    pub fn agent(&self, name: &str) -> anyhow::Result<(&'static str, &str)> {
        let unknown_room = match self.room(name) {
            Ok((_, room)) => return Ok(("rooms", &room.id)),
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

    pub fn degrees(&self, value: f64) -> String {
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
