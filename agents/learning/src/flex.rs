//! How far a room may drift to use cheap hours, and what those hours cost.

use std::{
    ops::{Range, RangeInclusive},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Delta, Direction, PerDirection, Temperature};

use super::{HOUR, model::sign};

/// Prices that differ by less than this share of their mean are flat: no drift would pay. The band
/// opens as they differ more, and is whole at `FULL_SPREAD`.
const LEAST_SPREAD: f64 = 0.05;
const FULL_SPREAD: f64 = 0.35;
/// Stored heat leaks, so with no model to weigh that, the price must rise by this share of the mean.
const WORTH_STORING: f64 = 0.35;
/// A difference of duty, or of kelvins, that is worth a word.
const CLEAR_GAP: f64 = 0.1;

/// The band about a room's target, and the prices to plan against.
#[derive(Debug, Clone, PartialEq)]
pub struct Flex {
    under: f64,
    over: f64,
    range: RangeInclusive<f64>,
    directions: PerDirection<bool>,
    prices: Vec<(Range<Time>, f64)>,
}

/// What a plan under [`Flex`] does that a plan for the target alone would not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drift {
    /// It works past the target, while energy is cheap.
    Storing,
    /// It works less than the target would take.
    Saving,
}

impl Drift {
    /// `steady` is the duty that the target alone would get, and `excess` how far past it the room is.
    pub(crate) fn of(duty: f64, steady: f64, excess: f64) -> Option<Self> {
        if duty > steady + CLEAR_GAP && excess > -CLEAR_GAP {
            Some(Self::Storing)
        } else {
            (duty < steady - CLEAR_GAP).then_some(Self::Saving)
        }
    }
}

impl Flex {
    /// `prices` are in order, in any one unit.
    pub fn new(under: Delta, over: Delta, prices: Vec<(Range<Time>, f64)>) -> Self {
        Self {
            under: under.kelvin(),
            over: over.kelvin(),
            range: f64::MIN..=f64::MAX,
            directions: PerDirection::from_fn(|_| true),
            prices,
        }
    }

    /// Keeps the band within these temperatures. A target outside them stands as it is.
    #[must_use]
    pub fn within(mut self, range: RangeInclusive<Temperature>) -> Self {
        self.range = range.start().celsius()..=range.end().celsius();
        self
    }

    /// Leaves out a direction whose energy the prices are not for.
    #[must_use]
    pub fn only(mut self, directions: PerDirection<bool>) -> Self {
        self.directions = directions;
        self
    }

    /// Where a room with no model should aim instead of `targets[direction]`: past it through the
    /// last `storing` before energy gets dearer, and otherwise short of it. `None` if the prices
    /// give no cause to drift.
    pub fn aim(
        &self,
        now: Time,
        direction: Direction,
        targets: PerDirection<Option<Temperature>>,
        storing: Duration,
    ) -> Option<(Temperature, Drift)> {
        let offer = self.offer(now, direction, targets[direction.opposite()])?;
        let (sign, hours) = (sign(direction), storing.div_duration_f64(HOUR));
        let (lowest, highest) = offer.band(sign * targets[direction]?.celsius());
        let present = offer.prices.first()?.1 / offer.unit;
        let later = offer.cost_of(hours..2.0 * hours) / hours;
        let (aim, drift) =
            match later - present > WORTH_STORING && present < offer.mean / offer.unit {
                true => (highest, Drift::Storing),
                false => (lowest, Drift::Saving),
            };
        Some((Temperature::from_celsius(sign * aim)?, drift))
    }

