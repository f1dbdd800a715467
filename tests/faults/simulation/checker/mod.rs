//! Watches the contacts, and everything that goes into and out of Hearth. It uses none of Hearth's
//! code, and holds it to the manual.
//!
//! A breach starts with the name of its rule. Each excuse is marked `Excuse:`.

mod equipment;
mod protection;
mod recovery;
mod relays;
mod sensors;
mod state;
mod switching;

use self::{
    protection::Exposure,
    recovery::Proof,
    relays::{Account, Watch},
    sensors::Heard,
    state::{Settings, Writes},
};
use super::{
    DAY, Ms,
    message::{Device, Message},
    plan::{Link, Plan},
};

/// An error names the rule that was broken, and says how.
pub type Verdict = Result<(), String>;

/// What a run failed to leave on the disk for the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct Legacy {
    pub lacks_last_write: bool,
    pub lacks_whole_run: bool,
    pub is_torn: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    Down,
    Running,
    Exiting,
}

#[derive(Debug, Clone)]
struct History {
    /// When each way was last at work, by each account.
    ran: [[Ms; 2]; 2],
    /// How Hearth has set the reversing valve for the compressor's present or next run.
    is_reversed: bool,
    /// When a reload last gave its relays new jobs.
    rewired_at: Ms,
}

pub struct Checker {
    plan: Plan,
    now: Ms,
    phase: Phase,
    booted_at: Ms,
    reloaded_at: Ms,
    clock_is_right: bool,
    relays: Vec<Watch>,
    sensors: Vec<Heard>,
    circuits: Vec<History>,
    exposures: Vec<Exposure>,
    settings: Vec<Settings>,
    proofs: Vec<Proof>,
    writes: Writes,
}

impl Checker {
    pub fn new(plan: &Plan) -> Self {
        let history = History {
            ran: [[-DAY; 2]; 2],
            is_reversed: false,
            rewired_at: -DAY,
        };
        Self {
            plan: plan.clone(),
            now: 0,
            phase: Phase::Down,
            booted_at: 0,
            reloaded_at: -DAY,
            clock_is_right: true,
            relays: plan.relays.iter().map(Watch::new).collect(),
            sensors: vec![Heard::default(); plan.sensors.len()],
            circuits: vec![history; plan.circuits.len()],
            exposures: vec![Exposure::default(); plan.rooms.len()],
            settings: vec![Settings::default(); plan.rooms.len()],
            proofs: vec![Proof::default(); plan.rooms.len()],
            writes: Writes::default(),
        }
    }

    /// Checks all that must hold whenever Hearth has had its say.
    pub fn look(&mut self, now: Ms) -> Verdict {
        self.pass_time(now);
        if self.phase != Phase::Running {
            return Ok(());
        }
        self.check_equipment()?;
        self.check_upkeep()?;
        self.check_protection()
    }

    pub fn contact(&mut self, now: Ms, relay: usize, closed: bool) {
        self.pass_time(now);
        self.relays[relay].move_contact(now, closed);
    }

    pub fn hear(&mut self, now: Ms, message: Message, retained: bool) {
        self.pass_time(now);
        match message {
            Message::Reading {
                sensor,
                value,
                taken,
            } => {
                let about = &self.plan.sensors[sensor];
                self.sensors[sensor].read(
                    now,
                    about,
                    (value, taken),
                    retained,
                    self.clock_is_right,
                );
            }
            Message::Online(Device::Sensor(sensor), false) => self.sensors[sensor].go_offline(now),
            Message::Online(Device::Relay(relay), online) => {
                self.relays[relay].set_online(now, online)
            }
            Message::State { relay, on } => self.relays[relay].report(now, on, retained),
            Message::Command { room, wish } if !retained => self.settings[room].ask(wish),
            _ => {}
        }
    }

    pub fn hear_health(&mut self, now: Ms, relay: usize, working: bool) {
        self.pass_time(now);
        self.relays[relay].set_online(now, working);
    }

    pub fn set_connected(&mut self, now: Ms, connected: bool) {
        self.pass_time(now);
        self.relays
            .iter_mut()
            .for_each(|it| it.set_broker(now, connected));
    }

    pub fn set_clock(&mut self, is_right: bool) {
        self.clock_is_right = is_right;
    }

    pub fn boot(&mut self, now: Ms, legacy: Legacy, is_ruined: bool) -> Verdict {
        self.pass_time(now);
        (self.phase, self.booted_at) = (Phase::Running, now);
        self.sensors.fill(Heard::default());
        self.exposures.fill(Exposure::default());
        // Excuse: what never reached the disk cannot be known after a restart.
        if legacy.lacks_last_write && !legacy.is_torn {
            self.circuits
                .iter_mut()
                .for_each(|it| it.ran[Account::Evidence as usize] = [-DAY; 2]);
            self.relays.iter_mut().for_each(Watch::presume_off);
        }
        if legacy.lacks_whole_run {
            self.relays.iter_mut().for_each(Watch::forget);
        }
        self.check_restored(legacy, is_ruined)
    }

    pub fn begin_exit(&mut self) {
        self.phase = Phase::Exiting;
    }

    pub fn end_exit(&self) -> Verdict {
        match self.relays.iter().position(Watch::is_driven) {
            Some(relay) => Err(format!("exit: {} is left on", self.name(relay))),
            None => Ok(()),
        }
    }

    pub fn halt(&mut self, now: Ms) {
        self.pass_time(now);
        self.phase = Phase::Down;
        self.relays.iter_mut().for_each(|it| it.halt(now));
    }

    pub fn reload(&mut self, now: Ms, plan: &Plan) {
        self.pass_time(now);
        for (place, (old, new)) in self.plan.rooms.iter().zip(&plan.rooms).enumerate() {
            let plants = [&self.plan, plan].map(|it| &it.circuits[new.circuit].plant);
            if old.name != new.name || plants[0] != plants[1] {
                self.circuits[new.circuit].rewired_at = now;
            }
            if old.name != new.name || old.limit.map(|it| it.max) != new.limit.map(|it| it.max) {
                self.exposures[place] = Exposure::default();
            }
            self.settings[place].reload(old.name != new.name);
        }
        (self.plan, self.reloaded_at) = (plan.clone(), now);
    }

    fn pass_time(&mut self, now: Ms) {
        if now > self.now {
            self.now = now;
            self.relays.iter_mut().for_each(|it| it.pass_time(now));
            self.note_runs();
        }
    }

    /// Excuse: a breach at the contacts passes if there is none by the evidence. Then a relay has
    /// disobeyed, and no word of it has reached Hearth.
    fn by_both_accounts(&self, rule: impl Fn(Account) -> Verdict) -> Verdict {
        rule(Account::Contact).or_else(|_| rule(Account::Evidence))
    }

    fn name(&self, relay: usize) -> &str {
        &self.plan.relays[relay].name
    }

    fn is_wired(&self, relay: usize) -> bool {
        self.plan.relays[relay].link == Link::Wired
    }

    fn relays_of(&self, circuit: usize) -> impl Iterator<Item = (usize, &Watch)> {
        let relays = self.relays.iter().enumerate();
        relays.filter(move |(relay, _)| self.plan.relays[*relay].circuit == circuit)
    }
}
