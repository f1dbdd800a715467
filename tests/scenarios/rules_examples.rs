//! The rules that ship, each against a holiday, a boost and a restart.

use crate::harness::{json, ruled::*};

const RULES: [(&str, &str); 3] = [
    ("away", include_str!("../../config/examples/rules/away.asl")),
    (
        "tariff",
        include_str!("../../config/examples/rules/tariff.asl"),
    ),
    (
        "watch",
        include_str!("../../config/examples/rules/watch.asl"),
    ),
];
const HOUSE: &str = include_str!("../../config/examples/house-rules.toml");
const REMINDER: &str =
    "agent watch notifies: bedroom: the window is still open, and it is 2 outside";

fn example(layer: &str) -> Ruled {
    let house = Ruled::start(with_rules(&RULES, &[HOUSE, "timezone = 'UTC'", layer]));
    assert_eq!(house.warnings(), [""; 0]);
    house
}

#[track_caller]
fn has_targets(house: &mut Ruled, minute: u64, targets: [i32; 3]) {
    house.until(minute);
    let shown = ["living", "study", "bedroom"].map(|room| house.target(room));
    assert_eq!(shown, targets, "{:#?}", house.log);
}

fn price(house: &mut Ruled, total: impl serde::Serialize) {
    house.retain("power/price", json!({ "total": total }));
}

#[test]
fn away_waits_for_ten_empty_minutes_on_end() {
    let mut house = example("");
    for (minute, people) in [(0, 0), (5, 1), (8, 0)] {
        house.until(minute);
        house.send("home/people", people);
    }
    has_targets(&mut house, 17, [21, 20, 18]);
    has_targets(&mut house, 18, [12; 3]);
    house.send("home/people", "unavailable");
    has_targets(&mut house, 19, [12; 3]);
    house.send("home/people", 2);
    has_targets(&mut house, 19, [21, 20, 18]);
}

#[test]
fn away_never_asks_for_more_heating_or_cooling() {
    let mut house = example(
        "sensors.loft = { type = 'mqtt', topic = 'loft' }
         relays.loft = { type = 'gpio', pin = 23 }
         rooms.loft = { sensor = 'loft', cool = 'loft', target = 25 }",
    );
    house.command("study", json!({ "target": 8 }));
    house.send("home/people", 0);
    has_targets(&mut house, 11, [12, 8, 12]);
    assert_eq!(house.target("loft"), 25);
}

#[test]
fn away_neither_lifts_nor_ends_a_holiday_nor_an_away_chosen_by_hand() {
    let mut house = example("");
    house.command("study", json!({ "preset": "away" }));
    house.take_holiday_until(DAY);
    house.send("home/people", 0);
    has_targets(&mut house, HOUR, [10; 3]);
    house.send("home/people", 1);
    has_targets(&mut house, 2 * HOUR, [10; 3]);
    house.send("home/people", 0);
    has_targets(&mut house, DAY, [12; 3]);
    house.send("home/people", 3);
    has_targets(&mut house, DAY, [21, 12, 18]);
}

#[test]
fn away_gives_way_to_a_boost_from_before_or_after_and_then_goes_on() {
    let mut house = example("");
    house.command("living", json!({ "target": 23, "for": "1h" }));
    house.send("home/people", 0);
    has_targets(&mut house, 30, [23, 12, 12]);
    house.command("study", json!({ "target": 22, "for": "1h" }));
    has_targets(&mut house, 61, [12, 22, 12]);
    house.send("home/people", 1);
    has_targets(&mut house, 62, [21, 22, 18]);
}

#[test]
fn away_outlasts_a_restart_for_as_long_as_the_house_is_known_to_be_empty() {
    let mut house = example("");
    house.retain("home/people", 0);
    house.until(20);
    house.restart_at(25);
    has_targets(&mut house, 25, [12; 3]);
    has_targets(&mut house, 5 * HOUR, [12; 3]);
    house.retain("home/people", "unavailable");
    house.restart_at(6 * HOUR);
    has_targets(&mut house, 6 * HOUR + 29, [12; 3]);
    has_targets(&mut house, 6 * HOUR + 30, [21, 20, 18]);
}

