//! What `check` says about a valid file.

use crate::{FLAT, HALL, hall, house};

#[test]
fn a_careful_file_gets_no_advice() {
    assert_eq!(house(&hall("fallback_duty = '10%'")).advice(), [""; 0]);
}

#[test]
fn the_example_is_only_told_what_no_fallback_means_for_pipes() {
    let advice = house(FLAT).advice();
    assert!(
        matches!(&advice[..], [line] if line.starts_with("room `study`: ") && line.contains("pipes")),
        "{advice:?}"
    );
}

#[test]
fn many_rooms_share_one_line() {
    let room = |n| {
        format!(
            "[relays.r{n}]\ntype = 'gpio'\npin = {n}\n[rooms.r{n}]\nsensor = 'hall'\nheat = 'r{n}'\n"
        )
    };
    let advice = house(&hall(&(4..12).map(room).collect::<String>())).advice();
    assert!(
        matches!(&advice[..], [line] if line.contains("`r7` and 4 more: ")),
        "{advice:?}"
    );
}

#[test]
fn what_is_valid_but_likely_unmeant_is_pointed_out() {
    for (text, words) in [
        (String::new(), "no rooms"),
        (
            FLAT.replace("target_low", "target"),
            "does not use `target`",
        ),
        (hall("frost = false"), "`frost` is false"),
        (hall("target = 5"), "below `frost`"),
        (
            hall("target = 38\nmax_target = 40"),
            "before the target is reached",
        ),
        (
            hall("limits = [{ sensor = 'hall', min = 18 }]"),
            "a limit does nothing",
        ),
        (
            hall("[sensors.spare]\ntype = 'lm75'\naddress = 0x4f"),
            "sensor `spare`: not used",
        ),
        (
            hall("[relays.spare]\ntype = 'gpio'\npin = 4"),
            "relay `spare`: not used",
        ),
        (HALL.replace("0x48", "0x4f"), "`address`"),
        (
            HALL.replace("17", "17\nload = 'compressor'\nmin_off = '1m'"),
            "compressor",
        ),
        (hall("[mqtt]\ntls = true"), "8883"),
    ] {
        let advice = house(&text).advice();
        assert!(
            advice.iter().any(|line| line.contains(words)),
            "{words} in {advice:?}"
        );
    }
}
