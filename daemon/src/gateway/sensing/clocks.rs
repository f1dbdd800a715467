//! The clocks that date readings, and the `clock` problem.

use hearth_climate::{Age, ProblemKind};
use hearth_config::{House, Id, NetworkSensor};
use jiff::{SignedDuration, Timestamp};

use super::{
    dating::{ForeignClock, Stamp},
    network_sensor,
};
use crate::gateway::{Gateway, problems::Part};

/// The problem is raised beyond the first of these, and ends within the second.
const FAR: (SignedDuration, SignedDuration) =
    (SignedDuration::from_mins(5), SignedDuration::from_mins(4));

/// Whose clock dates a sensor's readings.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// By its base topic.
    Bridge(String),
    Sensor(Id),
}

#[derive(Debug, Default)]
pub(super) struct Watched {
    clock: ForeignClock,
    /// The sensor that carries the problem. One stands for all those of a bridge.
    subject: Option<Id>,
}

impl Source {
    fn of(house: &House, id: &Id) -> Option<Self> {
        Some(match network_sensor(house, id)? {
            NetworkSensor::Zigbee { device, .. } => Self::Bridge(device.base_topic.clone()),
            _ => Self::Sensor(id.clone()),
        })
    }

    fn complaint(&self, lead: SignedDuration) -> String {
        let whose = match self {
            Self::Bridge(topic) => format!("the Zigbee2MQTT bridge on {topic}"),
            Self::Sensor(id) => format!("sensor {id}"),
        };
        let side = if lead.is_negative() {
            "behind"
        } else {
            "ahead of"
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

impl Gateway {
    /// The age of a reading with this `date`, after one dated `before`. `None` for a reading that
    /// brings nothing new.
    pub(super) fn date(
        &mut self,
        id: &Id,
        date: Timestamp,
        before: Option<Timestamp>,
        is_cached: bool,
    ) -> Option<Age> {
        let source = Source::of(self.house(), id)?;
        let (stamp, wall) = (
            Stamp {
                date,
                arrived: self.now,
            },
            self.climate.wall(self.now),
        );
        let clock = &mut self.sensing.clocks.entry(source.clone()).or_default().clock;
        let is_fresh = !is_cached && before != Some(date) && clock.observe(stamp, wall);
        let age = match clock.translate(stamp, wall) {
            _ if is_fresh => Some(Age::Fresh),
            None => Some(Age::TakenAt(date)),
            Some(taken) => (before < Some(date)).then_some(Age::TakenAt(taken)),
        };
        self.show_clock(id, &source);
        age
    }

    fn show_clock(&mut self, id: &Id, source: &Source) {
        let Some(watched) = self.sensing.clocks.get_mut(source) else {
            return;
        };
        let lead = watched.clock.lead(self.now, self.climate.wall(self.now));
        let far = if watched.subject.is_some() {
            FAR.1
        } else {
            FAR.0
        };
        let (subject, text) = match lead.abs() > far {
            true => {
                let subject = watched.subject.get_or_insert_with(|| id.clone());
                (Some(subject.clone()), Some(source.complaint(lead)))
            }
            false => (watched.subject.take(), None),
        };
        if let Some(subject) = subject {
            self.set_problem(Part::Sensor(subject), ProblemKind::Clock, text.as_deref());
        }
    }

    /// After a reload: drops the clocks that date no sensor, and the problems of sensors that moved.
    pub(super) fn review_clocks(&mut self) {
        let house = self.climate.house();
        let mut moved = Vec::new();
        self.sensing.clocks.retain(|source, watched| {
            let is_dated_by_it = |id: &Id| Source::of(house, id).as_ref() == Some(source);
            moved.extend(watched.subject.take_if(|id| !is_dated_by_it(id)));
            house.sensors.keys().any(is_dated_by_it)
        });
        for id in moved {
            self.set_problem(Part::Sensor(id), ProblemKind::Clock, None);
        }
    }
}
