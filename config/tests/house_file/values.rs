//! What a valid file means.

use std::{sync::Arc, time::Duration};

use hearth_config::*;
use serde_json::json;

use crate::{FLAT, HALL, celsius, fahrenheit_hall, hall, house};

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn room(text: &str) -> Room {
    house(text).rooms["hall"].clone()
}

#[test]
fn the_smallest_file_gets_every_default() {
    let house = house(HALL);
    let room = Room {
        name: "hall".into(),
        sensors: vec![id("hall")],
        combine: Combine::First,
        equipment: Arc::new(Equipment {
            stages: PerDirection {
                heat: vec![Stage::plain(id("hall"))],
                cool: vec![],
            },
            fan: None,
            pump: None,
            overrun: Duration::from_mins(1),
            reversing: None,
            changeover: Duration::from_mins(5),
        }),
        plant: None,
        valve: None,
        windows: vec![],
        window_delay: Duration::from_secs(30),
        presets: [].into(),
        schedule: None,
        priority: 0,
        mode: Mode::Heat,
        target: celsius(20.0),
        target_low: celsius(20.0),
        target_high: celsius(25.0),
        min_target: celsius(5.0),
        max_target: celsius(32.0),
        control: Control::Hysteresis,
        tolerance: Delta::millikelvin(500),
        frost: Some(celsius(7.0)),
        limits: vec![],
        ceiling: Some(celsius(35.0)),
        fallback_duty: 0.0,
    };
    let probe = Probe::I2c {
        chip: Chip::Tmp102,
        bus: 1,
        address: 0x48,
    };
    let sensor = Sensor {
        source: SensorSource::Wired(WiredSensor {
            probe,
            interval: Duration::from_secs(10),
        }),
        offset: Delta::ZERO,
        range: celsius(-40.0)..=celsius(60.0),
        timeout: Duration::from_mins(2),
    };
    let relay = Relay {
        output: Output::Wired(WiredRelay::Gpio {
            chip: None,
            pin: 17,
        }),
        invert: false,
        load: Load::Radiator,
        power: 0,
        min_on: Duration::from_mins(3),
        min_off: Duration::from_mins(3),
    };
    let broker = Broker {
        host: "localhost".into(),
        port: 1883,
        username: None,
        password: None,
        tls: false,
        ca_file: None,
        base_topic: "hearth".into(),
        agents_base: "hearth".into(),
        discovery: true,
    };
    assert_eq!(house.rooms["hall"], room);
    assert_eq!(house.sensors["hall"], sensor);
    assert_eq!(house.relays["hall"], relay);
    assert_eq!(
        (house.broker, house.gpio, house.units),
        (broker, GpioBackend::Cdev, Units::Celsius)
    );
}

#[test]
fn the_example_is_read_as_written_and_in_order() {
    let flat = house(FLAT);
    assert_eq!(
        flat.rooms.keys().map(Id::as_str).collect::<Vec<_>>(),
        ["hall", "bath", "study"]
    );
    assert_eq!(flat.timezone.iana_name(), Some("Europe/Berlin"));
    assert_eq!(flat.outdoor, Some(id("balcony")));
    assert_eq!(flat.sensors["hall"].offset, Delta::millikelvin(-400));
    assert_eq!(flat.sensors["bath"].timeout, Duration::from_mins(90));
    assert_eq!(flat.rooms["bath"].fallback_duty, 0.2);
    let limit = Limit {
        sensor: id("bath_floor"),
        min: None,
        max: Some(celsius(27.0)),
    };
    assert_eq!(flat.rooms["bath"].limits, [limit]);
    assert_eq!(flat.rooms["study"].sensors, [id("study"), id("hall")]);
    let cooler = &flat.relays["study_cooler"];
    assert_eq!(
        (
            cooler.load,
            cooler.min_on.as_secs(),
            cooler.min_off.as_secs()
        ),
        (Load::Compressor, 300, 360)
    );
    let device = RelayDevice::Mqtt(MqttRelay {
        topic: "study/heater/set".into(),
        on: "ON".into(),
        off: "OFF".into(),
        state_topic: Some("study/heater".into()),
        availability_topic: None,
    });
    let output = Output::Network(NetworkRelay {
        device,
        refresh: Duration::from_mins(2),
        lease: None,
    });
    assert_eq!(flat.relays["study_heater"].output, output);
}

#[test]
fn a_file_saved_on_windows_is_the_same_house() {
    assert_eq!(
        house(&format!("\u{feff}{}", FLAT.replace('\n', "\r\n"))),
        house(FLAT)
    );
}

