//! The weather of a run, made up or read from a file.

mod epw;
mod synthetic;

use std::{fmt, time::Duration};

use hearth_config::Temperature;
use hearth_drivers::physics::Weather;
use jiff::civil::Date;

pub use self::{epw::Epw, synthetic::Climate};
use super::trace::Spread;

pub const DAY: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Copy)]
struct Hour {
    celsius: f64,
    /// On level ground, in W/m².
    sunshine: f64,
}

/// Whole days of weather.
pub struct Period {
    pub start: Date,
    pub days: u16,
    /// What the reader of the figures should know about it.
    pub notes: Vec<String>,
    source: String,
    /// From 01:00 on the first day, to the midnight that ends the last.
    hours: Vec<Hour>,
}

impl Period {
    pub fn length(&self) -> Duration {
        DAY * self.days.into()
    }

    pub fn at(&self, since_start: Duration) -> Weather {
        let place = (since_start.as_secs_f64() / 3600.0 - 1.0).max(0.0);
        let hour = |place: usize| self.hours[place.min(self.hours.len() - 1)];
        let (before, after) = (hour(place as usize), hour(place as usize + 1));
        let between = |before: f64, after: f64| before + (after - before) * place.fract();
        Weather {
            outdoors: Temperature::from_celsius(between(before.celsius, after.celsius))
                .unwrap_or(Temperature::whole_celsius(0)),
            sunshine: between(before.sunshine, after.sunshine),
        }
    }

    pub fn outdoors(&self) -> Spread {
        let celsius = self.hours.iter().map(|hour| hour.celsius);
        Spread {
            low: celsius.clone().fold(f64::INFINITY, f64::min),
            high: celsius.fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, source) = (self.days, &self.source);
        let plural = if days == 1 { "" } else { "s" };
        let start = self.start.strftime("%-d %B %Y");
        write!(f, "{days} day{plural} from {start} in {source}")
    }
}
