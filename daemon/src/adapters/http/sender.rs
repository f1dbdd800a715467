//! Sends notices from a thread of its own, so that no server and no name lookup delays control.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use tokio::{runtime, sync::Notify, task};

use super::{Client, deliver};
use crate::{
    adapters::{lock, worker::Worker},
    gateway::{Delivery, Receipt},
};

type Job = (Client, Delivery, ReceiptSlot);

/// The gateway has one delivery under way for each notifier, which bounds both queues.
#[derive(Default)]
pub struct NoticeSender {
    /// Started by the first delivery, so a house without notifiers has no such thread.
    worker: Option<Worker<Job>>,
    client: Client,
    receipts: Arc<Receipts>,
}

#[derive(Default)]
struct Receipts {
    waiting: Mutex<Vec<Receipt>>,
    posted: Notify,
}

/// Posts its receipt when dropped, so that neither a panic nor a missing thread loses one.
struct ReceiptSlot {
    ticket: u64,
    result: Result<(), String>,
    receipts: Arc<Receipts>,
}

impl ReceiptSlot {
    fn fill(mut self, result: Result<(), String>) {
        self.result = result;
    }
}

impl Drop for ReceiptSlot {
    fn drop(&mut self) {
        let (ticket, result) = (self.ticket, self.result.clone());
        lock(&self.receipts.waiting).push(Receipt { ticket, result });
        self.receipts.posted.notify_one();
    }
}

impl NoticeSender {
    /// Never waits.
    pub fn send(&mut self, delivery: Delivery) {
        let slot = ReceiptSlot {
            ticket: delivery.ticket,
            result: Err("the thread that sends has failed".into()),
            receipts: self.receipts.clone(),
        };
        let worker = self.worker.take().or_else(|| spawn().ok());
        self.worker = worker.filter(|it| it.send((self.client.clone(), delivery, slot)));
    }

    /// The next `https` request reads the system's certificates again.
    pub fn reload(&mut self) {
        self.client = Client::default();
    }

    pub fn take_receipts(&self) -> Vec<Receipt> {
        mem::take(&mut lock(&self.receipts.waiting))
    }

    /// Returns once there may be a receipt to take.
    pub async fn wait(&self) {
        self.receipts.posted.notified().await;
    }
}

fn spawn() -> anyhow::Result<Worker<Job>> {
    Worker::<Job>::spawn("http", flume::unbounded(), |queue| {
        let Ok(runtime) = runtime::Builder::new_current_thread().enable_all().build() else {
            // Each job fails as it is dropped.
            return queue.into_iter().for_each(drop);
        };
        runtime.block_on(async {
            while let Ok((client, delivery, slot)) = queue.recv_async().await {
                task::spawn(async move {
                    let result = deliver(&client, &delivery.notifier, delivery.message).await;
                    slot.fill(result.map_err(|failure| failure.to_string()));
                });
            }
        });
    })
}
