//! Holds a tank to the manual, by what Hearth was told and what it switched and showed.

use serde_json::Value;

use super::TIMEOUT;
use crate::simulation::{
    DAY, HOUR, MINUTE, Ms,
    checker::Checked,
    tally::{Kind, Tally},
};

pub const CYCLE_CELSIUS: f64 = 60.0;
pub const CYCLE_HOLD: Ms = HOUR;
pub const CYCLE_EVERY: Ms = 2 * DAY;
/// A whole window of the meter, and a minimum run.
const SHED_WITHIN: Ms = HOUR + 10 * MINUTE;

kinds! { Rule: MaxTarget, Blind, Overdue, Meter }

#[derive(Default)]
pub struct Checker {
    pub max_target: f64,
    pub has_metered_heater: bool,
    pub armed: Tally<Rule>,
    /// Since when Hearth has heard that other loads alone pass the meter's limit.
    over_limit_since: Option<Ms>,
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
        (self.top, self.over_limit_since) = (None, None);
    }

    pub fn note_meter(&mut self, now: Ms, is_over_limit: bool) {
        self.over_limit_since = is_over_limit.then_some(self.over_limit_since.unwrap_or(now));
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
        // An overdue cycle may pass the meter's limit, and its last run outlasts it by `min_on`.
        if self.shows_overdue() {
            self.over_limit_since = None;
        }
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

    /// Whether the rule has something to forbid or demand.
    fn is_armed(&self, rule: Rule, now: Ms) -> bool {
        let top = self.top.filter(|(_, at)| now - at <= TIMEOUT);
        match rule {
            Rule::Blind => top.is_none(),
            Rule::MaxTarget => top.is_some_and(|(top, _)| top >= self.max_target),
            Rule::Overdue => {
                self.state["mode"] == "heat" && now - self.due_from > CYCLE_EVERY + DAY + HOUR
            }
            Rule::Meter => {
                let has_lasted = self
                    .over_limit_since
                    .is_some_and(|at| now - at > SHED_WITHIN);
                self.has_metered_heater && has_lasted && !self.shows_overdue()
            }
        }
    }

    pub fn note_armed(&self, now: Ms, elapsed: Ms) {
        for rule in Rule::ALL.iter().filter(|it| self.is_armed(**it, now)) {
            self.armed.add(*rule, elapsed as u64);
        }
    }

    pub fn look(&self, now: Ms, is_charged: bool, heater_is_on: bool) -> Checked {
        let breaches = [
            (
                Rule::Blind,
                is_charged,
                "blind: it is heated with no top reading",
            ),
            (
                Rule::MaxTarget,
                is_charged,
                "max_target: it is heated at that or more",
            ),
            (
                Rule::Overdue,
                !self.shows_overdue(),
                "overdue: a cycle is a day late, and nothing says so",
            ),
            (
                Rule::Meter,
                heater_is_on,
                "meter: the heater runs, though the window has no room",
            ),
        ];
        let broken = breaches
            .into_iter()
            .find(|(rule, happens, _)| *happens && self.is_armed(*rule, now));
        broken.map_or(Ok(()), |(.., breach)| Err(breach.into()))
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
