//! The energy that the house has drawn lately. It is kept on monotonic time, so that any window
//! can be summed, whatever the wall clock does.

use std::{collections::VecDeque, ops::RangeInclusive, time::Duration};

use bdi::Time;

use super::lag::DELAY;

/// Totals are thinned to about this many for a window.
const TOTALS: u32 = 720;

/// Hearth's own draw is known at every moment, and the other loads' only at the meter's reports.
/// So the time up to the last report is closed, and the time since is estimated.
#[derive(Debug, Clone)]
pub(super) struct Ledger {
    /// The running total of joules, oldest first. The last is where the closed time ends.
    totals: VecDeque<(Time, f64)>,
    /// Each change of Hearth's own watts, from before the closed time ends.
    own: VecDeque<(Time, f64)>,
}

impl Ledger {
    pub fn new(now: Time) -> Self {
        Self {
            totals: [(now, 0.0)].into(),
            own: [(now, 0.0)].into(),
        }
    }

    /// Nothing is known of the time before this.
    pub fn begins(&self) -> Time {
        self.totals.front().map_or(Time::ZERO, |it| it.0)
    }

    pub fn own_watts(&self) -> f64 {
        self.own.back().map_or(0.0, |it| it.1)
    }

    pub fn set_own_watts(&mut self, now: Time, watts: f64) {
        if watts != self.own_watts() {
            self.own.pop_back_if(|it| it.0 == now);
            self.own.push_back((now, watts));
        }
    }

    /// The age and the watts of Hearth's last switching, if it is the only one in the last `span`.
    pub fn only_switching(&self, now: Time, span: Duration) -> Option<(Duration, f64)> {
        let mut newest = self.own.iter().rev();
        let (&(at, watts), &(earlier, before)) = newest.next().zip(newest.next())?;
        (earlier + span <= now && now < at + span).then(|| (now - at, watts - before))
    }

    /// The least and most of Hearth's own watts in the last `span`.
    pub fn own_watts_within(&self, now: Time, span: Duration) -> RangeInclusive<f64> {
        let (mut least, mut most) = (f64::MAX, 0.0_f64);
        for &(at, watts) in self.own.iter().rev() {
            (least, most) = (least.min(watts), most.max(watts));
            if at + span <= now {
                break;
            }
        }
        least.min(most)..=most
    }

    /// Closes the time up to `until`, in which the other loads drew `others`.
    pub fn close(&mut self, until: Time, others: f64, window: Duration) {
        let (from, mut total) = self.closed();
        for (end, joules) in Vec::from_iter(self.stretches(from, until, others)) {
            total += joules;
            let before_last = self.totals.iter().nth_back(1);
            if before_last.is_some_and(|it| end < it.0 + window / TOTALS) {
                self.totals.pop_back();
            }
            self.totals.push_back((end, total));
        }
        for (list, kept) in [(&mut self.totals, window), (&mut self.own, DELAY)] {
            while list.get(1).is_some_and(|it| it.0 + kept <= until) {
                list.pop_front();
            }
        }
    }

    /// The joules since `from`, if the other loads have drawn `others` since the last report.
    pub fn joules(&self, from: Time, now: Time, others: f64) -> f64 {
        let (closed_at, total) = self.closed();
        let open = self.stretches(from.max(closed_at), now, others);
        total - self.total_at(from) + open.map(|(_, joules)| joules).sum::<f64>()
    }

    fn closed(&self) -> (Time, f64) {
        self.totals.back().copied().unwrap_or((Time::ZERO, 0.0))
    }

    fn total_at(&self, at: Time) -> f64 {
        let next = self.totals.partition_point(|it| it.0 <= at);
        match (self.totals.get(next.wrapping_sub(1)), self.totals.get(next)) {
            (Some(&(from, before)), Some(&(to, after))) => {
                before + (after - before) * (at - from).div_duration_f64(to - from)
            }
            (one, other) => one.or(other).map_or(0.0, |it| it.1),
        }
    }

    /// The end and the joules of each stretch of steady draw. Export earns no credit, since a
    /// capacity tariff may count import alone.
    fn stretches(&self, from: Time, to: Time, others: f64) -> impl Iterator<Item = (Time, f64)> {
        let ends = self.own.iter().skip(1).map(|it| it.0).chain([to]);
        (self.own.iter().zip(ends)).filter_map(move |(&(start, own), end)| {
            let (start, end) = (start.max(from), end.min(to));
            (start < end).then(|| (end, (own + others).max(0.0) * (end - start).as_secs_f64()))
        })
    }
}
