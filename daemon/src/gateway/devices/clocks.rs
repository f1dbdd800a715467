//! The clocks that date readings, and the `clock` problem.

use std::collections::BTreeMap;

use hearth_climate::{Age, ProblemKind};
use hearth_config::{House, Id, NetworkSensor};
use jiff::{SignedDuration, Timestamp};

use super::{
    dating::{ForeignClock, Stamp},
    readings::network_sensor,
};
use crate::gateway::{Context, Part};

const RAISE_BEYOND: SignedDuration = SignedDuration::from_mins(5);
const END_WITHIN: SignedDuration = SignedDuration::from_mins(4);

/// Whose clock dates a sensor's readings.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// A Zigbee2MQTT bridge, named by its base topic.
    Bridge(String),
    Sensor(Id),
}

#[derive(Debug, Default)]
struct Watched {
    clock: ForeignClock,
    /// The sensor that carries the problem. One sensor stands for all of a bridge's.
    subject: Option<Id>,
}

impl Source {
    fn of(house: &House, id: &Id) -> Option<Self> {
        Some(match network_sensor(house, id)? {
            NetworkSensor::Zigbee { device, .. } => Self::Bridge(device.base_topic.clone()),
            _ => Self::Sensor(id.clone()),
        })
    }

    fn problem_text(&self, lead: SignedDuration) -> String {
        let whose = match self {
            Self::Bridge(topic) => format!("the Zigbee2MQTT bridge on {topic}"),
            Self::Sensor(id) => format!("sensor {id}"),
        };
        let side = match lead.is_negative() {
            true => "behind",
            false => "ahead of",
        };
        let amount = match lead.as_secs_f64().abs() / 60.0 {
            minutes @ ..100.0 => format!("{:.0} minutes", (minutes / 5.0).round() * 5.0),
            minutes @ ..3000.0 => format!("{:.0} hours", minutes / 60.0),
            minutes => format!("{:.0} days", minutes / 1440.0),
        };
        format!(
            "The clock of {whose} is about {amount} {side} Hearth's. \
             Its readings are still used. Set the clock that is wrong."
        )
    }
}

#[derive(Debug, Default)]
pub(super) struct DeviceClocks(BTreeMap<Source, Watched>);

impl DeviceClocks {
    /// The age of a reading with this `date`, after one dated `before`. `None` for a reading that
    /// brings nothing new.
    pub fn age(
        &mut self,
        cx: &mut Context,
        id: &Id,
        date: Timestamp,
        before: Option<Timestamp>,
        is_cached: bool,
    ) -> Option<Age> {
        let source = Source::of(&cx.config, id)?;
        let (arrived, wall) = (cx.now, cx.wall());
        let stamp = Stamp { date, arrived };
        let clock = &mut self.0.entry(source.clone()).or_default().clock;
        let is_fresh = !is_cached && before != Some(date) && clock.observe(stamp, wall);
        let age = match clock.translate(stamp, wall) {
            _ if is_fresh => Some(Age::Fresh),
            None => Some(Age::TakenAt(date)),
            Some(taken) => (before < Some(date)).then_some(Age::TakenAt(taken)),
        };
        self.report(cx, id, &source);
        age
    }

    fn report(&mut self, cx: &mut Context, id: &Id, source: &Source) {
        let Some(watched) = self.0.get_mut(source) else {
            return;
        };
        let lead = watched.clock.lead(cx.now, cx.wall());
        let far = watched
            .subject
            .as_ref()
            .map_or(RAISE_BEYOND, |_| END_WITHIN);
        let (subject, text) = match lead.abs() > far {
            true => {
                let subject = watched.subject.get_or_insert_with(|| id.clone());
                (Some(subject.clone()), Some(source.problem_text(lead)))
            }
            false => (watched.subject.take(), None),
        };
        if let Some(subject) = subject {
            cx.set_problem(Part::Sensor(subject), ProblemKind::Clock, text.as_deref());
        }
    }

    /// Drops the clocks that date no sensor, and the problems of sensors that moved.
    pub fn reload(&mut self, cx: &mut Context) {
        let house = &cx.config;
        let mut moved = Vec::new();
        self.0.retain(|source, watched| {
            let is_dated_by_it = |id: &Id| Source::of(house, id).as_ref() == Some(source);
            moved.extend(watched.subject.take_if(|id| !is_dated_by_it(id)));
            house.sensors.keys().any(is_dated_by_it)
        });
        for id in moved {
            cx.set_problem(Part::Sensor(id), ProblemKind::Clock, None);
        }
    }
}
