//! Wired sensors and relays, on the mock board.
#![cfg(test)]
#![cfg(feature = "mock-hw")]

use std::{
    iter,
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    time::{Duration, Instant},
};

use hearth_config::{Chip, Delta, House, Id, SensorSource, Temperature};
use hearth_drivers::{
    Notice, Wiring,
    mock::{
        MockBoard,
        PinEvent::{Claimed, Released, Set},
        SimulatedHouse, Start,
    },
};

const PATIENCE: Duration = Duration::from_secs(30);
const HOUSE: &str = r#"
    sensors.hall = { type = "tmp102" }
    sensors.den = { type = "lm75", bus = 3 }
    relays.heater = { type = "gpio", pin = 17 }
    relays.cooler = { type = "gpio", pin = 22 }
    relays.stove = { type = "gpio", pin = 27, invert = true }
    rooms.hall = { sensor = "hall", heat = "heater", cool = "cooler" }
    rooms.den = { sensor = "den", heat = "stove" }
"#;

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn house(text: &str) -> House {
    let mut house = House::parse(text, "test.toml".as_ref()).unwrap();
    for sensor in house.sensors.values_mut() {
        if let SensorSource::Wired(wired) = &mut sensor.source {
            wired.interval = Duration::from_millis(5);
        }
    }
    house
}

struct Rig {
    board: MockBoard,
    wiring: Wiring,
    notices: Receiver<Notice>,
}

impl Rig {
    fn on(board: MockBoard) -> Self {
        let (sender, notices) = mpsc::channel();
        let notify = move |notice| drop(sender.send(notice));
        let mut wiring = Wiring::new(Arc::new(board.clone()), notify);
        wiring.configure(&house(HOUSE));
        let rig = Self {
            board,
            wiring,
            notices,
        };
        rig.sees(27, true);
        rig
    }

    fn new() -> Self {
        Self::on(MockBoard::default())
    }

    fn sees(&self, pin: u32, high: bool) {
        assert!(self.board.wait_for_level(pin, high, PATIENCE), "pin {pin}");
    }

    fn switch(&self, relay: &str, on: bool) {
        self.wiring.switch(&id(relay), on);
    }

    fn notices(&self) -> impl Iterator<Item = Notice> {
        let began = Instant::now();
        let next = || self.notices.recv_timeout(PATIENCE).ok();
        iter::from_fn(next).take_while(move |_| began.elapsed() < PATIENCE)
    }

    fn reads(&self, name: &str, wanted: impl Fn(f64) -> bool) {
        assert!(self.notices().any(|notice| matches!(notice,
            Notice::Reading { sensor, reading }
                if sensor == id(name) && wanted(reading.temperature.celsius()))));
    }

    fn hears_health(&self, name: &str, working: bool) {
        let relay = id(name);
        assert_eq!(
            self.notices().next(),
            Some(Notice::RelayHealth { relay, working })
        );
    }
}

#[test]
fn every_pin_is_claimed_at_its_off_level() {
    let claims = [(17, false), (22, false), (27, true)].map(|(pin, high)| Claimed { pin, high });
    assert_eq!(Rig::new().board.history(), claims);
}

#[test]
fn writes_keep_their_order_and_apply_invert() {
    let rig = Rig::new();
    rig.switch("heater", true);
    rig.sees(17, true);
    rig.switch("heater", false);
    rig.switch("cooler", true);
    rig.switch("stove", true);
    rig.sees(27, false);
    let writes = [(17, true), (17, false), (22, true), (27, false)];
    assert_eq!(
        rig.board.history()[3..],
        writes.map(|(pin, high)| Set { pin, high })
    );
}

#[test]
fn a_reload_does_not_touch_an_unchanged_relay() {
    let mut rig = Rig::new();
    rig.switch("heater", true);
    rig.wiring.configure(&house(
        &HOUSE.replace("pin = 17", "pin = 17, min_on = \"9m\""),
    ));
    rig.switch("cooler", true);
    rig.sees(22, true);
    assert_eq!(
        rig.board.history()[3..],
        [17, 22].map(|pin| Set { pin, high: true })
    );
}

#[test]
fn relays_that_swap_pins_are_both_off_and_released_before_either_is_claimed() {
    let mut rig = Rig::new();
    rig.switch("heater", true);
    let swapped = HOUSE
        .replace("17", "X")
        .replace("22", "17")
        .replace('X', "22");
    rig.wiring.configure(&house(&swapped));
    rig.switch("stove", true);
    rig.sees(27, false);
    let high = false;
    assert_eq!(
        rig.board.history()[4..10],
        [
            Set { pin: 17, high },
            Released { pin: 17 },
            Set { pin: 22, high },
            Released { pin: 22 },
            Claimed { pin: 22, high },
            Claimed { pin: 17, high },
        ]
    );
}

