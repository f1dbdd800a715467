//! A seed picks a house, its faults and its owner. Simulating them against the real gateway, from
//! the first start to the end, is one *life*.
//!
//! The [`world`] plays rooms, devices, broker and disk. The [`checker`] watches, and knows Hearth
//! only from the manual. Houses with radiator [`valves`], and with [`tanks`], have worlds and
//! checkers of their own. See `tests/faults/README.md`.

/// Defines a world's `Fault`, and the list of its kinds.
macro_rules! faults {
    ($($name:ident),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Fault { $($name),* }

        impl Fault {
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];
        }
    };
}

pub mod campaign;
mod checker;
mod message;
mod plan;
mod rng;
mod tanks;
mod trace;
mod valves;
mod world;

use jiff::{SignedDuration, Timestamp};

/// A moment since the house was first switched on, or a length of time, in milliseconds.
type Ms = i64;

const SECOND: Ms = 1000;
const MINUTE: Ms = 60 * SECOND;
const HOUR: Ms = 60 * MINUTE;
const DAY: Ms = 24 * HOUR;

/// Lives begin on 8 March 2027, shortly before summer time does.
fn true_time(now: Ms) -> Timestamp {
    Timestamp::constant(1_804_464_000, 0) + SignedDuration::from_millis(now)
}
