//! A room as a zone of its circuit, and its limits in the house file's terms.

use hearth_config::{Delta, Direction, Id, Room, Temperature};
use hearth_guard::{self as guard, LimitSpec, RECOVERY_MILLIKELVIN, Reading, RelayId};
use serde::{Deserialize, Serialize};

use super::{
    Hold, HvacStatus, Veto,
    relays::{guard_temperature, to_guard},
};
use crate::{Sensed, thermometer::Evidence};

const RECOVERY: Delta = Delta::millikelvin(RECOVERY_MILLIKELVIN);

/// One bound on one sensor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bound {
    /// `None` is the room's own temperature.
    sensor: Option<Id>,
    pub bars: Direction,
    at: Temperature,
}

#[derive(Debug, Clone)]
pub(super) struct Zone {
    pub room: Id,
    sensors: Vec<Id>,
    /// In the order of the guard's limits.
    pub bounds: Vec<Bound>,
    /// The relays that stand for its thermostats.
    pub thermostats: Vec<RelayId>,
    /// The room is in the run that is ordered, and no limit bars it.
    pub is_served: bool,
    /// Why its valve is not as it should be.
    pub hold: Option<Hold>,
    /// The share of the time, in percent, whose heat the room has had with no reading.
    pub blind_bound: Option<u8>,
    pub status: HvacStatus,
}

impl Zone {
    pub fn new(id: &Id, room: &Room, status: HvacStatus) -> Self {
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
        Self {
            room: id.clone(),
            sensors: room.sensors.clone(),
            bounds: bounds.collect(),
            thermostats: Vec::new(),
            is_served: false,
            hold: None,
            blind_bound: None,
            status,
        }
    }

    pub fn limit_specs(&self) -> Vec<LimitSpec> {
        let spec = |Bound { sensor, bars, at }: &Bound| LimitSpec {
            sensor: sensor.as_ref().map(|it| it.as_str().into()),
            bars: to_guard(*bars),
            at: guard_temperature(*at),
        };
        self.bounds.iter().map(spec).collect()
    }

    /// What one limit is shown. `own` is the room's temperature.
    pub fn reading(
        &self,
        limit: usize,
        own: Sensed,
        evidence: impl Fn(&Id) -> Evidence,
    ) -> Reading {
        let Evidence { sensed, may_be_old } = match &self.bounds[limit].sensor {
            Some(sensor) => evidence(sensor),
            None => Evidence {
                sensed: own,
                may_be_old: self.sensors.iter().any(|it| evidence(it).may_be_old),
            },
        };
        match sensed {
            Sensed::Known(it) if may_be_old => Reading::Cached(guard_temperature(it)),
            Sensed::Known(it) => Reading::Live(guard_temperature(it)),
            Sensed::NeverRead => Reading::NeverRead,
            Sensed::Lost => Reading::Lost,
        }
    }

    pub fn named(&self, veto: guard::Veto) -> Veto {
        let sensor = |limit: usize| self.bounds[limit].sensor.clone();
        let veto = match veto {
            guard::Veto::Tripped(limit) => {
                let Bound { bars, at, .. } = self.bounds[limit];
                Some(Veto::Limit {
                    sensor: sensor(limit),
                    bound: at,
                    resumes_at: if bars == Direction::Heat {
                        at - RECOVERY
                    } else {
                        at + RECOVERY
                    },
                })
            }
            guard::Veto::SensorLost(limit) => {
                sensor(limit).map(|sensor| Veto::LimitLost { sensor })
            }
            guard::Veto::SensorNotRead(limit) => {
                sensor(limit).map(|sensor| Veto::LimitNotRead { sensor })
            }
            guard::Veto::NoTemperature => {
                self.blind_bound.map(|percent| Veto::BlindHeat { percent })
            }
        };
        veto.unwrap_or(Veto::NoTemperature)
    }
}
