//! From the `[mqtt]` table to rumqttc's options.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use hearth_config::{Broker, Secret};
use rumqttc::{LastWill, MqttOptions, QoS, TlsConfiguration, Transport};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio::task;

use crate::gateway::Publication;

const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// Without blocking. The client id is the daemon's.
pub async fn prepare(broker: &Broker, will: Option<&Publication>) -> anyhow::Result<MqttOptions> {
    let (broker, will) = (broker.clone(), will.cloned());
    task::spawn_blocking(move || options(&broker, will)).await?
}

/// Sets a random client id, which leaves a running daemon's connection alone, and keeps no session.
/// `prefix` has at most 9 letters.
pub fn make_guest(options: &mut MqttOptions, prefix: &str) {
    let id = format!("{prefix}{:014x}", RandomState::new().hash_one(()) >> 8);
    options.set_client_id(id).set_clean_session(true);
}

/// Reads files, so it may block.
fn options(broker: &Broker, will: Option<Publication>) -> anyhow::Result<MqttOptions> {
    // Cloned cards share a machine id, and new Pis share a name.
    let host = ["/etc/machine-id", "/proc/sys/kernel/hostname"]
        .map(|path| fs::read_to_string(path).unwrap_or_default())
        .concat();
    let id = client_id(&host, &broker.base_topic);
    let mut options = MqttOptions::new(id, &broker.host, broker.port);
    options.set_keep_alive(KEEP_ALIVE).set_clean_session(false);
    if let Some(will) = will {
        let qos = QoS::AtLeastOnce;
        options.set_last_will(LastWill::new(will.topic, will.payload, qos, will.retain));
    }
    if let Some(username) = &broker.username {
        options.set_credentials(
            username,
            broker.password.as_ref().map_or("", Secret::reveal),
        );
    }
    if broker.tls {
        #[expect(
            deprecated,
            reason = "ring has no post-quantum ciphers, but builds for every Pi"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots(broker.ca_file.as_deref())?)
            .with_no_client_auth();
        options.set_transport(Transport::Tls(TlsConfiguration::Rustls(Arc::new(tls))));
    }
    Ok(options)
}

/// At most 23 letters and digits, which every broker must accept. The hash is FNV-1a, as the
/// standard library's may change with a release, and the broker's session would be lost.
fn client_id(host: &str, base_topic: &str) -> String {
    let bytes = host.bytes().chain([0]).chain(base_topic.bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("hearth{hash:016x}")
}

fn roots(ca_file: Option<&Path>) -> anyhow::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    if let Some(path) = ca_file {
        let name = path.display();
        let file = fs::read(path).with_context(|| format!("cannot read {name}"))?;
        let pem = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        ensure!(!roots.is_empty(), "{name} holds no PEM certificate");
    } else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        ensure!(!roots.is_empty(), "this system trusts no certificates");
    }
    Ok(roots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_id_is_the_same_only_for_the_same_host_and_base_topic() {
        let id = client_id("pi", "hearth");
        assert_eq!(id, "hearth90616a779589ec3e");
        assert_ne!(id, client_id("pi", "barn"));
        assert_ne!(id, client_id("pi2", "hearth"));
    }

    #[test]
    fn a_missing_or_junk_ca_file_is_an_error_that_names_it() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("ca.pem");
        let error = || roots(Some(&path)).unwrap_err().to_string();
        assert!(error().contains("cannot read") && error().contains("ca.pem"));
        for junk in [
            "",
            "junk",
            "-----BEGIN CERTIFICATE-----\n!!",
            "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
        ] {
            fs::write(&path, junk).unwrap();
            assert!(error().contains("ca.pem holds no PEM certificate"));
        }
    }
}
