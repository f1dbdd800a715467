//! What a rule has lost to its limits, in words.

use bdi::{Agent, Losses};

/// The losses that have been told already.
#[derive(Debug, Default)]
pub(super) struct Troubles(Losses);

impl Troubles {
    /// A line for each kind of loss. The engine has put them in the log itself.
    pub fn since_last_time(&mut self, agent: &Agent) -> Vec<String> {
        let now = agent.losses();
        let before = std::mem::replace(&mut self.0, now);
        let losses = [
            (now.failures - before.failures, "a limit ended", "plans"),
            (now.events - before.events, "had no room for", "events"),
            (
                now.messages - before.messages,
                "had no room for",
                "messages",
            ),
            (now.beliefs - before.beliefs, "had no room for", "beliefs"),
        ];
        let new = losses.into_iter().filter(|(count, ..)| *count > 0);
        new.map(|(count, fate, kind)| format!("{fate} {count} of its {kind}"))
            .collect()
    }
}
