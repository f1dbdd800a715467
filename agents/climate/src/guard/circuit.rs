//! The equipment of one room, and the interlock between its heating and its cooling.

use bdi::Time;
use hearth_config::{Equipment, Id};

use super::{Hold, HvacStatus, limits::Limits, switchboard::Switchboard};
use crate::{Direction, direction::EachWay};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Activity {
    #[default]
    Never,
    Running,
    StoppedAt(Time),
}

#[derive(Debug)]
pub(super) struct Circuit {
    pub equipment: Equipment,
    pub limits: Limits,
    activity: EachWay<Activity>,
    /// The direction that ran last, if the equipment has both.
    pub last: Option<Direction>,
}

impl Circuit {
    pub fn new(equipment: Equipment) -> Self {
        Self {
            equipment,
            limits: Limits::default(),
            activity: EachWay::default(),
            last: None,
        }
    }

    pub fn relay(&self, direction: Direction) -> Option<&Id> {
        match direction {
            Direction::Heat => self.equipment.heat.as_ref(),
            Direction::Cool => self.equipment.cool.as_ref(),
        }
    }

    pub fn relays(&self) -> impl Iterator<Item = &Id> {
        Direction::BOTH
            .into_iter()
            .filter_map(|direction| self.relay(direction))
    }

    /// `direction` may have been running until `now`, before a restart.
    pub fn recall(&mut self, direction: Direction, now: Time) {
        self.activity[direction] = Activity::StoppedAt(now);
    }

    /// Moves the relays as far towards `demand` as the rules allow. Stops come before starts.
    pub fn steer(
        &mut self,
        demand: Option<Direction>,
        board: &mut Switchboard,
    ) -> (HvacStatus, Option<Hold>) {
        self.track(board);
        let mut hold = None;
        for direction in Direction::BOTH {
            let Some(relay) = self.relay(direction) else {
                continue;
            };
            let opposed = self.activity[direction.opposite()] == Activity::Running;
            if self.limits.veto(direction).is_some() {
                board.cut(relay);
            } else if demand != Some(direction) || opposed {
                hold = hold.or(board.stop(relay).err());
            }
        }
        self.track(board);
        if let (Some(direction), None) = (demand, &hold) {
            hold = self.start(direction, board).err();
        }
        (self.status(board), hold)
    }

    pub fn status(&mut self, board: &Switchboard) -> HvacStatus {
        self.track(board);
        let is_running = |&direction: &Direction| {
            self.relay(direction)
                .and_then(|id| board.get(id))
                .is_some_and(|c| c.is_running())
        };
        HvacStatus {
            running: Direction::BOTH.into_iter().find(is_running),
            heat_stopped_at: match self.activity.heat {
                Activity::StoppedAt(at) => Some(at),
                Activity::Never | Activity::Running => None,
            },
        }
    }

    fn start(&self, direction: Direction, board: &mut Switchboard) -> Result<(), Hold> {
        let Some(relay) = self.relay(direction) else {
            return Ok(());
        };
        if let Some(veto) = self.limits.veto(direction) {
            return Err(veto);
        }
        let other = direction.opposite();
        match self.activity[other] {
            _ if board.get(relay).is_some_and(|contactor| contactor.is_on()) => Ok(()),
            Activity::Running => Err(Hold::MayStillRun { other }),
            Activity::StoppedAt(at) if board.now < at + self.equipment.changeover => {
                Err(Hold::Changeover {
                    until: at + self.equipment.changeover,
                })
            }
            Activity::Never | Activity::StoppedAt(_) => board.start(relay),
        }
    }

    fn track(&mut self, board: &Switchboard) {
        for direction in Direction::BOTH {
            let contactor = self.relay(direction).and_then(|id| board.get(id));
            if contactor.is_some_and(|contactor| contactor.may_be_on()) {
                self.activity[direction] = Activity::Running;
                if self.relay(direction.opposite()).is_some() {
                    self.last = Some(direction);
                }
            } else if self.activity[direction] == Activity::Running {
                self.activity[direction] = Activity::StoppedAt(board.now);
            }
        }
    }
}
