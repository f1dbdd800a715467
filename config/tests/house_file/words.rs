//! Durations and misspellings.

use hearth_config::{BadDuration, nearest, parse_duration};

#[test]
fn a_duration_adds_up_its_parts() {
    for (text, seconds) in [
        ("0s", 0),
        ("90s", 90),
        ("1h30m", 5400),
        ("7d", 604_800),
        (" 1H 30 m\n", 5400),
        ("1d1s", 86_401),
    ] {
        assert_eq!(
            parse_duration(text).map(|time| time.as_secs()),
            Ok(seconds),
            "{text}"
        );
    }
}

#[test]
fn a_duration_is_never_guessed() {
    for text in [
        "", " ", "5", "m", "-5m", "+5m", "1.5h", "500ms", "1h30", "30m1h", "1m1m", "1 0m",
        "5 months", "٥m",
    ] {
        assert_eq!(parse_duration(text), Err(BadDuration::Malformed), "{text}");
    }
}

#[test]
fn a_duration_over_a_year_is_refused_without_overflow() {
    for text in [
        "366d1s",
        "18446744073709551615d",
        "99999999999999999999999s",
    ] {
        assert_eq!(parse_duration(text), Err(BadDuration::TooLong), "{text}");
    }
}

#[test]
fn the_nearest_name_is_close_or_there_is_none() {
    let names = ["target_low", "target", "mode", "C"];
    assert_eq!(nearest("traget", names), Some("target"));
    assert_eq!(nearest("target-low", names), Some("target_low"));
    assert_eq!(nearest("MODE", names), Some("mode"));
    assert_eq!(nearest("c", names), Some("C"));
    for far in ["K", "", "schedule", &"target".repeat(10_000)] {
        assert_eq!(nearest(far, names), None);
    }
}
