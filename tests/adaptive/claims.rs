//! A room says that it has learned only once its figures are its own.

use crate::home::*;

fn has_learned(home: &Home) -> [bool; 3] {
    let keys = ["has_learned", "has_learned_heat", "has_learned_cool"];
    keys.map(|key| home.state()["learned"][key].as_bool().expect("a flag"))
}

#[test]
fn it_has_learned_after_a_day_of_heating_and_until_a_reset() {
    let cooler = "relays.ac = { type = 'gpio', pin = 6 }\nrooms.room.cool = 'ac'";
    let mut home = Home::heated(&format!("{RADIATOR}{cooler}"));
    home.until(6.0);
    assert_eq!(has_learned(&home), [false; 3]);
    home.until(24.0);
    assert_eq!(has_learned(&home), [true, true, false]);
    let flags = home.states.iter().map(|it| &it.1["learned"]["has_learned"]);
    let mut flags = Vec::from_iter(flags);
    flags.dedup();
    assert_eq!(flags, [false, true]);

    home.cut_power();
    home.boot();
    assert_eq!(has_learned(&home), [true, true, false]);
    home.set("learning", "reset");
    assert_eq!(has_learned(&home), [false; 3]);
}

#[test]
fn hours_without_a_run_are_not_enough() {
    let mut home = Home::heated(&format!("{RADIATOR}rooms.room.mode = 'off'"));
    home.until(20.0);
    assert_eq!(home.starts("heater", 0.0..20.0), 0);
    assert!(home.learned("hours") >= 12.0);
    assert_eq!(has_learned(&home), [false; 3]);
}

#[test]
fn a_new_room_in_doubt_does_not_speak_of_what_it_has_learned() {
    let mut home = Home::heated(RADIATOR);
    home.thermometer = Box::new(|_, _| Some(19.0));
    home.until(8.0);
    assert!(home.said("the room is not behaving as expected", 0.0..8.0));
    assert!(!home.said("it has learned", 0.0..8.0));
}
