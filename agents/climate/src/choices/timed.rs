//! Commands that end by themselves. They lie over what was set before, and leave it untouched.

use hearth_config::{Id, Mode};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Targets;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct End {
    pub at: Timestamp,
    /// It was given as a length of time in this run, so it moves when the clock is stepped.
    #[serde(skip)]
    pub is_counted: bool,
}

pub(super) type Timed<T> = Option<(T, End)>;

/// A boost has a place beside a preset, so that a holiday goes on after an hour's warmth.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Overrides {
    pub mode: Timed<Mode>,
    pub preset: Timed<Option<Id>>,
    pub targets: Timed<Targets>,
    pub fan: Timed<bool>,
    pub backup: Timed<bool>,
}

pub(super) fn in_force<T: Clone>(timed: &Timed<T>, at: Timestamp) -> Option<T> {
    timed
        .as_ref()
        .filter(|(_, end)| at < end.at)
        .map(|(value, _)| value.clone())
}

fn end<T>(timed: &mut Timed<T>) -> Option<&mut End> {
    timed.as_mut().map(|(_, end)| end)
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn next_end(&self, after: Timestamp) -> Option<Timestamp> {
        self.clone()
            .ends()
            .map(|end| end.at)
            .filter(|&end| end > after)
            .min()
    }

    pub fn expire(&mut self, now: Timestamp) {
        self.mode.take_if(|(_, end)| end.at <= now);
        self.preset.take_if(|(_, end)| end.at <= now);
        self.targets.take_if(|(_, end)| end.at <= now);
        self.fan.take_if(|(_, end)| end.at <= now);
        self.backup.take_if(|(_, end)| end.at <= now);
    }

    pub fn follow_clock(&mut self, step: SignedDuration) {
        for end in self.ends().filter(|end| end.is_counted) {
            end.at = end.at.checked_add(step).unwrap_or(end.at);
        }
    }

    fn ends(&mut self) -> impl Iterator<Item = &mut End> {
        let Self {
            mode,
            preset,
            targets,
            fan,
            backup,
        } = self;
        [end(mode), end(preset), end(targets), end(fan), end(backup)]
            .into_iter()
            .flatten()
    }
}
