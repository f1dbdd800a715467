//! Builds a room's view from its agent, its sensors and dispatch, and reports what changed.

use std::collections::BTreeSet;

use hearth_config::{Direction, Id, Mode, Room};

use super::{Climate, ContactNews, Outcome, Timer, configure::sensors, monitor::Monitor};
use crate::{
    Activity, Alarm, Owner, RoomView, Sensed, plant::rooms_of, room::RoomAgent,
    thermometer::Thermometer, words,
};

impl Climate {
    pub(super) fn update_view(&mut self, index: usize, news: &mut Vec<Outcome>) -> Option<()> {
        let (id, room) = self.house.rooms.get_index(index)?;
        let view = self.build_view(id, room)?;
        let estimate = self.rooms.get(id)?.agent.estimate();
        let monitor = &mut self.rooms.get_mut(id)?.monitor;
        let stored = |it: &Monitor| (it.periods_short(), it.temperature_to_save().is_some());
        let before = stored(monitor);
        // A tank that waits for cheap power is not cold until it is under its minimum.
        let minimum = self.house.tanks.get(id).map(|it| it.minimum);
        monitor.observe(room, &view, minimum, estimate, self.now);
        news.extend((stored(monitor) != before).then_some(Outcome::Remember));
        self.timers
            .set(Timer::Monitor(id.clone()), monitor.deadline(self.now));

        let problems = self.find_problems(id, &view)?;
        let thermostats = self.thermostats_in(id);
        let views = Vec::from_iter(thermostats.map(|(id, it)| (id.clone(), it.view(self.now))));
        let state = self.rooms.get_mut(id)?;
        let is_news = std::mem::replace(&mut state.problems, problems) != state.problems;
        let is_news = std::mem::replace(&mut state.thermostat_views, views)
            != state.thermostat_views
            || is_news;
        let tank_view = state.agent.tank_view(&self.clock);
        let is_news =
            std::mem::replace(&mut state.tank_view, tank_view) != state.tank_view || is_news;
        let is_news = std::mem::take(&mut state.has_new_outlook) || is_news;
        let is_news = state.agent.take_learning_news() || is_news;
        let shown = &mut state.view;
        if is_news || shown.as_ref() != Some(&view) {
            let before = shown.take().map(|view| view.alarms).unwrap_or_default();
            news.extend(
                view.alarms
                    .symmetric_difference(&before)
                    .map(|&alarm| Outcome::Alarm {
                        room: id.clone(),
                        alarm,
                        raised: !before.contains(&alarm),
                    }),
            );
            news.push(Outcome::Room(id.clone()));
            *shown = Some(view);
        }
        Some(())
    }

    fn build_view(&self, id: &Id, room: &Room) -> Option<RoomView> {
        let (state, hvac) = (self.rooms.get(id)?, self.dispatch.status(id)?);
        let (setpoint, heater) = (state.setpoint.clone()?, self.dispatch.heater_status(id));
        let running =
            (hvac.running).filter(|it| *it != Direction::Heat || !self.is_locked_out(room));

        Some(RoomView {
            activity: match (heater.and_then(|it| it.running).or(running), setpoint.mode) {
                (Some(Direction::Heat), _) => Activity::Heating,
                (Some(Direction::Cool), _) => Activity::Cooling,
                (None, _) if hvac.fan => Activity::Fan,
                (None, Mode::Off) => Activity::Off,
                (None, _) => Activity::Idle,
            },
            temperature: self.indoors(room).known(),
            humidity: self.thermometers_of(room).find_map(Thermometer::humidity),
            learned: state.agent.learned(),
            window_open: state.agent.open_window().is_some(),
            alarms: self.alarms(id, room, &state.agent, setpoint.mode),
            reason: self.reason(id, &state.agent),
            setpoint,
        })
    }

    /// The plant's reason, and what holds its stages: that may be why a pump stops during a call.
    pub(super) fn cause_in_plant(&self, id: &Id) -> Option<String> {
        let mut served = rooms_of(id, &self.house)
            .filter_map(|(room, _)| self.dispatch.status(room))
            .filter(|it| it.is_served);
        let hold = served.next().filter(|it| it.stages == 0);
        let hold = hold.filter(|_| served.all(|it| it.stages == 0));
        let mut parts = vec![self.plants.get(id)?.reason(self.words())];
        parts.extend(hold.and_then(|it| Some(self.words().hold(it.hold.as_ref()?))));
        Some(parts.join("; "))
    }

    fn reason(&self, id: &Id, agent: &RoomAgent) -> String {
        if self.stopped {
            return super::STOPPED.into();
        }
        let mut parts = vec![agent.goal(self.words())];
        parts.extend(agent.obstacle(self.words()));
        parts.extend(self.words().flow(&Owner::Room(id.clone())));
        parts.extend(self.all_faults(id));
        words::joined(&parts)
    }

    /// The faults of the room's relays and thermostats, in words.
    pub(super) fn faults(&self, room: &Id) -> impl Iterator<Item = String> {
        let words = self.words();
        let relays = (self.dispatch.faults(room)).map(move |(id, it)| words.fault(id, it));
        relays.chain(
            (self.thermostat_faults(room)).map(move |(id, it)| words.thermostat_fault(id, it)),
        )
    }

    /// With those of its boilers, which are problems of their own.
    pub(super) fn all_faults(&self, id: &Id) -> impl Iterator<Item = String> {
        let boilers = self
            .house
            .rooms
            .get(id)
            .into_iter()
            .flat_map(|it| self.boiler_faults(it));
        (self.faults(id)).chain(boilers.map(|(id, it)| self.words().boiler_fault(id, &it)))
    }

    pub(super) fn has_fault(&self, room: &Id) -> bool {
        self.dispatch.faults(room).next().is_some() || self.thermostat_faults(room).next().is_some()
    }

    fn alarms(&self, id: &Id, room: &Room, agent: &RoomAgent, mode: Mode) -> BTreeSet<Alarm> {
        let has_no_sensor = self.indoors(room) == Sensed::Lost;
        // When `sensor_lost` is raised, the room's own sensors do not also raise `degraded`.
        let is_missed = |id: &Id| {
            self.sensed(id) == Sensed::Lost && !(has_no_sensor && room.sensors.contains(id))
        };
        let is_offline = |id: &Id| self.contacts.get(id) == Some(&ContactNews::Offline);
        let limited = self.dispatch.limit_tripped(id, Direction::Heat)
            || (mode.cools() && self.dispatch.limit_tripped(id, Direction::Cool));
        [
            (Alarm::SensorLost, has_no_sensor),
            (
                Alarm::Degraded,
                sensors(id, room, &self.house).any(is_missed)
                    || room.windows.iter().any(is_offline),
            ),
            (Alarm::RelayFault, self.has_fault(id)),
            (Alarm::Frost, agent.is_in_frost()),
            (Alarm::Limit, limited),
            (Alarm::NoEffect, agent.has_no_effect()),
            (Alarm::Storage, self.storage_alarm),
        ]
        .into_iter()
        .filter_map(|(alarm, raised)| raised.then_some(alarm))
        .collect()
    }
}
