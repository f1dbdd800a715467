//! The whole house's meter: from its reports to a [`Budget`] for the
//! [scheduler](super::scheduler), which keeps the mean of each window under the limit.

mod budget;
mod lag;
mod ledger;
mod loads;
mod others;
mod window;

use std::time::Duration;

use bdi::Time;
use jiff::Timestamp;

pub(crate) use self::window::Checkpoint;
pub(super) use self::{
    budget::{Budget, Claim},
    loads::Loads,
};
use self::{
    budget::{Forecast, Forecasts},
    lag::Lag,
    ledger::Ledger,
    others::{KETTLE_TIME, OtherLoads},
    window::Window,
};
use super::relays::{RelayBank, agent_time};
use crate::clock::Clock;

/// The shares of a window's energy that are left unplanned by a stage that runs, and by a start.
const RUN_MARGIN: f64 = 0.01;
const START_MARGIN: f64 = 0.025;
/// For what may come on unseen between two reports: this share of the limit, for that long.
const UNSEEN_SHARE: f64 = 0.4;
/// A meter that reports once in each `timeout` is not lost for being a moment late.
const GRACE: Duration = Duration::from_secs(5);
const REVIEWS_PER_WINDOW: u32 = 180;
const SHORTEST_STEP: Duration = Duration::from_secs(1);
/// The window's energy is saved only when a restart would misjudge it, and at most this often.
const SAVE_EVERY: Duration = Duration::from_secs(5 * 60);

/// The meter's present window. Power is in watts, and export is negative.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct MeterView {
    /// The last reading. `None` before the first, and while the meter is lost.
    pub power: Option<f64>,
    /// Of the window so far. `None` when `power` is.
    pub mean: Option<f64>,
    pub limit: u32,
    /// The window's end.
    pub until: Timestamp,
}

#[derive(Debug, Clone)]
pub(super) struct Meter {
    config: hearth_config::Meter,
    pub clock: Clock,
    pub loads: Loads,
    ledger: Ledger,
    others: OtherLoads,
    /// The other loads' watts at the first report. They stand for the time before the start.
    first_others: Option<f64>,
    /// `None` before the first report, and while the meter is lost.
    reading: Option<f64>,
    /// The last report, or the start.
    heard_at: Time,
    /// The time between the last two reports.
    interval: Duration,
    lag: Lag,
    is_lost: bool,
    review_at: Option<Time>,
    /// From the last run.
    recalled: Option<Checkpoint>,
    /// For the next run.
    saved: Option<Checkpoint>,
    may_save_at: Time,
}

impl Meter {
    /// `old` is the meter before a reload. The house is the same, so what it has drawn still counts.
    pub fn new(
        config: &hearth_config::Meter,
        loads: Loads,
        clock: &Clock,
        now: Time,
        old: Option<Self>,
    ) -> Self {
        let (config, clock) = (config.clone(), clock.clone());
        match old {
            Some(old) => Self {
                config,
                clock,
                loads,
                ..old
            },
            None => Self {
                config,
                clock,
                loads,
                ledger: Ledger::new(now),
                others: OtherLoads::default(),
                first_others: None,
                reading: None,
                heard_at: now,
                interval: Duration::ZERO,
                lag: Lag::default(),
                is_lost: false,
                review_at: None,
                recalled: None,
                saved: None,
                may_save_at: now,
            },
        }
    }

    pub fn recall(&mut self, checkpoint: Checkpoint, now: Time) {
        (self.recalled, self.saved) = (Some(checkpoint), Some(checkpoint));
        if checkpoint.window == self.window(now).start {
            self.others.note(now, checkpoint.others.into());
        }
    }

    pub fn read(&mut self, now: Time, watts: f64) {
        if self.reading.is_some() {
            self.interval = now - self.heard_at;
        }
        // After a switching, a reading allows a range for the other loads. Of that range, the
        // least change is the likeliest.
        let own = self
            .ledger
            .own_watts_within(now, self.lag.get(self.interval));
        let before = self.others.latest();
        let likeliest = self.reading.map_or(f64::MAX, |_| before);
        let others = likeliest.clamp(watts - own.end(), watts - own.start());
        let switching = self.ledger.only_switching(now, Lag::longest(self.interval));
        if let Some((age, change)) = switching.filter(|_| self.reading.is_some()) {
            (self.lag).learn(age, change, watts - self.ledger.own_watts() - before);
        }
        // A change may have come at any time since the last report.
        (self.ledger).close(now, before.max(others), self.config.window);
        self.others.note(now, others);
        self.first_others.get_or_insert(others);
        (self.reading, self.heard_at, self.is_lost) = (Some(watts), now, false);
    }

    /// Says whether the budget must be shared out again.
    pub fn advance(&mut self, now: Time) -> bool {
        let is_newly_lost = self.lost_at().is_some_and(|at| at <= now);
        if is_newly_lost {
            (self.is_lost, self.reading) = (true, None);
        }
        // With no reports, the ledger's open time would grow for good.
        let window = self.config.window;
        if self.is_lost && self.heard_at + window < now {
            let until = Time::from_start(now.since_start() - window);
            self.ledger.close(until, self.others.latest(), window);
        }
        self.review_at.take_if(|at| *at <= now).is_some() || is_newly_lost
    }

