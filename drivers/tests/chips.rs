//! Every thermometer and relay board, from the house file to the mock bus.
#![cfg(test)]
#![cfg(feature = "mock-hw")]

use std::{
    iter,
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use hearth_config::{Chip, Delta, ExpanderChip, House, Id, SensorSource, Temperature};
use hearth_drivers::{
    Notice, Wiring,
    mock::{ExpanderPins, MockBoard, SimulatedHouse, Start},
};

const PATIENCE: Duration = Duration::from_secs(30);
const BOARDS: [(ExpanderChip, &str); 2] = [
    (ExpanderChip::Pcf8574, "pcf8574"),
    (ExpanderChip::Mcp23017, "mcp23017"),
];
/// The heater and the stove are on an active-low board.
const RELAYS: &str = r#"
    sensors.hall = { type = "lm75", bus = 3 }
    relays.heater = { type = "BOARD", pin = 0, invert = true }
    relays.stove = { type = "BOARD", pin = 5, invert = true }
    relays.cooler = { type = "gpio", pin = 22 }
    relays.lamp = { type = "gpio", pin = 27 }
    rooms.hall = { sensor = "hall", heat = "heater", cool = "cooler" }
"#;

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn house(text: &str) -> House {
    let mut house = House::parse(text, "test.toml".as_ref()).unwrap();
    for sensor in house.sensors.values_mut() {
        if let SensorSource::Wired(wired) = &mut sensor.source {
            wired.interval = Duration::from_millis(20);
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
    fn new(board: MockBoard, text: &str) -> Self {
        let (sender, notices) = mpsc::channel();
        let mut wiring = Wiring::new(Arc::new(board.clone()), move |n| drop(sender.send(n)));
        wiring.configure(&house(text));
        Self {
            board,
            wiring,
            notices,
        }
    }

    fn with_relay_board((chip, name): (ExpanderChip, &str)) -> Self {
        let board = MockBoard::default();
        board.attach_expander(1, 0x20, chip);
        let rig = Self::new(board, &RELAYS.replace("BOARD", name));
        rig.sees(|pins| pins.bytes_written > 0 && pins.high & 0b10_0001 == 0b10_0001);
        rig
    }

    fn switch(&self, relay: &str, on: bool) {
        self.wiring.switch(&id(relay), on);
    }

    fn sees(&self, wanted: impl Fn(ExpanderPins) -> bool) -> ExpanderPins {
        let began = Instant::now();
        loop {
            match self.board.expander(1, 0x20) {
                Some(pins) if wanted(pins) => return pins,
                pins => assert!(began.elapsed() < PATIENCE, "{pins:?}"),
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    fn hears(&self, wanted: impl Fn(Notice) -> bool) {
        let began = Instant::now();
        let notices = iter::from_fn(|| self.notices.recv_timeout(PATIENCE).ok());
        assert!(
            notices
                .take_while(|_| began.elapsed() < PATIENCE)
                .any(wanted)
        );
    }

    fn hears_health(&self, name: &str, working: bool) {
        self.hears(|notice| {
            notice
                == Notice::RelayHealth {
                    relay: id(name),
                    working,
                }
        });
    }

    fn reads(&self, celsius: f64, humid: bool) {
        self.hears(|notice| matches!(notice, Notice::Reading { reading, .. }
            if (reading.temperature.celsius() - celsius).abs() < 0.01 && reading.humidity.is_some() == humid));
    }
}

#[test]
fn every_thermometer_is_read_once_it_is_plugged_in_and_again_after_it_drops_out() {
    let dry = [Chip::Tmp117, Chip::Mcp9808, Chip::Bmp280];
    let humid = [Chip::Sht3x, Chip::Sht4x, Chip::Aht20, Chip::Bme280];
    for chip in dry.into_iter().chain(humid) {
        let rig = Rig::new(
            MockBoard::default(),
            &format!("sensors.a.type = '{}'", chip.name()),
        );
        let address = *chip.addresses().start();
        for celsius in [21.5, -12.25] {
            let absent = rig.notices.recv_timeout(Duration::from_millis(30));
            assert!(celsius < 0.0 || absent.is_err());
            rig.board.attach(1, address, chip);
            rig.board.set_celsius(1, address, celsius);
            rig.reads(celsius, humid.contains(&chip));
            rig.board.detach(1, address);
        }
    }
}

#[test]
fn a_probe_is_read_while_the_i2c_bus_hangs() {
    let board = MockBoard::default();
    board.hang_bus(1, true);
    let rig = Rig::new(
        board,
        "sensors.a.type = 'lm75'\nsensors.b = { type = 'ds18b20', id = '28-0316a2795cff' }",
    );
    rig.board.set_probe("28-0316a2795cff", -10.125);
    rig.reads(-10.125, false);
}

#[test]
fn no_pin_of_a_board_goes_low_until_its_own_relay_is_switched_on() {
    for kind in BOARDS {
        let rig = Rig::with_relay_board(kind);
        rig.switch("stove", true);
        assert_eq!(rig.sees(|pins| pins.low != 0).ever_low, 1 << 5);
    }
}

#[test]
fn a_board_that_was_reset_gets_its_outputs_again() {
    for kind in BOARDS {
        let rig = Rig::with_relay_board(kind);
        rig.switch("stove", true);
        rig.switch("lamp", true);
        assert!(rig.board.wait_for_level(27, true, PATIENCE));
        rig.board.attach_expander(1, 0x20, kind.0);
        assert_eq!(rig.sees(|pins| pins.low == 1 << 5).ever_low, 1 << 5);
    }
}

#[test]
fn a_board_that_drops_out_is_reported_and_comes_back_with_the_latest_commands() {
    let rig = Rig::with_relay_board(BOARDS[1]);
    rig.board.detach(1, 0x20);
    rig.hears_health("stove", false);
    rig.switch("stove", true);
    rig.board.attach_expander(1, 0x20, BOARDS[1].0);
    rig.hears_health("stove", true);
    assert_eq!(rig.sees(|pins| pins.low != 0).ever_low, 1 << 5);
}

#[test]
fn a_hung_board_holds_back_its_rooms_cooler_and_no_other_relay() {
    let rig = Rig::with_relay_board(BOARDS[0]);
    rig.switch("heater", true);
    rig.sees(|pins| pins.low == 1);
    rig.board.hang_bus(1, true);
    rig.switch("heater", false);
    rig.switch("cooler", true);
    rig.switch("lamp", true);
    assert!(rig.board.wait_for_level(27, true, PATIENCE));
    assert_eq!(rig.board.level(22), Some(false));
    rig.board.hang_bus(1, false);
    assert!(rig.board.wait_for_level(22, true, PATIENCE));
    assert_eq!(rig.board.expander(1, 0x20).unwrap().low, 0);
}

#[test]
fn a_reload_keeps_a_running_relay_and_switches_a_removed_one_off() {
    let mut rig = Rig::with_relay_board(BOARDS[0]);
    rig.switch("heater", true);
    rig.switch("stove", true);
    rig.sees(|pins| pins.low == 0b10_0001);
    rig.wiring.configure(&house(
        &RELAYS
            .replace("BOARD", "pcf8574")
            .replace("pin = 5", "pin = 6"),
    ));
    assert_eq!(rig.sees(|pins| pins.low == 1).ever_low, 0b10_0001);
}

#[test]
fn a_new_process_switches_off_what_a_killed_one_left_on() {
    for (chip, name) in BOARDS {
        let board = MockBoard::default();
        board.attach_expander(1, 0x20, chip);
        let mut bus = hearth_drivers::Board::open_i2c(&board, 1).unwrap();
        bus.write(0x20, &[0, 0, 0]).unwrap();
        assert_eq!(board.expander(1, 0x20).unwrap().high, 0);
        Rig::new(board.clone(), &RELAYS.replace("BOARD", name))
            .wiring
            .stop(PATIENCE);
        assert_eq!(board.expander(1, 0x20).unwrap().low, 0);
    }
}

#[test]
fn a_simulated_room_is_heated_through_a_board_and_read_through_a_probe() {
    let text = "sensors.a = { type = 'ds18b20', id = '28-0316a2795cff' }
        relays.a = { type = 'mcp23017', pin = 9 }
        rooms.a = { sensor = 'a', heat = 'a' }";
    let temperature = Temperature::whole_celsius(15);
    let simulated = SimulatedHouse::new(&house(text), temperature, |_| Start {
        temperature,
        free_heat: Delta::ZERO,
    });
    let rig = Rig::new(simulated.board(), text);
    rig.switch("a", true);
    rig.sees(|pins| pins.high == 1 << 9);
    simulated.advance(Duration::from_secs(3600));
    rig.hears(
        |n| matches!(n, Notice::Reading { reading, .. } if reading.temperature.celsius() > 18.0),
    );
}
