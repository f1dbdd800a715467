//! What failing hardware logs. A process has one logger, so this is a test program of its own.
#![cfg(test)]
#![cfg(feature = "mock-hw")]

use std::{
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    time::Duration,
};

use hearth_config::{Chip, House, SensorSource};
use hearth_drivers::{Notice, Wiring, mock::MockBoard};
use log::{Log, Metadata, Record};

const PATIENCE: Duration = Duration::from_secs(30);
const HOUSE: &str = r#"
    sensors.hall = { type = "tmp102", address = 0x48 }
    sensors.den = { type = "tmp102", address = 0x49 }
    relays.heater = { type = "gpio", pin = 17 }
    rooms.hall = { sensor = ["hall", "den"], heat = "heater" }
"#;

struct Lines(Sender<String>);

impl Log for Lines {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let sensor = record.key_values().get("sensor".into()).unwrap();
        let line = format!("[{sensor}] {}", record.args());
        self.0.send(line).ok();
    }

    fn flush(&self) {}
}

#[test]
fn a_chip_that_is_missing_or_drops_out_is_logged_once_and_comes_back_by_itself() {
    let (sender, lines) = mpsc::channel();
    log::set_boxed_logger(Box::new(Lines(sender))).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    let mut house = House::parse(HOUSE, "test.toml".as_ref()).unwrap();
    for sensor in house.sensors.values_mut() {
        if let SensorSource::Wired(wired) = &mut sensor.source {
            wired.interval = Duration::from_millis(2);
        }
    }
    let board = MockBoard::default();
    board.attach(1, 0x49, Chip::Tmp102);
    board.set_celsius(1, 0x49, 20.0);
    let (sender, notices) = mpsc::channel();
    let mut wiring = Wiring::new(Arc::new(board.clone()), move |n| drop(sender.send(n)));
    wiring.configure(&house);
    let await_reading = |name: &str| {
        let mut heard = (0..10_000).map(|_| notices.recv_timeout(PATIENCE).unwrap());
        assert!(
            heard.any(|n| matches!(n, Notice::Reading { sensor, .. } if sensor.as_str() == name))
        );
    };

    for _ in 0..2 {
        assert_eq!(
            lines.recv_timeout(PATIENCE).unwrap(),
            "[hall] sensor hall cannot be read: no mock chip answers at 0x48; \
             check the chip's wiring and its `address`"
        );
        // The two take turns, so the hall fails again between the den's readings.
        notices.try_iter().for_each(drop);
        (0..5).for_each(|_| await_reading("den"));
        board.attach(1, 0x48, Chip::Tmp102);
        await_reading("hall");
        let recovery = lines.recv_timeout(PATIENCE).unwrap();
        assert_eq!(recovery, "[hall] sensor hall can be read again");
        board.detach(1, 0x48);
    }
}
