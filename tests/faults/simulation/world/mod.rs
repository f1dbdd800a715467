//! Everything around the gateway, as one queue of things that fall due.
//!
//! A life is a few rounds of a storm, in which faults strike, and a calm, in which none does.

mod bridge;
mod broker;
mod disk;
mod faults;
mod feeds;
mod host;
mod owner;
mod relays;
mod rooms;
mod sensors;

use std::{cmp::Reverse, collections::BinaryHeap};

pub use self::faults::Fault;
use self::{
    bridge::Bridge, broker::Broker, disk::Disk, faults::Storm, feeds::Feeds, host::Host,
    relays::Relay, rooms::Building, sensors::Sensor,
};
use super::{
    DAY, HOUR, Ms,
    campaign::{Life, Setup},
    checker::{Checked, Checker},
    coverage::Coverage,
    message::{Device, Message},
    plan::Plan,
    rng::Rng,
    trace::{Note, Trace},
};

const CALM: Ms = 36 * HOUR;
/// The end of a calm, in which each room must be at its target.
const PROOF: Ms = 12 * HOUR;
/// More than this in one millisecond is a loop.
const MOST_EVENTS_AT_ONCE: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Storm,
    Calm,
    Tidy,
    Proof,
    Checked,
    Weather,
    Feeds,
    Meter,
    Owner,
    Strike,
    End(Fault, usize),
    Measure(usize),
    Answer(usize),
    Trip(usize),
    Obey {
        relay: usize,
        on: bool,
        lease: Option<Ms>,
    },
    LeaseEnd(usize),
    Health(usize),
    Will(Device),
    Deliver {
        message: Message,
        retained: bool,
        session: u32,
    },
    Disconnect {
        session: u32,
    },
    Connect,
    Written {
        boot: u32,
    },
    SetClock,
    PowerCut,
    Boot,
}

pub struct World {
    pub now: Ms,
    pub plan: Plan,
    pub trace: Trace,
    pub coverage: Coverage,
    rng: Rng,
    /// By time, and then in the order of asking.
    queue: BinaryHeap<Reverse<(Ms, u64, Due)>>,
    queued: u64,
    rounds_left: u32,
    storm: Storm,
    building: Building,
    relays: Vec<Relay>,
    sensors: Vec<Sensor>,
    broker: Broker,
    bridge: Bridge,
    feeds: Feeds,
    disk: Disk,
    host: Host,
    pub checker: Checker,
}

impl Life for World {
    fn new(seed: u64, setup: Setup<'_>) -> Self {
        let mut rng = Rng::new(seed);
        let plan = Plan::draw(&mut rng);
        Self {
            now: 0,
            trace: Trace::keeping(setup.events),
            coverage: Coverage::of_one_house::<Fault>(),
            queue: BinaryHeap::new(),
            queued: 0,
            // One life in 200 lasts about a year, so that a slow leak shows.
            rounds_left: if seed % 200 == 199 {
                64
            } else {
                rng.pick(&[1, 2, 3])
            },
            storm: Storm::default(),
            building: Building::draw(&plan, &mut rng),
            relays: vec![Relay::default(); plan.relays.len()],
            sensors: vec![Sensor::default(); plan.sensors.len()],
            broker: Broker::default(),
            bridge: Bridge::default(),
            feeds: Feeds::default(),
            disk: Disk::default(),
            host: Host::default(),
            checker: Checker::new(&plan, setup.without),
            plan,
            rng,
        }
    }

    fn live(&mut self) -> Checked {
        for due in [Due::Storm, Due::Weather, Due::Feeds, Due::Meter, Due::Boot] {
            self.after(0, due);
        }
        (0..self.sensors.len()).for_each(|sensor| self.after(0, Due::Measure(sensor)));
        let mut at_once = 0;
        while self.rounds_left > 0 {
            let next = self.queue.peek().map_or(Ms::MAX, |Reverse((at, ..))| *at);
            let deadline = self.host.deadline().filter(|at| *at <= next);
            let now = deadline.unwrap_or(next).max(self.now);
            at_once += 1;
            if now > self.now {
                // Checks just before the event, which could otherwise hide something that is
                // overdue.
                self.checker.look(now - 1)?;
                (self.now, at_once) = (now, 0);
            } else if at_once > MOST_EVENTS_AT_ONCE {
                return Err("progress: time stands still".into());
            }
            if deadline.is_some() {
                self.wake()?;
            } else if let Some(Reverse((.., due))) = self.queue.pop() {
                self.happen(due)?;
            }
        }
        Ok(())
    }

    fn end(self) -> (Coverage, String) {
        let story = format!("{}\n{}", self.plan, self.trace);
        let coverage = Coverage {
            lived: self.now,
            fingerprint: self.trace.fingerprint(),
            excuses: self.checker.excuses.uses.by_name(),
            armed: self.checker.armed.by_name(),
            ..self.coverage
        };
        (coverage, story)
    }
}

impl World {
    fn happen(&mut self, due: Due) -> Checked {
        match due {
            Due::Storm => {
                let length = self.rng.within(DAY..=7 * DAY);
                self.begin_storm(length);
                self.after(0, Due::Owner);
                // The last fault has ended by then, and a slow boot is over.
                self.after(length + HOUR, Due::Calm);
            }
            Due::Calm => {
                self.say("the faults have stopped");
                self.after(0, Due::Tidy);
                self.after(CALM - PROOF, Due::Proof);
                self.after(CALM, Due::Checked);
            }
            Due::Tidy => self.tidy(),
            Due::Proof => self.checker.begin_proof(),
            Due::Checked => {
                self.checker.end_proof(self.host.debug_bytes())?;
                self.rounds_left -= 1;
                self.after(0, Due::Storm);
            }
            Due::Weather => self.change_weather(),
            Due::Feeds => self.send_feeds(),
            Due::Meter => self.read_meter(),
            Due::Owner => self.act_as_owner(),
            Due::Strike => return self.strike(),
            Due::End(fault, target) => self.end(fault, target),
            Due::Measure(sensor) => return self.measure(sensor),
            Due::Answer(sensor) => return self.send_reading(sensor),
            Due::Trip(relay) => self.trip(relay),
            Due::Obey { relay, on, lease } => self.obey(relay, on, lease),
            Due::LeaseEnd(relay) => self.end_lease(relay),
            Due::Health(relay) => return self.report_health(relay),
            Due::Will(device) => self.publish_will(device),
            Due::Deliver {
                message,
                retained,
                session,
            } => return self.deliver(message, retained, session),
            Due::Disconnect { session } => return self.disconnect(session),
            Due::Connect => return self.connect(),
            Due::Written { boot } => return self.finish_write(boot),
            Due::SetClock => return self.step_clock(0),
            Due::PowerCut => self.cut_power(),
            Due::Boot => return self.boot(),
        }
        Ok(())
    }

    fn after(&mut self, delay: Ms, due: Due) {
        self.queued += 1;
        self.queue
            .push(Reverse((self.now + delay, self.queued, due)));
    }

    fn note(&mut self, note: Note) {
        self.trace.note(self.now, note);
    }

    fn say(&mut self, text: impl Into<String>) {
        self.note(Note::Text(text.into()));
    }
}
