//! Sharing out the energy that is left of the meter's window, to one stage after another.
//!
//! A stage starts when it could run to the window's end. So a load that is too large for the spare
//! watts runs late in the window, when most of what the other loads will use is known.

use std::time::Duration;

use bdi::Time;

/// A stage carries on while its energy falls short by at most this share of the time left, and by
/// at most these seconds. The gap between that and a start keeps it from cycling.
const HEATER_SHORTFALL: (f64, f64) = (0.25, 8.0 * 60.0);
const COMPRESSOR_SHORTFALL: (f64, f64) = (0.5, 15.0 * 60.0);
/// No start is planned for a shorter run, whatever `min_on` allows.
const SHORTEST_RUN: Duration = Duration::from_secs(2 * 60);

/// A stage that runs, or wants to.
#[derive(Debug, Clone, Copy)]
pub(in crate::dispatch) struct Claim {
    pub watts: f64,
    pub is_compressor: bool,
    pub min_on: Duration,
    /// When its minimum run is over, if it runs.
    pub free_at: Option<Time>,
    /// It goes ahead whatever the limit.
    pub is_urgent: bool,
}

/// The rest of the window, on one assumption about the other loads.
#[derive(Debug, Clone, Copy)]
pub(super) struct Forecast {
    /// What may still be drawn.
    pub joules: f64,
    /// What is drawn until the window ends.
    pub watts: f64,
}

impl Forecast {
    /// Whether `watts` more can be drawn for `seconds` of those `left`. Surplus export is free.
    fn affords(self, watts: f64, seconds: f64, left: f64) -> bool {
        let with = (self.watts + watts).max(0.0) * seconds;
        with + self.watts.max(0.0) * (left - seconds) <= self.joules.max(0.0)
    }

    fn with(self, joules: f64) -> Self {
        let joules = self.joules + joules;
        Self { joules, ..self }
    }
}

/// Times are in seconds.
#[derive(Debug, Clone)]
pub(in crate::dispatch) struct Budget {
    now: Time,
    window: f64,
    left: f64,
    /// Until the next review.
    step: f64,
    forecasts: Forecasts,
    /// What minimum runs may take of the next window.
    next_joules: f64,
    /// The watts that could be added for the whole of the next window.
    spare_watts: f64,
    blind: Option<Blind>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Forecasts {
    /// For a start: the other loads stay at their recent peak.
    pub cautious: Forecast,
    /// For a stage that runs: a recent rise is a kettle.
    pub likely: Forecast,
    /// For a heater that runs: the rise lasts, and every heater stops at the next review.
    pub last_chance: Forecast,
}

/// With no reading, Hearth's own loads keep to the limit at every moment.
#[derive(Debug, Clone, Copy)]
struct Blind {
    /// The limit, less the fans, pumps and valves.
    capacity: f64,
    /// The watts of the stages that have been given power, and of those that run.
    granted: f64,
    running: f64,
    /// The window's energy then concerns only a stage that is over the limit by itself.
    is_lost: bool,
}

impl Budget {
    /// `watts` is what the limit allows in the next window.
    pub(super) fn new(
        now: Time,
        [window, left, step]: [Duration; 3],
        watts: f64,
        forecasts: Forecasts,
    ) -> Self {
        let spare_watts = watts - forecasts.cautious.watts;
        Self {
            now,
            window: window.as_secs_f64(),
            left: left.as_secs_f64(),
            step: step.min(left).as_secs_f64(),
            forecasts,
            next_joules: spare_watts * window.as_secs_f64(),
            spare_watts,
            blind: None,
        }
    }

    pub(super) fn go_blind(&mut self, limit: f64, is_lost: bool) {
        self.blind = Some(Blind {
            capacity: limit,
            granted: 0.0,
            running: 0.0,
            is_lost,
        });
    }

    /// Counts a load that takes no turns, such as a pump or a stage that is stuck on.
    pub(super) fn count_fixed(&mut self, watts: f64) {
        self.reserve(watts, 0.0);
        self.forecasts.last_chance.watts += watts;
        self.next_joules -= watts * self.window;
        self.blind.iter_mut().for_each(|it| it.capacity -= watts);
    }

