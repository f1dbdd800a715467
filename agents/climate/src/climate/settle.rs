//! Runs room agents, plant agents and dispatch in turn, until nothing changes any more.

use std::collections::BTreeSet;

use hearth_config::{Control, Id, Room};

use super::{
    Climate, ContactNews, Outcome, Timer,
    adaptive::{flex, forecast, horizon},
};
use crate::{
    Owner, Sensed,
    call::Hvac,
    dispatch::Outdoors,
    room::Perception,
    thermometer::{Evidence, Thermometer},
    thermostat::ThermostatFault,
    user_settings::{Programme, UserSettings},
};

/// Agents run again after dispatch acts. Four rounds always suffice; this only stops a bug.
const MOST_ROUNDS: usize = 16;

impl Climate {
    pub(super) fn settle(&mut self) {
        let mut affected = BTreeSet::new();
        let mut must_save = self.deliberate(&mut affected);
        self.dispatch.serve_due();
        must_save |= self.deliberate(&mut affected);

        let commands = self.dispatch.take_commands();
        for command in &commands {
            if let Some(room) = self.approve_thermostat(command) {
                affected.insert(room);
            }
            self.approve_flow(command);
        }
        let mut news = Vec::new();
        for index in affected {
            self.steer_thermostats(index);
            self.update_view(index, &mut news);
        }
        for command in commands {
            let owner = self.dispatch.user_of(&command.id);
            let reason = match &owner {
                _ if self.stopped => Some(super::STOPPED.into()),
                Some(Owner::Room(room)) => self.view(room.as_str()).map(|view| view.reason.clone()),
                Some(Owner::Plant(plant)) => self.cause_in_plant(plant),
                None => None,
            };
            let reason = reason.unwrap_or_else(|| "no room uses it".into());
            self.outcomes.push_back(Outcome::Relay {
                command,
                owner,
                reason,
            });
        }
        self.save_if(must_save);
        self.outcomes.extend(news);
    }

    /// Runs rounds until no agent is unsettled. Returns whether the memory must be saved.
    fn deliberate(&mut self, affected: &mut BTreeSet<usize>) -> bool {
        let mut must_save = false;
        for _ in 0..MOST_ROUNDS {
            while let Some(index) = self.unsettled.pop_first() {
                affected.insert(index);
                must_save |= self.note_cold(index);
                must_save |= self.run_room(index).unwrap_or_default();
            }
            while let Some(plant) = self.unsettled_plants.pop_first() {
                self.run_plant(&plant);
            }
            let changes = self.dispatch.settle();
            must_save |= changes.memory || std::mem::take(&mut self.last_used.must_save);
            changes.rooms.iter().for_each(|room| self.unsettle(room));
            self.unsettled_plants.extend(changes.plants);
            if self.unsettled.is_empty() && self.unsettled_plants.is_empty() {
                break;
            }
        }
        must_save
    }

    /// Runs a room's agent, and passes on its output. Returns whether there is something to save.
    fn run_room(&mut self, index: usize) -> Option<bool> {
        let expired = self.refresh_setpoint(index)?;
        if self.stopped {
            return Some(expired);
        }
        let must_save = self.feed_tank(index).unwrap_or_default() || expired;
        let has_open_thermostat = self.report_thermostats(index)?;
        let (id, room) = self.house.rooms.get_index(index)?;
        let has_relay_fault = self.has_fault(id) || self.boiler_faults(room).next().is_some();
        let indoors = self.indoors(room);
        let outdoors = self.outdoors_for(id, room, indoors);
        let for_limits = |id: &Id| {
            self.thermometers
                .get(id)
                .map_or(Evidence::LOST, Thermometer::evidence)
        };
        let end_of_wait = self.end_of_wait(id, room);
        let for_lockouts = Outdoors {
            measured: self.measured_outdoors().known(),
            forecast: self.stand_in(),
        };
        self.dispatch.observe(id, indoors, for_lockouts, for_limits);
        let is_outdoors_forecast = self.is_outdoors_forecast();
        let bound_due = self
            .dispatch
            .bound_blind_heat(id, indoors.known().is_some());

        let state = self.rooms.get_mut(id)?;
        let is_open = |id: &&Id| self.contacts.get(*id) == Some(&ContactNews::Open);
        let perception = Perception {
            indoors,
            is_overdue: end_of_wait.is_some_and(|end| end <= self.now),
            outdoors,
            is_outdoors_forecast,
            open_window: room.windows.iter().find(is_open),
            setpoint: state.setpoint.as_ref()?,
            hvac: (self
                .dispatch
                .heater_status(id)
                .filter(|_| state.agent.uses_heater()))
            .or(self.dispatch.status(id))?,
            has_relay_fault,
            has_open_thermostat,
            hour: self.clock.hour_in_utc(self.now),
        };
        let next = state.agent.decide(self.now, perception);
        let next = next
            .into_iter()
            .chain(bound_due)
            .chain(end_of_wait.filter(|end| *end > self.now));
        self.timers.set(Timer::Room(id.clone()), next.min());

        let agent = &mut state.agent.agent;
        self.dispatch
            .order(Owner::Room(id.clone()), &agent.skill::<Hvac>()?.order);
        for message in agent.outgoing() {
            if let Some(id) = &room.plant
                && let Some(plant) = self.plants.get_mut(id)
            {
                plant.agent.deliver(message);
                self.unsettled_plants.insert(id.clone());
            }
        }
        Some(must_save)
    }

