//! When a room may not be heated or cooled, whatever its agent wants.

use hearth_config::{Delta, Id, Room, Temperature};

use super::Hold;
use crate::{Direction, Sensed};

/// How far a temperature must come back from a limit before work resumes.
const RECOVERY: Delta = Delta::millikelvin(1000);

#[derive(Debug, Default)]
pub(super) struct Limits {
    watches: Vec<Watch>,
    blind: bool,
    has_fallback: bool,
}

#[derive(Debug)]
struct Watch {
    /// `None` is the room's own temperature, which counts only while it is known.
    sensor: Option<Id>,
    bars: Direction,
    bound: Temperature,
    sensed: Sensed,
    tripped: bool,
}

impl Limits {
    /// A limit that has tripped stays tripped if the new file still has it.
    pub fn configure(&mut self, room: &Room) {
        let named = room.limits.iter().flat_map(|limit| {
            [(Direction::Heat, limit.max), (Direction::Cool, limit.min)]
                .map(|(bars, bound)| (Some(limit.sensor.clone()), bars, bound))
        });
        let watch = |(sensor, bars, bound): (Option<Id>, Direction, Option<Temperature>)| {
            let bound = bound?;
            let same = |old: &Watch| old.sensor == sensor && old.bars == bars && old.bound == bound;
            let tripped = self.watches.iter().any(|old| same(old) && old.tripped);
            Some(Watch {
                sensor,
                bars,
                bound,
                sensed: Sensed::NeverRead,
                tripped,
            })
        };
        self.watches = named
            .chain([(None, Direction::Heat, room.ceiling)])
            .filter_map(watch)
            .collect();
        self.has_fallback = room.fallback_duty > 0.0;
    }

    /// Takes in the latest temperatures. True if the room's own has just ceased to be known.
    pub fn observe(&mut self, own: Sensed, sensed: impl Fn(&Id) -> Sensed) -> bool {
        for watch in &mut self.watches {
            watch.observe(watch.sensor.as_ref().map_or(own, &sensed));
        }
        let was_blind = std::mem::replace(&mut self.blind, own.known().is_none());
        self.blind && !was_blind
    }

    pub fn veto(&self, direction: Direction) -> Option<Hold> {
        let may_work_blind = direction == Direction::Heat && self.has_fallback;
        let mut watches = self.watches.iter().filter(|watch| watch.bars == direction);
        watches
            .find_map(Watch::veto)
            .or((self.blind && !may_work_blind).then_some(Hold::Blind))
    }

    pub fn tripped(&self, direction: Direction) -> bool {
        self.watches
            .iter()
            .any(|watch| watch.bars == direction && watch.tripped)
    }

    /// Whether the room's own last reading was too hot. It outlives a restart,
    /// so that one cannot open the way to heating the room blind.
    pub fn overheated(&self) -> bool {
        self.watches
            .iter()
            .any(|watch| watch.sensor.is_none() && watch.tripped)
    }

    pub fn recall_overheating(&mut self) {
        for watch in self
            .watches
            .iter_mut()
            .filter(|watch| watch.sensor.is_none())
        {
            watch.tripped = true;
        }
    }
}

impl Watch {
    fn observe(&mut self, sensed: Sensed) {
        self.sensed = sensed;
        match sensed {
            Sensed::Known(temperature) => {
                let margin = self.bars.shortfall(temperature, self.bound);
                self.tripped = margin <= Delta::ZERO || (self.tripped && margin < RECOVERY);
            }
            Sensed::Lost => self.tripped |= self.sensor.is_some(),
            Sensed::NeverRead => {}
        }
    }

    fn veto(&self) -> Option<Hold> {
        match (self.sensor.clone(), self.sensed) {
            (Some(sensor), Sensed::NeverRead) => Some(Hold::LimitNotRead { sensor }),
            (Some(sensor), Sensed::Lost) => Some(Hold::LimitLost { sensor }),
            (sensor, _) => self.tripped.then(|| Hold::Limit {
                sensor,
                bound: self.bound,
                resumes_at: match self.bars {
                    Direction::Heat => self.bound - RECOVERY,
                    Direction::Cool => self.bound + RECOVERY,
                },
            }),
        }
    }
}
