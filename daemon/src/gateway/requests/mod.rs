//! Requests to change a room or a schedule, from MQTT, the page, the command line and agents.

mod holds;
mod parse;
mod replies;
mod schedule;

use hearth_climate::{Instruction, Refusal};
use hearth_config::{House, Id};

pub(super) use self::{parse::KEYS, replies::PendingReplies, schedule::ScheduleRequest};
use super::{Context, HouseEvent, Rules, answers::find, event_log::Subject, topics};

/// A longer name is no room's, and its error topic might not fit in a packet.
const LONGEST_NAME: usize = 256;

/// A command as it arrives, from any source.
pub(super) struct Request<'a> {
    /// `None` for the whole house.
    pub room: Option<&'a str>,
    /// `None` if `text` is a JSON object of keys and values.
    pub key: Option<&'a str>,
    /// An error says why the payload was dropped unread.
    pub text: Result<&'a str, &'a str>,
    /// The sender, unless the JSON names one.
    pub by: &'a str,
}

impl Request<'_> {
    /// The rooms that it is for, and what it asks of them.
    pub fn parse(&self, house: &House) -> Result<(Vec<Id>, Instruction), Refusal> {
        let rooms = match self.room {
            None => house.rooms.keys().cloned().collect(),
            Some(name) => vec![find("room", name, &house.rooms).map_err(Refusal)?.0.clone()],
        };
        let dropped = |cause| Refusal(format!("the command was dropped: {cause}"));
        let mut instruction = match (self.key, self.text.map_err(dropped)?) {
            (Some(key), text) => parse::bare(key, text, house.units)?,
            (None, text) => parse::json(text, house.units)?,
        };
        if instruction.by.is_empty() {
            instruction.by = self.by.into();
        }
        instruction.is_for_house = self.room.is_none();
        Ok((rooms, instruction))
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
        let (rooms, instruction) = self.parse(&cx.config)?;
        rooms.iter().for_each(|room| rules.release_room(cx, room));
        let outcomes = cx.climate_mut().follow(&rooms, &instruction);
        let mut refusals = Vec::new();
        for (room, outcome) in rooms.into_iter().zip(outcomes) {
            match outcome {
                Ok(true) => cx.emit(HouseEvent::CommandObeyed(room, instruction.clone(), None)),
                Ok(false) => cx.emit(HouseEvent::CommandRepeated(room)),
                Err(Refusal(cause)) => refusals.push((room, cause)),
            }
        }
        Ok(refusals)
    }
}
