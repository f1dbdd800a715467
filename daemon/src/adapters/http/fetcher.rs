//! Fetches and reads prices on a thread that lasts as long as the fetch, so that no server, no name
//! lookup and no long reply delays control.

use std::{future, thread};

use tokio::{
    runtime,
    sync::oneshot::{self, error::TryRecvError},
};

use super::prices::fetch;
use crate::gateway::{FetchFailure, FetchedPrices, PriceRequest};

#[derive(Default)]
pub struct PriceFetcher {
    under_way: Option<oneshot::Receiver<FetchedPrices>>,
    finished: Option<FetchedPrices>,
}

impl PriceFetcher {
    /// Never waits. The answer to an earlier request is dropped.
    pub fn start(&mut self, request: PriceRequest) {
        let (answer, receiver) = oneshot::channel();
        (self.under_way, self.finished) = (Some(receiver), None);
        // Whatever fails here drops `answer`, which `wait` reports.
        let _ = thread::Builder::new().name("prices".into()).spawn(move || {
            if let Ok(runtime) = runtime::Builder::new_current_thread().enable_all().build() {
                drop(answer.send(runtime.block_on(fetch(&request))));
            }
        });
    }

    pub fn take(&mut self) -> Option<FetchedPrices> {
        // A loop that is busy with messages does not get as far as `wait`.
        match self.under_way.as_mut().map(oneshot::Receiver::try_recv) {
            Some(Ok(fetched)) => self.finish(fetched),
            Some(Err(TryRecvError::Closed)) => self.finish(lost()),
            Some(Err(TryRecvError::Empty)) | None => {}
        }
        self.finished.take()
    }

    /// Returns once there is an answer to take.
    pub async fn wait(&mut self) {
        let Some(receiver) = &mut self.under_way else {
            return future::pending().await;
        };
        let fetched = receiver.await.unwrap_or_else(|_| lost());
        self.finish(fetched);
    }

    fn finish(&mut self, fetched: FetchedPrices) {
        (self.under_way, self.finished) = (None, Some(fetched));
    }
}

fn lost() -> FetchedPrices {
    FetchedPrices {
        pages: Vec::new(),
        failure: Some(FetchFailure {
            cause: "the thread that fetches has failed".into(),
            is_junk: false,
            retry_after: None,
        }),
    }
}
