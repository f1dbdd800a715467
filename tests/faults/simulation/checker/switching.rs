//! What must hold at the moment when a relay is commanded to move.

use super::{
    Checked, Checker, Phase,
    excuses::Excuse,
    relays::{Account, Waiver},
};
use crate::simulation::{
    Ms,
    plan::{Direction, Stage},
};

impl Checker {
    pub fn command(&mut self, now: Ms, relay: usize, on: bool) -> Checked {
        self.pass_time(now);
        let watch = &self.relays[relay];
        let is_news = watch.commanded != on;
        if on && now < watch.backs_off_until {
            return Err(format!(
                "trip: {} is closed into its overload again",
                self.name(relay)
            ));
        }
        if on && !watch.is_closed() && watch.is_reachable() {
            self.by_both_accounts(|account| self.has_rested(relay, account))?;
        }
        if is_news && on {
            self.set_direction(relay, true);
            self.by_both_accounts(|account| self.may_start(relay, account))?;
        } else if is_news && self.phase == Phase::Running && watch.is_driven() {
            self.may_stop(relay)?;
        } else if is_news
            && self.phase == Phase::Exiting
            && let Err(breach) = self.has_run_enough(relay, Waiver::None)
            && !self.excuse(Excuse::StartOrExit, true)
        {
            return Err(breach);
        }
        if is_news && self.phase == Phase::Running {
            self.by_both_accounts(|account| self.may_reverse(relay, account))?;
        }
        self.relays[relay].command(now, on, &self.plan.relays[relay]);
        self.set_direction(relay, false);
        Ok(())
    }

    pub(super) fn direction_of(&self, circuit: usize, stage: &Stage) -> Direction {
        self.plan.circuits[circuit].direction_of(stage, self.circuits[circuit].is_reversed)
    }

    /// A compressor keeps the direction that it started in, even if its valve drops out under it.
    fn set_direction(&mut self, relay: usize, is_starting: bool) {
        let circuit = self.plan.relays[relay].circuit;
        let equipment = &self.plan.circuits[circuit];
        let Some((valve, _)) = equipment.reversing else {
            return;
        };
        let compressor = equipment.stages[0].relay;
        let is_still = self.relays[compressor].by(Account::Evidence).off.is_some();
        if (relay == valve && is_still) || (relay == compressor && is_starting) {
            self.circuits[circuit].is_reversed = self.relays[valve].commanded;
        }
    }

    /// No contact has moved since the last check, so whatever may be on now has been on since.
    pub(super) fn note_runs(&mut self) {
        for (place, circuit) in self.plan.circuits.iter().enumerate() {
            // A valve that fell under load sets the direction once the compressor has stopped.
            let is_off = |relay: usize| {
                let watch = &self.relays[relay];
                !watch.commanded && watch.by(Account::Evidence).off.is_some()
            };
            if (circuit.reversing).is_some_and(|it| is_off(it.0) && is_off(circuit.stages[0].relay))
            {
                self.circuits[place].is_reversed = false;
            }
            for stage in &circuit.stages {
                let direction = circuit.direction_of(stage, self.circuits[place].is_reversed);
                for account in [Account::Contact, Account::Evidence] {
                    let watch = &self.relays[stage.relay];
                    if watch.by(account).off.is_none() {
                        self.circuits[place].ran[account as usize][direction as usize] = self.now;
                    }
                }
            }
        }
    }

    fn has_rested(&self, relay: usize, account: Account) -> Checked {
        let watch = &self.relays[relay];
        let off = watch.by(account).off;
        let rests_since = match account {
            Account::Contact => off,
            Account::Evidence if watch.commanded => watch.vanished_at,
            Account::Evidence => off.map(|since| since.max(watch.overdue_off_at)),
        };
        match rests_since {
            Some(since) if self.now < since + self.plan.relays[relay].min_off => Err(format!(
                "min_off: {} rested {} ms",
                self.name(relay),
                self.now - since
            )),
            _ => Ok(()),
        }
    }

