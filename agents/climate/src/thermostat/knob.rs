//! Telling a person's turn of the knob from every other change of a setpoint.

use std::{collections::VecDeque, time::Duration};

use bdi::Time;
use hearth_config::{Delta, Direction, Temperature};

const ECHOES_FOR: Duration = Duration::from_hours(1);
const MOST_WRITES: usize = 64;
/// A device that cannot take a setpoint answers with another, within this.
const ANSWERS_WITHIN: Duration = Duration::from_mins(1);
/// A device that is back in reach may report its old state first, and its new one within this.
const REJOINS_WITHIN: Duration = Duration::from_mins(2);
/// A turn counts once the knob has stood for this long, since a report may come in pieces.
const SETTLES_IN: Duration = Duration::from_secs(3);
/// The hand may still be on the knob for this long, and nothing is written under it.
const TURNS_FOR: Duration = Duration::from_secs(20);
/// Whoever turns further than this is not nudging the room, but choosing the number on the display.
const LARGEST_NUDGE: Delta = Delta::millikelvin(4000);
/// Devices round in their own ways.
const SAME: Delta = Delta::millikelvin(100);

/// What a person did to a thermostat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByHand {
    Nudge(Delta),
    Chose(Temperature),
    /// With a handset or a button. `None` is off.
    Switched(Option<(Direction, Temperature)>),
}

/// Who a report says has changed the setpoint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Device,
    Unknown,
    Person,
}

/// A turn that has yet to count.
#[derive(Debug, Clone, Copy)]
struct Turn {
    by: Delta,
    /// `None` once it has gone on from a setpoint that Hearth wrote, which nobody chose.
    to: Option<Temperature>,
    /// The device has said that a person made it.
    is_sure: bool,
    counts_at: Time,
}

#[derive(Debug, Default)]
pub(super) struct Knob {
    /// The setpoints that were written, and those that they replaced.
    writes: VecDeque<(Time, Temperature)>,
    /// Until then, a change is the device's own doing.
    deaf_until: Option<Time>,
    rejoins_until: Option<Time>,
    /// The last setpoint that the device reported. `None` until it has obeyed since it was last out
    /// of reach: with new batteries, a valve starts at its maker's setpoint.
    position: Option<Temperature>,
    /// It outlasts a write: the report of a turn may itself bring one, such as for frost.
    turn: Option<Turn>,
    switched: Option<ByHand>,
    pub turns_until: Option<Time>,
}

pub(super) fn is_same(one: Temperature, other: Temperature) -> bool {
    (one - other).max(other - one) < SAME
}

impl Knob {
    pub fn note_write(&mut self, setpoint: Temperature, now: Time) {
        self.writes.truncate(MOST_WRITES);
        // A device that drops the write goes back to where it was.
        for setpoint in self.position.into_iter().chain([setpoint]) {
            self.writes.push_front((now, setpoint));
        }
        self.deaf_until = Some(now + ANSWERS_WITHIN);
    }

    pub fn note_answer(&mut self, setpoint: Option<Temperature>) {
        (self.position, self.deaf_until) = (setpoint.or(self.position), None);
    }

    pub fn note_outage(&mut self, has_ended: bool, now: Time) {
        let has_been_used = !self.writes.is_empty();
        (self.position, self.turn) = (None, None);
        self.rejoins_until = (has_ended && has_been_used).then_some(now + REJOINS_WITHIN);
    }

    /// Whether a change that is reported now can be a person's.
    pub fn listens(&self, now: Time) -> bool {
        self.position.is_some() && self.deaf_until.max(self.rejoins_until) <= Some(now)
    }

    pub fn note_switch(&mut self, state: Option<(Direction, Temperature)>, now: Time) {
        (self.switched, self.turn) = (Some(ByHand::Switched(state)), None);
        self.turns_until = Some(now + TURNS_FOR);
    }

    pub fn hear(&mut self, setpoint: Option<Temperature>, author: Author, now: Time) -> Option<()> {
        if author == Author::Device {
            self.turn.take_if(|it| !it.is_sure);
            return None;
        }
        // If a write's answer was lost, it is not known where a turn began.
        let is_answered = self.deaf_until.is_none();
        (self.deaf_until).take_if(|until| setpoint.is_some() && *until <= now);
        let before = self.position?;
        let setpoint = setpoint.filter(|it| !is_same(*it, before))?;
        let mut recent = self.writes.iter().take_while(|it| now < it.0 + ECHOES_FOR);
        let is_echo = author != Author::Person && recent.any(|it| is_same(it.1, setpoint));
        let is_turning = self.turns_until.is_some_and(|until| now < until);
        // A window or a limit is written under the hand, and its echo is no part of the turn.
        if is_answered && (is_turning || (self.listens(now) && !is_echo)) {
            let step = setpoint - before;
            self.turn = Some(Turn {
                by: self.turn.map_or(step, |it| it.by + step),
                to: (self.turn.is_none_or(|it| it.to == Some(before))).then_some(setpoint),
                is_sure: author == Author::Person || self.turn.is_some_and(|it| it.is_sure),
                counts_at: now + SETTLES_IN,
            });
            self.turns_until = Some(now + TURNS_FOR);
        }
        self.position = Some(setpoint);
        Some(())
    }

    pub fn deadline(&self) -> Option<Time> {
        self.turn.map(|it| it.counts_at)
    }

    pub fn take(&mut self, now: Time) -> Option<ByHand> {
        let turn = self.turn.take_if(|it| it.counts_at <= now);
        let turn = turn.map(|Turn { by, to, .. }| match to {
            Some(to) if by.max(-by) > LARGEST_NUDGE => ByHand::Chose(to),
            _ => ByHand::Nudge(by),
        });
        self.switched.take().or(turn)
    }
}
