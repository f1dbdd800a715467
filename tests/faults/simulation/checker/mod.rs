//! Watches the contacts, and everything that goes into and out of Hearth. It uses none of Hearth's
//! code, and holds it to the manual.
//!
//! A breach starts with the name of its rule. Each excuse is marked `Excuse:`.

mod armed;
mod cold;
mod durability;
mod equipment;
mod excuses;
mod fallback;
mod hearing;
mod holds;
mod latches;
mod problems;
mod protection;
mod recovery;
mod relays;
mod sensors;
mod state;
mod switching;

use self::{
    armed::Rule,
    cold::ColdSpell,
    durability::{Turn, Writes},
    excuses::Excuse,
    fallback::BlindHeat,
    holds::Holds,
    latches::Latches,
    problems::Problem,
    recovery::Proof,
    relays::{Account, Watch},
    sensors::Heard,
    state::Settings,
};
use super::{
    DAY, Ms,
    plan::{Direction, Link, Plan},
    tally::{Excuses, Tally},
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
    /// When the clock was last set, or the broker came or went.
    unsettled_at: Ms,
    /// Until when a Zigbee device's message may be its bridge's repeat.
    repeats_until: Ms,
    relays: Vec<Watch>,
    sensors: Vec<Heard>,
    circuits: Vec<History>,
    blind_heat: Vec<BlindHeat>,
    holds: Vec<Holds>,
    problems: Vec<Problem>,
    chills: Vec<ColdSpell>,
    pub excuses: Excuses<Excuse>,
    pub armed: Tally<Rule>,
    is_connected: bool,
    latches: Vec<Latches>,
    settings: Vec<Settings>,
    proofs: Vec<Proof>,
    writes: Writes,
}

impl Checker {
    pub fn new(plan: &Plan, without: &[String]) -> Self {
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
            unsettled_at: 0,
            repeats_until: 0,
            relays: plan.relays.iter().map(Watch::new).collect(),
            sensors: vec![Heard::default(); plan.sensors.len()],
            circuits: vec![history; plan.circuits.len()],
            blind_heat: vec![BlindHeat::default(); plan.rooms.len()],
            holds: vec![Holds::default(); plan.rooms.len()],
            problems: Vec::new(),
            chills: vec![ColdSpell::default(); plan.rooms.len()],
            excuses: Excuses::without(without),
            armed: Tally::default(),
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
        self.check_batteries()?;
        self.check_protection()
    }

    pub fn contact(&mut self, now: Ms, relay: usize, closed: bool) {
        self.pass_time(now);
        self.relays[relay].move_contact(now, closed);
    }

    pub fn boot(&mut self, now: Ms, is_torn: bool, is_ruined: bool) -> Checked {
        self.pass_time(now);
        (self.phase, self.booted_at) = (Phase::Running, now);
        self.sensors.fill(Heard::default());
        self.blind_heat
            .iter_mut()
            .for_each(|it| it.restart(is_torn));
        self.repeats_until = 0;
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
            let is_new = has_new_max || old.name != new.name;
            let forgets = !was_tripped || self.excuse(Excuse::NewToTheGuard, is_new);
            if old.name != new.name || old.has_learned_fallback() != new.has_learned_fallback() {
                self.blind_heat[place].begin_anew();
            }
            if old.name != new.name {
                self.chills[place] = ColdSpell::default();
                self.holds[place] = Holds::default();
                self.latches[place].ceiling = None;
                self.latches[place].limits[Direction::Cool as usize] = None;
            } else if has_new_max {
                self.chills[place].unheated_since = None;
            }
            if is_new && forgets {
                self.latches[place].limits[Direction::Heat as usize] = None;
            }
            self.settings[place].reload(old.name != new.name);
        }
        // A reload lets a relay that has tripped try again.
        self.relays.iter_mut().for_each(|it| it.backs_off_until = 0);
        self.plan = plan.clone();
    }

    fn pass_time(&mut self, now: Ms) {
        if now > self.now {
            if self.phase == Phase::Running {
                self.note_armed(now - self.now);
                self.note_fallback_heat(now - self.now);
                self.note_misses(now - self.now);
            }
            self.now = now;
            for relay in 0..self.relays.len() {
                let is_given_up =
                    self.relays[relay].pass_time(now, self.excuses.allows(Excuse::GivenUp));
                self.excuse(Excuse::GivenUp, is_given_up);
            }
            self.note_runs();
        }
    }

    /// Excuse: a breach at the contacts passes if the evidence that Hearth has shows no breach.
    /// Then a relay has disobeyed, and no report of that has reached Hearth.
    fn by_both_accounts(&self, rule: impl Fn(Account) -> Checked) -> Checked {
        rule(Account::Contact).or_else(|breach| {
            rule(Account::Evidence)?;
            self.excuse(Excuse::HiddenFault, true)
                .then_some(())
                .ok_or(breach)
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
