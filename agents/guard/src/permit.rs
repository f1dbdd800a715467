//! Whether a request may be carried out.

use std::time::Duration;

use crate::{
    CircuitView, Direction, Guard, Hold, RelayId, Request, Time, relay::Input, topology::Role,
};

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

    fn permits(&self, relay: RelayId, request: Request) -> Result<(), Hold> {
        let role = self.roles[relay.0].filter(|_| !self.is_shut_down);
        let (circuit, role) = role.ok_or(Hold::OutOfUse)?;
        let circuit = self.circuit(circuit);
        if request == Request::On {
            circuit.permits_start(relay, role)?;
            self.may_switch_on(relay)?;
            return self.has_power_for([relay]).then_some(()).ok_or(Hold::Power);
        }
        circuit.permits_stop(relay, role)?;
        if request == Request::Cut && circuit.has_cause_to_cut(relay, role) {
            return Ok(());
        }
        match self.relay(relay).run() {
            Some((_, until)) if !self.has_passed(until) => Err(Hold::MinimumRun { relay, until }),
            _ => Ok(()),
        }
    }

    /// Whether the relay is on, or is within reach and has rested.
    pub(crate) fn may_switch_on(&self, relay: RelayId) -> Result<(), Hold> {
        let state = self.relay(relay);
        let until = state.rested_at();
        if state.is_on() {
            Ok(())
        } else if state.lacks_broker() {
            Err(Hold::NoBroker(relay))
        } else if !state.is_reachable() {
            Err(Hold::Unreachable(relay))
        } else {
            self.has_passed(until)
                .then_some(())
                .ok_or(Hold::Resting { relay, until })
        }
    }

    /// Whether these could all be on, beside whatever may be on now.
    pub fn has_power_for(&self, relays: impl IntoIterator<Item = RelayId>) -> bool {
        let relays = relays.into_iter().map(|it| self.relay(it));
        let more: u64 = relays.map(|it| it.watts() - it.draw()).sum();
        more == 0
            || self
                .power_limit
                .is_none_or(|limit| self.watts + more <= limit)
    }

    pub fn is_overloaded(&self) -> bool {
        self.power_limit.is_some_and(|limit| self.watts > limit)
    }

    pub(crate) fn has_been_on(&self, relay: RelayId, span: Duration) -> Result<(), Hold> {
        self.has_held(relay, self.relay(relay).surely_on_since(self.now), span)
    }

    /// A relay that is only presumed off will not do: a reversing valve may still be set for cooling.
    pub(crate) fn has_been_off(&self, relay: RelayId, span: Duration) -> Result<(), Hold> {
        if self.relay(relay).is_presumed_off() {
            return Err(Hold::Unreachable(relay));
        }
        self.has_held(relay, self.relay(relay).surely_off_since(), span)
    }

    fn has_held(&self, valve: RelayId, since: Option<Time>, span: Duration) -> Result<(), Hold> {
        let until = since.ok_or(Hold::Unconfirmed(valve))? + span;
        self.has_passed(until)
            .then_some(())
            .ok_or(Hold::Moving { valve, until })
    }
}

impl CircuitView<'_> {
    fn permits_start(self, relay: RelayId, role: Role) -> Result<(), Hold> {
        let (is_permitted, hold) = match role {
            Role::Stage(_) => {
                let stage = self.spec().stages.iter().find(|it| it.relay == relay);
                let stage = stage.ok_or(Hold::OutOfUse)?;
                self.may_start(stage, self.direction_of(stage))?;
                let mut supports = self.supports(stage);
                return supports.try_for_each(|it| self.guard.has_been_on(it, Duration::ZERO));
            }
            Role::Fan | Role::Pump => (self.has_flow(), Hold::NoFlowPath),
            Role::Reversing(_) => (self.compressors_are_still(), Hold::Needed),
            // The heat of a stage that is stuck on must go somewhere.
            Role::Valve(zone) => {
                let is_free = !self.is_barred(zone, self.active_direction());
                (
                    is_free || (self.has_stuck_stage() && !self.has_flow()),
                    Hold::Barred,
                )
            }
        };
        is_permitted.then_some(()).ok_or(hold)
    }

    fn permits_stop(self, relay: RelayId, role: Role) -> Result<(), Hold> {
        let is_needed = match role {
            Role::Stage(_) => false,
            Role::Fan | Role::Pump => self.has_flow() && self.needs(relay),
            Role::Reversing(_) => !self.compressors_are_still(),
            Role::Valve(zone) => self.is_last_flow_path(zone),
        };
        (!is_needed).then_some(()).ok_or(Hold::Needed)
    }

    fn is_last_flow_path(self, zone: usize) -> bool {
        let others = || self.zones().filter(|&other| other != zone);
        let is_opening = |other: usize| {
            let valve = self.spec().zones[other].valve;
            valve.is_some_and(|it| self.guard.relay(it).is_on())
        };
        self.needs_flow()
            && !others().any(|other| self.passes(other).is_ok())
            && (self.passes(zone).is_ok() || (self.has_stuck_stage() && !others().any(is_opening)))
    }

    fn has_cause_to_cut(self, relay: RelayId, role: Role) -> bool {
        match role {
            Role::Stage(_) => {
                let mut stages = self.spec().stages.iter();
                self.guard.is_overloaded()
                    || stages.any(|it| it.relay == relay && !self.is_safe(it))
            }
            Role::Fan | Role::Pump => !self.has_flow(),
            Role::Reversing(_) => false,
            Role::Valve(zone) => {
                (Direction::BOTH.into_iter()).any(|it| self.veto(zone, it).is_some())
            }
        }
    }
}
