use std::fs;

use serde_json::{Value, json};

use super::*;

const HOUSE: &str = r#"
timezone = "UTC"
sensors.hall = { type = "tmp102", timeout = "1h" }
sensors.porch = { type = "mqtt", topic = "porch" }
relays.hall = { type = "gpio", pin = 17, min_on = "1m", min_off = "90s" }
rooms.hall = { sensor = "hall", heat = "hall", target = 21 }
"#;
const START: &str = r#"{"t": 0, "clock": "2027-01-11T06:00:00Z"}"#;
const COLD: &str = r#"{"t": 10, "sensor": "hall", "value": 15}"#;

fn play_in(dir: &Path, lines: &[&str]) -> Vec<Value> {
    let file = dir.join("hearth.toml");
    fs::write(&file, HOUSE).unwrap();
    play_file(&file, lines)
}

fn play_file(file: &Path, lines: &[&str]) -> Vec<Value> {
    let (state, input) = (file.with_file_name("state"), lines.join("\n"));
    let opening = last_house::load_or_recall(file, &state).unwrap();
    let mut output = Vec::new();
    run(opening, &state, input.as_bytes(), &mut output).unwrap();
    let answers = output.lines().map(|line| line.unwrap().parse().unwrap());
    answers.collect()
}

fn play(lines: &[&str]) -> Vec<Value> {
    play_in(tempfile::tempdir().unwrap().path(), lines)
}

fn outputs<'a>(answer: &'a Value, with_key: &str) -> Vec<&'a Value> {
    let all = answer["out"].as_array().unwrap().iter();
    all.filter(|out| out.get(with_key).is_some()).collect()
}

#[test]
fn an_output_carries_the_time_of_its_timer_and_the_end_switches_off() {
    let answers = play(&[START, COLD, r#"{"t": 600.123}"#]);
    let switch = |t: Value, on| json!({"t": t, "relay": "hall", "on": on});
    assert_eq!(answers.len(), 4);
    assert_eq!(outputs(&answers[0], "relay"), [&switch(json!(0), false)]);
    assert_eq!(outputs(&answers[2], "relay"), [&switch(json!(90), true)]);
    assert_eq!(
        outputs(&answers[3], "relay"),
        [&switch(json!(600.123), false)]
    );
}

#[test]
fn a_bad_line_is_answered_with_its_cause_and_changes_nothing() {
    let endless = "x".repeat(LONGEST_LINE * 2);
    let clean = play(&[START, COLD, r#"{"t": 200}"#]);
    for (line, cause) in [
        ("junk", "expected"),
        ("", "EOF"),
        (r#"{"t": 9}"#, "goes back"),
        (r#"{"t": -1}"#, "goes back"),
        (r#"{"t": 1800000000}"#, "leaps"),
        (r#"{"t": 500, "sensor": "attic", "value": 1}"#, "attic"),
        (r#"{"t": 500, "sensor": "porch", "value": 1}"#, "not wired"),
        (r#"{"t": 500, "topic": "porch"}"#, "`payload`"),
        (r#"{"t": 500, "conected": true}"#, "conected"),
        (
            r#"{"t": 500, "connected": true, "sensor": "hall", "value": 1}"#,
            "only one",
        ),
        (&endless, "16 MiB"),
    ] {
        let mut answers = play(&[START, COLD, line, r#"{"t": 200}"#]);
        let refusal = answers.remove(2);
        assert_eq!(refusal["out"], json!([]));
        assert!(
            refusal["error"].as_str().unwrap().contains(cause),
            "{refusal}"
        );
        assert_eq!(answers, clean);
    }
}

#[test]
fn a_file_from_windows_gives_the_same_answers() {
    let (start, cold) = (format!("\u{feff}{START}\r"), format!("{COLD}\r\n"));
    assert_eq!(play(&[&start, &cold]), play(&[START, COLD]));
}

#[test]
fn a_blank_or_broken_file_plays_the_last_house_with_a_problem() {
    let has_problem = |answers: &[Value]| answers[0].to_string().contains("house_file");
    for text in ["", "[[["] {
        let dir = tempfile::tempdir().unwrap();
        assert!(!has_problem(&play_in(dir.path(), &[START])));
        let file = dir.path().join("hearth.toml");
        fs::write(&file, text).unwrap();
        let answers = play_file(&file, &[START, COLD, r#"{"t": 600}"#]);
        assert!(has_problem(&answers));
        assert_eq!(outputs(&answers[2], "relay")[0]["on"], true);
        assert!(!has_problem(&play_in(dir.path(), &[START])));
    }
}

#[test]
fn no_input_gets_one_empty_answer() {
    assert_eq!(play(&[]), [json!({"out": []})]);
}

#[test]
fn a_command_shows_in_its_own_answer_and_in_the_next_run() {
    let shows_23 = |answer: &Value| {
        let mut payloads = outputs(answer, "payload").into_iter();
        payloads.any(|out| {
            let state = out["payload"].as_str().unwrap().parse::<Value>();
            state.is_ok_and(|state| state["target"].as_f64() == Some(23.0))
        })
    };
    let dir = tempfile::tempdir().unwrap();
    let command = r#"{"t": 1, "topic": "hearth/rooms/hall/set/target", "payload": "23"}"#;
    assert!(shows_23(&play_in(dir.path(), &[START, command])[1]));
    assert!(shows_23(&play_in(dir.path(), &[START])[0]));
}
