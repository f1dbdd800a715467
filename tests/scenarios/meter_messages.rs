//! What the meter sends, and what Hearth shows of it.

use hearth::gateway::{Event, Question};

use crate::harness::{
    json,
    metered::{Metered, Reports, heaters},
};

fn silent(meter: &str) -> Metered {
    let mut house = Metered::start(&[&heaters(&[1500]), meter]);
    house.reports = Reports::Never;
    house
}

#[test]
fn each_make_of_meter_is_read() {
    for (keys, payload, watts) in [
        (
            "meter.field = 'total_act_power'",
            r#"{"id": 0, "total_act_power": -812.4}"#,
            -812,
        ),
        ("meter.scale = 1000", "1.234\n", 1234),
        (
            "meter.field = 'data.P'",
            r#"{"id": "a", "data": {"P": 4100}}"#,
            4100,
        ),
        (
            "meter.field = 'SML.Power_curr'",
            r#"{"SML": {"Power_curr": "377"}}"#,
            377,
        ),
        ("meter.scale = -1", "-900", 900),
    ] {
        let mut house = silent(keys);
        assert!(house.subscriptions().contains(&"meter".into()));
        house.send("meter", payload);
        assert_eq!(house.house()["meter"]["power"], watts, "{payload}");
    }
}

#[test]
fn a_message_that_makes_no_sense_changes_nothing_and_is_counted() {
    let mut house = silent("meter.field = 'P'");
    house.send("meter", r#"{"P": 700}"#);
    house.draw(700, 4);
    let before = house.house()["meter"].clone();
    let junk = [
        "",
        "900",
        "{",
        "[]",
        r#"{"Q": 1}"#,
        r#"{"P": null}"#,
        r#"{"P": NaN}"#,
    ];
    let large = [
        r#"{"P": "inf"}"#,
        r#"{"P": 4294967295}"#,
        r#"{"P": -1e308}"#,
    ];
    for payload in junk.iter().chain(&large) {
        house.send("meter", payload);
    }
    assert_eq!(house.house()["meter"], before);
    let counted = r#"hearth_payloads_dropped_total{kind="meter",device="meter"} 10"#;
    assert!(house.answer(&Question::Metrics).contains(counted));
    let warnings = house.log.iter().filter(|it| it.contains("from the meter"));
    assert_eq!(warnings.count(), 1);
    assert!(house.draw(700, 5.5).problem("meter").is_some());
}

#[test]
fn a_retained_reading_is_not_believed() {
    let mut house = silent("");
    house.handle(Event::Message {
        topic: "meter".into(),
        payload: "9000".into(),
        retained: true,
    });
    assert!(house.house()["meter"]["power"].is_null());
}

#[test]
fn a_meter_that_reports_once_in_each_timeout_is_never_lost() {
    let mut house = silent("");
    house.reports = Reports::Now(300);
    house.draw(700, 60);
    assert!(!house.log.iter().any(|it| it.contains("problem meter")));
}

#[test]
fn the_windows_mean_is_shown() {
    let mut house = Metered::start(&[&heaters(&[1500])]);
    house.draw(500, 60).draw(2500, 75).draw(500, 90);
    let mean = house.house()["meter"]["mean"].as_f64().unwrap();
    assert!((mean - house.mean(60, 90)).abs() < 20.0, "{mean}");
    let until = "2027-01-11T14:00:00+00:00";
    let shown = json!({ "power": 2000, "mean": mean as i64, "limit": 5000, "until": until });
    assert_eq!(house.house()["meter"], shown);
    let metrics = house.answer(&Question::Metrics);
    for line in [
        "power_watts 2000",
        &format!("mean_watts {mean}"),
        "limit_watts 5000",
    ] {
        assert!(
            metrics.contains(&format!("\nhearth_meter_{line}\n")),
            "{metrics}"
        );
    }
}
