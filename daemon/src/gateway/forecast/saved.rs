//! What the state file keeps of a forecast and of its server's wishes.

use hearth_config::{Forecast, Secret};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::known::Known;
use crate::gateway::storage::fingerprint;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::gateway) struct SavedForecast {
    /// A fingerprint of the host, whose `Retry-After` holds for every address on it.
    server: String,
    pub(super) retry_at: Option<Timestamp>,
    /// A fingerprint of the format, the place, and the topic or address.
    source: String,
    pub(super) known: Option<Known>,
    /// What tells this forecast from a newer one: its `Last-Modified`, or its message's fingerprint.
    pub(super) version: Option<String>,
    pub(super) expires_at: Option<Timestamp>,
    /// A fingerprint of the source with the contact and credentials.
    request: String,
    pub(super) next_at: Option<Timestamp>,
    pub(super) outage: Option<Outage>,
}

/// Fetches that failed, or messages that were dropped, in a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Outage {
    pub since: Timestamp,
    pub count: u32,
    /// Of the last one.
    pub cause: String,
}

impl SavedForecast {
    /// Forgets what does not hold for this `[forecast]`. Returns whether the table is a new one.
    pub(super) fn follow(&mut self, forecast: &Forecast) -> bool {
        let (url, token) = forecast.url().unzip();
        let host = url.and_then(|it| it.reveal().authority());
        let server = fingerprint(&[host.map_or("", |it| it.as_str())]);
        let address = url.map(|it| it.reveal().to_string());
        let place = (forecast.location).map(|it| format!("{} {}", it.latitude, it.longitude));
        let source = fingerprint(&[
            forecast.format.name(),
            address.as_deref().or(forecast.topic()).unwrap_or_default(),
            place.as_deref().unwrap_or_default(),
        ]);
        let secret = token.flatten().or(url.and_then(|it| it.login()));
        let request = fingerprint(&[
            &source,
            forecast.contact.as_deref().unwrap_or_default(),
            secret.map_or("", Secret::reveal),
        ]);
        if request == self.request {
            return false;
        }
        if server != self.server {
            self.retry_at = None;
        }
        if source != self.source {
            (self.known, self.version, self.expires_at) = (None, None, None);
        }
        (self.next_at, self.outage) = (None, None);
        (self.server, self.source, self.request) = (server, source, request);
        true
    }

    /// No fetch may begin before this.
    pub(super) fn wait_until(&self) -> Option<Timestamp> {
        self.next_at.max(self.expires_at).max(self.retry_at)
    }
}
