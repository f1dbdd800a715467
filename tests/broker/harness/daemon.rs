//! `hearth run`, with a house file and a state folder of its own.

use std::fs;
use std::process::{Command, ExitStatus, Output};

use tempfile::TempDir;

use super::process::Process;
use super::{Page, eventually};
use crate::common::{hearth, house_file};

pub struct Daemon {
    process: Process,
    folder: TempDir,
    port: u16,
}

impl Daemon {
    /// The house file is these layers of TOML, and always names the test's own broker.
    pub fn start(port: u16, layers: &[&str]) -> Self {
        Self::start_with_env(port, layers, &[])
    }

    pub fn start_with_env(port: u16, layers: &[&str], env: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        write_file(&folder, port, layers);
        Self {
            process: run(&folder, env),
            folder,
            port,
        }
    }

    /// Starts again, on the same file and state.
    pub fn restart(&mut self) {
        assert!(self.process.has_ended(), "the daemon still runs");
        self.process = run(&self.folder, &[]);
    }

    pub fn reload(&self, layers: &[&str]) {
        write_file(&self.folder, self.port, layers);
        self.signal("HUP");
    }

    /// Makes the house file name another port from its next edit on.
    pub fn use_port(&mut self, port: u16) {
        self.port = port;
    }

    /// Replaces the house file with exactly this text.
    pub fn write(&self, text: &str) {
        fs::write(self.folder().join("hearth.toml"), text).expect("the house file is written");
    }

    pub fn edit(&self, layers: &[&str]) {
        write_file(&self.folder, self.port, layers);
    }

    pub fn peak_kib(&self) -> u64 {
        self.process.peak_kib()
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    pub fn end_with(&mut self, signal: &str) -> ExitStatus {
        self.process.end_with(signal)
    }

    /// Waits until the record for `relays-off` holds this topic, and gives the record.
    pub fn recorded(&self, topic: &str) -> String {
        let path = self.folder.path().join("state/last-house.json");
        let record = || fs::read_to_string(&path).unwrap_or_default();
        eventually("the record of the relays", || record().contains(topic));
        record()
    }

    pub fn kill_once_recorded(&mut self, topic: &str) {
        self.recorded(topic);
        self.end_with("KILL");
    }

    /// Edits the house file, and then runs `hearth relays-off`.
    pub fn relays_off(&self, layers: &[&str]) -> ExitStatus {
        self.edit(layers);
        self.beside("relays-off", "state")
            .status()
            .expect("it runs")
    }

    /// Another command on this house file, with a state folder beside it.
    pub fn beside(&self, subcommand: &str, state: &str) -> Command {
        let mut command = hearth(subcommand);
        command.args(["--config", "hearth.toml", "--state", state]);
        command.current_dir(&self.folder);
        command
    }

    /// Runs a line such as `status --json` on this daemon.
    pub fn command(&self, line: &str) -> Output {
        let mut words = line.split(' ');
        let mut command = hearth(words.next().expect("a command"));
        command.args(words).arg("--config");
        command.arg(self.folder.path().join("hearth.toml"));
        command.output().expect("it runs")
    }

    /// Holds `hearth.toml` and `state`.
    pub fn folder(&self) -> &std::path::Path {
        self.folder.path()
    }

    pub fn page(&self) -> Page {
        Page::named_in(|| self.log())
    }

    pub fn log(&self) -> String {
        self.process.output()
    }

    /// Waits until the log holds `words`, in any letter case.
    #[track_caller]
    pub fn logs(&self, words: &str) {
        eventually(&format!("{words:?} in the log"), || {
            self.log().to_lowercase().contains(words)
        });
    }
}

fn write_file(folder: &TempDir, port: u16, layers: &[&str]) {
    let broker = format!("mqtt = {{ host = '127.0.0.1', port = {port} }}");
    let text = house_file(&[&["web.listen = false"], layers, &[&broker]].concat());
    fs::write(folder.path().join("hearth.toml"), text).expect("the house file is written");
}

fn run(folder: &TempDir, env: &[(&str, &str)]) -> Process {
    let mut command = hearth("run");
    command
        .args(["--config", "hearth.toml", "--state", "state"])
        .current_dir(folder)
        .envs(env.iter().copied());
    Process::spawn(command)
}
