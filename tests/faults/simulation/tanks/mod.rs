//! Houses with a tank. The water is that of `hearth simulate`. A life is one storm and one calm.

mod checker;
mod host;
mod plan;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use hearth::gateway::{Event, Gateway};
use hearth_config::{Delta, Id, Temperature};
use hearth_drivers::{
    Reading,
    physics::{Building, Start, Weather},
};

use self::{Fault::*, checker::Checker};
use super::{
    DAY, HOUR, MINUTE, Ms,
    campaign::{Life, Setup},
    checker::Checked,
    coverage::Coverage,
    feeds,
    rng::Rng,
    tally::Kind,
    trace::{Note, Trace},
};

const STEP: Ms = 2 * MINUTE;
const TIMEOUT: Ms = 7 * MINUTE;
const STORM: Ms = 5 * DAY;
const CALM: Ms = 2 * DAY + 12 * HOUR;
const COMMANDS: [&str; 7] = [
    r#"{"mode": "off", "for": "5h"}"#,
    r#"{"target": 45}"#,
    r#"{"target": 60}"#,
    r#"{"target": 62, "for": "3h"}"#,
    r#"{"target": 99}"#,
    r#"{"shift": -4, "for": "6h"}"#,
    r#"{"schedule": "resume"}"#,
];

kinds! { Fault:
    TopLost, BottomLost, TopReadsHot, HeaterDead, BurnerDead, CoilStuckShut, NoPrices, JunkPrices,
    MeterLost, CarCharges, PowerCut, Restart,
}

pub struct World {
    now: Ms,
    file: String,
    trace: Trace,
    coverage: Coverage,
    rng: Rng,
    /// When each fault in force ends.
    faults: BTreeMap<Fault, Ms>,
    building: Building,
    relays_on: BTreeSet<Id>,
    /// With the moment of its start.
    gateway: Option<(Gateway, Ms)>,
    saved: Option<Vec<u8>>,
    checker: Checker,
}

impl Life for World {
    fn new(seed: u64, setup: Setup<'_>) -> Self {
        let mut rng = Rng::new(seed);
        let max_target = rng.within(62..=75);
        let file = plan::draw(&mut rng, max_target);
        let weather = Weather::sunless(Temperature::whole_celsius(rng.pick(&[-5, 5, 15])));
        let start = Start {
            temperature: Temperature::whole_celsius(18),
            free_heat: Delta::ZERO,
        };
        let mut checker = Checker::default();
        checker.max_target = max_target as f64;
        checker.has_metered_heater = file.contains("meter =") && file.contains("immersion");
        Self {
            now: 0,
            building: Building::with_devices(&host::load(&file), weather, |_| start),
            file,
            trace: Trace::keeping(setup.events),
            coverage: Coverage::of_one_house::<Fault>(),
            rng,
            faults: BTreeMap::new(),
            relays_on: BTreeSet::new(),
            gateway: None,
            saved: None,
            checker,
        }
    }

    fn live(&mut self) -> Checked {
        while self.now < STORM + CALM {
            let now = self.now;
            self.faults.retain(|_, end| *end > now && now < STORM);
            if now < STORM {
                self.strike()?;
            }
            if self.gateway.is_none() && !self.has(PowerCut) {
                self.boot()?;
            }
            self.report()?;
            self.run_until(now + STEP)?;
        }
        let top = self.building.sensed("top").unwrap_or_default();
        self.checker.check_recovery(self.now, top)
    }

    fn end(self) -> (Coverage, String) {
        let coverage = Coverage {
            lived: self.now,
            fingerprint: self.trace.fingerprint(),
            armed: self.checker.armed.by_name(),
            ..self.coverage
        };
        (coverage, format!("{}\n{}", self.file, self.trace))
    }
}

impl World {
    fn say(&mut self, text: String) {
        self.trace.note(self.now, Note::Text(text));
    }

