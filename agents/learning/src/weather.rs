//! The weather that a room expects: the usual course of a day, and as much of a forecast as has
//! lately come true.

use std::collections::VecDeque;

use bdi::Time;

use super::{HOUR, model::Sky};

const HOURS: usize = 24;
/// The usual day is a running mean of about this many days.
const DAYS_KEPT: f64 = 7.0;
/// A forecast is judged by what it said this many hours before.
const LEAD: usize = 4;
/// The weight of one hour in a forecast's record.
const RECORD_WEIGHT: f64 = 1.0 / 48.0;
/// A forecast that claims less than this has proven little, in K and in units of sun.
const LEAST_CLAIM: (f64, f64) = (0.3, 0.03);
/// A forecast that has claimed less than this, in K², is not yet shown wrong.
const UNTESTED: f64 = 0.01;
/// The share of its claims that may come true by chance.
const CHANCE: f64 = 0.25;
/// A plan counts on this share of the extra sun that is promised: a cold morning is worse than a
/// warm afternoon.
const HOPE: f64 = 0.6;
/// The unit of sun, in W/m².
const BRIGHT: f64 = 1000.0;

/// One instant of a forecast. Between two of them the weather changes linearly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weather {
    at: Time,
    celsius: f64,
    sun: Option<f64>,
}

impl Weather {
    /// `sun` is the global horizontal irradiance in W/m², if the forecast has it.
    pub fn new(at: Time, celsius: f64, sun: Option<f64>) -> Self {
        let sun = sun.map(|it| it / BRIGHT);
        Self { at, celsius, sun }
    }
}

/// For now and each coming hour: the outdoor temperature, and the sun beyond the usual.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Coming([(f64, f64); HOURS + 1]);

