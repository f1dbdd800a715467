//! Houses with radiator valves and a modulating boiler. These devices regulate by themselves, so
//! their world moves in fixed steps. A life is one storm and one calm.

mod boiler;
mod checker;
mod faults;
mod host;
mod network;
mod owner;
mod plan;
mod sensors;
mod valve;

use std::collections::BTreeMap;

pub use self::faults::Fault;
use self::{
    boiler::Boiler,
    checker::Checker,
    faults::Storm,
    host::Host,
    network::Network,
    plan::{Plan, Source},
    valve::Valve,
};
use super::{
    DAY, HOUR, Ms, SECOND,
    campaign::{Life, Setup},
    checker::Checked,
    coverage::Coverage,
    feeds,
    rng::Rng,
    trace::{Note, Trace},
};

const STEP: Ms = 10 * SECOND;
const STORM: Ms = 2 * DAY;
const CALM: Ms = 12 * HOUR;
/// In °C: what a plant that is not Hearth's supplies, and where people open the doors.
const STEADY_FLOW: f64 = 60.0;
const HOTTEST_ROOM: f64 = 30.0;

struct Room {
    air: f64,
    has_open_window: bool,
    /// What its sensor and its limit's sensor last sent, and when.
    said: (f64, bool, Ms),
}

pub struct World {
    now: Ms,
    plan: Plan,
    trace: Trace,
    coverage: Coverage,
    rng: Rng,
    storm: Storm,
    /// When each fault in force ends, by its valve, its room or 0.
    faults: BTreeMap<(Fault, usize), Ms>,
    outdoors: f64,
    rooms: Vec<Room>,
    valves: Vec<Valve>,
    boiler: Boiler,
    network: Network,
    host: Host,
    checker: Checker,
}

impl Life for World {
    fn new(seed: u64, setup: Setup<'_>) -> Self {
        let mut rng = Rng::new(seed);
        let plan = Plan::draw(&mut rng);
        let room = |_| Room {
            air: rng.within(12..=22) as f64,
            has_open_window: false,
            said: (0.0, false, 0),
        };
        let rooms = Vec::from_iter(plan.rooms.iter().map(room));
        let valve = |it: &plan::Valve| Valve::new(it.model, rooms[it.room].air);
        Self {
            now: 0,
            trace: Trace::keeping(setup.events),
            coverage: Coverage::of_one_house::<Fault>(),
            storm: Storm::draw(&mut rng),
            faults: BTreeMap::new(),
            outdoors: rng.within(0..=14) as f64,
            valves: plan.valves.iter().map(valve).collect(),
            rooms,
            boiler: Boiler::new(plan.source),
            network: Network::default(),
            host: Host::default(),
            checker: Checker::new(&plan, setup.without),
            plan,
            rng,
        }
    }

    fn live(&mut self) -> Checked {
        self.boot()?;
        self.announce_devices()?;
        while self.now < STORM + CALM {
            self.run_gateway_until(self.now + STEP)?;
            self.end_faults()?;
            self.keep_connected()?;
            if self.now < STORM {
                self.strike()?;
                self.act_as_owner()?;
            } else if self.now == STORM + HOUR {
                self.tidy()?;
            }
            self.warm_rooms();
            self.run_devices()?;
            self.look()?;
        }
        self.check_recovery()?;
        self.exit()
    }

    fn end(self) -> (Coverage, String) {
        let story = format!("{}\n{}", self.plan, self.trace);
        let coverage = Coverage {
            lived: self.now,
            fingerprint: self.trace.fingerprint(),
            armed: self.checker.armed.by_name(),
            excuses: self.checker.excuses.uses.by_name(),
            ..self.coverage
        };
        (coverage, story)
    }
}

impl World {
    /// A radiator at 50 K over the air holds its room 45 K over the outdoors.
    fn warm_rooms(&mut self) {
        let supply = match self.plan.source {
            Source::Steady => STEADY_FLOW,
            _ => self.boiler.flow,
        };
        for (index, room) in self.rooms.iter_mut().enumerate() {
            let own = self.plan.valves_of(index);
            let count = own.len() as f64;
            let outputs = own.map(|it| self.valves[it].warm(supply, room.air));
            let lift = 45.0 * outputs.sum::<f64>() / count;
            let loss = (room.air - self.outdoors) * if room.has_open_window { 3.0 } else { 1.0 };
            room.air = HOTTEST_ROOM.min(room.air + (lift - loss) * share_of(12 * HOUR));
        }
    }

    fn run_devices(&mut self) -> Checked {
        for room in 0..self.rooms.len() {
            self.measure(room)?;
        }
        for valve in 0..self.valves.len() {
            self.run_valve(valve)?;
        }
        if self.plan.has_feeds && self.now % feeds::SENT_EVERY == STEP {
            self.publish("prices".into(), feeds::prices(self.now), true)?;
            self.publish(
                "forecast".into(),
                feeds::forecast(self.now, self.outdoors as i64),
                true,
            )?;
        }
        self.run_boiler()
    }

    fn say(&mut self, text: impl Into<String>) {
        self.trace.note(self.now, Note::Text(text.into()));
    }
}

/// How much of `span` one step is.
fn share_of(span: Ms) -> f64 {
    STEP as f64 / span as f64
}
