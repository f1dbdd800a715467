//! Holding the reply to a request until what it changed is stored.

use std::collections::BTreeMap;

use hearth_config::Id;

use super::{Request, ScheduleRequest};
use crate::gateway::{
    Action, Context, HouseEvent, Rejection, Rules, SaveTracker,
    answers::{Refusals, Room, WrittenStep, find, to_json},
    text,
};

/// While the disk stalls. Past this, new commands are refused unread.
const MOST_PENDING: usize = 256;

/// Requests whose sender waits. Each is answered once, when it is saved or refused.
#[derive(Debug, Default)]
pub(in crate::gateway) struct PendingReplies(Vec<Pending>);

#[derive(Debug)]
struct Pending {
    ticket: u64,
    subject: Requested,
    /// The save that must be answered first, once the save tracker has seen the command.
    revision: Option<u64>,
}

#[derive(Debug)]
enum Requested {
    Room(String),
    /// With the cause of each room that refused.
    House(BTreeMap<Id, String>),
    Schedule(Id),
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
            by: "page",
        };
        match self.obey(cx, rules, &request) {
            Ok(refused) => self.0.push(Pending {
                ticket,
                subject: room.map_or(Requested::House(refused), Requested::Room),
                revision: None,
            }),
            Err(cause) => {
                let known = request.known_room(&cx.config);
                let unknown_room = room.is_some() && known.is_none();
                refuse(cx, ticket, known, unknown_room, cause);
            }
        }
    }

    pub fn receive_schedule(&mut self, cx: &mut Context, ticket: u64, id: &str, payload: &[u8]) {
        let text = text::of_payload(payload);
        let request = ScheduleRequest {
            schedule: id,
            text: text.as_deref().map_err(String::as_str),
        };
        match self.check_capacity().and_then(|()| request.obey(cx)) {
            Ok(id) => self.0.push(Pending {
                ticket,
                subject: Requested::Schedule(id),
                revision: None,
            }),
            Err(cause) => refuse(
                cx,
                ticket,
                None,
                !cx.config.schedules.contains_key(id),
                cause,
            ),
        }
    }

    fn check_capacity(&self) -> Result<(), String> {
        match self.0.len() < MOST_PENDING {
            true => Ok(()),
            false => Err(format!("{MOST_PENDING} commands are waiting for the disk")),
        }
    }

    fn obey(
        &self,
        cx: &mut Context,
        rules: &mut Rules,
        request: &Request<'_>,
    ) -> Result<BTreeMap<Id, String>, String> {
        self.check_capacity()?;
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
        if let Some(Pending {
            subject, revision, ..
        }) = self.0.last_mut()
        {
            let room = match subject {
                Requested::Room(room) => Some(room.as_str()),
                Requested::House(_) | Requested::Schedule(_) => None,
            };
            revision.get_or_insert_with(|| saves.awaited(room));
        }
    }

    /// A save that failed is an answer too: the command holds, and the room shows the alarm.
    pub fn send_saved(&mut self, cx: &mut Context, saves: &SaveTracker) {
        let is_saved = |it: &mut Pending| it.revision.is_some_and(|it| saves.has_answered(it));
        for pending in self.0.extract_if(.., is_saved) {
            let ticket = pending.ticket;
            let reply = match pending.subject {
                Requested::Room(room) => find("room", &room, &cx.config.rooms)
                    .map(|(id, _)| to_json(&Room::of(cx, id)))
                    .map_err(|cause| Rejection {
                        unknown_room: true,
                        cause,
                    }),
                Requested::House(refused) => Ok(to_json(&Refusals { refused })),
                Requested::Schedule(id) => Ok(to_json(&WrittenStep::all(cx, &id))),
            };
            cx.actions.push_back(Action::Reply { ticket, reply });
        }
    }
}

fn refuse(cx: &mut Context, ticket: u64, room: Option<Id>, unknown_room: bool, cause: String) {
    cx.emit(HouseEvent::CommandRefused(room, cause.clone()));
    let reply = Err(Rejection {
        unknown_room,
        cause,
    });
    cx.actions.push_back(Action::Reply { ticket, reply });
}
