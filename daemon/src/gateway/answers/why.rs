//! Why a room, a plant or a rule does as it does.

use bdi::Time;
use hearth_climate::{Owner, Why};
use hearth_config::Id;
use serde_json::{Value, json};

use super::{find, local};
use crate::gateway::{About, Gateway};

impl Gateway {
    pub(in crate::gateway) fn explain(
        &mut self,
        now: Time,
        about: &About,
    ) -> Result<String, String> {
        let house = self.house();
        let (id, why, relays) = match about {
            About::Room(name) => {
                let (id, room) = find("room", name, &house.rooms)?;
                let relays = room.equipment.relays().chain(&room.valve);
                let (id, relays) = (id.clone(), relays.cloned().collect());
                (name, self.climate.why(&Owner::Room(id), now), relays)
            }
            About::Plant(name) => {
                let (id, plant) = find("plant", name, &house.plants)?;
                let rooms = house.rooms.values();
                let rooms = rooms.filter(|room| room.plant.as_ref() == Some(id));
                let valves = rooms.filter_map(|room| room.valve.as_ref());
                let relays = plant.equipment.relays().chain(valves);
                let (id, relays) = (id.clone(), relays.cloned().collect());
                (name, self.climate.why(&Owner::Plant(id), now), relays)
            }
            About::Rule(name) => {
                let (id, _) = find("rule", name, &house.agents)?;
                (name, self.explain_rule(id, now), Vec::new())
            }
        };
        let why = why.ok_or_else(|| format!("{id} is not running"))?;
        Ok(self.why_as_json(id, &why, &relays).to_string())
    }

    fn why_as_json(&self, id: &str, why: &Why, relays: &[Id]) -> Value {
        let time = |at| local(self.house(), at);
        let blocked = why.blocked.as_ref();
        let intentions = why.intentions.iter().map(|it| {
            let (since, wakes_at) = (time(it.since), it.wakes_at.map(time));
            json!({ "desire": it.desire, "goals": it.goals, "since": since, "wakes_at": wakes_at })
        });
        let trace = why.trace.iter();
        let trace =
            trace.map(|it| json!({ "time": time(it.time), "kind": it.kind, "text": it.text }));
        let switchings = self.logbook.recent(relays.iter());
        let switchings = switchings.into_iter().map(|(relay, it)| {
            let time = time(self.climate.wall(it.at));
            json!({ "time": time, "relay": relay, "on": it.on, "reason": it.reason })
        });
        json!({
            "id": id,
            "reason": why.reason,
            "blocked": blocked.map(|it| json!({ "by": it.by, "until": it.until.map(time) })),
            "desires": why.desires,
            "intentions": Value::from_iter(intentions),
            "beliefs": why.beliefs,
            "trace": Value::from_iter(trace),
            "switchings": Value::from_iter(switchings),
        })
    }
}
