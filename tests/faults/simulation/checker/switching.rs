//! What must hold at the moment when a relay is told to move.

use super::{
    Checker, Phase, Verdict,
    excuses::Excuse,
    relays::{Account, CROSSING, Waiver},
};
use crate::simulation::{
    Ms,
    plan::{Stage, Way},
};

impl Checker {
    pub fn command(&mut self, now: Ms, relay: usize, on: bool) -> Verdict {
        self.pass_time(now);
        let watch = &self.relays[relay];
        let is_news = watch.told != on;
        if on && !watch.is_closed() && watch.is_reachable() {
            self.by_both_accounts(|account| self.has_rested(relay, account))?;
        }
        if is_news && on {
            self.set_way(relay, true);
            self.by_both_accounts(|account| self.may_start(relay, account))?;
        } else if is_news && self.phase == Phase::Running && watch.is_driven() {
            self.may_stop(relay)?;
        } else if is_news && self.phase == Phase::Exiting {
            self.excuse(
                Excuse::StopAtExit,
                self.has_run_enough(relay, Waiver::None).is_err(),
            );
        }
        if is_news && self.phase == Phase::Running {
            self.by_both_accounts(|account| self.may_reverse(relay, account))?;
        }
        self.relays[relay].command(now, on, &self.plan.relays[relay]);
        self.set_way(relay, false);
        Ok(())
    }

    pub(super) fn way_of(&self, circuit: usize, stage: &Stage) -> Way {
        self.plan.circuits[circuit].way_of(stage, self.circuits[circuit].is_reversed)
    }

    /// A compressor keeps the way that it started in, even if its valve drops out under it.
    fn set_way(&mut self, relay: usize, is_starting: bool) {
        let circuit = self.plan.relays[relay].circuit;
        let equipment = &self.plan.circuits[circuit];
        let Some((valve, _)) = equipment.reversing else {
            return;
        };
        let compressor = equipment.stages[0].relay;
        let is_still = self.relays[compressor].by(Account::Evidence).off.is_some();
        if (relay == valve && is_still) || (relay == compressor && is_starting) {
            self.circuits[circuit].is_reversed = self.relays[valve].told;
        }
    }

    /// Nothing has moved since the last moment, so what may be on now has been until now.
    pub(super) fn note_runs(&mut self) {
        for (place, circuit) in self.plan.circuits.iter().enumerate() {
            // A valve that fell under load sets the way once the compressor has stopped.
            let is_off = |relay: usize| {
                let watch = &self.relays[relay];
                !watch.told && watch.by(Account::Evidence).off.is_some()
            };
            if (circuit.reversing).is_some_and(|it| is_off(it.0) && is_off(circuit.stages[0].relay))
            {
                self.circuits[place].is_reversed = false;
            }
            for stage in &circuit.stages {
                let way = circuit.way_of(stage, self.circuits[place].is_reversed);
                for account in [Account::Contact, Account::Evidence] {
                    let watch = &self.relays[stage.relay];
                    // Excuse: Hearth cannot be seen to give up on a relay that it cannot reach.
                    let is_seen = account == Account::Contact || watch.is_reachable();
                    if is_seen && watch.by(account).off.is_none() {
                        self.circuits[place].ran[account as usize][way as usize] = self.now;
                    }
                }
            }
        }
    }

