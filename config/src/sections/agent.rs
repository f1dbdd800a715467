//! `[agents.ID]`.

use indexmap::IndexMap;

use super::topic;
use crate::{
    Agent, Id, Room,
    reader::{Table, Value},
};

const MOST_AGENTS: usize = 64;
/// AgentSpeak's built-in sources of beliefs, which no agent may be named after.
const SOURCES: [&str; 2] = ["self", "percept"];
/// Reserved belief names: Hearth's percepts of one argument, and the language's keywords.
const TAKEN: [&str; 12] = [
    "outdoor", "day", "true", "false", "not", "div", "mod", "if", "elif", "else", "for", "while",
];

pub(super) fn read_all(top: &Table, rooms: &IndexMap<Id, Room>, base: &str) -> IndexMap<Id, Agent> {
    let read = |(place, (id, value)): (usize, (Id, Value))| {
        if place == MOST_AGENTS {
            return value.refuse(format!("a house has at most {MOST_AGENTS} agents"));
        }
        if rooms.contains_key(&id) {
            return value.refuse("a room has this id, and rooms are agents too; choose another");
        }
        if SOURCES.contains(&id.as_str()) {
            return value.refuse("AgentSpeak keeps this name for itself; choose another");
        }
        Some((id, value.table(|table| agent(table, base))?))
    };
    let tables = top.by_id("agents").into_iter().enumerate();
    tables.filter_map(read).collect()
}

fn agent(table: &Table, base: &str) -> Option<Agent> {
    let file = table.required("file", r#""rule.asl""#, Value::path);
    let pairs = table.optional("topics", Value::pairs).unwrap_or_default();
    let topics = pairs
        .iter()
        .filter_map(|(name, value)| Some((belief(name, value)?, topic::filter(value, base)?)))
        .collect();
    Some(Agent {
        file: file?,
        topics,
        sources: IndexMap::new(),
    })
}

fn belief(name: &str, value: &Value) -> Option<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_name {
        return value.refuse(
            "a belief's name starts with a small letter, and goes on with letters, digits and `_`",
        );
    }
    if TAKEN.contains(&name) {
        return value.refuse("this name already means something in a rule; choose another");
    }
    Some(name.into())
}
