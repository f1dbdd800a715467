//! What a household draws in each hour of the day, and how fast the heater makes that good.
//!
//! Both are in kelvin of the tank's [level](super::level), so neither its volume nor the heater's
//! power need be known. Standing loss counts as a draw.

use bdi::Time;
use serde::{Deserialize, Serialize};

/// How much of a day's draws, and of an hour's heating, replaces what was known.
const DRAW_WEIGHT: f64 = 0.25;
const RATE_WEIGHT: f64 = 0.1;
/// In kelvin an hour: 3 kW in 200 litres.
const USUAL_RATE: f64 = 12.0;
/// Heating at less than this share of its usual rate hides a draw.
const SLOWED: f64 = 0.7;
const ENOUGH_HOURS: f64 = 1.0 / 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draws {
    /// By the local hour.
    hourly: [Option<f64>; 24],
    pub rate: f64,
}

/// What the level has done so far in one hour of the clock.
#[derive(Debug, Default)]
pub(super) struct Tally {
    hour: usize,
    last: Option<(Time, f64, bool)>,
    hours: f64,
    fall: f64,
    heated_hours: f64,
    rise: f64,
}

impl Default for Draws {
    fn default() -> Self {
        Self {
            hourly: [None; 24],
            rate: USUAL_RATE,
        }
    }
}

impl Draws {
    pub fn is_plausible(&self) -> bool {
        let mut draws = self.hourly.iter().flatten();
        draws.all(|it| (0.0..200.0).contains(it)) && (0.5..200.0).contains(&self.rate)
    }

    /// An hour that has not been seen yet counts as the quietest that has: the standing loss.
    pub fn in_hour(&self, hour: usize) -> f64 {
        let least = || self.hourly.iter().flatten().copied().reduce(f64::min);
        self.hourly[hour % 24].or_else(least).unwrap_or(0.0)
    }

    fn learn(&mut self, tally: &Tally) {
        let mut draw = tally.fall.max(0.0);
        if tally.heated_hours >= ENOUGH_HOURS {
            let (rate, least) = (tally.rise / tally.heated_hours, SLOWED * self.rate);
            draw += (least - rate).max(0.0) * tally.heated_hours;
            self.rate = (self.rate + RATE_WEIGHT * (rate.max(least) - self.rate)).clamp(1.0, 100.0);
        }
        let known = &mut self.hourly[tally.hour];
        *known = Some(
            known
                .map_or(draw, |old| old + DRAW_WEIGHT * (draw - old))
                .min(100.0),
        );
    }
}

impl Tally {
    /// `level` is `None` while it says nothing of the household: with a sensor lost, or the tank off.
    pub fn observe(
        &mut self,
        draws: &mut Draws,
        now: Time,
        hour: usize,
        level: Option<f64>,
        is_heating: bool,
    ) {
        if let Some(((at, before, was_heating), level)) = self.last.zip(level) {
            let hours = (now - at).as_secs_f64() / 3600.0;
            self.hours += hours;
            match was_heating {
                true => {
                    (self.heated_hours, self.rise) =
                        (self.heated_hours + hours, self.rise + level - before)
                }
                false => self.fall += before - level,
            }
        }
        if hour != self.hour {
            if (0.5..1.5).contains(&self.hours) {
                draws.learn(self);
            }
            *self = Self {
                hour,
                ..Self::default()
            };
        }
        self.last = level.map(|it| (now, it, is_heating));
    }
}