#[test]
fn tariff_lowers_the_spare_rooms_from_whatever_is_in_force_and_never_raises_one() {
    let nights = "
        schedules.day = [{ at = '06:00', target = 20 }, { at = '13:00', target = 15 }]
        rooms.study.schedule = 'day'
    ";
    let mut house = example(nights);
    price(&mut house, 0.42);
    has_targets(&mut house, 0, [21, 18, 16]);
    has_targets(&mut house, HOUR, [21, 13, 16]);
    for not_dear in [json!(0.2), json!("unknown"), json!(null)] {
        price(&mut house, 0.5);
        has_targets(&mut house, HOUR, [21, 13, 16]);
        price(&mut house, not_dear);
        has_targets(&mut house, HOUR, [21, 15, 18]);
    }
    price(&mut house, 0.5);
    has_targets(&mut house, 20 * HOUR, [21, 18, 16]);
    has_targets(&mut house, 25 * HOUR, [21, 15, 18]);
}

#[test]
fn tariff_leaves_a_holiday_as_it_is() {
    let mut house = example("");
    house.take_holiday_until(2 * HOUR);
    for total in [0.5, 0.2, 0.5] {
        price(&mut house, total);
        has_targets(&mut house, 0, [10; 3]);
    }
    has_targets(&mut house, 2 * HOUR, [21, 18, 16]);
}

#[test]
fn tariff_spares_a_room_while_it_is_boosted() {
    let mut house = example("");
    price(&mut house, 0.5);
    house.command("study", json!({ "target": 23, "for": "1h" }));
    has_targets(&mut house, 0, [21, 23, 16]);
    has_targets(&mut house, HOUR, [21, 18, 16]);
}

#[test]
fn tariff_shifts_once_across_a_restart_and_takes_that_back() {
    let mut house = example("");
    price(&mut house, 0.5);
    house.restart_at(5);
    has_targets(&mut house, HOUR, [21, 18, 16]);
    price(&mut house, 0.1);
    has_targets(&mut house, HOUR, [21, 20, 18]);
}

#[test]
fn tariff_follows_the_houses_own_tariff_without_its_topic() {
    let text = HOUSE.replace("topics.price", "# topics.price");
    let tariff = "
        timezone = 'UTC'
        tariff.currency = 'EUR'
        tariff.periods = [{ at = '13:00', price = 0.5 }, { at = '22:00', price = 0.1 }]
    ";
    let mut house = Ruled::start(with_rules(&RULES, &[&text, tariff]));
    house.has_targets("study", &[(59, 20), (60, 18), (599, 18), (600, 20)]);
    assert_eq!(house.warnings(), [""; 0]);
}

fn leave_window(house: &mut Ruled, is_closed: bool) {
    house.retain("zigbee2mqtt/porch", json!({ "temperature": 2 }));
    house.retain(
        "zigbee2mqtt/bedroom_window",
        json!({ "contact": is_closed }),
    );
}

#[test]
fn watch_tells_of_an_alarm_and_a_forgotten_window() {
    let mut house = example("");
    house.send("zigbee2mqtt/study", json!({ "temperature": 5 }));
    assert_eq!(house.payloads("home/notify"), ["study: alarm frost"]);
    for (minute, is_closed) in [(0, false), (10, true), (15, false)] {
        house.until(minute);
        leave_window(&mut house, is_closed);
    }
    house.until(35);
    assert_eq!(house.logged("notifies"), [""; 0]);
    house.until(36);
    assert_eq!(house.logged("notifies"), [REMINDER]);
}

#[test]
fn watch_reminds_through_a_holiday_a_boost_and_a_restart_and_changes_nothing() {
    let mut house = example("");
    house.take_holiday_until(DAY);
    house.command("bedroom", json!({ "target": 22, "for": "2h" }));
    leave_window(&mut house, false);
    house.until(10);
    house.restart_at(11);
    leave_window(&mut house, false);
    has_targets(&mut house, HOUR, [10, 10, 22]);
    assert_eq!(house.logged("notifies"), [REMINDER]);
}
