//! A target changes when a person changes it, and never else.

use super::{Checker, Excuse, Rule, refuse};
use crate::simulation::{
    HOUR, MINUTE, Ms,
    checker::Checked,
    valves::{World, plan::TARGETS},
};

/// For a change to be saved and shown.
const SHOWN_WITHIN: Ms = MINUTE;
/// In kelvin. A longer turn chooses the number on the display.
const LARGEST_NUDGE: f64 = 4.0;

/// What the people have asked of a room.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wish {
    pub is_off: bool,
    pub target: f64,
    /// With its end.
    pub boost: Option<(f64, Ms)>,
}

/// A turn of a knob that has been reported to Hearth.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    valve: usize,
    by: f64,
    at: Ms,
    /// Nothing could make Hearth take it for anything else.
    is_plain: bool,
}

impl Wish {
    pub(super) fn in_force(self) -> f64 {
        self.boost.map_or(self.target, |it| it.0)
    }

    fn turned(mut self, by: f64) -> Self {
        let target = self.boost.as_mut().map_or(&mut self.target, |it| &mut it.0);
        *target = (*target + by).clamp(TARGETS.0, TARGETS.1);
        self
    }
}

impl Checker {
    pub fn wish(&self, room: usize) -> Wish {
        self.rooms[room].wish
    }

    pub fn note_wish(&mut self, room: usize, wish: Wish, now: Ms) {
        (self.rooms[room].wish, self.rooms[room].wished_at) = (wish, now);
        self.rooms[room].turns.clear();
        self.note_urgency(room, now);
    }

    pub fn note_obeyed(&mut self, valve: usize, now: Ms) {
        // The write has replaced a turn of this step before any report of it.
        let is_replaced = |it: &Turn| it.is_plain && (it.valve, it.at) == (valve, now);
        (self.rooms.iter_mut()).for_each(|room| room.turns.retain(|it| !is_replaced(it)));
        self.valves[valve].turns.clear();
    }
}

impl World {
    pub(in crate::simulation::valves) fn note_turn(&mut self, valve: usize, by: f64) {
        let (setpoint, at) = (self.valves[valve].state.setpoint, self.now);
        let is_like = |&(sent, written): &(Ms, [_; 2])| {
            at < sent + MINUTE || (at <= sent + HOUR && written.contains(&Some(setpoint)))
        };
        let is_like_echo = self.checker.valves[valve].writes.iter().any(is_like);
        let (room, has_knob) = (
            self.plan.valves[valve].room,
            self.plan.valves[valve].has_knob,
        );
        let is_clear = has_knob && self.has_been_sound(valve, HOUR);
        if is_clear && !self.excuse(Excuse::TurnLikeAnEcho, is_like_echo) {
            let is_plain = true;
            self.checker.rooms[room].turns.push(Turn {
                valve,
                by,
                at,
                is_plain,
            });
        }
        self.checker.note_urgency(room, at);
        self.checker.valves[valve].troubled_at = at;
        self.checker.valves[valve].turns.push(by);
    }

    /// Hearth may have passed over the earlier turns, so the last few may count together.
    pub(super) fn show_turns(&mut self, valve: usize) {
        let (plan, at, is_plain) = (&self.plan.valves[valve], self.now, false);
        let to_display =
            self.valves[valve].state.setpoint - self.checker.wish(plan.room).in_force();
        let mut sum = 0.0_f64;
        for turn in self.checker.valves[valve]
            .turns
            .iter()
            .rev()
            .filter(|_| plan.has_knob)
        {
            sum += turn;
            let by = if sum.abs() > LARGEST_NUDGE {
                to_display
            } else {
                sum
            };
            self.checker.rooms[plan.room].turns.push(Turn {
                valve,
                by,
                at,
                is_plain,
            });
        }
    }

    pub(in crate::simulation::valves) fn check_targets(&mut self) -> Checked {
        (0..self.rooms.len()).try_for_each(|room| self.check_target(room))
    }

    pub(super) fn check_target(&mut self, index: usize) -> Checked {
        let (now, mut wish) = (self.now, self.checker.wish(index));
        if wish.boost.take_if(|it| it.1 <= now).is_some() {
            self.checker.note_wish(index, wish, now);
        }
        let is_shown = self.lasts(("shown", index), self.is_carrying(), SHOWN_WITHIN);
        let room = &mut self.checker.rooms[index];
        let shown = room.shown_target.unwrap_or(wish.in_force());
        let explains = |it: &&Turn| it.by != 0.0 && wish.turned(it.by).in_force() == shown;
        if let Some(&Turn { valve, by, .. }) = room.turns.iter().find(explains) {
            self.checker.valves[valve].turns.clear();
            self.checker.note_wish(index, wish.turned(by), now);
            return Ok(());
        }
        let old = room.turns.extract_if(.., |it| now > it.at + SHOWN_WITHIN);
        let missed = old.filter(|it| it.is_plain && is_shown).last();
        if let Some(Turn { valve, by, .. }) = missed {
            return Err(format!(
                "knob: v{valve} was turned by {by}, and the target is {shown}"
            ));
        }
        let is_due = is_shown && now > room.wished_at + SHOWN_WITHIN;
        refuse(
            self.arm(Rule::Target, is_due) && shown != wish.in_force(),
            || format!("target: z{index} shows {shown}, not {}", wish.in_force()),
        )
    }
}