    fn run_plant(&mut self, id: &Id) -> Option<()> {
        let plant = self.plants.get_mut(id).filter(|_| !self.stopped)?;
        let next = plant.decide(
            self.now,
            &self.clock,
            &mut self.last_used,
            &mut self.dispatch,
        );
        self.timers.set(Timer::Plant(id.clone()), next);
        for message in plant.agent.outgoing() {
            if let Some(name) = message.recipient()
                && let Some(room) = self.rooms.get_mut(name)
            {
                self.unsettled.extend(self.house.rooms.get_index_of(name));
                room.agent.agent.deliver(message);
            }
        }
        Some(())
    }

    /// Recomputes a stale setpoint. Returns whether a user setting expired.
    fn refresh_setpoint(&mut self, index: usize) -> Option<bool> {
        let (id, room) = self.house.rooms.get_index(index)?;
        let wall = self.wall_now();
        let state = self.rooms.get_mut(id)?;
        if state.setpoint.is_some() {
            return Some(false);
        }
        let programme = Programme::of(room, &self.house);
        let mut none = UserSettings::default();
        let settings = self.settings.get_mut(id).unwrap_or(&mut none);
        let expired = settings.expire(wall);
        state.setpoint = Some(settings.setpoint(programme, wall));
        let outlook = settings.outlook(programme, wall);
        state.has_new_outlook |= std::mem::replace(&mut state.outlook, outlook) != state.outlook;
        state.agent.replan_tank();
        if room.control == Control::Adaptive || self.house.tanks.contains_key(id) {
            state.agent.horizon = horizon(settings, programme, &self.clock, self.now);
        }
        if room.control == Control::Adaptive {
            let flex = flex(
                id,
                &self.house,
                &state.outlook,
                &self.prices,
                &self.clock,
                self.now,
            );
            state
                .agent
                .look_ahead(forecast(&self.forecast, &self.clock, self.now), flex);
        }
        let change = settings
            .next_change(programme, wall)
            .map(|change| self.clock.when(change, self.now));
        self.timers.set(Timer::Setpoint(id.clone()), change);
        Some(expired)
    }

    pub(super) fn sensed(&self, sensor: &Id) -> Sensed {
        self.thermometers
            .get(sensor)
            .map_or(Sensed::Lost, Thermometer::sensed)
    }

    pub(super) fn thermometers_of(&self, room: &Room) -> impl Iterator<Item = &Thermometer> {
        (room.sensors.iter()).filter_map(|id| self.thermometers.get(id))
    }

    pub(super) fn indoors(&self, room: &Room) -> Sensed {
        let sensed = self.heeded_sensors(room).map(|id| self.sensed(id));
        Sensed::combine(room.combine, sensed)
    }

    /// A thermostat that has stopped answering leaves an old reading, which any other outranks.
    pub(super) fn heeded_sensors<'a>(
        &'a self,
        room: &'a Room,
    ) -> impl Iterator<Item = &'a Id> + Clone {
        let is_silent = |id: &Id| {
            let thermostat = self.thermostats_by_sensor.get(id);
            let fault = thermostat.and_then(|it| self.thermostats.get(it)?.fault(self.now));
            fault == Some(ThermostatFault::Unanswered)
        };
        let is_live = |id| !is_silent(id) && self.sensed(id).known().is_some();
        let has_live = room.sensors.iter().any(is_live);
        (room.sensors.iter()).filter(move |id| !(has_live && is_silent(id)))
    }
}
