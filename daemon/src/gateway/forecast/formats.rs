//! The two formats of a forecast, each to the weather hour by hour.
//!
//! An error is shown to the user. It quotes nothing of the text, which may echo a secret address.

use std::{convert::identity, ops::RangeInclusive};

use hearth_climate::Weather;
use hearth_config::{Forecast, ForecastFormat, Location};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};
use serde_json::Value;

use super::{
    known::{AHEAD, PAST, STALE_AFTER},
    series::{Series, WIDEST_STEP},
    sun,
};
use crate::gateway::{
    json::{list, time},
    text,
};

const CELSIUS: RangeInclusive<f64> = -90.0..=60.0;
/// A model's rounding may leave the night a little below zero.
const IRRADIANCE: RangeInclusive<f64> = -10.0..=1500.0;
const CLOUD: RangeInclusive<f64> = 0.0..=1.0;
/// A straight line across a longer gap says nothing of the sun's arc.
const WIDEST_SUN_STEP: SignedDuration = SignedDuration::from_hours(3);

/// One message or reply.
#[derive(Debug)]
pub(crate) struct Bulletin {
    pub(super) issued: Timestamp,
    /// An hour apart. The last is not in the past.
    pub(super) hours: Vec<Weather>,
}

#[derive(Default)]
struct Quantities {
    issued: Option<Timestamp>,
    location: Option<Location>,
    celsius: Series,
    irradiance: Series,
    cloud: Series,
}

pub(crate) fn read_bulletin(
    forecast: &Forecast,
    text: &str,
    now: Timestamp,
) -> Result<Bulletin, String> {
    let json: Value = serde_json::from_str(text::trim(text)).map_err(|_| "it is not JSON")?;
    let mut all = match forecast.format {
        ForecastFormat::OpenMeteo => open_meteo(&json),
        ForecastFormat::MetNorway => met_norway(&json),
        _ => Err("this format cannot be read".into()),
    }?;
    all.location = all.location.or(forecast.location);
    let issued = all.issued.map_or(now, |it| it.min(now));
    if all.celsius.is_empty() {
        return Err("it has no temperatures".into());
    }
    if now.duration_since(issued) >= STALE_AFTER {
        let hours = STALE_AFTER.as_hours();
        return Err(format!(
            "it is over {hours} hours old, or this machine's clock is wrong"
        ));
    }
    let hours = all.around(now);
    if hours.is_empty() {
        return Err("it has none of the coming hours, or this machine's clock is wrong".into());
    }
    Ok(Bulletin { issued, hours })
}

impl Quantities {
    /// The first run of hours without a gap that reaches `now`.
    fn around(&self, now: Timestamp) -> Vec<Weather> {
        let [start, end] = [-PAST, AHEAD].map(|by| now.checked_add(by).unwrap_or(now));
        let hours = Vec::from_iter(self.celsius.hours(start..=end).map(|at| self.at(at)));
        let runs = hours.split(Option::is_none);
        let mut runs = runs.map(|run| Vec::from_iter(run.iter().flatten().copied()));
        (runs.find(|run| run.last().is_some_and(|it| it.at >= now))).unwrap_or_default()
    }

    fn at(&self, at: Timestamp) -> Option<Weather> {
        let by_cloud = || {
            let cloud = self.cloud.at(at, WIDEST_STEP)?;
            Some(sun::irradiance(self.location?, at, cloud))
        };
        let sun = self.irradiance.at(at, WIDEST_SUN_STEP).or_else(by_cloud);
        // More digits would only lengthen the state file.
        let celsius = (self.celsius.at(at, WIDEST_STEP)? * 100.0).round() / 100.0;
        Some(Weather::new(at, celsius, sun.map(|it| it.max(0.0).round())))
    }
}

