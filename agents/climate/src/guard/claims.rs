//! The power that a circuit asks of the [rota](super::rota).

use hearth_config::Id;

use super::{
    circuit::Circuit,
    health::Health,
    rota::{Claim, Claims},
    switchboard::Switchboard,
};

impl Circuit {
    pub fn claims(&self, board: &Switchboard) -> Claims {
        let stages = self.stage_claims(board);
        let is_claimed = |relay: &Id| stages.iter().any(|claim| claim.relay == *relay);
        let stuck = (self.equipment.stage_relays())
            .filter(|it| board.may_be_on(it) && !board.is_on(it) && !is_claimed(it));
        let reversing = (self.equipment.reversing.iter())
            .map(|it| &it.valve)
            .filter(|it| self.direction.is_some() || board.may_be_on(it));
        let ordered = self.ordered_supports();
        let watts = stuck
            .chain(reversing)
            .chain(ordered)
            .map(|it| board.power(it));
        let standing = watts.sum::<u64>() + self.zones.standing_watts(board);
        Claims { standing, stages }
    }

    /// The fan and the pump, where they are wanted for their own sake.
    pub fn ordered_supports(&self) -> impl Iterator<Item = &Id> {
        let (fan, pump) = (self.equipment.fan.iter(), self.equipment.pump.iter());
        let is_exercised =
            |pump: &&Id| self.direction.is_none() && self.order.exercise.contains(pump);
        fan.filter(|_| !self.order.fans.is_empty())
            .chain(pump.filter(is_exercised))
    }

    /// Of the wanted stages that run, or lack only the power to.
    fn stage_claims(&self, board: &Switchboard) -> Vec<Claim> {
        let (Some(way), Some(run)) = (self.direction, &self.order.run) else {
            return Vec::new();
        };
        let claim = |relay: &Id| {
            let running = board.get(relay)?.run();
            let supports = (self.supports(relay, board))
                .filter(|it| board.power(it) > 0 && !self.ordered_supports().any(|own| own == *it));
            let claim = Claim {
                relay: relay.clone(),
                watts: board.power(relay),
                supports: supports.map(|it| (it.clone(), board.power(it))).collect(),
                rank: (self.health(relay, way, board) != Health::Failed, run.rank),
                running,
            };
            let draws = claim.watts > 0 || !claim.supports.is_empty();
            (draws && (running.is_some() || self.may_start(relay, way, board).is_ok()))
                .then_some(claim)
        };
        self.eligible(board).iter().filter_map(claim).collect()
    }
}
