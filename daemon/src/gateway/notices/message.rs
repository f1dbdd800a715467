//! What a notice says.

use hearth_config::{House, NotifierKind};
use jiff::Timestamp;
use serde::Serialize;

use super::incidents::{Key, SavedIncident, Stage};
use crate::gateway::{
    answers::to_json,
    text::{local_time, printable},
};

/// ntfy turns a message of 4096 bytes into an attachment, or refuses it.
const LONGEST_BODY: usize = 3500;
const LONGEST_PARAGRAPH: usize = 1500;
const LONGEST_NAME: usize = 120;
const TEST: &str = "This is a test. Hearth can reach you here.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Message {
    Ntfy {
        title: String,
        body: String,
        tone: Tone,
    },
    /// JSON.
    Webhook(String),
    Heartbeat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Urgent,
    Warning,
    AllClear,
}

/// A problem as in `hearth/problems`, and what has become of it.
#[derive(Serialize)]
struct WebhookBody<'a> {
    code: &'a str,
    subject: &'a str,
    since: String,
    text: String,
    state: &'a str,
    ended: Option<String>,
}

impl Message {
    /// What `hearth notify test` sends.
    pub(crate) fn test(house: &House, kind: NotifierKind, now: Timestamp) -> Self {
        match kind {
            NotifierKind::Heartbeat { .. } => Self::Heartbeat,
            NotifierKind::Ntfy => Self::Ntfy {
                title: "Hearth: test".into(),
                body: TEST.into(),
                tone: Tone::AllClear,
            },
            _ => Self::Webhook(to_json(&WebhookBody {
                code: "test",
                subject: "house",
                since: local_time(house, now),
                text: TEST.into(),
                state: "test",
                ended: None,
            })),
        }
    }

    /// One message for all of `incidents`, which have the gravest first. `None` if there are none.
    pub(super) fn ntfy(house: &House, incidents: &[&SavedIncident]) -> Option<Self> {
        let first = incidents.first()?;
        let raised = incidents.iter().filter(|it| it.ended.is_none()).count();
        let title = match (raised, incidents.len() - raised) {
            (1, 0) => format!("{}: problem", name(house, &first.key)),
            (0, 1) => format!("{}: problem over", name(house, &first.key)),
            (raised, 0) => format!("Hearth: {raised} problems"),
            (0, ended) => format!("Hearth: {ended} problems over"),
            (1, ended) => format!("Hearth: 1 problem, and {ended} over"),
            (raised, ended) => format!("Hearth: {raised} problems, and {ended} over"),
        };
        let tone = match first.stage() {
            Stage::Raised if first.key.is_urgent() => Tone::Urgent,
            Stage::Raised | Stage::Notice => Tone::Warning,
            Stage::Ended => Tone::AllClear,
        };
        let body = digest(house, incidents);
        Some(Self::Ntfy { title, body, tone })
    }

    /// One message for as many of the rules' `notices` as fit, and how many those are.
    pub(super) fn ntfy_of_rules(house: &House, notices: &[&SavedIncident]) -> (Self, usize) {
        let (mut body, mut count) = (String::new(), 0);
        for notice in notices {
            let rule = notice.key.subject.trim_start_matches("agents.");
            let text = shortened(&notice.text, LONGEST_PARAGRAPH);
            let (rule, at) = (shortened(rule, LONGEST_NAME), time(house, notice.since));
            let paragraph = format!("{text}\nFrom rule {rule}, {at}.\n\n");
            if body.len() + paragraph.len() > LONGEST_BODY {
                break;
            }
            body += &paragraph;
            count += 1;
        }
        let title = match count {
            1 => "Hearth: notice".into(),
            _ => format!("Hearth: {count} notices"),
        };
        let (body, tone) = (body.trim_end().into(), Tone::Warning);
        (Self::Ntfy { title, body, tone }, count)
    }

    pub(super) fn webhook(house: &House, incident: &SavedIncident) -> Self {
        Self::Webhook(to_json(&WebhookBody {
            code: &incident.key.code,
            subject: &incident.key.subject,
            since: local_time(house, incident.since),
            text: text(incident),
            state: incident.stage().word(),
            ended: (incident.ended.filter(|_| incident.stage() == Stage::Ended))
                .map(|at| local_time(house, at)),
        }))
    }
}

/// Some receivers show only this, so it tells an end from a start.
fn text(incident: &SavedIncident) -> String {
    match incident.stage() {
        Stage::Raised | Stage::Notice => incident.text.clone(),
        Stage::Ended => format!("Over: {}", incident.text),
    }
}

/// A paragraph for each incident that fits, with its times, as a notice may come late.
fn digest(house: &House, incidents: &[&SavedIncident]) -> String {
    let time = |at| time(house, at);
    let mut body = String::new();
    for (index, incident) in incidents.iter().enumerate() {
        let (text, since) = (
            shortened(&text(incident), LONGEST_PARAGRAPH),
            time(incident.since),
        );
        let paragraph = match incident.ended {
            Some(ended) => format!("{text}\nFrom {since} to {}.\n\n", time(ended)),
            None => format!("{text}\nSince {since}.\n\n"),
        };
        if body.len() + paragraph.len() > LONGEST_BODY {
            return format!("{body}And {} more.", incidents.len() - index);
        }
        body += &paragraph;
    }
    body.trim_end().into()
}

fn time(house: &House, at: Timestamp) -> String {
    let local = at.to_zoned(house.timezone.clone());
    local.strftime("%-d %b %H:%M").to_string()
}

fn name(house: &House, key: &Key) -> String {
    let room = key.room().and_then(|id| house.rooms.get(id));
    shortened(room.map_or("Hearth", |it| &it.name), LONGEST_NAME)
}

fn shortened(text: &str, bytes: usize) -> String {
    let ellipsis = if text.len() > bytes { "…" } else { "" };
    printable(&text[..text.floor_char_boundary(bytes)]) + ellipsis
}
