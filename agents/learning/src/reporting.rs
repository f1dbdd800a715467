//! Estimates a sensor's resolution and noise, whether it reports on change, and whether it froze.

/// In K. The model is never more exact than this, however good the sensor.
const LEAST_NOISE: f64 = 0.04;
/// Even a sensor that reports on change reports this often, in hours, while it works.
const LONGEST_SILENCE: f64 = 1.5;
/// The weight of one report in each running mean. Noise needs many reports to estimate.
const JITTER_WEIGHT: f64 = 0.02;
const IRREGULARITY_WEIGHT: f64 = 0.15;
const THRESHOLD_WEIGHT: f64 = 0.1;
/// One wild reading must not pass for noise. In K².
const LARGEST_JITTER: f64 = 0.25;
/// Periodic reports keep their interval to within this share.
const INTERVAL_TOLERANCE: f64 = 0.2;
/// The irregularity from which a sensor is taken to report on change.
const ON_CHANGE: f64 = 0.3;
/// The share of its threshold within which a silent sensor most likely is.
const SILENT_BAND: f64 = 0.45;
/// A value may be frozen once it has stood this long, this many times its longest recent plateau,
/// through this many reports, and through this many hours of running.
const FROZEN_HOURS: f64 = 1.0;
const FROZEN_PLATEAUS: f64 = 3.0;
const FROZEN_REPEATS: u32 = 6;
const FROZEN_WORK: f64 = 0.25;
/// A steady room may take this long to cross a coarse sensor's step, in hours for each kelvin.
const SLOWEST_DRIFT: f64 = 16.0;
const PLATEAU_MEMORY: f64 = 48.0;
/// No thermometer counts in larger steps, in K.
const COARSEST: f64 = 1.0;

#[derive(Debug, Clone, Default)]
pub struct Reporting {
    last: Option<Report>,
    /// The smallest change that the sensor has reported.
    resolution: Option<f64>,
    /// Near 1 if the sensor reports on change, and near 0 if it reports periodically.
    irregularity: f64,
    /// The usual change between two reports.
    threshold: f64,
    jitter: f64,
    changed_at: f64,
    repeats: u32,
    /// The hours for which equipment has run since the value changed.
    work: f64,
    /// The longest recent time between two changes, in hours.
    plateau: f64,
}

#[derive(Debug, Clone, Copy)]
struct Report {
    value: f64,
    error: f64,
    at: f64,
    after: f64,
}

impl Reporting {
    /// `error` is how far the value is from what was expected.
    pub fn hear(&mut self, value: f64, error: f64, at: f64) {
        let after = self.last.map_or(0.0, |last| at - last.at);
        let Some(last) = self.last.replace(Report {
            value,
            error,
            at,
            after,
        }) else {
            (self.changed_at, self.repeats, self.work) = (at, 0, 0.0);
            return;
        };
        let change = (value - last.value).abs();
        self.jitter += JITTER_WEIGHT
            * (((error - last.error).powi(2) / 2.0).min(LARGEST_JITTER) - self.jitter);
        self.repeats = self.repeats.saturating_add(1);
        if change > 1e-3 {
            (self.repeats, self.work) = (0, 0.0);
            let plateau = at - std::mem::replace(&mut self.changed_at, at);
            self.plateau = plateau.max(self.plateau * (-plateau / PLATEAU_MEMORY).exp());
            self.resolution = Some(
                self.resolution
                    .map_or(change, |resolution| resolution.min(change)),
            );
            let is_irregular = (after - last.after).abs()
                > INTERVAL_TOLERANCE * after.max(last.after)
                && after > 1.0 / 60.0;
            self.irregularity +=
                IRREGULARITY_WEIGHT * (f64::from(u8::from(is_irregular)) - self.irregularity);
            self.threshold =
                (self.threshold + THRESHOLD_WEIGHT * (change - self.threshold)).min(1.0);
        }
    }

    pub fn count_work(&mut self, hours: f64) {
        self.work += hours;
    }

    /// An idle room may well stand still, so only a value that equipment fails to move is suspect.
    pub fn seems_frozen(&self) -> bool {
        let longest = FROZEN_HOURS
            .max(FROZEN_PLATEAUS * self.plateau)
            .max(SLOWEST_DRIFT * self.resolution.unwrap_or_default().min(COARSEST));
        let has_stood = |last: Report| last.at - self.changed_at > longest;
        self.repeats >= FROZEN_REPEATS
            && self.work > FROZEN_WORK
            && self.last.is_some_and(has_stood)
    }

    pub fn forget_last(&mut self) {
        self.last = None;
    }

    /// The variance of a reading. A coarse sensor's rounding error repeats, so it counts double.
    pub fn noise(&self) -> f64 {
        let rounding = self
            .resolution
            .map_or(0.0, |resolution| resolution.min(COARSEST).powi(2) / 6.0);
        rounding.max(self.jitter).max(LEAST_NOISE.powi(2))
    }

    /// Silence from a sensor that reports on change means that the temperature is near its last
    /// report. If `expected` is not, this returns a weak pseudo-reading and its variance.
    pub fn silence(&self, expected: f64, now: f64) -> Option<(f64, f64)> {
        let last = self
            .last
            .filter(|last| self.irregularity > ON_CHANGE && now - last.at < LONGEST_SILENCE)?;
        let band = SILENT_BAND * self.threshold;
        ((expected - last.value).abs() > band && !self.seems_frozen()).then(|| {
            (
                expected.clamp(last.value - band, last.value + band),
                (0.5 * self.threshold).powi(2),
            )
        })
    }
}
