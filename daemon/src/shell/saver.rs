//! The store on a thread of its own. While the disk is busy, a newer state replaces a waiting one.

use std::{io, sync::Arc, thread};

use tokio::{
    runtime::Handle,
    sync::{oneshot, watch},
};

use super::mailbox::{Mailbox, Source};
use crate::{
    gateway::{Event, SavedState},
    store::Store,
};

pub struct Saver {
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
        Ok(Self { latest, finished })
    }

    pub fn save(&self, revision: u64, state: SavedState) {
        self.latest.send_replace(Some((revision, Arc::new(state))));
    }

    /// Returns when the last state has been written.
    pub async fn finish(self) {
        drop(self.latest);
        // An error means that the thread is gone, which is as finished as it will get.
        let _ = self.finished.await;
    }
}
