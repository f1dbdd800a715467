//! Simulated time, whose speed can change.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

pub(super) const FASTEST: u16 = 1000;

/// Its clones are the same clock.
#[derive(Clone)]
pub(super) struct Pace(Arc<Mutex<Stretch>>);

/// The time since the speed was last set.
struct Stretch {
    speed: u16,
    began: Instant,
    before: Duration,
}

impl Stretch {
    fn at(&self, instant: Instant) -> Duration {
        self.before + (instant - self.began) * self.speed.into()
    }
}

impl Pace {
    pub fn new(speed: u16) -> Self {
        Self(Arc::new(Mutex::new(Stretch {
            speed,
            began: Instant::now(),
            before: Duration::ZERO,
        })))
    }

    pub fn elapsed(&self) -> Duration {
        self.stretch().at(Instant::now())
    }

    pub fn speed(&self) -> u16 {
        self.stretch().speed
    }

    pub fn set_speed(&self, speed: u16) {
        let mut stretch = self.stretch();
        let began = Instant::now();
        let before = stretch.at(began);
        *stretch = Stretch {
            speed,
            began,
            before,
        };
    }

    fn stretch(&self) -> MutexGuard<'_, Stretch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
