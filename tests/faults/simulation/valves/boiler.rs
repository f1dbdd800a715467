//! The boiler: a wired burner, or one that modulates behind a gateway.

use super::{Fault, World, plan::Source, share_of};
use crate::simulation::{MINUTE, Ms, checker::Checked};

/// In °C. At or under this, a control setpoint asks for no heat.
pub const NO_HEAT: f64 = 10.0;
const OWN_THERMOSTAT: f64 = 65.0;
/// In kelvin a minute. The least makes it cycle by itself under a small load.
const POWER: (f64, f64) = (0.8, 6.0);

#[derive(Default)]
pub struct Boiler {
    pub flow: f64,
    /// The gateway drops a control setpoint that is this old.
    pub lease: Ms,
    pub relay_is_on: bool,
    /// The last control setpoint, and when it came.
    pub setpoint: Option<(f64, Ms)>,
    pub is_enabled: bool,
    has_flame: bool,
    /// The flame and the fault, as they were last reported.
    said: Option<(bool, bool)>,
}

impl Boiler {
    pub fn new(source: Source) -> Self {
        let minutes = match source {
            Source::EmsEsp => 5,
            Source::Esphome => 2,
            _ => 1,
        };
        Self {
            lease: minutes * MINUTE,
            ..Self::default()
        }
    }

    /// The flow temperature that Hearth has it working towards.
    pub fn asked(&self, now: Ms) -> Option<f64> {
        let held = self
            .setpoint
            .filter(|it| self.is_enabled && now <= it.1 + self.lease);
        let held = held.map(|it| it.0).filter(|it| *it > NO_HEAT);
        held.or(self.relay_is_on.then_some(OWN_THERMOSTAT))
    }
}

impl World {
    pub(super) fn run_boiler(&mut self) -> Checked {
        let has_fault = self.has(Fault::BoilerLockout, 0);
        let can_light = !has_fault && !self.has(Fault::BoilerUnlit, 0);
        let open = self.valves.iter().map(|it| it.state.position).sum::<f64>();
        let (boiler, open) = (&mut self.boiler, open / self.valves.len() as f64);
        let load = (boiler.flow - 20.0) * (0.01 + 0.06 * open);
        let has_lapsed = boiler
            .setpoint
            .is_none_or(|it| self.now > it.1 + boiler.lease);
        let panel = (self.plan.source == Source::EmsEsp && has_lapsed).then_some(OWN_THERMOSTAT);
        let asked = boiler.asked(self.now).or(panel).filter(|_| can_light);
        let gap = asked.map_or(f64::MIN, |it| it - boiler.flow);
        boiler.has_flame = gap > if boiler.has_flame { -4.0 } else { 2.0 };
        let power = f64::from(boiler.has_flame) * (gap / 2.0 + load).clamp(POWER.0, POWER.1);
        boiler.flow += (power - load) * share_of(MINUTE);

        let is_mute = self.has(Fault::GatewayOffline, 0) || self.has(Fault::GatewaySilent, 0);
        match self.plan.source.modulates() && !is_mute {
            true => self.report_boiler(has_fault),
            false => Ok(()),
        }
    }

    fn report_boiler(&mut self, has_fault: bool) -> Checked {
        let (flow, flags) = (self.boiler.flow, (self.boiler.has_flame, has_fault));
        if self.boiler.said.replace(flags) == Some(flags) && self.now % (5 * MINUTE) != 0 {
            return Ok(());
        }
        let [flame, fault] = [flags.0, flags.1].map(|is_on| if is_on { "ON" } else { "OFF" });
        let prefix = match self.plan.source {
            Source::EmsEsp => {
                let code = if has_fault { "6A" } else { "0H" };
                let data = format!(
                    r#"{{"burngas":"{flame}","curflowtemp":{flow:.1},"servicecode":"{code}"}}"#
                );
                return self.publish("ems-esp/boiler_data".into(), data, false);
            }
            Source::Esphome => "b",
            _ => {
                self.publish("OTGW/value/b/Tboiler".into(), format!("{flow:.1}"), false)?;
                "OTGW/value/b"
            }
        };
        self.publish(format!("{prefix}/flame"), flame.into(), false)?;
        self.publish(format!("{prefix}/fault"), fault.into(), false)
    }
}
