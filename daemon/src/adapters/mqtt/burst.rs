//! Reading a burst of commands to its end before obeying it.
//!
//! A broker sends only about 20 QoS 1 messages ahead of their acknowledgements. If commands were
//! obeyed between two such batches, a limit's reading would wait at the broker for all that time.

use std::time::Duration;

use tokio::time::Instant;

/// A burst has ended when no command has come for this long.
const QUIET: Duration = Duration::from_millis(20);
/// After this, commands are obeyed although more keep coming.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Burst {
    began: Instant,
    latest: Instant,
}

impl Burst {
    /// `burst`, or a new one, with a command that came at `now`.
    pub fn extend(burst: Option<Self>, now: Instant) -> Self {
        Self {
            began: burst.map_or(now, |it| it.began),
            latest: now,
        }
    }

    pub fn holds_commands_until(self) -> Instant {
        (self.latest + QUIET).min(self.began + LONGEST_WAIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_wait_for_a_pause_but_not_for_ever() {
        let start = Instant::now();
        let burst = Burst::extend(None, start);
        assert_eq!(burst.holds_commands_until(), start + QUIET);
        let burst = Burst::extend(Some(burst), start + 10 * LONGEST_WAIT);
        assert_eq!(burst.holds_commands_until(), start + LONGEST_WAIT);
    }
}
