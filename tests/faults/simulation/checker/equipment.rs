//! What must hold for as long as Hearth keeps a contact closed.
//!
//! Excuse: a stage that is welded, or out of reach, is not held by Hearth, and cannot be opened.

use super::{
    Checked, Checker,
    excuses::Excuse,
    relays::{Account, RACE_WINDOW},
};
use crate::simulation::{Ms, plan::Stage};

impl Checker {
    pub(super) fn check_equipment(&self) -> Checked {
        for (place, circuit) in self.plan.circuits.iter().enumerate() {
            for stage in circuit
                .stages
                .iter()
                .filter(|it| self.relays[it.relay].is_driven())
            {
                self.by_both_accounts(|account| self.may_run(place, stage, account))?;
            }
            for stage in &circuit.stages {
                let watch = &self.relays[stage.relay];
                if watch.is_closed()
                    && !watch.is_driven()
                    && let Err(breach) = self.may_run(place, stage, Account::Contact)
                    && !self.excuse(Excuse::StageBeyondControl, true)
                {
                    return Err(breach);
                }
            }
            for pusher in circuit.pump.iter().chain(&circuit.fan) {
                if self.relays[*pusher].is_driven() {
                    self.by_both_accounts(|account| self.has_flow_path(*pusher, account))?;
                }
            }
        }
        let relays = self.relays.iter().zip(&self.plan.relays);
        let watts: i64 = relays
            .filter(|(it, _)| it.is_driven())
            .map(|(_, it)| it.watts)
            .sum();
        match self.plan.power_limit.is_some_and(|limit| watts > limit) {
            true => Err(format!("power_limit: {watts} W are kept on")),
            false => Ok(()),
        }
    }

    /// Each relay has been sent the command that the log shows, and the command is repeated in
    /// time.
    pub(super) fn check_upkeep(&self) -> Checked {
        for (relay, (watch, about)) in self.relays.iter().zip(&self.plan.relays).enumerate() {
            let name = &about.name;
            if !watch.is_reachable() {
                continue;
            }
            if watch.commanded != watch.explained {
                return Err(format!(
                    "reason: the log does not explain where {name} stands"
                ));
            }
            if watch.last_sent_at < self.booted_at {
                return Err(format!("start: {name} has not been told off"));
            }
            let is_uncorrected = !watch.commanded && watch.last_sent_at < watch.moved_unasked_at;
            if is_uncorrected && self.now > watch.moved_unasked_at + RACE_WINDOW {
                return Err(format!(
                    "correction: {name} reports on, and is not told off"
                ));
            }
            let is_overdue = self.now > watch.last_sent_at + about.refresh;
            if is_overdue && !self.is_wired(relay) && watch.vanished_at.is_none() {
                return Err(format!("refresh: {name} has not been told again"));
            }
        }
        Ok(())
    }

    pub fn logs(&mut self, now: Ms, line: &str) {
        let Some((_, switching)) = line.split_once("relay ") else {
            return;
        };
        let Some((what, reason)) = switching.split_once(": ") else {
            return;
        };
        let Some((name, state @ ("on" | "off"))) = what.split_once(' ') else {
            return;
        };
        let relay = self.plan.relays.iter().position(|it| it.name == name);
        if let Some(relay) = relay.filter(|_| !reason.trim().is_empty()) {
            self.pass_time(now);
            self.relays[relay].explained = state == "on";
            if state == "off" && self.relays[relay].commanded {
                self.relays[relay].waiver = self.waiver_for_late_stop(relay);
            }
        }
    }

    fn may_run(&self, place: usize, stage: &Stage, account: Account) -> Checked {
        let (circuit, name) = (&self.plan.circuits[place], self.name(stage.relay));
        let at = |relay: usize| self.relays[relay].by(account);
        if let Some(support) = circuit.supports(stage).find(|it| at(*it).on.is_none()) {
            return Err(format!(
                "fan and pump: {name} runs without {}",
                self.name(support)
            ));
        }
        self.has_flow_path(stage.relay, account)?;
        if let Some((valve, _)) = circuit.reversing.filter(|_| stage.direction.is_none()) {
            let is_reversed = self.circuits[place].is_reversed;
            if (if is_reversed {
                at(valve).on
            } else {
                at(valve).off
            })
            .is_none()
            {
                return Err(format!(
                    "reversing: {name} runs on, though its valve has moved"
                ));
            }
        }
        // An interlocked stage that comes on by itself is no safety stop: `min_on` holds.
        let watch = &self.relays[stage.relay];
        let must_run = watch.is_driven()
            && self.now < watch.commanded_at + self.plan.relays[stage.relay].min_on;
        let rival = circuit.stages.iter().find(|other| {
            self.direction_of(place, other) != self.direction_of(place, stage)
                && at(other.relay).off.is_none()
        });
        match rival.filter(|_| !self.excuse(Excuse::RivalCameOn, must_run)) {
            Some(rival) => Err(format!(
                "both directions: {name} runs on against {}",
                self.name(rival.relay)
            )),
            None => Ok(()),
        }
    }

    fn has_flow_path(&self, relay: usize, account: Account) -> Checked {
        let circuit = &self.plan.circuits[self.plan.relays[relay].circuit];
        let is_open = |valve: usize| {
            let since = self.relays[valve].by(account).on;
            since.is_some_and(|since| since + circuit.valve_time <= self.now)
        };
        match circuit
            .rooms
            .iter()
            .any(|room| self.plan.rooms[*room].valve.is_none_or(is_open))
        {
            true => Ok(()),
            false => Err(format!("open valve: {} runs without one", self.name(relay))),
        }
    }
}
