//! One daemon for each house on a machine, whatever their state folders are.
//!
//! A daemon binds a socket for each name that its house goes by. The sockets are in Linux's abstract
//! namespace, so they need no writable folder, are seen by every user, and end with the process.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    net::IpAddr,
    os::{
        linux::net::SocketAddrExt,
        unix::{
            ffi::OsStrExt,
            net::{SocketAddr, UnixDatagram},
        },
    },
    path::{self, Path},
};

use anyhow::bail;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hearth_config::{Broker, House, Output, SensorSource};
use ring::digest::{SHA256, digest};

/// Held while the daemon runs.
#[derive(Default)]
pub struct Claim(BTreeMap<Vec<u8>, UnixDatagram>);

impl Claim {
    /// Claims `house` in place of the one before. If another daemon runs it, nothing changes.
    pub fn renew(&mut self, house: &House) -> anyhow::Result<()> {
        let names = names(house);
        let mut added = BTreeMap::new();
        for (key, refusal) in names.iter().filter(|(key, _)| !self.0.contains_key(*key)) {
            match address(key).and_then(|it| UnixDatagram::bind_addr(&it)) {
                Ok(socket) => drop(added.insert(key.clone(), socket)),
                Err(cause) if cause.kind() == ErrorKind::AddrInUse => bail!("{refusal}"),
                // A sandbox that forbids the socket must not stop the heating.
                Err(cause) => log::warn!("cannot check for a second Hearth: {cause}"),
            }
        }
        self.0.retain(|key, _| names.contains_key(key));
        self.0.append(&mut added);
        Ok(())
    }
}

/// Whether a daemon on this machine runs `house`.
pub fn is_taken(house: &House) -> bool {
    let reach = |key: &[u8]| UnixDatagram::unbound()?.connect_addr(&address(key)?);
    names(house).keys().any(|key| reach(key).is_ok())
}

/// Each name of the house, with what a second daemon is told.
fn names(house: &House) -> BTreeMap<Vec<u8>, String> {
    let mut names = BTreeMap::new();
    if let Some(file) = house.source.as_ref().map(|source| &source.path) {
        let refusal = format!(
            "another Hearth is already running the house in {}. Stop it first",
            file.display()
        );
        names.extend(file_keys(file).map(|key| (key, refusal.clone())));
    }
    // A copy of the file gives the same client id. Houses on wires alone cannot fight through that.
    if has_network_device(house) {
        let Broker {
            host,
            port,
            base_topic,
            ..
        } = &house.broker;
        let key = format!("mqtt {} {port} {base_topic}", plain_host(host));
        let refusal = format!(
            "another Hearth is already running a house as `{base_topic}` on the broker at \
             {host}:{port}. Stop it first or, if this is another house, give it its own \
             `base_topic` in [mqtt]"
        );
        names.insert(key.into(), refusal);
    }
    names
}

/// The file may be a link, which may be pointed elsewhere while the first daemon runs.
fn file_keys(file: &Path) -> impl Iterator<Item = Vec<u8>> {
    let paths = [path::absolute(file), file.canonicalize()];
    (paths.into_iter().flatten()).map(|path| [b"file ", path.as_os_str().as_bytes()].concat())
}

fn has_network_device(house: &House) -> bool {
    (house.relays.values()).any(|relay| matches!(relay.output, Output::Network(_)))
        || (house.sensors.values()).any(|it| matches!(it.source, SensorSource::Network(_)))
}

fn plain_host(host: &str) -> String {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) if address.is_loopback() => "localhost".into(),
        _ => host.to_lowercase(),
    }
}

/// Hashed, as an address holds only 108 bytes.
fn address(key: &[u8]) -> io::Result<SocketAddr> {
    let hash = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, key));
    SocketAddr::from_abstract_name(format!("hearth-house:{hash}"))
}
