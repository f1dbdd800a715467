//! `power_limit`.

use crate::{house, mistakes::refused, rig};

/// Under 3 kW. `watts` are those of relays `a`, `b` and so on.
fn limited(room: &str, watts: &[u32]) -> String {
    let give = |text: String, (pin, watts): (u32, &u32)| {
        text.replace(
            &format!("pin = {pin}"),
            &format!("pin = {pin}, power = {watts}"),
        )
    };
    (5..).zip(watts).fold(rig("power_limit = 3000", room), give)
}

#[test]
fn every_stage_says_its_power_but_accessories_need_not() {
    refused(
        &limited("heat = 'a'", &[]),
        "5: relays.a.power",
        "`power_limit` needs",
    );
    refused(
        &limited("heat = 'a'\ncool = 'b'", &[9]),
        "6: relays.b.power",
        "`power_limit` needs",
    );
    let plant = "plant = 'p'\nvalve = 'b'\n[plants.p]\nheat = 'a'\npump = 'c'";
    refused(&limited(plant, &[]), "5: relays.a.power", "`power = 0`");
    assert_eq!(house(&limited(plant, &[0])).power_limit, Some(3000));
}

#[test]
fn a_stage_must_fit_with_all_that_runs_beside_it() {
    refused(
        &limited("heat = 'a'", &[3001]),
        "5: relays.a.power",
        "3001 W is more than",
    );
    let own = "heat = 'a'\nfan = 'b'\npump = 'c'";
    refused(
        &limited(own, &[2800, 150, 51]),
        "5: relays.a.power",
        "3001 W with `b`, `c`",
    );
    assert_eq!(
        house(&limited(own, &[2800, 150, 50])).relays["b"].power,
        150
    );
    let plant = "plant = 'p'\nvalve = 'b'\n[plants.p]\nheat = 'a'";
    refused(
        &limited(plant, &[3000, 2]),
        "5: relays.a.power",
        "3002 W with `b`",
    );
}

#[test]
fn stages_need_not_fit_together() {
    let house = house(&limited("heat = ['a', 'b']\npriority = -2", &[3000, 3000]));
    assert_eq!(house.rooms["hall"].priority, -2);
}

#[test]
fn the_limit_is_watts_at_the_top_of_the_file() {
    for limit in ["0", "0.5", "'6kW'"] {
        refused(
            &rig(&format!("power_limit = {limit}"), "heat = 'a'"),
            "1: power_limit",
            "number of watts",
        );
    }
    refused(
        &rig("", "power_limit = 9\nheat = 'a'"),
        "12: rooms.hall.power_limit",
        "at the top",
    );
}

#[test]
fn a_fraction_of_a_watt_rounds_to_the_safe_side() {
    for limit in ["3680.0", "3680.9"] {
        let text = rig(&format!("power_limit = {limit}"), "heat = 'a'");
        let house = house(&text.replace("pin = 5", "pin = 5, power = 1500.1"));
        assert_eq!(house.power_limit, Some(3680));
        assert_eq!(house.relays["a"].power, 1501);
    }
}

#[test]
fn a_limit_in_kilowatts_is_named_as_the_cause() {
    let text = limited("heat = 'a'", &[2000]).replace("3000", "6");
    refused(&text, "5: relays.a.power", "not kilowatts");
}
