//! From a sensor's sample to a reading with an age.

use hearth_climate::{Age, Measurement, Rejection};
use hearth_config::{House, Id, NetworkSensor, SensorSource, Temperature, Units};
use hearth_drivers::{
    Reading,
    network::{self, Sample},
};

use super::{Devices, Listener, Observation};
use crate::gateway::Context;

/// No room is this hot, and few are as cold as the same number in °F.
const HOTTEST_AIR: Temperature = Temperature::whole_celsius(45);
/// A sensor whose `range` goes past this measures something other than air.
const TOP_OF_AIR_RANGE: Temperature = Temperature::whole_celsius(60);

impl Devices {
    pub fn read_wired(&mut self, cx: &mut Context, id: &Id, reading: Reading) {
        self.read(cx, id, reading, Age::Fresh, false);
    }

    /// `text` is the payload that the sample came in.
    pub(super) fn read_sample(
        &mut self,
        cx: &mut Context,
        from: &Listener,
        mut sample: Sample,
        text: &str,
        retained: bool,
    ) {
        let ((_, id), temperature) = (from.kind_and_id(), &mut sample.reading.temperature);
        *temperature = as_fahrenheit(&cx.config, id, *temperature, text).unwrap_or(*temperature);
        let state = self.state(from);
        let last = state.last_sample.replace(sample);
        let is_same = |last: Sample| {
            last.taken == sample.taken && last.reading.temperature == sample.reading.temperature
        };
        let is_cached = retained || (state.presence.may_repeat(cx.now) && last.is_none_or(is_same));
        let before = last.and_then(|last| last.taken);
        // A later date proves that the device is alive, whatever its availability topic says.
        let is_alive = !retained && before.is_some() && sample.taken > before;
        if !self.accept_value(cx.now, from, retained) && !is_alive {
            return;
        }
        let age = match sample.taken {
            Some(date) => self.clocks.age(cx, id, date, before, is_cached),
            None if is_cached => Some(Age::Retained),
            None => Some(Age::Fresh),
        };
        if let Some(age) = age {
            self.read(cx, id, sample.reading, age, is_cached);
        }
    }

    fn read(&mut self, cx: &mut Context, id: &Id, reading: Reading, age: Age, is_cached: bool) {
        let measurement = Measurement {
            temperature: reading.temperature,
            humidity: reading.humidity,
            age,
        };
        let observation = match is_cached {
            true => Observation::CachedReading(measurement),
            false => Observation::Reading(measurement),
        };
        let units = cx.config.units;
        let cause = match observation.apply(cx, id) {
            Ok(()) => return self.poller.postpone(cx, id),
            Err(Rejection::Superseded) => return,
            Err(Rejection::OutOfRange(value)) => {
                format!("{} is outside its range", units.show(value))
            }
            Err(Rejection::TooOld(taken)) => format!("it dates from {taken:.0}"),
        };
        self.reject(cx, &Listener::Sensor(id.clone()), "reading", &cause);
    }
}

pub(super) fn network_sensor<'a>(house: &'a House, id: &Id) -> Option<&'a NetworkSensor> {
    match &house.sensors.get(id)?.source {
        SensorSource::Network(sensor) => Some(sensor),
        SensorSource::Wired(_) => None,
    }
}

/// The reading taken as °F, if the device shows °F and no air is that hot. A limit's sensor is
/// never converted: a floor or a pipe may be that hot, and the mistake would end the limit.
fn as_fahrenheit(house: &House, id: &Id, read: Temperature, text: &str) -> Option<Temperature> {
    let mut limits = house.rooms.values().flat_map(|room| &room.limits);
    let is_fahrenheit = read > HOTTEST_AIR
        && *house.sensors.get(id)?.range.end() <= TOP_OF_AIR_RANGE
        && network::may_be_fahrenheit(network_sensor(house, id)?, text)
        && !limits.any(|limit| limit.sensor == *id);
    Units::Fahrenheit
        .temperature(read.celsius())
        .filter(|_| is_fahrenheit)
}
