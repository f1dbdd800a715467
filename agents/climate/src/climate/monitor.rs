//! Times the conditions that become a room's problems, independently of the room's agent.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Direction, PerDirection, Room, Temperature};

use super::shortfall::Shortfall;
use crate::{Activity, Alarm, RoomView};

const HOUR: Duration = Duration::from_secs(60 * 60);
const FREEZING: Delta = Delta::millikelvin(2000);
/// A rise past the ceiling that is more than a heater's stored heat explains.
const OVERSHOOT: Delta = Delta::millikelvin(2000);
const THAWED: Delta = Delta::millikelvin(1500);

/// A condition that becomes a problem once it has held for a delay.
#[derive(Debug, Default)]
pub(super) struct Sustained {
    due: Option<Time>,
}

impl Sustained {
    fn observe(&mut self, is_so: bool, delay: Duration, now: Time) {
        self.due = is_so.then(|| self.due.unwrap_or(now + delay));
    }

    pub fn has_lasted(&self, now: Time) -> bool {
        self.due.is_some_and(|due| due <= now)
    }
}

#[derive(Debug, Default)]
pub(super) struct Monitor {
    /// The last known temperature, kept so that losing a sensor does not clear a problem.
    pub indoors: Option<Temperature>,
    pub shortfall: PerDirection<Shortfall>,
    /// Well under `frost`.
    pub freezing: Sustained,
    /// The `frost` alarm is raised, and the room is not being heated.
    pub unprotected: Sustained,
    pub unchanged: Sustained,
    heated_at: Option<Time>,
    /// The temperature at which a room that was heated in the last day passed its ceiling.
    passed_ceiling_at: Option<Temperature>,
    /// The room has warmed by [`OVERSHOOT`] since it passed its ceiling.
    pub overheats: bool,
    window_open: Sustained,
    /// The open window has kept heating or cooling from the room.
    window_has_mattered: bool,
}

impl Monitor {
    /// No target counts for more than `enough`. With no reading, a model's `estimate` is a better
    /// guide than the last one.
    pub fn observe(
        &mut self,
        room: &Room,
        view: &RoomView,
        enough: Option<Temperature>,
        estimate: Option<Temperature>,
        now: Time,
    ) {
        if view.temperature != self.indoors {
            self.unchanged = Sustained::default();
        }
        self.unchanged
            .observe(view.temperature.is_some(), 48 * HOUR, now);
        self.indoors = view.temperature.or(self.indoors);

        let lacks_heat = view.alarms.contains(&Alarm::Frost) && view.activity != Activity::Heating;
        self.unprotected.observe(lacks_heat, HOUR, now);

        let is_wanted = |direction: Direction| {
            let is_short = |target| {
                self.indoors
                    .is_none_or(|it| direction.shortfall(it, target) >= Delta::ZERO)
            };
            view.setpoint.towards(direction).is_some_and(is_short)
        };
        let is_paused = view.window_open && view.activity != Activity::Off;
        self.window_has_mattered =
            is_paused && (self.window_has_mattered || Direction::BOTH.into_iter().any(is_wanted));
        self.window_open.observe(view.window_open, 3 * HOUR, now);

        let Some(indoors) = self.indoors else { return };
        for direction in Direction::BOTH {
            self.shortfall[direction].observe(
                direction,
                estimate.unwrap_or(indoors),
                (view.setpoint.towards(direction)).map(|it| it.min(enough.unwrap_or(it))),
                now,
            );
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

    /// The periods of shortfall in each direction, which are saved across a restart.
    pub fn periods_short(&self) -> [u8; 2] {
        Direction::BOTH.map(|direction| self.shortfall[direction].periods)
    }

    /// The last temperature of a room in trouble, so that a start with no reading still reports it.
    pub fn temperature_to_save(&self) -> Option<Temperature> {
        (self.indoors).filter(|_| self.freezing.due.is_some() || self.periods_short() != [0; 2])
    }

    pub fn recall(&mut self, periods_short: [u8; 2]) {
        for (direction, periods) in Direction::BOTH.into_iter().zip(periods_short) {
            self.shortfall[direction] = Shortfall::restored(periods);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let conditions = [
            &self.freezing,
            &self.unprotected,
            &self.unchanged,
            &self.window_open,
        ];
        let periods = Direction::BOTH.map(|direction| self.shortfall[direction].deadline());
        let deadlines = conditions.map(|it| it.due).into_iter().chain(periods);
        deadlines.flatten().filter(|&at| at > now).min()
    }
}
