//! Messages between agents: directly within this gateway, and otherwise through inbox topics.

use std::time::Duration;

use agentspeak::{Performative, Speech};
use bdi::Message;
use hearth_climate::Refusal;
use hearth_config::{House, Id};
use serde::{Deserialize, Serialize};

use super::{Rules, commands::Sender, outbox::NO_MQTT, rooms, topic_access};
use crate::gateway::{
    Context, Inbound, Publication,
    answers::to_json,
    event_log::Subject,
    text::{one_line, trim},
};

/// Long enough for the broker to restart, and too short for a message to surprise anyone.
const WAIT_FOR_BROKER: Duration = Duration::from_mins(5);

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with from, performative and content")]
struct Envelope {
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
    let name = below.strip_prefix("/agents/")?.strip_suffix("/inbox")?;
    local(house, name)
}

fn local<'a>(house: &'a House, name: &str) -> Option<&'a Id> {
    let room = house.rooms.get_key_value(name).map(|(id, _)| id);
    room.or_else(|| Some(house.agents.get_key_value(name)?.0))
}

fn check_name(name: &str) -> Result<(), String> {
    match name.contains('/') || topic_access::flaw(name).is_some() {
        true => Err(format!("{} cannot name an inbox", Refusal::quote(name))),
        false => Ok(()),
    }
}

fn decode(text: &str) -> Result<Message, String> {
    let envelope: Envelope = serde_json::from_str(trim(text)).map_err(|cause| cause.to_string())?;
    check_name(&envelope.from)?;
    let performative = envelope.performative.trim().to_lowercase();
    let performative = performative.replace("one", "One").replace("all", "All");
    Speech::read(&envelope.from, &performative, &envelope.content)
        .map_err(|cause| cause.to_string())
}

pub(super) fn drop_message(cx: &mut Context, to: &Id, cause: &str) {
    cx.warn(Subject::Agent(to.clone(), "inbox"), || {
        one_line(&format!("dropped a message to {to}: {cause}"))
    });
}

impl Rules {
    /// False if the topic is not the inbox of an agent here.
    pub fn receive_mail(&mut self, cx: &mut Context, inbound: Inbound<'_>) -> bool {
        let Some(to) = addressee(&cx.config, inbound.topic).cloned() else {
            return false;
        };
        let message = match inbound.retained {
            true => Err("it is retained, so it would come again at every reconnect".into()),
            false => inbound.text.map_err(String::from).and_then(decode),
        };
        match message {
            Ok(message) => self.deliver(cx, &to, message, false),
            Err(cause) => drop_message(cx, &to, &cause),
        }
        true
    }

    /// Routes a message that the rule `from` has sent.
    pub(super) fn route(&mut self, cx: &mut Context, from: &Id, message: Message) {
        let house = &cx.config;
        let recipients = match message.recipient() {
            None => {
                let is_for_rooms = Speech::of(&message).is_some_and(rooms::is_command);
                let rooms = (house.rooms.keys())
                    .filter(|id| is_for_rooms && !house.tanks.contains_key(*id));
                let others = house.agents.keys().filter(|id| *id != from);
                others.chain(rooms).cloned().collect()
            }
            Some(name) => match local(house, name) {
                Some(id) => vec![id.clone()],
                None => return self.send_remote(cx, from, name, &message),
            },
        };
        if let Some(rule) = self.running.get_mut(from) {
            rule.charge_for_copies(cx.now, recipients.len());
        }
        for to in recipients {
            self.deliver(cx, &to, message.clone(), true);
        }
    }

    /// `is_local` if a rule of this gateway sent the message.
    fn deliver(&mut self, cx: &mut Context, to: &Id, message: Message, is_local: bool) {
        if let Some(rule) = self.running.get_mut(to) {
            return rule.deliver(cx.now, message, is_local);
        }
        let Some((sender, speech)) = message.sender().zip(Speech::of(&message)) else {
            return;
        };
        if speech.performative == Performative::Achieve {
            let rule = self.running.get(sender).filter(|_| is_local);
            let (name, rule) = (sender.into(), rule.map(|it| it.id.clone()));
            self.take_goal(cx, to, Sender { name, rule }, &speech.content);
            self.report_commands(cx);
        } else if let Some(reply) = rooms::reply(cx, to, speech) {
            let reply = reply.into_message().sent_by(to.as_str()).sent_to(sender);
            match self.running.get_mut(sender) {
                Some(rule) => rule.deliver(cx.now, reply, true),
                None => self.send_remote(cx, to, sender, &reply),
            }
        }
    }

    fn send_remote(&mut self, cx: &mut Context, from: &Id, to: &str, message: &Message) {
        let Some(speech) = Speech::of(message) else {
            return;
        };
        let envelope = Envelope {
            from: from.to_string(),
            performative: speech.performative.to_string(),
            content: speech.content.to_string(),
        };
        let publication = Publication::transient(inbox(&cx.config, to), to_json(&envelope));
        let key = speech.content.name().filter(|_| rooms::is_command(speech));
        let rule = self.running.get_mut(from);
        let sent = check_name(to).and_then(|()| match &rule {
            _ if !cx.config.uses_mqtt => Err(NO_MQTT.into()),
            Some(rule) => (rule.outbox.borrow_mut()).send(cx.now, publication, key),
            // A room only replies, so it needs no rate limit.
            None => Ok(Some(publication)),
        });
        match sent {
            Ok(Some(publication)) => self.publish(cx, publication),
            Ok(None) => rule.into_iter().for_each(|it| it.note_deferral(cx.now)),
            Err(cause) => {
                let line = one_line(&format!("dropped a message from {from} to {to}: {cause}"));
                if let Some(rule) = rule {
                    rule.health.note_failure(cx.now, &line);
                }
                cx.warn(Subject::Agent(from.clone(), "outbox"), || line);
            }
        }
    }

    /// Publishes now, or when the broker is back. Rules start before the broker is there.
    pub(super) fn publish(&mut self, cx: &mut Context, publication: Publication) {
        self.unsent.push_back((cx.now, publication));
        self.publish_unsent(cx);
    }

    pub fn publish_unsent(&mut self, cx: &mut Context) {
        let unsent = &mut self.unsent;
        let stale = unsent.partition_point(|(since, _)| *since + WAIT_FOR_BROKER < cx.now);
        unsent.drain(..stale);
        if cx.connected {
            unsent.drain(..).for_each(|(_, it)| cx.publish(it));
        }
        if stale > 0 {
            cx.warn(Subject::House, || {
                "dropped what a rule sent: the broker was away for over 5 minutes".into()
            });
        }
    }
}
