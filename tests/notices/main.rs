//! The real program against HTTP servers of the tests' own. It needs no broker.
//!
//! When a notice is due is tested on virtual time, in `daemon/src/gateway/notices`.
#![cfg(test)]

#[expect(dead_code, reason = "other test programs use the rest")]
#[path = "../common/mod.rs"]
mod common;
mod daemon;
mod forecast;
mod prices;
#[expect(dead_code, reason = "other test programs use the rest")]
#[path = "../broker/harness/process.rs"]
mod process;
mod server;
mod site;
mod test_command;

use std::{
    thread,
    time::{Duration, Instant},
};

const TOKEN: &str = "token_file = 'token'";
/// Turns a hang into a failure; it is no test of speed.
const TIMEOUT: Duration = Duration::from_secs(90);

#[track_caller]
fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
