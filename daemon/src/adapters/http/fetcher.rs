//! Fetches and reads prices or a forecast on a thread that lasts as long as the fetch, so that no
//! server, no name lookup and no long reply delays control.

use std::{future, thread};

use tokio::{
    runtime,
    sync::oneshot::{self, error::TryRecvError},
};

use super::{forecast, prices};
use crate::gateway::{FetchFailure, FetchedForecast, FetchedPrices, ForecastRequest, PriceRequest};

pub type PriceFetcher = Fetcher<FetchedPrices>;
pub type ForecastFetcher = Fetcher<FetchedForecast>;

pub struct Fetcher<T> {
    under_way: Option<oneshot::Receiver<T>>,
    finished: Option<T>,
}

impl<T> Default for Fetcher<T> {
    fn default() -> Self {
        Self {
            under_way: None,
            finished: None,
        }
    }
}

impl PriceFetcher {
    pub fn start(&mut self, request: PriceRequest) {
        self.spawn("prices", async move { prices::fetch(&request).await });
    }
}

impl ForecastFetcher {
    pub fn start(&mut self, request: ForecastRequest) {
        self.spawn("forecast", forecast::fetch(request));
    }
}

impl<T: From<FetchFailure> + Send + 'static> Fetcher<T> {
    pub fn take(&mut self) -> Option<T> {
        // A loop that is busy with messages does not get as far as `wait`.
        match self.under_way.as_mut().map(oneshot::Receiver::try_recv) {
            Some(Ok(fetched)) => self.finish(fetched),
            Some(Err(TryRecvError::Closed)) => self.finish(lost().into()),
            Some(Err(TryRecvError::Empty)) | None => {}
        }
        self.finished.take()
    }

    /// Returns once there is an answer to take.
    pub async fn wait(&mut self) {
        let Some(receiver) = &mut self.under_way else {
            return future::pending().await;
        };
        let fetched = receiver.await.unwrap_or_else(|_| lost().into());
        self.finish(fetched);
    }

    /// Never waits. The answer to an earlier request is dropped.
    fn spawn(&mut self, name: &str, fetch: impl Future<Output = T> + Send + 'static) {
        let (answer, receiver) = oneshot::channel();
        (self.under_way, self.finished) = (Some(receiver), None);
        // Whatever fails here drops `answer`, which `wait` reports.
        let _ = thread::Builder::new().name(name.into()).spawn(move || {
            if let Ok(runtime) = runtime::Builder::new_current_thread().enable_all().build() {
                drop(answer.send(runtime.block_on(fetch)));
            }
        });
    }

    fn finish(&mut self, fetched: T) {
        (self.under_way, self.finished) = (None, Some(fetched));
    }
}

fn lost() -> FetchFailure {
    FetchFailure {
        cause: "the thread that fetches has failed".into(),
        is_junk: false,
        retry_after: None,
    }
}
