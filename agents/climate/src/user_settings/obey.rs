//! How an instruction changes a room's settings.

use jiff::{SignedDuration, Timestamp};

use super::{
    HoldCommand, Instruction, Lasts, Programme, Refusal, Targets, UserSettings, UserValue,
    end::{End, moved},
    hold::{Hold, HoldSettings, Origin},
};

/// The longest that a command with no end of its own interrupts a holiday.
const LONGEST_VISIT: SignedDuration = SignedDuration::from_hours(4);

impl UserSettings {
    /// A hold that this makes is numbered `id`. After a refusal, the settings must be discarded.
    pub fn obey(
        &mut self,
        instruction: &Instruction,
        id: u64,
        programme: Programme<'_>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let (command, room) = (&instruction.command, programme.room);
        command.check(room, programme.units)?;
        let mut sets = HoldSettings {
            mode: command.mode,
            preset: command.preset_in(room)?,
            fan: command.fan,
            backup: command.backup,
            ..HoldSettings::default()
        };
        let end = end_of(instruction, programme, now)?;
        let by = instruction.by.clone();
        let origin = Origin { id, by };

        if let Some(id) = instruction.end {
            self.holds.end(|it| it.origin.id == id);
            let is_ended = self.manual.origin.as_ref().is_some_and(|it| it.id == id);
            self.manual.remove(|_| is_ended);
        }
        if instruction.ends_holiday {
            self.holds.end_holiday(now);
        }
        if command.resume {
            self.holds.end(|it| !it.is_holiday());
            self.manual.remove(|_| room.schedule.is_some());
        }

        let mode = (sets.mode).unwrap_or_else(|| self.unshifted(programme, now, None).mode);
        sets.targets = command.targets.in_mode(mode);
        match &instruction.hold {
            Some(HoldCommand::Change(id)) => {
                self.change(Origin { id: *id, ..origin }, sets.targets, programme, now)
            }
            Some(HoldCommand::Shift(shift)) => {
                sets.shift = Some(*shift);
                let mut hold = Hold::new(origin, sets, end);
                hold.yields = instruction.yields;
                self.holds.set_shift(hold)
            }
            Some(HoldCommand::Own) => {
                // Preset `none` would hide other rules' holds.
                let hides_presets = sets.hides_presets();
                sets.preset.take_if(|_| hides_presets);
                let mut hold = match end {
                    Some(end) => Hold::timed(origin, sets, end, now),
                    None => Hold::new(origin, sets, None),
                };
                (hold.yields, hold.is_setback) = (true, instruction.is_setback);
                self.holds.set_yielding(hold)
            }
            Some(HoldCommand::Holiday(holiday)) => {
                let hold = holiday.to_hold(origin, instruction.is_for_house, programme, now)?;
                self.holds.add_holiday(hold, now)
            }
            None => {
                let forever = command.lasts == Some(Lasts::Forever);
                match instruction.yields && end.is_none() {
                    true => self.set_beneath_holiday(origin, sets, forever, programme, now),
                    false => self.set(origin, sets, end, forever, programme, now),
                }
                Ok(())
            }
        }
    }

    fn set(
        &mut self,
        origin: Origin,
        mut sets: HoldSettings,
        end: Option<End>,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        let holiday = self.holds.holiday_at(now).map(|it| it.origin.id);
        if let Some(end) = end.filter(|_| !sets.is_empty()) {
            let mut hold = Hold::timed(origin, sets, end, now);
            hold.covers = holiday;
            return self.holds.add_timed(hold, now);
        }
        if holiday.is_none() {
            return self.set_lasting(origin, sets, forever, programme, now);
        }
        let latest = moved(now, LONGEST_VISIT);
        let step = programme.next_step(now).filter(|&step| step < latest);
        let end = End::new(step.unwrap_or(latest), step.is_none());
        // Emergency heat is a repair, `none` sets nothing, and a mode that is set this near the
        // return is for the return.
        let is_returning = (self.holds.holiday_at(now)).is_some_and(|it| it.has_ended(latest));
        let hides_presets = sets.hides_presets();
        let lasting = HoldSettings {
            mode: sets.mode.take_if(|_| is_returning),
            backup: sets.backup.take(),
            preset: sets.preset.take_if(|_| hides_presets),
            ..HoldSettings::default()
        };
        self.set_lasting(origin.clone(), lasting, forever, programme, now);
        if !sets.is_empty() {
            self.holds.replace(&sets, holiday);
            let mut hold = Hold::new(origin, sets, Some(end).filter(|_| !forever));
            hold.covers = holiday;
            self.holds.push(hold);
        }
    }

