//! Why a room, a plant or a rule does as it does.

use bdi::Time;
use hearth_climate::{DesireStatus, Owner, TraceKind};
use hearth_config::Id;
use serde::{Deserialize, Serialize};

use super::{find, plant_relays, relay_job};
use crate::gateway::{About, Appliance, Context, Metrics, Rules, text::local_time};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Explanation {
    pub beliefs: Vec<String>,
    pub blocked: Option<Block>,
    pub desires: Vec<Desire>,
    pub id: Id,
    pub intentions: Vec<Intention>,
    pub reason: String,
    pub switchings: Vec<Switching>,
    pub trace: Vec<TraceLine>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Block {
    pub by: String,
    pub until: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Desire {
    pub goal: Option<String>,
    pub name: String,
    #[serde(deserialize_with = "Status::deserialize")]
    pub status: DesireStatus,
}

#[derive(Deserialize)]
#[serde(remote = "DesireStatus", rename_all = "snake_case")]
enum Status {
    Won,
    Lost,
    Inactive,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Intention {
    desire: Option<String>,
    pub goals: Vec<String>,
    pub since: String,
    wakes_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Switching {
    #[serde(default)]
    job: String,
    pub on: bool,
    pub reason: String,
    /// The id of a relay, a thermostat or a boiler.
    pub relay: Id,
    /// Such as `on` or `calls for heat`. `None` only from an older daemon.
    pub state: Option<String>,
    pub time: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TraceLine {
    pub kind: String,
    pub text: String,
    pub time: String,
}

impl Explanation {
    pub(in crate::gateway) fn of(
        cx: &mut Context,
        rules: &Rules,
        metrics: &Metrics,
        now: Time,
        about: &About,
    ) -> Result<Self, String> {
        let house = cx.config.clone();
        let (id, why, relays) = match about {
            About::Room(name) => {
                let (id, room) = find("room", name, &house.rooms)?;
                let relays = room
                    .equipment
                    .relays()
                    .chain(house.valves_of(id))
                    .chain(house.second_heater(id))
                    .cloned();
                let why = cx.climate_mut().why(&Owner::Room(id.clone()), now);
                (id, why, relays.collect())
            }
            About::Plant(name) => {
                let (id, _) = find("plant", name, &house.plants)?;
                let why = cx.climate_mut().why(&Owner::Plant(id.clone()), now);
                (id, why, plant_relays(&house, id))
            }
            About::Rule(name) => {
                let (id, _) = find("rule", name, &house.agents)?;
                (id, rules.explain(cx, id, now), Vec::new())
            }
        };
        let why = why.ok_or_else(|| format!("{id} is not running"))?;
        let time = |at| local_time(&house, at);
        let desires = why.desires.into_iter().map(|it| Desire {
            goal: it.goal,
            name: it.name.into(),
            status: it.status,
        });
        let intentions = why.intentions.into_iter().map(|it| Intention {
            desire: it.desire.map(Into::into),
            goals: it.goals,
            since: time(it.since),
            wakes_at: it.wakes_at.map(time),
        });
        let switchings = metrics.recent(relays.iter()).into_iter();
        let switchings = switchings.map(|(relay, it)| {
            let appliance = Appliance::behind(&house, relay);
            Switching {
                job: relay_job(cx, relay),
                on: it.on,
                reason: it.reason.to_string(),
                relay: appliance.id.clone(),
                state: Some(appliance.state(it.on).into()),
                time: time(it.at),
            }
        });
        let trace = why.trace.into_iter().map(|it| TraceLine {
            kind: kind_name(it.kind).into(),
            text: it.text,
            time: time(it.time),
        });
        Ok(Self {
            beliefs: why.beliefs,
            blocked: why.blocked.map(|it| Block {
                by: it.by,
                until: it.until.map(time),
            }),
            desires: desires.collect(),
            id: id.clone(),
            intentions: intentions.collect(),
            reason: why.reason,
            switchings: switchings.collect(),
            trace: trace.collect(),
        })
    }
}

fn kind_name(kind: TraceKind) -> &'static str {
    match kind {
        TraceKind::Event => "event",
        TraceKind::Plan => "plan",
        TraceKind::Action => "action",
        TraceKind::Message => "message",
        TraceKind::Failure => "failure",
        TraceKind::Print => "print",
    }
}
