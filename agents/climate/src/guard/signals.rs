//! What a relay says, and why it is sent a command.

/// What a relay's device or driver says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelayNews {
    /// The load is on, or off. A retained report is no sign of life.
    On {
        on: bool,
        retained: bool,
    },
    Reachable(bool),
}

/// Why a relay is being told something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It changes state.
    Switching,
    /// It reported on, and should be off.
    Correction,
    /// It reported off unasked. In case that report was stale, it is told to be so.
    Dropout,
    /// It is told what it should know already.
    Reminder,
}
