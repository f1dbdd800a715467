//! `[notify.ID]`.

use indexmap::IndexMap;

use super::{broker::secret_file, each};
use crate::{
    Id, Notifier, NotifierKind, Secret, Url,
    duration::{DAY, SECOND, minutes},
    reader::{Table, Value},
};

const MOST_NOTIFIERS: usize = 16;
const KINDS: [(&str, NotifierKind); 3] = [
    ("ntfy", NotifierKind::Ntfy),
    ("webhook", NotifierKind::Webhook),
    ("heartbeat", NotifierKind::Heartbeat { every: minutes(5) }),
];

pub(super) fn read_all(top: &Table) -> IndexMap<Id, Notifier> {
    let tables = top.by_id("notify");
    if let Some((_, extra)) = tables.get_index(MOST_NOTIFIERS) {
        top.refuse_at(
            extra,
            format!("a house has at most {MOST_NOTIFIERS} of these tables"),
        );
    }
    each(&tables, |_, table| read(table))
}

fn read(table: &Table) -> Option<Notifier> {
    let mut kind = table.kind(&KINDS)?;
    match &mut kind {
        NotifierKind::Heartbeat { every } => {
            let written = table.optional("every", |value| value.duration(SECOND..=DAY));
            *every = written.unwrap_or(*every);
        }
        _ if table.has("every") => table.refuse("every", "only a `heartbeat` has this key"),
        _ => {}
    }
    let url = match kind {
        NotifierKind::Ntfy => table.required("url", r#""https://ntfy.sh/TOPIC""#, topic_url),
        _ => table.required("url", r#""https://example.org/hearth""#, url),
    };
    let token = token_for(table, url.as_ref());
    url.map(|url| Notifier { kind, url, token })
}

/// The `token_file` beside a `url`.
pub(super) fn token_for(table: &Table, url: Option<&Url>) -> Option<Secret> {
    let token = table.optional("token_file", token);
    if url.and_then(Url::login).is_some() && token.is_some() {
        table.refuse(
            "token_file",
            "`url` has a user and a password too; keep one of the two",
        );
    }
    token
}

pub(super) fn url(value: &Value) -> Option<Url> {
    parse(value, value.text()?)
}

fn parse(value: &Value, text: &str) -> Option<Url> {
    text.parse().map_or_else(|bad| value.refuse(bad), Some)
}

/// ntfy does not find a topic that has a slash after it.
fn topic_url(value: &Value) -> Option<Url> {
    let text = value.text()?.trim();
    let (address, query) = text.split_at(text.find(['?', '#']).unwrap_or(text.len()));
    let url = parse(value, &format!("{}{query}", address.trim_end_matches('/')))?;
    let topic = url.reveal().path().rsplit('/').next().unwrap_or_default();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if !(1..=64).contains(&topic.len()) || !topic.chars().all(is_allowed) {
        return value.refuse(
            "the address must end in a topic of 1 to 64 letters from A to Z, digits, `_` and `-`, \
             as in \"https://ntfy.sh/TOPIC\"",
        );
    }
    Some(url)
}

/// A token is often copied with the word before it.
fn token(value: &Value) -> Option<Secret> {
    let line = secret_file(value, "token")?;
    let line = line.reveal().trim();
    let token = line.strip_prefix("Bearer ").unwrap_or(line).trim();
    if token.is_empty() || !token.chars().all(|c| c.is_ascii_graphic()) {
        return value.refuse("the file must hold just the token, in ASCII and with no spaces");
    }
    Some(Secret::new(token.into()))
}
