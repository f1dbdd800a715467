mod rig;
mod rules;

use std::time::Duration;

use serde_json::json;

use self::rig::*;
use super::{Message, Receipt, Tone};

fn has_incidents(rig: &Rig) -> bool {
    String::from_utf8_lossy(&rig.disk).contains("\"notices\"")
}

fn with_hall(notifier: &str, degrees: Option<f64>) -> Rig {
    let mut rig = Rig::start(&(room("hall", "Küche") + notifier));
    rig.hall = degrees;
    rig
}

fn rooms(prefix: &str, count: usize) -> String {
    String::from_iter((0..count).map(|n| room(&format!("{prefix}{n}"), "Room")))
}

#[test]
fn a_problem_is_told_once_when_it_has_lasted_and_once_when_it_has_ended() {
    let mut rig = Rig::start(&[HOOK, PHONE].concat());
    rig.break_file(true);
    rig.until(3 * DAY);
    rig.break_file(false);
    rig.until(6 * DAY);
    let raised = json!({
        "code": "house_file", "subject": "house", "since": "2027-01-11T12:00:00+00:00",
        "text": "It is broken.", "state": "raised", "ended": null,
    });
    let ended = json!({
        "code": "house_file", "subject": "house", "since": "2027-01-11T12:00:00+00:00",
        "text": "Over: It is broken.", "state": "ended", "ended": "2027-01-14T12:00:00+00:00",
    });
    assert_eq!(rig.posts(), [(5, raised), (3 * DAY + 10, ended)]);
    let over = "Over: It is broken.\nFrom 11 Jan 12:00 to 14 Jan 12:00.";
    let pushes = [
        (
            "Hearth: problem",
            "It is broken.\nSince 11 Jan 12:00.",
            Tone::Warning,
        ),
        ("Hearth: problem over", over, Tone::AllClear),
    ];
    assert_eq!(rig.pushes(), pushes);
    assert!(!has_incidents(&rig));
}

#[test]
fn brief_problems_are_neither_told_nor_saved() {
    let mut rig = Rig::start(HOOK);
    rig.flap((4, HOUR), DAY);
    assert_eq!(rig.tries, 0);
    assert!(!has_incidents(&rig));
}

#[test]
fn a_problem_that_flaps_fast_is_told_once() {
    let mut rig = Rig::start(HOOK);
    rig.flap((2, 3), DAY);
    rig.until(2 * DAY);
    assert_eq!(rig.told("house_file"), "11 raised, 1447 ended");
}

#[test]
fn however_a_problem_flaps_it_is_raised_three_times_at_most_and_its_end_is_told_last() {
    for broken in [1, 6, HOUR, 10 * HOUR] {
        for mended in [1, 11, 25, 3 * HOUR, 23 * HOUR] {
            let mut rig = Rig::start(HOOK);
            rig.flap((broken, mended), 4 * DAY);
            rig.break_file(true);
            rig.until(6 * DAY);
            let told = rig.told("house_file");
            assert!(told.ends_with("raised") && rig.tries <= 5, "{told}");
            rig.break_file(false);
            rig.until(7 * DAY + 1);
            assert!(rig.told("house_file").ends_with("ended"));
        }
    }
}

#[test]
fn a_problem_that_returns_after_days_is_new_even_with_a_restart_each_night() {
    let mut rig = Rig::start(HOOK);
    rig.flap((20, 20), 40);
    for night in 1..=10 {
        rig.restart_at(night * 12 * HOUR);
        rig.until((night + 1) * 12 * HOUR);
    }
    rig.flap((20, 20), 7960);
    assert_eq!(
        rig.told("house_file"),
        "5 raised, 30 ended, 7925 raised, 7950 ended"
    );
}

#[test]
fn a_notice_is_retried_at_a_falling_rate_until_it_is_delivered() {
    let mut rig = Rig::start(HOOK);
    rig.refuses = |_| true;
    rig.break_file(true);
    rig.until(HOUR);
    let saves = rig.saves;
    rig.until(DAY);
    assert!((140..160).contains(&rig.tries), "{}", rig.tries);
    assert_eq!(rig.saves, saves);
    assert_eq!(
        rig.log.matches("notify hook: the server is down").count(),
        1
    );
    rig.refuses = |_| false;
    rig.until(2 * DAY);
    assert_eq!(rig.told("house_file"), "1445 raised");
    assert_eq!(rig.posts().len(), 1);
}

