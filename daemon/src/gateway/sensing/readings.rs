//! From a sensor's sample to a reading with an age.

use hearth_climate::{Age, Doubt, Measurement};
use hearth_config::{House, Id, Temperature, Units};
use hearth_drivers::{
    Reading,
    network::{self, Sample},
};

use super::network_sensor;
use crate::gateway::{Gateway, routes::Listener};

/// No room is this hot, and few are as cold as the same number in °F.
const HOTTEST_AIR: Temperature = Temperature::whole_celsius(45);
/// A sensor whose `range` goes past this measures something other than air.
const TOP_OF_AIR_RANGE: Temperature = Temperature::whole_celsius(60);

impl Gateway {
    /// `text` is the payload that the sample came in.
    pub(super) fn hear_sample(&mut self, id: &Id, mut sample: Sample, text: &str, retained: bool) {
        let temperature = &mut sample.reading.temperature;
        *temperature = as_fahrenheit(self.house(), id, *temperature, text).unwrap_or(*temperature);
        let from = Listener::Sensor(id.clone());
        let Some(record) = self.routes.records.get_mut(&from) else {
            return;
        };
        let last = record.notes.last.replace(sample);
        let is_same = |last: Sample| {
            last.taken == sample.taken && last.reading.temperature == sample.reading.temperature
        };
        let is_cached =
            retained || (record.presence.may_repeat(self.now) && last.is_none_or(is_same));
        let before = last.and_then(|last| last.taken);
        // A later date proves that the device has spoken, whatever was said of its availability.
        let has_spoken = !retained && before.is_some() && sample.taken > before;
        if !self.admit(&from, retained) && !has_spoken {
            return;
        }
        let age = match sample.taken {
            Some(date) => self.date(id, date, before, is_cached),
            None if is_cached => Some(Age::Retained),
            None => Some(Age::Fresh),
        };
        if let Some(age) = age {
            self.read(id, sample.reading, age, is_cached);
        }
    }

    pub(in crate::gateway) fn read(
        &mut self,
        id: &Id,
        reading: Reading,
        age: Age,
        is_cached: bool,
    ) {
        let Reading {
            temperature,
            humidity,
        } = reading;
        let measurement = Measurement {
            temperature,
            humidity,
            age,
        };
        let outcome = match is_cached {
            true => self.climate.read_cached(id, measurement),
            false => self.climate.read(id, measurement),
        };
        let units = self.house().units;
        let cause = match outcome {
            Ok(()) => return self.put_off_asking(id),
            Err(Doubt::Superseded) => return,
            Err(Doubt::OutOfRange(value)) => format!("{} is outside its range", units.show(value)),
            Err(Doubt::TooOld(taken)) => format!("it dates from {taken:.0}"),
        };
        self.reject(&Listener::Sensor(id.clone()), "reading", &cause);
    }
}

/// The reading taken as °F, if the device shows °F and no air is that hot. A limit's sensor is
/// never taken so: a floor or a pipe may be that hot, and the mistake would end the limit.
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