    fn may_start(&self, relay: usize, account: Account) -> Checked {
        let (name, place) = (self.name(relay), self.plan.relays[relay].circuit);
        let may_be_on = |relay: usize| self.relays[relay].by(account).off.is_none();
        let drawing = (0..self.relays.len()).filter(|it| *it == relay || may_be_on(*it));
        let watts: i64 = drawing.map(|it| self.plan.relays[it].watts).sum();
        let adds = self.plan.relays[relay].watts > 0 && !may_be_on(relay);
        let circuit = &self.plan.circuits[place];
        let mut stuck = (circuit.stages.iter()).filter(|it| {
            let watch = &self.relays[it.relay];
            !watch.commanded && watch.is_suspect()
        });
        if adds
            && self.plan.power_limit.is_some_and(|limit| watts > limit)
            && !self.excuse(
                Excuse::SupportOfStuckStage,
                stuck.any(|it| circuit.supports(it).any(|it| it == relay)),
            )
        {
            return Err(format!("power_limit: {name} takes the house to {watts} W"));
        }
        let Some(stage) = circuit.stages.iter().find(|it| it.relay == relay) else {
            return Ok(());
        };
        let direction = self.direction_of(place, stage);
        for other in circuit
            .stages
            .iter()
            .filter(|it| it.relay != relay && may_be_on(it.relay))
        {
            if self.direction_of(place, other) != direction {
                return Err(format!(
                    "both directions: {name} starts against {}",
                    self.name(other.relay)
                ));
            }
            if stage.alone || other.alone {
                return Err(format!(
                    "alone: {name} starts beside {}",
                    self.name(other.relay)
                ));
            }
        }
        let rest =
            self.now - self.circuits[place].ran[account as usize][direction.opposite() as usize];
        match rest < circuit.changeover {
            true => Err(format!(
                "changeover: {name} starts {rest} ms after the other direction"
            )),
            false => Ok(()),
        }
    }

    fn may_stop(&self, relay: usize) -> Checked {
        let watch = &self.relays[relay];
        if self.has_run_enough(relay, Waiver::None).is_ok()
            || self.excuse(Excuse::StopOfFailingRelay, watch.is_failing(self.now))
        {
            return Ok(());
        }
        let present = self.waiver_for(relay);
        let (waiver, excuse) = match present {
            _ if watch.waiver > present => (watch.waiver, Excuse::LateStop),
            Waiver::MinOnAndOverrun => (present, Excuse::StopForEquipment),
            Waiver::MinOn | Waiver::None => (present, Excuse::StopForRoom),
        };
        match self.excuse(excuse, waiver != Waiver::None) {
            true => self.has_run_enough(relay, waiver),
            false => self.has_run_enough(relay, Waiver::None),
        }
    }

    /// A stop that was allowed when it was logged stays allowed, however late it is sent.
    pub(super) fn waiver_for_late_stop(&self, relay: usize) -> Waiver {
        let waiver = self.waiver_for(relay);
        match self.relays[relay].is_reachable() {
            true => Waiver::None,
            false => {
                (self.has_run_enough(relay, waiver)).map_or(waiver, |()| Waiver::MinOnAndOverrun)
            }
        }
    }

    fn has_run_enough(&self, relay: usize, waiver: Waiver) -> Checked {
        let (name, place) = (self.name(relay), self.plan.relays[relay].circuit);
        let circuit = &self.plan.circuits[place];
        let watch = &self.relays[relay];
        if waiver == Waiver::MinOnAndOverrun {
            return Ok(());
        }
        let run = self.now - watch.commanded_at;
        if run < self.plan.relays[relay].min_on && waiver == Waiver::None {
            return Err(format!("min_on: {name} ran {run} ms"));
        }
        let mut served = circuit
            .stages
            .iter()
            .filter(|it| circuit.supports(it).any(|it| it == relay));
        // A network stage that the last run left on is stopped only when the broker is reached.
        let ran_before_start = |stage: &Stage, stopped_at: Ms| {
            let watch = &self.relays[stage.relay];
            stopped_at < self.booted_at
                || watch.commanded_at.max(watch.moved_unasked_at) < self.booted_at
        };
        served.try_for_each(|stage| {
            self.by_both_accounts(|account| match self.relays[stage.relay].by(account).off {
                Some(since) if since + circuit.overrun <= self.now => Ok(()),
                Some(since) if self.excuse(Excuse::StartOrExit, ran_before_start(stage, since)) => {
                    Ok(())
                }
                _ => Err(format!(
                    "overrun: {name} stops too soon after {}",
                    self.name(stage.relay)
                )),
            })
        })
    }

