//! The store on a thread of its own. While the disk is busy, a newer state replaces a waiting one.

use std::{io, sync::Arc, thread, time::Duration};

use tokio::{
    runtime::Handle,
    sync::{oneshot, watch},
    time::Instant,
};

use super::mailbox::{Mailbox, Source};
use crate::{
    adapters::store::state::Store,
    gateway::{Event, SavedState},
};

/// A disk that is silent this long has failed, for the rooms whose states wait on it.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Saver {
    /// The newest revision that has no answer, and when to stop waiting for the disk.
    awaited: Option<(u64, Instant)>,
    latest: watch::Sender<Option<(u64, Arc<SavedState>)>>,
    finished: oneshot::Receiver<()>,
}

impl Saver {
    /// Each save is answered in `mailbox`.
    pub fn spawn(mut store: Store, mailbox: Arc<Mailbox>) -> io::Result<Self> {
        let (latest, mut wanted) = watch::channel(None::<(u64, Arc<SavedState>)>);
        let (finish, finished) = oneshot::channel();
        let runtime = Handle::current();
        thread::Builder::new().name("store".into()).spawn(move || {
            while runtime.block_on(wanted.changed()).is_ok() {
                let next = wanted.borrow_and_update().clone();
                if let Some((revision, state)) = next {
                    let ok = store.save(&state.encode());
                    mailbox.post(Source::Disk, Event::Saved { revision, ok });
                }
            }
            // The folder is free for the next daemon before this one says that it has ended.
            drop(store);
            let _ = finish.send(());
        })?;
        Ok(Self {
            awaited: None,
            latest,
            finished,
        })
    }

    pub fn save(&mut self, revision: u64, state: SavedState) {
        let deadline = self.deadline().unwrap_or(Instant::now() + PATIENCE);
        self.awaited = Some((revision, deadline));
        self.latest.send_replace(Some((revision, Arc::new(state))));
    }

    pub fn note_answer(&mut self, revision: u64) {
        let newer = self.awaited.filter(|(awaited, _)| *awaited > revision);
        self.awaited = newer.map(|(awaited, _)| (awaited, Instant::now() + PATIENCE));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.awaited.map(|(_, deadline)| deadline)
    }

    /// An answer in place of one that is overdue. The true one may still follow.
    pub fn give_up(&mut self, now: Instant) -> Option<Event> {
        let (revision, _) = self.awaited.take_if(|(_, deadline)| *deadline <= now)?;
        Some(Event::Saved {
            revision,
            ok: false,
        })
    }

    /// Returns when the last state has been written.
    pub async fn finish(self) {
        drop(self.latest);
        // An error means that the thread is gone, which is as finished as it will get.
        let _ = self.finished.await;
    }
}