#[test]
fn each_load_has_its_minimum_times() {
    let loads = [
        ("electric", 2),
        ("radiator", 3),
        ("underfloor", 10),
        ("furnace", 3),
        ("compressor", 5),
        ("boiler", 5),
        ("accessory", 0),
    ];
    for (load, minutes) in loads {
        let house = house(&HALL.replace("17", &format!("17\nload = '{load}'")));
        let Relay {
            min_on, min_off, ..
        } = house.relays["hall"];
        assert_eq!(
            [min_on, min_off],
            [Duration::from_mins(minutes); 2],
            "{load}"
        );
    }
}

#[test]
fn a_room_that_only_cools_starts_in_cool_and_has_no_frost() {
    let room = room(&HALL.replace("heat =", "cool ="));
    assert_eq!((room.mode, room.frost), (Mode::Cool, None));
}

#[test]
fn a_fahrenheit_house_keeps_the_same_physical_defaults() {
    assert_eq!(room(&fahrenheit_hall("")), room(HALL));
    let room = room(&fahrenheit_hall("target = 77\ntolerance = 1.8\nfrost = 41"));
    assert_eq!(
        (room.target, room.frost),
        (celsius(25.0), Some(celsius(5.0)))
    );
    assert_eq!(room.tolerance, Delta::millikelvin(1000));
}

#[test]
fn default_targets_bend_to_what_the_owner_wrote() {
    for (written, expected) in [
        ("min_target = 22", [22.0, 22.0, 25.0]),
        ("min_target = 28", [28.0, 28.0, 28.0]),
        ("max_target = 16", [16.0, 16.0, 16.0]),
        ("target_low = 27", [20.0, 27.0, 27.0]),
        ("target_high = 18", [20.0, 18.0, 18.0]),
    ] {
        let room = room(&hall(written));
        assert_eq!(
            [room.target, room.target_low, room.target_high],
            expected.map(celsius),
            "{written}"
        );
    }
}

#[test]
fn the_default_frost_bends_under_a_limit_and_the_highest_target() {
    assert_eq!(room(&hall("max_target = 6")).frost, Some(celsius(6.0)));
    assert_eq!(
        room(&hall("limits = [{ sensor = 'hall', max = 6 }]")).frost,
        Some(celsius(5.0))
    );
}

#[test]
fn the_default_timeout_and_interval_bend_to_each_other() {
    for (written, expected) in [("interval = '5m'", (300, 900)), ("timeout = '6s'", (2, 6))] {
        let sensor = house(&HALL.replace("address = 0x48", written)).sensors["hall"].clone();
        let SensorSource::Wired(wired) = sensor.source else {
            panic!("{sensor:?}")
        };
        assert_eq!(
            (wired.interval.as_secs(), sensor.timeout.as_secs()),
            expected
        );
    }
}

#[test]
fn only_a_max_on_the_rooms_own_sensor_replaces_the_ceiling() {
    assert_eq!(
        room(&hall("limits = [{ sensor = 'hall', max = 45 }]")).ceiling,
        None
    );
    assert_eq!(
        room(&hall("limits = [{ sensor = 'hall', min = 10 }]")).ceiling,
        Some(celsius(35.0))
    );
    assert_eq!(house(FLAT).rooms["bath"].ceiling, Some(celsius(35.0)));
}

#[test]
fn a_match_keeps_its_types_and_may_be_nested() {
    let house = house(
        "[sensors.a]\ntype = 'mqtt'\ntopic = 'a/#'\nfield = 't'\n\
         match = { id = 7, radio.band = 433.9, 'b.ok' = true, model = '7' }",
    );
    let SensorSource::Network(NetworkSensor::Mqtt(sensor)) = &house.sensors["a"].source else {
        panic!("{house:?}")
    };
    let expected = [
        ("id", json!(7)),
        ("radio.band", json!(433.9)),
        ("b.ok", json!(true)),
        ("model", json!("7")),
    ];
    assert_eq!(
        sensor.matches,
        expected.map(|(path, value)| (path.to_owned(), value))
    );
}

#[test]
fn things_that_only_look_alike_are_no_clash() {
    let house = house(&hall(
        "[sensors.other_bus]\ntype = 'lm75'\nbus = 3\n\
         [relays.other_chip]\ntype = 'gpio'\nchip = 'gpiochip2'\npin = 17\n\
         [relays.one]\ntype = 'mqtt'\ntopic = 'board'\nstate_topic = 'board'\non = '1+'\noff = '1-'\n\
         [relays.two]\ntype = 'mqtt'\ntopic = 'board'\non = '2+'\noff = '2-'\n\
         [relays.near]\ntype = 'mqtt'\ntopic = 'hearth/settings'",
    ));
    assert_eq!((house.sensors.len(), house.relays.len()), (2, 5));
}
