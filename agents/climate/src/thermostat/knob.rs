//! Telling a person's turn of the knob from every other change of a setpoint.

use std::{collections::VecDeque, time::Duration};

use bdi::Time;
use hearth_config::{Delta, Temperature};

const ECHOES_FOR: Duration = Duration::from_hours(1);
const MOST_WRITES: usize = 64;
/// A device that cannot take a setpoint answers with another, within this.
const ANSWERS_WITHIN: Duration = Duration::from_mins(1);
/// The hand may still be on the knob for this long, and nothing is written under it.
const TURNS_FOR: Duration = Duration::from_secs(20);
/// Devices round in their own ways.
const SAME: Delta = Delta::millikelvin(100);

#[derive(Debug, Default)]
pub(super) struct Knob {
    writes: VecDeque<(Time, Temperature)>,
    awaits_answer_until: Option<Time>,
    /// The last setpoint that the device reported. `None` until it has obeyed since it was last out
    /// of reach: with new batteries, a valve starts at its maker's setpoint.
    position: Option<Temperature>,
    pub turns_until: Option<Time>,
}

pub(super) fn is_same(one: Temperature, other: Temperature) -> bool {
    (one - other).max(other - one) < SAME
}

impl Knob {
    pub fn note_write(&mut self, setpoint: Temperature, now: Time) {
        self.writes.truncate(MOST_WRITES);
        self.writes.push_front((now, setpoint));
        self.awaits_answer_until = Some(now + ANSWERS_WITHIN);
    }

    pub fn note_answer(&mut self, setpoint: Temperature) {
        (self.position, self.awaits_answer_until) = (Some(setpoint), None);
    }

    pub fn note_turn(&mut self, now: Time) {
        self.turns_until = Some(now + TURNS_FOR);
    }

    pub fn forget_position(&mut self) {
        self.position = None;
    }

    /// Takes in a reported setpoint, and gives the turn that it shows.
    pub fn turn(
        &mut self,
        setpoint: Temperature,
        may_be_by_hand: bool,
        now: Time,
    ) -> Option<Delta> {
        // If a write's answer was lost, it is not known where a turn began.
        let is_awaited = self.awaits_answer_until.is_some();
        (self.awaits_answer_until).take_if(|until| may_be_by_hand && *until <= now);
        let before = self.position.filter(|it| !is_same(*it, setpoint))?;
        let lasts = |until: Option<Time>| until.is_some_and(|it| now < it);
        let mut recent = self.writes.iter().take_while(|it| now < it.0 + ECHOES_FOR);
        let is_echo = recent.any(|it| is_same(it.1, setpoint)) || is_awaited;
        if !may_be_by_hand {
            return None;
        }
        self.position = Some(setpoint);
        (lasts(self.turns_until) || !is_echo).then(|| {
            self.note_turn(now);
            setpoint - before
        })
    }
}
