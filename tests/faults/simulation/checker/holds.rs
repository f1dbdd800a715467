//! A hold ends at its time, and a holiday no sooner.

use jiff::Timestamp;
use serde::Deserialize;

use super::{Checked, Checker};
use crate::simulation::{MINUTE, Ms, message::UserCommand, true_time};

/// For a state to be saved and shown.
const SHOWN_WITHIN: Ms = MINUTE;

#[derive(Deserialize)]
pub struct Hold<'a> {
    kind: &'a str,
    until: Option<Timestamp>,
}

/// What a room has shown of its holds.
#[derive(Debug, Clone, Default)]
pub struct Holds {
    /// The earliest end among those of the last state.
    pub first_end: Option<Ms>,
    /// The end of a holiday that has been acknowledged, and that nothing may have cut short.
    pub holiday_end: Option<Ms>,
}

impl Holds {
    pub fn ask(&mut self, command: UserCommand) {
        if matches!(
            command,
            UserCommand::Holiday { .. } | UserCommand::EndHoliday
        ) {
            self.holiday_end = None;
        }
    }
}

impl Hold<'_> {
    fn end(&self) -> Option<Ms> {
        Some(self.until?.as_millisecond() - true_time(0).as_millisecond())
    }
}

impl Checker {
    pub(super) fn shows_holds(
        &mut self,
        room: usize,
        shown: &[Hold<'_>],
        is_stored: bool,
    ) -> Checked {
        let holds = &mut self.holds[room];
        holds.first_end = shown.iter().filter_map(Hold::end).min();
        let holiday = shown.iter().find(|it| it.kind == "holiday");
        if holiday.is_none()
            && holds
                .holiday_end
                .is_some_and(|end| self.now + SHOWN_WITHIN < end)
        {
            return Err(format!(
                "hold: {} has lost its holiday",
                self.plan.rooms[room].name
            ));
        }
        if is_stored && self.clock_is_right {
            holds.holiday_end = holiday.and_then(Hold::end);
        }
        Ok(())
    }

    pub(super) fn can_show_holds(&self) -> bool {
        self.is_connected && self.clock_is_right && self.now > self.unsettled_at + SHOWN_WITHIN
    }

    pub(super) fn check_holds_end(&self, room: usize) -> Checked {
        let is_over = self.holds[room]
            .first_end
            .is_some_and(|end| self.now > end + SHOWN_WITHIN);
        match is_over && self.can_show_holds() {
            true => Err(self.left("hold", room, "under one that is over")),
            false => Ok(()),
        }
    }
}
