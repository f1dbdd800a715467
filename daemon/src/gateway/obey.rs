//! Commands: obeyed and stored, or refused with the cause.

use hearth_climate::{Command, Refusal};
use hearth_config::Id;
use log::Level;

use super::{
    Gateway, command,
    story::Subject,
    topics::{self, Addressed},
};

/// A longer name is no room's, and the topic of its answer might not fit in a packet.
const LONGEST_NAME: usize = 256;

impl Gateway {
    /// `text` is an error if the payload was dropped unread.
    pub(super) fn receive_command(
        &mut self,
        to: &Addressed<'_>,
        text: Result<&str, String>,
        retained: bool,
    ) {
        if retained {
            // It would be obeyed again at every reconnect, over whatever was set since.
            return self.complain(self.subject(to.room), || {
                "ignored a retained command".into()
            });
        }
        match self.follow(to, text) {
            Ok(refusals) => {
                for (room, refusal) in refusals {
                    self.refuse(Some(room.as_str()), &refusal);
                }
            }
            Err(refusal) => self.refuse(to.room, &refusal),
        }
    }

    /// The rooms that refused, or why the command reached none.
    pub(super) fn follow(
        &mut self,
        to: &Addressed<'_>,
        text: Result<&str, String>,
    ) -> Result<Vec<(Id, Refusal)>, Refusal> {
        let (rooms, command) = self.understand(to, text)?;
        let refusal = |room| self.obey(&room, &command).err().map(|it| (room, it));
        Ok(rooms.into_iter().filter_map(refusal).collect())
    }

    fn understand(
        &self,
        to: &Addressed<'_>,
        text: Result<&str, String>,
    ) -> Result<(Vec<Id>, Command), Refusal> {
        let house = self.house();
        let rooms = match to.room {
            None => house.rooms.keys().cloned().collect(),
            Some(name) => match house.rooms.get_key_value(name) {
                Some((id, _)) => vec![id.clone()],
                None => {
                    return Err(Refusal::unknown(
                        "room",
                        name,
                        house.rooms.keys().map(Id::as_str),
                    ));
                }
            },
        };
        let text = text.map_err(|cause| Refusal(format!("the command was dropped: {cause}")))?;
        let command = match to.key {
            Some(key) => command::bare(key, text, house.units)?,
            None => command::json(text, house.units)?,
        };
        Ok((rooms, command))
    }

    fn obey(&mut self, room: &Id, command: &Command) -> Result<(), Refusal> {
        self.release_deferred_for(room);
        if self.climate.obey(room, command)? {
            self.record(room, command, None);
        } else if self.ledger.is_troubled() {
            // A repeat need not wear the disk, unless the first may not have reached it.
            self.ledger.want_save_for(room.clone());
        }
        Ok(())
    }

    /// Logs and stores a command that changed something. With no `agent`, a user gave it.
    pub(super) fn record(&mut self, room: &Id, command: &Command, agent: Option<&str>) {
        let who = agent
            .map(|name| format!("agent {name} "))
            .unwrap_or_default();
        let text = format!("{who}set {}", command.describe(self.house().units));
        self.log(Subject::room(room), Level::Info, text);
        self.ledger.want_save_for(room.clone());
    }

    fn refuse(&mut self, room: Option<&str>, Refusal(cause): &Refusal) {
        let answer_to = room.filter(|name| name.len() <= LONGEST_NAME);
        self.publish(topics::error(self.house(), answer_to, cause));
        self.note_refusal(room, cause);
    }

    pub(super) fn note_refusal(&mut self, room: Option<&str>, cause: &str) {
        self.refusals += 1;
        self.complain(self.subject(room), || format!("refused a command: {cause}"));
    }

    fn subject(&self, room: Option<&str>) -> Subject {
        let known = room.and_then(|name| self.house().rooms.get_key_value(name));
        known.map(|(id, _)| Subject::room(id)).unwrap_or_default()
    }
}
