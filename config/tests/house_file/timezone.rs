//! `timezone`.

use crate::{house, mistakes::refused, parse};

#[test]
fn an_abbreviation_or_a_city_gets_its_zone() {
    for (written, zone) in [
        ("BST", "Europe/London"),
        ("London", "Europe/London"),
        ("UK/London", "Europe/London"),
        ("Londn", "Europe/London"),
        ("Europe / Berlin", "Europe/Berlin"),
        ("cest", "Europe/Berlin"),
        ("new york", "America/New_York"),
        ("America/New York", "America/New_York"),
        ("PST", "America/Los_Angeles"),
        ("IST", "Europe/Dublin` or `Asia/Kolkata"),
    ] {
        let text = format!("timezone = '{written}'");
        refused(&text, "1: timezone", &format!("did you mean `{zone}`"));
    }
}

#[test]
fn an_offset_gets_no_zone_whose_sign_is_reversed() {
    for written in ["GMT+1", "UTC+1", "+01:00"] {
        let text = format!("timezone = '{written}'");
        refused(&text, "1: timezone", "write a region and a city");
    }
}

/// Some systems know these as zones, and others do not.
#[test]
fn an_abbreviation_that_may_be_a_zone_gets_a_city_too() {
    for (written, zone) in [
        ("CET", "`Europe/Berlin`"),
        ("GMT", "`Europe/London`"),
        ("EST", "`America/New_York`"),
    ] {
        let parsed = parse(&format!("timezone = '{written}'"));
        let said = parsed.map_or_else(|mistake| mistake, |house| house.advice().concat());
        assert!(said.contains(zone), "{said}");
    }
    for sound in ["UTC", "Europe/London"] {
        let advice = house(&format!("timezone = '{sound}'")).advice().concat();
        assert!(!advice.contains("timezone"), "{advice}");
    }
}