impl Coming {
    pub fn at(&self, hours: f64) -> (f64, f64) {
        let hour = (hours as usize).min(HOURS - 1);
        let (from, to, share) = (self.0[hour], self.0[hour + 1], hours - hour as f64);
        (between(from.0, to.0, share), between(from.1, to.1, share))
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct WeatherModel {
    /// In order.
    pub forecast: Vec<Weather>,
    /// The change of the outdoor temperature in the hour that ends at each hour of the day.
    usual_change: UsualDay,
    usual_sun: UsualDay,
    /// The last full hour, and the outdoor temperature then.
    last: Option<(usize, Option<f64>)>,
    /// How much warmer the forecast was than the sensor, when that last read.
    offset: f64,
    temperature: Record,
    sun: Record,
}

impl WeatherModel {
    /// Learns, once in each hour of the day.
    pub fn observe(&mut self, now: Time, hour: f64, outdoors: Option<f64>) {
        let whole = hour as usize % HOURS;
        let before = match self.last {
            Some((last, _)) if last == whole => return,
            Some((last, before)) if (last + 1) % HOURS == whole => before,
            _ => {
                self.last = Some((whole, None));
                return;
            }
        };
        self.last = Some((whole, outdoors));
        if let Some((before, outdoors)) = before.zip(outdoors) {
            self.usual_change.note(whole, outdoors - before);
        }
        let (present, later) = (self.at(now), self.at(now + LEAD as u32 * HOUR));
        if let Some((present, outdoors)) = present.zip(outdoors) {
            self.offset = present.celsius - outdoors;
        }
        // With no sensor, a forecast can only be judged by its later self.
        let outdoors = outdoors.or(present.map(|it| it.celsius - self.offset));
        let usual: f64 = self.usual_changes(hour).take(LEAD).sum();
        let claim = outdoors
            .zip(present.zip(later))
            .map(|(outdoors, it)| Claim {
                usual: outdoors + usual,
                extra: it.1.celsius - it.0.celsius - usual,
            });
        self.temperature.judge(outdoors, claim);
        let claim =
            (self.extra_sun(later, hour + LEAD as f64)).map(|extra| Claim { usual: 0.0, extra });
        self.sun.judge(self.extra_sun(present, hour), claim);
        if let Some(sun) = present.and_then(|it| it.sun) {
            self.usual_sun.note(whole, sun);
        }
    }

    /// `guess` is the outdoor temperature that is assumed, if none is measured. The daily gains hold
    /// the usual sun.
    pub fn sky(&self, now: Time, hour: f64, guess: Option<f64>) -> Sky {
        let present = self.at(now);
        Sky {
            sun: self.credence() * self.extra_sun(present, hour).unwrap_or_default(),
            guess_error: (present.zip(guess))
                .map_or(0.0, |(it, guess)| it.celsius - self.offset - guess),
        }
    }

    /// Only a forecast's changes are used, so its error at this place does not matter. The room
    /// feels this `share` of them.
    pub fn coming(&self, now: Time, hour: f64, mut outdoors: f64, share: f64) -> Coming {
        let trust = share * self.temperature.trust(LEAST_CLAIM.0);
        let sun_trust = self.credence() * self.sun.trust(LEAST_CLAIM.1);
        let mut coming = [(outdoors, self.sky(now, hour, None).sun); HOURS + 1];
        let mut before = self.at(now);
        for (ahead, usual) in (1..=HOURS).zip(self.usual_changes(hour)) {
            let weather = before.and_then(|_| self.at(now + ahead as u32 * HOUR));
            let change = before.zip(weather).map(|it| it.1.celsius - it.0.celsius);
            outdoors += between(usual, change.unwrap_or(usual), trust);
            let sun = self.extra_sun(weather, hour + ahead as f64);
            let sun = sun.map_or(0.0, |it| sun_trust * it.min(HOPE * it));
            (coming[ahead], before) = ((outdoors, sun), weather);
        }
        Coming(coming)
    }

    /// No sensor measures the sun, so a forecast is believed on that only while a good part of its
    /// temperatures comes true.
    fn credence(&self) -> f64 {
        let Record {
            claimed, came_true, ..
        } = self.temperature;
        let slope = (came_true + UNTESTED) / (claimed + UNTESTED);
        ((slope - CHANCE) / CHANCE).clamp(0.0, 1.0)
    }

    fn at(&self, at: Time) -> Option<Weather> {
        let after = self.forecast.partition_point(|it| it.at <= at);
        let (from, to) = (self.forecast[..after].last()?, self.forecast.get(after)?);
        let share = (at - from.at).as_secs_f64() / (to.at - from.at).as_secs_f64();
        Some(Weather {
            at,
            celsius: between(from.celsius, to.celsius, share),
            sun: from.sun.zip(to.sun).map(|it| between(it.0, it.1, share)),
        })
    }

    fn extra_sun(&self, weather: Option<Weather>, hour: f64) -> Option<f64> {
        Some(weather?.sun? - self.usual_sun.at(hour)?)
    }

    /// The usual change in each hour from this one on. A warm or cold spell is no part of it.
    fn usual_changes(&self, hour: f64) -> impl Iterator<Item = f64> {
        // A mean of few days is mostly chance, so it counts for less.
        let changes = (self.usual_change.0).map(|(mean, days)| mean * days / (days + 1.0));
        let trend = changes.iter().sum::<f64>() / HOURS as f64;
        let (whole, share) = (hour as usize, hour.fract());
        (whole + 1..).map(move |end| {
            between(changes[end % HOURS], changes[(end + 1) % HOURS], share) - trend
        })
    }
}

/// For each hour of the day, a running mean and the days that it rests on.
#[derive(Debug, Clone, Default)]
struct UsualDay([(f64, f64); HOURS]);

impl UsualDay {
    fn note(&mut self, hour: usize, value: f64) {
        let (mean, days) = &mut self.0[hour];
        *days = (*days + 1.0).min(DAYS_KEPT);
        *mean += (value - *mean) / *days;
    }

    fn at(&self, hour: f64) -> Option<f64> {
        let [from, to] = [0, 1].map(|ahead| self.0[(hour as usize + ahead) % HOURS]);
        (from.1 > 0.0 && to.1 > 0.0).then(|| between(from.0, to.0, hour.fract()))
    }
}

/// What would be expected with no forecast, and what the forecast adds to that.
#[derive(Debug, Clone, Copy)]
struct Claim {
    usual: f64,
    extra: f64,
}

/// How much of what a forecast has claimed came true: the slope of a running regression.
#[derive(Debug, Clone, Default)]
struct Record {
    /// One for each of the last hours, oldest first.
    open: VecDeque<Option<Claim>>,
    claimed: f64,
    came_true: f64,
}

impl Record {
    fn judge(&mut self, outcome: Option<f64>, next: Option<Claim>) {
        self.open.push_back(next);
        if self.open.len() > LEAD
            && let Some((claim, outcome)) = self.open.pop_front().flatten().zip(outcome)
        {
            let product = claim.extra * (outcome - claim.usual);
            self.claimed = between(self.claimed, claim.extra.powi(2), RECORD_WEIGHT);
            self.came_true = between(self.came_true, product, RECORD_WEIGHT);
        }
    }

    fn trust(&self, least_claim: f64) -> f64 {
        (self.came_true / (self.claimed + least_claim.powi(2))).clamp(0.0, 1.0)
    }
}

fn between(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}
