//! The control loop's side of the MQTT connection. Nothing here waits for the broker, but `close`.
//!
//! Each connection has a client and an outbox of its own, which the loop gets together with
//! `Event::Connected(true)`. So nothing decided before an outage can be sent after it.

mod backlog;
mod burst;
mod connection;
mod failure;
mod inbox;
pub mod listener;
pub mod offs;
pub mod one_shot;
mod options;
mod outbox;
mod packets;
mod socket;
mod subscriptions;
mod topics;

use std::{future, iter, mem, rc::Rc, time::Duration};

use anyhow::bail;
use hearth_config::Config;
use log::warn;
use rumqttc::{AsyncClient, QoS};
use tokio::{
    sync::oneshot,
    task::{self, JoinHandle},
    time::{Instant, sleep, sleep_until, timeout},
};

pub use self::offs::{FinalOffs, connection_differs};
use self::{
    connection::Connection,
    inbox::{Inbox, Incoming},
    offs::PendingOffs,
    outbox::Outbox,
    subscriptions::Subscriptions,
    topics::BaseTopic,
};
use crate::gateway::{Coalescer, Event, Publication};

/// How long the old connection gets to close, when `[mqtt]` has changed.
const MOVE_TIMEOUT: Duration = Duration::from_secs(2);

/// Between tries to reach an earlier broker, when the house no longer has one.
const PENDING_OFFS_RETRY: Duration = Duration::from_secs(5);

/// After an outage, retained reports get this long to arrive before any relay is commanded again.
/// Otherwise a relay that turned itself off meanwhile would restart without its `min_off`.
const CATCHING_UP: Duration = Duration::from_millis(300);

pub struct Link {
    base: BaseTopic,
    will: Publication,
    inbox: Rc<Inbox>,
    task: JoinHandle<()>,
    pending_offs: PendingOffs,
    subscriptions: Subscriptions,
    /// Present while the gateway believes that it is connected.
    session: Option<(AsyncClient, Outbox)>,
    /// The client's queue was full at the last send.
    behind: bool,
    was_disconnected: bool,
    /// After a reconnection: when to report it to the gateway. See [`CATCHING_UP`].
    caught_up_at: Option<Instant>,
}

impl Link {
    /// Starts to connect, unless the house has `mqtt = false`, and never gives up.
    /// `final_offs` is for the broker of the last run, if that was another.
    pub fn open(config: &Config, will: Publication, final_offs: Option<FinalOffs>) -> Self {
        let pending_offs = PendingOffs::default();
        if let Some(final_offs) = final_offs {
            pending_offs.add(final_offs);
        }
        Self::open_after(async {}, config, will, pending_offs)
    }

    fn open_after(
        first: impl Future<Output = ()> + 'static,
        config: &Config,
        will: Publication,
        pending_offs: PendingOffs,
    ) -> Self {
        let base = BaseTopic(config.broker.base_topic.clone());
        let inbox = Rc::new(Inbox::new(base.clone()));
        let connection = config.uses_mqtt.then(|| {
            let broker = config.broker.clone();
            Connection::new(broker, will.clone(), inbox.clone(), pending_offs.clone())
        });
        let pending = pending_offs.clone();
        let task = task::spawn_local(async move {
            first.await;
            if let Some(connection) = connection {
                return connection.run().await;
            }
            while !pending.is_empty() {
                pending.try_to_deliver().await;
                sleep(PENDING_OFFS_RETRY).await;
            }
            future::pending().await
        });
        Self {
            base,
            will,
            inbox,
            task,
            pending_offs,
            subscriptions: Subscriptions::default(),
            session: None,
            behind: false,
            was_disconnected: false,
            caught_up_at: None,
        }
    }

    /// Changes to new settings. The old connection first sends its relay commands, and then
    /// `final_offs` or its will. Subscriptions must be given again.
    pub fn move_to(&mut self, config: &Config, will: Publication, final_offs: Option<FinalOffs>) {
        // Settings that never connected have switched nothing on.
        let has_connected = self.session.is_some() || self.was_disconnected;
        let final_offs = (final_offs.filter(|_| has_connected)).map(|it| self.pending_offs.add(it));
        let has_final_offs = final_offs.is_some();
        let (hand_over, old) = oneshot::channel::<Self>();
        let closing = async {
            if let Ok(mut old) = old.await {
                old.disconnect(final_offs, MOVE_TIMEOUT).await;
            }
        };
        let new = Self::open_after(closing, config, will, self.pending_offs.clone());
        let mut old = mem::replace(self, new);
        old.stop_receiving();
        self.inbox.coalescer.swap(&old.inbox.coalescer);
        if let Some((_, outbox)) = &mut old.session {
            // Queued retained messages belong to the new broker or base topic, and would stay on
            // the old one for ever.
            outbox.drop_retained();
            if !has_final_offs {
                outbox.push(old.will.clone());
            }
            self.inbox.push(Incoming::Lost);
        }
        iter::from_fn(|| old.inbox.pop())
            .filter(|incoming| matches!(incoming, Incoming::Message(_)))
            .for_each(|message| self.inbox.push(message));
        let _ = hand_over.send(old);
    }

