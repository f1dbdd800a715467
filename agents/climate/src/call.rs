//! The messages between rooms and plants, and the skill through which both order equipment.

use bdi::{Belief, Cx, Time};
use hearth_config::{Delta, Direction, Id};

use crate::dispatch::{Demand, Order, Rank, Run};

/// An agent's only output. It holds an order, which dispatch carries out as far as the guard allows.
#[derive(Debug, Default)]
pub(crate) struct Hvac {
    pub order: Order,
}

/// A room's call for heating, cooling or the fan. Each call replaces the room's previous call.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub room: Id,
    pub direction: Option<Direction>,
    pub gap: Delta,
    /// The call is one PWM pulse of many, so the plant may delay it to save a start.
    pub can_wait: bool,
    pub backup: bool,
    pub fan: bool,
    pub rank: Rank,
    /// Only from a room with thermostats or a modulating boiler.
    pub amount: Option<Demand>,
}

impl Belief for Call {
    fn same_key(&self, other: &Self) -> bool {
        self.room == other.room
    }
}

/// A plant's answer to a room that must wait while the opposite direction is served.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct OthersTurn {
    pub plant: Id,
    pub direction: Direction,
    pub rooms: Vec<Id>,
    pub is_for_frost: bool,
    /// `None` when the turn has no end in sight.
    pub until: Option<Time>,
}

impl Belief for OthersTurn {}

/// Leaves `order` in the agent's [`Hvac`] skill. The trace names the action after `direction`.
pub(crate) fn place_order(cx: &Cx, direction: Option<Direction>, order: Order) -> bdi::Result {
    let action = direction.map_or("stop", Direction::name);
    cx.act(action, |hvac: &mut Hvac| hvac.order = order)
}

/// Merges the calls for `direction`, and every call for the fan, into one order.
pub(crate) fn order<'a>(
    calls: impl IntoIterator<Item = &'a Call>,
    direction: Option<Direction>,
) -> Order {
    let mut order = Order::default();
    for call in calls {
        order.fans.extend(call.fan.then(|| call.room.clone()));
        let Some(direction) = direction.filter(|_| call.direction == direction) else {
            continue;
        };
        let Call { gap, rank, .. } = *call;
        let run = order.run.get_or_insert(Run {
            direction,
            rooms: [].into(),
            gap,
            backup: false,
            rank,
        });
        (order.demands).extend(call.amount.map(|it| (call.room.clone(), it)));
        run.rooms.insert(call.room.clone());
        (run.gap, run.rank) = (run.gap.max(gap), run.rank.max(rank));
        run.backup |= call.backup;
    }
    order
}
