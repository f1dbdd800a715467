//! When a room may not be heated or cooled, whatever its agent wants.

use hearth_config::{Delta, Direction, Id, Room, Temperature};
use serde::{Deserialize, Serialize};

use super::Veto;
use crate::{Sensed, thermometer::Evidence};

/// How far a temperature must come back from a limit before work resumes.
const RECOVERY: Delta = Delta::millikelvin(1000);

#[derive(Debug, Default)]
pub(super) struct Limits {
    watches: Vec<Watch>,
    own_sensors: Vec<Id>,
    sighted: bool,
    has_fallback: bool,
    /// Set for the moment in which the room goes blind.
    pub interrupted: bool,
}

/// One bound on one sensor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bound {
    /// `None` is the room's own temperature, which counts only while it is known.
    sensor: Option<Id>,
    bars: Direction,
    at: Temperature,
}

#[derive(Debug)]
struct Watch {
    bound: Bound,
    sensed: Sensed,
    tripped: bool,
}

pub(super) struct Seen {
    pub went_blind: bool,
    pub latches_changed: bool,
}

impl Limits {
    /// A limit that has tripped stays tripped if the new file still has it.
    pub fn configure(&mut self, room: &Room) {
        let named = room.limits.iter().flat_map(|limit| {
            [(Direction::Heat, limit.max), (Direction::Cool, limit.min)]
                .map(|(bars, at)| (Some(limit.sensor.clone()), bars, at))
        });
        let bounds = named.chain([(None, Direction::Heat, room.ceiling)]);
        let bounds = bounds.filter_map(|(sensor, bars, at)| {
            Some(Bound {
                sensor,
                bars,
                at: at?,
            })
        });
        let latched = self.latched();
        self.watches = bounds
            .map(|bound| Watch {
                bound,
                sensed: Sensed::NeverRead,
                tripped: false,
            })
            .collect();
        self.latch(&latched);
        self.own_sensors.clone_from(&room.sensors);
        self.has_fallback = room.fallback_duty > 0.0;
    }

    pub fn observe(&mut self, own: Sensed, sensed: impl Fn(&Id) -> Evidence) -> Seen {
        let of_room = Evidence {
            sensed: own,
            may_be_old: self.own_sensors.iter().any(|id| sensed(id).may_be_old),
        };
        let mut latches_changed = false;
        for watch in &mut self.watches {
            let before = watch.tripped;
            watch.observe(watch.bound.sensor.as_ref().map_or(of_room, &sensed));
            latches_changed |= watch.tripped != before;
        }
        let was_sighted = std::mem::replace(&mut self.sighted, own.known().is_some());
        Seen {
            went_blind: was_sighted && !self.sighted,
            latches_changed,
        }
    }

    pub fn veto(&self, direction: Direction) -> Option<Veto> {
        let may_work_blind = direction == Direction::Heat && self.has_fallback && !self.interrupted;
        let mut watches = self
            .watches
            .iter()
            .filter(|watch| watch.bound.bars == direction);
        watches
            .find_map(Watch::veto)
            .or((!self.sighted && !may_work_blind).then_some(Veto::Blind))
    }

    pub fn tripped(&self, direction: Direction) -> bool {
        self.watches
            .iter()
            .any(|watch| watch.bound.bars == direction && watch.tripped)
    }

    /// The limits that have tripped. They outlive a restart, so that one cannot open the way to
    /// heating an overheated room blind.
    pub fn latched(&self) -> Vec<Bound> {
        self.watches
            .iter()
            .filter(|watch| watch.tripped)
            .map(|watch| watch.bound.clone())
            .collect()
    }

    pub fn latch(&mut self, bounds: &[Bound]) {
        for watch in &mut self.watches {
            watch.tripped = bounds.contains(&watch.bound);
        }
    }
}

impl Watch {
    fn observe(&mut self, Evidence { sensed, may_be_old }: Evidence) {
        self.sensed = sensed;
        match sensed {
            Sensed::Known(temperature) => {
                let margin = self.bound.bars.shortfall(temperature, self.bound.at);
                if self.tripped && may_be_old && margin >= RECOVERY {
                    self.sensed = Sensed::NeverRead;
                    return;
                }
                self.tripped = margin <= Delta::ZERO || (self.tripped && margin < RECOVERY);
            }
            Sensed::Lost => self.tripped |= self.bound.sensor.is_some(),
            Sensed::NeverRead => {}
        }
    }

    fn veto(&self) -> Option<Veto> {
        let Bound { sensor, bars, at } = &self.bound;
        match (sensor.clone(), self.sensed) {
            (Some(sensor), Sensed::NeverRead) => Some(Veto::LimitNotRead { sensor }),
            (Some(sensor), Sensed::Lost) => Some(Veto::LimitLost { sensor }),
            (sensor, _) => self.tripped.then(|| Veto::Limit {
                sensor,
                bound: *at,
                resumes_at: match bars {
                    Direction::Heat => *at - RECOVERY,
                    Direction::Cool => *at + RECOVERY,
                },
            }),
        }
    }
}
