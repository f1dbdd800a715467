//! What Hearth shows and saves.

use hearth::gateway::SavedState;
use serde::Deserialize;

use super::{Checker, Legacy, Verdict};
use crate::simulation::{DAY, Ms, message::Wish};

const MOST_WRITES_A_DAY: u32 = 1000;
const MOST_BYTES_A_DAY: usize = 5_000_000;
/// Reading a state back costs more than all else, and a number that has gone bad stays so.
const READ_BACK_EVERY: u32 = 16;

#[derive(Deserialize)]
pub struct Shown<'a> {
    mode: &'a str,
    target: Option<f64>,
    #[serde(borrow)]
    pub alarms: Vec<&'a str>,
    reason: &'a str,
}

/// The lasting commands that a room may show: the last that was acknowledged, and all since.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Modes and targets. `None` is any.
    candidates: Vec<(Option<&'static str>, Option<i64>)>,
    must_raise_storage: bool,
    pub last_shown: String,
}

#[derive(Default)]
pub struct Writes {
    day: Ms,
    count: u32,
    bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            candidates: vec![(None, None)],
            must_raise_storage: false,
            last_shown: String::new(),
        }
    }
}

impl Settings {
    pub fn ask(&mut self, wish: Wish) {
        self.must_raise_storage = false;
        match wish {
            Wish::Set { mode, target } => self.candidates.push((Some(mode), Some(target))),
            Wish::Bare {
                key: "fan_mode" | "heat_source",
                ..
            } => {}
            Wish::Boost { .. } | Wish::Bare { .. } => self.free_targets(),
        }
    }

    /// An edit may be of the target, and a new name is a new room.
    pub fn reload(&mut self, is_renamed: bool) {
        self.free_targets();
        if is_renamed {
            *self = Self::default();
        }
    }

    fn free_targets(&mut self) {
        self.candidates
            .iter_mut()
            .for_each(|(_, target)| *target = None);
    }
}

impl Checker {
    pub fn shows(&mut self, topic: &str, state: String) -> Verdict {
        let name = topic.split('/').nth(2);
        let room = self
            .plan
            .rooms
            .iter()
            .position(|it| Some(it.name.as_str()) == name);
        room.map_or(Ok(()), |room| self.shows_room(room, state))
    }

    /// A state that shows a command, without the `storage` alarm, acknowledges it.
    pub fn shows_room(&mut self, room: usize, state: String) -> Verdict {
        let (name, has_rules) = (&self.plan.rooms[room].name, self.plan.has_rules);
        let shown: Shown =
            serde_json::from_str(&state).map_err(|it| format!("state: {it} in {state}"))?;
        if shown.reason.is_empty() || shown.reason.contains("NaN") {
            return Err(format!("reason: {name} shows {state}"));
        }
        let settings = &mut self.settings[room];
        let is_shown = |(mode, target): &(Option<&str>, Option<i64>)| {
            let targets = target.zip(shown.target).filter(|_| !has_rules);
            mode.is_none_or(|it| it == shown.mode)
                && targets.is_none_or(|(asked, it)| asked as f64 == it)
        };
        let Some(place) = settings.candidates.iter().position(is_shown) else {
            return Err(format!(
                "command: {name} shows {state}, not one of {:?}",
                settings.candidates
            ));
        };
        if !shown.alarms.contains(&"storage") {
            settings.candidates.drain(..place);
            // Whatever could have been in force, it is now this mode or one asked for since.
            let known = ["off", "heat", "cool", "heat_cool"]
                .into_iter()
                .find(|it| *it == shown.mode);
            settings.candidates[0].0 = known;
            if self.settings.iter().all(|it| it.must_raise_storage) && !has_rules {
                return Err(format!("saved state: {name} hides that it was lost"));
            }
        }
        self.settings[room].last_shown = state;
        Ok(())
    }

    pub fn saves(&mut self, now: Ms, state: &SavedState, bytes: usize) -> Verdict {
        let writes = &mut self.writes;
        if writes.day != now / DAY {
            *writes = Writes {
                day: now / DAY,
                ..Writes::default()
            };
        }
        writes.count += 1;
        writes.bytes += bytes;
        if writes.count > MOST_WRITES_A_DAY || writes.bytes > MOST_BYTES_A_DAY {
            return Err(format!(
                "writes: {} in a day, of {} bytes",
                writes.count, writes.bytes
            ));
        }
        if writes.count % READ_BACK_EVERY == 2 {
            let text = format!("{state:?}");
            if ["NaN", "inf,", "inf]", "inf)", "inf }"]
                .iter()
                .any(|it| text.contains(it))
            {
                return Err(format!("finite: {text}"));
            }
            SavedState::decode(&state.encode()).map_err(|it| format!("saved state: {it}"))?;
        }
        Ok(())
    }

    pub(super) fn check_restored(&mut self, legacy: Legacy, is_ruined: bool) -> Verdict {
        if is_ruined != legacy.is_torn {
            return Err(format!(
                "saved state: it is refused: {is_ruined}, with {legacy:?}"
            ));
        }
        for settings in &mut self.settings {
            // Excuse: a card that tears the file has destroyed the commands in it.
            if is_ruined {
                *settings = Settings::default();
            }
            settings.must_raise_storage = is_ruined;
        }
        Ok(())
    }
}