    /// Counts what is left of a stage's minimum run, which no rank can have instead.
    pub(super) fn count_running(&mut self, watts: f64, free_at: Time) {
        let seconds = self.seconds_until(free_at);
        let all = &mut self.forecasts;
        for forecast in [&mut all.cautious, &mut all.likely, &mut all.last_chance] {
            forecast.joules -= watts * seconds.min(self.left);
        }
        self.next_joules -= watts * self.overhang(seconds, self.left);
        self.blind.iter_mut().for_each(|it| it.running += watts);
    }

    /// Whether the stage may run. The most deserving must ask first.
    pub fn admits(&mut self, claim: &Claim) -> bool {
        let (watts, is_running) = (claim.watts, claim.free_at.is_some());
        let counted = (claim.free_at).map_or(0.0, |at| self.seconds_until(at).min(self.left));
        let (mut needs_energy, mut has_way) = (true, true);
        if let Some(blind) = self.blind {
            let fits_beside = |others: f64| others == 0.0 || others + watts <= blind.capacity;
            if !claim.is_urgent && !fits_beside(blind.granted) {
                return false;
            }
            needs_energy = !blind.is_lost || watts > blind.capacity;
            has_way = is_running || fits_beside(blind.running);
        }
        let has_energy = match is_running {
            _ if claim.is_urgent || !needs_energy => true,
            true => self.may_carry_on(claim, counted),
            false => self.may_start(claim),
        };
        // The energy of a stage that must wait is kept for it, or smaller ones would always use it.
        if has_energy || self.may_start_later(claim) {
            self.reserve(watts, counted);
            self.blind.iter_mut().for_each(|it| it.granted += watts);
        }
        let is_admitted = claim.is_urgent || (has_energy && has_way);
        if is_admitted {
            let sure = if claim.is_urgent {
                self.left
            } else {
                self.step
            };
            self.forecasts.last_chance.joules -= watts * (sure - counted).max(0.0);
        }
        if is_admitted && !is_running {
            self.next_joules -= watts * self.overhang(claim.min_on.as_secs_f64(), self.left);
            self.blind.iter_mut().for_each(|it| it.running += watts);
        }
        is_admitted
    }

    /// `counted` seconds of its run have been taken from the forecasts already.
    fn may_carry_on(&self, claim: &Claim, counted: f64) -> bool {
        let affords = |forecast: Forecast, seconds: f64| {
            let seconds = seconds.max(self.step).max(counted);
            (forecast.with(claim.watts * counted)).affords(claim.watts, seconds, self.left)
        };
        let all = self.forecasts;
        let needed = |(share, most): (f64, f64)| self.left - most.min(self.left * share);
        match claim.is_compressor {
            true => affords(all.likely, needed(COMPRESSOR_SHORTFALL)),
            false => affords(all.likely, needed(HEATER_SHORTFALL)) && affords(all.last_chance, 0.0),
        }
    }

    fn may_start(&self, claim: &Claim) -> bool {
        (self.forecasts.cautious).affords(claim.watts, self.left, self.left)
            && (claim.watts <= self.spare_watts || self.is_worth_a_start(claim, self.left))
    }

    fn may_start_later(&self, claim: &Claim) -> bool {
        let Forecast { joules, watts } = self.forecasts.cautious;
        let seconds = (joules - watts * self.left) / claim.watts;
        self.is_worth_a_start(claim, seconds.min(self.left))
    }

    /// With `left` to go: half of the shortest run lies in this window, and the next can bear the
    /// rest.
    fn is_worth_a_start(&self, claim: &Claim, left: f64) -> bool {
        let overhang = self.overhang(claim.min_on.as_secs_f64(), left);
        let shortest = claim.min_on.max(SHORTEST_RUN).as_secs_f64();
        left >= shortest / 2.0 && claim.watts * overhang <= self.next_joules.max(0.0)
    }

    /// Sets `watts` aside until the window ends, of which `counted` seconds were already.
    fn reserve(&mut self, watts: f64, counted: f64) {
        for forecast in [&mut self.forecasts.cautious, &mut self.forecasts.likely] {
            forecast.joules += watts * counted;
            forecast.watts += watts;
        }
        self.spare_watts -= watts;
    }

    /// How much of a run lies in the next window, if it starts with `left` to go.
    fn overhang(&self, seconds: f64, left: f64) -> f64 {
        (seconds - left).clamp(0.0, self.window)
    }

    fn seconds_until(&self, at: Time) -> f64 {
        (at.max(self.now) - self.now).as_secs_f64()
    }
}
