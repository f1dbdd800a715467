//! Telling each room what its equipment does for it, and what holds the rest back.

use hearth_config::Direction;

use super::{Changes, HvacStatus, circuit::Circuit, switchboard::Switchboard};

impl Circuit {
    pub fn report(&mut self, board: &Switchboard, changes: &mut Changes) {
        self.track(board);
        let stage = self
            .equipment
            .stage_relays()
            .find(|it| board.is_running(it));
        let running = stage.map(|stage| self.way_of(stage));
        let stages = self
            .equipment
            .stage_relays()
            .filter(|it| board.is_running(it))
            .count();
        let fan = self.equipment.fan.iter().any(|fan| board.is_running(fan));
        let (stop, start) = (self.stop_hold.as_ref(), self.start_hold.as_ref());

        for (id, zone) in &mut self.zones.rooms {
            let is_open = zone.is_open(board);
            let running = running.filter(|_| is_open);
            let is_as_ordered = running == self.direction.filter(|_| zone.served);
            let is_served = self.order.run.iter().any(|run| run.rooms.contains(id));
            let valve = zone.hold.as_ref();
            let hold = match (is_served, is_as_ordered) {
                (false, true) => valve,
                (false, false) => stop.or(valve),
                // One stage must stop before the next may take over.
                (true, true) if running.is_some() => start.and(stop),
                (true, _) => valve.or(stop).or(start),
            };
            let before = &zone.status;
            let heat_stops = before.running == Some(Direction::Heat) && running != before.running;
            let status = HvacStatus {
                is_served,
                running,
                stages: running.map_or(0, |_| stages),
                equipment_way: self.order.run.as_ref().map(|run| run.direction),
                fan: fan && is_open,
                heat_stopped_at: heat_stops.then_some(board.now).or(before.heat_stopped_at),
                hold: hold.cloned(),
                ..before.clone()
            };
            if std::mem::replace(&mut zone.status, status) != zone.status {
                changes.rooms.insert(id.clone());
            }
        }

        let last = self.ways_to_remember();
        changes.memory |= std::mem::replace(&mut self.remembered, last) != last;
    }
}
