//! What rules perceive beyond the rooms: JSON fields, tanks, prices, the meter and problems.

use crate::harness::{ONE_ROOM, json, ruled::*};
use crate::tanks::{IMMERSION, TWO_SENSORS};

/// The rule publishes each of these beliefs as it comes or goes.
fn watching(beliefs: &[&str], layers: &[&str]) -> hearth_config::Config {
    let plans = beliefs.iter().map(|it| {
        format!("+{it} <- publish(\"notes\", {it}). -{it} <- publish(\"gone\", {it}).\n")
    });
    with_rules(
        &[("rule", &String::from_iter(plans))],
        &[&[ONE_ROOM], layers].concat(),
    )
}

fn field(path: &str) -> String {
    format!("agents.rule.topics.x = {{ topic = 'x', field = '{path}' }}")
}

#[test]
fn a_field_reads_as_a_payload_would() {
    let mut house = Ruled::start(watching(&["x(X)"], &[&field("a.1")]));
    house.send("x", json!({ "b": 1 }));
    assert_eq!(house.logged("lacks the `field`").len(), 1);
    for value in [
        json!(2.5),
        json!(" 3 "),
        json!(true),
        json!("1). !x"),
        json!([1]),
    ] {
        house.send("x", format!("\u{feff}{}\r\n", json!({ "a": [0, value] })));
    }
    house.send("x", json!({ "b": 1 }));
    house.send("x", "{ broken");
    let notes = r#"x(2.5) x(3) x("true") x("1). !x") x("[1]")"#;
    assert_eq!(house.payloads("notes").join(" "), notes);
    assert_eq!(house.payloads("gone").len(), 4);
    house.send("x", json!({ "a": [0, null] }));
    assert_eq!(house.payloads("gone").len(), 5);
}

#[test]
fn two_fields_share_a_topic_and_an_edited_field_needs_no_new_message() {
    let y = "agents.rule.topics.y = { topic = 'x', field = 'b' }";
    let mut house = Ruled::start(watching(&["x(X)", "y(X)"], &[&field("a"), y]));
    house.send("x", json!({ "a": 1, "b": 2, "c": 3 }));
    house.reload(watching(&["x(X)", "y(X)"], &[&field("c"), y]));
    let mut notes = house.payloads("notes");
    notes.sort_unstable();
    assert_eq!(notes, ["x(1)", "x(3)", "y(2)", "y(2)"]);
}

#[test]
fn a_tank_is_told_from_a_room_and_shows_its_bottom() {
    let beliefs = [
        "is_room(R)",
        "is_tank(T)",
        "bottom_temperature(T, X)",
        "has_hold(T, K)",
    ];
    let mut house = Ruled::start(watching(&beliefs, &[IMMERSION, TWO_SENSORS]));
    house.send("t/water", 50);
    house.send("t/bottom", 30);
    house.send(
        "hearth/tanks/water/set",
        json!({ "target": 55, "for": "1h" }),
    );
    let notes = "is_room(room) is_tank(water) bottom_temperature(water,30) has_hold(water,boost)";
    assert_eq!(house.payloads("notes").join(" "), notes);
}

#[test]
fn the_meter_is_perceived_until_it_is_lost_which_is_a_problem() {
    let beliefs = [
        "meter_limit(W)",
        "meter_power(W)",
        "meter_mean(W)",
        "problem(meter, S)",
    ];
    let mut house = Ruled::start(watching(
        &beliefs,
        &["meter = { topic = 'm', limit = 5000 }"],
    ));
    house.send("m", 1200.4);
    house.until(10);
    let notes = r#"meter_limit(5000) meter_power(1200) meter_mean(1200) problem(meter,"meter")"#;
    assert_eq!(house.payloads("notes").join(" "), notes);
    assert_eq!(
        house.payloads("gone"),
        ["meter_power(1200)", "meter_mean(1200)"]
    );
    house.send("m", 300);
    assert!(
        house
            .payloads("gone")
            .contains(&r#"problem(meter,"meter")"#)
    );
}

#[test]
fn a_rooms_problem_is_among_its_alarms_until_it_ends() {
    let sensor = "sensors.room.timeout = '12h'";
    let mut house = Ruled::start(watching(&["alarm(R, cold)"], &[sensor]));
    house.send("t/room", 12);
    house.until(7 * HOUR);
    assert_eq!(house.payloads("notes"), ["alarm(room,cold)"]);
    house.send("t/room", 20);
    house.send("t/room", 20);
    house.until(8 * HOUR);
    assert_eq!(house.payloads("gone"), ["alarm(room,cold)"]);
}

#[test]
fn a_forecast_gives_the_outdoor_temperature_and_its_lack_is_a_problem() {
    let forecast = "forecast = { format = 'open-meteo', topic = 'w' }";
    let beliefs = ["outdoor(T)", "problem(forecast, S)"];
    let mut house = Ruled::start(watching(&beliefs, &[forecast]));
    house.until(HOUR);
    let times = ["2027-01-11T12:00", "2027-01-11T18:00"];
    let hourly = json!({ "time": times, "temperature_2m": [-4, -4] });
    house.send("w", json!({ "hourly": hourly }));
    let notes = [r#"problem(forecast,"forecast")"#, "outdoor(-4)"];
    assert_eq!(house.payloads("notes"), notes);
    assert_eq!(house.warnings(), [""; 0]);
}

#[test]
fn a_rule_hears_of_another_that_fails() {
    let rules = [
        ("a", "!go. +!go <- .wait(60000); .fail."),
        ("b", "+problem(rule, S) <- publish(\"notes\", S)."),
    ];
    let mut house = Ruled::start(with_rules(&rules, &[ONE_ROOM]));
    house.until(1);
    assert_eq!(house.payloads("notes"), ["agents.a"]);
}

#[test]
fn a_rules_own_price_is_not_mixed_with_the_tariffs() {
    let tariff = "tariff = { currency = 'EUR', periods = [{ at = '00:00', price = 0.3 }] }";
    let house = Ruled::start(watching(&["price(P)"], &[tariff]));
    assert_eq!(house.payloads("notes"), ["price(0.3)"]);
    let mut house = Ruled::start(watching(
        &["price(P)"],
        &[tariff, "agents.rule.topics.price = 'p'"],
    ));
    house.send("p", 7);
    assert_eq!(house.payloads("notes"), ["price(7)"]);
    let own = "price(1). +price(P) <- publish(\"notes\", P).";
    let house = Ruled::start(with_rules(&[("rule", own)], &[ONE_ROOM, tariff]));
    assert_eq!(house.payloads("notes"), ["1"]);
}
