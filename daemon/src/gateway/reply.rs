//! Commands whose sender waits: each is answered once, when it is stored or refused.

use std::collections::BTreeMap;

use hearth_climate::Refusal;
use hearth_config::Id;
use serde_json::json;

use super::{Action, Gateway, Rejection, inbound::text_of, topics::Addressed};

/// While the disk stalls. Past this, new commands are refused unread.
const MOST_WAITING: usize = 256;

/// A command that has been obeyed.
#[derive(Debug)]
pub(super) struct Waiting {
    ticket: u64,
    room: Option<String>,
    /// The rooms that refused a command to the whole house.
    refused: BTreeMap<Id, String>,
    /// The save that must be answered first.
    revision: u64,
}

impl Gateway {
    pub(super) fn receive_request(&mut self, ticket: u64, room: Option<String>, payload: &[u8]) {
        let name = room.as_deref();
        match self.follow_request(name, payload) {
            Ok(refused) => self.waiting.push(Waiting {
                revision: self.ledger.awaited(name),
                ticket,
                room,
                refused,
            }),
            Err(Refusal(cause)) => {
                self.note_refusal(name, &cause);
                let reply = Err(Rejection {
                    unknown_room: name.is_some_and(|it| !self.house().rooms.contains_key(it)),
                    cause,
                });
                self.actions.push_back(Action::Reply { ticket, reply });
            }
        }
    }

    fn follow_request(
        &mut self,
        room: Option<&str>,
        payload: &[u8],
    ) -> Result<BTreeMap<Id, String>, Refusal> {
        if self.waiting.len() >= MOST_WAITING {
            return Err(Refusal(format!(
                "{MOST_WAITING} commands are waiting for the disk"
            )));
        }
        let text = text_of(payload);
        let to = Addressed { room, key: None };
        let mut refused = BTreeMap::new();
        for (id, Refusal(cause)) in self.follow(&to, text.as_deref().map_err(String::clone))? {
            if room.is_some() {
                return Err(Refusal(cause));
            }
            self.note_refusal(Some(id.as_str()), &cause);
            refused.insert(id, cause);
        }
        Ok(refused)
    }

    /// A save that failed is an answer too: the command holds, and the room shows the alarm.
    pub(super) fn reply_to_stored(&mut self) {
        let is_stored = |it: &mut Waiting| self.ledger.has_answered(it.revision);
        let stored: Vec<_> = self.waiting.extract_if(.., is_stored).collect();
        for command in stored {
            let reply = match &command.room {
                Some(room) => self.describe_room(room).map_err(|cause| Rejection {
                    unknown_room: true,
                    cause,
                }),
                None => Ok(json!({ "refused": command.refused }).to_string()),
            };
            let ticket = command.ticket;
            self.actions.push_back(Action::Reply { ticket, reply });
        }
    }
}
