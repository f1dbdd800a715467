//! A seed picks a house, its faults and its owner. Simulating them against the real gateway, from
//! the first start to the end, is one *life*.
//!
//! The [`world`] plays rooms, devices, broker and disk. The [`checker`] watches, and knows Hearth
//! only from the manual. Houses with radiator [`valves`], and with [`tanks`], have worlds and
//! checkers of their own. See `tests/faults/README.md`.

/// Defines a world's faults, rules or excuses, and the list of them.
macro_rules! kinds {
    ($kind:ident: $($name:ident),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $kind { $($name),* }

        impl $crate::simulation::tally::Kind for $kind {
            const ALL: &[Self] = &[$(Self::$name),*];

            fn index(self) -> usize {
                self as usize
            }
        }
    };
}

pub mod campaign;
mod checker;
pub mod coverage;
mod feeds;
mod message;
mod plan;
mod rng;
mod tally;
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
