//! Making outside text safe to read and to show, and writing times.

use std::borrow::Cow;

use hearth_config::House;
use jiff::{Timestamp, civil::Weekday};

use super::LARGEST_PAYLOAD;

/// An error says why the payload is dropped unread.
pub(super) fn of_payload(payload: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = (payload.len() <= LARGEST_PAYLOAD).then(|| String::from_utf8_lossy(payload));
    text.ok_or_else(|| format!("it is over {} KiB", LARGEST_PAYLOAD / 1024))
}

/// Firmware in C sends its closing NUL, and a file from Windows begins with a byte order mark.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}')
}

/// For the log: one short line, with control characters escaped.
pub(super) fn one_line(text: &str) -> String {
    const LONGEST: usize = 500;
    let mut line = String::new();
    for (count, c) in text.trim_end_matches('\n').chars().enumerate() {
        match c {
            _ if count == LONGEST => return line + "…",
            c if c.is_control() => line.extend(c.escape_debug()),
            c => line.push(c),
        }
    }
    line
}

/// Control characters, which a terminal would obey and XML forbids, become spaces.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Such as `2027-01-11T07:00:00+01:00`.
pub(super) fn local_time(house: &House, at: Timestamp) -> String {
    let offset = house.timezone.to_offset(at);
    format!("{:.0}", at.display_with_offset(offset))
}

pub(super) const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

pub(super) fn day_name(day: Weekday) -> &'static str {
    DAYS[usize::from(day.to_monday_zero_offset().unsigned_abs())]
}
