//! Reading saved settings. Release 0.1.0 kept a preset, and a list of timed values for each key;
//! those become holds.

use hearth_config::{Id, Mode};
use serde::Deserialize;

use super::{
    Targets, UserSettings, UserValue,
    end::End,
    hold::{Hold, HoldSettings, NO_PRESET, Origin},
    holds::Holds,
    manual::ManualTargets,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    mode: Option<UserValue<Mode>>,
    #[serde(flatten)]
    manual: ManualTargets,
    fan: bool,
    backup: bool,
    holds: Holds,
    preset: Option<Id>,
    timed: Timed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Timed {
    mode: Option<Layers<Mode>>,
    preset: Option<Layers<Option<Id>>>,
    /// Empty targets stand where a timed preset covers the targets before them.
    targets: Option<Layers<Targets>>,
    fan: Option<Layers<bool>>,
    backup: Option<Layers<bool>>,
}

/// The latest end first. The last value is in force.
#[derive(Deserialize)]
#[serde(untagged)]
enum Layers<T> {
    Several(Vec<(T, End)>),
    One((T, End)),
}

fn list<T>(layers: Option<Layers<T>>) -> Vec<(T, End)> {
    match layers {
        Some(Layers::Several(layers)) => layers,
        Some(Layers::One(layer)) => vec![layer],
        None => Vec::new(),
    }
}

fn hold(end: Option<End>, set: impl FnOnce(&mut HoldSettings)) -> Hold {
    let mut sets = HoldSettings::default();
    set(&mut sets);
    Hold::new(Origin::unknown(), sets, end)
}

impl From<Stored> for UserSettings {
    fn from(stored: Stored) -> Self {
        let lasting = (stored.preset).map(|name| hold(None, |it| it.preset = Some(name)));
        let holds = (stored.holds.0.into_iter().chain(lasting)).chain(stored.timed.into_holds());
        Self {
            mode: stored.mode,
            manual: stored.manual,
            fan: stored.fan,
            backup: stored.backup,
            holds: Holds(holds.collect()),
        }
    }
}

impl Timed {
    fn into_holds(self) -> Vec<Hold> {
        let (targets, mut placed) = (list(self.targets), Vec::new());
        for (name, end) in list(self.preset) {
            let is_mark = |it: &(Targets, End)| it.0.is_empty() && it.1.due() >= end.due();
            let place = targets.iter().rposition(is_mark).unwrap_or_default();
            let name = name.or_else(|| NO_PRESET.parse().ok());
            placed.push((place, hold(Some(end), |it| it.preset = name)));
        }
        for (place, (targets, end)) in targets.into_iter().enumerate() {
            placed.push((place, hold(Some(end), |it| it.targets = targets)));
        }
        placed.sort_by_key(|(place, _)| *place);
        let mut holds = Vec::from_iter(placed.into_iter().map(|(_, hold)| hold));
        holds.retain(|it| !it.sets.is_empty());
        join(&mut holds, list(self.mode), |it| &mut it.mode);
        join(&mut holds, list(self.fan), |it| &mut it.fan);
        join(&mut holds, list(self.backup), |it| &mut it.backup);
        holds
    }
}

/// Values that end together came in one command, so they make one hold.
fn join<T>(
    holds: &mut Vec<Hold>,
    layers: Vec<(T, End)>,
    field: fn(&mut HoldSettings) -> &mut Option<T>,
) {
    let mut floor = 0;
    for (value, end) in layers {
        match (floor..holds.len()).find(|&index| holds[index].end == Some(end)) {
            Some(index) => floor = index,
            None => holds.insert(floor, hold(Some(end), |_| {})),
        }
        *field(&mut holds[floor].sets) = Some(value);
        floor += 1;
    }
}
