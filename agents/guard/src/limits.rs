//! When a zone may not be heated, or cooled.

use crate::{Direction, LimitSpec, ZoneSpec};

/// How far a temperature must come back from a limit before work resumes.
pub const RECOVERY_MILLIKELVIN: i16 = 1000;
const RECOVERY: i64 = RECOVERY_MILLIKELVIN as i64 * 1000;

/// In millionths of a degree Celsius.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Temperature(pub i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    NeverRead,
    Live(Temperature),
    /// It may be from before a limit tripped, so it cannot end the trip.
    Cached(Temperature),
    Lost,
}

/// What bars a zone. The number is an index into its limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Veto {
    Tripped(usize),
    SensorLost(usize),
    SensorNotRead(usize),
    /// The zone's own temperature is unknown.
    NoTemperature,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Limit {
    pub is_tripped: bool,
    is_read: bool,
    is_lost: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Zone {
    pub limits: Vec<Limit>,
    pub has_temperature: bool,
    /// Even a zone with a fallback stops when it loses its temperature. Enforcement clears this.
    pub is_interrupted: bool,
    pub is_fallback_spent: bool,
}

impl Limit {
    pub fn observe(&mut self, spec: &LimitSpec, reading: Reading) {
        (self.is_read, self.is_lost) = (reading != Reading::NeverRead, reading == Reading::Lost);
        let (Reading::Live(temperature) | Reading::Cached(temperature)) = reading else {
            self.is_tripped |= self.is_lost && spec.sensor.is_some();
            return;
        };
        let margin = match spec.bars {
            Direction::Heat => spec.at.0.saturating_sub(temperature.0),
            Direction::Cool => temperature.0.saturating_sub(spec.at.0),
        };
        if self.is_tripped && margin >= RECOVERY && reading == Reading::Cached(temperature) {
            self.is_read = false;
        } else {
            self.is_tripped = margin <= 0 || (self.is_tripped && margin < RECOVERY);
        }
    }

    fn veto(self, spec: &LimitSpec, index: usize) -> Option<Veto> {
        match spec.sensor {
            Some(_) if !self.is_read => Some(Veto::SensorNotRead(index)),
            Some(_) if self.is_lost => Some(Veto::SensorLost(index)),
            _ => self.is_tripped.then_some(Veto::Tripped(index)),
        }
    }
}

impl Zone {
    /// A limit that has tripped stays tripped if the new topology still has it.
    pub fn new(spec: &ZoneSpec, before: Option<(&ZoneSpec, &Self)>) -> Self {
        let limit = |limit: &LimitSpec| {
            let mut old = (before.iter()).flat_map(|(it, zone)| it.limits.iter().zip(&zone.limits));
            Limit {
                is_tripped: old.any(|(old, state)| old == limit && state.is_tripped),
                ..Limit::default()
            }
        };
        Self {
            limits: spec.limits.iter().map(limit).collect(),
            has_temperature: before.is_some_and(|(_, zone)| zone.has_temperature),
            is_interrupted: false,
            is_fallback_spent: false,
        }
    }

    pub fn veto(&self, spec: &ZoneSpec, direction: Direction) -> Option<Veto> {
        let limits = spec.limits.iter().zip(&self.limits).enumerate();
        let mut limits = limits.filter(|(_, (spec, _))| spec.bars == direction);
        let has_fallback =
            direction == Direction::Heat && spec.has_fallback && !self.is_fallback_spent;
        let is_blind = !self.has_temperature && (!has_fallback || self.is_interrupted);
        let veto = limits.find_map(|(index, (spec, limit))| limit.veto(spec, index));
        veto.or(is_blind.then_some(Veto::NoTemperature))
    }
}
