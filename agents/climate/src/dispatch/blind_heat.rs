//! The bound on heat that a model gives a room with no reading.
//!
//! It rests only on what the relays did while the room had a reading, so no model can move it.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Direction, Id};
use hearth_guard::ZoneId;

use super::{Dispatch, relays::agent_time};

const HOUR: Duration = Duration::from_hours(1);
/// The room's need is its share of running over about this many hours.
const MEMORY_HOURS: f64 = 24.0;
/// The highest need counts, and fades over this many hours, so that a holiday does not lower it.
const PEAK_HOURS: f64 = 30.0 * 24.0;
/// The bound leaves room for colder weather: a factor on the need, a share beside it, and a least.
const FACTOR: f64 = 1.5;
const MARGIN: f64 = 0.1;
const LEAST_SHARE: f64 = 0.3;
/// Hours of running that may be taken ahead of the share, as for a morning's warming.
const RESERVE: f64 = 3.0;
/// The hours that must be back in the reserve for the heat to resume. A restart gives as much.
const RESUME_AT: f64 = 0.5;

/// A token bucket of running time.
#[derive(Debug, Clone)]
pub(super) struct BlindHeat {
    recent: f64,
    need: f64,
    hours_known: f64,
    reserve: f64,
    is_spent: bool,
    /// When it was last counted, and whether the room then had a reading and was being heated.
    last: Option<(Time, bool, bool)>,
}

impl BlindHeat {
    /// `percent` is the need as it was saved.
    pub fn new(percent: Option<u8>) -> Self {
        let need = f64::from(percent.unwrap_or(0).min(100)) / 100.0;
        Self {
            recent: need,
            need,
            hours_known: percent.map_or(0.0, |_| MEMORY_HOURS),
            reserve: RESUME_AT,
            is_spent: false,
            last: None,
        }
    }

    pub fn need_in_percent(&self) -> u8 {
        (100.0 * self.need).round() as u8
    }

    fn share(&self) -> f64 {
        (FACTOR * self.need + MARGIN).clamp(LEAST_SHARE, 1.0)
    }

    /// Counts the time until `now`, and returns when the bound next stops or frees the heat.
    fn count(&mut self, now: Time, has_reading: bool, is_heated: bool) -> Option<Time> {
        if let Some((at, had_reading, was_heated)) =
            self.last.replace((now, has_reading, is_heated))
        {
            let (hours, heat) = (
                (now - at).div_duration_f64(HOUR),
                f64::from(u8::from(was_heated)),
            );
            let spent = if had_reading { 0.0 } else { heat };
            self.reserve = (self.reserve + hours * (self.share() - spent)).min(RESERVE);
            if had_reading && hours > 0.0 {
                self.hours_known = (self.hours_known + hours).min(MEMORY_HOURS);
                self.recent += (hours / self.hours_known).min(1.0) * (heat - self.recent);
                // The first hours are no fair sample of a day.
                let peak = match self.hours_known < MEMORY_HOURS {
                    true => 0.0,
                    false => self.need * (-hours / PEAK_HOURS).exp(),
                };
                self.need = self.recent.max(peak);
            }
        }
        self.is_spent = self.reserve < if self.is_spent { RESUME_AT } else { 0.0 };
        let hours = match self.is_spent {
            true => (RESUME_AT - self.reserve) / self.share(),
            false if is_heated && !has_reading => self.reserve / (1.0 - self.share()),
            false => return None,
        };
        (hours < 48.0).then(|| now + HOUR.mul_f64(hours) + Duration::from_secs(1))
    }
}

impl Dispatch {
    /// Has the guard refuse a room blind heat while it is over its bound. Call it whenever the room's
    /// reading or its status changes, and at the time that it returns.
    pub fn bound_blind_heat(&mut self, room: &Id, has_reading: bool) -> Option<Time> {
        let (bound, &zone) = (self.blind_heat.get_mut(room)?, self.zones.get(room)?);
        let ZoneId(id, index) = zone;
        let (circuit, now) = (&mut self.circuits[id.0], agent_time(self.bank.guard.now()));
        let is_heated = circuit.zones[index].status.running == Some(Direction::Heat);
        let due = bound.count(now, has_reading, is_heated);
        self.bank.guard.allow_fallback(zone, !bound.is_spent);
        circuit.zones[index].blind_bound =
            (bound.is_spent).then(|| (100.0 * bound.share()).round() as u8);
        if circuit.update_vetoes(index, &self.bank) {
            self.unsettled.insert(id);
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hours of heat that a model which always asks for heat gets in a blind day.
    fn greedy_day(mut bound: BlindHeat, from: Time) -> f64 {
        let (mut now, mut hours, end) = (from, 0.0, from + 24 * HOUR);
        while now < end {
            bound.count(now, false, false);
            let is_heated = !bound.is_spent;
            let next = bound
                .count(now, false, is_heated)
                .map_or(end, |it| it.min(end));
            hours += (next - now).div_duration_f64(HOUR) * f64::from(u8::from(is_heated));
            now = next;
        }
        hours
    }

    #[test]
    fn a_model_gets_half_as_much_again_as_the_room_needed_and_a_reserve() {
        let mut bound = BlindHeat::new(None);
        let at = |minutes: u64| Time::from_start(Duration::from_mins(minutes));
        for minute in 0..2880 {
            bound.count(at(minute), true, minute % 10 < 2);
        }
        assert_eq!(bound.need_in_percent(), 20);
        let hours = greedy_day(bound, at(2880));
        assert!(
            (0.4 * 24.0 + 2.4..0.4 * 24.0 + 3.1).contains(&hours),
            "{hours}"
        );
    }

    #[test]
    fn a_weeks_holiday_leaves_most_of_the_need() {
        let mut bound = BlindHeat::new(Some(45));
        for hour in 0..=168 {
            bound.count(Time::from_start(hour * HOUR), true, false);
        }
        assert_eq!(bound.need_in_percent(), 36);
    }

    #[test]
    fn a_restart_keeps_the_need_and_gives_little_reserve() {
        let start = Time::from_start(Duration::ZERO);
        let hours = greedy_day(BlindHeat::new(Some(20)), start);
        assert!(
            (0.4 * 24.0 - 0.1..0.4 * 24.0 + 0.6).contains(&hours),
            "{hours}"
        );
        assert!(greedy_day(BlindHeat::new(None), start) < 0.3 * 24.0 + 0.6);
        assert!(greedy_day(BlindHeat::new(Some(255)), start) > 23.9);
    }
}
