//! The control loop's side of the MQTT connection. Nothing here waits for the broker, but `close`.
//!
//! Each connection has a client and an outbox of its own, which the loop gets together with
//! `Event::Connected(true)`. So nothing decided before an outage can be sent after it.

mod backlog;
mod burst;
mod connection;
mod inbox;
mod options;
mod outbox;
mod owed;
mod packets;
mod subscriptions;
mod topics;
mod trouble;
pub(crate) mod visit;
mod wire;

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

pub use self::owed::{Farewell, is_elsewhere};
use self::{
    connection::Connection,
    inbox::{Inbox, News},
    outbox::Outbox,
    owed::Owed,
    subscriptions::Subscriptions,
    topics::Base,
};
use crate::gateway::{Coalescer, Event, Publication};

/// For the old connection to end, when `[mqtt]` has changed.
const MOVING_PATIENCE: Duration = Duration::from_secs(2);

/// Between tries to reach an earlier broker, when the house no longer has one.
const OWED_RETRY: Duration = Duration::from_secs(5);

/// After an outage, retained reports get this long to arrive before any relay is told its state
/// again. Else one that dropped out meanwhile would be restarted without its rest.
const CATCHING_UP: Duration = Duration::from_millis(300);

pub struct Link {
    base: Base,
    will: Publication,
    inbox: Rc<Inbox>,
    task: JoinHandle<()>,
    owed: Owed,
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
    /// Starts to connect, unless the house has `mqtt = false`, and never gives up.
    /// `farewell` is for the broker of the last run, if that was another.
    pub fn open(config: &Config, will: Publication, farewell: Option<Farewell>) -> Self {
        let owed = Owed::default();
        if let Some(farewell) = farewell {
            owed.add(farewell);
        }
        Self::open_after(async {}, config, will, owed)
    }

    fn open_after(
        first: impl Future<Output = ()> + 'static,
        config: &Config,
        will: Publication,
        owed: Owed,
    ) -> Self {
        let base = Base(config.broker.base_topic.clone());
        let inbox = Rc::new(Inbox::new(base.clone()));
        let connection = config.uses_mqtt.then(|| {
            let broker = config.broker.clone();
            Connection::new(broker, will.clone(), inbox.clone(), owed.clone())
        });
        let still_owed = owed.clone();
        let task = task::spawn_local(async move {
            first.await;
            if let Some(connection) = connection {
                return connection.keep_up().await;
            }
            while !still_owed.is_empty() {
                still_owed.try_to_deliver().await;
                sleep(OWED_RETRY).await;
            }
            future::pending().await
        });
        Self {
            base,
            will,
            inbox,
            task,
            owed,
            subscriptions: Subscriptions::default(),
            session: None,
            behind: false,
            has_been_lost: false,
            caught_up_at: None,
        }
    }

    /// Changes to new settings. The old connection first sends its relay commands, and then
    /// `farewell` or its will. Subscriptions must be given again.
    pub fn move_to(&mut self, config: &Config, will: Publication, farewell: Option<Farewell>) {
        // Settings that never connected have switched nothing on.
        let has_connected = self.session.is_some() || self.has_been_lost;
        let farewell = (farewell.filter(|_| has_connected)).map(|it| self.owed.add(it));
        let has_farewell = farewell.is_some();
        let (hand_over, old) = oneshot::channel::<Self>();
        let goodbye = async {
            if let Ok(mut old) = old.await {
                old.say_goodbye(farewell, MOVING_PATIENCE).await;
            }
        };
        let new = Self::open_after(goodbye, config, will, self.owed.clone());
        let mut old = mem::replace(self, new);
        old.stop_receiving();
        self.inbox.skimmer.swap(&old.inbox.skimmer);
        if let Some((_, outbox)) = &mut old.session {
            // These belong to the new broker or base topic, and would stay on the old one for ever.
            outbox.drop_retained();
            if !has_farewell {
                outbox.push(old.will.clone());
            }
            self.inbox.push(News::Lost);
        }
        iter::from_fn(|| old.inbox.pop())
            .filter(|news| matches!(news, News::Message { .. }))
            .for_each(|message| self.inbox.push(message));
        let _ = hand_over.send(old);
    }

    /// Replaces the set of filters, and what tells their messages apart in a flood.
    pub fn subscribe(&mut self, filters: Vec<String>, skimmer: Coalescer) {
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
        let news = match self.inbox.holds_commands_until() {
            Some(_) => self.inbox.pop_other()?,
            None => self.inbox.pop()?,
        };
        Some(self.event_of(news))
    }

    fn event_of(&mut self, news: News) -> Event {
        match news {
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
        }
    }

    /// Returns when there may be something to receive or send. Fails if the task has panicked.
    pub async fn wait(&mut self) -> anyhow::Result<()> {
        let held_until = self.inbox.holds_commands_until();
        let has_news =
            self.inbox.has_others() || (self.inbox.has_commands() && held_until.is_none());
        if !has_news {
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

    /// Sends what is waiting or owed, and says goodbye.
    pub async fn close(mut self, patience: Duration) {
        self.say_goodbye(None, patience).await;
        // Nothing is owed while there is a connection, so only one of the two waits.
        let _ = timeout(patience, self.owed.try_to_deliver()).await;
        self.owed.give_up();
    }

    async fn say_goodbye(&mut self, farewell: Option<Rc<Farewell>>, patience: Duration) {
        self.stop_receiving();
        let Some((client, mut outbox)) = self.session.take() else {
            return self.task.abort();
        };
        let goodbye = async {
            while !outbox.send(&client) {
                self.inbox.sent.notified().await;
            }
            if let Some(farewell) = &farewell {
                for message in &farewell.messages {
                    let (qos, payload) = (QoS::AtLeastOnce, message.payload.as_bytes());
                    (client.publish(&message.topic, qos, message.retain, payload)).await?;
                }
                // No other message of a connection has QoS 1.
                let count = farewell.messages.len().try_into()?;
                drop(self.inbox.acknowledged.acquire_many(count).await?);
                self.owed.note_acknowledged(farewell);
            }
            client.disconnect().await?;
            future::pending::<anyhow::Result<()>>().await
        };
        let ended = async {
            tokio::select! {
                _ = goodbye => {}
                _ = &mut self.task => {}
            }
        };
        if timeout(patience, ended).await.is_err() {
            warn!("the broker did not take the last messages in time");
        }
        self.task.abort();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // A second reload may drop this link in the middle of its goodbye.
        self.task.abort();
    }
}
