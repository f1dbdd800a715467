//! A bad valve or boiler is a problem by its name, and a good one is none.

use super::{LONGEST_SILENCE, refuse};
use crate::simulation::{
    HOUR, MINUTE,
    checker::Checked,
    valves::{Fault, World},
};

impl World {
    pub(super) fn check_valve_problem(&mut self, index: usize) -> Checked {
        let (valve, has) = (&self.valves[index], |fault| self.has(fault, index));
        let is_mute = [Fault::ValveSilent, Fault::ValveFlat, Fault::ReportsLost].map(has);
        let (is_mute, is_offline) = (is_mute.contains(&true), has(Fault::ValveOffline));
        // With no reading of the room, the valve is not told to open or to shut.
        let is_steered =
            !self.has(Fault::SensorSilent, self.plan.valves[index].room) && !has(Fault::WritesLost);
        let gap = valve.state.setpoint - valve.state.reading;
        let is_contrary = if valve.is_open() {
            gap < -1.0
        } else {
            gap > 1.0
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
        let is_named = self
            .checker
            .problems
            .contains(&format!("thermostat v{index}"));
        for (symptom, holds, span) in symptoms {
            let is_due = self.lasts((symptom, index), holds && self.has_link(), span);
            refuse(is_due && !is_named, || {
                format!("problem: v{index} is {symptom}, and not named")
            })?;
        }
        refuse(is_named && self.has_been_sound(index, HOUR), || {
            format!(
                "false alarm: v{index} is sound, and in {}",
                self.checker.problems
            )
        })
    }

    pub(super) fn check_boiler_problem(&mut self) -> Checked {
        let is_heard = self.is_carrying() && !self.has(Fault::GatewayOffline, 0);
        let has_fault = self.has(Fault::BoilerLockout, 0);
        let is_named = self.checker.problems.contains("boiler b ");
        let is_due = self.lasts(("boiler fault", 0), is_heard && has_fault, 16 * MINUTE);
        refuse(is_due && !is_named, || {
            "problem: the boiler's fault is not named".into()
        })?;
        let is_sound = self.lasts(("sound boiler", 0), is_heard && !has_fault, 16 * MINUTE);
        refuse(is_sound && is_named, || {
            format!(
                "false alarm: the boiler is sound, and in {}",
                self.checker.problems
            )
        })
    }
}
