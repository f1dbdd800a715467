//! History, from readings to the file and back.

use std::{fs, path::Path};

use hearth::{
    gateway::{Event, Question},
    history_file::HistoryFile,
};
use serde_json::Value;

use crate::asking::{Rig, load};
use crate::harness::{ONE_ROOM, STUDY, json};

fn start(dir: &Path, minute: u64) -> (Rig, HistoryFile) {
    let (mut rig, mut file) = (Rig::start(&[ONE_ROOM], minute), HistoryFile::new(dir));
    rig.handle(Event::History(file.load()));
    (rig, file)
}

/// Ten minutes at this temperature, and a clean exit.
fn run(dir: &Path, minute: u64, temperature: u8) {
    let (mut rig, mut file) = start(dir, minute);
    rig.feel("room", temperature);
    rig.wait(10);
    assert_eq!(rig.gateway.take_history(rig.now), None);
    rig.gateway.stop(rig.now);
    file.append(&rig.gateway.take_history(rig.now).expect("news"));
}

fn latest(rig: &mut Rig, room: &str, column: &str, count: usize) -> Value {
    let (room, week) = (room.into(), false);
    let chart = rig.ask(Question::History { room, week });
    chart[column].as_array().expect("a column")[288 - count..].into()
}

#[test]
fn a_sample_is_the_mean_of_its_five_minutes() {
    let dir = tempfile::tempdir().unwrap();
    let (mut rig, _) = start(dir.path(), 0);
    rig.feel("room", 17);
    rig.wait(2);
    rig.feel("room", 22);
    rig.wait(4);
    assert_eq!(
        latest(&mut rig, "room", "temperature", 3),
        json!([null, 20, 22])
    );
    assert_eq!(
        latest(&mut rig, "room", "heating", 3),
        json!([null, 0.4, 0])
    );
}

#[test]
fn history_survives_restarts_and_a_torn_write() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("history.jsonl");
    run(dir.path(), 0, 18);
    fs::write(
        &path,
        fs::read_to_string(&path).unwrap() + "\n[\"room\",59\0\0",
    )
    .unwrap();
    run(dir.path(), 20, 19);
    let shown = latest(&mut start(dir.path(), 35).0, "room", "temperature", 8);
    assert_eq!(shown, json!([18, 18, 18, null, 19, 19, 19, null]));
}

#[test]
fn a_ruined_file_is_set_aside_and_history_starts_afresh() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("history.jsonl"), b"\xff\0junk").unwrap();
    run(dir.path(), 0, 18);
    assert!(dir.path().join("history.jsonl.ruined").exists());
    let shown = latest(&mut start(dir.path(), 15).0, "room", "temperature", 2);
    assert_eq!(shown, json!([18, null]));
}

#[test]
fn a_wrong_clock_and_a_new_room_leave_the_past_alone() {
    let dir = tempfile::tempdir().unwrap();
    let (mut rig, _) = start(dir.path(), 0);
    rig.feel("room", 18);
    for clock in [
        "1970-01-01T00:00Z",
        "2099-01-01T00:00Z",
        "2027-01-11T12:15Z",
    ] {
        rig.wait(4);
        rig.handle(Event::Clock(clock.parse().unwrap()));
    }
    rig.handle(Event::Reload(Box::new(load(&[ONE_ROOM, STUDY]))));
    rig.feel("study", 21);
    assert_eq!(
        latest(&mut rig, "room", "temperature", 4),
        json!([18, null, null, 18])
    );
    assert_eq!(
        latest(&mut rig, "study", "temperature", 2),
        json!([null, 21])
    );
}

#[test]
fn a_month_writes_little_keeps_the_file_small_and_leaves_a_whole_week() {
    let dir = tempfile::tempdir().unwrap();
    let (mut rig, mut file) = start(dir.path(), 0);
    let (mut size, mut written) = (0, 0);
    for _ in 0..30 * 24 {
        rig.feel("room", 18.25);
        rig.wait(60);
        file.append(&rig.gateway.take_history(rig.now).unwrap());
        let new = fs::metadata(dir.path().join("history.jsonl"))
            .unwrap()
            .len();
        written += new.checked_sub(size).unwrap_or(new);
        size = new;
        assert!(size < 2 * 161 * 1024);
    }
    assert!(written / 30 < 30_000, "{written}");
    let (room, week) = ("room".into(), true);
    let chart = start(dir.path(), 30 * 24 * 60)
        .0
        .ask(Question::History { room, week });
    assert_eq!(chart["target_low"], json!(vec![20; 336]));
}
