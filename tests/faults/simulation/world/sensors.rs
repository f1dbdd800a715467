//! Thermometers, working and faulty.

use hearth::gateway::Event;
use hearth_config::Temperature;
use hearth_drivers::Reading;

use super::{Due, World};
use crate::simulation::{
    checker::Checked,
    message::{Message, Tenths},
    plan::{Link, Place},
    trace::Note,
};

/// Two are out of range, as a DS18B20's error codes are.
const SPIKES: [Tenths; 6] = [850, -1270, 0, -250, 360, 450];

#[derive(Clone, Default)]
pub struct Sensor {
    pub fault: Option<SensorFault>,
    pub is_offline: bool,
    last: Tenths,
}

#[derive(Clone, Copy)]
pub enum SensorFault {
    Silent,
    Frozen,
    Spiking,
    Lying(Tenths),
    Junk,
}

impl World {
    pub(super) fn measure(&mut self, sensor: usize) -> Checked {
        let about = &self.plan.sensors[sensor];
        let (place, link, every) = (about.place, about.link, about.every);
        let jitter = self.rng.within(0..=every / 10);
        self.after(every - jitter, Due::Measure(sensor));
        let truth = (self.building.temperature(place, self.now) * 10.0).round() as Tenths;
        if let Place::Air(room) = place {
            self.feel(room);
        }
        let state = &mut self.sensors[sensor];
        let value = match state.fault {
            _ if state.is_offline => return Ok(()),
            Some(SensorFault::Silent) => return Ok(()),
            Some(SensorFault::Junk) => {
                self.publish(Message::Junk { sensor });
                return Ok(());
            }
            Some(SensorFault::Frozen) => state.last,
            Some(SensorFault::Spiking) if self.rng.percent(40) => self.rng.pick(&SPIKES),
            Some(SensorFault::Lying(error)) => truth + error,
            Some(SensorFault::Spiking) | None => truth,
        };
        state.last = value;
        let message = Message::Reading {
            sensor,
            value,
            taken: self.now,
        };
        if link != Link::Wired {
            self.publish(message);
            return Ok(());
        }
        self.note(Note::Hears(message));
        self.checker.hear(self.now, message, false);
        let temperature = Temperature::from_celsius(value as f64 / 10.0).expect("a finite number");
        self.tell(Event::Reading {
            sensor: self.plan.sensors[sensor].name.parse().expect("a valid id"),
            reading: Reading {
                temperature,
                humidity: None,
            },
        })
    }
}
