//! A thread behind a queue, for writes that may block on a slow disk or a full pipe.

use std::thread;

use anyhow::Context;
use flume::{Receiver, Sender};

pub struct Worker<T> {
    queue: Sender<T>,
    ended: Receiver<()>,
}

impl<T: Send + 'static> Worker<T> {
    /// `work` takes items from the channel, and should return once the channel is closed.
    pub fn spawn(
        name: &str,
        (queue, items): (Sender<T>, Receiver<T>),
        work: impl FnOnce(Receiver<T>) + Send + 'static,
    ) -> anyhow::Result<Self> {
        let (alive, ended) = flume::bounded(0);
        let spawned = thread::Builder::new().name(name.into()).spawn(move || {
            work(items);
            drop(alive);
        });
        spawned.context("cannot start a thread")?;
        Ok(Self { queue, ended })
    }

    /// Never waits. False if the queue is full, or the thread has ended.
    pub fn send(&self, item: T) -> bool {
        self.queue.try_send(item).is_ok()
    }

    /// Closes the queue. The returned channel disconnects when `work` has returned.
    pub fn close(self) -> Receiver<()> {
        self.ended
    }
}