#[test]
fn a_problem_that_came_and_went_unheard_is_told_once_even_after_a_restart() {
    let mut rig = Rig::start(HOOK);
    rig.refuses = |_| true;
    rig.flap((20, 20), 40);
    rig.refuses = |_| false;
    rig.restart_at(9 * DAY);
    rig.until(10 * DAY);
    assert_eq!(rig.told("house_file"), "12960 ended");
    assert_eq!(rig.posts()[0].1["ended"], "2027-01-11T12:20:00+00:00");
}

#[test]
fn a_restart_sends_what_was_owed_and_repeats_nothing() {
    let mut rig = Rig::start(&[HOOK, PHONE].concat());
    rig.refuses = |it| matches!(it, Message::Webhook(_));
    rig.break_file(true);
    rig.until(10);
    rig.refuses = |_| false;
    for minute in [20, 100] {
        rig.restart_at(minute);
        rig.break_file(true);
        rig.until(minute + HOUR);
    }
    assert_eq!(rig.told("house_file"), "20 raised");
    assert_eq!(rig.pushes().len(), 1);
}

#[test]
fn a_problem_that_ended_while_hearth_was_down_is_told_as_ended() {
    let mut rig = Rig::start(HOOK);
    rig.break_file(true);
    rig.until(10);
    rig.restart_at(100);
    rig.until(DAY);
    assert_eq!(rig.told("house_file"), "5 raised, 110 ended");
}

#[test]
fn a_problem_that_is_slow_to_be_found_again_is_not_ended_by_a_restart() {
    for (code, degrees, mended) in [
        ("sensor_lost", None, 20.0),
        ("cold", Some(12.0), 20.0),
        ("no_effect", Some(12.0), 20.0),
        ("sensor_stuck", Some(21.0), 21.5),
    ] {
        let mut rig = with_hall(HOOK, degrees);
        rig.until(3 * DAY);
        let told = rig.told(code);
        assert!(
            told.ends_with(" raised") && !told.contains(','),
            "{code}: {told}"
        );
        rig.restart_at(3 * DAY + 10);
        rig.until(6 * DAY);
        assert_eq!(rig.told(code), told, "{code}");

        rig.restart_at(7 * DAY);
        rig.until(7 * DAY + 10);
        rig.hall = Some(mended);
        rig.until(7 * DAY + 40);
        assert!(
            rig.told(code).ends_with("ended"),
            "{code}: {}",
            rig.told(code)
        );
    }
}

#[test]
fn a_cold_room_is_urgent_and_has_its_name_in_the_title() {
    let mut rig = with_hall(PHONE, Some(12.0));
    rig.until(8 * HOUR);
    let (title, body, tone) = rig.pushes().pop().unwrap();
    assert_eq!((title, tone), ("Küche: problem", Tone::Urgent));
    assert!(body.starts_with("Küche is 12"), "{body}");
}

#[test]
fn many_problems_share_one_ntfy_message_and_reach_a_webhook_slowly() {
    let mut rig = Rig::start(&(rooms("r", 60) + PHONE + HOOK));
    rig.until(40);
    let [(title, body, _)] = rig.pushes()[..] else {
        panic!("{:?}", rig.pushes());
    };
    assert_eq!(title, "Hearth: 60 problems");
    let left_out = 60 - body.matches("has lost").count();
    assert!(body.len() < 4096 && body.ends_with(&format!("And {left_out} more.")));
    assert_eq!(rig.posts().len(), 12);
    rig.until(4 * HOUR);
    assert_eq!((rig.pushes().len(), rig.posts().len()), (1, 60));
}

#[test]
fn a_stream_of_problems_keeps_to_the_rate_of_ntfy() {
    let mut rig = Rig::start(PHONE);
    let mut house = PHONE.to_owned();
    for minute in 0..40 {
        house += &room(&format!("r{minute}"), "Room");
        rig.reload(&house);
        rig.until(minute + 1);
    }
    rig.until(3 * HOUR);
    assert_eq!(rig.pushes().len(), 10);
    let bodies = String::from_iter(rig.pushes().iter().map(|it| it.1));
    assert_eq!(bodies.matches("has lost").count(), 40);
}

#[test]
fn what_is_owed_to_a_dead_notifier_is_bounded() {
    let mut rig = Rig::start(PHONE);
    rig.refuses = |_| true;
    for round in 0..5 {
        rig.reload(&(rooms(&format!("r{round}_"), 50) + PHONE));
        rig.until((round + 1) * HOUR);
    }
    rig.refuses = |_| false;
    rig.reload(PHONE);
    assert_eq!(rig.pushes()[0].0, "Hearth: 50 problems, and 200 over");
    rig.refuses = |_| true;
    rig.until(6 * HOUR);
    let disk = String::from_utf8_lossy(&rig.disk);
    assert!(disk.matches("\"ended\"").count() <= 200);
    assert_eq!(disk.matches("owed_end").count(), 50);
}

