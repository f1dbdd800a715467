//! Whether a request may be carried out.

use std::time::Duration;

use crate::{CircuitView, Direction, Guard, Hold, RelayId, Request, Time};
use crate::{command::require, relay::Input, topology::Role};

impl Guard {
    /// Switches the relay if every rule allows it. A relay that is in that state already is left alone.
    pub fn request(&mut self, relay: RelayId, request: Request) -> Result<(), Hold> {
        let on = request == Request::On;
        if self.relay(relay).is_on() != on {
            self.permits(relay, request)?;
            self.step(relay, Input::Switch(on));
        }
        Ok(())
    }

    /// Sets the level that goes with each "on". It switches nothing, and never passes `max_level`.
    pub fn set_level(&mut self, relay: RelayId, level: u8) {
        self.step(relay, Input::Level(level));
    }

    fn permits(&self, relay: RelayId, request: Request) -> Result<(), Hold> {
        let role = self.roles[relay.0].filter(|_| !self.is_shut_down);
        let (circuit, role) = role.ok_or(Hold::OutOfUse)?;
        let circuit = self.circuit(circuit);
        if request == Request::On {
            circuit.permits_start(relay, role)?;
            self.may_switch_on(relay)?;
            // A stage that is stuck on gets its fan and pump, and other stages are cut for them.
            let is_urgent = matches!(role, Role::Fan | Role::Pump) && circuit.needs(relay);
            return require(is_urgent || self.has_power_for([relay]), Hold::Power);
        }
        circuit.permits_stop(relay, role)?;
        let is_safety_stop = request == Request::Cut && circuit.has_cause_to_cut(relay, role);
        let until = self.relay(relay).run().map_or(self.now, |(_, end)| end);
        let may_stop = is_safety_stop || self.has_passed(until);
        require(may_stop, Hold::MinimumRun(relay, until))
    }

    /// Whether the relay is on, or is within reach and has rested.
    pub(crate) fn may_switch_on(&self, id: RelayId) -> Result<(), Hold> {
        let (relay, until) = (self.relay(id), self.relay(id).rested_at());
        if !relay.is_on() {
            require(!relay.lacks_broker(), Hold::NoBroker(id))?;
            require(relay.is_reachable(), Hold::Unreachable(id))?;
            require(self.has_passed(until), Hold::Resting(id, until))?;
        }
        Ok(())
    }

    /// Whether these could all be on, beside whatever may be on now.
    pub fn has_power_for(&self, relays: impl IntoIterator<Item = RelayId>) -> bool {
        let relays = relays.into_iter().map(|it| self.relay(it));
        let loads = relays.filter(|it| !it.is_on() && it.spec.watts > 0);
        let more = (loads.map(|it| it.spec.watts - it.draw())).reduce(u64::saturating_add);
        more.is_none_or(|more| self.watts + more <= self.power_limit.unwrap_or(u64::MAX))
    }

    pub fn is_overloaded(&self) -> bool {
        self.power_limit.is_some_and(|limit| self.watts > limit)
    }

    pub(crate) fn has_been_on(&self, relay: RelayId, span: Duration) -> Result<(), Hold> {
        self.has_held(relay, self.relay(relay).surely_on_since(self.now), span)
    }

    /// A relay that is only presumed off will not do: a reversing valve may still be set for cooling.
    pub(crate) fn has_been_off(&self, relay: RelayId, span: Duration) -> Result<(), Hold> {
        let is_presumed = self.relay(relay).is_presumed_off();
        require(!is_presumed, Hold::Unreachable(relay))?;
        self.has_held(relay, self.relay(relay).surely_off_since(), span)
    }

    fn has_held(&self, valve: RelayId, since: Option<Time>, span: Duration) -> Result<(), Hold> {
        let until = since.ok_or(Hold::Unconfirmed(valve))? + span;
        require(self.has_passed(until), Hold::Moving(valve, until))
    }
}

impl CircuitView<'_> {
    fn permits_start(self, relay: RelayId, role: Role) -> Result<(), Hold> {
        match role {
            Role::Stage(_) => {
                let stage = self.stage(relay).ok_or(Hold::OutOfUse)?;
                self.may_start(stage, self.direction_of(stage))?;
                self.is_supported(stage)
            }
            Role::Fan | Role::Pump => require(self.has_flow(), Hold::NoFlowPath),
            Role::Reversing(_) => require(self.compressors_are_still(), Hold::Needed),
            // What is stuck on must have a flow path.
            Role::Valve(_) if self.has_stuck_load() && !self.has_flow() => Ok(()),
            Role::Valve(it) => require(!self.is_barred(it, self.active_direction()), Hold::Barred),
        }
    }

    fn permits_stop(self, relay: RelayId, role: Role) -> Result<(), Hold> {
        let is_needed = match role {
            Role::Stage(_) => false,
            Role::Fan | Role::Pump => self.has_flow() && self.needs(relay),
            Role::Reversing(_) => !self.compressors_are_still(),
            Role::Valve(_) => self.is_last_flow_path(relay),
        };
        require(!is_needed, Hold::Needed)
    }

    fn is_last_flow_path(self, valve: RelayId) -> bool {
        let is_opening = |(_, other)| other != valve && self.guard.relay(other).is_on();
        self.needs_flow()
            && !self.zones().any(|zone| self.passes(zone, Some(valve)))
            && (self.has_flow() || (self.has_stuck_load() && !self.spec.valves().any(is_opening)))
    }

    fn has_cause_to_cut(self, relay: RelayId, role: Role) -> bool {
        match role {
            Role::Stage(_) if self.guard.is_overloaded() => true,
            Role::Stage(_) => self.stage(relay).is_some_and(|it| !self.is_safe(it)),
            Role::Fan | Role::Pump => !self.has_flow(),
            Role::Reversing(_) => false,
            Role::Valve(zone) => Direction::BOTH.map(|it| self.veto(zone, it)) != [None; 2],
        }
    }
}
