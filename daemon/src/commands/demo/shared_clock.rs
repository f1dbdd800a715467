//! The simulated time that the demo's threads share.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use jiff::Timestamp;
use tokio::time::Instant;

use crate::adapters::{clock::Clock, lock};

pub(super) const FASTEST: u16 = 1000;

#[derive(Clone)]
pub(super) struct SharedClock(Arc<Mutex<Clock>>);

impl SharedClock {
    pub fn new(speed: u16) -> Self {
        let clock = Clock::new(Instant::now(), Timestamp::now(), speed.into());
        Self(Arc::new(Mutex::new(clock)))
    }

    pub fn elapsed(&self) -> Duration {
        lock(&self.0).time(Instant::now()).since_start()
    }

    pub fn speed(&self) -> u16 {
        lock(&self.0).speed() as u16
    }

    pub fn set_speed(&self, speed: u16) {
        lock(&self.0).set_speed(Instant::now(), speed.into());
    }
}
