//! A folder with a house file, a token file and a state folder, and the commands that run on it.

use std::{
    fs::{self, File},
    net::TcpListener,
    path::PathBuf,
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{common::hearth, process::Process};

pub struct Site {
    folder: TempDir,
    /// Stands where a broker would, and never answers.
    broker: TcpListener,
}

impl Site {
    /// Each notifier is an id, a type, an address and any further keys.
    pub fn new(notifiers: &[[&str; 4]]) -> Self {
        let site = Self {
            folder: TempDir::new().unwrap(),
            broker: TcpListener::bind("127.0.0.1:0").unwrap(),
        };
        fs::create_dir(site.path("state")).unwrap();
        site.write("token", "tk_s3cret\r\n");
        site.write("input", "{\"t\": 0}\n");
        site.configure(notifiers);
        site
    }

    pub fn configure(&self, notifiers: &[[&str; 4]]) {
        let mut text = format!(
            "mqtt = {{ host = '127.0.0.1', port = {} }}
             web.listen = false
             sensors.hall = {{ type = 'mqtt', topic = 't/hall' }}
             relays.hall = {{ type = 'mqtt', topic = 'r/hall' }}
             rooms.hall = {{ name = 'Küche', sensor = 'hall', heat = 'hall' }}\n",
            self.broker.local_addr().unwrap().port()
        );
        for [id, kind, url, more] in notifiers {
            text += &format!("[notify.{id}]\ntype = '{kind}'\nurl = '{url}'\n{more}\n");
        }
        self.write("hearth.toml", &text);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Leaves the state of a run that found the room cold, and could tell nobody.
    pub fn owe_a_notice(&self) {
        let (is_ok, output) = self.call("replay --state state");
        assert!(is_ok, "{output}");
        let mut state = self.state();
        state["notices"] = json!([{
            "code": "cold", "subject": "rooms.hall", "since": "2027-01-11T18:00:00Z",
            "text": "Küche is 9 °C.",
        }]);
        self.write("state/state.json", &state.to_string());
    }

    pub fn state(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("state/state.json")).unwrap()).unwrap()
    }

    /// Starts the daemon, with all the logging that there is.
    pub fn run(&self) -> Process {
        let mut command = self.command("run --state state");
        command.env("RUST_LOG", "trace");
        Process::spawn(command)
    }

    /// Whether the command succeeded, and all that it printed, which is checked for secrets. It
    /// reads the file `input`.
    #[track_caller]
    pub fn call(&self, line: &str) -> (bool, String) {
        let input = File::open(self.path("input")).unwrap();
        let output = self.command(line).stdin(input).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains("s3cret"), "{text}");
        (output.status.success(), text)
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = hearth(words.next().unwrap());
        command
            .args(words)
            .arg("--config")
            .arg(self.path("hearth.toml"));
        command
            .current_dir(&self.folder)
            .env("SSL_CERT_FILE", self.path("roots.pem"));
        command
    }
}
