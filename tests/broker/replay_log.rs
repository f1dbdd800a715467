//! What `hearth replay` logs.

use std::{fs, io::Write, process::Stdio};

use crate::common::hearth;
use crate::harness::*;

#[test]
fn lines_carry_the_virtual_time_and_follow_a_step_of_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hearth.toml"), HALL).unwrap();
    let mut command = hearth("replay");
    command.args(["--config", "hearth.toml", "--state", "state"]);
    command.current_dir(&folder).stdin(Stdio::piped());
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let mut replay = command.spawn().unwrap();
    let input = r#"{"t": 0, "clock": "2001-01-11T06:00:00Z"}
        {"t": 90, "topic": "t/hall", "payload": "17"}
        {"t": 100, "clock": "2002-02-02T12:00:00Z"}
        {"t": 160, "topic": "t/hall", "payload": "25"}"#;
    write!(replay.stdin.take().unwrap(), "{input}").unwrap();
    let log = String::from_utf8(replay.wait_with_output().unwrap().stderr).unwrap();
    for (time, words) in [
        ("2001-01-11T06:01:30.000000Z", "relay hall on"),
        ("2002-02-02T12:01:00.000000Z", "relay hall off"),
    ] {
        let is_it = |line: &str| line.starts_with(time) && line.contains(words);
        assert!(log.lines().any(is_it), "{log}");
    }
}
