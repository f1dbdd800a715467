//! What a tank's state has besides a room's.

use hearth_climate::TankView;
use hearth_config::House;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::number;
use crate::gateway::text::local_time;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TankState {
    pub bottom_temperature: Option<Number>,
    pub legionella_at: Option<String>,
    /// The runs that it plans against prices.
    pub heats: Vec<Run>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub from: String,
    pub until: String,
}

impl TankState {
    pub(super) fn of(view: &TankView, house: &House) -> Self {
        let time = |at| local_time(house, at);
        let run = |(from, until)| Run {
            from: time(from),
            until: time(until),
        };
        Self {
            bottom_temperature: view.bottom.and_then(|it| number(house.units.number(it))),
            legionella_at: view.legionella_at.map(time),
            heats: view.planned.iter().copied().map(run).collect(),
        }
    }
}
