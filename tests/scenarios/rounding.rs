//! Reasons and problems round a temperature as the page's dial does.

use crate::harness::*;

#[test]
fn the_reason_has_the_dials_tenth_and_the_state_keeps_its_hundredth() {
    // The right side is JavaScript's `Math.round(value * 10) / 10`.
    for (reading, dial) in [
        (18.69, "18.7"),
        (18.25, "18.3"),
        (18.65, "18.7"),
        (17.96, "18"),
        (-0.04, "0"),
        (-1.25, "-1.2"),
        (-1.26, "-1.3"),
    ] {
        let mut house = House::start(&[ONE_ROOM]);
        house.feel("room", reading);
        house.shows(json!({ "temperature": reading }));
        let reason = house.state()["reason"].as_str().unwrap().to_owned();
        let reason = reason.trim_start_matches("frost protection: ");
        assert!(
            reason.starts_with(&format!("{dial} °C is below")),
            "{reason}"
        );
    }
}

#[test]
fn it_is_the_states_number_that_is_rounded_in_the_houses_units() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 18.246);
    house.shows(json!({ "temperature": 18.25, "reason": "18.3 °C is below 20 °C" }));

    let fahrenheit = "units = 'F'\nsensors.room.unit = 'C'\nrooms.room.target = 68";
    let mut house = House::start(&[ONE_ROOM, fahrenheit]);
    house.feel("room", 18.2);
    house.shows(json!({ "temperature": 64.76, "reason": "64.8 °F is below 68 °F" }));
}

#[test]
fn no_temperature_is_below_or_above_itself() {
    for (layers, start, near, reason) in [
        (&[ONE_ROOM][..], 19.0, 19.97, "the room is just below 20 °C"),
        (
            &[ONE_ROOM, COOLING, COOL],
            21.0,
            20.03,
            "the room is just above 20 °C",
        ),
        (
            &[ONE_ROOM, OFF],
            6.0,
            6.96,
            "frost protection: the room is just below 7 °C",
        ),
        (
            &[ONE_ROOM, "rooms.room.target = 20.27"],
            19.0,
            20.25,
            "the room is just below 20.3 °C",
        ),
    ] {
        let mut house = House::start(layers);
        house.feel_at("room", &[(10, start), (11, near)]);
        house.shows(json!({ "reason": reason }));
    }
}

#[test]
fn a_problem_is_rounded_too_and_a_hundredth_does_not_republish_it() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 9.27);
    house.until(360);
    house.problem("cold", "rooms.room", &["is 9.3 °C and should be 20 °C"]);
    house.feel_at("room", &[(361, 9.31)]);
    assert!(house.payloads_since("hearth/problems", 361).is_empty());
}