    /// The budget changes as time passes, which matters while a stage has a claim on it.
    pub fn review_soon(&mut self, now: Time) {
        let due = now + self.step().min(self.window(now).left);
        self.review_at = Some(self.review_at.map_or(due, |at| at.min(due)));
    }

    pub fn deadline(&self) -> Option<Time> {
        self.lost_at().into_iter().chain(self.review_at).min()
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Follows what Hearth's own loads draw. Says whether there is a new checkpoint to save.
    pub fn observe(&mut self, bank: &RelayBank, is_stopped: bool) -> bool {
        let now = agent_time(bank.guard.now());
        self.ledger.set_own_watts(now, self.loads.watts(bank));
        if self.reading.is_none() || (now < self.may_save_at && !is_stopped) {
            return false;
        }
        let (window, others) = (self.window(now), self.others.latest());
        let joules = self.joules(now, &window, others);
        let presumed = window.presumed_joules(window.elapsed, self.limit(), self.saved.as_ref());
        let (watts, tolerance) = (
            others + self.ledger.own_watts(),
            self.allowance() * RUN_MARGIN,
        );
        // A restart would take the last checkpoint's draw to have gone on.
        let is_high =
            |it: Checkpoint| it.window == window.start && f64::from(it.watts) > self.limit();
        let is_overrated = self.saved.is_some_and(is_high) && presumed > joules + tolerance;
        if !(is_stopped || is_overrated || joules > presumed + tolerance) {
            return false;
        }
        self.may_save_at = now + SAVE_EVERY;
        let checkpoint = Some(Checkpoint {
            window: window.start,
            seconds: window.elapsed.as_secs() as u32,
            joules: joules as u64,
            watts: watts as i32,
            others: others as i32,
        });
        std::mem::replace(&mut self.saved, checkpoint) != checkpoint
    }

    pub fn checkpoint(&self) -> Option<Checkpoint> {
        self.saved
    }

    /// What is left for the stages, once all that cannot be switched off has been counted.
    pub fn budget(&self, bank: &RelayBank) -> Budget {
        let now = agent_time(bank.guard.now());
        let (window, others) = (self.window(now), &self.others);
        let [latest, lasting, peak] = match self.is_lost {
            true => [0.0; 3],
            false => [
                others.latest(),
                others.lasting(now),
                others.recent_peak(now),
            ],
        };
        let interval = self.interval.min(self.config.window / 2);
        let unseen = self.limit() * UNSEEN_SHARE * interval.as_secs_f64();
        let usable = |margin: f64| self.allowance() * (1.0 - margin) - unseen;
        let used = self.joules(now, &window, latest);
        let kettle = (latest - lasting) * window.left.min(KETTLE_TIME).as_secs_f64();
        let forecast = |joules, watts| Forecast { joules, watts };
        let forecasts = Forecasts {
            cautious: forecast(usable(START_MARGIN) - used, peak),
            likely: forecast(usable(RUN_MARGIN) - used - kettle, lasting),
            last_chance: forecast(usable(RUN_MARGIN) - used, latest),
        };
        let times = [self.config.window, window.left, self.step()];
        let next_watts = usable(START_MARGIN) / self.config.window.as_secs_f64();
        let mut budget = Budget::new(now, times, next_watts, forecasts);
        if self.reading.is_none() {
            budget.go_blind(self.limit(), self.is_lost);
        }
        self.loads.count(bank, &mut budget);
        budget
    }

    pub fn view(&self, now: Time) -> MeterView {
        let (window, others) = (self.window(now), self.others.latest());
        let mean = |reading: f64| match window.elapsed.as_secs_f64() {
            0.0 => reading.max(0.0),
            seconds => self.joules(now, &window, others) / seconds,
        };
        MeterView {
            power: self.reading,
            mean: self.reading.map(mean),
            limit: self.config.limit,
            until: self.clock.wall(now + window.left),
        }
    }

    /// Of the window so far, if the other loads have drawn `others` since the last report.
    fn joules(&self, now: Time, window: &Window, others: f64) -> f64 {
        let known = window.elapsed.min(now - self.ledger.begins());
        let from = Time::from_start(now.since_start() - known);
        let watts = self.limit().max(self.first_others.unwrap_or_default());
        let earlier = match window.elapsed - known {
            Duration::ZERO => 0.0,
            span => window.presumed_joules(span, watts, self.recalled.as_ref()),
        };
        earlier + self.ledger.joules(from, now, others)
    }

    fn window(&self, now: Time) -> Window {
        Window::at(&self.clock.local(now), self.config.window)
    }

    fn step(&self) -> Duration {
        SHORTEST_STEP.max(self.config.window / REVIEWS_PER_WINDOW)
    }

    fn lost_at(&self) -> Option<Time> {
        (!self.is_lost).then(|| self.heard_at + self.config.timeout + GRACE)
    }

    fn limit(&self) -> f64 {
        self.config.limit.into()
    }

    /// The joules of a window whose mean is at the limit.
    fn allowance(&self) -> f64 {
        self.limit() * self.config.window.as_secs_f64()
    }
}