    /// Replaces the subscriptions, and the rule for coalescing their messages in a flood.
    pub fn subscribe(&mut self, filters: Vec<String>, coalescer: Coalescer) {
        self.inbox.coalescer.replace(coalescer);
        self.subscriptions.want(filters);
    }

    /// Queues for [`Self::send`]; dropped without a connection.
    pub fn publish(&mut self, publication: Publication) {
        if let Some((_, outbox)) = &mut self.session {
            outbox.push(publication);
        }
    }

    /// Fills the client's queue. Subscriptions go first, so that a command sent in response to
    /// `online` is received.
    pub fn send(&mut self) {
        self.behind = self.session.as_mut().is_some_and(|(client, outbox)| {
            !(self.subscriptions.send(client, &self.base) && outbox.send(client))
        });
    }

    /// Something waits to be sent, and no message to be received. A flood is answered in batches.
    pub fn is_worth_sending(&self) -> bool {
        (self.session.as_ref()).is_some_and(|(_, outbox)| !outbox.is_empty())
            && !self.inbox.has_ready(true)
    }

    pub fn receive(&mut self) -> Option<Event> {
        let has_caught_up = self.caught_up_at.take_if(|at| *at <= Instant::now());
        if has_caught_up.is_some() {
            return Some(Event::Connected(true));
        }
        let incoming = match self.inbox.holds_commands_until() {
            Some(_) => self.inbox.pop_other()?,
            None => self.inbox.pop()?,
        };
        Some(self.event_of(incoming))
    }

    fn event_of(&mut self, incoming: Incoming) -> Event {
        match incoming {
            Incoming::Connected(client) => {
                self.session = Some((client, Outbox::new(self.base.clone())));
                self.subscriptions.renew();
                self.caught_up_at = self.was_disconnected.then(|| Instant::now() + CATCHING_UP);
                Event::Connected(!self.was_disconnected)
            }
            Incoming::Lost => {
                (self.session, self.caught_up_at, self.was_disconnected) = (None, None, true);
                Event::Connected(false)
            }
            Incoming::Message(message) => Event::Message {
                topic: message.topic,
                payload: message.payload.into(),
                retained: message.retain,
            },
        }
    }

    /// Returns when there may be something to receive or send. Fails if the task has panicked.
    pub async fn wait(&mut self) -> anyhow::Result<()> {
        let held_until = self.inbox.holds_commands_until();
        if !self.inbox.has_ready(held_until.is_none()) {
            let due = self.caught_up_at.into_iter().chain(held_until).min();
            tokio::select! {
                () = self.inbox.arrived.notified() => {}
                () = self.inbox.sent.notified(), if self.behind => {}
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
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

    /// The commands that were acknowledged to the broker, and not yet received.
    pub fn take_commands(&mut self) -> Vec<Event> {
        let commands = iter::from_fn(|| self.inbox.pop_command()).collect::<Vec<_>>();
        commands.into_iter().map(|it| self.event_of(it)).collect()
    }

    /// Sends the queued messages and any pending OFFs, and disconnects.
    pub async fn close(mut self, limit: Duration) {
        self.disconnect(None, limit).await;
        // No OFF is pending while there is a connection, so only one of these two steps waits.
        let _ = timeout(limit, self.pending_offs.try_to_deliver()).await;
        self.pending_offs.give_up();
    }

    async fn disconnect(&mut self, final_offs: Option<Rc<FinalOffs>>, limit: Duration) {
        self.stop_receiving();
        let Some((client, mut outbox)) = self.session.take() else {
            return self.task.abort();
        };
        let closing = async {
            while !outbox.send(&client) {
                self.inbox.sent.notified().await;
            }
            if let Some(final_offs) = &final_offs {
                for message in &final_offs.messages {
                    let (qos, payload) = (QoS::AtLeastOnce, message.payload.as_bytes());
                    (client.publish(&message.topic, qos, message.retain, payload)).await?;
                }
                // No other message of a connection has QoS 1.
                let count = final_offs.messages.len().try_into()?;
                drop(self.inbox.acknowledged.acquire_many(count).await?);
                self.pending_offs.note_acknowledged(final_offs);
            }
            client.disconnect().await?;
            future::pending::<anyhow::Result<()>>().await
        };
        let ended = async {
            tokio::select! {
                _ = closing => {}
                _ = &mut self.task => {}
            }
        };
        if timeout(limit, ended).await.is_err() {
            warn!("the broker did not take the last messages in time");
        }
        self.task.abort();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // A second reload may drop this link while it is still disconnecting.
        self.task.abort();
    }
}
