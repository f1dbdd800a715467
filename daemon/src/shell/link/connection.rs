//! The task that keeps a connection to the broker.

use std::{rc::Rc, time::Duration};

use hearth_config::Broker;
use log::{info, warn};
use rumqttc::{
    AsyncClient, ConnectionError, Event, EventLoop, NetworkOptions, Outgoing, Packet,
    SubscribeReasonCode,
};
use tokio::{
    task,
    time::{Instant, sleep},
};

use super::{
    inbox::{Inbox, News},
    options::options,
    trouble::{self, Outage, Trouble},
};
use crate::gateway::Publication;

/// Requests in rumqttc's hands, where they can no longer be thinned.
const HANDED_OVER: usize = 64;
/// A connection that has lasted this long ends an outage.
const STEADY: Duration = Duration::from_secs(10);
/// For connecting, and for each write.
const TIMEOUT_SECONDS: u64 = 10;

pub struct Connection {
    broker: Broker,
    will: Publication,
    inbox: Rc<Inbox>,
    /// "the broker at host:port".
    name: String,
    outage: Outage,
}

impl Connection {
    pub fn new(broker: Broker, will: Publication, inbox: Rc<Inbox>) -> Self {
        Self {
            name: format!("the broker at {}:{}", broker.host, broker.port),
            broker,
            will,
            inbox,
            outage: Outage::default(),
        }
    }

    /// Returns only once the inbox is closed.
    pub async fn keep_up(mut self) {
        while !self.inbox.closed.get() {
            match self.connect().await {
                Ok((client, events)) => {
                    self.outage.connected();
                    if !self.outage.is_flapping() {
                        info!("connected to {}", self.name);
                    }
                    self.inbox.push(News::Connected(client));
                    let error = self.converse(events).await;
                    if self.inbox.closed.get() {
                        return;
                    }
                    self.inbox.push(News::Lost);
                    let flapping = self.outage.is_flapping();
                    let kind = if flapping {
                        Trouble::Flapping
                    } else {
                        Trouble::Unreachable
                    };
                    self.complain("lost", kind, &trouble::cause(&error));
                }
                Err((kind, cause)) => self.complain("cannot connect to", kind, &cause),
            }
            sleep(self.outage.back_off()).await;
        }
    }

    /// A new event loop each time, so rumqttc has nothing old to send again.
    async fn connect(&self) -> Result<(AsyncClient, EventLoop), (Trouble, String)> {
        let (broker, will) = (self.broker.clone(), self.will.clone());
        let options = task::spawn_blocking(move || options(&broker, &will))
            .await
            .unwrap_or_else(|panic| Err(panic.into()))
            .map_err(|cause| (Trouble::Certificate, format!("{cause:#}")))?;
        let (client, mut events) = AsyncClient::new(options, HANDED_OVER);
        let mut network = NetworkOptions::new();
        network.set_tcp_nodelay(true);
        network.set_connection_timeout(TIMEOUT_SECONDS);
        events.set_network_options(network);
        events.poll().await.map_err(|error| Trouble::of(&error))?;
        Ok((client, events))
    }

    /// Until the connection ends. After our goodbye, that is when the broker has read everything.
    async fn converse(&mut self, mut events: EventLoop) -> ConnectionError {
        let mut new_since = Some(Instant::now());
        let error = loop {
            self.inbox.has_room().await;
            // A command that is not acknowledged waits at the broker for the next start.
            events.state.manual_acks = self.inbox.closed.get();
            match events.poll().await {
                Ok(event) => self.hear(event),
                Err(error) => break error,
            }
            if new_since
                .take_if(|since| since.elapsed() > STEADY)
                .is_some()
            {
                if self.outage.is_flapping() {
                    info!("connected to {}", self.name);
                }
                self.outage = Outage::default();
            }
        };
        // These were read just before the end.
        events
            .state
            .events
            .drain(..)
            .for_each(|event| self.hear(event));
        error
    }

    fn hear(&self, event: Event) {
        match event {
            Event::Incoming(Packet::Publish(message)) => self.inbox.push_message(message),
            Event::Incoming(Packet::SubAck(answer))
                if answer.return_codes.contains(&SubscribeReasonCode::Failure) =>
            {
                warn!(
                    "{} refused a subscription. Check what its ACL lets this user read",
                    self.name
                );
            }
            Event::Outgoing(
                Outgoing::Publish(_) | Outgoing::Subscribe(_) | Outgoing::Unsubscribe(_),
            ) => {
                self.inbox.sent.notify_one();
            }
            _ => {}
        }
    }

    fn complain(&mut self, what: &str, trouble: Trouble, cause: &str) {
        if self.outage.is_news(trouble) {
            let (name, fix) = (&self.name, trouble.fix());
            warn!("{what} {name}: {cause}. {fix}. Wired rooms go on, and Hearth keeps trying");
        }
    }
}
