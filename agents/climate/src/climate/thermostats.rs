//! The house's thermostats, between their rooms, the guard and their devices.

use hearth_config::{Direction, Id, Mode, Temperature, ThermostatReport};

use super::{Climate, Timer};
use crate::{
    Command, HoldCommand, HoldKind, Instruction, RelayCommand, Targets, ThermostatCommand,
    ThermostatView,
    dispatch::ValveState,
    room::targets,
    thermostat::{ByHand, RoomTargets, Steered, ThermostatFault},
    user_settings::Programme,
};

impl Climate {
    /// Takes in a report, which `is_cached` if a broker or a bridge may have kept it.
    pub fn hear_thermostat(&mut self, id: &Id, report: ThermostatReport, is_cached: bool) {
        if let Some(steered) = self.thermostats.get_mut(id) {
            steered.hear(report, is_cached, self.now);
            (steered.thermostat.room.clone()).inspect(|room| self.unsettle(room));
        }
    }

    /// What people have done to the thermostats themselves: each room, and the command to
    /// [follow](Self::follow).
    pub fn take_knob_commands(&mut self) -> Vec<(Id, Instruction)> {
        let take = |it: &mut Steered| it.take_by_hand(self.now).zip(it.thermostat.room.clone());
        let taken = Vec::from_iter(self.thermostats.values_mut().filter_map(take));
        let command = |(by_hand, room)| Some((self.instruction(&room, by_hand)?, room));
        (taken
            .into_iter()
            .filter_map(command)
            .map(|(it, room)| (room, it)))
        .collect()
    }

    /// What to send, once [`poll`](Self::poll) has returned `None`. The
    /// [`Outcome::Relay`](crate::Outcome::Relay) of a thermostat's relay is not for sending.
    pub fn take_thermostat_commands(&mut self) -> Vec<ThermostatCommand> {
        std::mem::take(&mut self.thermostat_commands)
    }

    /// The commands that leave each thermostat regulating by itself.
    pub fn releases(&self) -> Vec<ThermostatCommand> {
        let release = |(id, steered): (&Id, &Steered)| {
            let room = steered.thermostat.room.as_ref()?;
            Some(steered.release(
                id,
                self.lasting_targets(room)?,
                self.house.rooms.get(room)?.frost,
            ))
        };
        self.thermostats.iter().filter_map(release).collect()
    }

    /// Up to date at each [`Outcome::Room`](crate::Outcome::Room).
    pub fn thermostat_views(&self, room: &str) -> &[(Id, ThermostatView)] {
        self.rooms.get(room).map_or(&[], |it| &it.thermostat_views)
    }

    /// A thermostat carries on through a reload if it is the same device.
    pub(super) fn configure_thermostats(&mut self) {
        self.thermostats_by_sensor = (self.house.thermostats.iter())
            .filter_map(|(id, it)| Some((it.sensor.clone()?, id.clone())))
            .collect();
        let mut before = std::mem::take(&mut self.thermostats);
        let used = self
            .house
            .thermostats
            .iter()
            .filter(|it| it.1.room.is_some());
        for (id, thermostat) in used {
            let kept = (before.remove(id)).filter(|it| it.thermostat.device == thermostat.device);
            let new = || Steered::new(thermostat.clone(), self.has_broker);
            let mut steered = kept.unwrap_or_else(new);
            steered.thermostat = thermostat.clone();
            self.thermostats.insert(id.clone(), steered);
        }
    }

    pub(super) fn hear_thermostat_online(&mut self, id: &Id, is_online: bool) -> Option<()> {
        let steered = self.thermostats.get_mut(id)?;
        steered.set_link(Some(is_online), None, self.now);
        let (room, relays) = (steered.thermostat.room.clone()?, &steered.thermostat.relays);
        for relay in [&relays.heat, &relays.cool].into_iter().flatten() {
            (self.dispatch).hear(relay, hearth_guard::Report::Online(is_online));
        }
        self.unsettle(&room);
        Some(())
    }

    /// Tells the guard what is known of the room's thermostats, and says whether one is open.
    pub(super) fn report_thermostats(&mut self, index: usize) -> Option<bool> {
        let (room, _) = self.house.rooms.get_index(index)?;
        let mut is_open = false;
        for id in &self.rooms.get(room)?.thermostats {
            let steered = self.thermostats.get_mut(id)?;
            steered.review_position(self.now);
            let state = ValveState {
                is_open: steered.is_open(self.now),
                has_stopped: steered.has_stopped_calling(),
                is_stuck_open: steered.fault(self.now) == Some(ThermostatFault::StaysOpen),
            };
            is_open |= state.is_open && steered.thermostat.can_answer();
            let relays = &steered.thermostat.relays;
            for relay in [&relays.heat, &relays.cool].into_iter().flatten() {
                self.dispatch.hear_valve(relay, state);
            }
        }
        Some(is_open)
    }