    fn has(&self, fault: Fault) -> bool {
        self.faults.contains_key(&fault)
    }

    fn is_on(&self, relay: &str) -> bool {
        self.relays_on.contains(relay)
    }

    /// About five faults a day, and as many commands.
    fn strike(&mut self) -> Checked {
        match self.rng.below(150) {
            0 => {
                let fault = self.rng.pick(Fault::ALL);
                let length = match fault {
                    PowerCut | TopReadsHot => self.rng.span(6 * HOUR),
                    _ => self.rng.span(16 * DAY),
                };
                self.say(format!("{fault:?} for {} min", length / MINUTE));
                self.coverage.count(fault);
                self.faults.insert(fault, self.now + length);
                if fault == Restart {
                    self.call(Gateway::stop)?;
                }
                if matches!(fault, Restart | PowerCut) {
                    self.halt();
                }
                Ok(())
            }
            1 => {
                self.coverage.commands += 1;
                let command = self.rng.pick(&COMMANDS);
                self.send("hearth/tanks/water/set", command.into())
            }
            _ => Ok(()),
        }
    }

    fn report(&mut self) -> Checked {
        for (sensor, fault) in [
            ("top", Some(TopLost)),
            ("bottom", Some(BottomLost)),
            ("hall", None),
        ] {
            let is_heard = self.gateway.is_some() && !fault.is_some_and(|it| self.has(it));
            let Some(celsius) = self.building.sensed(sensor).filter(|_| is_heard) else {
                continue;
            };
            let error = 8.0 * f64::from(sensor == "top" && self.has(TopReadsHot));
            let celsius = ((celsius + error) * 16.0).round() / 16.0;
            match sensor {
                "top" => self.checker.note_top(self.now, celsius),
                "bottom" => self.checker.note_bottom(self.now, celsius),
                _ => {}
            }
            let reading = Reading {
                temperature: Temperature::from_celsius(celsius).ok_or("the water is no number")?,
                humidity: None,
            };
            let sensor = sensor.parse().map_err(|_| "no id")?;
            self.tell(Event::Reading { sensor, reading })?;
        }
        let is_over_limit = self.has(CarCharges) && !self.has(MeterLost) && self.gateway.is_some();
        self.checker.note_meter(self.now, is_over_limit);
        if !self.has(MeterLost) {
            let (heater, car) = (self.is_on("immersion"), self.has(CarCharges));
            let watts = 400 + 3000 * u32::from(heater) + 7000 * u32::from(car);
            self.send("meter", watts.to_string())?;
        }
        if self.now % (12 * HOUR) == 0 && !self.has(NoPrices) {
            let payload = if self.has(JunkPrices) {
                feeds::JUNK.into()
            } else {
                feeds::prices(self.now)
            };
            self.send("prices", payload)?;
        }
        Ok(())
    }

    fn run_until(&mut self, end: Ms) -> Checked {
        loop {
            if self.gateway.is_some() {
                let is_charged =
                    self.is_on("immersion") || self.is_on("coil") && self.is_on("burner");
                self.checker
                    .look(self.now, is_charged, self.is_on("immersion"))?;
            }
            let due = self.deadline().filter(|at| *at <= end);
            let until = due.unwrap_or(end).max(self.now);
            let dead = [
                ("immersion", HeaterDead),
                ("burner", BurnerDead),
                ("coil", CoilStuckShut),
            ];
            let dead = dead.map(|(relay, fault)| self.has(fault).then_some(relay));
            let works = |it: &Id| self.relays_on.contains(it) && !dead.contains(&Some(it.as_str()));
            let time = Duration::from_millis((until - self.now) as u64);
            self.building.advance(time, works);
            if self.gateway.is_some() {
                self.checker.note_armed(self.now, until - self.now);
            }
            self.now = until;
            match due {
                Some(_) => self.call(Gateway::advance)?,
                None => return Ok(()),
            }
        }
    }
}
