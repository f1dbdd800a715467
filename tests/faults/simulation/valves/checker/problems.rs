//! A bad valve or boiler is a problem by its name, and a good one is none.

use super::{LONGEST_SILENCE, Rule, refuse};
use crate::simulation::{
    HOUR, MINUTE,
    checker::Checked,
    valves::{
        Fault, World,
        boiler::NO_HEAT,
        plan::{FROST, Source},
    },
};

impl World {
    pub(super) fn check_valve_problem(&mut self, index: usize) -> Checked {
        let (valve, has) = (&self.valves[index], |fault| self.has(fault, index));
        let is_mute = [Fault::ValveSilent, Fault::ValveFlat, Fault::ReportsLost].map(has);
        let (is_mute, is_offline) = (is_mute.contains(&true), has(Fault::ValveOffline));
        // With no reading of the room, the valve is not told to open or to shut.
        let is_steered = !self.is_blind(self.plan.valves[index].room)
            && !has(Fault::WritesLost)
            && valve.state.is_manual;
        let gap = valve.state.setpoint - valve.state.reading;
        let is_contrary = if valve.is_open() {
            // An open valve is what a call wants, even if its radiator has warmed its sensor.
            gap < -1.0 && !self.checker.valves[index].is_called
        } else {
            gap > 1.0 && valve.state.setpoint > FROST
        };
        let shows_stuck = (has(Fault::StuckShut) || has(Fault::StuckOpen))
            && valve.model.position_field.is_some()
            && is_contrary
            && is_steered;
        let symptoms = [
            ("offline", is_offline, MINUTE),
            ("silent", is_mute && !is_offline, LONGEST_SILENCE),
            (
                "stuck",
                shows_stuck && !is_mute && !is_offline,
                HOUR + 30 * MINUTE,
            ),
        ];
        let problems = &self.checker.problems;
        let is_named = !problems.is_empty() && problems.contains(&format!("thermostat v{index}"));
        for (symptom, holds, span) in symptoms {
            let is_due = self.lasts((symptom, index), holds && self.has_link(), span);
            let is_due = is_due && self.valves[index].inbox.is_empty();
            refuse(self.arm(Rule::Problem, is_due) && !is_named, || {
                format!("problem: v{index} is {symptom}, and not named")
            })?;
        }
        let is_sound = self.arm(Rule::FalseAlarm, self.has_been_sound(index, HOUR));
        refuse(is_named && is_sound, || {
            format!(
                "false alarm: v{index} is sound, and in {}",
                self.checker.problems
            )
        })
    }

    pub(super) fn check_boiler_problem(&mut self) -> Checked {
        let (is_heard, asked) = (self.reaches_boiler(), self.checker.sent_flow);
        let (has_fault, is_unlit) = (
            self.has(Fault::BoilerLockout, 0),
            self.has(Fault::BoilerUnlit, 0),
        );
        let is_called =
            asked > NO_HEAT && self.is_carrying() && !self.has(Fault::GatewayOffline, 0);
        // An ESPHome boiler reports only changes, and no flow temperature.
        let is_called = is_called && self.plan.source != Source::Esphome;
        let is_cold = asked - self.boiler.flow > 16.0;
        let symptoms = [
            ("faulty", is_heard && has_fault, 16 * MINUTE),
            ("mute", is_called && !is_heard, 16 * MINUTE),
            ("unlit", is_called && is_heard && is_unlit && is_cold, HOUR),
        ];
        let is_named = self.checker.problems.contains("boiler b ");
        for (symptom, holds, span) in symptoms {
            let is_due = self.lasts((symptom, 0), holds, span);
            refuse(self.arm(Rule::Problem, is_due) && !is_named, || {
                format!("problem: the boiler is {symptom}, and not named")
            })?;
        }
        let is_sound = self.lasts(
            ("sound boiler", 0),
            is_heard && !has_fault && !is_unlit,
            16 * MINUTE,
        );
        refuse(is_sound && is_named, || {
            format!(
                "false alarm: the boiler is sound, and in {}",
                self.checker.problems
            )
        })
    }
}