    /// A holiday that is in force stays so, with all that was set during it.
    fn set_beneath_holiday(
        &mut self,
        origin: Origin,
        sets: HoldSettings,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        let holiday = self.holds.holiday_at(now).map(|it| it.origin.id);
        let is_visit = |it: &mut Hold| holiday.is_some() && it.covers == holiday;
        let visits = Vec::from_iter(self.holds.0.extract_if(.., is_visit));
        self.set_lasting(origin, sets, forever, programme, now);
        self.holds.0.extend(visits);
    }

    fn set_lasting(
        &mut self,
        origin: Origin,
        sets: HoldSettings,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        let room = programme.room;
        let layers = self.holds.layers(now);
        let has_override = layers.iter().any(|it| it.sets.moves_targets());
        self.holds.replace(&sets, None);
        let mode = sets.mode.map(|value| UserValue {
            value,
            file: room.mode,
            until: None,
            forever: false,
        });
        self.mode = mode.or(self.mode);
        self.fan = sets.fan.unwrap_or(self.fan);
        self.backup = sets.backup.unwrap_or(self.backup);
        if sets.hides_presets() {
            // With nothing else to clear, preset `none` ends a target that was set for ever.
            let ends_forever = !has_override && room.schedule.is_some();
            self.manual.remove(|it| it.forever && ends_forever);
        } else if sets.preset.is_some() {
            let preset = HoldSettings {
                preset: sets.preset,
                ..HoldSettings::default()
            };
            self.holds.push(Hold::new(origin.clone(), preset, None));
        }
        if !sets.targets.is_empty() {
            self.set_manually(origin, sets.targets, forever, programme, now);
        }
    }

    fn set_manually(
        &mut self,
        origin: Origin,
        targets: Targets,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        let before = self.unshifted(programme, now, None);
        self.manual.set(targets, forever, &before, programme, now);
        self.manual.origin = programme.room.schedule.is_some().then_some(origin);
    }

    fn change(
        &mut self,
        origin: Origin,
        targets: Targets,
        programme: Programme<'_>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let is_manual = self.manual.origin.as_ref().map(|it| it.id) == Some(origin.id);
        match self.holds.0.iter_mut().find(|it| it.origin.id == origin.id) {
            Some(hold) if hold.is_ordinary() => {
                hold.sets.targets = targets.over(hold.sets.targets);
                (hold.origin, hold.yields, hold.is_setback) = (origin, false, false);
            }
            Some(_) => {
                return Err(Refusal(
                    "to change a holiday or a shift, send it again".into(),
                ));
            }
            None if is_manual => {
                self.set_manually(origin, targets, self.manual.has_forever(), programme, now);
            }
            // The hold is in other rooms.
            None => {}
        }
        Ok(())
    }
}

fn end_of(
    instruction: &Instruction,
    programme: Programme<'_>,
    now: Timestamp,
) -> Result<Option<End>, Refusal> {
    let lasts = instruction.command.lasts;
    let end = match lasts {
        Some(lasts) => lasts.end(now, programme.zone)?,
        None => (programme.next_step(now)).filter(|_| instruction.until_next_step),
    };
    Ok(end.map(|at| End::new(at, matches!(lasts, Some(Lasts::For(_))))))
}
