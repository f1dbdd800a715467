//! How a room's sensor reports: how coarsely, how noisily, and whether its silence means anything.

/// In K. The model is never more exact than this, however good the sensor.
const LEAST_NOISE: f64 = 0.04;
/// Even a sensor that reports on change says something this often, in hours, if it lives.
const LONGEST_SILENCE: f64 = 1.5;
/// The weight of one report in each running mean: noise needs many to show, a habit only a few.
const JITTER_WEIGHT: f64 = 0.02;
const HABIT_WEIGHT: f64 = 0.15;
const THRESHOLD_WEIGHT: f64 = 0.1;
/// One wild reading must not pass for noise. In K².
const LARGEST_JITTER: f64 = 0.25;
/// Reports by the clock keep their interval to within this share.
const PUNCTUALITY: f64 = 0.2;
/// The irregularity from which a sensor is taken to report on change.
const ON_CHANGE: f64 = 0.3;
/// The share of its threshold within which a silent sensor most likely is.
const SILENT_BAND: f64 = 0.45;
/// A value may be frozen once it has stood this long, this many times its longest spell of late,
/// and through this many reports.
const FROZEN_HOURS: f64 = 1.0;
const FROZEN_SPELLS: f64 = 3.0;
const FROZEN_REPEATS: u32 = 6;
/// A steady room may take this long to cross a coarse sensor's step, in hours for each kelvin.
const SLOWEST_DRIFT: f64 = 16.0;
const SPELL_MEMORY: f64 = 48.0;
/// No thermometer counts in larger steps, in K.
const COARSEST: f64 = 1.0;

#[derive(Debug, Clone, Default)]
pub struct Reporting {
    last: Option<Report>,
    /// The smallest change that it has shown.
    grain: Option<f64>,
    /// Near 1 if its reports come when the temperature moves, and near 0 if by the clock.
    irregularity: f64,
    /// The usual change in such a report.
    threshold: f64,
    jitter: f64,
    changed_at: f64,
    repeats: u32,
    /// The most hours between two changes, of late.
    spell: f64,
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
            (self.changed_at, self.repeats) = (at, 0);
            return;
        };
        let change = (value - last.value).abs();
        self.jitter += JITTER_WEIGHT
            * (((error - last.error).powi(2) / 2.0).min(LARGEST_JITTER) - self.jitter);
        self.repeats = self.repeats.saturating_add(1);
        if change > 1e-3 {
            self.repeats = 0;
            let spell = at - std::mem::replace(&mut self.changed_at, at);
            self.spell = spell.max(self.spell * (-spell / SPELL_MEMORY).exp());
            self.grain = Some(self.grain.map_or(change, |grain| grain.min(change)));
            let is_irregular = (after - last.after).abs() > PUNCTUALITY * after.max(last.after)
                && after > 1.0 / 60.0;
            self.irregularity +=
                HABIT_WEIGHT * (f64::from(u8::from(is_irregular)) - self.irregularity);
            self.threshold =
                (self.threshold + THRESHOLD_WEIGHT * (change - self.threshold)).min(1.0);
        }
    }

    pub fn seems_frozen(&self) -> bool {
        let longest = FROZEN_HOURS
            .max(FROZEN_SPELLS * self.spell)
            .max(SLOWEST_DRIFT * self.grain.unwrap_or_default().min(COARSEST));
        let has_stood = |last: Report| last.at - self.changed_at > longest;
        self.repeats >= FROZEN_REPEATS && self.last.is_some_and(has_stood)
    }

    pub fn forget_last(&mut self) {
        self.last = None;
    }

    /// The variance of a reading. The error of a coarse one repeats, so it counts for more.
    pub fn noise(&self) -> f64 {
        let rounding = self
            .grain
            .map_or(0.0, |grain| grain.min(COARSEST).powi(2) / 6.0);
        rounding.max(self.jitter).max(LEAST_NOISE.powi(2))
    }

    /// A sensor that reports on change says by its silence that it is still near its last value.
    /// If `expected` is not, this gives a weak reading and its variance.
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
