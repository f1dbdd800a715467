//! A room's holds and its next change, in the house's units.

use hearth_climate::{HoldKind, HoldView, Outlook, Setpoint};
use hearth_config::{House, Id, Mode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value, json};

use super::number;
use crate::gateway::text::local_time;

/// A daemon from before an upgrade sends none of this.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Holds {
    pub holds: Vec<Hold>,
    pub planned: Vec<Hold>,
    pub next: Option<Next>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub id: u64,
    pub kind: HoldKind,
    pub by: String,
    pub from: Option<String>,
    pub until: Option<String>,
    /// In the keys of a command.
    pub sets: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Next {
    pub at: String,
    pub mode: Mode,
    preset: String,
    #[serde(flatten)]
    pub targets: Targets,
}

/// The targets that count in one mode.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Targets {
    pub target: Option<Number>,
    pub target_low: Option<Number>,
    pub target_high: Option<Number>,
}

impl Holds {
    pub(super) fn of(outlook: &Outlook, house: &House) -> Self {
        let list = |holds: &[HoldView]| holds.iter().map(|it| Hold::of(it, house)).collect();
        Self {
            holds: list(&outlook.holds),
            planned: list(&outlook.planned),
            next: outlook.next.as_ref().map(|(at, setpoint)| Next {
                at: local_time(house, *at),
                mode: setpoint.mode,
                preset: setpoint.preset.as_ref().map_or("none", Id::as_str).into(),
                targets: Targets::of(setpoint, house),
            }),
        }
    }
}

impl Hold {
    fn of(hold: &HoldView, house: &House) -> Self {
        let (sets, mut targets) = (&hold.sets, hold.sets.targets);
        match hold.kind {
            HoldKind::Holiday if sets.preset.is_some() => targets = Default::default(),
            HoldKind::Holiday if targets.high.is_none() => targets.target = targets.low.take(),
            _ => {}
        }
        let degrees = |it: Option<_>| json!(it.and_then(|it| number(house.units.number(it))));
        let word = |it: Option<bool>, on| json!(it.map(|is_on| if is_on { on } else { "auto" }));
        let shift = sets.shift.and_then(|it| number(house.units.degrees(it)));
        let sets = [
            ("mode", json!(sets.mode)),
            ("preset", json!(sets.preset)),
            ("target", degrees(targets.target)),
            ("target_low", degrees(targets.low)),
            ("target_high", degrees(targets.high)),
            ("fan_mode", word(sets.fan, "on")),
            ("heat_source", word(sets.backup, "backup")),
            ("shift", json!(shift)),
        ];
        let sets = sets.into_iter().filter(|(_, value)| !value.is_null());
        Self {
            id: hold.id,
            kind: hold.kind,
            by: hold.by.clone(),
            from: hold.from.map(|at| local_time(house, at)),
            until: hold.until.map(|at| local_time(house, at)),
            sets: sets.map(|(key, value)| (key.into(), value)).collect(),
        }
    }
}

impl Targets {
    pub(super) fn of(setpoint: &Setpoint, house: &House) -> Self {
        let degrees = |temperature| number(house.units.number(temperature));
        let is_range = setpoint.mode == Mode::HeatCool;
        Self {
            target: degrees(setpoint.target).filter(|_| !is_range),
            target_low: degrees(setpoint.low).filter(|_| is_range),
            target_high: degrees(setpoint.high).filter(|_| is_range),
        }
    }
}
