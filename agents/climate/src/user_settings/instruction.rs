//! A command with its sender, and what it asks of the room's holds.

use hearth_config::{Aim, Delta, Direction, Mode, Units};
use jiff::Timestamp;

use super::{
    Command, Lasts, Programme, Refusal, Targets, check_bounds,
    end::End,
    find_preset,
    hold::{Hold, HoldKind, HoldSettings, Origin},
};

/// All that one message can ask of a room. It is applied entirely or not at all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    pub command: Command,
    /// The sender, as a hold shows it.
    pub by: String,
    /// The command lasts until the schedule's next step.
    pub until_next_step: bool,
    /// This hold ends, before all else.
    pub end: Option<u64>,
    /// The holiday in force ends, or else the next, before all else.
    pub ends_holiday: bool,
    pub hold: Option<HoldCommand>,
    /// It goes to every room, so it cannot know the bounds of each.
    pub is_for_house: bool,
    /// It is a rule's, so it never interrupts a holiday.
    pub yields: bool,
    /// A hold of the sender's own moves a target only in the direction that saves energy.
    pub is_setback: bool,
}

/// These take the place of what the command would do by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum HoldCommand {
    /// This hold takes the command's targets, and keeps its end.
    Change(u64),
    /// For as long as the command lasts.
    Shift(Delta),
    Holiday(Holiday),
    /// The command's settings become its sender's one hold, which lies beneath those of people and
    /// replaces none. With no settings, that hold ends.
    Own,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holiday {
    pub from: Option<Lasts>,
    pub until: Option<Lasts>,
    /// One value is for heating, even in a room that only cools.
    pub target: Option<Aim>,
    pub preset: Option<String>,
}

impl From<Command> for Instruction {
    fn from(command: Command) -> Self {
        Self {
            command,
            by: Origin::unknown().by,
            ..Self::default()
        }
    }
}

impl Instruction {
    /// Such as `end of hold 7, preset eco`.
    pub fn describe(&self, units: Units) -> String {
        let hold = self.hold.as_ref().map(|hold| match hold {
            HoldCommand::Change(id) => format!("change of hold {id}"),
            HoldCommand::Shift(by) => format!("shift {} {}", units.degrees(*by), units.symbol()),
            HoldCommand::Holiday(holiday) => holiday.describe(units),
            HoldCommand::Own if self.command == Command::default() => "end of its hold".into(),
            HoldCommand::Own => "its hold".into(),
        });
        let parts = [
            self.end.map(|id| format!("end of hold {id}")),
            self.ends_holiday.then(|| "end of the holiday".into()),
            hold,
            Some(self.command.describe(units)).filter(|it| !it.is_empty()),
            self.until_next_step.then(|| "until the next step".into()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    /// What a tank takes from a command for every room: only what concerns a holiday.
    pub(crate) fn for_tank(&self, is_holiday: impl Fn(u64) -> bool) -> Self {
        Self {
            by: self.by.clone(),
            end: self.end.filter(|id| is_holiday(*id)),
            ends_holiday: self.ends_holiday,
            hold: (self.hold.clone()).filter(|it| matches!(it, HoldCommand::Holiday(_))),
            ..Self::default()
        }
    }

    /// A boost asks for hot water, so it switches a tank on for as long as it lasts.
    pub(crate) fn switching_on(&self) -> Self {
        let mut instruction = self.clone();
        let is_timed = (self.command.lasts).is_some_and(|it| it != Lasts::Forever);
        if is_timed && self.command.targets.target.is_some() && self.hold.is_none() {
            instruction.command.mode.get_or_insert(Mode::Heat);
        }
        instruction
    }

    /// The hold that the room must have.
    pub(crate) fn named_hold(&self) -> Option<u64> {
        match self.hold {
            Some(HoldCommand::Change(id)) => Some(id),
            _ => self.end,
        }
    }
}

impl Holiday {
    fn describe(&self, units: Units) -> String {
        let setting = match self.target {
            Some(Aim::One(heat)) => units.show(heat),
            Some(Aim::Both { heat, cool }) => {
                format!("{} to {}", units.show(heat), units.show(cool))
            }
            None => self.preset.clone().unwrap_or_default(),
        };
        let times = [("from", self.from), ("until", self.until)].into_iter();
        let times = times.filter_map(|(word, at)| Some(format!(" {word} {}", at?.describe())));
        format!("holiday at {setting}{}", String::from_iter(times))
    }

    pub(super) fn to_hold(
        &self,
        origin: Origin,
        is_for_house: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) -> Result<Hold, Refusal> {
        let Programme { room, zone, .. } = programme;
        let from = (self.from.and_then(|it| it.moment(now, zone))).filter(|&from| from > now);
        let until = (self.until).and_then(|it| it.moment(from.unwrap_or(now), zone));
        let until = until.ok_or_else(|| Refusal("a holiday needs a time in `until`".into()))?;
        if from.is_some_and(|from| from >= until) {
            return Err(Refusal("the holiday ends before it begins".into()));
        }
        Lasts::Until(until).end(now, zone)?;
        let mut sets = HoldSettings::default();
        let aim = match (self.target, &self.preset) {
            // A holiday's target is for the rooms.
            _ if programme.is_tank => None,
            (Some(aim), None) => Some(aim),
            (None, Some(name)) => {
                Some(room.presets[&*sets.preset.insert(find_preset(name, room)?)])
            }
            _ => return Err(Refusal("a holiday needs a `target` or a `preset`".into())),
        };
        match aim {
            Some(aim) => sets.targets = targets(aim, is_for_house, programme)?,
            None => sets.mode = Some(Mode::Off),
        }
        let mut hold = Hold::new(origin, sets, Some(End::new(until, false)));
        (hold.kind, hold.from) = (HoldKind::Holiday, from);
        Ok(hold)
    }
}

/// For the whole house, a target that saves more than the room allows is fitted to its bounds.
fn targets(aim: Aim, is_for_house: bool, programme: Programme<'_>) -> Result<Targets, Refusal> {
    let Programme { room, units, .. } = programme;
    let [low, high] = Direction::BOTH.map(|it| aim.towards(it, Direction::Heat));
    let checked_low = low.filter(|it| !is_for_house || *it > room.min_target);
    let checked_high = high.filter(|it| !is_for_house || *it < room.max_target);
    for (direction, target) in Direction::BOTH.into_iter().zip([checked_low, checked_high]) {
        if let Some(target) = target.filter(|_| room.equipment.can(direction)) {
            check_bounds("the holiday's target", target, room, units)?;
        }
    }
    let target = None;
    Ok(Targets { target, low, high }.within(room))
}
