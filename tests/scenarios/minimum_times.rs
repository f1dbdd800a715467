//! `min_on` and `min_off`, through commands, restarts and clock steps.

use crate::harness::*;

const TEN_ON_FIVE_OFF: &str = "relays.heater = { min_on = '10m', min_off = '5m' }";
const COMPRESSOR: &str = "relays.ac = { type = 'gpio', pin = 6 }";

#[test]
fn a_new_target_does_not_shorten_minimum_times() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel("room", 18);
    house.until(7);
    house.set("target", 16);
    house.until(16);
    house.set("target", 22);
    house.shows(json!({ "action": "idle" }));
    house.until(25);
    house.switched("heater", [5, 15, 20]);
}

#[test]
fn switching_off_waits_for_the_minimum_run_and_the_state_says_so() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel("room", 18);
    house.until(7);
    house.set("mode", "off");
    house.shows(json!({ "mode": "off", "action": "heating" }));
    house.until(20);
    house.switched("heater", [5, 15]);
    house.shows(json!({ "action": "off" }));
}

#[test]
fn frost_does_not_shorten_the_rest() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel("room", 2);
    house.until(10);
    house.switched("heater", [5]);
}

#[test]
fn a_call_that_passes_during_the_rest_is_forgotten() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel_at("room", &[(1, 18.0), (3, 21.0)]);
    house.until(20);
    house.never_switched("heater");
}

#[test]
fn the_load_gives_the_minimum_times() {
    for (load, minutes) in [
        ("electric", 2),
        ("radiator", 3),
        ("underfloor", 10),
        ("furnace", 3),
        ("compressor", 5),
        ("boiler", 5),
    ] {
        let heater = format!("relays.heater = {{ type = 'gpio', pin = 5, load = '{load}' }}");
        let mut house = House::start(&[ONE_ROOM, &heater]);
        house.feel_at("room", &[(0, 18.0), (minutes + 1, 21.0)]);
        house.until(30);
        house.switched("heater", [minutes, 2 * minutes]);
    }
}

#[test]
fn clock_steps_do_not_touch_minimum_times() {
    for step in [120, -120] {
        let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
        for (minute, degrees) in [(1, 18), (6, 21), (16, 18)] {
            house.until(minute);
            house.feel("room", degrees);
            house.step_clock(step);
        }
        house.until(25);
        house.switched("heater", [5, 15, 20]);
    }
}

#[test]
fn a_compressor_rests_after_a_power_cut_whatever_the_clock_says() {
    for step in [0, 1440, -1440] {
        let mut house = House::start(&[ONE_ROOM, COOLING, COOL, COMPRESSOR]);
        house.feel("room", 26);
        house.until(20);
        house.cut_power();
        house.step_clock(step);
        house.boot_after(0.5);
        house.feel("room", 26);
        house.until(30);
        house.switched("ac", [5.0, 20.0, 25.5]);
    }
}

#[test]
fn saved_state_can_prove_that_a_relay_has_rested() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel_at("room", &[(0, 18.0), (15, 21.0)]);
    house.until(60);
    house.shut_down();
    house.boot_after(1);
    house.feel("room", 18);
    house.until(70);
    house.switched("heater", [5, 15, 61]);

    // The saved off time counts for one start only, and a power cut saves none.
    house.power_cut(1);
    house.feel("room", 18);
    house.until(80);
    house.switched("heater", [5, 15, 61, 70, 76]);
}

#[test]
fn a_restart_does_not_shorten_a_rest() {
    let mut house = House::start(&[ONE_ROOM, TEN_ON_FIVE_OFF]);
    house.feel("room", 18);
    house.until(20);
    house.shut_down();
    house.boot_after(1);
    house.feel("room", 18);
    house.until(30);
    assert_eq!(house.minutes_on("heater", 20, 25), 0.0);
    assert_eq!(house.minutes_on("heater", 26, 30), 4.0);
}
