//! A room's problems, each worded so that it can be read with no other context.

use hearth_config::{Delta, Direction, Id, Room};

use super::{Climate, ContactNews, RoomState, configure::sensors};
use crate::{
    Activity, Alarm, Owner, ProblemKind, RoomView, Sensed,
    dispatch::{Hold, Veto},
    words::{self, Wording, listed},
};

/// A coil warms the water beside it first, but not by this much.
const MOST_INVERSION: Delta = Delta::millikelvin(20_000);

/// Everything needed to word one room's problems.
struct Diagnosis<'a> {
    climate: &'a Climate,
    id: &'a Id,
    room: &'a Room,
    state: &'a RoomState,
    view: &'a RoomView,
    words: Wording<'a>,
}

impl Climate {
    /// Up to date at each [`Outcome::Room`](crate::Outcome::Room).
    pub fn problems(&self, room: &Id) -> &[(ProblemKind, String)] {
        self.rooms.get(room).map_or(&[], |it| &it.problems)
    }

    pub(super) fn find_problems(
        &self,
        id: &Id,
        view: &RoomView,
    ) -> Option<Vec<(ProblemKind, String)>> {
        let diagnosis = Diagnosis {
            climate: self,
            id,
            room: self.house.rooms.get(id)?,
            state: self.rooms.get(id)?,
            view,
            words: self.words(),
        };
        let found = [
            (
                ProblemKind::Cold,
                diagnosis
                    .short(Direction::Heat)
                    .or_else(|| diagnosis.freezing()),
            ),
            (
                ProblemKind::Hot,
                diagnosis
                    .runaway()
                    .or_else(|| diagnosis.overheated())
                    .or_else(|| diagnosis.short(Direction::Cool)),
            ),
            (ProblemKind::Legionella, diagnosis.legionella()),
            (
                ProblemKind::SensorStuck,
                diagnosis.slipped().or_else(|| diagnosis.stuck()),
            ),
            (ProblemKind::WindowOpen, diagnosis.window()),
        ];
        let alarms =
            (view.alarms.iter()).map(|&alarm| (ProblemKind::Alarm(alarm), diagnosis.alarm(alarm)));
        let all = found.into_iter().chain(alarms);
        Some(all.filter_map(|(kind, text)| Some((kind, text?))).collect())
    }
}

