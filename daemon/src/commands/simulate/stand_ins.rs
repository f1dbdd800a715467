//! What takes the place of the house's relays and thermometers.

use std::time::Duration;

use hearth_config::{
    Control, House, Id, NetworkSensor, Output, Sensor, SensorSource, Temperature, WiredRelay,
};
use hearth_drivers::{Reading, physics::Building};

/// What a sensor reads if the house file puts it in no room.
const ELSEWHERE: f64 = 20.0;

/// The house with every room under `control`, and every relay wired, so that it obeys at once.
pub fn rewire(house: &House, control: Control) -> House {
    let mut house = house.clone();
    for room in house.rooms.values_mut() {
        room.control = control;
    }
    for (relay, pin) in house.relays.values_mut().zip(0..) {
        relay.output = Output::Wired(WiredRelay::Gpio { chip: None, pin });
    }
    house
}

/// A sensor that reports as often and as coarsely as its kind does.
pub struct Thermometer {
    pub id: Id,
    /// The error that the file's `offset` corrects, in kelvin.
    bias: f64,
    resolution: f64,
    every: Duration,
    /// A change that it reports at once, in kelvin.
    threshold: Option<f64>,
    last: Option<(Duration, f64)>,
}

impl Thermometer {
    pub fn new(id: &Id, sensor: &Sensor) -> Self {
        let (resolution, every, threshold) = match &sensor.source {
            SensorSource::Wired(wired) => (0.0625, wired.interval, None),
            SensorSource::Network(device) => {
                let (minutes, threshold) = match device {
                    NetworkSensor::Zigbee { .. } => (60, Some(0.2)),
                    NetworkSensor::Shelly { sleeps: true, .. } => (120, Some(0.5)),
                    NetworkSensor::Tasmota { .. } => (5, None),
                    NetworkSensor::Mqtt(_) | NetworkSensor::Shelly { .. } => (1, None),
                };
                // Whoever sets a short timeout has a device that keeps to it.
                let every = Duration::from_mins(minutes).min(sensor.timeout * 2 / 3);
                (0.1, every, threshold)
            }
        };
        Self {
            id: id.clone(),
            bias: -sensor.offset.kelvin(),
            resolution,
            every,
            threshold,
            last: None,
        }
    }

    /// When it reports, unless a change makes it do so sooner.
    pub fn due(&self) -> Duration {
        self.last.map_or(Duration::ZERO, |(at, _)| at + self.every)
    }

    pub fn report(&mut self, now: Duration, building: &Building) -> Option<Reading> {
        let felt = building.sensed(self.id.as_str()).unwrap_or(ELSEWHERE) + self.bias;
        let celsius = (felt / self.resolution).round() * self.resolution;
        let has_moved = (self.last.zip(self.threshold)).is_some_and(|((_, last), threshold)| {
            (celsius - last).abs() > threshold - self.resolution / 2.0
        });
        if now < self.due() && !has_moved {
            return None;
        }
        self.last = Some((now, celsius));
        Some(Reading {
            temperature: Temperature::from_celsius(celsius)?,
            humidity: None,
        })
    }
}
