//! A house with every kind of equipment, through seeded days of readings, commands and power cuts.

use crate::harness::*;

const HOUSE: &str = r#"
    timezone = "UTC"
    power_limit = 6000
    room_defaults.mode = "heat_cool"
    [sensors]
    a = { type = "mqtt", topic = "t/a", timeout = "10m" }
    b = { type = "mqtt", topic = "t/b", timeout = "10m" }
    c = { type = "mqtt", topic = "t/c", timeout = "10m" }
    [relays]
    compressor = { type = "gpio", pin = 5, power = 3000 }
    strips = { type = "gpio", pin = 6, power = 2500, load = "electric" }
    blower = { type = "gpio", pin = 7, power = 400 }
    ob = { type = "gpio", pin = 8, power = 10 }
    a = { type = "gpio", pin = 9, power = 10 }
    b = { type = "gpio", pin = 10, power = 10 }
    c = { type = "gpio", pin = 11, power = 2000 }
    [plants.air]
    heat = [
        { relay = "compressor", outdoor_min = -5 },
        { relay = "strips", after = "15m", gap = 4, backup = true },
    ]
    cool = "compressor"
    reversing_valve = "ob"
    fan = "blower"
    valve_time = "1m"
    [rooms]
    a = { sensor = "a", plant = "air", valve = "a", fallback_duty = "30%" }
    b = { sensor = "b", plant = "air", valve = "b" }
    c = { sensor = "c", heat = "c", mode = "heat" }
"#;

/// Each relay, with its watts and its `min_off`.
const RELAYS: [(&str, u32, f64); 7] = [
    ("compressor", 3000, 5.0),
    ("strips", 2500, 2.0),
    ("blower", 400, 0.0),
    ("ob", 10, 0.0),
    ("a", 10, 3.0),
    ("b", 10, 3.0),
    ("c", 2000, 3.0),
];

fn live(house: &mut House, dice: &mut Dice, minutes: f64) {
    let mut now = 0.0;
    while now < minutes {
        now += dice.pick(&[0.05, 0.5, 1.0, 3.0, 8.0]);
        house.until(now);
        let room = dice.pick(&["a", "b", "c"]);
        let set = |key| format!("hearth/rooms/{room}/set/{key}");
        match dice.pick(&Vec::from_iter(0..40)) {
            0 => house.power_cut(0),
            1..=2 => house.silence(room),
            3..=5 => house.feel("out", dice.pick(&[-10, -5, 10])),
            6..=8 => house.send(&set("fan_mode"), dice.pick(&["on", "auto"])),
            9..=11 => house.send(&set("heat_source"), dice.pick(&["backup", "auto"])),
            12..=14 => house.send(&set("mode"), dice.pick(&["off", "heat_cool", "heat_cool"])),
            _ => house.feel(room, dice.pick(&[5, 15, 19, 22, 22, 28, 28, 36])),
        }
    }
}

#[track_caller]
fn assert_interlocks(house: &House, at: f64) {
    let on = |relay| house.was_on(relay, at);
    let lately = |relay, minutes: f64| house.minutes_on(relay, at - minutes, at);
    let watts: u32 = RELAYS.iter().filter(|it| on(it.0)).map(|it| it.1).sum();
    assert!(watts <= 6000, "{watts} W at {at}");
    let has_flow = lately("a", 1.0) > 0.9999 || lately("b", 1.0) > 0.9999;
    assert!(has_flow || !on("blower"), "closed dampers at {at}");
    assert!(
        on("blower") || !(on("compressor") || on("strips")),
        "no fan at {at}"
    );
    if on("compressor") && on("ob") {
        assert_eq!(lately("strips", 5.0), 0.0, "no changeover at {at}");
    }
}

#[test]
fn no_interlock_gives_way_and_the_house_recovers() {
    for seed in 0..8 {
        eprintln!("seed {seed}");
        let idle = format!("plants.air.idle = '{}'", ["open", "closed"][seed % 2]);
        let mut house = House::start(&[HOUSE, OUTDOORS, &idle]);
        live(&mut house, &mut Dice(seed as u64), 1000.0);
        house.send("hearth/set/mode", "heat");
        for (room, degrees) in [("a", 19), ("b", 22), ("c", 22)] {
            house.feel(room, degrees);
        }
        house.until(1040);
        house.room_shows("a", json!({ "action": "heating" }));

        house.moments().for_each(|at| assert_interlocks(&house, at));
        for &at in house.switchings("ob") {
            let is_under_load = house.was_on("compressor", at + 0.001);
            assert!(!is_under_load, "the reversing valve moved at {at}");
        }
        for (relay, _, min_off) in RELAYS {
            let edges = [&[0.0], house.switchings(relay)].concat();
            for rest in edges.chunks_exact(2) {
                assert!(rest[1] - rest[0] > min_off - 0.001, "{relay}: {rest:?}");
            }
        }
    }
}
