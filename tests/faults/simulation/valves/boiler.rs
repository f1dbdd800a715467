//! The boiler: a wired burner, or one that modulates behind an OpenTherm Gateway.

use super::{Fault, World, plan::Source, share_of};
use crate::simulation::{MINUTE, Ms, checker::Checked};

/// The gateway drops a control setpoint that is this old.
pub const LEASE: Ms = MINUTE;
/// In °C. At or under this, a control setpoint asks for no heat.
pub const NO_HEAT: f64 = 10.0;
const OWN_THERMOSTAT: f64 = 65.0;
/// In kelvin a minute. The least makes it cycle by itself under a small load.
const POWER: (f64, f64) = (0.8, 6.0);

#[derive(Default)]
pub struct Boiler {
    pub flow: f64,
    pub relay_is_on: bool,
    /// The last control setpoint, and when it came.
    pub setpoint: Option<(f64, Ms)>,
    pub is_enabled: bool,
    has_flame: bool,
    /// The flame and the fault, as they were last reported.
    said: Option<(bool, bool)>,
}

impl Boiler {
    /// The flow temperature that it is working towards.
    pub fn asked(&self, now: Ms) -> Option<f64> {
        let held = self
            .setpoint
            .filter(|it| self.is_enabled && now <= it.1 + LEASE);
        let held = held.map(|it| it.0).filter(|it| *it > NO_HEAT);
        held.or(self.relay_is_on.then_some(OWN_THERMOSTAT))
    }
}

impl World {
    pub(super) fn run_boiler(&mut self) -> Checked {
        let has_fault = self.has(Fault::BoilerLockout, 0);
        let open = self.valves.iter().map(|it| it.state.position).sum::<f64>();
        let (boiler, open) = (&mut self.boiler, open / self.valves.len() as f64);
        let load = (boiler.flow - 20.0) * (0.01 + 0.06 * open);
        let asked = boiler.asked(self.now).filter(|_| !has_fault);
        let gap = asked.map_or(f64::MIN, |it| it - boiler.flow);
        boiler.has_flame = gap > if boiler.has_flame { -4.0 } else { 2.0 };
        let power = f64::from(boiler.has_flame) * (gap / 2.0 + load).clamp(POWER.0, POWER.1);
        boiler.flow += (power - load) * share_of(MINUTE);

        if self.plan.source != Source::Otgw || self.has(Fault::GatewayOffline, 0) {
            return Ok(());
        }
        let (flow, flags) = (self.boiler.flow, (self.boiler.has_flame, has_fault));
        if self.boiler.said.replace(flags) != Some(flags) || self.now % (15 * MINUTE) == 0 {
            for (name, is_on) in [("flame", flags.0), ("fault", flags.1)] {
                let word = if is_on { "ON" } else { "OFF" };
                self.publish(format!("OTGW/value/b/{name}"), word.into(), false)?;
            }
        }
        if self.now % (5 * MINUTE) == 0 {
            self.publish("OTGW/value/b/Tboiler".into(), format!("{flow:.1}"), false)?;
        }
        Ok(())
    }
}
