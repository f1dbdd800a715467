//! Temperatures, differences between them, and the scale in which people read them.

use std::ops::{Add, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A thousandth of a degree is a whole number of these on both scales, so that
/// "68 °F less 2 °F" equals a reading of 66 °F exactly.
const TICKS_PER_KELVIN: i32 = 9000;
const TICKS_PER_FAHRENHEIT: i32 = 5000;
/// No thermometer means a number past this; the bound also keeps sums from overflowing.
const LARGEST_DEGREES: f64 = 10_000.0;

/// A point on the temperature scale. Always finite. It is stored in files as °C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Temperature(i32);

/// The difference between two temperatures. It is stored in files as kelvin.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(try_from = "f64", into = "f64")]
pub struct Delta(i32);

/// The scale of a house, or of one sensor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Units {
    #[default]
    Celsius,
    Fahrenheit,
}

impl Temperature {
    pub const fn whole_celsius(degrees: i16) -> Self {
        Self(degrees as i32 * TICKS_PER_KELVIN)
    }

    /// `None` if `degrees` is not finite, or is absurdly large.
    pub fn from_celsius(degrees: f64) -> Option<Self> {
        Units::Celsius.temperature(degrees)
    }

    pub fn celsius(self) -> f64 {
        f64::from(self.0) / f64::from(TICKS_PER_KELVIN)
    }

    /// `None` if there are no temperatures.
    pub fn mean(temperatures: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (sum, count) = temperatures
            .into_iter()
            .fold((0, 0), |(sum, count), t| (sum + i64::from(t.0), count + 1));
        i32::try_from(sum.checked_div(count)?).ok().map(Self)
    }
}

impl Delta {
    pub const ZERO: Self = Self(0);

    pub const fn millikelvin(thousandths: i16) -> Self {
        Self(thousandths as i32 * (TICKS_PER_KELVIN / 1000))
    }

    pub fn kelvin(self) -> f64 {
        f64::from(self.0) / f64::from(TICKS_PER_KELVIN)
    }
}

impl Units {
    /// `None` if `degrees` is not finite, or is absurdly large.
    pub fn temperature(self, degrees: f64) -> Option<Temperature> {
        Some(self.zero() + self.delta(degrees)?)
    }

    /// `None` if `degrees` is not finite, or is absurdly large.
    pub fn delta(self, degrees: f64) -> Option<Delta> {
        (degrees.abs() <= LARGEST_DEGREES).then(|| Delta((degrees * self.degree()).round() as i32))
    }

    /// The number on this scale, to a hundredth.
    pub fn number(self, temperature: Temperature) -> f64 {
        self.degrees(temperature - self.zero())
    }

    /// The size of a difference on this scale, to a hundredth.
    pub fn degrees(self, delta: Delta) -> f64 {
        // Adding zero turns -0 into 0.
        (f64::from(delta.0) * 100.0 / self.degree()).round() / 100.0 + 0.0
    }

    /// Such as `19.25 °C`.
    pub fn show(self, temperature: Temperature) -> String {
        format!("{} {}", self.number(temperature), self.symbol())
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Celsius => "°C",
            Self::Fahrenheit => "°F",
        }
    }

    fn degree(self) -> f64 {
        f64::from(match self {
            Self::Celsius => TICKS_PER_KELVIN,
            Self::Fahrenheit => TICKS_PER_FAHRENHEIT,
        })
    }

    fn zero(self) -> Temperature {
        match self {
            Self::Celsius => Temperature(0),
            Self::Fahrenheit => Temperature(-32 * TICKS_PER_FAHRENHEIT),
        }
    }
}

impl Add<Delta> for Temperature {
    type Output = Self;
    fn add(self, delta: Delta) -> Self {
        Self(self.0.saturating_add(delta.0))
    }
}

impl Sub<Delta> for Temperature {
    type Output = Self;
    fn sub(self, delta: Delta) -> Self {
        Self(self.0.saturating_sub(delta.0))
    }
}

impl Sub for Temperature {
    type Output = Delta;
    fn sub(self, other: Self) -> Delta {
        Delta(self.0.saturating_sub(other.0))
    }
}

impl Add for Delta {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Neg for Delta {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl From<Temperature> for f64 {
    fn from(temperature: Temperature) -> f64 {
        temperature.celsius()
    }
}

impl From<Delta> for f64 {
    fn from(delta: Delta) -> f64 {
        delta.kelvin()
    }
}

impl TryFrom<f64> for Delta {
    type Error = &'static str;
    fn try_from(kelvin: f64) -> Result<Self, Self::Error> {
        (Units::Celsius.delta(kelvin)).ok_or("not a difference of temperatures")
    }
}

impl TryFrom<f64> for Temperature {
    type Error = &'static str;
    fn try_from(celsius: f64) -> Result<Self, Self::Error> {
        Self::from_celsius(celsius).ok_or("not a temperature")
    }
}
