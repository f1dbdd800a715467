//! Counting the run time, the energy and the cost of one room or plant.

use std::{array, collections::BTreeMap, ops::AddAssign, time::Duration};

use bdi::Time;
use jiff::{Zoned, civil::Date};
use serde::{Deserialize, Serialize};

/// Enough to set a month beside the same month of last year.
const DAYS_KEPT: usize = 400;

/// Saved as a list, since a year has many. Without a tariff it is a pair.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub(in crate::gateway) struct Amount {
    pub seconds: f64,
    pub joules: f64,
    pub cost: f64,
    /// The part of `joules` that `cost` pays for.
    pub priced_joules: f64,
}

impl From<Vec<f64>> for Amount {
    fn from(saved: Vec<f64>) -> Self {
        let [seconds, joules, cost, priced_joules] =
            array::from_fn(|index| saved.get(index).copied().unwrap_or_default());
        Self {
            seconds,
            joules,
            cost,
            priced_joules,
        }
    }
}

impl From<Amount> for Vec<f64> {
    fn from(it: Amount) -> Self {
        match it.priced_joules > 0.0 {
            true => vec![it.seconds, it.joules, it.cost, it.priced_joules],
            false => vec![it.seconds, it.joules],
        }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.seconds += other.seconds;
        self.joules += other.joules;
        self.cost += other.cost;
        self.priced_joules += other.priced_joules;
    }
}

/// What a room or a plant is using now.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Load {
    pub is_running: bool,
    pub watts: u64,
    /// The part of `watts` whose price is known.
    pub priced_watts: u64,
    pub cost_per_hour: f64,
}

impl Load {
    fn over(self, span: Duration) -> Amount {
        let seconds = span.as_secs_f64();
        Amount {
            seconds: f64::from(self.is_running) * seconds,
            joules: self.watts as f64 * seconds,
            cost: self.cost_per_hour * seconds / 3600.0,
            priced_joules: self.priced_watts as f64 * seconds,
        }
    }
}

/// What the state file keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::gateway) struct Counts {
    pub total: Amount,
    /// The last day on which anything was used.
    day: Option<(Date, Amount)>,
}

pub(super) type Days = BTreeMap<Date, Amount>;

#[derive(Debug, Clone, Default)]
pub(super) struct Meter {
    pub counts: Counts,
    /// The days with any use, other than the one in `counts`.
    pub days: Days,
    pub load: Load,
    /// `counts` go up to this time.
    counted_to: Time,
}

impl Meter {
    pub fn new(counts: Counts) -> Self {
        Self {
            counts,
            ..Self::default()
        }
    }

    /// Counts up to `now`, when local clocks read `local`. True if that closed a day.
    pub fn count(&mut self, now: Time, local: &Zoned) -> bool {
        let span = now - std::mem::replace(&mut self.counted_to, now);
        let midnight = local.start_of_day().ok();
        let since_midnight = midnight.and_then(|it| local.duration_since(&it).try_into().ok());
        let today = span.min(since_midnight.unwrap_or(span));
        let yesterday = local.date().yesterday().unwrap_or(local.date());
        self.add(yesterday, self.load.over(span - today))
            | self.add(local.date(), self.load.over(today))
    }

    /// Oldest first, with the day that is still being counted.
    pub fn all_days(&self) -> Days {
        let mut days = self.days.clone();
        days.extend(self.counts.day);
        days
    }

    fn add(&mut self, date: Date, amount: Amount) -> bool {
        if amount == Amount::default() {
            return false;
        }
        let closed = self.counts.day.take_if(|(open, _)| *open != date);
        self.days.extend(closed);
        // A clock that is set back opens a day again.
        let reopened = || (date, self.days.remove(&date).unwrap_or_default());
        self.counts.day.get_or_insert_with(reopened).1 += amount;
        self.counts.total += amount;
        while self.days.len() > DAYS_KEPT {
            self.days.pop_first();
        }
        closed.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(from: &str, hours: u64) -> Meter {
        let start: Zoned = from.parse().unwrap();
        let mut meter = Meter::default();
        (meter.load.is_running, meter.load.watts) = (true, 1000);
        for hour in 1..=hours {
            let span = Duration::from_hours(hour);
            meter.count(Time::from_start(span), &(&start + span));
        }
        meter
    }

    #[test]
    fn a_run_is_split_at_local_midnight_and_a_short_day_has_23_hours() {
        let meter = run("2027-03-27T22:30[Europe/Berlin]", 26);
        let hours = meter.all_days().into_values().map(|it| it.seconds / 3600.0);
        assert_eq!(Vec::from_iter(hours), [1.5, 23.0, 1.5]);
        assert_eq!(meter.counts.total.joules, 26.0 * 3.6e6);
    }

    #[test]
    fn old_days_go_and_the_total_stays() {
        let meter = run("2027-01-01T00:00[UTC]", 500 * 24);
        assert_eq!(meter.all_days().len(), DAYS_KEPT + 1);
        assert_eq!(meter.counts.total.seconds, 500.0 * 86_400.0);
    }
}
