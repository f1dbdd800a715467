//! What a rule is up to, in its own AgentSpeak.

use bdi::Time;
use hearth_climate::{Block, Thought, ThoughtKind, Why};
use hearth_config::Id;

use super::one_line;
use crate::gateway::Gateway;

/// Of the beliefs, and of the trace.
const MOST_LINES: usize = 200;

impl Gateway {
    /// The last thing that it said, or else whether it is at work.
    pub(in crate::gateway) fn rule_summary(&self, id: &Id) -> String {
        let Some(rule) = self.rules.running.get(id) else {
            return "it cannot run; the log says why".into();
        };
        match (rule.recent.back(), rule.agent.intentions().len()) {
            (Some(remark), _) => remark.text.clone(),
            (None, 0) => "waiting for news".into(),
            (None, 1) => "following a plan".into(),
            (None, plans) => format!("following {plans} plans"),
        }
    }

    pub(in crate::gateway) fn explain_rule(&self, id: &Id, now: Time) -> Option<Why> {
        let rule = self.rules.running.get(id)?;
        let wall = |at| self.climate.wall(at);
        let mut why = Why::of(&rule.agent, wall, |it| Some(one_line(&format!("{it:?}"))));
        why.reason = self.rule_summary(id);
        why.blocked = rule.is_slowed(now).then(|| Block {
            by: "it has used up its steps, perhaps in a loop".into(),
            until: rule.due().map(wall),
        });
        let beliefs = rule.beliefs(&self.rules.world);
        let shown = beliefs.iter().take(MOST_LINES);
        why.beliefs = shown.map(|it| one_line(&it.to_string())).collect();
        if beliefs.len() > MOST_LINES {
            let more = beliefs.len() - MOST_LINES;
            why.beliefs.push(format!("and {more} more"));
        }

        // A failure that matters is among the remarks, which outlast the trace.
        why.trace.retain(|it| it.kind != ThoughtKind::Failure);
        why.trace
            .drain(..why.trace.len().saturating_sub(MOST_LINES));
        why.trace.extend(rule.recent.iter().map(|remark| Thought {
            time: remark.at,
            kind: match remark.is_failure {
                true => ThoughtKind::Failure,
                false => ThoughtKind::Print,
            },
            text: remark.text.clone(),
        }));
        why.trace.sort_by_key(|it| it.time);
        Some(why)
    }
}
