//! The kinds of problem that are reported to the owner.

use crate::Alarm;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ProblemKind {
    Cold,
    Hot,
    /// Any alarm, except a `frost` or a `limit` whose protection is working.
    Alarm(Alarm),
    /// A modulating boiler reports a fault, is silent, or does not light.
    Boiler,
    /// A tank's cycle is a day overdue.
    Legionella,
    /// The whole house's meter is lost.
    Meter,
    SensorStuck,
    WindowOpen,
    BatteryLow,
    Broker,
    HouseFile,
    Clock,
    Rule,
    /// Notices or heartbeats cannot be delivered.
    Notify,
    /// A tariff's feed has no price for the present.
    Prices,
    /// There is no forecast, or it has long failed to be renewed.
    Forecast,
}

impl ProblemKind {
    pub fn all() -> impl Iterator<Item = Self> {
        use ProblemKind::*;
        let others = [
            Cold,
            Hot,
            Boiler,
            Legionella,
            Meter,
            SensorStuck,
            WindowOpen,
            BatteryLow,
            Broker,
            HouseFile,
            Clock,
            Rule,
            Notify,
            Prices,
            Forecast,
        ];
        (crate::Alarm::ALL.into_iter().map(Self::Alarm)).chain(others)
    }

    /// Whether it can be among a room's or a tank's `alarms`.
    pub fn concerns_rooms(self) -> bool {
        use ProblemKind::*;
        match self {
            Cold | Hot | Alarm(_) | Boiler | Legionella | SensorStuck | WindowOpen | BatteryLow => {
                true
            }
            Meter | Broker | HouseFile | Clock | Rule | Notify | Prices | Forecast => false,
        }
    }

    /// The word in the list of problems, and in a room's `alarms`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Cold => "cold",
            Self::Hot => "hot",
            Self::Alarm(alarm) => alarm.code(),
            Self::Boiler => "boiler",
            Self::Legionella => "legionella",
            Self::Meter => "meter",
            Self::SensorStuck => "sensor_stuck",
            Self::WindowOpen => "window_open",
            Self::BatteryLow => "battery_low",
            Self::Broker => "broker",
            Self::HouseFile => "house_file",
            Self::Clock => "clock",
            Self::Rule => "rule",
            Self::Notify => "notify",
            Self::Prices => "prices",
            Self::Forecast => "forecast",
        }
    }
}
