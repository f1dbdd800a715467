//! One MQTT connection: rumqttc's client, packets and protocol state, on a socket of our own.
//!
//! rumqttc's event loop buffers every message whole, up to 256 MiB, and takes no other socket.

use std::{io, time::Duration};

use bytes::BytesMut;
use rumqttc::{
    AsyncClient, Connect, ConnectReturnCode, ConnectionError, Event, MqttOptions, MqttState,
    Packet, PingReq, Request, StateError, TlsConfiguration, TlsError, Transport,
    tokio_rustls::TlsConnector,
};
use rustls::pki_types::ServerName;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadHalf, WriteHalf},
    net::TcpStream,
    time::{Instant, sleep_until, timeout},
};

use super::packets::Packets;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
const READ_SIZE: usize = 16 << 10;
/// With this many bytes unsent, requests wait. At four times as many, reading does too.
const WRITE_SIZE: usize = 16 << 10;
/// Our QoS 1 messages that the broker has not acknowledged. Mosquitto takes no more by default.
const MOST_IN_FLIGHT: u16 = 20;
/// More than [`MOST_IN_FLIGHT`], as each unanswered subscription takes a packet id too.
const PACKET_IDS: u16 = 100;

trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Stream for T {}

pub struct Socket {
    reader: ReadHalf<Box<dyn Stream>>,
    writer: WriteHalf<Box<dyn Stream>>,
    chunk: Vec<u8>,
    packets: Packets,
    unsent: BytesMut,
    is_flushed: bool,
    requests: flume::Receiver<Request>,
    state: MqttState,
    keep_alive: Duration,
    ping_at: Instant,
}

/// What becomes of the broker's messages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadMode {
    Acknowledge,
    /// The broker keeps a QoS 1 message, and sends it again on the session's next connection.
    Decline,
    /// The socket is not read.
    Pause,
}

impl Socket {
    /// Returns once the broker has accepted the connection. The client queues `capacity` requests.
    pub async fn open(
        options: &MqttOptions,
        capacity: usize,
    ) -> Result<(AsyncClient, Self), ConnectionError> {
        let (sender, requests) = flume::bounded(capacity);
        let opening = async {
            let (reader, writer) = tokio::io::split(stream(options).await?);
            let mut socket = Self {
                reader,
                writer,
                chunk: vec![0; READ_SIZE],
                packets: Packets::default(),
                unsent: BytesMut::new(),
                is_flushed: true,
                requests,
                state: MqttState::new(PACKET_IDS, false),
                keep_alive: options.keep_alive(),
                ping_at: Instant::now() + options.keep_alive(),
            };
            socket.log_in(options).await?;
            Ok((AsyncClient::from_senders(sender), socket))
        };
        let opened = timeout(CONNECT_TIMEOUT, opening).await;
        opened.unwrap_or(Err(ConnectionError::NetworkTimeout))
    }

    async fn log_in(&mut self, options: &MqttOptions) -> Result<(), ConnectionError> {
        let mut connect = Connect::new(options.client_id());
        connect.keep_alive = options.keep_alive().as_secs() as u16;
        connect.clean_session = options.clean_session();
        connect.last_will = options.last_will();
        connect.login = options.credentials();
        self.queue(Some(Packet::Connect(connect)))?;
        self.writer.write_all_buf(&mut self.unsent).await?;
        self.writer.flush().await?;
        loop {
            match self.packets.take().map_err(StateError::from)? {
                Some(Packet::ConnAck(answer)) => match answer.code {
                    ConnectReturnCode::Success => return Ok(()),
                    code => return Err(ConnectionError::ConnectionRefused(code)),
                },
                Some(packet) => return Err(ConnectionError::NotConnAck(packet)),
                None => {
                    let read = self.reader.read(&mut self.chunk).await;
                    self.feed(read)?;
                }
            }
        }
    }

    /// In place of the gateway's limit.
    pub fn set_largest_payload(&mut self, bytes: usize) {
        self.packets.set_largest_payload(bytes);
    }

