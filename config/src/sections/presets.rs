//! A room's `presets`, and the targets that they and a schedule's steps hold.

use indexmap::IndexMap;

use crate::{
    Aim, Id, Units,
    reader::{Table, Value},
};

const MOST_PRESETS: usize = 100;

pub(super) struct Written<'a> {
    /// `None` if it is a mistake.
    pub aim: Option<Aim>,
    pub at: Value<'a>,
}

/// The inherited presets and the room's own, which replace those of the same name.
pub(super) fn read<'a>(room: &Table<'a>, units: Units) -> IndexMap<Id, Written<'a>> {
    let tables = [room.inherited("presets"), room.own("presets")];
    let by_lowercase: IndexMap<_, _> = tables
        .iter()
        .flatten()
        .filter_map(|value| table(value, units))
        .flatten()
        .collect();
    by_lowercase.into_values().collect()
}

/// Keyed by the name in lower case, as commands ignore case.
fn table<'a>(value: &Value<'a>, units: Units) -> Option<IndexMap<String, (Id, Written<'a>)>> {
    if !value.is_table() {
        return value.expected("a table such as { eco = 17, away = [12, 30] }");
    }
    let pairs = value.pairs()?;
    if pairs.len() > MOST_PRESETS {
        return value.refuse(format!("there can be at most {MOST_PRESETS} presets"));
    }
    let mut presets: IndexMap<String, (Id, Written)> = IndexMap::new();
    for (name, at) in pairs {
        let lowercase = name.to_lowercase();
        let id = match (name.parse::<Id>(), presets.get(&lowercase)) {
            (Err(bad_id), _) => at.refuse(bad_id),
            _ if lowercase == "none" => at.refuse("`none` clears the preset; choose another name"),
            (_, Some((other, _))) => at.refuse(format!(
                "a command could not tell this from `{other}`; choose another name"
            )),
            (Ok(id), None) => Some(id),
        };
        if let Some(id) = id {
            let aim = aim(&at, units);
            presets.insert(lowercase, (id, Written { aim, at }));
        }
    }
    Some(presets)
}

pub(super) fn aim(value: &Value, units: Units) -> Option<Aim> {
    let Some(pair) = value.as_list() else {
        return value.temperature(units).map(Aim::One);
    };
    let [heat, cool] = &pair[..] else {
        return value.refuse("write one target, or one for heating and one for cooling: [12, 30]");
    };
    let (heat, cool) = (heat.temperature(units)?, cool.temperature(units)?);
    if heat > cool {
        return value.refuse("the first target, for heating, is above the second, for cooling");
    }
    Some(Aim::Both { heat, cool })
}
