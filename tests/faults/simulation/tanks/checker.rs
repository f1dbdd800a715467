//! Holds a tank to the manual, by what Hearth was told and what it switched and showed.

use serde_json::Value;

use super::TIMEOUT;
use crate::simulation::{DAY, HOUR, Ms, checker::Checked};

pub const CYCLE_CELSIUS: f64 = 60.0;
pub const CYCLE_HOLD: Ms = HOUR;
pub const CYCLE_EVERY: Ms = 2 * DAY;

#[derive(Default)]
pub struct Checker {
    pub max_target: f64,
    /// The top sensor's last reading since the start, and when it came.
    top: Option<(f64, Ms)>,
    /// Since when every reading of the bottom sensor has been hot enough for a cycle.
    hot_since: Option<Ms>,
    /// The last moment at which those readings had lasted a whole hold.
    held_at: Option<Ms>,
    /// When the last cycle was shown, or the tank last came on.
    due_from: Ms,
    cycle_shown_at: Option<Ms>,
    state: Value,
}

impl Checker {
    pub fn note_boot(&mut self) {
        self.top = None;
    }

    pub fn note_top(&mut self, now: Ms, celsius: f64) {
        self.top = Some((celsius, now));
    }

    pub fn note_bottom(&mut self, now: Ms, celsius: f64) {
        self.note_hold(now);
        self.hot_since = (celsius >= CYCLE_CELSIUS).then_some(self.hot_since.unwrap_or(now));
    }

    fn note_hold(&mut self, now: Ms) {
        if self.hot_since.is_some_and(|at| now - at >= CYCLE_HOLD) {
            self.held_at = Some(now);
        }
    }

    pub fn note_state(&mut self, now: Ms, state: Value) -> Checked {
        self.note_hold(now);
        let before = std::mem::replace(&mut self.state, state);
        if before["mode"] == "off" {
            self.due_from = now;
        }
        if self.state["legionella_at"].as_str() > before["legionella_at"].as_str() {
            if self.held_at.is_none_or(|at| now - at > TIMEOUT) {
                return Err("cycle: one is shown that the bottom sensor did not measure".into());
            }
            (self.due_from, self.cycle_shown_at) = (now, Some(now));
        }
        Ok(())
    }

    pub fn look(&self, now: Ms, is_charged: bool) -> Checked {
        let top = self.top.filter(|(_, at)| now - at <= TIMEOUT);
        match top {
            None if is_charged => return Err("blind: it is heated with no top reading".into()),
            Some((top, _)) if is_charged && top >= self.max_target => {
                return Err(format!("max_target: it is heated at {top:.1}"));
            }
            _ => {}
        }
        let is_late =
            self.state["mode"] == "heat" && now - self.due_from > CYCLE_EVERY + DAY + HOUR;
        match is_late && !self.shows_overdue() {
            true => Err("overdue: a cycle is a day late, and nothing says so".into()),
            false => Ok(()),
        }
    }

    /// At the end of the calm.
    pub fn check_recovery(&self, now: Ms, top: f64) -> Checked {
        let is_fresh = |at| now - at <= CYCLE_EVERY + DAY;
        if self.shows_overdue() || !self.cycle_shown_at.is_some_and(is_fresh) {
            return Err("recovery: the cycle has not been made up".into());
        }
        match top < 40.0 {
            true => Err(format!("recovery: the top is at {top:.1}")),
            false => Ok(()),
        }
    }

    fn shows_overdue(&self) -> bool {
        let mut alarms = self.state["alarms"].as_array().into_iter().flatten();
        alarms.any(|it| it == "legionella")
    }
}
