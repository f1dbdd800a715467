//! For how long each rule had something to forbid or demand, somewhere in the house.

use super::{
    Checker,
    relays::{Account, Waiver},
};
use crate::simulation::{Ms, plan::Direction, tally::Kind};

kinds! { Rule:
    BothDirections, Alone, Changeover, MinOn, MinOff, PowerLimit, Refresh, Trip,
    OpenValve, FanAndPump, Overrun, Reversing,
    Limit, Ceiling, LostSensor, FallbackDuty, LearnedFallback, Lockout, Frost,
    Silence, Battery, Command, Hold, Recovery,
}

/// Until when each rule stays armed, if nothing happens.
struct Ends([Ms; Rule::ALL.len()]);

impl Ends {
    fn until(&mut self, rule: Rule, end: Ms) {
        self.0[rule.index()] = self.0[rule.index()].max(end);
    }

    fn arm_if(&mut self, rule: Rule, holds: bool) {
        self.until(rule, if holds { Ms::MAX } else { 0 });
    }
}

impl Checker {
    /// Accounts for `elapsed`, during which no contact has moved.
    pub(super) fn note_armed(&self, elapsed: Ms) {
        let mut ends = Ends([0; _]);
        self.arm_for_relays(&mut ends);
        self.arm_for_circuits(&mut ends);
        self.arm_for_rooms(&mut ends);
        for (rule, end) in Rule::ALL.iter().zip(ends.0) {
            self.armed
                .add(*rule, (end - self.now).clamp(0, elapsed) as u64);
        }
    }

    fn arm_for_relays(&self, ends: &mut Ends) {
        let (mut drawn, mut largest_idle) = (0, 0);
        for (relay, (watch, about)) in self.relays.iter().zip(&self.plan.relays).enumerate() {
            let run_ends = watch.commanded_at + about.min_on;
            if watch.is_driven() && self.now < run_ends && self.waiver_for(relay) == Waiver::None {
                ends.until(Rule::MinOn, run_ends);
            }
            match watch.by(Account::Evidence).off {
                Some(since) if watch.is_reachable() => {
                    ends.until(Rule::MinOff, since + about.min_off);
                    largest_idle = largest_idle.max(about.watts);
                }
                Some(_) => {}
                None => drawn += about.watts,
            }
            ends.until(Rule::Trip, watch.backs_off_until);
            ends.arm_if(Rule::Refresh, watch.is_reachable() && !self.is_wired(relay));
        }
        let limit = self.plan.power_limit;
        ends.arm_if(
            Rule::PowerLimit,
            limit.is_some_and(|it| drawn + largest_idle > it),
        );
        ends.arm_if(
            Rule::Battery,
            self.is_connected && self.sensors.iter().any(|it| it.battery_is_low),
        );
    }

    fn arm_for_circuits(&self, ends: &mut Ends) {
        for (circuit, history) in self.plan.circuits.iter().zip(&self.circuits) {
            let has_valves = circuit
                .rooms
                .iter()
                .all(|it| self.plan.rooms[*it].valve.is_some());
            let mut is_idle = true;
            for stage in &circuit.stages {
                let (is_compressor, has_support) = (
                    stage.direction.is_none(),
                    circuit.supports(stage).next().is_some(),
                );
                ends.arm_if(
                    Rule::Lockout,
                    is_compressor && self.locked_out_since.is_some(),
                );
                match self.relays[stage.relay].by(Account::Evidence).off {
                    Some(since) if has_support => {
                        ends.until(Rule::Overrun, since + circuit.overrun)
                    }
                    Some(_) => {}
                    None => {
                        is_idle = false;
                        ends.arm_if(Rule::BothDirections, circuit.cools());
                        ends.arm_if(Rule::Alone, circuit.stages.iter().any(|it| it.alone));
                        ends.arm_if(Rule::OpenValve, has_valves);
                        ends.arm_if(Rule::FanAndPump, has_support);
                        ends.arm_if(Rule::Reversing, is_compressor);
                    }
                }
            }
            if is_idle && circuit.cools() {
                let [heated, cooled] = history.ran[Account::Evidence as usize];
                ends.until(Rule::Changeover, heated.max(cooled) + circuit.changeover);
            }
        }
    }

    fn arm_for_rooms(&self, ends: &mut Ends) {
        for (place, room) in self.plan.rooms.iter().enumerate() {
            let (latches, chill) = (&self.latches[place], &self.chills[place]);
            let cools = self.plan.circuits[room.circuit].cools();
            let is_barred = |it: Direction| latches.limits[it as usize].is_some();
            ends.arm_if(
                Rule::Limit,
                is_barred(Direction::Heat) || (cools && is_barred(Direction::Cool)),
            );
            ends.arm_if(Rule::Ceiling, latches.ceiling.is_some());
            if self.has_no_reading(place) {
                let is_bounded = self.has_own_heat(place) && room.may_heat_blind();
                ends.arm_if(Rule::LostSensor, !room.may_heat_blind());
                ends.arm_if(
                    Rule::FallbackDuty,
                    is_bounded && !room.has_learned_fallback(),
                );
                ends.arm_if(
                    Rule::LearnedFallback,
                    is_bounded && room.has_learned_fallback(),
                );
            }
            ends.arm_if(Rule::Frost, chill.unheated_since.is_some());
            ends.arm_if(Rule::Silence, chill.is_timed());
            ends.arm_if(
                Rule::Command,
                !self.plan.has_holds && self.settings[place].is_known(),
            );
            ends.arm_if(
                Rule::Hold,
                self.holds[place].first_end.is_some() && self.can_show_holds(),
            );
            ends.arm_if(Rule::Recovery, self.proofs[place].is_under_way);
        }
    }
}
