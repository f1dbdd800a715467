use crate::{FeedOrigin, Secret, Url};

/// The `[forecast]` table.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    pub format: ForecastFormat,
    /// With neither `topic` nor `url`, the service's own address for the `location`.
    pub origin: FeedOrigin,
    pub location: Option<Location>,
    /// How the service can reach the owner: printable ASCII.
    pub contact: Option<String>,
}

/// In degrees north and east, to four decimals at most.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Location {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ForecastFormat {
    OpenMeteo,
    MetNorway,
}

impl Location {
    /// `None` for a place that is not on Earth.
    pub fn new(latitude: f64, longitude: f64) -> Option<Self> {
        // MET Norway refuses a fifth decimal. Adding zero turns -0 into 0.
        let round = |degrees: f64| (degrees * 1e4).round() / 1e4 + 0.0;
        (latitude.abs() <= 90.0 && longitude.abs() <= 180.0).then(|| Self {
            latitude: round(latitude),
            longitude: round(longitude),
        })
    }
}

impl ForecastFormat {
    pub(crate) const ALL: [(&str, Self); 2] = [
        ("open-meteo", Self::OpenMeteo),
        ("met-norway", Self::MetNorway),
    ];

    /// As the house file has it.
    pub fn name(self) -> &'static str {
        let found = Self::ALL.iter().find(|(_, it)| *it == self);
        found.map_or("", |(name, _)| name)
    }

    /// The words that the service's licence asks to be shown with its data.
    pub fn credit(self) -> &'static str {
        match self {
            Self::OpenMeteo => "Weather data by Open-Meteo.com (CC BY 4.0)",
            Self::MetNorway => "Weather data from MET Norway (CC BY 4.0)",
        }
    }

    /// Where the credit links to.
    pub fn link(self) -> &'static str {
        match self {
            Self::OpenMeteo => "https://open-meteo.com/",
            Self::MetNorway => "https://api.met.no/doc/License",
        }
    }

    pub(crate) fn host(self) -> &'static str {
        match self {
            Self::OpenMeteo => "api.open-meteo.com",
            Self::MetNorway => "api.met.no",
        }
    }

    pub(crate) fn address(self, location: Location) -> Option<Url> {
        let (north, east) = (location.latitude, location.longitude);
        let path = match self {
            Self::OpenMeteo => format!(
                "v1/forecast?latitude={north}&longitude={east}\
                 &hourly=temperature_2m,shortwave_radiation&timeformat=unixtime&forecast_days=4"
            ),
            Self::MetNorway => {
                format!("weatherapi/locationforecast/2.0/compact?lat={north}&lon={east}")
            }
        };
        format!("https://{}/{path}", self.host()).parse().ok()
    }
}

impl Forecast {
    pub fn topic(&self) -> Option<&str> {
        self.origin.topic()
    }

    /// The address to fetch, with its token.
    pub fn url(&self) -> Option<(&Url, Option<&Secret>)> {
        self.origin.url()
    }
}
