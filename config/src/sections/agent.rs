//! `[agents.ID]`.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{sensor::json_path, topic};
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

/// By the name of the belief.
type Fields = BTreeMap<String, String>;

pub(super) fn read_all(
    top: &Table,
    rooms: &IndexMap<Id, Room>,
    base: &str,
) -> (IndexMap<Id, Agent>, BTreeMap<Id, Fields>) {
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
    let apart = |(id, (agent, fields)): (Id, _)| ((id.clone(), agent), (id, fields));
    let (agents, mut fields): (_, BTreeMap<Id, Fields>) =
        tables.filter_map(read).map(apart).unzip();
    fields.retain(|_, it| !it.is_empty());
    (agents, fields)
}

fn agent(table: &Table, base: &str) -> Option<(Agent, Fields)> {
    let file = table.required("file", r#""rule.asl""#, Value::path);
    let (mut topics, mut fields) = (IndexMap::new(), Fields::new());
    for (name, value) in table.optional("topics", Value::pairs).unwrap_or_default() {
        if let Some(name) = belief(name, &value)
            && let Some((filter, field)) = followed(&value, base)
        {
            fields.extend(field.map(|field| (name.clone(), field)));
            topics.insert(name, filter);
        }
    }
    let agent = Agent {
        file: file?,
        topics,
        sources: IndexMap::new(),
    };
    Some((agent, fields))
}

/// A topic's filter, alone or in a table with its `field`.
fn followed(value: &Value, base: &str) -> Option<(String, Option<String>)> {
    if !value.is_table() {
        return Some((topic::filter(value, base)?, None));
    }
    value.table(|table| {
        let filter = table.required("topic", r#""home/people""#, |it| topic::filter(it, base));
        let field = table.optional("field", |it| json_path(it, it.line()?));
        Some((filter?, field))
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
