//! A tank's agent. It shares a room's settings, frost line and calls, and has desires of its own:
//! never scalding, free of legionella, hot when wanted, and cheap.

mod describe;
mod desires;
mod draws;
mod legionella;
mod planner;

use std::time::Duration;

use bdi::{Agent, Time};
use hearth_config::{Config, Direction, Load, Room, Tank, Temperature};
use hearth_learning::Horizon;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(super) use self::{
    describe::{add_words, reason},
    desires::tank_agent,
};
use self::{
    desires::{Economy, FULL_UNDER_MAX, TankConfig, Water},
    draws::{Draws, Tally},
    legionella::{Cycle, Disinfection, Record},
    planner::{STEP_HOURS, Step},
};
use super::RoomAgent;
use crate::{PriceSlot, call::Hvac, clock::Clock};

const STEP: Duration = Duration::from_mins(15);
const MOST_STEPS: u32 = 36 * 4;
/// A shorter run is not worth a start.
const SHORTEST_RUN: Duration = Duration::from_mins(3);
/// The top's share in the level of a tank with several sensors.
const TOP_WEIGHT: f64 = 0.6;
/// In °C. Such a tank is nearly out when its bottom is as cold as the mains, and its top is still
/// this far over `minimum`.
const MAINS: f64 = 10.0;
const LAYERED_MARGIN: f64 = 9.0;
const MIXED_MARGIN: f64 = 1.0;
/// A boiler turns about this share of its fuel into hot water.
const BOILER_EFFICIENCY: f64 = 0.85;
/// A coil that works adds at least this many kelvin to the level in this time.
const LEAST_GAIN: (f64, Duration) = (2.0, Duration::from_hours(1));

/// What a tank keeps across a restart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TankMemory {
    pub(crate) legionella: Record,
    draws: Draws,
}

/// A tank as its owner sees it, beside its [`RoomView`](crate::RoomView).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct TankView {
    /// By its lowest sensor.
    pub bottom: Option<Temperature>,
    pub legionella_at: Option<Timestamp>,
    /// The start and the end of each run that it plans against prices.
    pub planned: Vec<(Timestamp, Timestamp)>,
}

/// What a tank perceives besides what a room does.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TankPerception<'a> {
    /// The hottest reading, in case the top sensor has slipped out. `None` while that one is lost.
    pub top: Option<Temperature>,
    pub bottom: Option<Temperature>,
    pub target: Option<Temperature>,
    pub is_boosted: bool,
    /// When it started again for the end of a holiday, while that holiday lasts.
    pub returning_since: Option<Timestamp>,
    pub is_heating: bool,
    pub calls_plant: bool,
    pub plant_has_fault: bool,
    pub prices: &'a [PriceSlot],
    pub clock: &'a Clock,
}

/// How prices bear on a tank.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Pricing {
    None,
    /// An electric heater is its only source.
    Planned,
    /// It has a heater, and a plant whose heat costs this much a kWh.
    AgainstFuel(f64),
}

/// What a tank measures and plans for its agent.
#[derive(Debug)]
pub(super) struct Cylinder {
    config: TankConfig,
    pricing: Pricing,
    disinfection: Disinfection,
    draws: Draws,
    tally: Tally,
    /// When the plan must be made again. `None` if it is out of date.
    plan_ends: Option<Time>,
    /// `None` without prices.
    runs: Option<Vec<(Time, Time)>>,
    /// When the plan has a cycle begin before it is due.
    cycle_starts: Option<Time>,
    /// When the coil was last seen to work, and the level then.
    coil_check: Option<(Time, f64)>,
    coil_has_stalled: bool,
    water: Option<Water>,
}

impl RoomAgent {
    /// Comes before [`decide`](Self::decide).
    pub fn feed_tank(&mut self, now: Time, seen: TankPerception<'_>) {
        let feed = |it: &mut Box<Cylinder>| it.feed(&mut self.agent, now, seen, &self.horizon);
        self.tank_due = self.cylinder.as_mut().and_then(feed);
    }

    /// The prices, the targets or the clock have changed.
    pub fn replan_tank(&mut self) {
        self.cylinder.iter_mut().for_each(|it| it.plan_ends = None);
    }

    pub fn tank_memory(&self) -> Option<TankMemory> {
        self.cylinder.as_ref().map(|it| TankMemory {
            legionella: it.disinfection.record,
            draws: it.draws.clone(),
        })
    }

    pub fn tank_view(&self, clock: &Clock) -> Option<TankView> {
        let cylinder = self.cylinder.as_ref()?;
        let runs = cylinder.runs.iter().flatten();
        Some(TankView {
            bottom: cylinder.water.and_then(|it| it.bottom),
            legionella_at: cylinder.disinfection.record.done_at,
            planned: runs
                .map(|&(from, to)| (clock.wall(from), clock.wall(to)))
                .collect(),
        })
    }

