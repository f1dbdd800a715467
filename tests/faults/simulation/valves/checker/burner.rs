//! The burner's flow path, and the flow temperature that it is asked for.

use super::{Excuse, LONGEST_SILENCE, Rule, refuse};
use crate::simulation::{
    MINUTE, Ms, SECOND,
    checker::Checked,
    valves::{Fault, World, boiler::NO_HEAT, plan::Source, valve::State},
};

impl World {
    /// Hearth sends a control setpoint.
    pub(in crate::simulation::valves) fn note_flow(&mut self, flow: f64, arrives: bool) -> Checked {
        if self.boiler.setpoint.is_none_or(|it| it.0 != flow) {
            self.say(format!("> flow {flow}"));
        }
        self.checker.sent_flow = flow;
        self.checker.renewed_at = (arrives && flow > NO_HEAT).then_some(self.now);
        // Under 8 an OpenTherm Gateway never drops it, and at 0 the wall thermostat takes over.
        let least = if self.plan.source == Source::Otgw {
            8.0
        } else {
            0.0
        };
        let is_in_range = (least..=self.plan.max_flow as f64).contains(&flow);
        refuse(!is_in_range, || format!("max_flow: {flow} is asked for"))
    }

    pub(super) fn check_burner(&mut self) -> Checked {
        let is_firing = self.boiler.asked(self.now).is_some();
        let was_firing = std::mem::replace(&mut self.checker.was_firing, is_firing);
        self.coverage.switchings += u64::from(is_firing != was_firing);

        let is_cut_off = !self.reaches_boiler();
        self.checker.renewed_at.take_if(|_| is_cut_off);
        self.arm(Rule::Lapse, self.checker.renewed_at.is_some());
        let has_lapsed = self
            .checker
            .renewed_at
            .is_some_and(|at| self.now > at + MINUTE);
        refuse(has_lapsed, || {
            "lapse: the control setpoint was not renewed".into()
        })?;

        let needs_path = self.arm(Rule::FlowPath, is_firing && !self.plan.has_bypass);
        let seems_open = needs_path && (0..self.valves.len()).any(|it| self.seems_open(it));
        let is_dry = needs_path && !self.valves.iter().any(|it| it.is_open());
        let has_path = seems_open && (!is_dry || self.excuse(Excuse::ValveShutUnseen, true));
        // A gateway that cannot be told to stop runs out its lease.
        let span = if is_cut_off {
            self.boiler.lease
        } else {
            10 * SECOND
        };
        let is_broken = self.lasts(("flow path", 0), needs_path && !has_path, span);
        refuse(is_broken, || {
            let truth = if is_dry { "none is" } else { "one is" };
            format!("flow path: the burner runs with no valve known to be open, and {truth}")
        })
    }

    /// By all that has reached Hearth.
    fn seems_open(&self, valve: usize) -> bool {
        let is_gone = self.has(Fault::ValveOffline, valve) || self.has(Fault::BridgeDown, 0);
        let is_known_gone = !self.network.has_session || (is_gone && self.is_carrying());
        let record = &self.checker.valves[valve];
        // A cached report shows a live valve only if it has changed since the last that was heard.
        let is_news = |kept: &(State, Ms)| {
            (record.heard).is_none_or(|(heard, _)| heard.setpoint != kept.0.setpoint)
        };
        let reports = record.heard.into_iter().chain(record.kept.filter(is_news));
        let mut fresh = reports.filter(|(_, at)| !is_known_gone && self.now < at + LONGEST_SILENCE);
        fresh.any(|(state, _)| match self.valves[valve].model.position_field {
            Some(_) => state.position > 0.0,
            None => state.setpoint > state.reading,
        })
    }
}
