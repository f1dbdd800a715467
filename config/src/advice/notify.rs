//! Advice on `[notify.ID]`.

use std::net::IpAddr;

use super::about;
use crate::{Config, Secret, Url};

pub(super) const UNENCRYPTED: &str =
    "the token or password crosses the network unencrypted; use an https:// address";

pub(super) fn concern(config: &Config) -> Option<String> {
    about(
        "notifier",
        &config.notifiers,
        |_, it| exposes_credentials(&it.url, it.token.as_ref()),
        UNENCRYPTED,
    )
}

pub(super) fn exposes_credentials(url: &Url, token: Option<&Secret>) -> bool {
    (token.is_some() || url.login().is_some()) && is_remote_and_plain(url)
}

pub(super) fn is_remote_and_plain(url: &Url) -> bool {
    let host = url.reveal().host().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_local = host == "localhost" || address.is_ok_and(|it| it.is_loopback());
    !url.is_https() && !is_local
}
