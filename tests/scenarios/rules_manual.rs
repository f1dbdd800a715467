//! Every rule in `docs/rules.md`, taken from that file and run.

use crate::harness::{json, ruled::*};

const MANUAL: &str = include_str!("../../docs/rules.md");
const HALL: &str = "
    timezone = 'UTC'
    sensors.hall = { type = 'mqtt', topic = 't/hall' }
    relays.hall = { type = 'gpio', pin = 5 }
    rooms.hall = { sensor = 'hall', heat = 'hall', target = 20, presets.away = 12 }
    notify.phone = { type = 'ntfy', url = 'https://ntfy.example.org/hearth' }
";

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").skip(1).step_by(2);
    fenced.filter_map(|it| it.strip_prefix(language)).collect()
}

#[test]
fn every_rule_does_what_the_manual_says_and_draws_no_warning() {
    let plays: [fn(&str) -> Ruled; _] = [away, wish, evenings, ramp];
    let rules = blocks("prolog");
    assert_eq!(rules.len(), plays.len(), "each rule needs its play");
    for (rule, play) in rules.into_iter().zip(plays) {
        let house = play(rule);
        assert_eq!(house.warnings(), [""; 0]);
        assert_eq!(house.logged("problem rule"), [""; 0]);
    }
}

#[test]
fn the_warnings_are_worded_as_the_manual_shows() {
    let rule = "+temprature(_, _) <-\n hold(stduy, target(20)).";
    let layers = [
        &*HALL.replace("hall", "study"),
        "agents.cosy.file = 'rules/cosy.asl'",
    ];
    let house = Ruled::start(with_rules(&[("cosy", rule)], &layers));
    let shown = blocks("text")[0].trim().replace("warning: ", "");
    assert_eq!(house.warnings(), Vec::from_iter(shown.lines()));
}

fn away(rule: &str) -> Ruled {
    let mut house = Ruled::start(with_rules(&[("away", rule)], &[HALL, blocks("toml")[0]]));
    house.send("home/people", 0);
    house.has_targets("hall", &[(9, 20), (10, 12)]);
    house.send("home/people", 1);
    house.send("home/people", 0);
    house.has_targets("hall", &[(15, 20)]);
    house.send("home/people", 1);
    house.has_targets("hall", &[(30, 20)]);
    house
}

fn wish(rule: &str) -> Ruled {
    let mut house = Ruled::start(with_rules(
        &[("rule", rule)],
        &[HALL, "agents.rule.topics.wish = 'wish'"],
    ));
    house.send("wish", 23);
    house.send("wish", 90);
    assert!(house.logged("notifies").concat().contains("90"));
    house.has_targets("hall", &[(119, 23), (120, 20)]);
    house
}

fn evenings(rule: &str) -> Ruled {
    let meter = "meter = { topic = 'm', limit = 5000 }";
    let mut house = Ruled::start(with_rules(&[("rule", rule)], &[HALL, meter]));
    house.has_targets("hall", &[(5 * HOUR - 1, 20), (5 * HOUR, 22)]);
    house.send("m", 4000);
    house.has_targets("hall", &[(5 * HOUR, 22)]);
    house.send("m", 6000);
    house.has_targets(
        "hall",
        &[(5 * HOUR + 14, 19), (5 * HOUR + 15, 22), (7 * HOUR, 20)],
    );
    house.restart_at(5 * DAY);
    house.has_targets("hall", &[(5 * DAY + 6 * HOUR, 20)]);
    house
}

/// With a power cut every day.
fn ramp(rule: &str) -> Ruled {
    let mut house = Ruled::start_at(5, with_rules(&[("ramp", rule)], &[HALL]));
    for (day, target) in (0..7).zip(15..) {
        house.has_targets("hall", &[(day * DAY + 10, target)]);
        house.restart_at(day * DAY + 20);
        house.has_targets(
            "hall",
            &[(day * DAY + 55, target), (day * DAY + DAY - 1, target)],
        );
    }
    house.has_targets("hall", &[(7 * DAY, 20)]);
    house.restart_at(7 * DAY + 10);
    house.until(7 * DAY + 2 * HOUR);
    assert_eq!(house.room("hall")["holds"], json!([]));
    assert_eq!(house.logged("notifies").len(), 1);
    house
}
