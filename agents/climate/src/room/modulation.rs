//! A room with thermostats or a modulating boiler: its regulator, and what its thermostats do while
//! they do not call.

use bdi::{Beliefs, Cx, Time, goals};
use hearth_config::{Config, Control, Delta, Direction, Id, PerDirection, Room, Temperature};

use super::{
    Perception, RoomAgent,
    beliefs::{Effort, Indoors, OpenWindow, Overdue, RoomConfig, ValveOpen},
    regulator::{Advice, Conditions, Regulator},
};
use crate::{
    Sensed, Setpoint,
    dispatch::{HvacStatus, Veto},
    thermostat::{RoomInput, RoomTargets},
    user_settings::above_frost,
};

const SHORT: Delta = Delta::millikelvin(100);

goals! {
    /// Follow the regulator's advice.
    pub(super) Modulate(pub Direction),
    /// With no reading, the thermostats go by their own sensors.
    pub(super) LeaveToThermostats,
}

/// How a room's equipment is driven, which decides the agent's desires and skills.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Drive {
    pub control: Control,
    pub has_thermostats: bool,
    pub has_boiler: bool,
    modulates: bool,
    is_tank: bool,
}

impl Drive {
    pub fn of(id: &Id, room: &Room, house: &Config) -> Self {
        Self {
            control: room.control,
            has_thermostats: house.thermostats_of(id).next().is_some(),
            has_boiler: house.boilers_in(&room.equipment).next().is_some(),
            modulates: house.modulates(id, room),
            is_tank: house.tanks.contains_key(id),
        }
    }

    /// Whether an adaptive room asks for a share of the output, and not for pulses.
    pub(super) fn modulates(self) -> bool {
        self.modulates
    }
}

/// A room with a cooler that cannot modulate leaves that direction to hysteresis.
pub(super) fn modulation(beliefs: &Beliefs) -> Option<Modulate> {
    beliefs.get::<Indoors>()?.0.known()?;
    let direction = beliefs.get::<Advice>()?.direction;
    let may_cool = beliefs.get::<RoomConfig>()?.cools_by_thermostat;
    super::desires::target(beliefs, direction)?;
    (direction == Direction::Heat || may_cool).then_some(Modulate(direction))
}

pub(super) async fn modulate(cx: &Cx, Modulate(direction): Modulate) -> bdi::Result {
    loop {
        let advice = cx.belief::<Advice>();
        let demand = advice.map(|it| it.demand).filter(|it| it.percent > 0);
        cx.believe(demand.map_or(Effort::None, |it| Effort::Modulating(direction, it.air)))?;
        (cx.wait_until(None, |beliefs| beliefs.get() != advice.as_ref())).await?;
    }
}

/// A room with a heater of its own and a `fallback_duty` pulses that instead.
pub(super) fn own_sensors(beliefs: &Beliefs) -> Option<LeaveToThermostats> {
    let config = beliefs.get::<RoomConfig>()?;
    let has_no_reading =
        beliefs.contains(&Indoors(Sensed::Lost)) || beliefs.contains(&Overdue(true));
    // A room that is off has no `pause` to outrank this.
    let is_shut = beliefs.contains(&OpenWindow(None));
    (has_no_reading && is_shut && config.fallback.is_none()).then_some(LeaveToThermostats)
}

/// The plant runs for as long as a valve is open by its own choice.
pub(super) async fn leave_to_thermostats(cx: &Cx, _: LeaveToThermostats) -> bdi::Result {
    let calls = |beliefs: &Beliefs| {
        let is_on_plant = beliefs
            .get()
            .is_some_and(|it: &RoomConfig| it.plant.is_some());
        is_on_plant && beliefs.contains(&ValveOpen(true))
    };
    loop {
        let is_calling = cx.read(calls);
        cx.believe(if is_calling {
            Effort::Fallback
        } else {
            Effort::None
        })?;
        (cx.wait_until(None, |beliefs| calls(beliefs) != is_calling)).await?;
    }
}

impl RoomAgent {
    /// Returns when the regulator next has advice.
    pub(super) fn feed_regulator(&mut self, now: Time, perception: Perception<'_>) -> Option<Time> {
        let (hvac, effort) = (perception.hvac, self.effort());
        let frost = self.agent.beliefs().get::<RoomConfig>()?.frost;
        let mut targets = targets(perception.setpoint, frost);
        // Frost is kept off in any mode, and through an open window.
        if targets.heat.is_none() || self.windows.open.is_some() {
            targets.heat = frost;
        }
        let conditions = Conditions {
            indoors: perception.indoors.known(),
            outdoors: perception.outdoors.known(),
            targets,
            horizon: &self.horizon,
            calls: (!self.drive.modulates()).then(|| effort.direction().is_some()),
            is_disturbed: perception.has_relay_fault
                || perception.open_window.is_some()
                || self.windows.open.is_some()
                || hvac.barred.heat.is_some(),
        };
        let mut regulator = self.agent.skill_mut::<Regulator>()?;
        let (advice, deadline) = (regulator.advise(now, conditions), regulator.deadline());
        drop(regulator);
        if self.agent.belief() != advice {
            self.agent.update(now, |update| update.believe_only(advice));
        }
        deadline
    }

    /// `lasting` is what the thermostats would be left at.
    pub fn thermostat_input(&mut self, lasting: RoomTargets) -> Option<RoomInput> {
        let (beliefs, goal) = (self.agent.beliefs(), self.effort().goal());
        let (setpoint, hvac) = (beliefs.get::<Setpoint>()?, beliefs.get::<HvacStatus>()?);
        let (frost, &Indoors(indoors)) = (beliefs.get::<RoomConfig>()?.frost, beliefs.get()?);
        let (wanted, is_open) = (
            targets(setpoint, frost),
            !beliefs.contains(&OpenWindow(None)),
        );
        let is_free = |direction: Direction| {
            !is_open
                && (hvac.barred[direction].as_ref()).is_none_or(|it| *it == Veto::NoTemperature)
        };
        let is_unread = indoors == Sensed::NeverRead && !beliefs.contains(&Overdue(true));
        let is_off = wanted == RoomTargets::default();
        let is_left_alone = indoors.known().is_none() && !is_open && !(is_unread && is_off);
        let shortfall = (goal.zip(indoors.known())).map(|((it, aim), air)| it.shortfall(air, aim));
        let input = RoomInput {
            targets: PerDirection::from_fn(|it| wanted[it].filter(|_| is_free(it))),
            release: is_left_alone.then_some(lasting),
            is_unread,
            frost,
            air: indoors.known(),
            is_short: shortfall.is_some_and(|it| it > SHORT),
            is_urgent: wanted != self.last_targets || self.is_in_frost(),
        };
        drop(beliefs);
        self.last_targets = wanted;
        Some(input)
    }
}

pub(crate) fn targets(
    setpoint: &Setpoint,
    frost: Option<Temperature>,
) -> PerDirection<Option<Temperature>> {
    PerDirection::from_fn(|it| Some(above_frost(setpoint.towards(it)?, frost)))
}
