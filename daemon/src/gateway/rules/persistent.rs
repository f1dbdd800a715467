//! What the state file keeps of each rule: which text it ran, and its persistent beliefs.

use std::{collections::BTreeMap, time::Duration};

use agentspeak::{Mention, Program, Role, Term};
use bdi::{Agent, Time};
use hearth_config::{Config, Id};
use serde::{Deserialize, Serialize};

use crate::gateway::{TokenBucket, answers::to_json, storage::fingerprint};

/// For all rules together, so that a rule which counts every reading does not wear the disk.
const WRITES: TokenBucket = TokenBucket::new(10, Duration::from_mins(5));
/// For each rule, since every save writes the whole state.
const MOST_BYTES: usize = 4 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::gateway) struct SavedRule {
    /// A hash of its texts and topics, to notice an edit that was made while Hearth was down.
    fingerprint: String,
    /// By `name/arity`. An empty list means that even the initial beliefs were forgotten.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    beliefs: BTreeMap<String, Vec<String>>,
}

/// The `step(_)` of an initial belief `persistent(step(_))`.
pub(super) fn marked(mention: &Mention) -> Option<&Term> {
    match (mention.role, mention.term.name(), mention.term.arguments()) {
        (Role::Fact, Some("persistent"), [pattern]) => Some(pattern),
        _ => None,
    }
}

pub(super) fn patterns<'a>(mentions: impl Iterator<Item = &'a Mention>) -> Vec<Term> {
    let patterns = mentions
        .filter_map(marked)
        .filter_map(|it| Some((kind(it)?, it.clone())));
    BTreeMap::from_iter(patterns).into_values().collect()
}

/// `name/arity`, with the `~` of a negated belief. `None` for a term that is no belief.
fn kind(pattern: &Term) -> Option<String> {
    let written = pattern.to_string();
    let negated = || {
        written
            .split(['(', '['])
            .next()
            .filter(|it| it.starts_with('~'))
    };
    let name = pattern.name().or_else(negated)?;
    Some(format!("{name}/{}", pattern.arguments().len()))
}

#[derive(Debug)]
pub(super) struct Store {
    rules: BTreeMap<Id, SavedRule>,
    writes: TokenBucket,
    is_unsaved: bool,
}

impl Store {
    pub fn new(rules: BTreeMap<Id, SavedRule>) -> Self {
        Self {
            rules,
            writes: WRITES,
            is_unsaved: false,
        }
    }

    /// Forgets the rules that are gone, and gives those that were edited. They keep their beliefs,
    /// so that mending a rule does not start its week again.
    pub fn reload(&mut self, house: &Config) -> Vec<Id> {
        let count = self.rules.len();
        self.rules.retain(|id, _| house.agents.contains_key(id));
        self.is_unsaved |= self.rules.len() != count;
        let mut edited = Vec::new();
        for (id, agent) in &house.agents {
            let topics = BTreeMap::from_iter(&agent.topics);
            let texts = Vec::from_iter(agent.sources.values());
            let all = to_json(&(texts, topics, house.topic_fields.get(id)));
            let hash = fingerprint(&[&all]);
            let saved = &mut self.rules.entry(id.clone()).or_default().fingerprint;
            if !saved.is_empty() && *saved != hash {
                edited.push(id.clone());
            }
            *saved = hash;
        }
        edited
    }

    /// Makes the saved beliefs that `patterns` still mark the program's initial beliefs.
    pub fn restore(&self, rule: &Id, patterns: &[Term], program: &mut Program) {
        for pattern in patterns {
            let saved = || self.rules.get(rule)?.beliefs.get(&kind(pattern)?);
            if let Some(facts) = saved() {
                program.replace_facts(pattern, facts.iter().filter_map(|it| it.parse().ok()));
            }
        }
    }

    /// After a rule's turn. Gives the cause if its beliefs cannot be kept; then the last ones stay.
    pub fn update(&mut self, rule: &Id, agent: &Agent, patterns: &[Term]) -> Option<String> {
        let saved = self.rules.get_mut(rule)?;
        let (mut beliefs, mut bytes) = (BTreeMap::new(), 0);
        let percept = Term::literal("source", [Term::atom("percept")]);
        for pattern in patterns {
            let mut facts = agentspeak::facts_like(agent, pattern);
            // Nothing would ever take back a percept that was restored.
            facts.retain(|fact| fact.annotations().all(|it| *it != percept));
            let mut texts = Vec::new();
            for text in facts.iter().map(Term::to_string) {
                bytes += text.len();
                if bytes > MOST_BYTES {
                    let kib = MOST_BYTES / 1024;
                    return Some(format!(
                        "its persistent beliefs are over {kib} KiB, so they are not saved"
                    ));
                }
                texts.push(text);
            }
            beliefs.insert(kind(pattern)?, texts);
        }
        if beliefs == saved.beliefs {
            return None;
        }
        if let Some(text) = beliefs
            .values()
            .flatten()
            .find(|it| it.parse::<Term>().is_err())
        {
            let text = hearth_climate::Refusal::quote(text);
            return Some(format!(
                "its persistent beliefs are not saved, as {text} holds a formula"
            ));
        }
        (saved.beliefs, self.is_unsaved) = (beliefs, true);
        None
    }

    pub fn deadline(&self) -> Option<Time> {
        self.is_unsaved.then(|| self.writes.ready_at())
    }

    pub fn take_write(&mut self, now: Time) -> bool {
        self.is_unsaved && self.writes.take(now)
    }

    pub fn note_save(&mut self) -> BTreeMap<Id, SavedRule> {
        self.is_unsaved = false;
        self.rules.clone()
    }
}
