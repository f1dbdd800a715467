//! A whole house's electricity meter: any device that sends its power as a number.

use hearth_config::Meter;

use super::{Junk, payload};

/// A reading is a glitch, or a mistaken `scale`, when it is past both of these.
const MOST_WATTS: f64 = 100_000.0;
const MOST_TIMES_THE_LIMIT: f64 = 10.0;

/// The watts in a message on the meter's topic. Export is negative.
pub fn read_meter(meter: &Meter, text: &str) -> Result<f64, Junk> {
    let message = payload::parse(text);
    let junk = |reason| Junk::of(&message, reason);
    let value = match (&meter.field, message.is_object() || message.is_array()) {
        (None, false) => &message,
        (None, true) => return Err(junk("is JSON, and the meter has no `field`")),
        (Some(_), false) => return Err(junk("is not JSON with fields")),
        (Some(path), true) => {
            payload::find(&message, path).ok_or_else(|| junk("lacks the meter's `field`"))?
        }
    };
    let number = payload::number(value).ok_or_else(|| Junk::of(value, "is not a number"))?;
    let most = MOST_WATTS.max(f64::from(meter.limit) * MOST_TIMES_THE_LIMIT);
    Some(number * meter.scale)
        .filter(|watts| watts.abs() <= most)
        .ok_or_else(|| Junk::of(value, "is more than a house draws; check `scale`"))
}
