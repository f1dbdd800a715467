//! The meter's part of the snapshot.

use bdi::Time;
use serde::{Deserialize, Serialize};

use crate::gateway::{Context, text::local_time};

/// In whole watts. `power` and `mean` are `None` while there is no reading.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MeterState {
    pub power: Option<i64>,
    pub mean: Option<i64>,
    pub limit: u32,
    /// The window's end.
    pub until: String,
}

impl MeterState {
    pub(in crate::gateway) fn of(cx: &Context, now: Time) -> Option<Self> {
        let view = cx.climate().meter_view(now)?;
        let whole = |watts: f64| watts.round() as i64;
        Some(Self {
            power: view.power.map(whole),
            mean: view.mean.map(whole),
            limit: view.limit,
            until: local_time(&cx.config, view.until),
        })
    }
}
