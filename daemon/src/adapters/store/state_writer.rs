//! Saves `state.json` on a thread. While the disk is busy, a newer state replaces a queued one.

use std::{sync::Arc, time::Duration};

use flume::Receiver;
use tokio::time::Instant;

use super::state::Store;
use crate::{
    adapters::{event_queue::EventQueue, worker::Worker},
    gateway::{Event, SavedState},
};

/// A save that takes this long counts as failed, so that rooms need not wait to publish.
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct StateWriter {
    /// The newest revision that has no answer, and when to stop waiting for the disk.
    awaited: Option<(u64, Instant)>,
    worker: Worker<(u64, SavedState)>,
    /// The worker's end of its queue, for taking back a state that is out of date.
    queued: Receiver<(u64, SavedState)>,
}

impl StateWriter {
    /// The outcome of each save is posted to `events`.
    pub fn spawn(mut store: Store, events: Arc<EventQueue>) -> anyhow::Result<Self> {
        let (sender, queued) = flume::bounded::<(u64, SavedState)>(1);
        let worker = Worker::spawn("store", (sender, queued.clone()), move |states| {
            for (revision, state) in states {
                let ok = store.save(&state.encode());
                events.post(None, Event::Saved { revision, ok });
            }
        })?;
        Ok(Self {
            awaited: None,
            worker,
            queued,
        })
    }

    pub fn save(&mut self, revision: u64, state: SavedState) {
        let deadline = self.deadline().unwrap_or(Instant::now() + TIMEOUT);
        self.awaited = Some((revision, deadline));
        drop(self.queued.try_recv());
        self.worker.send((revision, state));
    }

    pub fn note_answer(&mut self, revision: u64) {
        let newer = self.awaited.filter(|(awaited, _)| *awaited > revision);
        self.awaited = newer.map(|(awaited, _)| (awaited, Instant::now() + TIMEOUT));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.awaited.map(|(_, deadline)| deadline)
    }

    /// Reports an overdue save as failed. The real outcome may still follow.
    pub fn give_up(&mut self, now: Instant) -> Option<Event> {
        let (revision, _) = self.awaited.take_if(|(_, deadline)| *deadline <= now)?;
        Some(Event::Saved {
            revision,
            ok: false,
        })
    }

    /// Returns when the last state has been written, and the state folder's lock is released.
    pub async fn finish(self) {
        let _ = self.worker.close().recv_async().await;
    }
}