#[test]
fn a_pin_that_cannot_be_claimed_is_reported_once_and_retried_with_the_latest_command() {
    let board = MockBoard::default();
    board.break_pin(17, true);
    let rig = Rig::on(board);
    rig.hears_health("heater", false);
    rig.switch("heater", false);
    rig.switch("heater", true);
    rig.switch("stove", true);
    rig.sees(27, false);
    rig.board.break_pin(17, false);
    rig.hears_health("heater", true);
    assert_eq!(rig.board.level(17), Some(true));
}

#[test]
fn a_heater_that_will_not_go_off_holds_back_its_cooler_and_no_other_room() {
    let rig = Rig::new();
    rig.switch("heater", true);
    rig.sees(17, true);
    rig.board.break_pin(17, true);
    rig.switch("heater", false);
    rig.switch("cooler", true);
    rig.switch("stove", true);
    rig.sees(27, false);
    assert_eq!(rig.board.level(22), Some(false));
    rig.board.break_pin(17, false);
    rig.sees(22, true);
    assert_eq!(rig.board.level(17), Some(false));
}

#[test]
fn a_relay_moved_off_a_broken_pin_is_healthy_and_the_old_pin_still_goes_off() {
    let mut rig = Rig::new();
    rig.switch("heater", true);
    rig.sees(17, true);
    rig.board.break_pin(17, true);
    rig.switch("heater", false);
    rig.hears_health("heater", false);
    rig.wiring.configure(&house(&HOUSE.replace("17", "5")));
    rig.hears_health("heater", true);
    rig.board.break_pin(17, false);
    rig.sees(17, false);
}

#[test]
fn an_on_that_was_withdrawn_during_a_stall_is_never_written() {
    let rig = Rig::new();
    rig.board.hang_pin(22, true);
    rig.switch("cooler", false);
    rig.switch("heater", true);
    rig.switch("heater", false);
    rig.switch("stove", true);
    rig.board.hang_pin(22, false);
    rig.sees(27, false);
    assert!(!rig.board.history().contains(&Set {
        pin: 17,
        high: true
    }));
}

#[test]
fn stopping_and_dropping_both_leave_every_load_off() {
    for stop in [true, false] {
        let rig = Rig::new();
        rig.switch("heater", true);
        rig.switch("stove", true);
        rig.sees(27, false);
        if stop {
            rig.wiring.stop(PATIENCE);
            assert_eq!(
                [17, 27].map(|pin| rig.board.level(pin)),
                [Some(false), Some(true)]
            );
        } else {
            drop(rig.wiring);
            assert!(rig.board.wait_for_level(17, false, PATIENCE));
            assert!(rig.board.wait_for_level(27, true, PATIENCE));
        }
    }
}

#[test]
fn stopping_does_not_wait_for_ever_on_a_hung_pin() {
    let rig = Rig::new();
    rig.switch("heater", true);
    rig.sees(17, true);
    rig.board.hang_pin(17, true);
    rig.wiring.stop(Duration::from_millis(10));
    assert_eq!(rig.board.level(17), Some(true));
    rig.board.hang_pin(17, false);
    assert!(rig.board.wait_for_level(17, false, PATIENCE));
}

#[test]
fn a_hung_bus_delays_no_other_bus_no_relay_and_no_exit() {
    let board = MockBoard::default();
    board.hang_bus(1, true);
    board.attach(3, 0x48, Chip::Lm75);
    board.set_celsius(3, 0x48, 18.5);
    let rig = Rig::on(board);
    rig.reads("den", |read| read == 18.5);
    rig.switch("heater", true);
    rig.sees(17, true);
    rig.wiring.stop(PATIENCE);
    assert_eq!(rig.board.level(17), Some(false));
}

#[test]
fn a_simulated_room_feels_its_relay_and_is_read_through_its_chip() {
    let mild = Temperature::whole_celsius(15);
    let start = |_: &Id| Start {
        temperature: mild,
        free_heat: Delta::ZERO,
    };
    let simulated = SimulatedHouse::new(&house(HOUSE), mild, start);
    let rig = Rig::on(simulated.board());
    rig.switch("cooler", true);
    rig.switch("stove", true);
    rig.sees(27, false);
    simulated.advance(Duration::from_secs(3600));
    rig.reads("den", |read| read > 18.0);
    rig.reads("hall", |read| read < 12.0);
    assert!(simulated.set_temperature(&id("den"), Temperature::whole_celsius(4)));
    rig.reads("den", |read| read == 4.0);
    assert!(!simulated.set_temperature(&id("attic"), mild));
}
