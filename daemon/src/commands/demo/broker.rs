//! An MQTT broker inside the process, for the demo and the tests.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use rumqttd::{Broker, Config, ConnectionSettings, RouterConfig, ServerSettings};

/// Well past what Hearth accepts, so that it is Hearth that drops a large message.
pub(super) const LARGEST_PACKET: usize = 16 * 1024 * 1024;
const START_PATIENCE: Duration = Duration::from_secs(30);
/// Another program may take a free port between our finding it and the broker binding it.
const ATTEMPTS: usize = 5;

/// Starts a broker on 127.0.0.1 and returns its port once it listens. Port 0 means any free one.
///
/// It speaks MQTT 3.1.1, asks for no password, and runs until the process ends.
pub fn start_broker(port: u16) -> anyhow::Result<u16> {
    (1..ATTEMPTS).fold(start(port), |outcome, _| outcome.or_else(|_| start(port)))
}

fn start(port: u16) -> anyhow::Result<u16> {
    // rumqttd tells neither which port it was given nor why it could not bind.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| listener.local_addr())
        .with_context(|| format!("cannot listen on 127.0.0.1:{port}"))?;
    let mut broker = Broker::new(settings(address));
    let server = thread::Builder::new()
        .name("broker".into())
        .spawn(move || broker.start().is_ok())?;
    let began = Instant::now();
    loop {
        thread::sleep(Duration::from_millis(10));
        let answers = TcpStream::connect(address).is_ok();
        ensure!(
            !server.is_finished() && began.elapsed() < START_PATIENCE,
            "the broker did not start on {address}"
        );
        if answers {
            return Ok(address.port());
        }
    }
}

fn settings(listen: SocketAddr) -> Config {
    let server = ServerSettings {
        name: "broker".into(),
        listen,
        tls: None,
        next_connection_delay_ms: 0,
        connections: ConnectionSettings {
            connection_timeout_ms: 10_000,
            max_payload_size: LARGEST_PACKET,
            max_inflight_count: 100,
            auth: None,
            external_auth: None,
            dynamic_filters: true,
        },
    };
    Config {
        router: RouterConfig {
            max_connections: 100,
            max_outgoing_packet_count: 200,
            max_segment_size: 1024 * 1024,
            max_segment_count: 8,
            ..RouterConfig::default()
        },
        v4: Some([(server.name.clone(), server)].into()),
        ..Config::default()
    }
}
