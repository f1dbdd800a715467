//! The thread that reads the sensors of one I2C bus.

use std::{
    collections::BTreeMap,
    mem,
    sync::mpsc::{Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use hearth_config::{Chip, House, Id, Probe, SensorSource};

use super::Notice;
use crate::{Board, Bus, Fault, Reading, chips};

/// A failing chip is tried this often, if its own interval is longer.
const RETRY: Duration = Duration::from_secs(5);

/// What the house file says of a sensor.
#[derive(PartialEq)]
pub(super) struct Plan {
    id: Id,
    chip: Chip,
    address: u8,
    interval: Duration,
}

pub(super) fn plans_by_bus(house: &House) -> BTreeMap<u8, Vec<Plan>> {
    let mut buses = BTreeMap::<_, Vec<_>>::new();
    for (id, sensor) in &house.sensors {
        if let SensorSource::Wired(wired) = &sensor.source {
            let Probe::I2c { chip, bus, address } = wired.probe else { continue };
            buses.entry(bus).or_default().push(Plan {
                id: id.clone(),
                chip,
                address,
                interval: wired.interval,
            });
        }
    }
    buses
}

/// Runs until the sender of `inbox` is dropped.
pub(super) fn run(
    number: u8,
    board: &dyn Board,
    notify: &dyn Fn(Notice),
    inbox: &Receiver<Vec<Plan>>,
) {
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
                    let outcome = read(board, number, &mut bus, &sensor.plan);
                    news = sensor.record(outcome);
                }
            }
        }
    }
}

/// Every sensor is due at once, and an unchanged one does not complain a second time.
fn replan(before: Vec<Sensor>, plans: Vec<Plan>) -> Vec<Sensor> {
    let sensor = |plan| Sensor {
        failing: before.iter().any(|old| old.failing && old.plan == plan),
        tried: None,
        plan,
    };
    plans.into_iter().map(sensor).collect()
}

/// A failure closes the bus: an adapter that was unbound comes back only to a new open.
fn read(
    board: &dyn Board,
    number: u8,
    open: &mut Option<Box<Bus>>,
    plan: &Plan,
) -> Result<Reading, Fault> {
    let mut bus = open.take().map_or_else(|| board.open_i2c(number), Ok)?;
    let reading = chips::read(plan.chip, &mut *bus, plan.address, &mut thread::sleep)?;
    *open = Some(bus);
    Ok(reading)
}

struct Sensor {
    plan: Plan,
    tried: Option<Instant>,
    failing: bool,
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
        match (mem::replace(&mut self.failing, outcome.is_err()), &outcome) {
            (false, Err(fault)) => log::warn!(sensor = id; "sensor {id} cannot be read: {fault}"),
            (true, Ok(_)) => log::info!(sensor = id; "sensor {id} can be read again"),
            _ => {}
        }
        let (sensor, reading) = (self.plan.id.clone(), outcome.ok()?);
        Some(Notice::Reading { sensor, reading })
    }
}
