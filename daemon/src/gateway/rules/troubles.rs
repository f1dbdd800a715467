//! What has gone wrong inside a rule, in words.

use bdi::{Agent, Losses, Traced, Trigger};

use super::one_line;

/// The losses that have been told already.
#[derive(Debug, Default)]
pub(super) struct Troubles(Losses);

impl Troubles {
    /// A line for each failure that no plan handled, and for each kind of thing that was dropped.
    pub fn since_last_time(&mut self, agent: &Agent) -> Vec<String> {
        let now = agent.losses();
        let before = std::mem::replace(&mut self.0, now);
        let mut lines = match now.failures - before.failures {
            0 => Vec::new(),
            count => last_failures(agent, count.try_into().unwrap_or(usize::MAX)),
        };
        for (count, kind) in [
            (now.events - before.events, "events"),
            (now.messages - before.messages, "messages"),
            (now.beliefs - before.beliefs, "beliefs"),
        ] {
            lines.extend((count > 0).then(|| format!("had no room for {count} of its {kind}")));
        }
        lines
    }
}

fn last_failures(agent: &Agent, count: usize) -> Vec<String> {
    let mut failures = Vec::new();
    for (_, line) in agent.trace() {
        match line {
            Traced::Failed(goal, why) => {
                // The same failure, on its way up from goal to goal, is told once.
                failures.pop_if(|(_, last)| *last == why);
                failures.push((goal, why));
            }
            Traced::Plan(Trigger::Failure, ..) => drop(failures.pop()),
            _ => {}
        }
    }
    let last = failures.drain(failures.len().saturating_sub(count)..);
    last.map(|(goal, why)| one_line(&format!("{goal:?} failed: {why}")))
        .collect()
}
