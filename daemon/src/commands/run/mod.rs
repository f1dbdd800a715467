//! `hearth run`: the gateway on real time, with a broker, a disk and hardware.
//!
//! One thread runs the control loop and the MQTT link, so a reading reaches its relay without
//! a change of thread. Whatever can block (a bus, the disk, the log, the house file) has a
//! thread of its own behind a bounded queue.

mod control;

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use bdi::Time;
use hearth_config::{Config, House};
use hearth_drivers::{Board, LinuxBoard};
use tokio::{runtime, task::LocalSet};

use crate::{
    adapters::{
        store::last_house::{self, Startup},
        web,
    },
    gateway::Action,
};

/// Sees every action, with the gateway's time. It runs on the control loop, so it must not block.
pub type Observer = Box<dyn FnMut(Time, &Action) + Send>;

/// Everything that the daemon runs on.
pub struct Daemon {
    /// Until a reload, the keys that only a [`Config`](hearth_config::Config) holds have their defaults.
    pub house: House,
    /// What SIGHUP reads again.
    pub config_path: Option<PathBuf>,
    pub state_dir: PathBuf,
    pub board: Arc<dyn Board>,
    /// The gateway's seconds in one real second; above zero.
    pub speed: f64,
    pub demo: Option<web::Demo>,
    pub observer: Observer,
}

/// Runs the house in `file` on this machine's hardware.
pub fn main(file: PathBuf, state_dir: PathBuf) -> anyhow::Result<()> {
    let startup = last_house::load_or_recall(&file, &state_dir)?;
    let daemon = Daemon {
        house: startup.config.house.clone(),
        config_path: Some(file),
        state_dir,
        board: Arc::new(LinuxBoard),
        speed: 1.0,
        demo: None,
        observer: Box::new(|_, _| {}),
    };
    daemon.run_on(startup)
}

impl Daemon {
    /// Controls the house until SIGTERM or SIGINT. However it ends, wired relays are left off.
    pub fn run(self) -> anyhow::Result<()> {
        let config = self.house.clone().into();
        self.run_with(config)
    }

    /// [`Self::run`], with `config` in place of `house`.
    pub(crate) fn run_with(self, config: Config) -> anyhow::Result<()> {
        let refusal = None;
        self.run_on(Startup { config, refusal })
    }

    /// [`Self::run`], with `startup` in place of `house`.
    fn run_on(self, startup: Startup) -> anyhow::Result<()> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .context("cannot start the event loop")?;
        let outcome = LocalSet::new().block_on(&runtime, control::run(self, startup));
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        outcome
    }
}

#[cfg(all(test, feature = "mock-hw"))]
mod tests {
    use std::{fs, net::TcpListener, thread, time::Duration};

    use hearth_config::Chip;
    use hearth_drivers::mock::MockBoard;

    use super::*;

    #[test]
    fn with_a_silent_broker_a_wired_room_heats_and_a_panic_switches_it_off() {
        let dir = tempfile::tempdir().unwrap();
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = silent.local_addr().unwrap().port();
        let file = dir.path().join("hearth.toml");
        let text = format!(
            r#"
            mqtt = {{ host = "127.0.0.1", port = {port} }}
            web.listen = false
            sensors.hall = {{ type = "tmp102", address = 0x48, interval = "1s" }}
            relays.hall = {{ type = "gpio", pin = 17, min_off = "0s" }}
            rooms.hall = {{ sensor = "hall", heat = "hall" }}
            "#
        );
        fs::write(&file, text).unwrap();
        let board = MockBoard::default();
        board.attach(1, 0x48, Chip::Tmp102);
        board.set_celsius(1, 0x48, 10.0);

        let (watched, mut commanded_on) = (board.clone(), false);
        let daemon = Daemon {
            house: House::load(&file).unwrap(),
            config_path: None,
            state_dir: dir.path().join("state"),
            board: Arc::new(board.clone()),
            speed: 1.0,
            demo: None,
            observer: Box::new(move |_, action| {
                if commanded_on {
                    let heating = watched.wait_for_level(17, true, Duration::from_secs(30));
                    std::panic::panic_any(heating);
                }
                commanded_on = matches!(action, Action::Switch { on: true, .. });
            }),
        };
        let panic = thread::spawn(|| daemon.run()).join().unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&true), "the heat never came on");
        assert!(board.wait_for_level(17, false, Duration::from_secs(30)));
    }
}
