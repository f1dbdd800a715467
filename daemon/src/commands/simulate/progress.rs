//! How far a long run has come, on standard error.

use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    days: u16,
    began: Instant,
    /// Counted from `began`. A short run ends before the first.
    next: Duration,
    on_terminal: bool,
}

impl Progress {
    pub fn start(days: u16) -> Self {
        Self {
            days,
            began: Instant::now(),
            next: Duration::from_secs(1),
            on_terminal: io::stderr().is_terminal(),
        }
    }

    pub fn show(&mut self, done: u16) {
        let (days, spent) = (self.days, self.began.elapsed());
        if spent < self.next || done == 0 {
            return;
        }
        let left = (spent * u32::from(days - done) / u32::from(done)).as_secs();
        let (before, after, pause) = match self.on_terminal {
            true => (CLEAR_LINE, "", Duration::from_millis(200)),
            false => ("", "\n", Duration::from_secs(5)),
        };
        self.next = spent + pause;
        // Nobody listening is no reason to stop.
        let _ = write!(
            io::stderr(),
            "{before}Simulated {done} of {days} days; about {left} s to go{after}"
        );
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.on_terminal {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}