impl Diagnosis<'_> {
    fn short(&self, direction: Direction) -> Option<String> {
        let target = self.view.setpoint.towards(direction);
        let target = target.filter(|_| self.state.monitor.shortfall[direction].is_a_problem())?;
        let (state, target) = (self.state()?, self.words.show(target));
        Some(format!("{state} and should be {target}. {}", self.cause()))
    }

    fn freezing(&self) -> Option<String> {
        let has_lasted = self.state.monitor.freezing.has_lasted(self.climate.now);
        let frost = self.words.show(self.room.frost.filter(|_| has_lasted)?);
        Some(format!(
            "{}, below its frost line of {frost}. {}",
            self.state()?,
            self.cause()
        ))
    }

    fn runaway(&self) -> Option<String> {
        let dispatch = &self.climate.dispatch;
        let veto = dispatch.status(self.id)?.barred.heat.as_ref();
        let Some(Veto::Limit { bound, .. }) = veto else {
            return None;
        };
        let (relay, bound) = (
            dispatch.runaway_heater(self.id)?,
            self.words.units.show(*bound),
        );
        Some(format!(
            "{} has reached its limit of {bound}, and {} may still be on. Switch it off by hand.",
            self.room.name,
            self.words.relay(relay)
        ))
    }

    /// A wired relay cannot report, so a welded contact shows only in the temperature.
    fn overheated(&self) -> Option<String> {
        let state = self.state().filter(|_| self.state.monitor.overheats)?;
        Some(format!(
            "{state}, and has gone on warming past its limit. Check that its heater is off."
        ))
    }

    fn legionella(&self) -> Option<String> {
        let tank = self.climate.house.tanks.get(self.id)?;
        let rule = tank
            .legionella
            .filter(|_| self.state.agent.legionella_is_overdue())?;
        let bottom = tank.sensors.last()?;
        let cause = match self.climate.sensed(bottom).known() {
            Some(_) => self.cause(),
            None => format!("Sensor {bottom} has no reading."),
        };
        Some(format!(
            "{} is over a day late for its legionella cycle at {}. {cause}",
            self.room.name,
            self.words.show(rule.temperature)
        ))
    }

    /// Hot water rises, so a top that reads far under a lower sensor is not in the water.
    fn slipped(&self) -> Option<String> {
        let tank = self.climate.house.tanks.get(self.id)?;
        let (top, (lower, hottest)) = (self.view.temperature?, self.climate.hottest_sensor(tank)?);
        (hottest - top > MOST_INVERSION).then(|| {
            format!(
                "{} reads far cooler at the top than at sensor {lower}. Check that sensor {} is \
                 in its pocket, and that `sensor` lists the top one first.",
                self.room.name,
                listed(&self.room.sensors)
            )
        })
    }

    fn stuck(&self) -> Option<String> {
        let has_lasted = self.state.monitor.unchanged.has_lasted(self.climate.now);
        let reading = self
            .words
            .show(self.view.temperature.filter(|_| has_lasted)?);
        Some(format!(
            "{} has read {reading} for two days. Check sensor {}.",
            self.room.name,
            listed(&self.room.sensors)
        ))
    }

    fn window(&self) -> Option<String> {
        let is_a_problem = self.state.monitor.window_is_a_problem(self.climate.now);
        let window = self.state.agent.open_window().filter(|_| is_a_problem)?;
        Some(format!(
            "{} is paused: window {window} has been open for hours.",
            self.room.name
        ))
    }

    /// `None` for an alarm that shows a protection working, or that concerns the whole house.
    fn alarm(&self, alarm: Alarm) -> Option<String> {
        let (name, now) = (&self.room.name, self.climate.now);
        Some(match alarm {
            Alarm::SensorLost => format!(
                "{name} has lost sensor {}, and {}.",
                listed(&self.room.sensors),
                match self.room.fallback_duty > 0.0 {
                    _ if !self.state.thermostats.is_empty() && !self.room.limits.is_empty() =>
                        "is only kept from frost until a reading comes, since its thermostats \
                         cannot watch its limit",
                    _ if !self.state.thermostats.is_empty() =>
                        "is left to its thermostats until a reading comes",
                    _ if self.climate.house.tanks.contains_key(self.id) =>
                        "is not heated until a reading comes",
                    _ if self.state.agent.estimate().is_some() =>
                        "is heated as its model advises until a reading comes",
                    true => "is heated in timed pulses until a reading comes",
                    false => "is neither heated nor cooled until a reading comes",
                }
            ),
            Alarm::Degraded => format!("{name} has lost {}.", listed(self.lost_inputs())),
            Alarm::RelayFault => {
                let faults = Vec::from_iter(self.climate.faults(self.id));
                format!("In {name}, {}.", faults.join("; "))
            }
            Alarm::Frost if self.state.monitor.unprotected.has_lasted(now) => {
                format!(
                    "{name} is in danger of frost, and has had no heat for an hour. {}",
                    self.cause()
                )
            }
            Alarm::Limit => {
                let barred = &self.climate.dispatch.status(self.id)?.barred;
                let mut vetoes = [&barred.heat, &barred.cool].into_iter().flatten();
                let lost = vetoes.find(|veto| matches!(veto, Veto::LimitLost { .. }))?;
                format!(
                    "{name} is stopped for safety: {}. Check that sensor.",
                    self.words.veto(lost)
                )
            }
            Alarm::NoEffect if !self.is_within_tolerance() => format!(
                "{name} has been heated for hours, and has not warmed. Check its heater, valve and sensor."
            ),
            Alarm::Frost | Alarm::NoEffect | Alarm::Storage => return None,
        })
    }

    fn is_within_tolerance(&self) -> bool {
        let target = self.view.setpoint.towards(Direction::Heat);
        let pair = self.view.temperature.zip(target);
        pair.is_some_and(|(indoors, target)| target - indoors <= self.room.tolerance)
    }

    fn state(&self) -> Option<String> {
        let verb = self.view.temperature.map_or("was last", |_| "is");
        let indoors = self.words.show(self.state.monitor.indoors?);
        Some(format!("{} {verb} {indoors}", self.room.name))
    }

    /// Why the room does not get what it needs.
    fn cause(&self) -> String {
        let agent = &self.state.agent;
        let has_no_reading = self.view.temperature.is_none();
        let goal = (has_no_reading || self.view.window_open).then(|| agent.goal(self.words));
        let causes = goal.into_iter().chain(agent.obstacle(self.words));
        let causes = causes.chain(self.earlier_waits());
        let causes = Vec::from_iter(causes.chain(self.climate.all_faults(self.id)));
        match self.view.activity {
            _ if !causes.is_empty() => format!("The cause: {}.", words::joined(&causes)),
            Activity::Heating => "Its heating is on, and does too little.".into(),
            Activity::Cooling => "Its cooling is on, and does too little.".into(),
            _ => format!("The cause: {}.", agent.goal(self.words)),
        }
    }

    /// The meter stays a cause during the room's own turns.
    fn earlier_waits(&self) -> Option<String> {
        let dispatch = &self.climate.dispatch;
        let is_waiting = matches!(dispatch.status(self.id)?.hold, Some(Hold::Meter { .. }));
        (!is_waiting && dispatch.has_waited_for_meter(&Owner::of(self.id, self.room)))
            .then(|| "the meter's limit lets it run only part of the time".into())
    }

    fn lost_inputs(&self) -> impl Iterator<Item = String> {
        let Climate {
            house, contacts, ..
        } = self.climate;
        let sensors =
            sensors(self.id, self.room, house).filter(|id| self.climate.sensed(id) == Sensed::Lost);
        let is_offline = |id: &&Id| contacts.get(*id) == Some(&ContactNews::Offline);
        let windows = self.room.windows.iter().filter(is_offline);
        (sensors.map(|id| format!("sensor {id}")))
            .chain(windows.map(|id| format!("window contact {id}")))
    }
}
