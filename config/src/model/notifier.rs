use std::time::Duration;

use crate::{Secret, Url};

/// A `[notify.ID]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notifier {
    pub kind: NotifierKind,
    pub url: Url,
    /// From `token_file`: printable ASCII, with no space. Never beside a login in `url`.
    pub token: Option<Secret>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotifierKind {
    Ntfy,
    Webhook,
    Heartbeat { every: Duration },
}
