//! The notices of house rules.

use serde_json::json;

use super::{Tone, has_incidents, rig::*};

#[test]
fn a_rules_notice_reaches_each_notifier_once_as_text() {
    let mut rig = Rig::start(&[HOOK, PHONE, ECHO].concat());
    rig.say("K\u{fc}che\", \"code\": \"x\r\nTitle: y");
    rig.until(HOUR);
    let text = "K\u{fc}che\", \"code\": \"x\\r\\nTitle: y";
    let post = json!({
        "code": "notice", "subject": "agents.echo", "since": "2027-01-11T12:00:00+00:00",
        "text": text, "state": "notice", "ended": null,
    });
    assert_eq!(rig.posts(), [(0, post)]);
    let body = format!("{text}\nFrom rule echo, 11 Jan 12:00.");
    assert_eq!(rig.pushes(), [("Hearth: notice", &*body, Tone::Warning)]);
    assert!(!has_incidents(&rig));
}

#[test]
fn notices_outlast_an_outage_and_a_restart_behind_the_problems_and_none_is_cut_off() {
    let mut rig = Rig::start(&[PHONE, ECHO].concat());
    rig.refuses = |_| true;
    (0..10).for_each(|n| rig.say(&format!("<{n}> {}", "x".repeat(480))));
    rig.until(10);
    rig.restart_at(11);
    rig.break_file(true);
    rig.until(20);
    rig.refuses = |_| false;
    rig.until(HOUR);
    let pushes = rig.pushes();
    let titles = Vec::from_iter(pushes.iter().map(|it| it.0));
    assert_eq!(
        titles,
        ["Hearth: problem", "Hearth: 6 notices", "Hearth: 4 notices"]
    );
    let all = String::from_iter(pushes.iter().map(|it| it.1));
    assert!((0..10).all(|n| all.matches(&format!("<{n}>")).count() == 1));
}

#[test]
fn a_rule_that_keeps_notifying_is_rationed_and_reported() {
    let mut rig = Rig::start(&[HOOK, ECHO].concat());
    for minute in 0..5 * HOUR {
        rig.until(minute);
        rig.say(&minute.to_string());
    }
    assert_eq!(rig.told("notice").matches("notice").count(), 10 + 9);
    assert!(rig.problems("rule")["agents.echo"].contains("too many notices"));
}

#[test]
fn only_the_latest_notices_wait_for_a_notifier_that_stays_down() {
    let mut rig = Rig::start(&[HOOK, ECHO].concat());
    rig.refuses = |_| true;
    for hour in 0..60 {
        rig.until(hour * HOUR);
        rig.say(&hour.to_string());
    }
    rig.refuses = |_| false;
    rig.until(3 * DAY);
    let posts = rig
        .posts()
        .into_iter()
        .filter(|it| it.1["code"] == "notice");
    let mut hours =
        Vec::from_iter(posts.map(|it| it.1["text"].as_str().unwrap().parse::<u64>().unwrap()));
    hours.sort_unstable();
    assert_eq!(hours, Vec::from_iter(10..60));
}
