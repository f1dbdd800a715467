//! What a rule is doing, in its own AgentSpeak.

use agentspeak::{LoggedStep, StepKind};
use bdi::Time;
use hearth_climate::{Block, TraceKind, TraceLine, Why};
use hearth_config::Id;
use jiff::Timestamp;

use super::Rules;
use crate::gateway::{Context, text::one_line};

/// The most beliefs that are shown.
const MOST_LINES: usize = 200;

impl Rules {
    /// The rule's latest output, or else whether it is following a plan.
    pub fn summary(&self, id: &Id) -> String {
        let Some(rule) = self.running.get(id) else {
            return "it cannot run; the log says why".into();
        };
        match (rule.recent.back(), rule.agent.intentions().len()) {
            (Some(output), _) => output.text.clone(),
            (None, 0) => "waiting for news".into(),
            (None, 1) => "following a plan".into(),
            (None, plans) => format!("following {plans} plans"),
        }
    }

    pub fn explain(&self, cx: &Context, id: &Id, now: Time) -> Option<Why> {
        let rule = self.running.get(id)?;
        let wall = |at| cx.climate().wall(at);
        let mut why = Why::of(&rule.agent, wall, |it| Some(one_line(&format!("{it:?}"))));
        why.reason = self.summary(id);
        why.blocked = rule.is_slowed(now).then(|| Block {
            by: "it has used up its steps, perhaps in a loop".into(),
            until: rule.due().map(wall),
        });
        let beliefs = rule.beliefs();
        let shown = beliefs.iter().take(MOST_LINES);
        why.beliefs = shown.map(|it| one_line(&it.to_string())).collect();
        if beliefs.len() > MOST_LINES {
            let more = beliefs.len() - MOST_LINES;
            why.beliefs.push(format!("and {more} more"));
        }

        let steps = agentspeak::recent_steps(&rule.agent);
        why.trace = (steps.iter().map(|it| trace_line(it, wall(it.at)))).collect();
        why.trace.extend(rule.recent.iter().map(|output| TraceLine {
            time: output.at,
            kind: match output.is_failure {
                true => TraceKind::Failure,
                false => TraceKind::Print,
            },
            text: output.text.clone(),
        }));
        why.trace.sort_by_key(|it| it.time);
        Some(why)
    }
}

fn trace_line(step: &LoggedStep, time: Timestamp) -> TraceLine {
    let text = one_line(&step.text);
    let (kind, text) = match step.kind {
        StepKind::Plan => (TraceKind::Plan, text),
        StepKind::Ignored => (TraceKind::Event, format!("{text}: no plan applies")),
        StepKind::Message => (TraceKind::Message, text),
        _ => (TraceKind::Action, text),
    };
    TraceLine { time, kind, text }
}
