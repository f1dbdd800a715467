//! Summing one place's values into samples. No timer is needed: the values that have held since the
//! last change are added at the next change.

use super::archive::{Place, SLOT_SECONDS, Sample, Series, Slot, Stretch};

/// The values that hold until the next change.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Present {
    /// The temperature, and the targets for heating and cooling.
    pub celsius: [Option<f64>; 3],
    /// Heating, and cooling.
    pub runs: [bool; 2],
}

/// The slot that is being filled.
#[derive(Debug, Default)]
struct Sums {
    seconds: f64,
    seconds_read: f64,
    degree_seconds: f64,
    seconds_run: [f64; 2],
}

impl Sums {
    /// Resumes a sample at `second`, so that a restart adds to it and does not replace it.
    fn resume(sample: Sample, second: u64) -> Self {
        let ([celsius, ..], [Some(heating), Some(cooling)]) = (sample.celsius(), sample.shares())
        else {
            return Self::default();
        };
        let seconds = (second % u64::from(SLOT_SECONDS)).max(1) as f64;
        Self {
            seconds,
            seconds_read: celsius.map_or(0.0, |_| seconds),
            degree_seconds: celsius.unwrap_or_default() * seconds,
            seconds_run: [heating * seconds, cooling * seconds],
        }
    }
}

#[derive(Debug)]
pub(super) struct Track {
    place: Place,
    pub series: Series,
    pub present: Present,
    /// In seconds of wall time.
    summed_to: u64,
    sums: Sums,
    pub unsaved: Vec<Stretch>,
}

pub(super) fn slot_of(second: u64) -> Slot {
    Slot::try_from(second / u64::from(SLOT_SECONDS)).unwrap_or(Slot::MAX)
}

impl Track {
    pub fn new(place: Place, series: Series, second: u64) -> Self {
        let sums = Sums::resume(series.get(slot_of(second)), second);
        Self {
            place,
            series,
            present: Present::default(),
            summed_to: second,
            sums,
            unsaved: Vec::new(),
        }
    }

    pub fn advance(&mut self, second: u64) {
        while self.summed_to < second {
            let end = (self.summed_to + 1).next_multiple_of(SLOT_SECONDS.into());
            self.sum_up((second.min(end) - self.summed_to) as f64);
            if end <= second {
                self.store_sample();
                self.sums = Sums::default();
            }
            self.summed_to = second.min(end);
        }
    }

    /// Advances, and stores the unfinished slot too.
    pub fn catch_up(&mut self, second: u64) {
        self.advance(second);
        self.store_sample();
    }

    /// The wall clock has stepped.
    pub fn step_clock(&mut self, from: u64, to: u64) {
        self.catch_up(from);
        if slot_of(from) != slot_of(to) {
            self.sums = Sums::default();
        }
        self.summed_to = to;
    }

    fn sum_up(&mut self, seconds: f64) {
        let sums = &mut self.sums;
        sums.seconds += seconds;
        if let [Some(celsius), ..] = self.present.celsius {
            sums.seconds_read += seconds;
            sums.degree_seconds += celsius * seconds;
        }
        for (sum, runs) in sums.seconds_run.iter_mut().zip(self.present.runs) {
            *sum += if runs { seconds } else { 0.0 };
        }
    }

    fn store_sample(&mut self) {
        let (sums, [latest, low, high]) = (&self.sums, self.present.celsius);
        let mean = (sums.seconds_read > 0.0).then(|| sums.degree_seconds / sums.seconds_read);
        let shares = sums.seconds_run.map(|run| run / sums.seconds.max(1.0));
        let sample = Sample::new([mean.or(latest), low, high], shares);
        let slot = slot_of(self.summed_to);
        self.series.put(slot, sample);

        if let Some(Stretch(_, first, samples)) = self.unsaved.last_mut()
            && let Some(index) = slot.checked_sub(*first).map(|it| it as usize)
            && index <= samples.len()
        {
            samples.truncate(index);
            samples.push(sample);
        } else {
            let stretch = Stretch(self.place.clone(), slot, vec![sample]);
            self.unsaved.push(stretch);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_within_a_slot_keeps_what_the_slot_held() {
        let mut before = Track::new(None, Series::default(), 3000);
        before.present = Present {
            celsius: [Some(18.0), None, None],
            runs: [true, false],
        };
        before.catch_up(3150);
        let mut after = Track::new(None, before.series, 3150);
        after.advance(3300);
        let expected = Sample::new([Some(18.0), None, None], [0.5, 0.0]);
        assert_eq!(after.series.get(10), expected);
    }
}
