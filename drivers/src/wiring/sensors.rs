//! The thread that reads the sensors of one bus.

use std::{
    collections::BTreeMap,
    fmt, mem,
    sync::mpsc::{Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use hearth_config::{House, Id, Probe, SensorSource};

use super::{
    Notice,
    complaints::{Complaints, Remark},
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
pub(super) struct Plan {
    id: Id,
    probe: Probe,
    interval: Duration,
}

pub(super) fn plans_by_bus(house: &House) -> BTreeMap<BusName, Vec<Plan>> {
    let mut buses = BTreeMap::<_, Vec<_>>::new();
    for (id, sensor) in &house.sensors {
        if let SensorSource::Wired(wired) = &sensor.source {
            let bus = match wired.probe {
                Probe::I2c { bus, .. } => BusName::I2c(bus),
                Probe::Ds18b20 { .. } => BusName::OneWire,
            };
            buses.entry(bus).or_default().push(Plan {
                id: id.clone(),
                probe: wired.probe.clone(),
                interval: wired.interval,
            });
        }
    }
    buses
}

/// Runs until the sender of `inbox` is dropped.
pub(super) fn run(board: &dyn Board, notify: &dyn Fn(Notice), inbox: &Receiver<Vec<Plan>>) {
    let mut sensors: Vec<Sensor> = Vec::new();
    let mut bus = None;
    let mut news = None;
    loop {
        let next = sensors.iter().map(Sensor::time_left).min();
        let wait = match news {
            Some(_) => Duration::ZERO,
            None => next.unwrap_or(Duration::MAX),
        };
        // The inbox comes between a reading and its notice, since the house may have changed
        // while the bus was slow.
        match (inbox.recv_timeout(wait), news.take()) {
            (Err(RecvTimeoutError::Disconnected), _) => return,
            (Ok(plans), _) => sensors = replan(mem::take(&mut sensors), plans),
            (Err(RecvTimeoutError::Timeout), Some(notice)) => notify(notice),
            (Err(RecvTimeoutError::Timeout), None) => {
                // The longest unread goes first, so that a slow chip starves no other.
                let due = sensors.iter_mut().filter(|s| s.time_left().is_zero());
                if let Some(sensor) = due.min_by_key(|sensor| sensor.tried) {
                    let outcome = read(board, &mut bus, &sensor.plan.probe);
                    news = sensor.record(outcome);
                }
            }
        }
    }
}

/// Every sensor is due at once, and an unchanged one does not complain a second time.
fn replan(before: Vec<Sensor>, plans: Vec<Plan>) -> Vec<Sensor> {
    let sensor = |plan| Sensor {
        complaints: before
            .iter()
            .find(|old| old.plan == plan)
            .map(|old| old.complaints)
            .unwrap_or_default(),
        failing: false,
        tried: None,
        plan,
    };
    plans.into_iter().map(sensor).collect()
}

/// A failure closes the bus: an adapter that was unbound comes back only to a new open.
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
    plan: Plan,
    tried: Option<Instant>,
    failing: bool,
    complaints: Complaints,
}

impl Sensor {
    fn time_left(&self) -> Duration {
        let longest = if self.failing { RETRY } else { Duration::MAX };
        let pause = self.plan.interval.min(longest);
        self.tried.map_or(Duration::ZERO, |tried| {
            pause.saturating_sub(tried.elapsed())
        })
    }

    fn record(&mut self, outcome: Result<Reading, Fault>) -> Option<Notice> {
        self.tried = Some(Instant::now());
        let id = self.plan.id.as_str();
        self.failing = outcome.is_err();
        match (
            self.complaints.remark(!self.failing, Instant::now()),
            &outcome,
        ) {
            (Some(Remark::Failed(more)), Err(fault)) => {
                log::warn!(sensor = id; "sensor {id} cannot be read: {fault}{more}")
            }
            (Some(Remark::Recovered), _) => {
                log::info!(sensor = id; "sensor {id} can be read again")
            }
            _ => {}
        }
        let (sensor, reading) = (self.plan.id.clone(), outcome.ok()?);
        Some(Notice::Reading { sensor, reading })
    }
}
