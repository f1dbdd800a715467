//! Being a service: signals, reloading the house file, and what systemd is told.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use log::{debug, warn};
use sd_notify::NotifyState;
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    task,
    time::Instant,
};

use super::mailbox::Mailbox;

/// The loop wakes this often even with nothing due, to notice a step of the wall clock.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
/// The unit's `TimeoutStopSec`.
const STOP_MICROSECONDS: u32 = 15_000_000;

pub struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
    quit: Signal,
}

impl StopSignals {
    pub fn catch() -> io::Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
            quit: signal(SignalKind::quit())?,
        })
    }

    pub async fn wait(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
            _ = self.quit.recv() => {}
        }
    }
}

/// From now on, each SIGHUP reads `path` again and posts the outcome.
pub fn reload_on_hangup(path: Option<PathBuf>, mailbox: Arc<Mailbox>) -> io::Result<()> {
    let mut hangup = signal(SignalKind::hangup())?;
    task::spawn_local(async move {
        while hangup.recv().await.is_some() {
            let Some(path) = path.clone() else {
                warn!("there is no house file to reload");
                continue;
            };
            if let Ok(now) = NotifyState::monotonic_usec_now() {
                notify(&[NotifyState::Reloading, now]);
            }
            let load = move || crate::adapters::house_file::config(&path);
            let loaded = task::spawn_blocking(load).await;
            mailbox.post_house_file(loaded.unwrap_or_else(|panic| Err(panic.to_string())));
        }
    });
    Ok(())
}

pub fn ready(status: &str) {
    notify(&[NotifyState::Ready, NotifyState::Status(status)]);
}

pub fn stopping() {
    notify(&[NotifyState::Stopping]);
}

/// The exit is making progress, so systemd is to allow it the unit's whole time again.
pub fn extend_stop() {
    let extension = NotifyState::ExtendTimeoutUsec(STOP_MICROSECONDS);
    notify(&[extension, NotifyState::Watchdog]);
}

fn notify(states: &[NotifyState]) {
    if let Err(cause) = sd_notify::notify(states) {
        debug!("cannot notify systemd: {cause}");
    }
}

/// The control loop's sign of life. Nothing else feeds the watchdog.
pub struct Heartbeat {
    watchdog: Option<Duration>,
    next: Instant,
}

impl Heartbeat {
    pub fn new() -> Self {
        Self {
            watchdog: sd_notify::watchdog_enabled(),
            next: Instant::now(),
        }
    }

    /// Beats if it is due, and says when it next is.
    pub fn beat(&mut self) -> Instant {
        let now = Instant::now();
        if now >= self.next {
            if self.watchdog.is_some() {
                notify(&[NotifyState::Watchdog]);
            }
            let period = self.watchdog.map_or(LONGEST_SLEEP, |limit| limit / 3);
            self.next = now + period.min(LONGEST_SLEEP);
        }
        self.next
    }
}
