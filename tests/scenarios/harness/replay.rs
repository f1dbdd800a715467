//! One `hearth replay` process, spoken to in lockstep.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::common::hearth;

/// Turns a hang into a failure; it is no test of speed.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Output {
    Relay {
        t: f64,
        relay: String,
        on: bool,
    },
    Publication {
        t: f64,
        topic: String,
        payload: String,
        retain: bool,
    },
}

#[derive(Deserialize)]
struct Answer {
    out: Vec<Output>,
}

pub struct Replay {
    child: Child,
    answers: Receiver<String>,
}

impl Replay {
    pub fn spawn(file: &Path, state_dir: &Path) -> Self {
        let mut child = hearth("replay")
            .arg("--config")
            .arg(file)
            .arg("--state")
            .arg(state_dir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("hearth starts");
        let stdout = BufReader::new(child.stdout.take().expect("piped"));
        let stderr = BufReader::new(child.stderr.take().expect("piped"));
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        // Through `eprintln!`, the log is shown only when the test fails.
        thread::spawn(move || {
            stderr
                .lines()
                .map_while(Result::ok)
                .for_each(|line| eprintln!("{line}"))
        });
        Self { child, answers }
    }

    pub fn ask(&mut self, event: &Value) -> Vec<Output> {
        let stdin = self.child.stdin.as_mut().expect("piped");
        stdin
            .write_all(format!("{event}\n").as_bytes())
            .expect("replay takes input");
        self.answer()
    }

    pub fn finish(mut self) -> Vec<Output> {
        drop(self.child.stdin.take());
        let last = self.answer();
        let more = self.answers.recv_timeout(PATIENCE);
        assert_eq!(
            more,
            Err(mpsc::RecvTimeoutError::Disconnected),
            "one last line ends the output"
        );
        let status = self.child.wait().expect("replay ends");
        assert!(status.success(), "replay ended with {status}");
        last
    }

    fn answer(&self) -> Vec<Output> {
        let line = self.answers.recv_timeout(PATIENCE).expect("replay answers");
        serde_json::from_str::<Answer>(&line)
            .unwrap_or_else(|error| panic!("{error} in the answer {line}"))
            .out
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
