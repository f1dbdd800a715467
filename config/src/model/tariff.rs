use jiff::civil::{Time, Weekday};

use crate::{Secret, Url};

/// The `[tariff]` table. Every price is for a kWh, in `currency`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tariff {
    /// Three capital letters, such as `EUR`.
    pub currency: String,
    pub surcharge: f64,
    /// From 0 to 1.
    pub vat: f64,
    pub source: PriceSource,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum PriceSource {
    /// Never empty, and in order of the time of day. No two share a day and a time.
    Periods(Vec<PricePeriod>),
    Feed(PriceFeed),
}

/// A price that holds until the next period begins.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PricePeriod {
    pub days: Vec<Weekday>,
    pub at: Time,
    pub price: f64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PriceFeed {
    pub format: PriceFormat,
    pub origin: FeedOrigin,
    /// The id of one of a Tibber account's homes.
    pub home: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeedOrigin {
    /// It may hold wildcards.
    Topic(String),
    /// The address of prices may [need a date](Url::on).
    Url { url: Url, token: Option<Secret> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PriceFormat {
    Evcc,
    Nordpool,
    Octopus,
    Awattar,
    EnergyCharts,
    Elpriset,
    EnergiDataService,
    Tibber,
}

impl FeedOrigin {
    pub(crate) fn topic(&self) -> Option<&str> {
        match self {
            Self::Topic(topic) => Some(topic),
            Self::Url { .. } => None,
        }
    }

    pub(crate) fn url(&self) -> Option<(&Url, Option<&Secret>)> {
        match self {
            Self::Url { url, token } => Some((url, token.as_ref())),
            Self::Topic(_) => None,
        }
    }
}

impl PriceFormat {
    pub(crate) const ALL: [(&str, Self); 8] = [
        ("evcc", Self::Evcc),
        ("nordpool", Self::Nordpool),
        ("octopus", Self::Octopus),
        ("awattar", Self::Awattar),
        ("energy-charts", Self::EnergyCharts),
        ("elpriset", Self::Elpriset),
        ("energidataservice", Self::EnergiDataService),
        ("tibber", Self::Tibber),
    ];

    /// As the house file has it.
    pub fn name(self) -> &'static str {
        let found = Self::ALL.iter().find(|(_, it)| *it == self);
        found.map_or("", |(name, _)| name)
    }
}

impl Tariff {
    /// No kWh costs more than this, or earns more, in any currency that has such tariffs.
    pub const HIGHEST_PRICE: f64 = 10_000.0;

    /// What the owner pays, when a period or the feed says `price`.
    pub fn gross(&self, price: f64) -> f64 {
        (price + self.surcharge) * (1.0 + self.vat)
    }

    pub fn feed(&self) -> Option<&PriceFeed> {
        match &self.source {
            PriceSource::Feed(feed) => Some(feed),
            PriceSource::Periods(_) => None,
        }
    }

    pub fn topic(&self) -> Option<&str> {
        self.feed()?.origin.topic()
    }

    /// The address to fetch, with its token.
    pub fn url(&self) -> Option<(&Url, Option<&Secret>)> {
        self.feed()?.origin.url()
    }
}