    pub fn legionella_is_overdue(&self) -> bool {
        let water = self.cylinder.as_ref().and_then(|it| it.water);
        water.is_some_and(|it| it.cycle == Cycle::Overdue)
    }

    /// Whether a tank on a plant asks its own heater for heat.
    pub fn uses_heater(&self) -> bool {
        self.cylinder.is_some()
            && (self.agent.skill::<Hvac>()).is_some_and(|it| it.order.run.is_some())
    }
}

impl Cylinder {
    pub fn new(tank: &Tank, room: &Room, memory: Option<&TankMemory>) -> Self {
        let TankMemory { legionella, draws } = memory.cloned().unwrap_or_default();
        let (tank, max) = (tank.clone(), room.max_target);
        Self {
            config: TankConfig { tank, max },
            pricing: Pricing::None,
            disinfection: Disinfection {
                record: legionella,
                completes_at: None,
            },
            draws: Some(draws).filter(Draws::is_plausible).unwrap_or_default(),
            tally: Tally::default(),
            plan_ends: None,
            runs: None,
            cycle_starts: None,
            coil_check: None,
            coil_has_stalled: false,
            water: None,
        }
    }

    pub fn configure(&mut self, tank: &Tank, room: &Room, house: &Config) {
        let is_electric = |id: &&_| {
            house.fuel_price(id).is_none()
                && house
                    .relays
                    .get(*id)
                    .is_some_and(|it| it.load != Load::Boiler)
        };
        self.pricing = match (tank.heater.as_ref().filter(is_electric), &tank.coil_source) {
            (None, _) => Pricing::None,
            (Some(_), None) => Pricing::Planned,
            (Some(_), Some(source)) => (house.fuel_price(source)).map_or(Pricing::None, |it| {
                Pricing::AgainstFuel(it / BOILER_EFFICIENCY)
            }),
        };
        (self.config.tank, self.config.max) = (tank.clone(), room.max_target);
        self.plan_ends = None;
    }

    pub fn forget(&mut self) {
        self.draws = Draws::default();
    }

    /// Gives the agent its beliefs, and returns when they may next change by themselves.
    fn feed(
        &mut self,
        agent: &mut Agent,
        now: Time,
        seen: TankPerception<'_>,
        horizon: &Horizon,
    ) -> Option<Time> {
        let (wall, level) = (seen.clock.wall(now), self.level(seen));
        let hour = usize::from(seen.clock.local(now).hour().unsigned_abs());
        let telling = level.filter(|_| seen.target.is_some() && self.pricing == Pricing::Planned);
        (self.tally).observe(&mut self.draws, now, hour, telling, seen.is_heating);
        let cycle = self.config.tank.legionella.map_or(Cycle::NotDue, |rule| {
            (self.disinfection).observe(rule, seen.bottom, seen.target.is_some(), now, wall);
            self.disinfection.cycle(rule, seen.returning_since, wall)
        });
        self.cycle_starts.take_if(|_| cycle != Cycle::Soon);
        let had_level = self.runs.is_some();
        if self.plan_ends.is_none_or(|end| end <= now) || (had_level && level.is_none()) {
            self.plan(now, level, seen, horizon, cycle);
        }
        self.check_coil(
            now,
            level.or(seen.top.map(Temperature::celsius)),
            seen.calls_plant,
        );
        let water = Water {
            top: seen.top,
            bottom: seen.bottom,
            cycle,
            cycle_has_begun: self.cycle_starts.is_some_and(|at| at <= now),
            is_boosted: seen.is_boosted,
            economy: self.economy(now, price_at(seen.prices, wall)),
            coil_fails: seen.plant_has_fault || self.coil_has_stalled,
        };
        self.water = Some(water);
        agent.believe(now, self.config.clone());
        agent.believe(now, water);
        let runs = self
            .runs
            .iter()
            .flatten()
            .flat_map(|&(from, to)| [from, to]);
        let timers = runs
            .chain(self.disinfection.completes_at)
            .chain([next_step(now, seen.clock)]);
        timers.filter(|&at| at > now).min()
    }

    /// The heat in the tank, as one temperature in °C.
    fn level(&self, seen: TankPerception<'_>) -> Option<f64> {
        Some(TOP_WEIGHT * seen.top?.celsius() + (1.0 - TOP_WEIGHT) * seen.bottom?.celsius())
    }

    /// The least level at which the top is sure to stay over its minimum.
    fn floor(&self, target: Temperature, top: Option<Temperature>) -> f64 {
        let minimum = self.config.tank.minimum.min(target);
        // Heat from below reaches a top that is too cool only once the whole tank is as warm.
        match self.config.tank.sensors.len() == 1 || top < Some(minimum) {
            true => minimum.celsius() + MIXED_MARGIN,
            false => TOP_WEIGHT * (minimum.celsius() + LAYERED_MARGIN) + (1.0 - TOP_WEIGHT) * MAINS,
        }
    }

