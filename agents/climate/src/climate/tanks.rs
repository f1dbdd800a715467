//! What the house's tanks perceive, beyond what rooms do.

use hearth_config::{Direction, Id, Room, Tank, Temperature};

use super::Climate;
use crate::{HoldKind, Owner, TankView, room::TankPerception};

impl Climate {
    /// `None` unless it is a tank. Up to date at each [`Outcome::Room`](crate::Outcome::Room).
    pub fn tank_view(&self, id: &str) -> Option<&TankView> {
        self.rooms.get(id)?.tank_view.as_ref()
    }

    /// Gives a tank's agent its own beliefs. Returns whether its legionella record must be saved.
    pub(super) fn feed_tank(&mut self, index: usize) -> Option<bool> {
        let (id, room) = self.house.rooms.get_index(index)?;
        let tank = self.house.tanks.get(id)?;
        let (state, wall) = (self.rooms.get(id)?, self.wall_now());
        let (coil, heater) = (self.dispatch.status(id)?, self.dispatch.heater_status(id));
        let hottest = self.hottest_sensor(tank).map(|it| it.1);
        let perception = TankPerception {
            top: self
                .indoors(room)
                .known()
                .map(|top| hottest.unwrap_or(top).max(top)),
            bottom: self.sensed(tank.sensors.last()?).known(),
            target: state.setpoint.as_ref()?.towards(Direction::Heat),
            is_boosted: state
                .outlook
                .holds
                .iter()
                .any(|it| it.kind == HoldKind::Boost),
            returning_since: self
                .settings
                .get(id)
                .and_then(|it| it.returning_since(wall)),
            is_heating: [coil]
                .into_iter()
                .chain(heater)
                .any(|it| it.running.is_some()),
            calls_plant: room.plant.is_some() && coil.is_served,
            plant_has_fault: self.coil_has_fault(id, room, tank),
            prices: &self.prices,
            clock: &self.clock,
        };
        let agent = &mut self.rooms.get_mut(id)?.agent;
        agent.feed_tank(self.now, perception);
        let memory = agent.tank_memory()?;
        let is_new = self
            .tanks
            .get(id)
            .is_none_or(|it| it.legionella != memory.legionella);
        self.tanks.extend(is_new.then(|| (id.clone(), memory)));
        Some(is_new)
    }

    pub(super) fn hottest_sensor<'a>(&self, tank: &'a Tank) -> Option<(&'a Id, Temperature)> {
        let read = |id| Some((id, self.sensed(id).known()?));
        tank.sensors.iter().filter_map(read).max_by_key(|it| it.1)
    }

    fn coil_has_fault(&self, id: &Id, room: &Room, tank: &Tank) -> bool {
        room.plant.clone().is_some_and(|plant| {
            let mut faults = self.dispatch.faults(id).map(|(relay, _)| relay);
            !self
                .dispatch
                .has_sound_stage(&Owner::Plant(plant), Direction::Heat)
                || faults
                    .any(|it| Some(it) == room.valve.as_ref() && Some(it) != tank.heater.as_ref())
                || self.boiler_faults(room).next().is_some()
        })
    }
}
