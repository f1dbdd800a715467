use std::{fmt, path::PathBuf};

/// The `[mqtt]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Broker {
    pub host: String,
    pub port: u16,
    pub username: Option<String>,
    /// From `password`, `password_file` or the environment.
    pub password: Option<Secret>,
    pub tls: bool,
    /// `None` trusts the system's certificates.
    pub ca_file: Option<PathBuf>,
    pub base_topic: String,
    /// The topic prefix before `/agents/NAME/inbox`. Gateways whose agents talk must share it.
    pub agents_base: String,
    /// Whether rooms are announced to Home Assistant.
    pub discovery: bool,
}

/// Text, such as a password, that formatting never reveals.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
