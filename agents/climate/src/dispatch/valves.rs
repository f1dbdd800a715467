//! Which of a circuit's valves to open. The guard keeps some flow path; this chooses which.

use hearth_guard::{Direction, RelayId, Request};

use super::{
    Hold,
    circuit::Circuit,
    relays::{RelayBank, to_guard},
};

impl Circuit {
    pub fn valves<'a>(&self, zone: usize, bank: &'a RelayBank) -> &'a [RelayId] {
        &self.view(bank).spec.zones[zone].valves
    }

    pub fn is_open(&self, zone: usize, bank: &RelayBank) -> bool {
        let valves = self.valves(zone, bank);
        valves.is_empty() || valves.iter().any(|&it| bank.is_running(it))
    }

    /// Whether heat would reach the zone, now or within `valve_time`.
    pub fn opens(&self, zone: usize, bank: &RelayBank) -> bool {
        let valves = self.valves(zone, bank);
        valves.is_empty() || valves.iter().any(|&it| bank.is_surely_on(it))
    }

    /// Whether the heat would be going to a room that asked for it.
    pub fn serves_a_zone(&self, bank: &RelayBank) -> bool {
        self.served().any(|zone| self.opens(zone, bank))
    }

    /// What the first room that is served waits for.
    pub fn awaited_valve(&self, bank: &RelayBank) -> Option<Hold> {
        (self.served()).find_map(|it| {
            self.zones[it]
                .hold
                .clone()
                .or_else(|| self.travel(it, bank))
        })
    }

    /// Why none of the zone's valves is open yet, if none is.
    fn travel(&self, zone: usize, bank: &RelayBank) -> Option<Hold> {
        let view = self.view(bank);
        let holds = (self.valves(zone, bank).iter()).map(|&it| view.is_valve_open(it).err());
        let holds: Vec<_> = holds.collect::<Option<_>>()?;
        let holds = holds.into_iter().map(|it| bank.named(it));
        holds.min_by_key(|it| (it.until().is_none(), it.until()))
    }

    pub fn move_valves(&mut self, bank: &mut RelayBank) {
        let view = self.view(bank);
        // A room that is served in one direction may be at its limit for the one that has yet to stop.
        let direction = view.active_direction().or(self.direction.map(to_guard));
        let is_called = self.served().next().is_some();
        let is_wanted = |zone: usize, valve| {
            let rests_open = self.idle_open
                || self.order.exercise.contains(bank.name(valve))
                || self.order.fans.contains(&self.zones[zone].room);
            (self.zones[zone].is_served || (!is_called && rests_open))
                && !view.is_barred(zone, direction)
        };
        let valves = view.spec.valves();
        let valves = Vec::from_iter(valves.map(|(zone, it)| (zone, it, is_wanted(zone, it))));
        let kept = self.kept_open(&valves, direction, bank);
        self.zones.iter_mut().for_each(|it| it.hold = None);
        for (zone, valve, is_wanted) in valves {
            let request = if is_wanted || kept == Some(valve) {
                Request::On
            } else if self.view(bank).is_barred(zone, direction) {
                Request::Cut
            } else {
                Request::Off
            };
            let keeps_flow = (!is_wanted && kept == Some(valve)).then_some(Hold::KeepsFlow);
            let hold = bank.request(valve, request).err().or(keeps_flow);
            self.zones[zone].hold = self.zones[zone].hold.take().or(hold);
        }
    }

    /// The valve that is to be the flow path, although its room has had enough. `valves` has each
    /// valve's zone, and whether the valve is wanted open.
    fn kept_open(
        &self,
        valves: &[(usize, RelayId, bool)],
        direction: Option<Direction>,
        bank: &RelayBank,
    ) -> Option<RelayId> {
        let view = self.view(bank);
        let passes = |valve| view.is_valve_open(valve).is_ok();
        let has_path = || {
            view.spec.has_bypass
                || view.spec.zones.iter().any(|it| it.valves.is_empty())
                || (valves.iter()).any(|&(_, valve, is_wanted)| is_wanted && passes(valve))
        };
        if !view.needs_flow() || has_path() {
            return None;
        }
        let choices = (valves.iter()).filter(|it| view.has_stuck_load() || passes(it.1));
        let best = choices.min_by_key(|&&(zone, valve, _)| {
            (
                !passes(valve),
                view.is_barred(zone, direction),
                !bank.is_running(valve),
            )
        });
        best.map(|it| it.1)
    }

    pub fn served(&self) -> impl Iterator<Item = usize> {
        (0..self.zones.len()).filter(|&zone| self.zones[zone].is_served)
    }
}
