//! Applying a house file, at startup or at a reload.

use hearth_config::{Config, Id, Room};

use super::{Climate, RoomState, Timer, monitor::Monitor};
use crate::{
    Outlook,
    plant::PlantAgent,
    room::{Drive, RoomAgent},
    thermometer::Thermometer,
    user_settings::Programme,
};

impl Climate {
    /// Whatever the new file has not changed carries on undisturbed.
    pub fn reload(&mut self, house: impl Into<Config>) {
        let house = house.into();
        self.clock.zone = house.timezone.clone();
        self.contacts
            .retain(|id, _| house.contacts.get(id) == self.house.contacts.get(id));
        self.house = house;
        let before = (self.settings.clone(), self.schedule_edits.len());
        self.configure();
        self.follow_schedules();
        self.save_if(self.settings != before.0 || self.schedule_edits.len() != before.1);
    }

    /// Recomputes when manual targets end, after the schedule or the clock has changed.
    pub(super) fn follow_schedules(&mut self) {
        let wall = self.wall_now();
        for (id, room) in &self.house.rooms {
            if let Some(settings) = self.settings.get_mut(id) {
                settings.follow_schedule(Programme::of(room, &self.house), wall);
            }
        }
    }

    pub(super) fn configure(&mut self) {
        self.apply_schedule_edits();
        self.dispatch.configure(&self.house);
        self.dispatch.configure_meter(&self.house, &self.clock);
        self.configure_thermometers();
        self.configure_thermostats();
        self.configure_burners();
        self.open_windows
            .retain(|id, _| self.contacts.contains_key(id));
        self.cold_rooms
            .retain(|id| self.house.rooms.contains_key(id));
        self.last_used
            .used
            .retain(|relay, _| self.house.relays.contains_key(relay));
        self.plants
            .retain(|id, _| self.house.plants.contains_key(id));
        for (id, plant) in &self.house.plants {
            let entry = self.plants.entry(id.clone());
            let agent = entry.or_insert_with(|| PlantAgent::new(id));
            agent.configure(self.now, plant, &self.house);
        }
        self.rooms.retain(|id, _| self.house.rooms.contains_key(id));
        self.dependents.clear();
        for (index, (id, room)) in self.house.rooms.iter().enumerate() {
            let learned = (
                self.models.get(id),
                self.curves.get(id).copied(),
                self.tanks.get(id),
            );
            let new_agent = || RoomAgent::new(self.now, id, room, &self.house, learned);
            let state = self.rooms.entry(id.clone());
            let state = state.or_insert_with(|| RoomState {
                agent: new_agent(),
                setpoint: None,
                view: None,
                outlook: Outlook::default(),
                has_new_outlook: false,
                monitor: Monitor::default(),
                problems: Vec::new(),
                thermostats: Vec::new(),
                thermostat_views: Vec::new(),
                tank_view: None,
            });
            state.thermostats = (self.house.thermostats_of(id).map(|it| it.0.clone())).collect();
            if state.agent.drive != Drive::of(id, room, &self.house) {
                let old = std::mem::replace(&mut state.agent, new_agent());
                state.agent.take_over(self.now, old);
            }
            state.agent.configure(self.now, id, room, &self.house);
            // A sensor and a contact may share an id, which at worst runs a room needlessly.
            for input in sensors(id, room, &self.house).chain(&room.windows) {
                self.dependents
                    .entry(input.clone())
                    .or_default()
                    .push(index);
            }
        }
        self.schedule_model_save();
        self.configure_settings();
    }

    /// Fits what users have set to the house and its schedules.
    pub(super) fn configure_settings(&mut self) {
        let wall = self.wall_now();
        for (id, room) in &self.house.rooms {
            if let Some(settings) = self.settings.get_mut(id) {
                settings.reconcile(Programme::of(room, &self.house), wall);
                settings.number_holds(&mut self.last_hold);
            }
        }
        self.rooms.values_mut().for_each(|it| it.setpoint = None);
        self.unsettle_all();
    }

    /// Rebuilds the thermometers. A probe keeps its reading even if its sensor is renamed.
    fn configure_thermometers(&mut self) {
        let before = std::mem::take(&mut self.thermometers);
        for (id, sensor) in &self.house.sensors {
            let is_same = |old: &&Thermometer| old.sensor.source.is_same_probe(&sensor.source);
            let same_name = before.get(id).filter(is_same);
            let kept = same_name.or_else(|| before.values().find(is_same)).cloned();
            let mut thermometer =
                kept.unwrap_or_else(|| Thermometer::new(sensor.clone(), self.now));
            thermometer.sensor = sensor.clone();
            thermometer.keeps_reading = self.house.statestream.keeps_reading(id);
            self.timers
                .set(Timer::Sensor(id.clone()), thermometer.deadline());
            self.thermometers.insert(id.clone(), thermometer);
        }
    }
}

/// Every sensor that a room depends on.
pub(super) fn sensors<'a>(
    id: &Id,
    room: &'a Room,
    house: &'a Config,
) -> impl Iterator<Item = &'a Id> + use<'a> {
    let limits = room.limits.iter().map(|limit| &limit.sensor);
    let others = house
        .tanks
        .get(id)
        .map_or(house.outdoor.as_slice(), |it| &it.sensors[1..]);
    room.sensors.iter().chain(limits).chain(others)
}
