//! Made-up weather of the northern hemisphere: seasons, days and nights, fronts and clouds.

use std::f64::consts::TAU;

use clap::ValueEnum;
use fastrand::Rng;
use jiff::{ToSpan, civil::Date};

use super::{Hour, Period};

const COLDEST_DAY: f64 = 20.0;
const SHORTEST_DAY: f64 = -10.0;
const WARMEST_HOUR: f64 = 15.0;
const EARTH_TILT_DEGREES: f64 = 23.44;
/// With the sun overhead in a clear sky, in W/m².
const FULL_SUN: f64 = 1000.0;

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Climate {
    /// January averages 2 °C and July 19 °C
    Temperate,
    /// January averages -9 °C and July 19 °C
    Cold,
    /// January averages 11 °C and July 30 °C
    Hot,
}

/// In °C, kelvin and degrees north.
struct Normals {
    name: &'static str,
    january: f64,
    july: f64,
    /// The most that a front adds or takes.
    fronts: f64,
    latitude: f64,
}

impl Climate {
    fn normals(self) -> Normals {
        let (name, january, july, fronts, latitude) = match self {
            Self::Temperate => ("temperate", 2.0, 19.0, 6.0, 51.0),
            Self::Cold => ("cold", -9.0, 19.0, 9.0, 56.0),
            Self::Hot => ("hot", 11.0, 30.0, 5.0, 33.0),
        };
        Normals {
            name,
            january,
            july,
            fronts,
            latitude,
        }
    }

    pub fn period(self, start: Date, days: u16, seed: u64) -> Period {
        let (normals, mut random) = (self.normals(), Rng::with_seed(seed));
        let (mut front, mut clearness) = (Drift::new(24, 96), Drift::new(6, 36));
        let dates = start.series(1.day()).take(days.into());
        let hours = dates
            .flat_map(|date| (1..=24).map(move |hour| (date.day_of_year(), hour)))
            .map(|(day, hour)| {
                let (front, clearness) = (front.next(&mut random), clearness.next(&mut random));
                normals.hour(day.into(), hour.into(), front, clearness)
            });
        Period {
            start,
            days,
            notes: Vec::new(),
            source: format!("synthetic {} weather (seed {seed})", normals.name),
            hours: hours.collect(),
        }
    }
}

impl Normals {
    /// `front` and `clearness` are from 0 to 1.
    fn hour(&self, day: f64, hour: f64, front: f64, clearness: f64) -> Hour {
        let yearly = |peak: f64| (TAU * (day - peak) / 365.25).cos();
        let daily = |peak: f64| (TAU * (hour - peak) / 24.0).cos();
        let summer = (1.0 - yearly(COLDEST_DAY)) / 2.0;
        // Clear skies and long days swing the most.
        let swing = (1.0 + 3.0 * clearness) * (1.0 + 0.6 * summer);
        let declination = -EARTH_TILT_DEGREES.to_radians() * yearly(SHORTEST_DAY);
        let latitude = self.latitude.to_radians();
        let sun_height =
            latitude.sin() * declination.sin() + latitude.cos() * declination.cos() * daily(12.0);
        Hour {
            celsius: self.january
                + (self.july - self.january) * summer
                + self.fronts * (2.0 * front - 1.0)
                + swing * daily(WARMEST_HOUR),
            sunshine: FULL_SUN * sun_height.max(0.0) * (0.15 + 0.85 * clearness),
        }
    }
}

/// A value from 0 to 1 that eases from one random level to the next, in spells of random length.
struct Drift {
    spell_hours: (u32, u32),
    from: f64,
    to: f64,
    hours: u32,
    passed: u32,
}

impl Drift {
    fn new(shortest: u32, longest: u32) -> Self {
        Self {
            spell_hours: (shortest, longest),
            from: 0.5,
            to: 0.5,
            hours: 0,
            passed: 0,
        }
    }

    fn next(&mut self, random: &mut Rng) -> f64 {
        if self.passed == self.hours {
            let (shortest, longest) = self.spell_hours;
            (self.from, self.to) = (self.to, random.f64());
            (self.hours, self.passed) = (random.u32(shortest..=longest), 0);
        }
        self.passed += 1;
        let share = f64::from(self.passed) / f64::from(self.hours);
        self.from + (self.to - self.from) * share * share * (3.0 - 2.0 * share)
    }
}
