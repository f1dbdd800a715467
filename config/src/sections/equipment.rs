//! The keys that say which relays heat and cool.

use std::time::Duration;

use super::Context;
use crate::{
    EachWay, Equipment, Load, Stage,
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
        stages: EachWay {
            heat: Vec::from_iter(relay("heat", Load::Radiator).map(Stage::plain)),
            cool: Vec::from_iter(relay("cool", Load::Compressor).map(Stage::plain)),
        },
        fan: None,
        pump: None,
        overrun: minutes(1),
        reversing: None,
        changeover: changeover.unwrap_or(CHANGEOVER),
    }
}
