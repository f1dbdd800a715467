//! Where the server's calls meet the control loop.

use std::{collections::HashMap, time::Duration};

use hearth_config::Web;
use hyper::StatusCode;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::timeout,
};

use super::{Retiming, reply::Refusal};
use crate::gateway::{Event, Question, Rejection};

const MOST_WAITING_CALLS: usize = 8;
/// Longer than the control loop waits for a silent disk.
const PATIENCE: Duration = Duration::from_secs(15);

type Verdict = Result<String, Rejection>;

pub enum Call {
    Ask(Question, oneshot::Sender<Result<String, String>>),
    Command(Order),
    Retime(Retiming),
}

pub struct Order {
    room: Option<String>,
    payload: Vec<u8>,
    verdict: oneshot::Sender<Verdict>,
}

/// The control loop's side. Nothing here blocks.
pub struct Desk {
    calls: mpsc::Receiver<Call>,
    next: Option<Call>,
    awaited: HashMap<u64, oneshot::Sender<Verdict>>,
    last_ticket: u64,
    changes: u64,
    news: watch::Sender<()>,
    settings: watch::Sender<Web>,
}

impl Desk {
    pub(super) fn open(web: Web) -> (Self, Line, watch::Receiver<Web>) {
        let (caller, calls) = mpsc::channel(MOST_WAITING_CALLS);
        let (settings, followed) = watch::channel(web);
        let news = watch::Sender::new(());
        let line = Line {
            calls: caller,
            news: news.clone(),
        };
        let desk = Self {
            calls,
            next: None,
            awaited: HashMap::new(),
            last_ticket: 0,
            changes: 0,
            news,
            settings,
        };
        (desk, line, followed)
    }

    /// Returns once there is a call to take.
    pub async fn wait(&mut self) {
        if self.next.is_none() {
            self.next = self.calls.recv().await;
        }
        if self.next.is_none() {
            // The heating goes on without a server.
            std::future::pending().await
        }
    }

    pub fn take(&mut self) -> Option<Call> {
        self.next.take().or_else(|| self.calls.try_recv().ok())
    }

    /// The order as an event, whose reply is to be given to [`Self::reply`].
    pub fn ticket(&mut self, order: Order) -> Event {
        self.awaited.retain(|_, caller| !caller.is_closed());
        self.last_ticket += 1;
        self.awaited.insert(self.last_ticket, order.verdict);
        Event::Command {
            ticket: self.last_ticket,
            room: order.room,
            payload: order.payload,
        }
    }

    pub fn reply(&mut self, ticket: u64, verdict: Verdict) {
        if let Some(caller) = self.awaited.remove(&ticket) {
            // The caller may have left.
            drop(caller.send(verdict));
        }
    }

    /// Wakes the event streams, if there are any and the gateway's count has moved.
    pub fn note_changes(&mut self, changes: u64) {
        if std::mem::replace(&mut self.changes, changes) != changes {
            let _ = self.news.send(());
        }
    }

    pub fn configure(&self, web: &Web) {
        if *self.settings.borrow() != *web {
            self.settings.send_replace(web.clone());
        }
    }
}

/// The server's side.
pub(super) struct Line {
    calls: mpsc::Sender<Call>,
    pub news: watch::Sender<()>,
}

impl Line {
    pub async fn ask(&self, question: Question) -> Result<String, Refusal> {
        let answer = self.call(|answer| Call::Ask(question, answer)).await?;
        answer.map_err(|cause| Refusal::new(StatusCode::NOT_FOUND, cause))
    }

    pub async fn command(&self, room: Option<&str>, payload: Vec<u8>) -> Result<String, Refusal> {
        let order = |verdict| {
            Call::Command(Order {
                room: room.map(Into::into),
                payload,
                verdict,
            })
        };
        self.call(order).await?.map_err(|rejection| {
            let status = match rejection.unknown_room {
                true => StatusCode::NOT_FOUND,
                false => StatusCode::BAD_REQUEST,
            };
            Refusal::new(status, rejection.cause)
        })
    }

    /// A place in the queue, for a call that must not be lost once it is decided.
    pub async fn reserve(&self) -> Result<mpsc::Permit<'_, Call>, Refusal> {
        let place = timeout(PATIENCE, self.calls.reserve()).await;
        place.ok().and_then(Result::ok).ok_or_else(silence)
    }

    async fn call<T>(&self, call: impl FnOnce(oneshot::Sender<T>) -> Call) -> Result<T, Refusal> {
        let (answer, answered) = oneshot::channel();
        self.reserve().await?.send(call(answer));
        let answer = timeout(PATIENCE, answered).await;
        answer.ok().and_then(Result::ok).ok_or_else(silence)
    }
}

fn silence() -> Refusal {
    Refusal::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "the daemon did not answer; it may be stopping",
    )
}
