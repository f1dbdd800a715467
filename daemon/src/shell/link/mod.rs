//! The control loop's side of the MQTT connection. Nothing here waits for the broker, but `close`.
//!
//! Each connection has a client and an outbox of its own, which the loop gets together with
//! `Event::Connected(true)`. So nothing decided before an outage can be sent after it.

mod backlog;
mod connection;
mod inbox;
mod options;
mod outbox;
mod subscriptions;
mod topics;
mod trouble;

use std::{future, iter, mem, rc::Rc, time::Duration};

use anyhow::bail;
use hearth_config::Broker;
use log::warn;
use rumqttc::AsyncClient;
use tokio::{
    sync::oneshot,
    task::{self, JoinHandle},
    time::{Instant, sleep_until, timeout},
};

pub(crate) use self::options::options as mqtt_options;
use self::{
    connection::Connection,
    inbox::{Inbox, News},
    outbox::Outbox,
    subscriptions::Subscriptions,
    topics::Base,
};
use crate::gateway::{Event, Publication, Skimmer};

/// For the old connection to end, when `[mqtt]` has changed.
const MOVING_PATIENCE: Duration = Duration::from_secs(2);

/// After an outage, retained reports get this long to arrive before any relay is told its state
/// again. Else one that dropped out meanwhile would be restarted without its rest.
const CATCHING_UP: Duration = Duration::from_millis(300);

pub struct Link {
    base: Base,
    will: Publication,
    inbox: Rc<Inbox>,
    task: JoinHandle<()>,
    subscriptions: Subscriptions,
    /// There while the gateway believes that it is connected.
    session: Option<(AsyncClient, Outbox)>,
    /// The client would not take everything.
    behind: bool,
    has_been_lost: bool,
    /// When to tell the gateway of a connection that is there already.
    caught_up_at: Option<Instant>,
}

impl Link {
    /// Starts to connect, and never gives up.
    pub fn open(broker: &Broker, will: Publication) -> Self {
        Self::open_after(async {}, broker, will)
    }

    fn open_after(
        first: impl Future<Output = ()> + 'static,
        broker: &Broker,
        will: Publication,
    ) -> Self {
        let base = Base(broker.base_topic.clone());
        let inbox = Rc::new(Inbox::new(base.clone()));
        let connection = Connection::new(broker.clone(), will.clone(), inbox.clone());
        let task = task::spawn_local(async move {
            first.await;
            connection.keep_up().await;
        });
        Self {
            base,
            will,
            inbox,
            task,
            subscriptions: Subscriptions::default(),
            session: None,
            behind: false,
            has_been_lost: false,
            caught_up_at: None,
        }
    }

    /// Changes to new settings. The old connection first sends its relay commands and its will.
    /// Subscriptions must be given again.
    pub fn move_to(&mut self, broker: &Broker, will: Publication) {
        let (hand_over, old) = oneshot::channel::<Self>();
        let goodbye = async {
            if let Ok(old) = old.await {
                old.close(MOVING_PATIENCE).await;
            }
        };
        let mut old = mem::replace(self, Self::open_after(goodbye, broker, will));
        old.stop_receiving();
        self.inbox.skimmer.swap(&old.inbox.skimmer);
        if let Some((_, outbox)) = &mut old.session {
            // These belong to the new broker or base topic, and would stay on the old one for ever.
            outbox.drop_retained();
            outbox.push(old.will.clone());
            self.inbox.push(News::Lost);
        }
        iter::from_fn(|| old.inbox.pop())
            .filter(|news| matches!(news, News::Message { .. }))
            .for_each(|message| self.inbox.push(message));
        let _ = hand_over.send(old);
    }

    /// Replaces the set of filters, and what tells their messages apart in a flood.
    pub fn subscribe(&mut self, filters: Vec<String>, skimmer: Skimmer) {
        self.inbox.skimmer.replace(skimmer);
        self.subscriptions.want(filters);
    }

    /// Queues for [`Self::send`]; dropped without a connection.
    pub fn publish(&mut self, publication: Publication) {
        if let Some((_, outbox)) = &mut self.session {
            outbox.push(publication);
        }
    }

    /// Hands the connection as much as it takes. Subscriptions go first, so that whoever sees
    /// `online` is heard.
    pub fn send(&mut self) {
        self.behind = self.session.as_mut().is_some_and(|(client, outbox)| {
            !(self.subscriptions.send(client, &self.base) && outbox.send(client))
        });
    }

    pub fn receive(&mut self) -> Option<Event> {
        if self
            .caught_up_at
            .take_if(|at| *at <= Instant::now())
            .is_some()
        {
            return Some(Event::Connected(true));
        }
        Some(match self.inbox.pop()? {
            News::Connected(client) => {
                self.session = Some((client, Outbox::new(self.base.clone())));
                self.subscriptions.renew();
                self.caught_up_at = self.has_been_lost.then(|| Instant::now() + CATCHING_UP);
                Event::Connected(!self.has_been_lost)
            }
            News::Lost => {
                (self.session, self.caught_up_at, self.has_been_lost) = (None, None, true);
                Event::Connected(false)
            }
            News::Message {
                topic,
                payload,
                retained,
            } => Event::Message {
                topic,
                payload,
                retained,
            },
        })
    }

    /// Returns when there may be something to receive or send. Fails if the task has panicked.
    pub async fn wait(&mut self) -> anyhow::Result<()> {
        if self.inbox.is_empty() {
            let caught_up_at = self.caught_up_at.unwrap_or_else(Instant::now);
            tokio::select! {
                () = self.inbox.arrived.notified() => {}
                () = self.inbox.sent.notified(), if self.behind => {}
                () = sleep_until(caught_up_at), if self.caught_up_at.is_some() => {}
                _ = &mut self.task => {
                    self.session = None;
                    bail!("the MQTT link has failed");
                }
            }
        }
        Ok(())
    }

    /// Leaves further commands with the broker, for the next connection.
    pub fn stop_receiving(&self) {
        self.inbox.close();
    }

    /// Sends what is waiting, and says goodbye.
    pub async fn close(mut self, patience: Duration) {
        self.stop_receiving();
        if let Some((client, mut outbox)) = self.session.take() {
            let goodbye = async {
                while !(outbox.send(&client) && client.try_disconnect().is_ok()) {
                    self.inbox.sent.notified().await;
                }
                future::pending::<()>().await;
            };
            let ended = async {
                tokio::select! {
                    () = goodbye => {}
                    _ = &mut self.task => {}
                }
            };
            if timeout(patience, ended).await.is_err() {
                warn!("the broker did not take the last messages in time");
            }
        }
        self.task.abort();
    }
}
