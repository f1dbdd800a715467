//! Telling each room what its equipment does for it, and what holds the rest back.

use hearth_config::{Direction, PerDirection};

use super::{
    Changes, Hold, HvacStatus,
    circuit::Circuit,
    relays::{RelayBank, agent_time, from_guard, to_guard},
};

impl Circuit {
    pub fn update_status(&mut self, bank: &RelayBank, changes: &mut Changes) {
        let view = self.view(bank);
        let is_running = |relay| bank.is_running(relay);
        let stages = || view.spec.stages.iter().filter(|it| is_running(it.relay));
        let running = stages().next().map(|it| from_guard(view.direction_of(it)));
        let fan = view.spec.fan.is_some_and(is_running);
        let (stop, start) = (self.stop_hold.as_ref(), self.start_hold.as_ref());

        for index in 0..self.zones.len() {
            let is_open = self.is_open(index, bank);
            let awaited = self.awaited_thermostat(index, bank);
            let zone = &mut self.zones[index];
            let running = running.filter(|_| is_open);
            let is_as_ordered = running == self.direction.filter(|_| zone.is_served);
            let is_served = self
                .order
                .run
                .iter()
                .any(|run| run.rooms.contains(&zone.room));
            let valve = zone.hold.as_ref();
            let hold = match (is_served, is_as_ordered) {
                (false, true) => valve,
                (false, false) => stop.or(valve),
                // One stage must stop before the next may take over.
                (true, true) if running.is_some() => start.and(stop),
                (true, _) => valve.or(stop).or(start).or(awaited.as_ref()),
            };
            let before = &zone.status;
            let heat_stops = before.running == Some(Direction::Heat) && running != before.running;
            let status = HvacStatus {
                is_served,
                running,
                stages: running.map_or(0, |_| stages().count()),
                ordered: self.order.run.as_ref().map(|run| run.direction),
                fan: fan && is_open,
                heat_stopped_at: heat_stops
                    .then(|| agent_time(bank.guard.now()))
                    .or(before.heat_stopped_at),
                hold: hold.cloned(),
                ..before.clone()
            };
            if std::mem::replace(&mut zone.status, status) != zone.status {
                changes.rooms.insert(zone.room.clone());
            }
        }
    }

    /// A thermostat that is to call, and is not yet known to.
    fn awaited_thermostat(&self, zone: usize, bank: &RelayBank) -> Option<Hold> {
        let mut relays = self.zones[zone].thermostats.iter();
        let relay = relays.find(|&&it| bank.is_on(it) && !bank.is_running(it))?;
        let relay = bank.name(*relay).clone();
        Some(Hold::Unconfirmed { relay })
    }

    /// Brings one room's vetoes and lockouts up to date, and says whether a veto has changed.
    pub fn update_vetoes(&mut self, index: usize, bank: &RelayBank) -> bool {
        let view = self.view(bank);
        let zone = &mut self.zones[index];
        let barred =
            PerDirection::from_fn(|it| view.veto(index, to_guard(it)).map(|veto| zone.named(veto)));
        zone.status.locked_out =
            PerDirection::from_fn(|it| self.staging.locks_out(&self.equipment, it));
        std::mem::replace(&mut zone.status.barred, barred) != zone.status.barred
    }
}
