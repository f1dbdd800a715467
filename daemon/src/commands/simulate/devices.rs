//! The simulated relays and thermometers.

use std::time::Duration;

use hearth_config::{
    Config, Control, Id, NetworkSensor, Output, Sensor, SensorSource, Temperature,
    ThermostatDevice, WiredRelay,
};
use hearth_drivers::{Reading, physics::Building};

/// What a sensor reads if the house file puts it in no room.
const UNPLACED_CELSIUS: f64 = 20.0;

/// The house with every room under `control`, if given, and every relay wired, so that it obeys at once.
/// Thermostats and boilers stay on MQTT.
pub fn rewire(written: &Config, control: Option<Control>) -> Config {
    let mut house = written.clone();
    for (id, room) in written.rooms_without_tanks() {
        house.rooms[id].control = control.unwrap_or(room.control);
    }
    let relays = house.relays.iter_mut();
    for ((_, relay), pin) in relays.filter(|(id, _)| is_plain(written, id)).zip(0..) {
        relay.output = Output::Wired(WiredRelay::Gpio { chip: None, pin });
    }
    house
}

/// Whether the relay stands for no thermostat and no boiler.
pub fn is_plain(house: &Config, relay: &Id) -> bool {
    house.thermostat_behind(relay).is_none() && !house.boilers.contains_key(relay)
}

/// The sensors, but for those that a thermostat's reports carry.
pub fn thermometers(house: &Config) -> Vec<Thermometer> {
    let is_in_valve = |sensor: &Sensor| {
        let SensorSource::Network(NetworkSensor::Zigbee { device, field, .. }) = &sensor.source
        else {
            return false;
        };
        let mut used = house.thermostats.values().filter(|it| it.room.is_some());
        used.any(|it| {
            matches!(&it.device, ThermostatDevice::Zigbee(it)
            if it.device == *device && it.temperature_field == *field)
        })
    };
    let sensors = house.sensors.iter();
    let own = sensors.filter(|(id, it)| !house.is_built_in(id) && !is_in_valve(it));
    own.map(|(id, it)| Thermometer::new(id, it)).collect()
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
    fn new(id: &Id, sensor: &Sensor) -> Self {
        let (resolution, every, threshold) = match &sensor.source {
            SensorSource::Wired(wired) => (0.0625, wired.interval, None),
            SensorSource::Network(device) => {
                let (minutes, threshold) = match device {
                    NetworkSensor::Zigbee { .. } => (60, Some(0.2)),
                    NetworkSensor::Shelly { sleeps: true, .. } => (120, Some(0.5)),
                    NetworkSensor::Tasmota { .. } => (5, None),
                    NetworkSensor::Mqtt(_) | NetworkSensor::Shelly { .. } => (1, None),
                };
                // Assume that a sensor with a short `timeout` reports often enough for it.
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
        let sensed = building
            .sensed(self.id.as_str())
            .unwrap_or(UNPLACED_CELSIUS)
            + self.bias;
        let celsius = (sensed / self.resolution).round() * self.resolution;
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
