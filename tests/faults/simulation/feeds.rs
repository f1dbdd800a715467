//! What a price feed and a weather service send.

use serde_json::json;

use super::{HOUR, Ms, rng::Rng, true_time};

pub const TARIFF: &str = "tariff = { currency = 'EUR', format = 'evcc', topic = 'prices' }\n";
pub const FORECAST: &str = "forecast = { format = 'open-meteo', topic = 'forecast' }\n";
pub const SENT_EVERY: Ms = 6 * HOUR;
/// What a web server sends in place of either.
pub const JUNK: &str = "<html>502 Bad Gateway</html>";

/// This hour and the next 29, each with its Unix time.
fn hours(now: Ms) -> impl Iterator<Item = (Ms, i64)> {
    (now / HOUR..now / HOUR + 30).map(|hour| (hour, true_time(hour * HOUR).as_second()))
}

/// An hour's price is the same in each message, and may be negative.
pub fn prices(now: Ms) -> String {
    let price = |hour| Rng::new(hour as u64).within(-5..=60) as f64 / 100.0;
    let slots = hours(now).map(|(hour, at)| (at, at + 3600, price(hour)));
    json!(Vec::from_iter(slots)).to_string()
}

/// A steady temperature, and sun in the middle of each day.
pub fn forecast(now: Ms, celsius: i64) -> String {
    let sun = |hour: Ms| (400 - 80 * (hour % 24 - 12).abs()).max(0);
    let hourly = json!({
        "time": Vec::from_iter(hours(now).map(|it| it.1)),
        "temperature_2m": Vec::from_iter(hours(now).map(|_| celsius)),
        "shortwave_radiation": Vec::from_iter(hours(now).map(|it| sun(it.0))),
    });
    json!({ "hourly": hourly }).to_string()
}
