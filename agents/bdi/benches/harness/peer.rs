//! Another engine, run as a script.

use std::process::Command;

use super::{Outcome, ROUNDS, Workload};

/// Given `version`, the script prints its engine's. Given `WORKLOAD SIZE ROUNDS`, it prints a line
/// of `SECONDS COUNT` for each round.
pub struct Peer {
    pub name: &'static str,
    pub interpreter: &'static str,
    pub script: &'static str,
    /// The command that installs it.
    pub install: &'static str,
}

impl Peer {
    pub(super) fn version(&self) -> Outcome<String> {
        self.ask(&["version"])
    }

    /// Units a second.
    pub(super) fn rate(&self, workload: &Workload) -> Outcome<f64> {
        let (size, rounds) = (workload.size.to_string(), ROUNDS.to_string());
        let mut times = Vec::new();
        for round in self.ask(&[workload.name, &size, &rounds])?.lines() {
            let (seconds, count) = round.split_once(' ').ok_or("expected SECONDS COUNT")?;
            workload.check(self.name, count.parse()?)?;
            times.push(seconds.parse()?);
        }
        let best = times.into_iter().reduce(f64::min);
        Ok(workload.size as f64 / best.ok_or("the peer ran no round")?)
    }

    fn ask(&self, arguments: &[&str]) -> Outcome<String> {
        let output = Command::new(self.interpreter)
            .arg(self.script)
            .args(arguments)
            .output()
            .map_err(|why| format!("cannot run {}: {why}", self.interpreter))?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let cause = complaint.lines().find(|line| line.contains("Error"));
            return Err(cause.unwrap_or(&complaint).into());
        }
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}
