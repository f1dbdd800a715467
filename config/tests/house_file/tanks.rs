//! `[tanks]`.

use crate::{celsius, config, mistakes::refused};

/// The heading is on line 6, and `keys` start on line 8.
fn file(keys: &str) -> String {
    format!(
        "sensors.s = {{ type = 'mqtt', topic = 's' }}
relays = {{ a = {{ type = 'gpio', pin = 5 }}, b = {{ type = 'gpio', pin = 6 }} }}
boilers.gas = {{ type = 'otgw', device = 'gw', max_flow = 60 }}
plants.p = {{ heat = 'gas', bypass = true }}
plants.q = {{ heat = 'b' }}
[tanks.t]
sensor = 's'
{keys}"
    )
}

#[test]
fn the_example_draws_no_advice() {
    let house = config(include_str!("../../examples/cylinder.toml"));
    assert_eq!(house.advice(), [""; 0]);
    assert!(house.tanks["water"].beside_plant.is_some());
}

#[test]
fn its_sensors_read_hot_water_unless_they_have_a_range() {
    assert_eq!(
        *config(&file("heat = 'a'")).sensors["s"].range.end(),
        celsius(110.0)
    );
    let narrow = file("heat = 'a'").replace("topic = 's'", "topic = 's', range = [0, 58]");
    refused(&narrow, "6: tanks.t.legionella", "legionella = false");
}

#[test]
fn settings_that_cannot_be_met_are_refused_with_their_line() {
    for (keys, place, words) in [
        (
            "minimum = 56\nheat = 'a'",
            "8: tanks.t.minimum",
            "above `target`",
        ),
        (
            "target = 70\nheat = 'a'",
            "8: tanks.t.target",
            "above `max_target`",
        ),
        (
            "max_target = 58\nheat = 'a'",
            "8: tanks.t.max_target",
            "legionella = false",
        ),
        (
            "legionella.temperature = 70\nheat = 'a'",
            "8: tanks.t.legionella",
            "`max_target`",
        ),
        (
            "legionella.temperature = 45\nheat = 'a'",
            "8: tanks.t.legionella.temperature",
            "survives",
        ),
        (
            "plant = 'p'\nvalve = 'a'",
            "6: tanks.t.legionella",
            "`max_flow` (60 °C)",
        ),
        ("plant = 'q'", "6: tanks.t.valve", "needs a `valve`"),
        ("", "6: tanks.t.heat", "nothing heats"),
        (
            "heat = 'a'\n[rooms.t]\nsensor = 's'\nplant = 'q'",
            "6: tanks.t",
            "rename one",
        ),
    ] {
        refused(&file(keys), place, words);
    }
}

#[test]
fn scalding_is_warned_of_unless_max_target_is_written() {
    let warns = |keys| {
        config(&file(keys))
            .advice()
            .iter()
            .any(|it| it.contains("scalds"))
    };
    assert!(warns("heat = 'a'"));
    assert!(!warns("heat = 'a'\nmax_target = 65") && !warns("heat = 'a'\nlegionella = false"));
}

#[test]
fn likely_slips_draw_advice() {
    let on_plant = "plant = 'q'\nvalve = 'a'\n[rooms.r]\nplant = 'q'\nsensor = 's'";
    let in_pence = "[tariff]\ncurrency = 'GBP'\nperiods = [{ at = '00:00', price = 0.3 }]";
    let text = file(&format!("{on_plant}\n{in_pence}")).replace("'b' }", "'b', fuel_price = 6.3 }");
    let advice = config(&text).advice().join("\n");
    for words in ["the same `sensor`", "has no `valve`", "cents or pence"] {
        assert!(advice.contains(words), "{advice}");
    }
}
