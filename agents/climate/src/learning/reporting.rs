//! How a room's sensor reports: how coarsely, how noisily, and whether its silence means anything.

const LEAST_NOISE: f64 = 0.04;
/// Even a sensor that reports on change says something this often, in hours, if it lives.
const LONGEST_SILENCE: f64 = 1.5;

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
            return;
        };
        let change = (value - last.value).abs();
        // One wild reading must not pass for noise.
        self.jitter += 0.02 * (((error - last.error).powi(2) / 2.0).min(0.25) - self.jitter);
        if change > 1e-3 {
            self.grain = Some(self.grain.map_or(change, |grain| grain.min(change)));
            let is_irregular =
                (after - last.after).abs() > 0.2 * after.max(last.after) && after > 1.0 / 60.0;
            self.irregularity += 0.15 * (f64::from(u8::from(is_irregular)) - self.irregularity);
            self.threshold = (self.threshold + 0.1 * (change - self.threshold)).min(1.0);
        }
    }

    pub fn forget_last(&mut self) {
        self.last = None;
    }

    /// The variance of a reading. The error of a coarse one repeats, so it counts for more.
    pub fn noise(&self) -> f64 {
        let rounding = self.grain.map_or(0.0, |grain| grain.min(1.0).powi(2) / 6.0);
        rounding.max(self.jitter).max(LEAST_NOISE.powi(2))
    }

    /// A sensor that reports on change says by its silence that it is still near its last value.
    /// If `expected` is not, this gives a weak reading and its variance.
    pub fn silence(&self, expected: f64, now: f64) -> Option<(f64, f64)> {
        let last = self
            .last
            .filter(|last| self.irregularity > 0.3 && now - last.at < LONGEST_SILENCE)?;
        let band = 0.45 * self.threshold;
        ((expected - last.value).abs() > band).then(|| {
            (
                expected.clamp(last.value - band, last.value + band),
                (0.5 * self.threshold).powi(2),
            )
        })
    }
}
