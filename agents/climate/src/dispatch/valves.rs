//! Which of a circuit's valves to open. The guard keeps some flow path; this chooses which.

use hearth_guard::{Direction, RelayId, Request};

use super::{
    Hold,
    circuit::Circuit,
    relays::{RelayBank, to_guard},
};

impl Circuit {
    pub fn valve(&self, zone: usize, bank: &RelayBank) -> Option<RelayId> {
        self.view(bank).spec.zones[zone].valve
    }

    pub fn is_open(&self, zone: usize, bank: &RelayBank) -> bool {
        (self.valve(zone, bank)).is_none_or(|it| bank.guard.relay(it).is_running())
    }

    /// Whether the heat would be going to a room that asked for it, now or within `valve_time`.
    pub fn serves_a_zone(&self, bank: &RelayBank) -> bool {
        let opens = |valve| {
            bank.guard
                .relay(valve)
                .surely_on_since(bank.guard.now())
                .is_some()
        };
        self.served()
            .any(|zone| self.valve(zone, bank).is_none_or(opens))
    }

    /// What the first room that is served waits for.
    pub fn awaited_valve(&self, bank: &RelayBank) -> Option<Hold> {
        let travel = |zone| {
            self.view(bank)
                .is_zone_open(zone)
                .err()
                .map(|it| bank.named(it))
        };
        (self.served()).find_map(|zone| self.zones[zone].hold.clone().or_else(|| travel(zone)))
    }

    pub fn move_valves(&mut self, bank: &mut RelayBank) {
        let view = self.view(bank);
        // A room that is served in one direction may be at its limit for the one that has yet to stop.
        let direction = view.active_direction().or(self.direction.map(to_guard));
        let is_called = self.served().next().is_some();
        let is_wanted = |zone: usize| {
            let is_exercised = (self.valve(zone, bank))
                .is_some_and(|it| self.order.exercise.contains(bank.name(it)));
            let rests_open =
                self.idle_open || is_exercised || self.order.fans.contains(&self.zones[zone].room);
            (self.zones[zone].is_served || (!is_called && rests_open))
                && !view.is_barred(zone, direction)
        };
        let wanted = Vec::from_iter((0..self.zones.len()).map(is_wanted));
        let bypass = self.bypass(&wanted, direction, bank);
        for (zone, is_wanted) in wanted.into_iter().enumerate() {
            let Some(valve) = self.valve(zone, bank) else {
                continue;
            };
            let request = if is_wanted || bypass == Some(zone) {
                Request::On
            } else if self.view(bank).is_barred(zone, direction) {
                Request::Cut
            } else {
                Request::Off
            };
            let keeps_flow = (!is_wanted && bypass == Some(zone)).then_some(Hold::KeepsFlow);
            self.zones[zone].hold = bank.request(valve, request).err().or(keeps_flow);
        }
    }

    /// The zone whose valve is to be the flow path, although its room has had enough.
    fn bypass(
        &self,
        wanted: &[bool],
        direction: Option<Direction>,
        bank: &RelayBank,
    ) -> Option<usize> {
        let view = self.view(bank);
        let passes = |zone| view.is_zone_open(zone).is_ok();
        let is_path =
            |zone: usize| (wanted[zone] || self.valve(zone, bank).is_none()) && passes(zone);
        if !view.needs_flow() || (0..wanted.len()).any(is_path) {
            return None;
        }
        let choices = (0..wanted.len()).filter(|&zone| view.has_stuck_load() || passes(zone));
        choices.min_by_key(|&zone| {
            (
                !passes(zone),
                view.is_barred(zone, direction),
                !self.is_open(zone, bank),
            )
        })
    }

    fn served(&self) -> impl Iterator<Item = usize> {
        (0..self.zones.len()).filter(|&zone| self.zones[zone].is_served)
    }
}
