//! Slips of spelling, type and syntax, and how they are told.

use crate::{HALL, hall, parse};

/// There is exactly one mistake, which starts at `place` (`line: key`) and says `words`.
#[track_caller]
pub fn refused(text: &str, place: &str, words: &str) {
    let error = parse(text).expect_err(text);
    let fits = error.starts_with(&format!("hearth.toml:{place}: ")) && error.contains(words);
    assert!(fits && error.lines().count() == 1, "{error}\nin\n{text}");
}

#[track_caller]
pub fn room_refuses(line: &str, key: &str, words: &str) {
    refused(&hall(line), &format!("12: rooms.hall.{key}"), words);
}

pub fn sensor(kind: &str, more: &str) -> String {
    format!("[sensors.s]\ntype = '{kind}'\n{more}\n")
}

#[test]
fn a_misspelt_name_gets_the_nearest_one() {
    room_refuses("traget = 21", "traget", "did you mean `target`?");
    room_refuses("mode = 'Heat'", "mode", "did you mean `heat`?");
    room_refuses(
        "combine = 'average'",
        "combine",
        "choose from `first`, `mean`, `min`, `max`",
    );
    refused(
        &HALL.replace("heat = \"hall", "heat = \"hal"),
        "11: rooms.hall.heat",
        "mean `hall`",
    );
    refused(
        &HALL.replace("tmp102", "tpm102"),
        "2: sensors.hall.type",
        "mean `tmp102`",
    );
    refused(
        &HALL.replace("[rooms.", "[room."),
        "9: room",
        "mean `rooms`",
    );
    refused(
        "outdoor = 'garden'",
        "1: outdoor",
        "there is no [sensors.garden]",
    );
    refused(
        "timezone = 'Europe/Berln'",
        "1: timezone",
        "mean `Europe/Berlin`",
    );
}

#[test]
fn a_key_of_another_type_or_table_is_refused() {
    refused(
        &sensor("lm75", "topic = 'a'"),
        "3: sensors.s.topic",
        "unknown key",
    );
    refused(
        &HALL.replace("17", "17\nrefresh = '1m'"),
        "8: relays.hall.refresh",
        "unknown key",
    );
    room_refuses("units = 'F'", "units", "above the first heading");
    room_refuses(
        "limits = [{ sensor = 'hall', max = 30, mni = 1 }]",
        "limits.mni",
        "`min`",
    );
}

#[test]
fn a_wrong_type_is_never_converted() {
    refused(
        &HALL.replace("17", "17.6"),
        "7: relays.hall.pin",
        "but found 17.6",
    );
    refused(
        &HALL.replace("17", "'17'"),
        "7: relays.hall.pin",
        "but found text in quotes",
    );
    for value in [
        "true",
        "'21'",
        "nan",
        "inf",
        "1e99",
        "99999999999999999999",
        "[21]",
    ] {
        room_refuses(
            &format!("target = {value}"),
            "target",
            "expected a temperature in °C",
        );
    }
    room_refuses("changeover = 5", "changeover", "a duration in quotes");
    room_refuses("fallback_duty = 0.2", "fallback_duty", "\"0%\" to \"100%\"");
    room_refuses("frost = true", "frost", "or false");
    refused("mqtt = 1", "1: mqtt", "expected a table");
    refused("[[rooms]]", "1: rooms", "expected a table");
    refused("[rooms]\nsensor = 'a'", "2: rooms.sensor", "[rooms.hall]");
    refused("[rooms.'a/b']", "1: rooms.a/b", "an id is");
}

#[test]
fn a_missing_key_is_named_at_its_heading() {
    refused(
        &HALL.replace("pin = 17", ""),
        "5: relays.hall.pin",
        "missing",
    );
    refused(
        &HALL.replace("type = \"gpio\"", ""),
        "5: relays.hall.type",
        "missing",
    );
    refused(
        &HALL.replace("sensor = \"hall\"", ""),
        "9: rooms.hall.sensor",
        "missing",
    );
    refused(
        &HALL.replace("heat = \"hall\"", ""),
        "9: rooms.hall.heat",
        "nothing to switch",
    );
    refused(
        &HALL.replace("sensor = \"hall\"", "sensor = []"),
        "10: rooms.hall.sensor",
        "empty",
    );
}

#[test]
fn all_mistakes_are_listed_in_the_order_of_the_file() {
    let error = parse(&hall("nmae = 'x'").replace("17", "-1").replace("0x48", "0")).unwrap_err();
    let lines: Vec<_> = error
        .lines()
        .map(|line| line.split(':').nth(1).unwrap())
        .collect();
    assert_eq!(lines, ["3", "7", "12"], "{error}");
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let text: String = (0..5000).map(|n| format!("key{n} = 1\n")).collect();
    let error = parse(&text).unwrap_err();
    assert_eq!(error.lines().count(), 51);
    assert!(
        error.ends_with("stopped looking after 50 mistakes"),
        "{error}"
    );
}

#[test]
fn lines_are_counted_through_lists_and_windows_line_ends() {
    refused(
        &hall("limits = [\n\n{ sensor = 'hall' },\n]"),
        "14: rooms.hall.limits.max",
        "needs",
    );
    let text = format!("\u{feff}{}", hall("nmae = 'Küche'\n").replace('\n', "\r\n"));
    refused(&text, "12: rooms.hall.nmae", "`name`");
}

#[test]
fn common_slips_of_syntax_say_how_to_mend_them() {
    refused(&hall("target = 20,5"), "12: target", "decimal point");
    refused(&hall("target = 21°C"), "12: target", "bare number");
    refused(&hall("changeover = 5m"), "12: changeover", "in quotes");
    refused(&hall("name = “Hall”"), "12: name", "straight quotes");
    refused(&hall("heat = 'hall'"), "12: heat", "duplicate key");
    refused(&hall("[rooms.hall]"), "12: rooms.hall", "duplicate key");
    refused("[rooms.küche]", "1: rooms.küche", "needs quotes");
}

#[test]
fn no_mistake_shows_a_password() {
    for line in [
        "password = x31337",
        "password = \"x31337",
        "password = \"x31337\\q\"",
        "password = 31337",
        "password = 031337",
        "password = ['31337']",
        "password = '31337' x",
        "password: 31337=",
        "pasword = '31337'",
        "password_file = '31337'",
        "password = '31337'\npassword = '31337'",
        "password = '31337'\npassword_file = 'x'",
        "host = 'mqtt://me:31337@pi'",
    ] {
        let error = parse(&format!("[mqtt]\nusername = 'me'\n{line}")).expect_err(line);
        assert!(!error.contains("31337"), "{error}");
    }
}

#[test]
fn an_owners_text_cannot_break_the_line_of_a_message() {
    room_refuses("\"a\\nb\\u001b\" = 1", "a\\nb\\u{1b}", "unknown key");
    room_refuses("name = \"a\\nb\"", "name", "line break");
}

#[test]
fn a_copied_code_fence_and_an_empty_id_are_named() {
    refused("```toml\nunits = 'C'\n```", "1", "remove the ``` lines");
    refused("outdoor = ''", "1: outdoor", "this cannot be empty");
}
