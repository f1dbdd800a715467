//! The task that keeps a connection to the broker.

use std::{rc::Rc, time::Duration};

use hearth_config::Broker;
use log::{info, warn};
use rumqttc::{AsyncClient, ConnectionError, Event, Outgoing, Packet, SubscribeReasonCode};
use tokio::{
    task,
    time::{Instant, sleep},
};

use super::{
    inbox::{Inbox, News},
    options,
    owed::Owed,
    trouble::{self, Outage, Trouble},
    wire::{Intake, Wire},
};
use crate::gateway::Publication;

/// Requests in the client's queue, where they can no longer be thinned.
const HANDED_OVER: usize = 64;
/// A connection that has lasted this long ends an outage.
const STEADY: Duration = Duration::from_secs(10);
/// Messages that are read before the control loop has a turn.
const HEARD_IN_A_ROW: usize = 2048;

pub struct Connection {
    broker: Broker,
    will: Publication,
    inbox: Rc<Inbox>,
    owed: Owed,
    /// "the broker at host:port".
    name: String,
    outage: Outage,
}

impl Connection {
    pub fn new(broker: Broker, will: Publication, inbox: Rc<Inbox>, owed: Owed) -> Self {
        Self {
            name: format!("the broker at {}:{}", broker.host, broker.port),
            broker,
            will,
            inbox,
            owed,
            outage: Outage::default(),
        }
    }

    /// Returns only once the inbox is closed.
    pub async fn keep_up(mut self) {
        while !self.inbox.closed.get() {
            self.owed.try_to_deliver().await;
            match self.connect().await {
                Ok((client, wire)) => {
                    self.owed.give_up();
                    self.outage.connected();
                    if !self.outage.is_flapping() {
                        info!("connected to {}", self.name);
                    }
                    self.inbox.push(News::Connected(client));
                    let error = self.converse(wire).await;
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

    /// A new client each time, so there is nothing old to send again.
    async fn connect(&self) -> Result<(AsyncClient, Wire), (Trouble, String)> {
        let options = options::prepare(&self.broker, Some(&self.will))
            .await
            .map_err(|cause| (Trouble::Certificate, format!("{cause:#}")))?;
        let opened = Wire::open(&options, HANDED_OVER).await;
        opened.map_err(|error| Trouble::of(&error))
    }

    /// Until the connection ends. After our goodbye, that is when the broker has read everything.
    async fn converse(&mut self, mut wire: Wire) -> ConnectionError {
        let mut new_since = Some(Instant::now());
        let mut heard = 0;
        loop {
            let intake = match (self.inbox.closed.get(), self.inbox.is_full()) {
                (true, _) => Intake::Decline,
                (false, true) => Intake::Pause,
                (false, false) => Intake::Acknowledge,
            };
            let hear = |event| {
                heard += 1;
                self.hear(event);
            };
            tokio::select! {
                biased;
                stepped = wire.step(intake, hear) => if let Err(error) = stepped { return error },
                () = self.inbox.has_room(), if intake == Intake::Pause => {}
            }
            if heard >= HEARD_IN_A_ROW {
                heard = 0;
                task::yield_now().await;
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
        }
    }

    fn hear(&self, event: Event) {
        match event {
            Event::Incoming(Packet::Publish(message)) => self.inbox.push_message(message),
            Event::Incoming(Packet::PubAck(_)) => self.inbox.acknowledged.add_permits(1),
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
