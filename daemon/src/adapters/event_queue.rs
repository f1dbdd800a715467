//! Events from other threads to the control loop.

use std::{
    mem::{self, Discriminant},
    sync::Mutex,
};

use hearth_config::{Config, Id};
use hearth_drivers::Notice;
use indexmap::IndexMap;
use tokio::sync::Notify;

use super::lock;
use crate::gateway::Event;

/// The kind of event, and the device that it is about.
type Key = (Discriminant<Event>, Option<Id>);

/// Keeps only the latest event with each key, so it is bounded and no sender ever waits.
#[derive(Default)]
pub struct EventQueue {
    events: Mutex<IndexMap<Key, Event>>,
    house_file: Mutex<Option<Result<Config, String>>>,
    posted: Notify,
}

impl EventQueue {
    pub fn post(&self, device: Option<Id>, event: Event) {
        lock(&self.events).insert((mem::discriminant(&event), device), event);
        self.posted.notify_one();
    }

    pub fn post_notice(&self, notice: Notice) {
        let (device, event) = match notice {
            Notice::Reading { sensor, reading } => {
                (sensor.clone(), Event::Reading { sensor, reading })
            }
            Notice::Contact { contact, open } => {
                (contact.clone(), Event::Contact { contact, open })
            }
            Notice::RelayHealth { relay, working } => {
                (relay.clone(), Event::RelayHealth { relay, working })
            }
        };
        self.post(Some(device), event);
    }

    pub fn take_all(&self) -> Vec<Event> {
        lock(&self.events).drain(..).map(|it| it.1).collect()
    }

    /// The house file as a reload read it, or its mistakes.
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
