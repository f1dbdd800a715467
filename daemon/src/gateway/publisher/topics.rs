//! Hearth's own topics.

use hearth_config::House;

use super::discovery::BIRTH_TOPIC;
use crate::gateway::{
    Inbound, Publication,
    answers::{ErrorBody, to_json},
    requests::{Request, ScheduleRequest},
    usage::Subject,
};

/// The filters for commands, and for Home Assistant's birth message.
pub(crate) fn filters(house: &House) -> impl Iterator<Item = String> {
    let commands = [
        "set",
        "set/+",
        "rooms/+/set",
        "rooms/+/set/+",
        "schedules/+/set",
    ];
    let birth = house.broker.discovery.then(|| BIRTH_TOPIC.into());
    (commands.map(|leaf| own(house, leaf)).into_iter()).chain(birth)
}

/// `None` if the message is not on a command topic.
pub(in crate::gateway) fn request<'a>(house: &House, message: Inbound<'a>) -> Option<Request<'a>> {
    let (rest, text, by) = (leaf(house, message.topic)?, message.text, "mqtt");
    let (room, rest) = match rest.strip_prefix("rooms/") {
        Some(rest) => rest.split_once('/').map(|(it, rest)| (Some(it), rest))?,
        None => (None, rest),
    };
    let mut levels = rest.split('/');
    let (set, key) = (levels.next()?, levels.next());
    (set == "set" && levels.next().is_none()).then_some(Request {
        room,
        key,
        text,
        by,
    })
}

pub(in crate::gateway) fn schedule_request<'a>(
    house: &House,
    message: Inbound<'a>,
) -> Option<ScheduleRequest<'a>> {
    let rest = leaf(house, message.topic)?.strip_prefix("schedules/")?;
    let (schedule, text) = (rest.strip_suffix("/set")?, message.text);
    (!schedule.contains('/')).then_some(ScheduleRequest { schedule, text })
}

fn leaf<'a>(house: &House, topic: &'a str) -> Option<&'a str> {
    (topic.strip_prefix(&house.broker.base_topic)?).strip_prefix('/')
}

pub fn last_will(house: &House) -> Publication {
    status(house, "offline")
}

pub(super) fn status(house: &House, word: &str) -> Publication {
    Publication::retained(own(house, "status"), word.into())
}

pub(crate) fn error(house: &House, room: Option<&str>, cause: &str) -> Publication {
    error_of(house, "rooms", room, cause)
}

pub(crate) fn schedule_error(house: &House, schedule: Option<&str>, cause: &str) -> Publication {
    error_of(house, "schedules", schedule, cause)
}

fn error_of(house: &House, table: &str, id: Option<&str>, cause: &str) -> Publication {
    let leaf = id.map_or_else(|| "error".into(), |id| format!("{table}/{id}/error"));
    let error = cause.into();
    Publication::transient(own(house, &leaf), to_json(&ErrorBody { error }))
}

pub(super) fn problems_topic(house: &House) -> String {
    own(house, "problems")
}

pub(in crate::gateway) fn tariff_topic(house: &House) -> String {
    own(house, "tariff")
}

pub(super) fn set_topic(house: &House, room: &str) -> String {
    own(house, &format!("rooms/{room}/set"))
}

pub(super) fn state_topic(house: &House, room: &str) -> String {
    own(house, &format!("rooms/{room}/state"))
}

pub(super) fn schedule_topic(house: &House, schedule: &str) -> String {
    own(house, &format!("schedules/{schedule}/state"))
}

pub(in crate::gateway) fn usage_topic(house: &House, subject: &Subject) -> String {
    let (table, id) = subject.place();
    own(house, &format!("{table}/{id}/usage"))
}

fn own(house: &House, leaf: &str) -> String {
    format!("{}/{leaf}", house.broker.base_topic)
}
