//! The thread that reads the sensors of one bus.

use std::{
    collections::BTreeMap,
    fmt, mem,
    sync::Arc,
    sync::mpsc::{Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use hearth_config::{House, Id, Probe, SensorSource};

use super::{
    Notice, Notify,
    failure_log::{FailureLog, Kind},
};
use crate::{Board, Bus, Fault, Reading, chips};

/// A failing chip is tried this often, if its own interval is longer.
const RETRY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BusName {
    I2c(u8),
    OneWire,
}

impl fmt::Display for BusName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::I2c(number) => write!(f, "i2c-{number}"),
            Self::OneWire => f.write_str("1-wire"),
        }
    }
}

/// What the house file says of a sensor.
#[derive(PartialEq)]
pub(super) struct Spec {
    id: Id,
    probe: Probe,
    interval: Duration,
}

pub(super) fn specs_by_bus(house: &House) -> BTreeMap<BusName, Vec<Spec>> {
    let mut buses = BTreeMap::<_, Vec<_>>::new();
    for (id, sensor) in &house.sensors {
        if let SensorSource::Wired(wired) = &sensor.source {
            let bus = match wired.probe {
                Probe::I2c { bus, .. } => BusName::I2c(bus),
                Probe::Ds18b20 { .. } => BusName::OneWire,
            };
            buses.entry(bus).or_default().push(Spec {
                id: id.clone(),
                probe: wired.probe.clone(),
                interval: wired.interval,
            });
        }
    }
    buses
}

/// Runs until the sender of `inbox` is dropped.
pub(super) fn run(board: Arc<dyn Board>, notify: Notify, inbox: Receiver<Vec<Spec>>) {
    let mut sensors: Vec<Sensor> = Vec::new();
    let mut bus = None;
    let mut unsent = None;
    loop {
        let next = sensors.iter().map(Sensor::time_left).min();
        let wait = match unsent {
            Some(_) => Duration::ZERO,
            None => next.unwrap_or(Duration::MAX),
        };
        // Check for a reload before sending a reading: the sensor may have been changed during a
        // slow read.
        match (inbox.recv_timeout(wait), unsent.take()) {
            (Err(RecvTimeoutError::Disconnected), _) => return,
            (Ok(specs), _) => sensors = reconfigure(mem::take(&mut sensors), specs),
            (Err(RecvTimeoutError::Timeout), Some(notice)) => notify(notice),
            (Err(RecvTimeoutError::Timeout), None) => {
                // The sensor that has waited longest goes first, so that a slow chip starves no
                // other.
                let due = sensors.iter_mut().filter(|s| s.time_left().is_zero());
                if let Some(sensor) = due.min_by_key(|sensor| sensor.tried) {
                    let outcome = read(&*board, &mut bus, &sensor.spec.probe);
                    unsent = sensor.record(outcome);
                }
            }
        }
    }
}

/// Every sensor is read at once. An unchanged sensor keeps its log, so no failure is logged twice.
fn reconfigure(before: Vec<Sensor>, specs: Vec<Spec>) -> Vec<Sensor> {
    let sensor = |spec| {
        let old = before.iter().find(|old| old.spec == spec);
        Sensor {
            failures: old.map(|old| old.failures).unwrap_or_default(),
            failing: false,
            tried: None,
            spec,
        }
    };
    specs.into_iter().map(sensor).collect()
}

/// A failure closes the bus, as an old handle stays dead after the I2C adapter is rebound.
fn read(board: &dyn Board, open: &mut Option<Box<Bus>>, probe: &Probe) -> Result<Reading, Fault> {
    let (chip, number, address) = match probe {
        Probe::I2c { chip, bus, address } => (*chip, *bus, *address),
        Probe::Ds18b20 { id } => return chips::ds18b20::read(board, id),
    };
    let mut bus = open.take().map_or_else(|| board.open_i2c(number), Ok)?;
    let reading = chips::read(chip, &mut *bus, address, &mut thread::sleep)?;
    *open = Some(bus);
    Ok(reading)
}

struct Sensor {
    spec: Spec,
    tried: Option<Instant>,
    failing: bool,
    failures: FailureLog,
}

impl Sensor {
    fn time_left(&self) -> Duration {
        let longest = if self.failing { RETRY } else { Duration::MAX };
        let pause = self.spec.interval.min(longest);
        self.tried.map_or(Duration::ZERO, |tried| {
            pause.saturating_sub(tried.elapsed())
        })
    }

    fn record(&mut self, outcome: Result<Reading, Fault>) -> Option<Notice> {
        self.tried = Some(Instant::now());
        self.failing = outcome.is_err();
        (self.failures).record(Kind::Sensor, &self.spec.id, outcome.as_ref().err());
        let (sensor, reading) = (self.spec.id.clone(), outcome.ok()?);
        Some(Notice::Reading { sensor, reading })
    }
}
