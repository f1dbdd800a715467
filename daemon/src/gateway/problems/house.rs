//! The problems that the gateway finds itself, and those that it takes from the rooms.

use std::time::Duration;

use bdi::Time;
use hearth_climate::{Alarm, ProblemKind};
use hearth_config::{Id, Output};
use log::Level;

use super::Part;
use crate::gateway::{Action, Gateway, story::Subject};

const BROKER_PATIENCE: Duration = Duration::from_secs(10 * 60);
const RELAY_FAULT: ProblemKind = ProblemKind::Alarm(Alarm::RelayFault);

impl Gateway {
    pub(in crate::gateway) fn take_room_problems(&mut self, room: &Id) {
        let (part, found) = (
            Part::Room(room.clone()),
            self.climate.problems(room).to_vec(),
        );
        let mut ended = Vec::from_iter(self.problems.kinds_of(&part));
        ended.retain(|kind| !found.iter().any(|(found, _)| found == kind));
        for kind in ended {
            self.set_problem(part.clone(), kind, None);
        }
        for (kind, text) in found {
            self.set_problem(part.clone(), kind, Some(&text));
        }
    }

    pub(in crate::gateway) fn review_house_problems(&mut self) {
        let storage = self.ledger.trouble();
        self.set_problem(Part::House, ProblemKind::Alarm(Alarm::Storage), storage);

        let is_away = self.broker_is_missed_at().is_some_and(|at| at <= self.now);
        let broker = is_away.then_some(
            "The MQTT broker cannot be reached. Devices that speak through it are neither heard nor switched.",
        );
        self.set_problem(Part::House, ProblemKind::Broker, broker);

        let saved_at = self
            .clock_check
            .review(self.now, self.climate.wall(self.now));
        let clock = saved_at.map(|at| {
            let at = at.to_zoned(self.house().timezone.clone());
            format!(
                "The clock is behind the last saved time, {}. Schedules run at the wrong hours until it is set.",
                at.strftime("%Y-%m-%d %H:%M")
            )
        });
        self.set_problem(Part::House, ProblemKind::Clock, clock.as_deref());
    }

    pub(in crate::gateway) fn problems_deadline(&self) -> Option<Time> {
        let clock = self
            .clock_check
            .deadline(self.now, self.climate.wall(self.now));
        let broker = self.broker_is_missed_at().filter(|&at| at > self.now);
        clock.into_iter().chain(broker).min()
    }

    /// A wired house that has never had a broker, and names none, does not miss one.
    fn broker_is_missed_at(&self) -> Option<Time> {
        let since = self.disconnected_since?;
        let broker = &self.house().broker;
        let is_named = broker.host != "localhost" || broker.username.is_some();
        let has_devices = || {
            let mut relays = self.house().relays.values();
            self.routes.filters().next().is_some()
                || relays.any(|it| matches!(it.output, Output::Network(_)))
        };
        let is_used = is_named || self.roster.has_announced() || has_devices();
        (self.config().uses_mqtt && is_used).then(|| since + BROKER_PATIENCE)
    }

    /// Sends what is owed to removed relays, and tells of those that do not hear it.
    pub(in crate::gateway) fn pay_owed_offs(&mut self) {
        for (id, is_heard) in self.owed.settle(self.now) {
            let (level, end) = match is_heard {
                true => (Level::Info, "is off"),
                false => (Level::Warn, "has not answered for a week, and is forgotten"),
            };
            self.log(
                Subject::relay(&id, None),
                level,
                format!("removed relay {id} {end}"),
            );
        }
        if self.connected {
            let due = self.owed.take_due(self.now);
            self.actions.extend(due.into_iter().map(Action::Publish));
        }
        let overdue = Vec::from_iter(self.owed.overdue(self.now, self.connected).cloned());
        let mut ended = Vec::from_iter(self.problems.removed_relays().cloned());
        ended.retain(|id| !overdue.contains(id));
        for id in ended {
            self.set_problem(Part::RemovedRelay(id), RELAY_FAULT, None);
        }
        for id in overdue {
            let text = format!(
                "Relay {id} was removed from the house file, and may still be on. It is told off until it obeys, or has been silent for a week."
            );
            self.set_problem(Part::RemovedRelay(id), RELAY_FAULT, Some(&text));
        }
    }
}
