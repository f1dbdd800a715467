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
    failure::{self, Failure, Outage},
    inbox::{Inbox, Incoming},
    offs::PendingOffs,
    options,
    socket::{ReadMode, Socket},
};
use crate::gateway::Publication;

/// The size of the client's queue. It is small, as requests there can no longer be coalesced.
const CLIENT_QUEUE: usize = 64;
/// A connection that has lasted this long ends an outage.
const STEADY: Duration = Duration::from_secs(10);
/// Messages that are read before the control loop has a turn.
const RECEIVED_IN_A_ROW: usize = 2048;

pub struct Connection {
    broker: Broker,
    will: Publication,
    inbox: Rc<Inbox>,
    pending_offs: PendingOffs,
    /// "the broker at host:port".
    name: String,
    outage: Outage,
}

impl Connection {
    pub fn new(
        broker: Broker,
        will: Publication,
        inbox: Rc<Inbox>,
        pending_offs: PendingOffs,
    ) -> Self {
        Self {
            name: format!("the broker at {}:{}", broker.host, broker.port),
            broker,
            will,
            inbox,
            pending_offs,
            outage: Outage::default(),
        }
    }

    /// Returns only once the inbox is closed.
    pub async fn run(mut self) {
        while !self.inbox.closed.get() {
            self.pending_offs.try_to_deliver().await;
            match self.connect().await {
                Ok((client, socket)) => {
                    self.pending_offs.give_up();
                    self.outage.connected();
                    if !self.outage.is_flapping() {
                        info!("connected to {}", self.name);
                    }
                    self.inbox.push(Incoming::Connected(client));
                    let error = self.serve(socket).await;
                    if self.inbox.closed.get() {
                        return;
                    }
                    self.inbox.push(Incoming::Lost);
                    let kind = match self.outage.is_flapping() {
                        true => Failure::Flapping,
                        false => Failure::Unreachable,
                    };
                    self.log_failure("lost", kind, &failure::cause(&error));
                }
                Err((kind, cause)) => self.log_failure("cannot connect to", kind, &cause),
            }
            sleep(self.outage.back_off()).await;
        }
    }

    /// Makes a new client each time, so that no request from before an outage is sent.
    async fn connect(&self) -> Result<(AsyncClient, Socket), (Failure, String)> {
        let options = options::prepare(&self.broker, Some(&self.will))
            .await
            .map_err(|cause| (Failure::Certificate, format!("{cause:#}")))?;
        let opened = Socket::open(&options, CLIENT_QUEUE).await;
        opened.map_err(|error| Failure::of(&error))
    }

    /// Runs until the connection ends. After our DISCONNECT, the broker hangs up once it has read
    /// everything.
    async fn serve(&mut self, mut socket: Socket) -> ConnectionError {
        let mut new_since = Some(Instant::now());
        let mut received = 0;
        loop {
            let mode = match (self.inbox.closed.get(), self.inbox.is_full()) {
                (true, _) => ReadMode::Decline,
                (false, true) => ReadMode::Pause,
                (false, false) => ReadMode::Acknowledge,
            };
            let on_incoming = |event| {
                received += 1;
                self.on_incoming(event);
            };
            tokio::select! {
                biased;
                stepped = socket.step(mode, on_incoming) => if let Err(error) = stepped { return error },
                () = self.inbox.has_room(), if mode == ReadMode::Pause => {}
            }
            if received >= RECEIVED_IN_A_ROW {
                received = 0;
                task::yield_now().await;
            }
            if new_since.take_if(|it| it.elapsed() > STEADY).is_some() {
                if self.outage.is_flapping() {
                    info!("connected to {}", self.name);
                }
                self.outage = Outage::default();
            }
        }
    }

    fn on_incoming(&self, event: Event) {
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

    fn log_failure(&mut self, what: &str, kind: Failure, cause: &str) {
        if self.outage.should_log(kind) {
            let (name, advice) = (&self.name, kind.advice());
            warn!("{what} {name}: {cause}. {advice}. Wired rooms go on, and Hearth keeps trying");
        }
    }
}
