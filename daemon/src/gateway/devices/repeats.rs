//! Zigbee2MQTT says that it is online before it listens, so what is sent to it just then is repeated.

use std::{collections::BTreeMap, mem, time::Duration};

use bdi::Time;
use hearth_config::Id;

use super::Messages;

const LISTENS_WITHIN: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(in crate::gateway) struct BridgeRepeats {
    /// The start of the topics of each bridge that has just come online.
    prefixes: Vec<String>,
    pub due: Option<Time>,
    /// Only each output's last command, so that no "on" can follow a later "off".
    commands: BTreeMap<Id, Messages>,
}

impl BridgeRepeats {
    /// `topic` is that on which the bridge has said `online`.
    pub(super) fn note_online(&mut self, topic: &str, now: Time) {
        let prefix = topic.strip_suffix("bridge/state").map(Into::into);
        (self.prefixes).extend(prefix.filter(|it| !self.prefixes.contains(it)));
        self.due = self.due.or(Some(now + LISTENS_WITHIN));
    }

    pub(super) fn note_command(&mut self, output: &Id, messages: &Messages) {
        let is_for = |prefix: &String| messages.iter().any(|it| it.0.starts_with(prefix));
        match self.prefixes.iter().any(is_for) {
            true => self.commands.insert(output.clone(), messages.clone()),
            false => self.commands.remove(output),
        };
    }

    pub(super) fn take_due(&mut self, now: Time) -> Messages {
        let due = self
            .due
            .is_some_and(|at| at <= now)
            .then(|| mem::take(self));
        due.into_iter()
            .flat_map(|it| it.commands.into_values().flatten())
            .collect()
    }
}
