//! The agents' decisions, on their way to relays, the broker, the disk and the log.

use hearth_climate::{Cause, Outcome, Owner, RelayCommand};
use hearth_config::{Id, Output};
use hearth_drivers::network;
use log::Level;

use super::{Action, Gateway, Publication, SavedState, story::Subject, topics};

impl Gateway {
    /// Turns all that has been decided into actions: relays first, then the disk, then the news.
    pub(super) fn carry_out(&mut self) {
        self.climate.set_storage_alarm(self.ledger.is_troubled());
        while let Some(outcome) = self.climate.poll() {
            self.changes += 1;
            match outcome {
                Outcome::Relay {
                    command,
                    owner,
                    reason,
                } => self.drive(command, owner, &reason),
                Outcome::Room(room) => {
                    self.rules.note_room(&room);
                    self.track_room(&room);
                    self.take_room_problems(&room);
                    self.unshown.insert(room);
                }
                Outcome::Remember => self.ledger.want_save(),
                Outcome::Alarm {
                    room,
                    alarm,
                    raised,
                } => {
                    let (level, text) = match raised {
                        true => (
                            Level::Warn,
                            format!("alarm {}: {}", alarm.code(), alarm.meaning()),
                        ),
                        false => (Level::Info, format!("alarm {} is over", alarm.code())),
                    };
                    self.log(Subject::room(&room), level, text);
                }
                Outcome::Sensor { sensor, lost } => {
                    let (level, state) = if lost {
                        (Level::Warn, "lost")
                    } else {
                        (Level::Info, "back")
                    };
                    self.log(
                        Subject::sensor(&sensor),
                        level,
                        format!("sensor {sensor} is {state}"),
                    );
                }
            }
        }
        let outdoors = self.climate.outdoors().known();
        if std::mem::replace(&mut self.outdoors, outdoors) != outdoors {
            self.changes += 1;
            self.track_outdoors();
        }
        if self.roster.take_question(self.now) {
            self.announce();
        }
        self.pay_owed_offs();
        self.review_house_problems();
        if self.roster.take_change(self.now) | std::mem::take(&mut self.owed.must_save) {
            self.ledger.want_save();
        }
        if let Some(revision) = self.ledger.take_due(self.now) {
            let stays_off = |id: &Id| self.is_stopped && self.climate.is_surely_off(id);
            let state = SavedState::new(
                self.climate.memory(),
                self.roster.announced().clone(),
                self.owed.to_save(stays_off),
                self.clock_check.note_save(self.climate.wall(self.now)),
            );
            self.actions.push_back(Action::Save { revision, state });
        }
        if self.connected {
            self.show_rooms();
            self.publish_problems();
        }
        self.reply_to_stored();
    }

    fn show_rooms(&mut self) {
        let due = self
            .unshown
            .extract_if(.., |room| !self.ledger.holds_back(room));
        for room in Vec::from_iter(due) {
            let config = self.roster.take_config(self.climate.house(), &room);
            let state = self.room_state(room.as_str());
            let state = state.map(|state| topics::state(self.house(), room.as_str(), &state));
            self.actions
                .extend(config.into_iter().chain(state).map(Action::Publish));
        }
    }

    fn drive(&mut self, command: RelayCommand, owner: Option<Owner>, reason: &str) {
        let RelayCommand {
            id,
            relay,
            on,
            cause,
            ..
        } = command;
        match &relay.output {
            Output::Wired(_) => self.actions.push_back(Action::Switch {
                relay: id.clone(),
                on,
            }),
            Output::Network(output) => {
                for (topic, payload) in network::command(output, relay.invert, on) {
                    self.publish(Publication {
                        topic,
                        payload,
                        retain: false,
                    });
                }
            }
        }
        let (subject, plant) = match owner {
            Some(Owner::Room(room)) => (Subject::relay(&id, Some(room)), String::new()),
            Some(plant) => (Subject::relay(&id, None), format!("{plant}: ")),
            None => (Subject::relay(&id, None), String::new()),
        };
        match cause {
            Cause::Switching => {
                self.logbook.note(self.now, &id, on, reason);
                let state = if on { "on" } else { "off" };
                self.log(
                    subject,
                    Level::Info,
                    format!("{plant}relay {id} {state}: {reason}"),
                );
            }
            Cause::Correction => self.complain(subject, || {
                format!("relay {id} reports on, and is told off again")
            }),
            Cause::Dropout => {
                let reason = "it reports having stopped by itself";
                self.logbook.note(self.now, &id, on, reason);
                let text = format!("{plant}relay {id} off: {reason}");
                self.log(subject, Level::Warn, text);
            }
            Cause::Reminder => {}
        }
    }

    pub(super) fn publish(&mut self, publication: Publication) {
        if self.connected {
            self.actions.push_back(Action::Publish(publication));
        }
    }

    pub(super) fn log(&mut self, subject: Subject, level: Level, text: String) {
        // What a rule says is its summary.
        self.changes += 1;
        self.actions
            .push_back(Action::Log(subject.entry(level, text)));
    }

    pub(super) fn complain(&mut self, subject: Subject, text: impl FnOnce() -> String) {
        self.actions.extend(
            self.complaints
                .note(self.now, subject, text)
                .map(Action::Log),
        );
    }
}
