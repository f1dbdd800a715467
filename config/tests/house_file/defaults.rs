//! `[room_defaults]`.

use hearth_config::{Aim, Mode};

use crate::{celsius, house, mistakes::refused, rig};

/// The defaults are on line 1. `hall` heats, and `den`, whose keys start on line 15, is the caller's.
fn two_rooms(defaults: &str, den: &str) -> String {
    let rooms = format!("heat = 'a'\n[rooms.den]\nsensor = 'hall'\n{den}");
    rig(&format!("room_defaults = {{ {defaults} }}"), &rooms)
}

#[test]
fn a_room_inherits_what_it_does_not_say() {
    let defaults = "target = 18, windows = 'door', limits = [{ sensor = 'hall', max = 30 }]";
    let house = house(&two_rooms(
        defaults,
        "heat = 'b'\ntarget = 22\nwindows = []\nlimits = []",
    ));
    let [hall, den] = ["hall", "den"].map(|id| {
        let room = &house.rooms[id];
        (room.target, room.windows.len(), room.limits.len())
    });
    assert_eq!([hall, den], [(celsius(18.0), 1, 1), (celsius(22.0), 0, 0)]);
}

#[test]
fn a_rooms_presets_add_to_the_inherited_ones() {
    let text = two_rooms(
        "presets = { eco = 17, away = 12 }",
        "heat = 'b'\npresets = { Eco = 19, bath = 24 }",
    );
    let den = &house(&text).rooms["den"];
    let presets: Vec<_> = den
        .presets
        .iter()
        .map(|(id, aim)| (id.as_str(), *aim))
        .collect();
    let one = |degrees| Aim::One(celsius(degrees));
    assert_eq!(
        presets,
        [("Eco", one(19.0)), ("away", one(12.0)), ("bath", one(24.0))]
    );
}

#[test]
fn a_key_that_does_not_apply_to_a_room_is_passed_over() {
    let defaults = "frost = 8, fallback_duty = '20%', mode = 'heat_cool', target_high = 28, reversing_on = 'heat'";
    let house = house(&two_rooms(defaults, "cool = 'b'\nmax_target = 26"));
    let [hall, den] = ["hall", "den"].map(|id| {
        let room = &house.rooms[id];
        (room.mode, room.frost, room.fallback_duty)
    });
    assert_eq!(hall, (Mode::Heat, Some(celsius(8.0)), 0.2));
    assert_eq!(den, (Mode::Cool, None, 0.0));
}

#[test]
fn a_plant_and_equipment_are_inherited_only_where_they_fit() {
    let house = house(&two_rooms(
        "plant = 'p', overrun = '9s'",
        "[plants.p]\nheat = 'b'",
    ));
    let [hall, den] = ["hall", "den"].map(|id| {
        let room = &house.rooms[id];
        (room.plant.is_some(), room.equipment.overrun.as_secs())
    });
    assert_eq!([hall, den], [(false, 9), (true, 180)]);
    let both = two_rooms("plant = 'p', heat = 'c'", "[plants.p]\nheat = 'b'");
    refused(&both, "1: room_defaults.heat", "of its own");
}

#[test]
fn a_mistake_in_the_defaults_is_reported_once_where_it_stands() {
    for (defaults, key, words) in [
        ("traget = 20", "traget", "`target`"),
        ("target = true", "target", "a temperature"),
        (
            "target = 70",
            "target",
            "for rooms.hall, 70 °C is above `max_target`",
        ),
        ("schedule = 'work'", "schedule", "no [schedules.work]"),
        ("presets = { eco = 2 }", "presets.eco", "below `min_target`"),
        (
            "limits = [{ sensor = 'hall' }]",
            "limits.max",
            "`max`, `min` or both",
        ),
        (
            "fan = 'c'",
            "fan",
            "for rooms.den, relay `c` is already used by rooms.hall.fan",
        ),
    ] {
        refused(
            &two_rooms(defaults, "heat = 'b'"),
            &format!("1: room_defaults.{key}"),
            words,
        );
    }
}

#[test]
fn a_mistake_counts_even_if_no_room_inherits_it() {
    refused(
        "[room_defaults]\nfrost = 'no'",
        "2: room_defaults.frost",
        "a temperature",
    );
    refused("room_defaults = 3", "1: room_defaults", "a table");
}

#[test]
fn defaults_are_judged_with_each_rooms_own_keys() {
    let text = two_rooms("target = 21", "heat = 'b'\nmax_target = 18");
    refused(
        &text,
        "1: room_defaults.target",
        "for rooms.den, 21 °C is above",
    );
    let sauna = rig("room_defaults.target = 34", "heat = 'a'\nmax_target = 34");
    assert_eq!(house(&sauna).rooms["hall"].target, celsius(34.0));
}

#[test]
fn a_thousand_rooms_share_their_defaults_and_one_mistake() {
    let room = |n| {
        format!("relays.r{n} = {{ type = 'mqtt', topic = 'r/{n}' }}\nrooms.r{n}.valve = 'r{n}'\n")
    };
    let text = String::from(
        "room_defaults = { sensor = 's', plant = 'p', schedule = 'day', presets.eco = 17 }
        schedules.day = [{ at = '22:00', preset = 'eco' }]
        sensors.s.type = 'tmp102'
        relays.boiler = { type = 'gpio', pin = 17 }
        plants.p.heat = 'boiler'\n",
    ) + &(0..1000).map(room).collect::<String>();
    assert_eq!(house(&text).rooms.len(), 1000);
    refused(
        &text.replace("'eco'", "'ecco'"),
        "2: schedules.day.preset",
        "`eco`",
    );
}
