//! What Hearth shows, and that no command which it has shown is lost.

use serde::Deserialize;

use super::{
    Checked, Checker,
    excuses::Excuse,
    holds::{Hold, Holds},
};
use crate::simulation::message::{Tenths, UserCommand};

#[derive(Deserialize)]
pub struct Shown<'a> {
    mode: &'a str,
    temperature: Option<f64>,
    target: Option<f64>,
    target_low: Option<f64>,
    preset: &'a str,
    fan_mode: &'a str,
    heat_source: &'a str,
    until: Option<&'a str>,
    #[serde(borrow)]
    pub alarms: Vec<&'a str>,
    reason: &'a str,
    #[serde(borrow, default)]
    holds: Vec<Hold<'a>>,
}

/// The lasting commands that a room may show: the last that was acknowledged, and all since.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Modes and targets. `None` is any.
    candidates: Vec<(Option<&'static str>, Option<i64>)>,
    fan_on: Toggle,
    backup: Toggle,
    away: Toggle,
    must_raise_storage: bool,
    pub last_shown: String,
    pub warmth: Warmth,
}

/// What the last state showed of a room's warmth.
#[derive(Debug, Clone, Copy, Default)]
pub struct Warmth {
    /// Its temperature, if that is over 3 K short of a target for heating, beyond any rounding.
    pub short_at: Option<Tenths>,
    pub is_cold: bool,
}

impl Shown<'_> {
    fn warmth(&self) -> Warmth {
        let target = self
            .target
            .filter(|_| self.mode == "heat")
            .or(self.target_low);
        let short = self
            .temperature
            .filter(|it| target.is_some_and(|target| target - it > 3.15));
        Warmth {
            short_at: short.map(|it| (it * 10.0).round() as Tenths),
            is_cold: self.alarms.contains(&"cold"),
        }
    }
}

/// As [`Settings`], for a setting with two values. It is empty until a command is acknowledged.
#[derive(Debug, Clone, Default)]
struct Toggle(Vec<bool>);

impl Toggle {
    fn ask(&mut self, value: bool) {
        if self.0.last() == Some(&!value) {
            self.0.push(value);
        }
    }

    fn may_show(&mut self, value: bool, is_stored: bool) -> bool {
        let place = self.0.iter().position(|it| *it == value);
        match place {
            Some(place) if is_stored => drop(self.0.drain(..place)),
            None if !self.0.is_empty() => return false,
            None if is_stored => self.0.push(value),
            _ => {}
        }
        true
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            candidates: vec![(None, None)],
            fan_on: Toggle::default(),
            backup: Toggle::default(),
            away: Toggle::default(),
            must_raise_storage: false,
            last_shown: String::new(),
            warmth: Warmth::default(),
        }
    }
}

impl Settings {
    pub fn ask(&mut self, command: UserCommand) {
        self.must_raise_storage = false;
        match command {
            UserCommand::Set { mode, target } => {
                self.candidates.push((Some(mode), Some(target)));
                self.backup.ask(false);
                self.away.ask(false);
            }
            UserCommand::Bare {
                key: "fan_mode",
                value,
            } => self.fan_on.ask(value == "on"),
            UserCommand::Bare {
                key: "heat_source",
                value,
            } => self.backup.ask(value == "backup"),
            // The rest are presets, and targets, which end a preset.
            UserCommand::Bare { value, .. } => {
                self.away.ask(value == "away");
                self.free_targets();
            }
            _ => self.free_targets(),
        }
    }

    /// Whether some mode would be the wrong one to show.
    pub fn is_known(&self) -> bool {
        self.candidates.iter().all(|(mode, _)| mode.is_some())
    }

    pub fn may_ask_for_backup(&self) -> bool {
        self.backup.0.contains(&true)
            || self.last_shown.contains(r#""backup""#)
            || self.backup.0.is_empty()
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
    pub fn shows(&mut self, topic: &str, state: String) -> Checked {
        let name = topic.split('/').nth(2);
        let room = self
            .plan
            .rooms
            .iter()
            .position(|it| Some(it.name.as_str()) == name);
        room.map_or(Ok(()), |room| self.shows_room(room, state))
    }

    /// A state that shows a command, without the `storage` alarm, acknowledges it.
    pub fn shows_room(&mut self, room: usize, state: String) -> Checked {
        let name = &self.plan.rooms[room].name;
        let shown: Shown =
            serde_json::from_str(&state).map_err(|it| format!("state: {it} in {state}"))?;
        if shown.reason.is_empty() || shown.reason.contains("NaN") {
            return Err(format!("reason: {name} shows {state}"));
        }
        let is_stored = !shown.alarms.contains(&"storage");
        self.shows_holds(room, &shown.holds, is_stored)?;
        // Under holidays and timed modes, settings come and go by right.
        if !self.plan.has_holds {
            self.check_settings(room, &shown, &state, is_stored)?;
        }
        if is_stored && !self.plan.has_rules && self.settings.iter().all(|it| it.must_raise_storage)
        {
            return Err(format!(
                "saved state: {} hides that it was lost",
                self.plan.rooms[room].name
            ));
        }
        self.settings[room].warmth = shown.warmth();
        // A rule may undo a setback before the next look.
        let is_short = self.settings[room].warmth.short_at.is_some();
        self.chills[room].short.take_if(|_| !is_short);
        self.settings[room].last_shown = state;
        Ok(())
    }

    fn check_settings(
        &mut self,
        room: usize,
        shown: &Shown<'_>,
        state: &str,
        is_stored: bool,
    ) -> Checked {
        let (name, has_rules) = (&self.plan.rooms[room].name, self.plan.has_rules);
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
        // A house rule sets presets too, and a timed target hides one.
        let hides_preset = has_rules || shown.until.is_some();
        if !(settings.fan_on.may_show(shown.fan_mode == "on", is_stored)
            && (settings.backup).may_show(shown.heat_source == "backup", is_stored)
            && (hides_preset || settings.away.may_show(shown.preset == "away", is_stored)))
        {
            return Err(format!("command: {name} shows {state}, after {settings:?}"));
        }
        if is_stored {
            settings.candidates.drain(..place);
            // Whatever could have been in force, it is now this mode or one asked for since.
            let known = ["off", "heat", "cool", "heat_cool"]
                .into_iter()
                .find(|it| *it == shown.mode);
            settings.candidates[0].0 = known;
        }
        Ok(())
    }

    pub(super) fn check_restored(&mut self, is_torn: bool, is_ruined: bool) -> Checked {
        if is_ruined != is_torn {
            return Err(format!(
                "saved state: torn: {is_torn}, but refused: {is_ruined}"
            ));
        }
        // Excuse: a card that tears the file has destroyed the commands in it.
        if self.excuse(Excuse::TornFile, is_ruined) {
            self.settings.fill(Settings::default());
            self.holds.fill(Holds::default());
        }
        for settings in &mut self.settings {
            settings.must_raise_storage = is_ruined;
        }
        Ok(())
    }
}
