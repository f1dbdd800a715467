//! What the state file keeps of a feed.

use hearth_config::Tariff;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::table::PriceTable;
use crate::gateway::storage;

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

/// Tells one feed's prices from another's, such as another region's. Empty without a feed.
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
    storage::fingerprint(&parts)
}