#[test]
fn a_notice_that_the_webhook_refuses_holds_up_no_other() {
    let mut rig = Rig::start(&(rooms("r", 4) + HOOK));
    rig.refuses = |it| matches!(it, Message::Webhook(it) if it.contains("r0") || it.contains("r1"));
    rig.until(45);
    let subjects = Vec::from_iter(rig.posts().into_iter().map(|it| it.1["subject"].clone()));
    assert_eq!(subjects, ["rooms.r2", "rooms.r3"]);
}

#[test]
fn a_notifier_that_fails_for_long_is_a_problem_that_the_others_tell() {
    let mut rig = Rig::start(&[HOOK, PHONE].concat());
    rig.refuses = |it| matches!(it, Message::Ntfy { .. });
    rig.break_file(true);
    rig.until(30);
    assert!(rig.problems("notify").is_empty());
    rig.until(HOUR);
    let text = "Notices to phone cannot be delivered: the server is down. Hearth keeps trying.";
    assert_eq!(rig.problems("notify")["notify.phone"], text);
    rig.refuses = |_| false;
    rig.until(2 * HOUR);
    assert!(rig.problems("notify").is_empty());
    assert_eq!(rig.told("notify"), "36 raised, 75 ended");
    assert_eq!(rig.pushes().len(), 1);
    assert!(!format!("{:?}{}", rig.gateway, rig.log).contains("s3cret"));
}

#[test]
fn a_reload_retries_at_once_tells_a_new_notifier_and_forgets_a_removed_one() {
    let mut rig = with_hall(HOOK, None);
    let house = |notifiers: &[&str]| room("hall", "Hall") + &notifiers.concat();
    rig.refuses = |_| true;
    rig.until(2 * HOUR);
    rig.refuses = |_| false;
    rig.reload(&house(&[HOOK, PHONE]));
    assert_eq!(rig.told("sensor_lost"), "120 raised");
    assert!(rig.pushes()[0].1.contains("has lost sensor"));
    rig.reload(&house(&[]));
    assert!(!has_incidents(&rig));
}

#[test]
fn a_problem_that_ends_while_its_notice_is_under_way_is_then_told_as_ended() {
    let mut rig = Rig::start(HOOK);
    rig.break_file(true);
    rig.gateway.advance(rig.time() + Duration::from_mins(5));
    let ticket = rig.gateway.take_delivery().unwrap().ticket;
    rig.until(6);
    rig.break_file(false);
    rig.until(20);
    assert!(rig.gateway.awaits_receipt() && rig.tries == 0);
    let result = Ok(());
    rig.gateway
        .note_receipt(rig.time(), Receipt { ticket, result });
    rig.until(HOUR);
    assert_eq!(rig.told("house_file"), "20 ended");
}

#[test]
fn heartbeats_begin_after_a_minute_of_running_and_are_not_made_up_for() {
    let mut rig = Rig::start(PULSE);
    rig.break_file(true);
    rig.until(12);
    for minute in 13..30 {
        rig.restart_at(minute);
    }
    rig.until(36);
    assert_eq!(rig.beats(), [1, 6, 11, 30, 35]);
    assert_eq!(rig.tries, 5);
    assert!(!has_incidents(&rig));
}

#[test]
fn heartbeats_that_fail_for_long_are_a_problem() {
    let mut rig = Rig::start(&[PULSE, HOOK].concat());
    rig.refuses = |it| *it == Message::Heartbeat;
    rig.until(HOUR);
    assert!(rig.problems("notify")["notify.pulse"].starts_with("Heartbeats to pulse cannot"));
    assert!(rig.told("notify").ends_with("raised"));
    rig.reload(HOOK);
    rig.until(2 * HOUR);
    assert!(rig.told("notify").ends_with("70 ended"));
}

#[test]
fn a_shell_that_cannot_send_is_offered_nothing_and_keeps_what_is_owed() {
    let mut rig = Rig::start(&[HOOK, PULSE].concat());
    rig.refuses = |_| true;
    rig.break_file(true);
    rig.until(10);
    let tries = rig.tries;
    rig.refuses = |_| false;
    rig.boot_at(20);
    rig.until(DAY);
    assert!(rig.tries == tries && rig.problems("notify").is_empty());
    rig.restart_at(DAY);
    assert_eq!(rig.told("house_file"), "1440 raised");
}
