//! The history's file on a thread of its own. If the disk stalls for long, history is what gives.

use std::{
    io,
    path::Path,
    sync::{Arc, mpsc},
    thread,
};

use tokio::sync::oneshot;

use super::mailbox::{Mailbox, Source};
use crate::{
    adapters::store::history::HistoryFile,
    gateway::{Event, Stretch},
};

const HOURS_QUEUED: usize = 8;

pub struct Archivist {
    queue: mpsc::SyncSender<Vec<Stretch>>,
    finished: oneshot::Receiver<()>,
}

impl Archivist {
    /// What the file held comes to `mailbox`.
    pub fn spawn(state_dir: &Path, mailbox: Arc<Mailbox>) -> io::Result<Self> {
        let (queue, queued) = mpsc::sync_channel::<Vec<Stretch>>(HOURS_QUEUED);
        let (finish, finished) = oneshot::channel();
        let mut file = HistoryFile::new(state_dir);
        let work = move || {
            mailbox.post(Source::History, Event::History(file.load()));
            queued.iter().for_each(|news| file.append(&news));
            let _ = finish.send(());
        };
        thread::Builder::new().name("history".into()).spawn(work)?;
        Ok(Self { queue, finished })
    }

    pub fn save(&self, news: Option<Vec<Stretch>>) {
        if news.is_some_and(|news| self.queue.try_send(news).is_err()) {
            log::warn!("the disk is not answering, so an hour of history is not saved");
        }
    }

    /// Returns when all has been written.
    pub async fn finish(self) {
        drop(self.queue);
        let _ = self.finished.await;
    }
}
