//! Events from other threads to the control loop.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hearth_config::Id;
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
    HouseFile,
}

/// Holds the latest event of each source, so it is bounded and no sender ever waits.
#[derive(Default)]
pub struct Mailbox {
    events: Mutex<IndexMap<Source, Event>>,
    posted: Notify,
}

impl Mailbox {
    pub fn post(&self, source: Source, event: Event) {
        self.events().insert(source, event);
        self.posted.notify_one();
    }

    pub fn take_all(&self) -> Vec<Event> {
        self.events().drain(..).map(|(_, event)| event).collect()
    }

    /// Returns once there may be something to take.
    pub async fn wait(&self) {
        self.posted.notified().await;
    }

    fn events(&self) -> MutexGuard<'_, IndexMap<Source, Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
