//! Advice on `[notify.ID]`.

use std::net::IpAddr;

use super::about;
use crate::{Config, Notifier};

pub(super) fn concern(config: &Config) -> Option<String> {
    about(
        "notifier",
        &config.notifiers,
        |_, notifier| exposes_credentials(notifier),
        "the token or password crosses the network unencrypted; use an https:// address",
    )
}

fn exposes_credentials(Notifier { url, token, .. }: &Notifier) -> bool {
    let host = url.reveal().host().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_local = host == "localhost" || address.is_ok_and(|it| it.is_loopback());
    (token.is_some() || url.login().is_some()) && !url.is_https() && !is_local
}
