use std::{path::PathBuf, sync::Arc};

use indexmap::IndexMap;

/// A house rule: an owner's own agent, written in AgentSpeak.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub file: PathBuf,
    /// The name of each belief that follows an MQTT topic, and that topic's filter.
    pub topics: IndexMap<String, String>,
    /// The text of `file` and of all that it includes, by path. Reading the house file leaves this
    /// empty, so that a broken rule cannot stop a command that only needs the relays.
    pub sources: IndexMap<PathBuf, Arc<str>>,
}