    /// `None` unless the present price is known, and the coming day's prices differ. `other` is
    /// the target in the opposite direction.
    pub(crate) fn offer(
        &self,
        now: Time,
        direction: Direction,
        other: Option<Temperature>,
    ) -> Option<Offer<'_>> {
        let prices = &self.prices[self.prices.partition_point(|(it, _)| it.end <= now)..];
        let prices = &prices[..prices.partition_point(|(it, _)| it.start < now + 24 * HOUR)];
        prices
            .first()
            .filter(|(it, _)| it.start <= now && self.directions[direction])?;
        // Hours that have passed count too, so the last dear hours of a feed still look dear.
        let (mut hours, mut sum, mut size) = (0.0, 0.0, 0.0);
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        let near = (self.prices.iter()).skip_while(|(it, _)| it.end + 12 * HOUR < now);
        for (period, price) in near.take_while(|(it, _)| it.start < now + 24 * HOUR) {
            let length = (period.end - period.start).div_duration_f64(HOUR);
            hours += length;
            (sum, size) = (sum + length * price, size + length * price.abs());
            (least, most) = (least.min(*price), most.max(*price));
        }
        let opening = ((most - least) * hours / size - LEAST_SPREAD) / (FULL_SPREAD - LEAST_SPREAD);
        (opening > 0.0).then(|| Offer {
            under: self.under * opening.min(1.0),
            over: self.over * opening.min(1.0),
            range: &self.range,
            now,
            direction,
            other: other.map(|it| sign(direction) * it.celsius()),
            prices,
            mean: sum / hours,
            unit: size / hours,
        })
    }
}

/// [`Flex`] at one moment. Its temperatures are mirrored for cooling, so more is always warmer.
pub(crate) struct Offer<'a> {
    under: f64,
    over: f64,
    range: &'a RangeInclusive<f64>,
    now: Time,
    direction: Direction,
    other: Option<f64>,
    prices: &'a [(Range<Time>, f64)],
    mean: f64,
    unit: f64,
}

impl Offer<'_> {
    /// How far the room may fall short of `target`, and how far it may go past, as temperatures.
    pub fn band(&self, target: f64) -> (f64, f64) {
        let Self {
            under, over, range, ..
        } = self;
        let (lowest, highest) = match self.direction {
            Direction::Heat => (
                range.start().max(target - under),
                range.end().min(target + over),
            ),
            Direction::Cool => (
                (-range.end()).max(target - over),
                (-range.start()).min(target + under),
            ),
        };
        // Past the middle of its two targets, the room would change direction and undo its work.
        let middle = self.other.map_or(highest, |it| f64::midpoint(target, it));
        (lowest.min(target), highest.min(middle).max(target))
    }

    /// What running through these hours from now costs, in hours at a usual price. An hour with no
    /// known price has the mean.
    pub fn cost_of(&self, hours: Range<f64>) -> f64 {
        let [start, end] = [hours.start, hours.end].map(|it| self.now + HOUR.mul_f64(it));
        let first = self.prices.partition_point(|(it, _)| it.end <= start);
        let known = (self.prices[first..].iter()).take_while(|(it, _)| it.start < end);
        let extra = known.map(|(period, price)| {
            (period.end.min(end) - period.start.max(start)).div_duration_f64(HOUR)
                * (price - self.mean)
        });
        (self.mean * (hours.end - hours.start) + extra.sum::<f64>()) / self.unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a room with these targets aims at each hour, if the first seven cost half.
    fn aims(direction: Direction, heat: i16, cool: i16) -> [f64; 3] {
        let at = |hour| Time::from_start(hour * HOUR);
        let prices = vec![(at(0)..at(7), 0.1), (at(7)..at(24), 0.2)];
        let flex = Flex::new(Delta::millikelvin(500), Delta::millikelvin(1500), prices);
        let [heat, cool] = [heat, cool].map(|it| Some(Temperature::whole_celsius(it)));
        [1, 6, 12].map(|hour| {
            let aim = flex.aim(at(hour), direction, PerDirection { heat, cool }, 2 * HOUR);
            aim.unwrap().0.celsius()
        })
    }

    #[test]
    fn a_room_with_no_model_stores_only_just_before_the_price_rises() {
        assert_eq!(aims(Direction::Heat, 20, 26), [19.5, 21.5, 19.5]);
        assert_eq!(aims(Direction::Cool, 20, 26), [27.5, 25.5, 27.5]);
    }

    #[test]
    fn it_stores_no_further_than_the_middle_of_two_targets() {
        assert_eq!(aims(Direction::Heat, 20, 22)[1], 21.0);
    }
}
