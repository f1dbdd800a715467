//! Sunshine from cloud cover.

use hearth_config::Location;
use jiff::Timestamp;

/// Noon on 1 January 2000, in seconds since 1970.
const J2000: i64 = 946_728_000;

/// Global horizontal irradiance in W/m²: Haurwitz's clear sky, dimmed as Kasten and Czeplak found.
/// `cloud` is from 0 to 1.
pub(super) fn irradiance(location: Location, at: Timestamp, cloud: f64) -> f64 {
    let height = sine_of_elevation(location, at);
    if height <= 0.0 {
        return 0.0;
    }
    1098.0 * height * (-0.057 / height).exp() * (1.0 - 0.75 * cloud.powf(3.4))
}

/// By the Astronomical Almanac's short formulas, which hold to a fraction of a degree.
fn sine_of_elevation(location: Location, at: Timestamp) -> f64 {
    let days = (at.as_second() - J2000) as f64 / 86_400.0;
    let anomaly = (357.529 + 0.985_600_28 * days).to_radians();
    let mean_longitude = 280.459 + 0.985_647_36 * days;
    let ecliptic =
        (mean_longitude + 1.915 * anomaly.sin() + 0.02 * (2.0 * anomaly).sin()).to_radians();
    let tilt = 23.436_f64.to_radians();
    let declination = (tilt.sin() * ecliptic.sin()).asin();
    let right_ascension = (tilt.cos() * ecliptic.sin()).atan2(ecliptic.cos());
    let sidereal = (280.460_6 + 360.985_647_366 * days + location.longitude).to_radians();
    let latitude = location.latitude.to_radians();
    latitude.sin() * declination.sin()
        + latitude.cos() * declination.cos() * (sidereal - right_ascension).cos()
}
