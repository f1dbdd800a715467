//! Temperatures over time, in the same memory for a year as for a day.

use std::{ops::Range, time::Duration};

use hearth_config::{Direction, PerDirection};

pub const COLUMNS: usize = 384;

/// The lowest and the highest value of some time, in °C.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Column {
    pub air: Option<Spread>,
    pub targets: PerDirection<Option<Spread>>,
}

pub struct Trace {
    pub span: Range<Duration>,
    pub columns: Vec<Column>,
}

impl Spread {
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}

impl Trace {
    pub fn new(span: Range<Duration>) -> Self {
        let columns = vec![Column::default(); COLUMNS];
        Self { span, columns }
    }

    /// How far along `at` is, from 0 to 1.
    pub fn share(&self, at: Duration) -> f64 {
        let Range { start, end } = self.span;
        at.saturating_sub(start).div_duration_f64(end - start)
    }

    pub fn note(&mut self, at: Duration, air: f64, targets: PerDirection<Option<f64>>) {
        if !self.span.contains(&at) {
            return;
        }
        let place = (self.share(at) * COLUMNS as f64) as usize;
        let column = &mut self.columns[place.min(COLUMNS - 1)];
        widen(&mut column.air, air);
        for direction in Direction::BOTH {
            if let Some(target) = targets[direction] {
                widen(&mut column.targets[direction], target);
            }
        }
    }
}

fn widen(spread: &mut Option<Spread>, value: f64) {
    let (low, high) = (value, value);
    let point = Spread { low, high };
    *spread = Some(spread.map_or(point, |spread| spread.join(point)));
}
