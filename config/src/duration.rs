//! Durations as people write them: `90s`, `5m`, `1h30m`, `7d`.

use std::time::Duration;

pub(crate) const SECOND: Duration = Duration::from_secs(1);
pub(crate) const DAY: Duration = minutes(24 * 60);
/// The longest duration. The bound also keeps every sum of a time and a duration from overflowing.
pub(crate) const LONGEST: Duration = minutes(366 * 24 * 60);
const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadDuration {
    #[error(r#"a duration is whole numbers of d, h, m and s, such as "90s", "5m" or "1h30m""#)]
    Malformed,
    #[error(r#"a duration is at most "366d""#)]
    TooLong,
}

pub(crate) const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

/// Reads whole days, hours, minutes and seconds, in that order. Letter case and spaces are free.
pub fn parse_duration(text: &str) -> Result<Duration, BadDuration> {
    let text = text.trim().to_ascii_lowercase();
    let (mut rest, mut seconds) = (text.as_str(), 0_u64);
    for (letter, size) in UNITS {
        let Some((count, after)) = rest.split_once(letter) else {
            continue;
        };
        let count = count.trim();
        if count.is_empty() || !count.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(BadDuration::Malformed);
        }
        let count: u64 = count.parse().map_err(|_| BadDuration::TooLong)?;
        seconds = seconds.saturating_add(count.saturating_mul(size));
        rest = after;
    }
    match Duration::from_secs(seconds) {
        _ if text.is_empty() || !rest.is_empty() => Err(BadDuration::Malformed),
        duration if duration > LONGEST => Err(BadDuration::TooLong),
        duration => Ok(duration),
    }
}

/// The shortest text that `parse_duration` reads as this many whole seconds.
pub(crate) fn show(duration: Duration) -> String {
    let (mut text, mut left) = (String::new(), duration.as_secs());
    for (letter, size) in UNITS {
        if left >= size {
            text += &format!("{}{letter}", left / size);
            left %= size;
        }
    }
    if text.is_empty() { "0s".into() } else { text }
}
