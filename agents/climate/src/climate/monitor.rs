//! How long each of a room's troubles has lasted, whatever its agent thinks.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Direction, EachWay, Room, Temperature};

use super::shortfall::Shortfall;
use crate::{Activity, Alarm, RoomView};

const HOUR: Duration = Duration::from_secs(60 * 60);
const FREEZING: Delta = Delta::millikelvin(2000);
/// More than a heater's stored heat explains.
const OVERSHOOT: Delta = Delta::millikelvin(2000);
const THAWED: Delta = Delta::millikelvin(1500);

/// A condition that is a problem once it has lasted.
#[derive(Debug, Default)]
pub(super) struct Lasting {
    due: Option<Time>,
}

impl Lasting {
    fn observe(&mut self, is_so: bool, patience: Duration, now: Time) {
        self.due = is_so.then(|| self.due.unwrap_or(now + patience));
    }

    pub fn has_lasted(&self, now: Time) -> bool {
        self.due.is_some_and(|due| due <= now)
    }
}

#[derive(Debug, Default)]
pub(super) struct Monitor {
    /// The last temperature that was known: a room is no warmer for having lost its sensor.
    pub indoors: Option<Temperature>,
    pub shortfall: EachWay<Shortfall>,
    /// Well under `frost`.
    pub freezing: Lasting,
    /// In frost, with no heat.
    pub unprotected: Lasting,
    pub unchanged: Lasting,
    heated_at: Option<Time>,
    /// The temperature at which a room that was heated in the last day passed its ceiling.
    passed_ceiling_at: Option<Temperature>,
    /// It has gone on warming since.
    pub overheats: bool,
    window_open: Lasting,
    /// The open window has kept heating or cooling from the room.
    window_has_mattered: bool,
}

impl Monitor {
    pub fn observe(&mut self, room: &Room, view: &RoomView, now: Time) {
        if view.temperature != self.indoors {
            self.unchanged = Lasting::default();
        }
        self.unchanged
            .observe(view.temperature.is_some(), 48 * HOUR, now);
        self.indoors = view.temperature.or(self.indoors);

        let lacks_heat = view.alarms.contains(&Alarm::Frost) && view.activity != Activity::Heating;
        self.unprotected.observe(lacks_heat, HOUR, now);

        let is_wanted = |way: Direction| {
            let is_short = |target| {
                self.indoors
                    .is_none_or(|it| way.shortfall(it, target) >= Delta::ZERO)
            };
            view.setpoint.towards(way).is_some_and(is_short)
        };
        let is_paused = view.window_open && view.activity != Activity::Off;
        self.window_has_mattered =
            is_paused && (self.window_has_mattered || Direction::BOTH.into_iter().any(is_wanted));
        self.window_open.observe(view.window_open, 3 * HOUR, now);

        let Some(indoors) = self.indoors else { return };
        for way in Direction::BOTH {
            self.shortfall[way].observe(way, indoors, view.setpoint.towards(way), now);
        }
        self.heated_at = (view.activity == Activity::Heating)
            .then_some(now)
            .or(self.heated_at);
        let was_heated = self.heated_at.is_some_and(|at| now < at + 24 * HOUR);
        let passed_at = self.passed_ceiling_at.or(was_heated.then_some(indoors));
        self.passed_ceiling_at = passed_at.filter(|_| room.ceiling.is_some_and(|it| indoors >= it));
        self.overheats =
            (self.passed_ceiling_at).is_some_and(|at| self.overheats || indoors >= at + OVERSHOOT);

        let depth = self.freezing.due.map_or(FREEZING, |_| THAWED);
        let is_freezing = room.frost.is_some_and(|frost| indoors <= frost - depth);
        self.freezing.observe(is_freezing, HOUR, now);
    }

    pub fn window_is_a_problem(&self, now: Time) -> bool {
        self.window_has_mattered && self.window_open.has_lasted(now)
    }

    /// What outlasts a restart.
    pub fn periods_short(&self) -> [u8; 2] {
        Direction::BOTH.map(|way| self.shortfall[way].periods)
    }

    /// The last temperature, if a start with no reading must go by it.
    pub fn worrying_temperature(&self) -> Option<Temperature> {
        (self.indoors).filter(|_| self.freezing.due.is_some() || self.periods_short() != [0; 2])
    }

    pub fn recall(&mut self, periods_short: [u8; 2]) {
        for (way, periods) in Direction::BOTH.into_iter().zip(periods_short) {
            self.shortfall[way] = Shortfall::lasting(periods);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let conditions = [
            &self.freezing,
            &self.unprotected,
            &self.unchanged,
            &self.window_open,
        ];
        let periods = Direction::BOTH.map(|way| self.shortfall[way].deadline());
        let deadlines = conditions.map(|it| it.due).into_iter().chain(periods);
        deadlines.flatten().filter(|&at| at > now).min()
    }
}
