//! One run: the gateway switches relays and steers devices, the building answers, and its
//! thermometers and devices report.

use std::{collections::BTreeSet, time::Duration};

use bdi::Time;
use hearth_config::{Config, Control, Delta, Id};
use hearth_drivers::physics::{Building, Start};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::{
    cost::{Bill, PriceFile},
    devices::{Thermometer, is_plain, rewire, thermometers},
    score::{Firing, RoomScore, Usage, Wear},
    weather::{DAY, Period},
};
use crate::gateway::{Action, Event, Gateway, Restored};

const LONGEST_STEP: Duration = Duration::from_secs(10);
/// An unscored day comes first, in the first day's weather, so that the walls settle.
const LEAD_IN: Duration = DAY;
/// When a feed gives tomorrow's prices, after midnight.
const PRICES_COME: Duration = Duration::from_hours(14);
/// How far above the outdoors people and machines hold a room.
const FREE_HEAT: Delta = Delta::millikelvin(2000);

pub struct Results {
    pub rooms: IndexMap<Id, RoomScore>,
    pub relays: IndexMap<Id, Usage>,
    pub thermostats: IndexMap<Id, Wear>,
    pub boilers: IndexMap<Id, Firing>,
    pub bill: Bill,
}

/// What sets a trial apart from the house as written.
#[derive(Clone, Copy)]
pub enum Variant {
    Control(Control),
    AsWritten,
    /// Energy has its cost, but no agent knows the prices.
    IgnoringPrices,
}

pub struct Trial<'a> {
    period: &'a Period,
    prices: Option<&'a PriceFile>,
    /// The wall clock as the lead-in begins.
    clock: Timestamp,
    gateway: Gateway,
    building: Building,
    thermometers: Vec<Thermometer>,
    relays_on: BTreeSet<Id>,
    /// What stands before a room's id in the topic of its state.
    rooms_topic: String,
    now: Duration,
    results: Results,
}

impl<'a> Trial<'a> {
    pub fn start(
        house: &Config,
        variant: Variant,
        period: &'a Period,
        prices: Option<&'a PriceFile>,
    ) -> anyhow::Result<Self> {
        let midnight = period.start.to_zoned(house.timezone.clone())?.timestamp();
        let clock = midnight.checked_sub(LEAD_IN)?;
        let control = match variant {
            Variant::Control(control) => Some(control),
            Variant::AsWritten | Variant::IgnoringPrices => None,
        };
        let mut gateway = Gateway::start(rewire(house, control), Restored::Fresh, clock);
        if matches!(variant, Variant::IgnoringPrices) {
            gateway.hide_prices();
        }
        let rooms = house.rooms_without_tanks();
        let relays = house.relays.keys().filter(|id| is_plain(house, id));
        let thermostats = house.thermostats.iter().filter(|(_, it)| it.room.is_some());
        let boilers = house.boilers.keys();
        Ok(Self {
            period,
            prices,
            clock,
            gateway,
            building: Building::with_devices(house, period.at(Duration::ZERO), |room| Start {
                temperature: house.rooms[room].target,
                free_heat: FREE_HEAT,
            }),
            thermometers: thermometers(house),
            relays_on: BTreeSet::new(),
            rooms_topic: format!("{}/rooms/", house.broker.base_topic),
            now: Duration::ZERO,
            results: Results {
                rooms: rooms
                    .map(|(id, room)| (id.clone(), RoomScore::new(room, period.length())))
                    .collect(),
                relays: relays.map(|id| (id.clone(), Usage::default())).collect(),
                thermostats: thermostats
                    .map(|(id, _)| (id.clone(), Wear::default()))
                    .collect(),
                boilers: boilers.map(|id| (id.clone(), Firing::default())).collect(),
                bill: Bill::default(),
            },
        })
    }

