//! What the guard does unasked. It goes through [`Guard::request`] too, so enforcement cannot break
//! a rule. A request that is held is made again at its wake-up.

use std::sync::Arc;

use crate::{CircuitId, Guard, Request, guard::Timer};

impl Guard {
    /// Makes every circuit safe, and gives those in which that took a switching.
    pub fn enforce(&mut self) -> Vec<CircuitId> {
        let mut switched = Vec::new();
        while let Some(circuit) = self.next_to_check(&mut switched) {
            let before = self.approved.len();
            self.enforce_in(circuit);
            switched.extend((self.approved.len() > before).then_some(circuit));
        }
        switched
    }

    /// Makes one circuit safe, and ends the interruption of a zone that has lost its temperature.
    pub fn enforce_in(&mut self, id: CircuitId) {
        let callers_wake = self.take_wake();
        self.track(id);
        self.stop_unsafe_stages(id);
        self.keep_valves_safe(id);
        self.keep_fan_and_pump_safe(id);
        let due = self.wake.replace(callers_wake);
        let circuit = &mut self.circuits[id.0];
        (circuit.zones.iter_mut()).for_each(|it| it.is_interrupted = false);
        let before = std::mem::replace(&mut circuit.due, due);
        self.move_timer(Timer::Circuit(id), before, due);
    }

    fn stop_unsafe_stages(&mut self, id: CircuitId) {
        let spec = Arc::clone(&self.circuits[id.0].spec);
        for stage in spec.stages.iter().rev() {
            let is_on = self.relay(stage.relay).is_on();
            if is_on && !self.circuit(id).is_safe(stage) {
                _ = self.request(stage.relay, Request::Cut);
            } else if is_on && self.circuit(id).is_opposed(stage) {
                _ = self.request(stage.relay, Request::Off);
            }
        }
    }

    fn keep_valves_safe(&mut self, id: CircuitId) {
        let spec = Arc::clone(&self.circuits[id.0].spec);
        let direction = self.circuit(id).active_direction();
        for (zone, valve) in spec.valves() {
            if self.circuit(id).is_barred(zone, direction) {
                _ = self.request(valve, Request::Cut);
            }
        }
        let circuit = self.circuit(id);
        let is_opening = spec.valves().any(|(_, it)| self.relay(it).is_on());
        if circuit.has_stuck_load() && !circuit.has_flow() && !is_opening {
            let mut choices = Vec::from_iter(spec.valves());
            choices.sort_by_key(|(zone, _)| circuit.is_barred(*zone, direction));
            _ = (choices.iter()).find(|(_, valve)| self.request(*valve, Request::On).is_ok());
        }
    }

    fn keep_fan_and_pump_safe(&mut self, id: CircuitId) {
        let spec = &self.circuits[id.0].spec;
        for relay in spec.fan.into_iter().chain(spec.pump) {
            if !self.circuit(id).has_flow() {
                _ = self.request(relay, Request::Cut);
            } else if self.circuit(id).needs(relay) {
                _ = self.request(relay, Request::On);
            }
        }
    }

    /// A circuit that has changed. With none left, cuts one stage if the power limit is passed.
    fn next_to_check(&mut self, switched: &mut Vec<CircuitId>) -> Option<CircuitId> {
        if !self.unchecked.is_empty() || !self.is_overloaded() {
            return self.unchecked.pop_first();
        }
        let stages = self.circuits.iter().flat_map(|it| &it.spec.stages);
        let mut stages = stages.map(|it| it.relay);
        let relay = stages.rfind(|&it| self.relay(it).is_on() && self.relay(it).draw() > 0)?;
        self.request(relay, Request::Cut).ok()?;
        switched.extend(self.circuit_of(relay));
        self.circuit_of(relay)
    }
}
