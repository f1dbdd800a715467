//! A thermostat's state, as reports on the relay that stands for it.

use hearth_config::Id;
use hearth_guard::Report;

use super::Dispatch;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ValveState {
    pub is_open: bool,
    /// It has taken a setting that does not call.
    pub has_stopped: bool,
    pub is_stuck_open: bool,
}

impl Dispatch {
    /// The guard hears only what it does not know. A valve that shuts while it is to call has not
    /// dropped out, and one that is slow to shut is not yet stuck.
    pub fn hear_valve(&mut self, name: &Id, valve: ValveState) {
        let Some(id) = self.bank.id(name) else { return };
        let (relay, is_sure) = (self.bank.guard.relay(id), self.bank.is_surely_on(id));
        let is_heard = relay.is_reachable() && relay.reports_state();
        let report = match relay.is_on() {
            true if valve.is_open => (is_heard && !is_sure).then_some(Report::State(true)),
            true => (relay.reports_state() && is_sure).then_some(Report::Idle),
            false if !is_heard => None,
            false if valve.is_stuck_open => (relay.feedback.reported != Some(true)
                || !relay.may_be_on())
            .then_some(Report::State(true)),
            false => (valve.has_stopped && relay.surely_off_since().is_none())
                .then_some(Report::State(false)),
        };
        if let Some(report) = report {
            self.hear(name, report);
        }
    }
}
