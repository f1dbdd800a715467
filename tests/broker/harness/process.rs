//! A child process whose output is kept, and which ends with the test.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use tempfile::TempDir;

use super::eventually;
use crate::common::hearth;

pub struct Process {
    child: Child,
    output: Arc<Mutex<String>>,
    reader: JoinHandle<()>,
    /// Removed after the process has ended.
    temp_dir: Option<TempDir>,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let name = command.get_program().display().to_string();
        let (pipe, writer) = io::pipe().expect("a pipe");
        command
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().expect("a pipe"))
            .stderr(writer);
        let child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let output = Arc::new(Mutex::new(String::new()));
        let kept = Arc::clone(&output);
        let reader = thread::spawn(move || {
            for line in BufReader::new(pipe).lines().map_while(Result::ok) {
                // Through `eprintln!`, it is shown only when the test fails.
                eprintln!("| {line}");
                kept.lock().expect("not poisoned").extend([&line, "\n"]);
            }
        });
        Self {
            child,
            output,
            reader,
            temp_dir: None,
        }
    }

    /// `hearth demo`, on free ports. A demo that is killed cannot remove its state, so it gets a
    /// temporary folder that ends with the test.
    pub fn demo(speed: &str) -> Self {
        let temp_dir = TempDir::new().expect("a folder");
        let mut command = hearth("demo");
        command.env("TMPDIR", temp_dir.path());
        command.args(["--port", "0", "--web-port", "0", "--speed", speed]);
        let mut demo = Self::spawn(command);
        demo.temp_dir = Some(temp_dir);
        demo
    }

    /// Standard output and standard error so far.
    pub fn output(&self) -> String {
        self.output.lock().expect("not poisoned").clone()
    }

    pub fn signal(&self, name: &str) {
        // The shell's own `kill` needs neither `unsafe` nor procps.
        let line = format!("kill -s {name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &line])
                .status()
                .expect("sh runs")
                .success()
        );
    }

    /// The most memory that it has had resident.
    pub fn peak_kib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        let status = status.expect("the process runs");
        let (_, rest) = status.split_once("VmHWM:").expect("a peak");
        let number = rest.split_whitespace().next().expect("a number");
        number.parse().expect("a number")
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().expect("the child is ours").is_some()
    }

    /// Sends a signal, and waits for the end of the process and of its output.
    pub fn end_with(&mut self, signal: &str) -> ExitStatus {
        self.signal(signal);
        self.wait()
    }

    /// Waits for the end of the process and of its output.
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to end", || {
            self.has_ended() && self.reader.is_finished()
        });
        self.child.wait().expect("the child is ours")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
