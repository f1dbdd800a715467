//! Hearth's own electric loads, as the meter sees them.

use std::collections::{BTreeMap, BTreeSet};

use hearth_config::{Config, Id, Load};
use hearth_guard::RelayId;

use super::{Budget, Claim};
use crate::dispatch::{
    relays::{RelayBank, agent_time},
    scheduler::StageRequest,
};

/// The relays that have electric watts. Whatever the rest draw counts among the other loads.
#[derive(Debug, Clone)]
pub(in crate::dispatch) struct Loads {
    watts: BTreeMap<RelayId, f64>,
    stages: BTreeSet<RelayId>,
    compressors: BTreeSet<RelayId>,
}

impl Loads {
    pub fn of<'a>(house: &Config, stages: impl Iterator<Item = &'a Id>, bank: &RelayBank) -> Self {
        let watts = |id| Some((bank.id(id)?, f64::from(house.electric_watts(id))));
        let compressors = (house.relays.iter()).filter(|(_, it)| it.load == Load::Compressor);
        Self {
            watts: (house.relays.keys().filter_map(watts))
                .filter(|(_, watts)| *watts > 0.0)
                .collect(),
            stages: stages.filter_map(|id| bank.id(id)).collect(),
            compressors: compressors.filter_map(|(id, _)| bank.id(id)).collect(),
        }
    }

    /// What they draw now.
    pub fn watts(&self, bank: &RelayBank) -> f64 {
        let running = self.watts.iter().filter(|(id, _)| bank.is_running(**id));
        running.map(|(_, watts)| watts).sum()
    }

    /// Takes from the budget what cannot be switched off.
    pub fn count(&self, bank: &RelayBank, budget: &mut Budget) {
        for (&id, &watts) in &self.watts {
            match bank.guard.relay(id).run() {
                Some((_, free_at)) if self.stages.contains(&id) => {
                    budget.count_running(watts, agent_time(free_at));
                }
                _ if bank.is_running(id) => budget.count_fixed(watts),
                _ => {}
            }
        }
    }

    /// `None` for a stage that is not electric, whatever its fan and pump draw.
    pub fn claim(&self, stage: &StageRequest, bank: &RelayBank) -> Option<Claim> {
        let id = bank.id(&stage.relay)?;
        let supports = stage.supports.iter().filter_map(|(it, _)| bank.id(it));
        let to_start = supports.filter(|&it| stage.running.is_none() && !bank.is_running(it));
        let (_, rank) = stage.rank;
        Some(Claim {
            watts: self.watts.get(&id)?
                + to_start.filter_map(|it| self.watts.get(&it)).sum::<f64>(),
            is_compressor: self.compressors.contains(&id),
            min_on: bank.guard.relay(id).spec.min_on,
            free_at: stage.running.map(|(_, free_at)| free_at),
            is_urgent: rank.frost || rank.overdue,
        })
    }
}
