//! A room gets heat when it needs it, and none when it must not.

use super::{Excuse, LONGEST_RETRY, Rule, refuse};
use crate::simulation::{
    HOUR, MINUTE,
    checker::Checked,
    plan::FLEX,
    valves::{
        Fault, World,
        plan::{FROST, Source},
    },
};

/// In kelvin from the target.
const NEAR: f64 = 1.5;

impl World {
    /// On a plant the last open valve waits for `overrun`. Except at a limit, it also waits for
    /// `min_on`, and for the `valve_time` of another valve.
    pub(super) fn check_shut(&mut self, room: usize) -> Checked {
        let is_last_path = self.plan.source != Source::Steady && !self.plan.has_bypass;
        let wait = |minutes| (3 + minutes * i64::from(is_last_path)) * MINUTE;
        // Excuse: a boiler with no lease that is out of reach may be burning.
        let is_in_doubt = is_last_path
            && matches!(self.plan.source, Source::EmsEsp | Source::Esphome)
            && self
                .checker
                .boiler_lost_at
                .is_some_and(|at| self.now < at + wait(12));
        // Frost protection goes by the last reading, which a silent sensor leaves behind the air.
        let said = match self.plan.rooms[room].has_sensor {
            true => self.rooms[room].said.0,
            false => self.own_readings(room).fold(f64::INFINITY, f64::min),
        };
        let may_rest = self.rooms[room].air.min(said) > FROST + 1.0;
        let is_read = self.lasts(("read", room), !self.is_blind(room), 10 * MINUTE);
        let is_off = self.checker.wish(room).is_off && is_read;
        let causes = [
            (
                (Rule::Limit, "limit"),
                self.has(Fault::LimitReached, room) && may_rest,
                wait(3),
            ),
            (
                (Rule::Window, "window"),
                self.rooms[room].has_open_window && may_rest,
                wait(12),
            ),
            ((Rule::Off, "off"), is_off && may_rest, wait(12)),
        ];
        for ((rule, cause), holds, span) in causes {
            let is_due = self.lasts((cause, room), holds, span);
            for valve in self.plan.valves_of(room).filter(|_| is_due) {
                if self.arm(rule, self.has_been_sound(valve, LONGEST_RETRY))
                    && self.valves[valve].is_open()
                    && !self.excuse(Excuse::BoilerInDoubt, is_in_doubt)
                {
                    return Err(format!("{cause}: v{valve} is still open"));
                }
            }
        }
        Ok(())
    }

    /// With its sensor lost, the room is left to its valves.
    pub(super) fn check_blind(&mut self, room: usize) -> Checked {
        let is_blind = self.is_blind(room) && !self.rooms[room].has_open_window;
        let is_due = self.lasts(("blind", room), is_blind, 35 * MINUTE)
            && self.now > self.checker.rooms[room].wished_at + 2 * MINUTE;
        for valve in self.plan.valves_of(room).filter(|_| is_due) {
            if self.arm(Rule::Blind, self.has_been_sound(valve, LONGEST_RETRY)) {
                self.check_released("blind", valve)?;
            }
        }
        Ok(())
    }

    pub(in crate::simulation::valves) fn check_exit(&mut self) -> Checked {
        for valve in 0..self.valves.len() {
            if self.is_carrying() && self.can_reach(valve) {
                self.valves[valve].obey();
                self.checker.note_obeyed(valve, self.now);
                self.check_released("exit", valve)?;
            }
        }
        let is_left_on =
            self.boiler.relay_is_on || (self.reaches_boiler() && self.boiler.is_enabled);
        refuse(is_left_on, || "exit: the boiler is left on".into())
    }

    fn check_released(&self, rule: &str, index: usize) -> Checked {
        let (valve, room) = (&self.valves[index], self.plan.valves[index].room);
        let wish = self.checker.wish(room);
        let is_left_cold = wish.is_off || self.plan.rooms[room].has_limit;
        let (due, state) = (if is_left_cold { FROST } else { wish.target }, valve.state);
        let is_at_target = (state.setpoint - due).abs() <= valve.model.step / 2.0;
        refuse(
            !(is_at_target && state.is_manual && valve.opening == 1.0),
            || {
                format!(
                    "{rule}: v{index} is not left at {due}, but {state:?}, open to {}",
                    valve.opening
                )
            },
        )
    }

    /// What the valves of a room with no sensor read, and what they last said.
    fn own_readings(&self, room: usize) -> impl Iterator<Item = f64> {
        let own = (self.plan.valves_of(room)).filter(move |_| !self.plan.rooms[room].has_sensor);
        let states = own.flat_map(|it| {
            [
                Some(self.valves[it].state),
                self.checker.valves[it].heard.map(|it| it.0),
            ]
        });
        states.flatten().map(|it| it.reading)
    }

    /// One sound valve is enough, whatever the others in the house do.
    pub(super) fn check_heated(&mut self, room: usize) -> Checked {
        let wish = self.checker.wish(room);
        let air = self.own_readings(room).fold(self.rooms[room].air, f64::max);
        let has_source = ![
            Fault::BoilerLockout,
            Fault::BoilerUnlit,
            Fault::GatewayOffline,
            Fault::GatewaySilent,
        ]
        .iter()
        .any(|it| self.has(*it, 0));
        let is_paused = wish.is_off || self.rooms[room].has_open_window;
        let target = if is_paused { FROST } else { wish.in_force() };
        let has_flex = self.plan.has_feeds && self.plan.rooms[room].is_adaptive;
        let [under, over] = if has_flex { FLEX } else { [0.0; 2] };
        if (target - under - NEAR..=target + over + NEAR).contains(&air) {
            self.checker.rooms[room].content_at = self.now;
        }
        let is_fired = self.plan.source == Source::Steady || self.boiler.asked(self.now).is_some();
        let is_heated = is_fired
            && self
                .plan
                .valves_of(room)
                .any(|it| self.valves[it].is_open());
        let is_owed_heat = air < target - NEAR
            && has_source
            && !self.has(Fault::LimitReached, room)
            && !self.is_blind(room)
            && self.plan.valves_of(room).any(|it| self.is_sound(it));
        let leaks = |valve: usize| {
            self.has(Fault::StuckOpen, valve)
                && self.has(Fault::LimitReached, self.plan.valves[valve].room)
        };
        let is_barred = self.plan.source != Source::Steady && (0..self.valves.len()).any(leaks);
        let is_left_cold = self.arm(Rule::Cold, is_owed_heat)
            && !is_heated
            && !self.excuse(Excuse::StuckValveAtLimit, is_barred);
        let is_broken = self.lasts(("cold", room), is_left_cold, HOUR);
        refuse(is_broken, || {
            format!("cold: z{room} is at {air:.1} for {target}, and has no heat")
        })
    }

    pub(in crate::simulation::valves) fn check_recovery(&self) -> Checked {
        let mut rooms = self.checker.rooms.iter();
        let far = rooms.position(|it| self.now > it.content_at + 2 * HOUR);
        far.map_or(Ok(()), |it| {
            Err(format!("recovery: z{it} is at {:.1}", self.rooms[it].air))
        })
    }
}
