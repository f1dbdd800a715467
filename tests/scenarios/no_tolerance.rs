//! `tolerance = 0`.

use crate::harness::*;

#[test]
fn a_reading_that_swings_about_equal_bounds_is_held_to_the_changeover() {
    let keys = "[rooms.room]\ntolerance = 0\ntarget_low = 20\ntarget_high = 20\nchangeover = '10m'";
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, keys]);
    house.feel_at("room", &[(0, 20.0), (20, 20.0)]);
    house.never_switched("heater");
    house.never_switched("ac");

    let swings = (21..120).map(|minute| (minute, [19.9, 20.1][minute as usize / 13 % 2]));
    house.feel_at("room", &Vec::from_iter(swings));
    assert!(house.switchings("heater").len() > 2 && house.switchings("ac").len() > 2);
    for heat in house.switchings("heater") {
        let mut cool = house.switchings("ac").iter();
        assert!(cool.all(|cool| (cool - heat).abs() >= 10.0), "at {heat}");
    }
}