fn open_meteo(json: &Value) -> Result<Quantities, String> {
    let json = match json.as_array().map(Vec::as_slice) {
        Some([only]) => only,
        Some([_, ..]) => return Err("it is a list, and not the forecast for one place".into()),
        _ => json,
    };
    if json["error"] == true {
        return Err("it is Open-Meteo's report of an error".into());
    }
    let (hourly, units) = (&json["hourly"], &json["hourly_units"]);
    if !hourly.is_object() {
        return Err("it has no `hourly`".into());
    }
    let times = list(hourly, "time")?.iter();
    let times = times.map(|it| local_time(it, &json["utc_offset_seconds"]));
    let times = times.collect::<Result<Vec<_>, _>>()?;
    let column = |name: &str, convert, plausible| match hourly[name].as_array() {
        None => Ok(Series::default()),
        Some(values) if values.len() == times.len() => {
            Series::read(name, times.iter().copied().zip(values), convert, plausible)
        }
        Some(_) => Err(format!("`{name}` and `time` differ in length")),
    };
    let radiation = |name: &str| match units[name].as_str() {
        Some(unit) if !unit.starts_with("W/m") => Err(format!("`{name}` is not in W/m²")),
        _ => column(name, identity, IRRADIANCE),
    };
    list(hourly, "temperature_2m")?;
    let instant = radiation("shortwave_radiation_instant")?;
    let location = json["latitude"].as_f64().zip(json["longitude"].as_f64());
    Ok(Quantities {
        issued: None,
        location: location.and_then(|(north, east)| Location::new(north, east)),
        celsius: column(
            "temperature_2m",
            to_celsius(&units["temperature_2m"])?,
            CELSIUS,
        )?,
        irradiance: match instant.is_empty() {
            true => radiation("shortwave_radiation")?.centred(),
            false => instant,
        },
        cloud: column("cloud_cover", from_percent, CLOUD)?,
    })
}

/// Open-Meteo's ISO times have no offset of their own. Its Unix times are in UTC in any zone.
fn local_time(value: &Value, offset: &Value) -> Result<Timestamp, String> {
    time(value).or_else(|cause| {
        let convert = || {
            let local: DateTime = value.as_str()?.trim().parse().ok()?;
            let seconds = if offset.is_null() {
                0.0
            } else {
                offset.as_f64()?
            };
            let offset = Offset::from_seconds(seconds as i32).ok()?;
            offset.to_timestamp(local).ok()
        };
        convert().ok_or(cause)
    })
}

fn met_norway(json: &Value) -> Result<Quantities, String> {
    let properties = &json["properties"];
    let steps = list(properties, "timeseries")?;
    let times = steps.iter().map(|it| time(&it["time"]));
    let times = times.collect::<Result<Vec<_>, _>>()?;
    let column = |name: &str, convert, plausible| {
        let values = (steps.iter()).map(|it| &it["data"]["instant"]["details"][name]);
        Series::read(name, times.iter().copied().zip(values), convert, plausible)
    };
    // GeoJSON puts the longitude first.
    let [east, north] = [0, 1].map(|index| json["geometry"]["coordinates"][index].as_f64());
    let unit = &properties["meta"]["units"]["air_temperature"];
    Ok(Quantities {
        issued: time(&properties["meta"]["updated_at"]).ok(),
        location: north.zip(east).and_then(|it| Location::new(it.0, it.1)),
        celsius: column("air_temperature", to_celsius(unit)?, CELSIUS)?,
        irradiance: Series::default(),
        cloud: column("cloud_area_fraction", from_percent, CLOUD)?,
    })
}

/// The letter alone counts, since a degree sign is often garbled on its way.
fn to_celsius(unit: &Value) -> Result<fn(f64) -> f64, String> {
    let unit = unit.as_str().unwrap_or("c").to_ascii_lowercase();
    match unit.trim_matches(|c: char| !c.is_ascii_alphabetic()) {
        "c" | "celsius" => Ok(identity),
        "f" | "fahrenheit" => Ok(|degrees| (degrees - 32.0) / 1.8),
        _ => Err("its temperatures are in neither °C nor °F".into()),
    }
}

fn from_percent(percent: f64) -> f64 {
    percent / 100.0
}
