//! What goes wrong, how often, and for how long.

use super::{STEP, STORM, World};
use crate::simulation::{DAY, HOUR, Ms, checker::Checked, rng::Rng, tally::Kind, trace::moment};

kinds! { Fault:
    ValveOffline, ValveSilent, ValveFlat, ReportsLost, WritesLost, StuckShut, StuckOpen,
    BatteryChange, KnobTurn, SensorSilent, LimitReached, BoilerLockout, BoilerUnlit,
    GatewayOffline, GatewaySilent, HomeAssistantDown, BrokerDown, BridgeDown, Crash, Restart, Reload,
}

use Fault::*;

/// The faults of a valve that last.
pub const OF_A_VALVE: [Fault; 7] = [
    ValveOffline,
    ValveSilent,
    ValveFlat,
    ReportsLost,
    WritesLost,
    StuckShut,
    StuckOpen,
];

/// Each storm has only some kinds of fault, so that rare pairs meet often in some of them.
pub struct Storm {
    kinds: Vec<Fault>,
    mean_gap: Ms,
    pub owners_mean_gap: Ms,
}

impl Storm {
    pub fn draw(rng: &mut Rng) -> Self {
        let (share, mut kinds) = (rng.pick(&[20, 50, 100]), Vec::from(Fault::ALL));
        kinds.retain(|_| rng.percent(share));
        // A knob is turned more often than anything fails.
        kinds.extend([rng.pick(Fault::ALL), KnobTurn]);
        Self {
            kinds,
            mean_gap: rng.pick(&[HOUR / 3, HOUR, 4 * HOUR]),
            owners_mean_gap: rng.pick(&[HOUR, 4 * HOUR, DAY]),
        }
    }
}

impl World {
    pub(super) fn has(&self, fault: Fault, target: usize) -> bool {
        self.faults.contains_key(&(fault, target))
    }

    /// Whether something that comes once in `mean_gap` comes in this step.
    pub(super) fn happens(&mut self, mean_gap: Ms) -> bool {
        self.rng.below((mean_gap / STEP) as usize) == 0
    }

    pub(super) fn strike(&mut self) -> Checked {
        if !self.happens(self.storm.mean_gap) {
            return Ok(());
        }
        let fault = self.rng.pick(&self.storm.kinds);
        let Some(target) = self.target_of(fault).filter(|it| !self.has(fault, *it)) else {
            return Ok(());
        };
        // A turn of the last step counts before the next, or an exit.
        self.check_targets()?;
        self.coverage.count(fault);
        let length = match fault {
            BatteryChange | KnobTurn | Reload => 0,
            BrokerDown | BridgeDown | Crash | Restart => self.rng.span(4 * HOUR),
            _ => self.rng.span(DAY).max(self.rng.span(DAY)),
        };
        let ends = STORM.min(self.now + length);
        self.say(format!("! {fault:?} {target}, until {}", moment(ends)));
        self.faults.insert((fault, target), ends);
        match fault {
            ValveOffline => return self.announce_valve(target),
            GatewayOffline => return self.announce_gateway(),
            HomeAssistantDown => return self.announce_home_assistant(),
            BridgeDown => return self.announce_bridge(),
            BrokerDown => self.lose_broker(),
            BatteryChange => self.valves[target].reset(),
            KnobTurn => self.turn_knob(target),
            Crash => self.halt(),
            Restart => return self.exit(),
            Reload => return self.reload(),
            _ => {}
        }
        Ok(())
    }

    /// `None` if it has drawn something that cannot fail in this way.
    fn target_of(&mut self, fault: Fault) -> Option<usize> {
        let (valve, room) = (
            self.rng.below(self.valves.len()),
            self.rng.below(self.rooms.len()),
        );
        match fault {
            KnobTurn | BatteryChange => Some(valve).filter(|it| !self.has(ValveFlat, *it)),
            SensorSilent => Some(room).filter(|it| self.plan.rooms[*it].has_sensor),
            LimitReached => Some(room).filter(|it| self.plan.rooms[*it].has_limit),
            BoilerLockout | BoilerUnlit | GatewayOffline | GatewaySilent => {
                self.plan.source.modulates().then_some(0)
            }
            HomeAssistantDown => self.plan.streams.then_some(0),
            BrokerDown | BridgeDown => Some(0),
            Crash | Restart | Reload => self.host.is_up().then_some(0),
            _ => Some(valve),
        }
    }

    pub(super) fn end_faults(&mut self) -> Checked {
        let now = self.now;
        for ((fault, target), _) in Vec::from_iter(self.faults.extract_if(.., |_, at| *at <= now)) {
            self.say(format!("! {fault:?} {target} ends"));
            match fault {
                ValveOffline => self.announce_valve(target)?,
                ValveFlat => self.valves[target].reset(),
                GatewayOffline => self.announce_gateway()?,
                HomeAssistantDown => self.announce_home_assistant()?,
                BridgeDown => self.restart_bridge()?,
                Crash | Restart => self.boot()?,
                _ => {}
            }
        }
        Ok(())
    }
}
