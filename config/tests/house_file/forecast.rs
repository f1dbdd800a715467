//! `[forecast]`.

use crate::{config, mistakes::refused};

const OSLO: &str = "latitude = 59.913868; longitude = 10.75";

fn table(format: &str, keys: &str) -> String {
    format!(
        "[forecast]\nformat = '{format}'\n{}",
        keys.replace("; ", "\n")
    )
}

fn advice(format: &str, keys: &str) -> String {
    config(&table(format, keys)).advice().join("\n")
}

#[test]
fn each_mistake_names_its_line_and_key() {
    for (keys, place, words) in [
        ("", "1: forecast.latitude", "no source"),
        ("latitude = 1", "1: forecast.longitude", "missing"),
        (
            "latitude = 91; longitude = 0",
            "3: forecast.latitude",
            "-90 to 90",
        ),
        (
            "latitude = nan; longitude = 0",
            "3: forecast.latitude",
            "-90 to 90",
        ),
        (
            "latitude = 1; longitude = '3°W'",
            "4: forecast.longitude",
            "negative in the west",
        ),
        (
            "topic = 'w'; url = 'https://pi'",
            "4: forecast.url",
            "`topic` is set too",
        ),
        (
            "topic = 'w'; token_file = 'a'",
            "4: forecast.token_file",
            "a `url`",
        ),
        (
            "topic = 'w'; contact = 'a@b.org'",
            "4: forecast.contact",
            "no service",
        ),
        (
            "url = 'https://pi'; contact = \"a.b\\r\\nX: y\"",
            "4: forecast.contact",
            "e-mail",
        ),
    ] {
        refused(&table("met-norway", keys), place, words);
    }
    refused(
        &table("openmeteo", OSLO),
        "2: forecast.format",
        "`open-meteo`",
    );
    let text = format!("mqtt = false\n{}", table("open-meteo", "topic = 'w'"));
    refused(&text, "1: mqtt", "forecast.topic needs a broker");
}

#[test]
fn a_place_becomes_the_services_address_with_four_decimals() {
    let address = |format, keys| {
        let forecast = config(&table(format, keys)).forecast.unwrap();
        forecast.url().map(|(url, _)| url.reveal().to_string())
    };
    assert_eq!(
        address("met-norway", OSLO).unwrap(),
        "https://api.met.no/weatherapi/locationforecast/2.0/compact?lat=59.9139&lon=10.75"
    );
    assert_eq!(
        address("open-meteo", "latitude = -33; longitude = -0.00001").unwrap(),
        "https://api.open-meteo.com/v1/forecast?latitude=-33&longitude=0\
         &hourly=temperature_2m,shortwave_radiation&timeformat=unixtime&forecast_days=4"
    );
    assert_eq!(address("met-norway", &format!("{OSLO}; topic = 'w'")), None);
}

#[test]
fn the_advice_says_what_is_contacted_and_on_which_terms() {
    let exact = "url = 'https://api.met.no/a?lat=59.91386&lon=1'";
    let current = "url = 'https://api.open-meteo.com/v1/forecast?current=temperature_2m'";
    for (format, keys, words) in [
        ("open-meteo", OSLO, "asks api.open-meteo.com"),
        ("open-meteo", OSLO, "non-commercial"),
        (
            "open-meteo",
            "url = 'http://s3cret/?apikey=s3cret'",
            "unencrypted",
        ),
        ("met-norway", OSLO, "add `contact`"),
        ("met-norway", exact, "four decimals"),
        ("open-meteo", exact, r#"write `format = "met-norway"`"#),
        ("open-meteo", current, "no hourly temperatures"),
    ] {
        let advice = advice(format, keys);
        assert!(
            advice.contains(words) && !advice.contains("s3cret"),
            "{advice}"
        );
    }
    let complete = format!("{OSLO}; contact = 'me@example.org'");
    assert!(!advice("met-norway", &complete).contains("`contact`"));
    assert!(!advice("open-meteo", OSLO).contains("`url`"));
    assert!(!advice("met-norway", "topic = 'w'").contains("forecast"));
}
