//! Thermometers, working and faulty.

use hearth::gateway::Event;
use hearth_config::Temperature;
use hearth_drivers::Reading;

use super::{Due, World};
use crate::simulation::{
    SECOND,
    checker::Checked,
    message::{Device, Message, Tenths},
    plan::{self, Link, Place},
    trace::Note,
};

/// Two are out of range, as a DS18B20's error codes are. Its clones wake with 25 °C.
const SPIKES: [Tenths; 7] = [850, -1270, 0, 250, -250, 360, 450];

#[derive(Clone, Default)]
pub struct Sensor {
    pub fault: Option<SensorFault>,
    pub is_offline: bool,
    pub has_reported_battery: bool,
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
        let (must_be_asked, every) = (about.must_be_asked, about.every);
        let jitter = self.rng.within(0..=every / 10);
        self.after(every - jitter, Due::Measure(sensor));
        match must_be_asked {
            true => Ok(()),
            false => self.send_reading(sensor),
        }
    }

    /// Carries a request for a reading to the Shelly whose topic this is.
    pub(super) fn ask_sensor(&mut self, topic: &str) {
        let is_asked =
            |it: &plan::Sensor| it.must_be_asked && topic.strip_suffix("/rpc") == Some(&it.name);
        if let Some(sensor) = self.plan.sensors.iter().position(is_asked) {
            for delay in self.delays().into_iter().flatten() {
                self.after(SECOND + delay, Due::Answer(sensor));
            }
        }
    }

    pub(super) fn report_battery(&mut self, sensor: usize, percent: u8) {
        self.sensors[sensor].has_reported_battery = true;
        self.publish(Message::Battery { sensor, percent });
    }

    pub(super) fn send_reading(&mut self, sensor: usize) -> Checked {
        let plan::Sensor {
            place,
            link,
            sleeps,
            ..
        } = self.plan.sensors[sensor];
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
            taken: self.now + self.bridge.clock_error,
        };
        if link != Link::Wired {
            self.publish(message);
            if sleeps {
                self.publish(Message::Online(Device::Sensor(sensor), false));
            }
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
