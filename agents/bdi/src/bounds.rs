//! Limits on an agent's memory and work, and the count of what was dropped at those limits.

use std::fmt::{self, Display};

/// How much an agent may hold and do. Nothing is allocated ahead, so a generous bound is free.
///
/// Past a bound, a call fails with [`Failure::Exceeded`](crate::Failure::Exceeded). Where there is
/// no caller to fail, the excess is dropped, logged and counted in [`Losses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// Events waiting for their plans. Default 256.
    pub events: usize,
    /// Intentions at once. Those of desires are admitted even past it. Default 256.
    pub intentions: usize,
    /// Goals on one intention's stack. Default 256.
    pub depth: usize,
    /// Messages waiting, in each direction. Default 256.
    pub mailbox: usize,
    /// The sum of their [sizes](crate::Message::with_size), in each direction. By default any.
    pub mailbox_size: usize,
    /// Beliefs of one type. Default 4,096.
    pub beliefs: usize,
    /// Plans, counted when a plan adds more. Default 4,096.
    pub plans: usize,
    /// Steps in one `run`, after which the host has control again. A step reads a message, handles
    /// an event, or runs a plan up to its next `await`. Default 10,000.
    pub steps_per_turn: usize,
    /// Steps that an intention may take without ever waiting, including the steps of the
    /// intentions that led to it. Past them it ends, and no failure plan runs. Default 1,000,000.
    pub steps_without_rest: usize,
    /// Calls to [`Cx`](crate::Cx) between one `await` and the next. Default 100,000.
    pub calls_per_step: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            events: 256,
            intentions: 256,
            depth: 256,
            mailbox: 256,
            mailbox_size: usize::MAX,
            beliefs: 4096,
            plans: 4096,
            steps_per_turn: 10_000,
            steps_without_rest: 1_000_000,
            calls_per_step: 100_000,
        }
    }
}

/// The bound that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// [`Bounds::events`].
    Events,
    /// [`Bounds::intentions`].
    Intentions,
    /// [`Bounds::depth`].
    Depth,
    /// [`Bounds::mailbox`] or [`Bounds::mailbox_size`].
    Mailbox,
    /// [`Bounds::beliefs`].
    Beliefs,
    /// [`Bounds::plans`].
    Plans,
    /// [`Bounds::steps_without_rest`].
    StepsWithoutRest,
    /// [`Bounds::calls_per_step`].
    CallsPerStep,
}

impl Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Events => "events waiting",
            Self::Intentions => "intentions",
            Self::Depth => "nested goals",
            Self::Mailbox => "messages waiting",
            Self::Beliefs => "beliefs of one type",
            Self::Plans => "plans",
            Self::StepsWithoutRest => "steps without waiting",
            Self::CallsPerStep => "calls without an await",
        })
    }
}

/// What an agent has lost since it was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// Events and goals dropped because the queue or the intentions were full.
    pub events: u64,
    /// Messages dropped because the mailbox was full.
    pub messages: u64,
    /// Perceived or told beliefs dropped because there were too many of their type.
    pub beliefs: u64,
    /// Intentions that ended in a failure which no plan handled.
    pub failures: u64,
}

/// Counts a loss. It warns at the 1st, 2nd, 4th, 8th and so on, so a flood cannot fill the log.
pub(crate) fn count_loss(count: &mut u64, who: &str, what: fmt::Arguments<'_>) {
    *count += 1;
    let level = if count.is_power_of_two() {
        log::Level::Warn
    } else {
        log::Level::Debug
    };
    // The package's name, so that a filter for `hearth` lets it through.
    log::log!(target: "hearth_bdi", level, "{who}: {what} ({count} so far)");
}