    /// Gives the thermostat's room, by its index.
    pub(super) fn approve_thermostat(&mut self, command: &RelayCommand) -> Option<usize> {
        let (id, thermostat) = self.house.thermostat_behind(&command.id)?;
        let is_cooling = thermostat.relays.cool.as_ref() == Some(&command.id);
        let direction = if is_cooling {
            Direction::Cool
        } else {
            Direction::Heat
        };
        (self.thermostats.get_mut(id)?).approve(direction, command.setting());
        self.house.rooms.get_index_of(thermostat.room.as_ref()?)
    }

    /// Writes to the room's thermostats whatever is due.
    pub(super) fn steer_thermostats(&mut self, index: usize) -> Option<()> {
        let (room, _) = self.house.rooms.get_index(index)?;
        self.rooms
            .get(room)?
            .thermostats
            .first()
            .filter(|_| !self.stopped)?;
        let lasting = self.lasting_targets(room)?;
        let state = self.rooms.get_mut(room)?;
        let input = state.agent.thermostat_input(lasting)?;
        for id in &state.thermostats {
            let steered = self.thermostats.get_mut(id)?;
            steered.follow_room(input);
            self.thermostat_commands.extend(steered.step(id, self.now));
            (self.timers).set(Timer::Thermostat(id.clone()), steered.deadline(self.now));
        }
        Some(())
    }

    pub(super) fn thermostats_in(&self, room: &Id) -> impl Iterator<Item = (&Id, &Steered)> {
        let ids = self
            .rooms
            .get(room)
            .into_iter()
            .flat_map(|it| &it.thermostats);
        ids.filter_map(|id| self.thermostats.get_key_value(id))
    }

    pub(super) fn thermostat_faults(
        &self,
        room: &Id,
    ) -> impl Iterator<Item = (&Id, ThermostatFault)> {
        (self.thermostats_in(room)).filter_map(|(id, it)| Some((id, it.fault(self.now)?)))
    }

    /// What a thermostat may be left at, with nobody to watch a limit or to end a boost.
    fn lasting_targets(&self, id: &Id) -> Option<RoomTargets> {
        let room = self.house.rooms.get(id)?;
        let settings = self.settings.get(id).cloned().unwrap_or_default();
        let setpoint = settings.lasting(Programme::of(room, &self.house), self.wall_now());
        Some(match room.limits.is_empty() {
            true => targets(&setpoint, room.frost),
            false => RoomTargets::default(),
        })
    }

    /// A boost keeps its end, as it does when the page's dial is turned.
    fn instruction(&self, id: &Id, by_hand: ByHand) -> Option<Instruction> {
        let (room, state) = (self.house.rooms.get(id)?, self.rooms.get(id)?);
        let settings = self.settings.get(id).cloned().unwrap_or_default();
        let now = settings.unshifted(Programme::of(room, &self.house), self.wall_now(), None);
        let fit = |it: Temperature| Some(it.clamp(room.min_target, room.max_target));
        let (mut command, mut targets) = (Command::default(), Targets::default());
        match (by_hand, now.mode) {
            (ByHand::Chose(target), Mode::HeatCool) => {
                let is_high = now.high - target < target - now.low;
                *if is_high {
                    &mut targets.high
                } else {
                    &mut targets.low
                } = fit(target);
            }
            (ByHand::Chose(target), _) => targets.target = fit(target),
            (ByHand::Nudge(by), Mode::HeatCool) => {
                (targets.low, targets.high) = (fit(now.low + by), fit(now.high + by));
            }
            (ByHand::Nudge(by), _) => targets.target = fit(now.target + by),
            (ByHand::Switched(None), _) => command.mode = Some(Mode::Off),
            (ByHand::Switched(Some((direction, target))), _) => {
                let mode = if direction == Direction::Heat {
                    Mode::Heat
                } else {
                    Mode::Cool
                };
                (command.mode, targets.target) =
                    (Some(mode).filter(|it| *it != now.mode), fit(target));
            }
        }
        let boost = (state.outlook.holds.first()).filter(|it| it.kind == HoldKind::Boost);
        let boost = boost.filter(|_| command.mode.is_none());
        Some(Instruction {
            hold: boost.map(|it| HoldCommand::Change(it.id)),
            command: Command { targets, ..command },
            by: "knob".into(),
            ..Instruction::default()
        })
    }
}
