//! Reading a room's view off its agent, its sensors and the guard.

use std::collections::BTreeSet;

use hearth_config::{Direction, Id, Mode, Room};

use super::{Climate, ContactNews, Outcome, Timer, configure::sensors, monitor::Monitor};
use crate::{
    Activity, Alarm, RoomView, Sensed,
    room::RoomAgent,
    thermometer::Thermometer,
    words::{self, Narrator},
};

impl Climate {
    pub(super) fn show(&mut self, place: usize, news: &mut Vec<Outcome>) -> Option<()> {
        let (id, room) = self.house.rooms.get_index(place)?;
        let view = self.look(id, room)?;
        let monitor = &mut self.rooms.get_mut(id)?.monitor;
        let stored = |it: &Monitor| (it.periods_short(), it.worrying_temperature().is_some());
        let before = stored(monitor);
        monitor.observe(room, &view, self.now);
        news.extend((stored(monitor) != before).then_some(Outcome::Remember));
        self.timers
            .set(Timer::Monitor(id.clone()), monitor.deadline(self.now));

        let problems = self.find_problems(id, &view)?;
        let occupied = self.rooms.get_mut(id)?;
        let is_news = std::mem::replace(&mut occupied.problems, problems) != occupied.problems;
        let shown = &mut occupied.view;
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

    fn look(&self, id: &Id, room: &Room) -> Option<RoomView> {
        let (occupied, hvac) = (self.rooms.get(id)?, self.guard.status(id)?);
        let setpoint = occupied.setpoint.clone()?;
        let mut thermometers = room
            .sensors
            .iter()
            .filter_map(|id| self.thermometers.get(id));
        Some(RoomView {
            activity: match (hvac.running, setpoint.mode) {
                (Some(Direction::Heat), _) => Activity::Heating,
                (Some(Direction::Cool), _) => Activity::Cooling,
                (None, _) if hvac.fan => Activity::Fan,
                (None, Mode::Off) => Activity::Off,
                (None, _) => Activity::Idle,
            },
            temperature: self.indoors(room).known(),
            humidity: thermometers.find_map(Thermometer::humidity),
            learned: occupied.agent.learned(),
            window_open: occupied.agent.open_window().is_some(),
            alarms: self.alarms(id, room, &occupied.agent, setpoint.mode),
            reason: self.reason(id, &occupied.agent),
            setpoint,
        })
    }

    /// With what holds its stages back, since that may be why a pump stops while heat is wanted.
    pub(super) fn cause_in_plant(&self, id: &Id) -> Option<String> {
        let narrator = Narrator {
            units: self.house.units,
            clock: &self.clock,
        };
        let rooms = self
            .house
            .rooms
            .iter()
            .filter(|(_, room)| room.plant.as_ref() == Some(id));
        let mut served = rooms
            .filter_map(|(room, _)| self.guard.status(room))
            .filter(|it| it.is_served);
        let hold = served
            .next()
            .filter(|it| it.stages == 0)
            .and_then(|it| it.hold.as_ref());
        let mut parts = vec![self.plants.get(id)?.reason()];
        parts.extend(
            hold.filter(|_| served.all(|it| it.stages == 0))
                .map(|hold| narrator.hold(hold)),
        );
        Some(parts.join("; "))
    }

    fn reason(&self, id: &Id, agent: &RoomAgent) -> String {
        if self.stopped {
            return super::STOPPED.into();
        }
        let narrator = Narrator {
            units: self.house.units,
            clock: &self.clock,
        };
        let mut parts = vec![agent.goal(narrator)];
        parts.extend(agent.obstacle(narrator));
        parts.extend((self.guard.faults(id)).map(|(relay, fault)| words::fault(relay, fault)));
        words::joined(&parts)
    }

    fn alarms(&self, id: &Id, room: &Room, agent: &RoomAgent, mode: Mode) -> BTreeSet<Alarm> {
        let blind = self.indoors(room) == Sensed::Lost;
        // `sensor_lost` says all there is to say about the room's own sensors.
        let is_missed =
            |id: &Id| self.sensed(id) == Sensed::Lost && !(blind && room.sensors.contains(id));
        let is_offline = |id: &Id| self.contacts.get(id) == Some(&ContactNews::Offline);
        let limited = self.guard.limit_tripped(id, Direction::Heat)
            || (mode.cools() && self.guard.limit_tripped(id, Direction::Cool));
        [
            (Alarm::SensorLost, blind),
            (
                Alarm::Degraded,
                sensors(room, &self.house).any(is_missed) || room.windows.iter().any(is_offline),
            ),
            (Alarm::RelayFault, self.guard.faults(id).next().is_some()),
            (Alarm::Frost, agent.fights_frost()),
            (Alarm::Limit, limited),
            (Alarm::NoEffect, agent.heats_in_vain()),
            (Alarm::Storage, self.storage_alarm),
        ]
        .into_iter()
        .filter_map(|(alarm, raised)| raised.then_some(alarm))
        .collect()
    }
}
