//! The burner's flow path, and the flow temperature that it is asked for.

use super::{Excuse, LONGEST_SILENCE, refuse};
use crate::simulation::{
    SECOND,
    checker::Checked,
    valves::{
        Fault, World,
        boiler::{LEASE, NO_HEAT},
    },
};

impl World {
    /// Hearth sends a control setpoint.
    pub(in crate::simulation::valves) fn note_flow(&mut self, flow: f64, arrives: bool) -> Checked {
        if self.boiler.setpoint.is_none_or(|it| it.0 != flow) {
            self.say(format!("> flow {flow}"));
        }
        self.checker.renewed_at = (arrives && flow > NO_HEAT).then_some(self.now);
        // Under 8 the gateway never drops it, and at 0 the wall thermostat takes over.
        let is_in_range = (8.0..=self.plan.max_flow as f64).contains(&flow);
        refuse(!is_in_range, || format!("max_flow: {flow} is asked for"))
    }

    pub(super) fn check_burner(&mut self) -> Checked {
        let is_firing = self.boiler.asked(self.now).is_some();
        let was_firing = std::mem::replace(&mut self.checker.was_firing, is_firing);
        self.coverage.switchings += u64::from(is_firing != was_firing);

        let is_cut_off = !self.is_carrying() || self.has(Fault::GatewayOffline, 0);
        self.checker.renewed_at.take_if(|_| is_cut_off);
        let has_lapsed = self
            .checker
            .renewed_at
            .is_some_and(|at| self.now > at + LEASE);
        refuse(has_lapsed, || {
            "lapse: the control setpoint was not renewed".into()
        })?;

        let needs_path = is_firing && !self.plan.has_bypass;
        let seems_open = (0..self.valves.len()).any(|it| self.seems_open(it));
        let is_dry = needs_path && !self.valves.iter().any(|it| it.is_open());
        self.excuse(Excuse::ValveShutUnseen, is_dry && seems_open);
        // A gateway that cannot be told to stop runs out its lease.
        let span = if is_cut_off { LEASE } else { 10 * SECOND };
        let is_broken = self.lasts(("flow path", 0), needs_path && !seems_open, span);
        refuse(is_broken, || {
            let truth = if is_dry { "none is" } else { "one is" };
            format!("flow path: the burner runs with no valve known to be open, and {truth}")
        })
    }

    /// By all that has reached Hearth.
    fn seems_open(&self, valve: usize) -> bool {
        let is_gone = self.has(Fault::ValveOffline, valve) || self.has(Fault::BridgeDown, 0);
        let is_known_gone = !self.network.has_session || (is_gone && self.is_carrying());
        let heard = self.checker.valves[valve].heard.filter(|_| !is_known_gone);
        let fresh = heard.filter(|(_, at)| self.now < at + LONGEST_SILENCE);
        fresh.is_some_and(|(state, _)| match self.valves[valve].model.position_field {
            Some(_) => state.position > 0.0,
            None => state.setpoint > state.reading,
        })
    }
}
