//! What fetches of prices and of forecasts share: failures and pauses.

use std::time::Duration;

use jiff::Timestamp;

use super::Gateway;

/// Houses are spread over this long, so that they do not all ask on the hour.
const SPREAD_SECONDS: u64 = 600;
pub(super) const FIRST_FAILURE_PAUSE: Duration = Duration::from_mins(1);
const LONGEST_PAUSE: Duration = Duration::from_hours(1);
/// The longest that a server can ask to be left alone.
pub(super) const LONGEST_HOLD_OFF: Duration = Duration::from_hours(24);

impl Gateway {
    /// From now on the shell takes the requests for [prices](Self::take_price_request) and for
    /// [the forecast](Self::take_forecast_request) after each turn.
    pub(crate) fn enable_fetching(&mut self) {
        self.prices.may_fetch = true;
        self.forecast.may_fetch = true;
    }
}

#[derive(Debug)]
pub(crate) struct FetchFailure {
    /// It is shown to the user, so it holds no part of the address.
    pub cause: String,
    /// A reply came, and could not be used.
    pub is_junk: bool,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
}

impl FetchFailure {
    pub fn junk(cause: String) -> Self {
        Self {
            cause: format!("the server's answer makes no sense: {cause}"),
            is_junk: true,
            retry_after: None,
        }
    }
}

/// The pause after so many fetches in a row that brought nothing. It doubles with each.
pub(super) fn backoff(first: Duration, misses: u32) -> Duration {
    let factor = 2_u32.saturating_pow(misses.saturating_sub(1));
    first.saturating_mul(factor).min(LONGEST_PAUSE)
}

/// A delay that differs from house to house, by the fraction of a second in `wall`.
pub(super) fn jitter(wall: Timestamp) -> Duration {
    Duration::from_secs(u64::from(wall.subsec_microsecond().unsigned_abs()) % SPREAD_SECONDS)
}
