//! Watches the contacts, and everything that goes into and out of Hearth. It uses none of Hearth's
//! code, and holds it to the manual.
//!
//! A breach starts with the name of its rule. Each excuse is marked `Excuse:`.

mod cold;
mod durability;
mod equipment;
mod excuses;
mod fallback;
mod latches;
mod protection;
mod recovery;
mod relays;
mod sensors;
mod state;
mod switching;

use self::{
    cold::ColdSpell,
    durability::{Turn, Writes},
    excuses::{Excuse, Excuses},
    latches::Latches,
    protection::Exposure,
    recovery::Proof,
    relays::{Account, Watch},
    sensors::Heard,
    state::Settings,
};
use super::{
    DAY, Ms,
    message::{Device, Message},
    plan::{Direction, Link, Plan},
};

/// An error names the rule that was broken, and says how.
pub type Checked = Result<(), String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    Down,
    Running,
    Exiting,
}

#[derive(Debug, Clone)]
struct History {
    /// When each direction was last at work, by each account.
    ran: [[Ms; 2]; 2],
    /// How Hearth has set the reversing valve for the compressor's present or next run.
    is_reversed: bool,
    /// When a reload last gave its relays new jobs.
    rewired_at: Ms,
    /// When a reload last lengthened its `valve_time`.
    slowed_at: Ms,
    turn: Turn,
}

pub struct Checker {
    plan: Plan,
    now: Ms,
    phase: Phase,
    booted_at: Ms,
    locked_out_since: Option<Ms>,
    clock_is_right: bool,
    relays: Vec<Watch>,
    sensors: Vec<Heard>,
    circuits: Vec<History>,
    exposures: Vec<Exposure>,
    chills: Vec<ColdSpell>,
    excuses: Excuses,
    is_connected: bool,
    latches: Vec<Latches>,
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
            slowed_at: -DAY,
            turn: Turn::default(),
        };
        Self {
            plan: plan.clone(),
            now: 0,
            phase: Phase::Down,
            booted_at: 0,
            locked_out_since: None,
            clock_is_right: true,
            relays: plan.relays.iter().map(Watch::new).collect(),
            sensors: vec![Heard::default(); plan.sensors.len()],
            circuits: vec![history; plan.circuits.len()],
            exposures: vec![Exposure::default(); plan.rooms.len()],
            chills: vec![ColdSpell::default(); plan.rooms.len()],
            excuses: Excuses::default(),
            is_connected: false,
            latches: vec![Latches::default(); plan.rooms.len()],
            settings: vec![Settings::default(); plan.rooms.len()],
            proofs: vec![Proof::default(); plan.rooms.len()],
            writes: Writes::default(),
        }
    }

    /// Checks all that must hold whenever Hearth has finished with an event.
    pub fn look(&mut self, now: Ms) -> Checked {
        self.pass_time(now);
        if self.phase != Phase::Running {
            return Ok(());
        }
        self.check_equipment()?;
        self.check_upkeep()?;
        self.note_latches();
        self.check_lockouts()?;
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
            Message::Online(Device::Sensor(sensor), true) => self.sensors[sensor].come_online(now),
            Message::Junk { sensor } => self.sensors[sensor].fail(now, retained),
            Message::Online(Device::Relay(relay), online) => {
                self.relays[relay].set_online(now, online)
            }
            Message::State { relay, on } => self.relays[relay].report(now, on, retained),
            Message::Command { room, command } if !retained => self.settings[room].ask(command),
            _ => {}
        }
    }

    pub fn hear_health(&mut self, now: Ms, relay: usize, working: bool) {
        self.pass_time(now);
        self.relays[relay].set_online(now, working);
    }

    pub fn set_connected(&mut self, now: Ms, connected: bool) {
        self.pass_time(now);
        self.is_connected = connected;
        self.relays
            .iter_mut()
            .for_each(|it| it.set_broker(now, connected));
        if connected {
            self.sensors.iter_mut().for_each(|it| it.connect(now));
        }
    }

    pub fn set_clock(&mut self, is_right: bool) {
        self.clock_is_right = is_right;
    }

    pub fn boot(&mut self, now: Ms, is_torn: bool, is_ruined: bool) -> Checked {
        self.pass_time(now);
        (self.phase, self.booted_at) = (Phase::Running, now);
        self.sensors.fill(Heard::default());
        self.exposures.fill(Exposure::default());
        self.chills.fill(ColdSpell::default());
        self.is_connected = false;
        self.locked_out_since = None;
        // Every reversing valve is commanded off, even under a compressor that is welded.
        (self.circuits.iter_mut()).for_each(|it| it.is_reversed = false);
        self.note_lost_writes(is_torn);
        self.check_restored(is_torn, is_ruined)
    }

    pub fn begin_exit(&mut self) {
        self.phase = Phase::Exiting;
    }

    pub fn end_exit(&self) -> Checked {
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
                // New equipment starts from the weather as it is, with no dead band.
                self.locked_out_since = None;
            }
            if plan.circuits[new.circuit].valve_time > self.plan.circuits[new.circuit].valve_time {
                self.circuits[new.circuit].slowed_at = now;
            }
            // Excuse: a new name is a new room, and a new `max` a new limit.
            let has_new_max = old.limit.map(|it| it.max) != new.limit.map(|it| it.max);
            let was_tripped = self.latches[place].limits[Direction::Heat as usize].is_some();
            self.excuse(
                Excuse::NewToTheGuard,
                was_tripped && (has_new_max || old.name != new.name),
            );
            if old.name != new.name {
                self.chills[place] = ColdSpell::default();
                self.exposures[place] = Exposure::default();
                self.latches[place] = Latches::default();
            } else if has_new_max {
                self.chills[place].unheated_since = None;
                self.latches[place].limits[Direction::Heat as usize] = None;
            }
            self.settings[place].reload(old.name != new.name);
        }
        self.plan = plan.clone();
    }

    fn pass_time(&mut self, now: Ms) {
        if now > self.now {
            if self.phase == Phase::Running {
                self.note_fallback_heat(now - self.now);
                self.note_misses(now - self.now);
            }
            self.now = now;
            for relay in 0..self.relays.len() {
                let is_given_up = self.relays[relay].pass_time(now);
                self.excuse(Excuse::GivenUp, is_given_up);
            }
            self.note_runs();
        }
    }

    /// Excuse: a breach at the contacts passes if the evidence that Hearth has shows no breach.
    /// Then a relay has disobeyed, and no report of that has reached Hearth.
    fn by_both_accounts(&self, rule: impl Fn(Account) -> Checked) -> Checked {
        rule(Account::Contact).or_else(|_| {
            let verdict = rule(Account::Evidence);
            self.excuse(Excuse::HiddenFault, verdict.is_ok());
            verdict
        })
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
