//! The log line of each house event, and how often a warning may be repeated.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Alarm, Cause, Outcome, Owner};
use hearth_config::Id;
use log::Level::{self, Info, Warn};

use super::{Appliance, Context, Entry, HouseEvent, TokenBucket, problems::Change};

const WARNINGS: TokenBucket = TokenBucket::new(1, Duration::from_mins(15));

pub(super) const DROPOUT: &str = "it reports having stopped by itself";
const DEVICE_FAULT: &str = "a device is out of reach, or does not do as it is told";

pub(super) fn write(cx: &mut Context, event: &HouseEvent) {
    let (subject, level, text) = match event {
        HouseEvent::Climate(outcome) => return write_outcome(cx, outcome),
        HouseEvent::Problem { part, kind, change } => {
            let (level, text) = match change {
                Change::Raised(text) => (Warn, format!("problem {}: {text}", kind.code())),
                Change::Ended => (Info, format!("problem {} of {part} is over", kind.code())),
                Change::Reworded => return,
            };
            (Subject::House, level, text)
        }
        HouseEvent::CommandObeyed(room, command, agent) => {
            let who = (agent.as_ref()).map_or_else(String::new, |name| format!("agent {name} "));
            let text = format!("{who}set {}", command.describe(cx.config.units));
            (Subject::Room(room.clone()), Info, text)
        }
        HouseEvent::RuleNotice { rule, text, .. } => (
            Subject::House,
            Info,
            format!("agent {rule} notifies: {text}"),
        ),
        HouseEvent::ScheduleEdited(id) => match cx.climate().is_edited(id) {
            true => (Subject::House, Info, format!("schedule {id} was edited")),
            false => (
                Subject::House,
                Info,
                format!("schedule {id} is the house file's again"),
            ),
        },
        HouseEvent::CommandRefused(room, cause) => {
            let subject = Subject::room_or_house(room.clone());
            return cx.warn(subject, || format!("refused a command: {cause}"));
        }
        HouseEvent::OutdoorsChanged
        | HouseEvent::BoilerChanged(_)
        | HouseEvent::CommandRepeated(_) => return,
    };
    cx.log(subject, level, text);
}

fn write_outcome(cx: &mut Context, outcome: &Outcome) {
    match outcome {
        Outcome::Relay {
            command,
            owner,
            reason,
        } => {
            let (room, plant) = match owner {
                Some(Owner::Room(room)) => (Some(room.clone()), String::new()),
                Some(plant) => (None, format!("{plant}: ")),
                None => (None, String::new()),
            };
            let house = cx.config.clone();
            let it = Appliance::behind(&house, &command.id);
            let subject = Subject::Relay(it.id.clone(), room);
            let line = |on, reason| format!("{plant}{it} {}: {reason}", it.state(on));
            match command.cause {
                Cause::Switching => cx.log(subject, Info, line(command.on, &**reason)),
                Cause::Dropout => cx.log(subject, Warn, line(false, DROPOUT)),
                Cause::Correction => cx.warn(subject, || {
                    format!("{it} reports on, and is told off again")
                }),
                Cause::Reminder => {}
            }
        }
        Outcome::Alarm {
            room,
            alarm,
            raised,
        } => {
            let has_thermostats = cx.config.thermostats_of(room).next().is_some();
            let meaning = match alarm {
                Alarm::RelayFault if has_thermostats => DEVICE_FAULT,
                _ => alarm.meaning(),
            };
            let (level, text) = match raised {
                true => (Warn, format!("alarm {}: {meaning}", alarm.code())),
                false => (Info, format!("alarm {} is over", alarm.code())),
            };
            cx.log(Subject::Room(room.clone()), level, text);
        }
        Outcome::Sensor { sensor, lost } => {
            let (level, state) = if *lost {
                (Warn, "lost")
            } else {
                (Info, "back")
            };
            let text = format!("sensor {sensor} is {state}");
            cx.log(Subject::Sensor(sensor.clone()), level, text);
        }
        Outcome::Room(_) | Outcome::Remember => {}
    }
}

/// What a line is about. Ids come from the house file, so the number of subjects is bounded.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    House,
    Meter,
    Tariff,
    Forecast,
    Room(Id),
    /// A relay, and the room that owns it.
    Relay(Id, Option<Id>),
    /// A sensor or a contact.
    Sensor(Id),
    /// An agent and a kind of warning, so that one kind does not suppress another.
    Agent(Id, &'static str),
}

impl Subject {
    pub fn room_or_house(room: Option<Id>) -> Self {
        room.map_or(Self::House, Self::Room)
    }

    pub fn entry(self, level: Level, text: String) -> Entry {
        let (room, relay, sensor) = match self {
            Self::House | Self::Meter | Self::Tariff | Self::Forecast | Self::Agent(..) => {
                (None, None, None)
            }
            Self::Room(room) => (Some(room), None, None),
            Self::Relay(relay, room) => (room, Some(relay), None),
            Self::Sensor(sensor) => (None, None, Some(sensor)),
        };
        Entry {
            level,
            room,
            relay,
            sensor,
            text,
        }
    }
}

/// For each subject, its rate limit and the number of warnings suppressed since the last line.
#[derive(Debug, Default)]
pub(super) struct Throttle(BTreeMap<Subject, (TokenBucket, u64)>);

impl Throttle {
    pub fn warning(
        &mut self,
        now: Time,
        subject: Subject,
        text: impl FnOnce() -> String,
    ) -> Option<Entry> {
        let (bucket, suppressed) = self.0.entry(subject.clone()).or_insert((WARNINGS, 0));
        if !bucket.take(now) {
            *suppressed += 1;
            return None;
        }
        let text = match std::mem::take(suppressed) {
            0 => text(),
            more => format!("{} (and {more} more since the last such line)", text()),
        };
        Some(subject.entry(Warn, text))
    }
}
