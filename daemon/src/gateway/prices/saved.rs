//! What the state file keeps of a feed.

use base64::{Engine, prelude::BASE64_STANDARD};
use hearth_config::Tariff;
use jiff::Timestamp;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::table::PriceTable;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::gateway) struct SavedPrices {
    /// See [`fingerprint`].
    pub(super) feed: String,
    pub(super) slots: PriceTable,
    /// The end of a server's `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) retry_at: Option<Timestamp>,
}

/// Tells one feed's prices from another's, such as another region's. It is a hash, since an
/// address may hold a secret. Empty without a feed.
pub(super) fn fingerprint(tariff: Option<&Tariff>) -> String {
    let Some((tariff, feed)) = tariff.and_then(|it| Some((it, it.feed()?))) else {
        return String::new();
    };
    let url = tariff.url().map(|(url, _)| url.reveal().to_string());
    let parts = [
        feed.format.name(),
        &tariff.currency,
        url.as_deref().or(tariff.topic()).unwrap_or_default(),
        feed.home.as_deref().unwrap_or_default(),
    ];
    BASE64_STANDARD.encode(&digest(&SHA256, parts.join("\n").as_bytes()).as_ref()[..6])
}
