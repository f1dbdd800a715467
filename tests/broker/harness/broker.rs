//! A broker of a test's own, on loopback.

use std::env;
use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::eventually;
use super::process::Process;

pub fn free_port() -> u16 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
    listener.local_addr().expect("a bound address").port()
}

/// Whichever broker `HEARTH_TEST_BROKER` names.
pub struct Broker {
    pub port: u16,
    _mosquitto: Option<Mosquitto>,
}

impl Broker {
    pub fn start() -> Self {
        Self::start_on(free_port())
    }

    pub fn start_on(port: u16) -> Self {
        let mosquitto = match env::var("HEARTH_TEST_BROKER")
            .as_deref()
            .unwrap_or("embedded")
        {
            "embedded" => {
                hearth::demo::start_broker(port).expect("the embedded broker starts");
                None
            }
            "mosquitto" => Some(Mosquitto::start_on(port)),
            other => panic!("HEARTH_TEST_BROKER is {other:?}, not \"embedded\" or \"mosquitto\""),
        };
        Self {
            port,
            _mosquitto: mosquitto,
        }
    }
}

/// It keeps nothing on disk, so a new one on the same port has forgotten every session and retained message.
pub struct Mosquitto {
    /// Open to anyone.
    pub port: u16,
    process: Process,
    folder: TempDir,
}

impl Mosquitto {
    pub fn start() -> Self {
        Self::start_on(free_port())
    }

    pub fn start_on(port: u16) -> Self {
        Self::launch(port, TempDir::new().expect("a temporary folder"), "")
    }

    /// Adds a second listener with these `settings`, which may name files in `folder`, and gives its port.
    pub fn start_guarded(folder: TempDir, settings: &str) -> (Self, u16) {
        let guarded = free_port();
        let listener = format!("listener {guarded} 127.0.0.1\n{settings}\n");
        (Self::launch(free_port(), folder, &listener), guarded)
    }

    fn launch(port: u16, folder: TempDir, more: &str) -> Self {
        let settings = format!(
            "per_listener_settings true\nlistener {port} 127.0.0.1\nallow_anonymous true\n{more}"
        );
        fs::write(folder.path().join("mosquitto.conf"), settings)
            .expect("the settings are written");
        open_to_all(folder.path());
        // Debian puts it in sbin, which is not on a user's PATH.
        let search = format!("{}:/usr/sbin", env::var("PATH").unwrap_or_default());
        let mut command = Command::new("mosquitto");
        command
            .env("PATH", search)
            .args(["-c", "mosquitto.conf"])
            .current_dir(&folder);
        let mut process = Process::spawn(command);
        eventually("Mosquitto to run", || {
            assert!(!process.has_ended(), "Mosquitto did not start");
            process.output().contains(" running")
        });
        Self {
            port,
            process,
            folder,
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn log(&self) -> String {
        self.process.output()
    }

    /// From now on it takes packets and answers none.
    pub fn freeze(&self) {
        self.process.signal("STOP");
    }
}

/// Started as root, Mosquitto becomes its own user before it reads passwords and keys.
fn open_to_all(folder: &Path) {
    fs::set_permissions(folder, Permissions::from_mode(0o755)).expect("the folder is ours");
    for entry in fs::read_dir(folder).expect("the folder is read") {
        fs::set_permissions(
            entry.expect("an entry").path(),
            Permissions::from_mode(0o644),
        )
        .expect("the file is ours");
    }
}
