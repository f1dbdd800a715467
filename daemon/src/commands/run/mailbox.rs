//! Events from other threads to the control loop.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hearth_config::{Config, Id};
use indexmap::IndexMap;
use tokio::sync::Notify;

use crate::gateway::Event;

#[derive(PartialEq, Eq, Hash)]
pub enum Source {
    Sensor(Id),
    Contact(Id),
    Relay(Id),
    Disk,
    History,
}

/// Holds the latest event of each source, so it is bounded and no sender ever waits.
#[derive(Default)]
pub struct Mailbox {
    events: Mutex<IndexMap<Source, Event>>,
    house_file: Mutex<Option<Result<Config, String>>>,
    posted: Notify,
}

impl Mailbox {
    pub fn post(&self, source: Source, event: Event) {
        lock(&self.events).insert(source, event);
        self.posted.notify_one();
    }

    pub fn take_all(&self) -> Vec<Event> {
        lock(&self.events)
            .drain(..)
            .map(|(_, event)| event)
            .collect()
    }

    /// The house file as it was read again, or its mistakes.
    pub fn post_house_file(&self, loaded: Result<Config, String>) {
        *lock(&self.house_file) = Some(loaded);
        self.posted.notify_one();
    }

    pub fn take_house_file(&self) -> Option<Result<Config, String>> {
        lock(&self.house_file).take()
    }

    /// Returns once there may be something to take.
    pub async fn wait(&self) {
        self.posted.notified().await;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
