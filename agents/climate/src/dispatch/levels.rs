//! A boiler's flow temperature, and each thermostat's share of it.
//!
//! The flow is the lowest at which the neediest room gets its [`Demand`] with its valves wide open.
//! The other rooms throttle theirs.

use bdi::Time;
use hearth_config::{Direction, Id};
use hearth_guard::RelayId;

use super::{
    Demand,
    circuit::Circuit,
    relays::{RelayBank, guard_time},
};

/// A radiator's output grows as this power of how much warmer than the air its water is.
const RADIATOR_EXPONENT: f64 = 1.3;
const FULL: u8 = 100;
const LEAST: u8 = 30;
/// A valve that must be a flow path opens well clear of its seat.
const LEAST_AS_FLOW_PATH: u8 = 50;

/// The flow temperature that a boiler is asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Flow {
    pub celsius: u8,
    /// The room that needs it.
    pub room: Id,
    /// The burner has cycled by itself, and idles at `min_flow` until this.
    pub rests_until: Option<Time>,
}

impl Demand {
    /// A `percent` of 100 takes `max_flow`.
    fn flow(self, max_flow: u8) -> f64 {
        let (air, share) = (self.air.celsius(), f64::from(self.percent) / 100.0);
        air + (f64::from(max_flow) - air) * share.powf(RADIATOR_EXPONENT.recip())
    }

    /// How much of what `flow` can give the room needs, in percent.
    fn share_of(self, flow: u8, max_flow: u8) -> f64 {
        let excess = |flow: u8| (f64::from(flow) - self.air.celsius()).max(1.0);
        f64::from(self.percent) / (excess(flow) / excess(max_flow)).powf(RADIATOR_EXPONENT)
    }
}

impl Circuit {
    pub fn set_levels(&mut self, bank: &mut RelayBank) {
        self.flow = self.needed_flow(bank);
        for (relay, boiler) in &self.boilers {
            let wanted = self.flow.as_ref().filter(|it| it.rests_until.is_none());
            let celsius = wanted.map_or(0, |it| it.celsius);
            (bank.guard).set_level(*relay, celsius.max(boiler.min_flow));
        }
        let spec = self.view(bank).spec;
        let needs_path = !spec.has_bypass && spec.valves().next().is_some();
        let least = if needs_path {
            LEAST_AS_FLOW_PATH
        } else {
            LEAST
        };
        for zone in &self.zones {
            let demand = self.order.demands.get(&zone.room);
            let level = (demand.filter(|it| it.modulates)).map_or(FULL, |it| self.share(*it));
            // A valve that only stays open as a flow path is not moved.
            let stays = |relay: RelayId| !zone.is_served && bank.is_on(relay);
            for relay in Vec::from_iter(zone.thermostats.iter().filter(|it| !stays(**it))) {
                bank.guard.set_level(*relay, level.clamp(least, FULL));
            }
        }
    }

    /// Frost does not wait for the burner's rest.
    fn burner_rests(&self, bank: &RelayBank) -> bool {
        let is_frost = self.order.run.as_ref().is_some_and(|it| it.rank.frost);
        let until = self.burner_rests_until.filter(|_| !is_frost);
        until.is_some_and(|it| !bank.guard.has_passed(guard_time(it)))
    }

    /// A room whose valves are not open counts only while no room's are: it may never get heat.
    fn needed_flow(&self, bank: &RelayBank) -> Option<Flow> {
        let max_flow = self.max_flow()?;
        let rests_until = self.burner_rests_until.filter(|_| self.burner_rests(bank));
        let need = |zone: usize| {
            let room = &self.zones[zone].room;
            let celsius = self.order.demands.get(room)?.flow(max_flow).round() as u8;
            let room = room.clone();
            Some((
                self.opens(zone, bank),
                Flow {
                    celsius,
                    room,
                    rests_until,
                },
            ))
        };
        let needs = self.served().filter_map(need);
        let (_, flow) = needs.max_by_key(|(opens, flow)| (*opens, flow.celsius))?;
        let min_flow = self.boilers.iter().map(|(_, it)| it.min_flow).min()?;
        let celsius = flow.celsius.clamp(min_flow, max_flow);
        Some(Flow { celsius, ..flow })
    }

    fn max_flow(&self) -> Option<u8> {
        let flows = self.boilers.iter().map(|(_, it)| it.max_flow);
        flows
            .max()
            .filter(|_| self.direction == Some(Direction::Heat))
    }

    fn share(&self, demand: Demand) -> u8 {
        match self.flow.as_ref().zip(self.max_flow()) {
            Some((flow, max_flow)) => demand.share_of(flow.celsius, max_flow).round() as u8,
            None => demand.percent,
        }
    }
}
