//! The problems that the gateway finds itself, and those that it takes from the rooms.

use std::time::Duration;

use bdi::Time;
use hearth_climate::{Alarm, Outcome, ProblemKind};
use hearth_config::Output;
use jiff::Timestamp;

use super::{Part, clock::ClockCheck};
use crate::gateway::{Context, ForecastFeed, HouseEvent, Publisher, SaveTracker};

const BROKER_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Debug)]
pub(in crate::gateway) struct Monitor {
    pub clock: ClockCheck,
    disconnected_since: Option<Time>,
}

impl Monitor {
    pub fn new(saved_at: Option<Timestamp>) -> Self {
        Self {
            clock: ClockCheck::new(saved_at),
            disconnected_since: Some(Time::ZERO),
        }
    }

    pub fn note_connection(&mut self, cx: &Context) {
        self.disconnected_since =
            (!cx.connected).then(|| self.disconnected_since.unwrap_or(cx.now));
    }

    pub fn on_event(&self, cx: &mut Context, event: &HouseEvent) {
        if let HouseEvent::Climate(Outcome::Room(room)) = event {
            let part = Part::of_room(room, &cx.config);
            let of_room = |(kind, text): &(_, String)| (part.clone(), *kind, text.clone());
            let found = cx.climate().problems(room).iter().map(of_room).collect();
            super::replace(cx, |it| *it == part, found);
            for id in cx.config.clone().boilers.keys() {
                let text = cx.climate().boiler_problem(id);
                cx.set_problem(
                    Part::Boiler(id.clone()),
                    ProblemKind::Boiler,
                    text.as_deref(),
                );
            }
        }
    }

    pub fn review(&mut self, cx: &mut Context, saves: &SaveTracker, publisher: &Publisher) {
        let storage = ProblemKind::Alarm(Alarm::Storage);
        cx.set_problem(Part::House, storage, saves.problem());

        let broker = (self.broker_problem_at(cx, publisher)).is_some_and(|at| at <= cx.now).then_some(
            "The MQTT broker cannot be reached. Devices that speak through it are neither heard nor switched.",
        );
        cx.set_problem(Part::House, ProblemKind::Broker, broker);

        let clock = self.clock.review(cx.now, cx.wall()).map(|at| {
            format!(
                "The clock is behind the last saved time, {}. Schedules run at the wrong hours until it is set.",
                at.to_zoned(cx.config.timezone.clone()).strftime("%Y-%m-%d %H:%M")
            )
        });
        cx.set_problem(Part::House, ProblemKind::Clock, clock.as_deref());
    }

    pub fn deadline(&self, cx: &Context, publisher: &Publisher) -> Option<Time> {
        let broker = (self.broker_problem_at(cx, publisher)).filter(|&at| at > cx.now);
        let clock = self.clock.deadline(cx.now, cx.wall());
        clock.into_iter().chain(broker).min()
    }

    /// A wired house that has never had a broker, and names none, has no `broker` problem.
    fn broker_problem_at(&self, cx: &Context, publisher: &Publisher) -> Option<Time> {
        let (since, house) = (self.disconnected_since?, &cx.config);
        let is_used = house.broker.host != "localhost"
            || house.broker.username.is_some()
            || publisher.has_announced()
            || house.meter.is_some()
            || house.tariff.as_ref().is_some_and(|it| it.topic().is_some())
            || ForecastFeed::topic(house).is_some()
            || cx.registry.filters().next().is_some()
            || (house.relays.values()).any(|it| matches!(it.output, Output::Network(_)));
        (house.uses_mqtt && is_used).then(|| since + BROKER_TIMEOUT)
    }
}
