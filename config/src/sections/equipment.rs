//! The keys that say which relays heat and cool.

use std::time::Duration;

use super::Context;
use crate::{
    Equipment, Load,
    duration::{DAY, minutes},
    reader::Table,
};

const CHANGEOVER: Duration = minutes(5);

pub(super) fn read(table: &Table, cx: &Context) -> Equipment {
    let relay = |key, usual_load| {
        let id = table.optional(key, |value| value.reference("relays", &cx.relays))?;
        cx.claims.employ(&id, usual_load, table, key);
        Some(id)
    };
    if !table.has("heat") && !table.has("cool") {
        table.refuse(
            "heat",
            "there is nothing to switch; name a relay in `heat` or `cool`",
        );
    }
    let changeover = table.optional("changeover", |value| value.duration(Duration::ZERO..=DAY));
    Equipment {
        heat: relay("heat", Load::Radiator),
        cool: relay("cool", Load::Compressor),
        changeover: changeover.unwrap_or(CHANGEOVER),
    }
}
