//! A modulating boiler's own reports: its faults, and how often it lights.

use std::time::Duration;

use bdi::Time;
use hearth_config::{BoilerReport, Temperature};

/// Under its least power a boiler cycles by itself. This keeps that to under three starts an hour.
const BETWEEN_BURNS: Duration = Duration::from_mins(22);
/// Gateways report at least every few minutes while the boiler is asked for heat.
const ANSWERS_WITHIN: Duration = Duration::from_mins(10);
const LIGHTS_WITHIN: Duration = Duration::from_mins(45);
/// In kelvin under the flow that is asked for. Any boiler lights well within this.
const COLD: f64 = 15.0;
/// The same for a boiler that has failed to light, so that asking for less does not end the fault.
const STILL_COLD: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum BoilerFault {
    /// With the code on its display.
    Reported(Option<String>),
    Silent,
    DoesNotLight,
}

/// A boiler as its owner sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BoilerView {
    /// The flow temperature that is asked for. `None` for no heat.
    pub setpoint: Option<Temperature>,
    pub flow: Option<Temperature>,
    pub flame: Option<bool>,
}

#[derive(Debug, Default)]
pub(crate) struct Burner {
    /// Each field as it was last reported.
    report: BoilerReport,
    /// In °C.
    asked: Option<u8>,
    /// Since when it has been asked for heat, and has said nothing.
    silent_since: Option<Time>,
    unlit_since: Option<Time>,
    /// `None` for a flame that has served the taps.
    lit_at: Option<Time>,
    /// The flame went out by itself, and is not wanted again before this.
    pub rests_until: Option<Time>,
}

impl Burner {
    pub fn ask(&mut self, flow: Option<u8>, now: Time) {
        if self.asked.is_none() {
            self.silent_since = self.silent_since.or(flow.map(|_| now));
        }
        self.asked = flow;
        self.review_flame(now);
    }

    pub fn hear(&mut self, report: BoilerReport, retained: bool, now: Time) {
        let was_lit = self.report.flame == Some(true);
        let known = &mut self.report;
        known.flame = report.flame.or(known.flame);
        known.hot_water = report.hot_water.or(known.hot_water);
        known.flow = report.flow.or(known.flow);
        known.has_fault = report.has_fault.or(known.has_fault);
        known.code = report.code.or(known.code.take());
        if !retained {
            self.silent_since = self.asked.map(|_| now);
        }
        match (was_lit, self.report.flame == Some(true)) {
            _ if self.report.hot_water == Some(true) => self.lit_at = None,
            (false, true) => (self.lit_at, self.rests_until) = (Some(now), None),
            (true, false) if self.lit_at.is_some() => {
                self.rests_until = self.lit_at.map(|at| at + BETWEEN_BURNS);
            }
            _ => {}
        }
        self.review_flame(now);
    }

    /// `reports` if the boiler has a gateway that is never silent.
    pub fn fault(&self, reports: bool, now: Time) -> Option<BoilerFault> {
        let is_silent = (self.silent_since).is_some_and(|at| at + ANSWERS_WITHIN <= now);
        if self.report.has_fault == Some(true) {
            Some(BoilerFault::Reported(self.report.code.clone()))
        } else if reports && self.asked.is_some() && is_silent {
            Some(BoilerFault::Silent)
        } else {
            self.fails_to_light(now)
                .then_some(BoilerFault::DoesNotLight)
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let timers = [
            self.silent_since.map(|at| at + ANSWERS_WITHIN),
            self.unlit_since.map(|at| at + LIGHTS_WITHIN),
        ];
        timers.into_iter().flatten().filter(|&at| at > now).min()
    }

    pub fn view(&self) -> BoilerView {
        BoilerView {
            setpoint: self.asked.map(|it| Temperature::whole_celsius(it.into())),
            flow: self.report.flow,
            flame: self.report.flame,
        }
    }

    fn fails_to_light(&self, now: Time) -> bool {
        self.unlit_since.is_some_and(|at| at + LIGHTS_WITHIN <= now)
    }

    fn review_flame(&mut self, now: Time) {
        let margin = match self.fails_to_light(now) {
            true => STILL_COLD,
            false => COLD,
        };
        let gap = self.asked.zip(self.report.flow);
        let is_cold = gap.is_some_and(|(asked, flow)| f64::from(asked) - flow.celsius() > margin);
        let should_light = is_cold && self.report.flame == Some(false);
        self.unlit_since = should_light.then(|| self.unlit_since.unwrap_or(now));
    }
}
