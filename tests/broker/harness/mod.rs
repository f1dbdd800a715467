//! A [`Broker`], the [`Daemon`] under test, and a [`Home`] that plays its thermometers, relays and people.

mod broker;
mod daemon;
mod home;
mod page;
mod process;
mod proxy;

use std::thread;
use std::time::{Duration, Instant};

pub use broker::{Broker, Mosquitto, free_port};
pub use daemon::Daemon;
pub use home::Home;
pub use page::{Answer, PAGE, Page};
pub use process::Process;
pub use proxy::Proxy;
pub use serde_json::json;

/// The room `hall`, heated to 20 by a network relay with no minimum times.
pub const HALL: &str = r#"
    sensors.hall = { type = "mqtt", topic = "t/hall" }
    relays.hall = { type = "mqtt", topic = "r/hall", min_on = "0s", min_off = "0s", refresh = "1h" }
    rooms.hall = { sensor = "hall", heat = "hall", target = 20 }
"#;

/// Turns a hang into a failure; it is no test of speed.
const TIMEOUT: Duration = Duration::from_secs(90);

/// Waits until `condition` holds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Starts the daemon on `port`, and waits until a cold reading has turned on the hall's relay.
pub fn heating_hall(port: u16, layers: &[&str]) -> (Home, Daemon) {
    let home = Home::connect(port);
    let daemon = Daemon::start(port, layers);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");
    (home, daemon)
}
