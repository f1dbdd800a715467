//! The gateway's time, from the monotonic clock, and steps of the wall clock.

use std::time::Duration;

use bdi::Time;
use jiff::{SignedDuration, Timestamp};
use tokio::time::Instant;

/// Less than this is not worth telling the gateway.
const LEAST_STEP: Duration = Duration::from_secs(1);

pub struct Clock {
    start: Instant,
    /// The wall clock at `start`, as it would have read after the last step.
    wall_at_start: Timestamp,
    speed: f64,
    /// When the speed was last set, and the gateway's time then.
    paced: (Instant, Duration),
}

impl Clock {
    pub fn new(start: Instant, wall_at_start: Timestamp, speed: f64) -> Self {
        Self {
            start,
            wall_at_start,
            speed,
            paced: (start, Duration::ZERO),
        }
    }

    /// Time goes on from where it is at `instant`.
    pub fn set_speed(&mut self, instant: Instant, speed: f64) {
        self.paced = (instant, self.time(instant).since_start());
        self.speed = speed;
    }

    pub fn time(&self, instant: Instant) -> Time {
        let (since, before) = self.paced;
        Time::from_start(before.saturating_add(scale(instant - since, self.speed)))
    }

    /// `None` if it is too far off to say.
    pub fn instant(&self, time: Time) -> Option<Instant> {
        let (since, before) = self.paced;
        let ahead = time.since_start().saturating_sub(before);
        since.checked_add(scale(ahead, self.speed.recip()))
    }

    /// The gateway's new wall clock, if the system's has stepped since the last one.
    pub fn step(&mut self, instant: Instant, wall: Timestamp) -> Option<Timestamp> {
        let wall_at_start = wall.checked_sub(instant - self.start).ok()?;
        let step: SignedDuration = wall_at_start.duration_since(self.wall_at_start);
        if step.unsigned_abs() < LEAST_STEP {
            return None;
        }
        self.wall_at_start = wall_at_start;
        wall_at_start
            .checked_add(self.time(instant).since_start())
            .ok()
    }
}

fn scale(span: Duration, factor: f64) -> Duration {
    Duration::try_from_secs_f64(span.as_secs_f64() * factor).unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn at(time: &str) -> Timestamp {
        format!("2027-01-11T{time}Z").parse().unwrap()
    }

    #[test]
    fn speed_multiplies_time_and_is_no_step() {
        let start = Instant::now();
        let mut clock = Clock::new(start, at("06:00:00"), 8.0);
        assert_eq!(clock.time(start + MINUTE), Time::from_start(8 * MINUTE));
        assert_eq!(
            clock.instant(Time::from_start(8 * MINUTE)),
            Some(start + MINUTE)
        );
        assert_eq!(clock.step(start + MINUTE, at("06:01:00.2")), None);
    }

    #[test]
    fn a_new_speed_makes_no_jump() {
        let start = Instant::now();
        let mut clock = Clock::new(start, at("06:00:00"), 8.0);
        clock.set_speed(start + MINUTE, 2.0);
        assert_eq!(clock.time(start + MINUTE), Time::from_start(8 * MINUTE));
        let (later, its_time) = (start + 2 * MINUTE, Time::from_start(10 * MINUTE));
        assert_eq!(clock.time(later), its_time);
        assert_eq!(clock.instant(its_time), Some(later));
        assert_eq!(clock.step(later, at("06:02:00")), None);
    }

    #[test]
    fn a_step_either_way_is_told_once() {
        let start = Instant::now();
        let mut clock = Clock::new(start, at("06:00:00"), 1.0);
        assert_eq!(
            clock.step(start + MINUTE, at("09:00:00")),
            Some(at("09:00:00"))
        );
        assert_eq!(clock.step(start + 2 * MINUTE, at("09:01:00")), None);
        assert_eq!(
            clock.step(start + 3 * MINUTE, at("05:00:00")),
            Some(at("05:00:00"))
        );
    }
}
