//! Requests to change a room, from MQTT, the page, the command line and agents.

mod parse;

use std::collections::BTreeMap;

use hearth_climate::{Command, Refusal};
use hearth_config::{House, Id};

pub(super) use self::parse::KEYS;
use super::{
    Action, Context, HouseEvent, Rejection, Rules, SaveTracker,
    answers::{Refusals, Room, find, to_json},
    event_log::Subject,
    text, topics,
};

/// A longer name is no room's, and its error topic might not fit in a packet.
const LONGEST_NAME: usize = 256;
/// While the disk stalls. Past this, new commands are refused unread.
const MOST_PENDING: usize = 256;

/// A command as it arrives, from any source.
pub(super) struct Request<'a> {
    /// `None` for the whole house.
    pub room: Option<&'a str>,
    /// `None` if `text` is a JSON object of keys and values.
    pub key: Option<&'a str>,
    /// An error says why the payload was dropped unread.
    pub text: Result<&'a str, &'a str>,
}

impl Request<'_> {
    /// The rooms that it is for, and what it asks of them.
    pub fn parse(&self, house: &House) -> Result<(Vec<Id>, Command), Refusal> {
        let rooms = match self.room {
            None => house.rooms.keys().cloned().collect(),
            Some(name) => vec![find("room", name, &house.rooms).map_err(Refusal)?.0.clone()],
        };
        let dropped = |cause| Refusal(format!("the command was dropped: {cause}"));
        let command = match (self.key, self.text.map_err(dropped)?) {
            (Some(key), text) => parse::bare(key, text, house.units)?,
            (None, text) => parse::json(text, house.units)?,
        };
        Ok((rooms, command))
    }

    /// The room that it names, if the house has that room.
    pub fn known_room(&self, house: &House) -> Option<Id> {
        Some(house.rooms.get_key_value(self.room?)?.0.clone())
    }

    /// Refusals go to the error topics.
    pub fn obey_from_mqtt(&self, cx: &mut Context, rules: &mut Rules, retained: bool) {
        let known = self.known_room(&cx.config);
        if retained {
            // It would be obeyed again at every reconnect, over whatever was set since.
            let subject = Subject::room_or_house(known);
            return cx.warn(subject, || "ignored a retained command".into());
        }
        match self.obey(cx, rules) {
            Ok(refusals) => {
                for (room, cause) in refusals {
                    cx.publish(topics::error(&cx.config, Some(room.as_str()), &cause));
                    cx.emit(HouseEvent::CommandRefused(Some(room), cause));
                }
            }
            Err(Refusal(cause)) => {
                let name = self.room.filter(|name| name.len() <= LONGEST_NAME);
                cx.publish(topics::error(&cx.config, name, &cause));
                cx.emit(HouseEvent::CommandRefused(known, cause));
            }
        }
    }

    /// Obeys a user. Gives each room that refused with its cause, or why the request reached none.
    fn obey(&self, cx: &mut Context, rules: &mut Rules) -> Result<Vec<(Id, String)>, Refusal> {
        let (rooms, command) = self.parse(&cx.config)?;
        let mut refusals = Vec::new();
        for room in rooms {
            rules.release_room(cx, &room);
            let outcome = cx.climate_mut().obey(&room, &command);
            match outcome {
                Ok(true) => cx.emit(HouseEvent::CommandObeyed(room, command.clone(), None)),
                Ok(false) => cx.emit(HouseEvent::CommandRepeated(room)),
                Err(Refusal(cause)) => refusals.push((room, cause)),
            }
        }
        Ok(refusals)
    }
}

/// Requests whose sender waits. Each is answered once, when it is saved or refused.
#[derive(Debug, Default)]
pub(super) struct PendingReplies(Vec<Pending>);

#[derive(Debug)]
struct Pending {
    ticket: u64,
    room: Option<String>,
    /// The rooms that refused a command to the whole house.
    refused: BTreeMap<Id, String>,
    /// The save that must be answered first, once the save tracker has seen the command.
    revision: Option<u64>,
}

impl PendingReplies {
    pub fn receive(
        &mut self,
        cx: &mut Context,
        rules: &mut Rules,
        ticket: u64,
        room: Option<String>,
        payload: &[u8],
    ) {
        let text = text::of_payload(payload);
        let request = Request {
            room: room.as_deref(),
            key: None,
            text: text.as_deref().map_err(String::as_str),
        };
        match self.obey(cx, rules, &request) {
            Ok(refused) => self.0.push(Pending {
                ticket,
                room,
                refused,
                revision: None,
            }),
            Err(cause) => {
                let known = request.known_room(&cx.config);
                let unknown_room = room.is_some() && known.is_none();
                cx.emit(HouseEvent::CommandRefused(known, cause.clone()));
                let reply = Err(Rejection {
                    unknown_room,
                    cause,
                });
                cx.actions.push_back(Action::Reply { ticket, reply });
            }
        }
    }

    fn obey(
        &self,
        cx: &mut Context,
        rules: &mut Rules,
        request: &Request<'_>,
    ) -> Result<BTreeMap<Id, String>, String> {
        if self.0.len() >= MOST_PENDING {
            return Err(format!("{MOST_PENDING} commands are waiting for the disk"));
        }
        let refusals = request.obey(cx, rules).map_err(|refusal| refusal.0)?;
        for (room, cause) in refusals.clone() {
            if request.room.is_some() {
                return Err(cause);
            }
            cx.emit(HouseEvent::CommandRefused(Some(room), cause));
        }
        Ok(refusals.into_iter().collect())
    }

    /// Ties the newest request to the save that will hold it.
    pub fn await_save(&mut self, saves: &SaveTracker) {
        if let Some(Pending { room, revision, .. }) = self.0.last_mut() {
            revision.get_or_insert_with(|| saves.awaited(room.as_deref()));
        }
    }

    /// A save that failed is an answer too: the command holds, and the room shows the alarm.
    pub fn send_saved(&mut self, cx: &mut Context, saves: &SaveTracker) {
        let is_saved = |it: &mut Pending| it.revision.is_some_and(|it| saves.has_answered(it));
        for pending in self.0.extract_if(.., is_saved) {
            let (ticket, refused) = (pending.ticket, pending.refused);
            let reply = match pending.room {
                Some(room) => find("room", &room, &cx.config.rooms)
                    .map(|(id, _)| to_json(&Room::of(cx, id)))
                    .map_err(|cause| Rejection {
                        unknown_room: true,
                        cause,
                    }),
                None => Ok(to_json(&Refusals { refused })),
            };
            cx.actions.push_back(Action::Reply { ticket, reply });
        }
    }
}
