//! What a user has set, kept apart from the house file so that either can change.

use hearth_config::{Mode, Room, Temperature, Units};
use serde::{Deserialize, Serialize};

/// A change that a user asks of one room. It applies whole or not at all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    pub mode: Option<Mode>,
    pub target: Option<Temperature>,
    pub target_low: Option<Temperature>,
    pub target_high: Option<Temperature>,
}

impl Command {
    /// Such as `mode heat, target 21 °C`.
    pub fn describe(&self, units: Units) -> String {
        let mode = self.mode.map(|mode| format!("mode {mode}"));
        let targets = self
            .targets()
            .map(|(key, value)| format!("{key} {}", units.show(value)));
        Vec::from_iter(mode.into_iter().chain(targets)).join(", ")
    }

    fn targets(&self) -> impl Iterator<Item = (&'static str, Temperature)> {
        [
            ("target", self.target),
            ("target_low", self.target_low),
            ("target_high", self.target_high),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
    }
}

/// Why a command was refused, in words for the one who sent it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// The mode and targets in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setpoint {
    pub mode: Mode,
    pub target: Temperature,
    pub low: Temperature,
    pub high: Temperature,
}

impl Setpoint {
    pub(crate) fn heat_to(&self) -> Option<Temperature> {
        match self.mode {
            Mode::Heat => Some(self.target),
            Mode::HeatCool => Some(self.low),
            Mode::Off | Mode::Cool => None,
        }
    }

    pub(crate) fn cool_to(&self) -> Option<Temperature> {
        match self.mode {
            Mode::Cool => Some(self.target),
            Mode::HeatCool => Some(self.high),
            Mode::Off | Mode::Heat => None,
        }
    }
}

/// A user's value, and what the file said then: an edit of the file ends the choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Choice<T> {
    value: T,
    file: T,
}

fn chosen<T>(choice: Option<Choice<T>>, file: T) -> T {
    choice.map_or(file, |choice| choice.value)
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<Choice<Mode>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Choice<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_low: Option<Choice<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_high: Option<Choice<Temperature>>,
}

impl Choices {
    pub(crate) fn setpoint(&self, room: &Room) -> Setpoint {
        Setpoint {
            mode: chosen(self.mode, room.mode),
            target: chosen(self.target, room.target),
            low: chosen(self.target_low, room.target_low),
            high: chosen(self.target_high, room.target_high),
        }
    }

    /// Drops what an edit of the file has overruled, and fits the rest to what it now allows.
    pub(crate) fn reconcile(&mut self, room: &Room) {
        self.mode
            .take_if(|mode| mode.file != room.mode || !room.allows(mode.value));
        for (choice, file) in [
            (&mut self.target, room.target),
            (&mut self.target_low, room.target_low),
            (&mut self.target_high, room.target_high),
        ] {
            choice.take_if(|choice| choice.file != file);
            if let Some(choice) = choice {
                choice.value = choice.value.max(room.min_target).min(room.max_target);
            }
        }
        // A bound from the file pushes a chosen one along, as a command would.
        let Setpoint { low, high, .. } = self.setpoint(room);
        match (&mut self.target_low, &mut self.target_high) {
            (Some(choice), _) => choice.value = low.min(high),
            (None, Some(choice)) => choice.value = high.max(low),
            (None, None) => {}
        }
    }

    pub(crate) fn obey(
        &mut self,
        command: &Command,
        room: &Room,
        units: Units,
    ) -> Result<(), Refusal> {
        check(command, room, units)?;
        if let Some(value) = command.mode {
            self.mode = Some(Choice {
                value,
                file: room.mode,
            });
        }
        let (mut low, mut high) = (command.target_low, command.target_high);
        let before = self.setpoint(room);
        match command.target {
            Some(target) if before.mode == Mode::HeatCool => {
                low = low.or(Some(high.map_or(target, |high| high.min(target))));
                high = high.or(low.max(Some(target)));
            }
            Some(value) => {
                self.target = Some(Choice {
                    value,
                    file: room.target,
                })
            }
            None => {}
        }
        if let Some(value) = low.or(high.filter(|&high| high < before.low)) {
            self.target_low = Some(Choice {
                value,
                file: room.target_low,
            });
        }
        if let Some(value) = high.or(low.filter(|&low| low > before.high)) {
            self.target_high = Some(Choice {
                value,
                file: room.target_high,
            });
        }
        Ok(())
    }
}

fn check(command: &Command, room: &Room, units: Units) -> Result<(), Refusal> {
    let refuse = |why: String| Err(Refusal(why));
    if let Some(mode) = command.mode.filter(|&mode| !room.allows(mode)) {
        let modes: Vec<_> = Mode::ALL
            .into_iter()
            .filter(|&m| room.allows(m))
            .map(Mode::name)
            .collect();
        return refuse(format!(
            "this room has no equipment for mode {mode}; its modes are {}",
            modes.join(", ")
        ));
    }
    let allowed = room.min_target..=room.max_target;
    if let Some((key, value)) = command
        .targets()
        .find(|(_, value)| !allowed.contains(value))
    {
        let [value, min, max] = [value, room.min_target, room.max_target].map(|t| units.show(t));
        return refuse(format!(
            "{key} {value} is outside this room's {min} to {max}"
        ));
    }
    match (command.target_low, command.target_high) {
        (None, None) => Ok(()),
        _ if !room.allows(Mode::HeatCool) => refuse(
            "target_low and target_high are for rooms that both heat and cool; set target".into(),
        ),
        (Some(low), Some(high)) if low > high => refuse(format!(
            "target_low {} is above target_high {}",
            units.show(low),
            units.show(high)
        )),
        _ => Ok(()),
    }
}
