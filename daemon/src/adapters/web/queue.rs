//! The queue that takes the server's calls to the control loop.

use std::{collections::HashMap, time::Duration};

use hearth_config::Web;
use hyper::StatusCode;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::timeout,
};

use super::{Retiming, reply::HttpError};
use crate::gateway::{Event, PriceReport, Question, Rejection, UsageReport, answers::Answer};

const MOST_WAITING_CALLS: usize = 8;
/// Longer than the control loop waits for a silent disk.
const TIMEOUT: Duration = Duration::from_secs(15);

type CommandReply = Result<String, Rejection>;

pub enum Call {
    Ask(Question, oneshot::Sender<Result<Answer, String>>),
    Command(PendingCommand),
    /// The command is for the schedule with this id.
    Schedule(String, PendingCommand),
    Usage(oneshot::Sender<UsageReport>),
    Prices(oneshot::Sender<PriceReport>),
    Retime(Retiming),
}

pub struct PendingCommand {
    room: Option<String>,
    payload: Vec<u8>,
    reply: oneshot::Sender<CommandReply>,
}

/// The control loop's side. Nothing here blocks.
pub struct CallQueue {
    calls: mpsc::Receiver<Call>,
    next: Option<Call>,
    awaited: HashMap<u64, oneshot::Sender<CommandReply>>,
    last_ticket: u64,
    changes: u64,
    changed: watch::Sender<()>,
    settings: watch::Sender<Web>,
}

impl CallQueue {
    pub(super) fn open(web: Web) -> (Self, QueueClient, watch::Receiver<Web>) {
        let (caller, calls) = mpsc::channel(MOST_WAITING_CALLS);
        let (settings, receiver) = watch::channel(web);
        let changed = watch::Sender::new(());
        let client = QueueClient {
            calls: caller,
            changed: changed.clone(),
        };
        let queue = Self {
            calls,
            next: None,
            awaited: HashMap::new(),
            last_ticket: 0,
            changes: 0,
            changed,
            settings,
        };
        (queue, client, receiver)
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

    /// The command as an event, whose reply is to be given to [`Self::reply`].
    pub fn ticket(&mut self, command: PendingCommand) -> Event {
        let room = command.room.clone();
        let (ticket, payload) = self.number(command);
        Event::Command {
            ticket,
            room,
            payload,
        }
    }

    /// The command's ticket and its payload.
    pub fn number(&mut self, command: PendingCommand) -> (u64, Vec<u8>) {
        self.awaited.retain(|_, caller| !caller.is_closed());
        self.last_ticket += 1;
        self.awaited.insert(self.last_ticket, command.reply);
        (self.last_ticket, command.payload)
    }

    pub fn reply(&mut self, ticket: u64, reply: CommandReply) {
        if let Some(caller) = self.awaited.remove(&ticket) {
            // The caller may have left.
            drop(caller.send(reply));
        }
    }

    /// Wakes the event streams, if there are any and the gateway's count has moved.
    pub fn note_changes(&mut self, changes: u64) {
        if std::mem::replace(&mut self.changes, changes) != changes {
            let _ = self.changed.send(());
        }
    }

    pub fn configure(&self, web: &Web) {
        if *self.settings.borrow() != *web {
            self.settings.send_replace(web.clone());
        }
    }
}

/// The server's side.
pub(super) struct QueueClient {
    calls: mpsc::Sender<Call>,
    pub changed: watch::Sender<()>,
}

impl QueueClient {
    pub async fn ask(&self, question: Question) -> Result<Answer, HttpError> {
        let answer = self.call(|answer| Call::Ask(question, answer)).await?;
        answer.map_err(|cause| HttpError::new(StatusCode::NOT_FOUND, cause))
    }

    pub async fn usage(&self) -> Result<UsageReport, HttpError> {
        self.call(Call::Usage).await
    }

    pub async fn prices(&self) -> Result<PriceReport, HttpError> {
        self.call(Call::Prices).await
    }

    pub async fn command(&self, room: Option<&str>, payload: Vec<u8>) -> Result<String, HttpError> {
        self.send(room, payload, Call::Command).await
    }

    pub async fn edit_schedule(&self, id: &str, payload: Vec<u8>) -> Result<String, HttpError> {
        (self.send(None, payload, |it| Call::Schedule(id.into(), it))).await
    }

    async fn send(
        &self,
        room: Option<&str>,
        payload: Vec<u8>,
        call: impl FnOnce(PendingCommand) -> Call,
    ) -> Result<String, HttpError> {
        let call = |reply| {
            call(PendingCommand {
                room: room.map(Into::into),
                payload,
                reply,
            })
        };
        self.call(call).await?.map_err(|rejection| {
            let status = match rejection.unknown_room {
                true => StatusCode::NOT_FOUND,
                false => StatusCode::BAD_REQUEST,
            };
            HttpError::new(status, rejection.cause)
        })
    }

    /// A place in the queue, for a call that must not be lost once it is decided.
    pub async fn reserve(&self) -> Result<mpsc::Permit<'_, Call>, HttpError> {
        let place = timeout(TIMEOUT, self.calls.reserve()).await;
        place.ok().and_then(Result::ok).ok_or_else(no_answer)
    }

    async fn call<T>(&self, call: impl FnOnce(oneshot::Sender<T>) -> Call) -> Result<T, HttpError> {
        let (answer, answered) = oneshot::channel();
        self.reserve().await?.send(call(answer));
        let answer = timeout(TIMEOUT, answered).await;
        answer.ok().and_then(Result::ok).ok_or_else(no_answer)
    }
}

fn no_answer() -> HttpError {
    HttpError::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "the daemon did not answer; it may be stopping",
    )
}
