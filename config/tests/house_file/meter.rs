//! `[meter]`.

use std::time::Duration;

use crate::{config, mistakes::refused, rig};

const METER: &str = "meter = { topic = 'ams', limit = 5000 }";

#[test]
fn the_example_has_the_defaults_and_draws_no_advice() {
    let house = config(include_str!("../../examples/metered-floors.toml"));
    let mut advice = house.advice();
    advice.retain(|line| !line.contains("network sensor"));
    assert_eq!(advice, [""; 0]);
    let meter = house.meter.unwrap();
    assert_eq!((meter.limit, meter.scale), (5000, 1.0));
    assert_eq!(
        [meter.window, meter.timeout],
        [60, 5].map(Duration::from_mins)
    );
}

#[test]
fn what_cannot_work_is_refused_with_its_line() {
    for (keys, place, words) in [
        ("limit = 5000", "1: meter.topic", "missing"),
        ("topic = 'ams'", "1: meter.limit", "missing"),
        (
            "topic = 'ams'\nlimit = 5",
            "3: meter.limit",
            "5000 for 5 kW",
        ),
        (
            "topic = 'ams'\nlimit = '5kW'",
            "3: meter.limit",
            "number of watts",
        ),
        (
            "limit = 5000\ntopic = 'ams/#'",
            "3: meter.topic",
            "wildcards",
        ),
        (
            "limit = 5000\ntopic = 'hearth/set'",
            "3: meter.topic",
            "Hearth's own",
        ),
    ] {
        refused(&format!("[meter]\n{keys}"), place, words);
    }
    for (key, value, words) in [
        ("window", "'7m'", "whole number of them"),
        ("window", "'0s'", r#"from "1m" to "1d""#),
        ("timeout", "300", "duration"),
        ("scale", "0", "other than 0"),
        ("scale", "nan", "other than 0"),
        ("field", "'data..P'", "dots between"),
        ("limt", "1", "did you mean `limit`?"),
    ] {
        let text = format!("[meter]\ntopic = 'ams'\nlimit = 5000\n{key} = {value}");
        refused(&text, &format!("4: meter.{key}"), words);
    }
    refused(
        &format!("mqtt = false\n{METER}"),
        "1: mqtt",
        "[meter] needs a broker",
    );
}

#[test]
fn loads_that_the_meter_cannot_steer_draw_advice() {
    for (keys, words) in [
        ("load = 'electric'", Some("relay `a`: with no `power`")),
        ("load = 'boiler'", Some("nothing is held back")),
        (
            "load = 'boiler', power = 24000",
            Some("counts as electricity"),
        ),
        (
            "load = 'boiler', power = 24000, fuel_price = 0.1",
            Some("nothing is held back"),
        ),
        ("power = 12000, min_on = '1h'", Some("only against frost")),
        ("power = 12000", None),
    ] {
        let text = rig(METER, "heat = 'a'").replace("pin = 5", &format!("pin = 5, {keys}"));
        let mut advice = config(&text).advice();
        advice.retain(|line| line.contains("meter's"));
        assert_eq!(advice.len(), words.iter().len(), "{advice:?}");
        assert!(words.is_none_or(|it| advice[0].contains(it)), "{advice:?}");
    }
}
