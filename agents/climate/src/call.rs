//! What rooms and plants say to each other, and the skill through which either acts.

use bdi::{Belief, Time};
use hearth_config::{Delta, Direction, Id};

use crate::guard::{Order, Rank, Run};

/// The only skill that acts on the house. It moves no relay: the guard reads it, and does what is safe.
#[derive(Debug, Default)]
pub(crate) struct Hvac {
    pub order: Order,
}

/// All that a room asks of its equipment. Each replaces the room's last.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub room: Id,
    pub direction: Option<Direction>,
    pub gap: Delta,
    /// It is one pulse of many, and may be put off to spare the plant a start.
    pub can_wait: bool,
    pub backup: bool,
    pub fan: bool,
    pub rank: Rank,
}

impl Belief for Call {
    fn same_key(&self, other: &Self) -> bool {
        self.room == other.room
    }
}

/// A plant's answer to a room that must wait.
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

/// Serves the calls that go in `direction`.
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
        run.rooms.insert(call.room.clone());
        (run.gap, run.rank) = (run.gap.max(gap), run.rank.max(rank));
        run.backup |= call.backup;
    }
    order
}