    pub(super) fn waiver_for(&self, relay: usize) -> Waiver {
        if self.must_stop_for_its_equipment(relay) {
            Waiver::MinOnAndOverrun
        } else if self.may_stop_for_a_room(relay) {
            Waiver::MinOn
        } else {
            Waiver::None
        }
    }

    /// Excuse: a valve's own room, or one that a stage may reach, may be at a limit or have lost
    /// its sensor. A stage also stops for an overload.
    fn may_stop_for_a_room(&self, relay: usize) -> bool {
        let place = self.plan.relays[relay].circuit;
        let circuit = &self.plan.circuits[place];
        let mut rooms = circuit
            .rooms
            .iter()
            .map(|it| (*it, self.plan.rooms[*it].valve));
        let Some(stage) = circuit.stages.iter().find(|it| it.relay == relay) else {
            return rooms.any(|(room, valve)| valve == Some(relay) && !self.is_surely_free(room));
        };
        let may_be_open = |valve: usize| {
            let watch = &self.relays[valve];
            watch.commanded_at == self.now
                || watch.is_suspect()
                || watch.by(Account::Evidence).off.is_none()
        };
        let direction = self.direction_of(place, stage);
        rooms.any(|(room, valve)| {
            valve.is_none_or(may_be_open) && !self.is_free_for(room, direction)
        }) || self.may_be_overloaded()
    }

    /// Excuse: the safety stops that no room causes. A reload has changed the relays' jobs, or this
    /// relay has lost its fan, pump or flow path.
    fn must_stop_for_its_equipment(&self, relay: usize) -> bool {
        let place = self.plan.relays[relay].circuit;
        let circuit = &self.plan.circuits[place];
        let is_failing = |relay: usize| self.relays[relay].is_failing(self.now);
        let stage = circuit.stages.iter().find(|it| it.relay == relay);
        let lacks_support = stage.is_some_and(|stage| {
            let reverser = circuit.reversing.filter(|_| stage.direction.is_none());
            let mut needs = circuit.supports(stage).chain(reverser.map(|it| it.0));
            needs.any(|it| is_failing(it) || self.relays[it].dropped_at == self.now)
        });
        let pushes = stage.is_some() || [circuit.fan, circuit.pump].contains(&Some(relay));
        self.circuits[place].rewired_at == self.now
            || lacks_support
            || (pushes && self.may_have_lost_flow_path(place))
    }

    /// A valve that was open is failing, or `valve_time` has grown, and no other is surely open.
    fn may_have_lost_flow_path(&self, place: usize) -> bool {
        let rooms = self.plan.circuits[place].rooms.iter();
        let valves = rooms.map(|room| self.plan.rooms[*room].valve);
        let is_lost = |valve: usize| {
            let watch = &self.relays[valve];
            let is_open = watch.commanded || watch.commanded_at == self.now;
            (is_open && watch.is_failing(self.now)) || watch.abandoned_at == self.now
        };
        let is_open = |valve: usize| {
            let watch = &self.relays[valve];
            let since = watch
                .by(Account::Evidence)
                .on
                .filter(|_| watch.commanded && !is_lost(valve));
            since.is_some_and(|at| at + self.plan.circuits[place].valve_time <= self.now)
        };
        !valves.clone().any(|it| it.is_none_or(is_open))
            && (self.circuits[place].slowed_at == self.now || valves.flatten().any(is_lost))
    }

    fn may_be_overloaded(&self) -> bool {
        let relays = self.relays.iter().zip(&self.plan.relays);
        let drawing = relays.filter(|(it, _)| {
            let is_in_doubt = it.is_suspect() || it.is_unanswered;
            it.commanded || is_in_doubt || it.by(Account::Evidence).off.is_none()
        });
        let watts: i64 = drawing.map(|(_, about)| about.watts).sum();
        self.plan.power_limit.is_some_and(|limit| watts > limit)
    }

    fn may_reverse(&self, relay: usize, account: Account) -> Checked {
        let circuit = &self.plan.circuits[self.plan.relays[relay].circuit];
        let watch = &self.relays[relay];
        let moves = watch.is_reachable() && watch.by(account).off.is_some() != watch.commanded;
        let compressor = circuit.stages[0].relay;
        let is_valve = circuit.reversing.is_some_and(|(valve, _)| valve == relay);
        match is_valve && moves && self.relays[compressor].by(account).off.is_none() {
            true => Err(format!("reversing: {} moves under load", self.name(relay))),
            false => Ok(()),
        }
    }
}
