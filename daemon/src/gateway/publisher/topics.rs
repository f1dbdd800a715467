//! Hearth's own topics.

use hearth_config::House;

use super::discovery::BIRTH_TOPIC;
use crate::gateway::{
    Inbound, Publication,
    answers::{ErrorBody, to_json},
    requests::Request,
};

/// The filters for commands, and for Home Assistant's birth message.
pub(crate) fn filters(house: &House) -> impl Iterator<Item = String> {
    let commands = ["set", "set/+", "rooms/+/set", "rooms/+/set/+"];
    let birth = house.broker.discovery.then(|| BIRTH_TOPIC.into());
    (commands.map(|leaf| own(house, leaf)).into_iter()).chain(birth)
}

/// `None` if the message is not on a command topic.
pub(in crate::gateway) fn request<'a>(house: &House, message: Inbound<'a>) -> Option<Request<'a>> {
    let Inbound { topic, text, .. } = message;
    let rest = (topic.strip_prefix(&house.broker.base_topic)?).strip_prefix('/')?;
    let (room, rest) = match rest.strip_prefix("rooms/") {
        Some(rest) => rest.split_once('/').map(|(it, rest)| (Some(it), rest))?,
        None => (None, rest),
    };
    let mut levels = rest.split('/');
    let (set, key) = (levels.next()?, levels.next());
    (set == "set" && levels.next().is_none()).then_some(Request { room, key, text })
}

pub fn last_will(house: &House) -> Publication {
    status(house, "offline")
}

pub(super) fn status(house: &House, word: &str) -> Publication {
    Publication::retained(own(house, "status"), word.into())
}

pub(crate) fn error(house: &House, room: Option<&str>, cause: &str) -> Publication {
    let leaf = room.map_or_else(|| "error".into(), |room| format!("rooms/{room}/error"));
    let error = cause.into();
    Publication::transient(own(house, &leaf), to_json(&ErrorBody { error }))
}

pub(super) fn problems_topic(house: &House) -> String {
    own(house, "problems")
}

pub(super) fn set_topic(house: &House, room: &str) -> String {
    own(house, &format!("rooms/{room}/set"))
}

pub(super) fn state_topic(house: &House, room: &str) -> String {
    own(house, &format!("rooms/{room}/state"))
}

fn own(house: &House, leaf: &str) -> String {
    format!("{}/{leaf}", house.broker.base_topic)
}
