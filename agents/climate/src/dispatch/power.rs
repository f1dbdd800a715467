//! The power that a circuit asks of the [scheduler](super::scheduler).

use hearth_guard::{Relay, RelayId};

use super::{
    circuit::Circuit,
    health::{Health, health_of},
    relays::{RelayBank, agent_time, to_guard},
    scheduler::{PowerRequest, StageRequest},
};

/// Whether a stage may go on drawing power after its "off". One that has only yet to confirm does
/// not count, or a smaller stage could take the turn of a larger one at every stop.
fn may_keep_drawing(relay: &Relay) -> bool {
    let is_stopping = relay.link.has_been_sent && !relay.is_left_on;
    relay.may_be_on() && !relay.is_on() && !is_stopping
}

impl Circuit {
    pub fn power_request(&self, bank: &RelayBank) -> PowerRequest {
        let (spec, stages) = (self.view(bank).spec, self.stage_requests(bank));
        let may_be_on = |relay| bank.guard.relay(relay).may_be_on();
        let is_requested = |relay| stages.iter().any(|it| it.relay == *bank.name(relay));
        let stuck = spec.stages.iter().map(|it| it.relay);
        let stuck = stuck.filter(|&it| may_keep_drawing(bank.guard.relay(it)) && !is_requested(it));
        let direction = self.direction.map(to_guard);
        let reversing = (spec.reversing).filter(|&(it, on)| direction == Some(on) || may_be_on(it));
        let valves = spec.valves();
        let valves = valves.filter(|&(zone, it)| self.zones[zone].is_served || may_be_on(it));
        let fixed = stuck
            .chain(reversing.map(|(it, _)| it))
            .chain(self.ordered_supports(bank))
            .chain(valves.map(|(_, it)| it));
        let base_load = fixed.map(|it| bank.guard.relay(it).spec.watts).sum();
        PowerRequest { base_load, stages }
    }

    /// Of the wanted stages that run, or lack only the power to.
    fn stage_requests(&self, bank: &RelayBank) -> Vec<StageRequest> {
        let (Some(direction), Some(run)) = (self.direction, &self.order.run) else {
            return Vec::new();
        };
        let (view, watts) = (self.view(bank), |relay| bank.guard.relay(relay).spec.watts);
        let request = |&relay: &RelayId| {
            let (stage, name) = (self.stage(relay, bank)?, bank.name(relay));
            let running = bank.guard.relay(relay).run();
            let supports = view.supports(stage);
            let supports = supports
                .filter(|&it| watts(it) > 0 && !self.ordered_supports(bank).any(|own| own == it));
            let request = StageRequest {
                relay: name.clone(),
                watts: watts(relay),
                supports: supports
                    .map(|it| (bank.name(it).clone(), watts(it)))
                    .collect(),
                rank: (
                    health_of(name, direction, view, bank) != Health::Failed,
                    run.rank,
                ),
                running: running.map(|(since, free_at)| (agent_time(since), agent_time(free_at))),
            };
            let draws = request.watts > 0 || !request.supports.is_empty();
            (draws && (running.is_some() || self.may_start(stage, direction, bank).is_ok()))
                .then_some(request)
        };
        self.eligible(bank).iter().filter_map(request).collect()
    }
}