    /// `progress` is called with the number of days done.
    pub fn run(mut self, mut progress: impl FnMut(u16)) -> anyhow::Result<Results> {
        self.gateway.handle(Time::ZERO, Event::Connected(true));
        self.give_prices(LEAD_IN);
        let mut unscored = None;
        for day in 0..=self.period.days {
            let midnight = LEAD_IN + DAY * day.into();
            self.run_until(midnight - DAY + PRICES_COME)?;
            self.give_prices(midnight + DAY);
            self.run_until(midnight)?;
            let (kwh, cost) = self.gateway.usage(Time::from_start(self.now)).totals();
            let (kwh_before, cost_before) = *unscored.get_or_insert((kwh, cost));
            self.results.bill = Bill {
                kwh: kwh - kwh_before,
                cost: cost - cost_before,
            };
            progress(day);
        }
        Ok(self.results)
    }

    fn run_until(&mut self, end: Duration) -> anyhow::Result<()> {
        while self.now < end {
            self.decide()?;
            self.pass_time(self.next_moment().min(end));
        }
        Ok(())
    }

    fn give_prices(&mut self, until: Duration) {
        if let Some(prices) = self.prices {
            let slots = prices.between(self.clock + self.now, self.clock + until);
            self.gateway.add_prices(Time::from_start(self.now), &slots);
        }
    }

    /// Gives the gateway what is due now, and does as it says.
    fn decide(&mut self) -> anyhow::Result<()> {
        let now = Time::from_start(self.now);
        for thermometer in &mut self.thermometers {
            if let Some(reading) = thermometer.report(self.now, &self.building) {
                let sensor = thermometer.id.clone();
                self.gateway.handle(now, Event::Reading { sensor, reading });
            }
        }
        for (topic, payload) in self.building.take_reports() {
            let (payload, retained) = (payload.into(), false);
            self.gateway.handle(
                now,
                Event::Message {
                    topic,
                    payload,
                    retained,
                },
            );
        }
        loop {
            while let Some(action) = self.gateway.poll() {
                self.carry_out(action)?;
            }
            if self.gateway.deadline().is_none_or(|due| due > now) {
                return Ok(());
            }
            self.gateway.advance(now);
        }
    }

    fn carry_out(&mut self, action: Action) -> anyhow::Result<()> {
        match action {
            Action::Switch { relay, on: true } => _ = self.relays_on.insert(relay),
            Action::Switch { relay, on: false } => _ = self.relays_on.remove(&relay),
            Action::Save { revision, .. } => {
                let saved = Event::Saved { revision, ok: true };
                self.gateway.handle(Time::from_start(self.now), saved);
            }
            Action::Publish(message) if !message.retain => {
                self.building.hear(&message.topic, &message.payload);
            }
            Action::Publish(message) => {
                let room = (message.topic.strip_prefix(&self.rooms_topic))
                    .and_then(|rest| rest.strip_suffix("/state"))
                    .and_then(|room| self.results.rooms.get_mut(room));
                if let Some(room) = room {
                    let state = serde_json::from_str(&message.payload)?;
                    room.observe(state, self.gateway.house().units);
                }
            }
            // A simulation has no log and no requests to answer.
            _ => {}
        }
        Ok(())
    }

    fn next_moment(&self) -> Duration {
        let reports = self.thermometers.iter().map(Thermometer::due);
        let timer = self.gateway.deadline().map(Time::since_start);
        (reports.chain(timer).filter(|due| *due > self.now))
            .fold(self.now + LONGEST_STEP, Duration::min)
    }

    fn pass_time(&mut self, until: Duration) {
        let (step, scored_at) = (until - self.now, self.now.checked_sub(LEAD_IN));
        self.building.weather = self.period.at(scored_at.unwrap_or(self.now));
        (self.building).advance(step, |relay| self.relays_on.contains(relay));
        for (id, room) in &mut self.results.rooms {
            if let Some(air) = self.building.air(id.as_str()) {
                room.pass_time(step, air, scored_at);
            }
        }
        for (id, usage) in &mut self.results.relays {
            usage.pass_time(step, self.relays_on.contains(id), scored_at.is_some());
        }
        for (id, wear) in &mut self.results.thermostats {
            if let Some(state) = self.building.thermostat(id.as_str()) {
                wear.observe(state, scored_at.is_some());
            }
        }
        for (id, firing) in &mut self.results.boilers {
            if let Some(state) = self.building.boiler(id.as_str()) {
                firing.pass_time(step, state, scored_at.is_some());
            }
        }
        self.now = until;
    }
}