    /// Does one piece of reading or writing, and may be cancelled.
    ///
    /// A message is acknowledged in the same call that passes it to `on_incoming`, with no wait between.
    pub async fn step(
        &mut self,
        mode: ReadMode,
        mut on_incoming: impl FnMut(Event),
    ) -> Result<(), ConnectionError> {
        let outcome = self.work(mode).await;
        self.state.events.drain(..).for_each(&mut on_incoming);
        outcome
    }

    /// Sends DISCONNECT, so that the broker drops the will.
    pub async fn close(mut self) {
        let disconnect = Request::Disconnect(rumqttc::Disconnect);
        if self.request(disconnect).is_ok() {
            let hung_up = async { while self.step(ReadMode::Decline, drop).await.is_ok() {} };
            // A will that is sent after all does no harm.
            let _ = timeout(CLOSE_TIMEOUT, hung_up).await;
        }
    }

    async fn work(&mut self, mode: ReadMode) -> Result<(), ConnectionError> {
        if mode != ReadMode::Pause && self.take_packets(mode)? {
            return Ok(());
        }
        let may_read = mode != ReadMode::Pause && self.unsent.len() < 4 * WRITE_SIZE;
        let may_request = self.unsent.len() < WRITE_SIZE
            && self.state.inflight() < MOST_IN_FLIGHT
            && self.state.collision.is_none();
        let must_write = !self.unsent.is_empty() || !self.is_flushed;
        tokio::select! {
            biased;
            flushed = write(&mut self.writer, &mut self.unsent), if must_write => {
                self.is_flushed = flushed?;
            }
            request = self.requests.recv_async(), if may_request => {
                self.request(request.map_err(|_| ConnectionError::RequestsDone)?)?;
            }
            () = sleep_until(self.ping_at) => {
                // While reading is paused, the last ping's answer may be unread, so do not time
                // out.
                self.state.await_pingresp &= mode != ReadMode::Pause;
                self.ping_at = Instant::now() + self.keep_alive;
                self.request(Request::PingReq(PingReq))?;
            }
            read = self.reader.read(&mut self.chunk), if may_read => self.feed(read)?,
        }
        Ok(())
    }

    fn feed(&mut self, read: io::Result<usize>) -> Result<(), StateError> {
        match read? {
            0 => return Err(StateError::ConnectionAborted),
            count => self.packets.feed(&self.chunk[..count]),
        }
        // On a slow network a huge message outlasts the keep-alive, with the ping's answer behind it.
        self.state.await_pingresp &= !self.packets.is_discarding();
        Ok(())
    }

    /// Handles every whole packet that has been read. Returns whether there was any.
    fn take_packets(&mut self, mode: ReadMode) -> Result<bool, StateError> {
        self.state.manual_acks = mode == ReadMode::Decline;
        while let Some(packet) = self.packets.take()? {
            let answer = self.state.handle_incoming_packet(packet)?;
            self.queue(answer)?;
        }
        Ok(!self.state.events.is_empty())
    }

    fn request(&mut self, request: Request) -> Result<(), StateError> {
        let packet = self.state.handle_outgoing_packet(request)?;
        self.queue(packet)
    }

    fn queue(&mut self, packet: Option<Packet>) -> Result<(), StateError> {
        if let Some(packet) = packet {
            packet.write(&mut self.unsent, usize::MAX)?;
        }
        Ok(())
    }
}

/// Writes some bytes or, with none left, flushes TLS's own buffer. True after a flush.
async fn write(writer: &mut (impl AsyncWrite + Unpin), unsent: &mut BytesMut) -> io::Result<bool> {
    if unsent.is_empty() {
        return writer.flush().await.map(|()| true);
    }
    match writer.write_buf(unsent).await? {
        0 => Err(io::ErrorKind::WriteZero.into()),
        _ => Ok(false),
    }
}

async fn stream(options: &MqttOptions) -> Result<Box<dyn Stream>, ConnectionError> {
    let (host, port) = options.broker_address();
    let socket = TcpStream::connect(format!("{host}:{port}")).await?;
    socket.set_nodelay(true)?;
    let Transport::Tls(TlsConfiguration::Rustls(tls)) = options.transport() else {
        return Ok(Box::new(socket));
    };
    let name = ServerName::try_from(host).map_err(TlsError::from)?;
    let secured = TlsConnector::from(tls).connect(name, socket).await;
    Ok(Box::new(secured.map_err(TlsError::from)?))
}