    fn has_rested(&self, relay: usize, account: Account) -> Verdict {
        let watch = &self.relays[relay];
        let off = watch.by(account).off;
        let rests_since = match account {
            Account::Contact => off,
            Account::Evidence if watch.told => watch.vanished_at,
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

    fn may_start(&self, relay: usize, account: Account) -> Verdict {
        let (name, place) = (self.name(relay), self.plan.relays[relay].circuit);
        let may_be_on = |relay: usize| self.relays[relay].by(account).off.is_none();
        let drawing = (0..self.relays.len()).filter(|it| *it == relay || may_be_on(*it));
        let watts: i64 = drawing.map(|it| self.plan.relays[it].watts).sum();
        let adds = self.plan.relays[relay].watts > 0 && !may_be_on(relay);
        if adds && self.plan.power_limit.is_some_and(|limit| watts > limit) {
            return Err(format!("power_limit: {name} takes the house to {watts} W"));
        }
        let circuit = &self.plan.circuits[place];
        let Some(stage) = circuit.stages.iter().find(|it| it.relay == relay) else {
            return Ok(());
        };
        let way = self.way_of(place, stage);
        for other in circuit
            .stages
            .iter()
            .filter(|it| it.relay != relay && may_be_on(it.relay))
        {
            if self.way_of(place, other) != way {
                return Err(format!(
                    "both ways: {name} starts against {}",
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
        let rest = self.now - self.circuits[place].ran[account as usize][way.opposite() as usize];
        // Excuse: a report that may have crossed its command does not move the time of the stop.
        let is_exact = account == Account::Contact || self.is_all_wired(place);
        let may_have_crossed = !is_exact && rest + CROSSING >= circuit.changeover;
        match rest < circuit.changeover && !self.excuse(Excuse::CrossedReport, may_have_crossed) {
            true => Err(format!(
                "changeover: {name} starts {rest} ms after the other way"
            )),
            false => Ok(()),
        }
    }

    fn is_all_wired(&self, circuit: usize) -> bool {
        self.relays_of(circuit)
            .all(|(relay, _)| self.is_wired(relay))
    }

    fn may_stop(&self, relay: usize) -> Verdict {
        let watch = &self.relays[relay];
        if self.has_run_enough(relay, Waiver::None).is_ok()
            || self.excuse(Excuse::StopOfFailingRelay, watch.is_failing(self.now))
        {
            return Ok(());
        }
        let waiver = watch.waiver.max(self.waiver_for(relay));
        self.excuse(Excuse::StopForEquipment, waiver == Waiver::MinOnAndOverrun);
        self.excuse(Excuse::StopForRoom, waiver == Waiver::MinOn);
        self.has_run_enough(relay, waiver)
    }

    /// A stop that was in order when it was logged stays so, however late it is told.
    pub(super) fn waiver_for_late_stop(&self, relay: usize) -> Waiver {
        let waiver = self.waiver_for(relay);
        (self.has_run_enough(relay, waiver)).map_or(waiver, |()| Waiver::MinOnAndOverrun)
    }

    fn has_run_enough(&self, relay: usize, waiver: Waiver) -> Verdict {
        let (name, place) = (self.name(relay), self.plan.relays[relay].circuit);
        let circuit = &self.plan.circuits[place];
        let watch = &self.relays[relay];
        if waiver == Waiver::MinOnAndOverrun {
            return Ok(());
        }
        let run = self.now - watch.told_at;
        if run < self.plan.relays[relay].min_on && waiver == Waiver::None {
            return Err(format!("min_on: {name} ran {run} ms"));
        }
        let mut served = circuit
            .stages
            .iter()
            .filter(|it| circuit.supports(it).any(|it| it == relay));
        served.try_for_each(|stage| {
            self.by_both_accounts(|account| match self.relays[stage.relay].by(account).off {
                Some(since) if since + circuit.overrun <= self.now || since < self.booted_at => {
                    Ok(())
                }
                _ => Err(format!(
                    "overrun: {name} stops too soon after {}",
                    self.name(stage.relay)
                )),
            })
        })
    }

    fn waiver_for(&self, relay: usize) -> Waiver {
        let rooms = &self.plan.circuits[self.plan.relays[relay].circuit].rooms;
        if self.must_stop_for_its_equipment(relay) {
            Waiver::MinOnAndOverrun
        } else if rooms.iter().any(|it| !self.is_surely_free(*it)) || self.may_be_overloaded() {
            // Excuse: a limit or a lost sensor in any of its rooms, or an overload, may be the cause.
            Waiver::MinOn
        } else {
            Waiver::None
        }
    }

    /// Excuse: the safety stops that are no room's. A reload has changed what the relays are for,
    /// or this one has lost something that it needs.
    fn must_stop_for_its_equipment(&self, relay: usize) -> bool {
        let place = self.plan.relays[relay].circuit;
        let circuit = &self.plan.circuits[place];
        let is_failing = |relay: usize| self.relays[relay].is_failing(self.now);
        let stage = circuit.stages.iter().find(|it| it.relay == relay);
        let lacks_support = stage.is_some_and(|stage| {
            let reverser = circuit.reversing.filter(|_| stage.way.is_none());
            let mut needs = circuit.supports(stage).chain(reverser.map(|it| it.0));
            needs.any(is_failing)
        });
        let pushes = stage.is_some() || [circuit.fan, circuit.pump].contains(&Some(relay));
        self.circuits[place].rewired_at == self.now
            || lacks_support
            || (pushes && self.may_have_lost_way_round(place))
    }

    /// A valve that was open is failing, or `valve_time` has grown, and no room is without a valve.
    fn may_have_lost_way_round(&self, place: usize) -> bool {
        let rooms = self.plan.circuits[place].rooms.iter();
        let valves = rooms.map(|room| self.plan.rooms[*room].valve);
        let is_lost = |valve: usize| {
            let watch = &self.relays[valve];
            let is_open = watch.told || watch.told_at == self.now;
            (is_open && watch.is_failing(self.now)) || watch.abandoned_at == self.now
        };
        valves.clone().all(|it| it.is_some())
            && (self.circuits[place].slowed_at == self.now || valves.flatten().any(is_lost))
    }

    fn may_be_overloaded(&self) -> bool {
        let relays = self.relays.iter().zip(&self.plan.relays);
        let drawing = relays
            .filter(|(it, _)| it.told || it.is_suspect() || it.by(Account::Evidence).off.is_none());
        let watts: i64 = drawing.map(|(_, about)| about.watts).sum();
        self.plan.power_limit.is_some_and(|limit| watts > limit)
    }

    fn may_reverse(&self, relay: usize, account: Account) -> Verdict {
        let circuit = &self.plan.circuits[self.plan.relays[relay].circuit];
        let watch = &self.relays[relay];
        let moves = watch.is_reachable() && watch.by(account).off.is_some() != watch.told;
        let compressor = circuit.stages[0].relay;
        let is_valve = circuit.reversing.is_some_and(|(valve, _)| valve == relay);
        match is_valve && moves && self.relays[compressor].by(account).off.is_none() {
            true => Err(format!("reversing: {} moves under load", self.name(relay))),
            false => Ok(()),
        }
    }
}