    fn plan(
        &mut self,
        now: Time,
        level: Option<f64>,
        seen: TankPerception<'_>,
        horizon: &Horizon,
        cycle: Cycle,
    ) {
        let first_end = next_step(now, seen.clock);
        let spans = (0..MOST_STEPS).map(|it| {
            let end = first_end + STEP * it;
            (
                Time::from_start(end.since_start().saturating_sub(STEP)).max(now),
                end,
            )
        });
        let step = |(start, end): (Time, Time)| {
            let share = (end - start).div_duration_f64(STEP);
            let target = horizon.0.iter().rfind(|(from, _)| *from <= start);
            let target = target.and_then(|(_, it)| it[Direction::Heat]);
            let hour = usize::from(seen.clock.local(start).hour().unsigned_abs());
            let step = Step {
                price: price_at(seen.prices, seen.clock.wall(start))?,
                draw: self.draws.in_hour(hour) * STEP_HOURS * share,
                floor: target.map_or(f64::MIN, |it| self.floor(it, seen.top)),
                available: target.map_or(0.0, |_| share),
            };
            Some((start, step))
        };
        let spans = spans.take_while(|_| self.pricing == Pricing::Planned && level.is_some());
        let (starts, mut steps): (Vec<_>, Vec<_>) = spans.map_while(step).unzip();
        // Heat that is left when the known prices end is still worth having.
        if let Some((last, target)) = steps.last_mut().zip(seen.target) {
            last.floor += (target - self.config.tank.minimum.min(target)).kelvin();
        }
        let full = (self.config.max - FULL_UNDER_MAX).celsius();
        self.cycle_starts.take_if(|at| *at > now);
        self.runs = level.filter(|_| !steps.is_empty()).map(|level| {
            let mut shares = planner::plan(&steps, level, full, self.draws.rate);
            if let Some(rule) = self.config.tank.legionella
                && cycle == Cycle::Soon
                && self.cycle_starts.is_none()
            {
                let due = self.disinfection.due(rule, seen.clock.wall(now));
                let in_time = starts.partition_point(|it| Some(seen.clock.wall(*it)) < due);
                let hours = (rule.temperature.celsius() - level) / self.draws.rate;
                let taken = planner::take_run(&steps, &mut shares, in_time, hours);
                self.cycle_starts = taken.map(|first| starts[first]);
            }
            runs(&starts, &shares)
        });
        self.plan_ends = level.map(|_| first_end);
    }

    fn economy(&self, now: Time, price: Option<f64>) -> Economy {
        match (&self.runs, self.pricing) {
            (Some(runs), _) => match runs.iter().find(|(_, end)| now < *end) {
                Some(&(start, _)) if start <= now => Economy::Heat,
                next => Economy::Wait(next.map(|it| it.0)),
            },
            (_, Pricing::AgainstFuel(fuel)) if price.is_some_and(|it| it < fuel) => {
                Economy::HeaterIsCheaper
            }
            _ => Economy::None,
        }
    }

    /// A burner behind a plain relay cannot report that it has locked out.
    fn check_coil(&mut self, now: Time, level: Option<f64>, calls_plant: bool) {
        let Some(level) = level.filter(|_| calls_plant) else {
            return (self.coil_check, self.coil_has_stalled) = (None, false);
        };
        let (since, before) = *self.coil_check.get_or_insert((now, level));
        if level >= before + LEAST_GAIN.0 {
            self.coil_check = Some((now, level));
        } else {
            self.coil_check = Some((since, before.min(level)));
            self.coil_has_stalled |= now >= since + LEAST_GAIN.1;
        }
    }
}

fn price_at(prices: &[PriceSlot], at: Timestamp) -> Option<f64> {
    let slot = prices.get(prices.partition_point(|it| it.end <= at))?;
    (slot.start <= at).then_some(slot.price)
}

/// The next quarter-hour of the clock.
fn next_step(now: Time, clock: &Clock) -> Time {
    let step = STEP.as_millis() as i64;
    let past = clock.wall(now).as_millisecond().rem_euclid(step);
    now + Duration::from_millis((step - past).unsigned_abs())
}

/// Joins the heated part of each step to the next where they touch, and drops what is too short.
fn runs(starts: &[Time], shares: &[f64]) -> Vec<(Time, Time)> {
    let mut runs: Vec<(Time, Time)> = Vec::new();
    for (&start, share) in starts.iter().zip(shares) {
        let end = start + Duration::from_secs((STEP.as_secs_f64() * share).round() as u64);
        match runs.last_mut() {
            Some(last) if start - last.1.min(start) < SHORTEST_RUN && end > start => last.1 = end,
            _ if end - start >= SHORTEST_RUN => runs.push((start, end)),
            _ => {}
        }
    }
    runs
}
