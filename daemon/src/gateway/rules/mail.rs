//! Messages between agents: by hand within this gateway, and through inboxes on the broker beyond.

use std::time::Duration;

use agentspeak::Speech;
use bdi::Message;
use hearth_climate::Refusal;
use hearth_config::{House, Id};
use serde::{Deserialize, Serialize};

use super::{fence, one_line, outbox::NO_MQTT, rooms};
use crate::gateway::{Action, Gateway, Publication, command::trim, story::Subject};

/// Long enough for the broker to restart, and too short for a message to surprise anyone.
const WAIT_FOR_BROKER: Duration = Duration::from_mins(5);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with from, performative and content")]
struct Letter {
    from: String,
    performative: String,
    content: String,
}

pub(super) fn inbox(house: &House, name: &str) -> String {
    format!("{}/agents/{name}/inbox", house.broker.agents_base)
}

/// The room or rule whose inbox this is.
fn addressee<'a>(house: &'a House, topic: &str) -> Option<&'a Id> {
    let below = topic.strip_prefix(&house.broker.agents_base)?;
    local(
        house,
        below.strip_prefix("/agents/")?.strip_suffix("/inbox")?,
    )
}

fn local<'a>(house: &'a House, name: &str) -> Option<&'a Id> {
    let room = house.rooms.get_key_value(name).map(|(id, _)| id);
    room.or_else(|| Some(house.agents.get_key_value(name)?.0))
}

fn check_name(name: &str) -> Result<(), String> {
    match name.contains('/') || fence::flaw(name).is_some() {
        true => Err(format!("{} cannot name an inbox", Refusal::quote(name))),
        false => Ok(()),
    }
}

fn open(text: &str) -> Result<Message, String> {
    let letter: Letter = serde_json::from_str(trim(text)).map_err(|cause| cause.to_string())?;
    check_name(&letter.from)?;
    let performative = letter.performative.trim().to_lowercase();
    let performative = performative.replace("one", "One").replace("all", "All");
    Speech::read(&letter.from, &performative, &letter.content).map_err(|cause| cause.to_string())
}

impl Gateway {
    /// False if `topic` is not the inbox of an agent here. `text` is an error if it went unread.
    pub(in crate::gateway) fn receive_mail(
        &mut self,
        topic: &str,
        text: &Result<&str, String>,
        retained: bool,
    ) -> bool {
        let Some(to) = addressee(self.house(), topic).cloned() else {
            return false;
        };
        let message = match retained {
            true => Err("it is retained, so it would come again at every reconnect".into()),
            false => text.clone().and_then(open),
        };
        match message {
            Ok(message) => self.deliver(&to, message, false),
            Err(cause) => self.drop_message(&to, &cause),
        }
        true
    }

    pub(super) fn drop_message(&mut self, to: &Id, cause: &str) {
        self.complain(Subject::agent(to, "inbox"), || {
            one_line(&format!("dropped a message to {to}: {cause}"))
        });
    }

    /// Carries a message that the rule `from` has sent.
    pub(super) fn carry(&mut self, from: &Id, message: Message) {
        let house = self.climate.house();
        let recipients = match message.recipient() {
            None => {
                let is_for_rooms = Speech::of(&message).is_some_and(rooms::is_command);
                let rooms = house.rooms.keys().filter(|_| is_for_rooms);
                let others = house.agents.keys().filter(|id| *id != from);
                others.chain(rooms).cloned().collect()
            }
            Some(name) => match local(house, name) {
                Some(id) => vec![id.clone()],
                None => return self.send_abroad(from, name, &message),
            },
        };
        if let Some(rule) = self.rules.running.get_mut(from) {
            rule.pay_for_copies(self.now, recipients.len());
        }
        for to in recipients {
            self.deliver(&to, message.clone(), true);
        }
    }

    fn deliver(&mut self, to: &Id, message: Message, is_local: bool) {
        if let Some(rule) = self.rules.running.get_mut(to) {
            return rule.deliver(self.now, message, is_local);
        }
        if let Some((sender, speech)) = message.sender().zip(Speech::of(&message))
            && let Some(reply) = self.tell_room(to, sender, is_local, speech)
        {
            let reply = reply.into_message().sent_by(to.as_str()).sent_to(sender);
            match self.rules.running.get_mut(sender) {
                Some(rule) => rule.deliver(self.now, reply, true),
                None => self.send_abroad(to, sender, &reply),
            }
        }
    }

    fn send_abroad(&mut self, from: &Id, to: &str, message: &Message) {
        let Some(speech) = Speech::of(message) else {
            return;
        };
        let letter = Letter {
            from: from.to_string(),
            performative: speech.performative.to_string(),
            content: speech.content.to_string(),
        };
        let publication = Publication {
            topic: inbox(self.house(), to),
            payload: serde_json::to_string(&letter).unwrap_or_default(),
            retain: false,
        };
        let key = speech.content.name().filter(|_| rooms::is_command(speech));
        let rule = self.rules.running.get_mut(from);
        let sent = check_name(to).and_then(|()| match &rule {
            _ if !self.climate.config().uses_mqtt => Err(NO_MQTT.into()),
            Some(rule) => (rule.outbox.borrow_mut()).send(self.now, publication, key),
            // A room speaks only when it is spoken to.
            None => Ok(Some(publication)),
        });
        match sent {
            Ok(Some(publication)) => self.post(publication),
            Ok(None) => rule.into_iter().for_each(|it| it.note_deferral(self.now)),
            Err(cause) => {
                let line = one_line(&format!("dropped a message from {from} to {to}: {cause}"));
                if let Some(rule) = rule {
                    rule.health.note_failure(self.now, &line);
                }
                self.complain(Subject::agent(from, "outbox"), || line);
            }
        }
    }

    /// Publishes it now, or when the broker is back. Rules start before the broker is there.
    pub(super) fn post(&mut self, publication: Publication) {
        self.rules.unsent.push_back((self.now, publication));
        self.post_unsent();
    }

    pub(in crate::gateway) fn post_unsent(&mut self) {
        let unsent = &mut self.rules.unsent;
        let stale = unsent.partition_point(|(since, _)| *since + WAIT_FOR_BROKER < self.now);
        unsent.drain(..stale);
        if self.connected {
            let fresh = unsent.drain(..).map(|(_, it)| Action::Publish(it));
            self.actions.extend(fresh);
        }
        if stale > 0 {
            self.complain(Subject::default(), || {
                "dropped what a rule sent: the broker was away for over 5 minutes".into()
            });
        }
    }
}
