//! The services' replies, as weather hour by hour.

use hearth_climate::Weather;
use hearth_config::Location;

use super::*;
use crate::gateway::forecast::{known::Known, read_bulletin, sun::irradiance};

const OPEN_METEO: &str = "format = 'open-meteo', topic = 'w'";
const MET: &str = "format = 'met-norway', topic = 'w'";

fn read(keys: &str, reply: &Value, hour: u64) -> Result<Vec<Weather>, String> {
    let (forecast, text) = (
        config(keys).forecast.unwrap(),
        format!("\u{feff}{reply}\r\n"),
    );
    read_bulletin(&forecast, &text, wall(hour * HOUR)).map(|it| it.hours)
}

/// From 08:00 to 11:00, with these columns added or replaced.
fn open_meteo(columns: Value) -> Value {
    let times = [8, 9, 10, 11].map(|hour| wall(hour * HOUR).as_second());
    let mut hourly = json!({ "time": times, "temperature_2m": [0, 5, 10, 15] });
    (hourly.as_object_mut().unwrap()).extend(columns.as_object().unwrap().clone());
    json!({ "utc_offset_seconds": 19_800, "hourly": hourly })
}

fn with_units(mut reply: Value, units: Value) -> Value {
    reply["hourly_units"] = units;
    reply
}

#[test]
fn open_meteo_gives_the_same_hours_in_each_of_its_forms() {
    let local = ["13:30", "14:30", "15:30", "16:30"].map(|it| format!("2027-06-21T{it}"));
    let expected = [(8, 0.0), (9, 5.0), (10, 10.0), (11, 15.0)]
        .map(|(hour, celsius)| Weather::new(wall(hour * HOUR), celsius, None));
    for reply in [
        open_meteo(json!({})),
        json!([open_meteo(json!({}))]),
        open_meteo(json!({ "time": local })),
        open_meteo(json!({ "temperature_2m": [0, null, "10", 15] })),
        open_meteo(json!({ "shortwave_radiation": [null, null, null, null] })),
        with_units(
            open_meteo(json!({ "temperature_2m": [32, 41, 50, 59] })),
            json!({ "temperature_2m": "°F" }),
        ),
    ] {
        assert_eq!(read(OPEN_METEO, &reply, 9).unwrap(), expected, "{reply}");
    }
}

#[test]
fn the_mean_of_the_hour_before_is_centred_and_an_instant_is_not() {
    for (column, expected) in [
        ("shortwave_radiation", [50.0, 200.0, 400.0, 500.0]),
        ("shortwave_radiation_instant", [0.0, 100.0, 300.0, 500.0]),
    ] {
        let reply = open_meteo(json!({ column: [0, 100, 300, 500] }));
        let hours = read(OPEN_METEO, &reply, 8).unwrap();
        assert!(hours.iter().map(|it| it.sun).eq(expected.map(Some)));
    }
}

#[test]
fn six_hour_steps_keep_the_arc_of_the_sun() {
    let reply = met([
        (0, 6.0, 0.0),
        (6, 12.0, 0.0),
        (12, 18.0, 0.0),
        (18, 12.0, 100.0),
    ]);
    let hours = read(MET, &reply, 0).unwrap();
    let sun = |hour: usize| hours[hour].sun.unwrap();
    assert_eq!((hours.len(), hours[9].celsius, sun(0)), (19, 15.0, 0.0));
    // At noon in Oslo, 11:19 UTC, the sun stands 53.5° high.
    assert!((815.0..825.0).contains(&sun(11)), "{}", sun(11));
    assert!(sun(11) > sun(10).max(sun(12)));
    let clear = irradiance(Location::new(59.91, 10.75).unwrap(), wall(18 * HOUR), 0.0);
    assert_eq!(sun(18), (clear / 4.0).round());
}

#[test]
fn the_sun_follows_the_hemisphere_and_the_longitude() {
    let sun =
        |north, east, hour| irradiance(Location::new(north, east).unwrap(), wall(hour * HOUR), 0.0);
    // Sydney's winter noon has the sun 32.7° high.
    assert!((sun(-33.87, 151.21, 2) - 534.0).abs() < 5.0);
    assert_eq!([sun(-33.87, 151.21, 14), sun(-80.0, 0.0, 12)], [0.0; 2]);
    assert!(sun(80.0, 0.0, 0) > 150.0);
}

#[test]
fn the_house_files_place_serves_a_reply_that_names_none() {
    let mut reply = met([(11, 9.0, 50.0)]);
    let expected = read(MET, &reply, 11).unwrap();
    reply["geometry"].take();
    assert_eq!(read(MET, &reply, 11).unwrap()[0].sun, None);
    let placed = format!("{MET}, latitude = 59.91, longitude = 10.75");
    assert_eq!(read(&placed, &reply, 11).unwrap(), expected);
}

#[test]
fn a_forecast_is_cut_to_three_days_and_at_a_gap_and_keeps_the_last_hours() {
    let span = |hours: &[Weather]| (hours[0].at, hours[hours.len() - 1].at);
    let long = met((0..200).map(|hour| (hour, 1.0, 0.0)));
    let hours = read(MET, &long, 10).unwrap();
    assert_eq!(span(&hours), (wall(4 * HOUR), wall(82 * HOUR)));
    let broken = met([0, 10, 11, 20].map(|hour| (hour, 2.0, 0.0)));
    let hours = read(MET, &broken, 10).unwrap();
    assert_eq!(span(&hours), (wall(10 * HOUR), wall(11 * HOUR)));

    let forecast = config(MET).forecast.unwrap();
    let known = |reply: &Value, old, now| {
        Known::new(
            read_bulletin(&forecast, &reply.to_string(), now).unwrap(),
            old,
            now,
        )
    };
    let (old, now) = (known(&long, None, wall(0)), wall(10 * HOUR));
    let hours = known(&broken, Some(&old), now).weather(now);
    let celsius = Vec::from_iter(hours.iter().map(|it| it.celsius));
    assert_eq!(celsius, [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0]);
}

#[test]
fn a_reply_that_makes_no_sense_is_refused_with_the_cause() {
    let temperatures = |values: Value| open_meteo(json!({ "temperature_2m": values }));
    let mut old = met([(9, 1.0, 0.0)]);
    old["properties"]["meta"]["updated_at"] = json!("2027-06-19T12:00:00Z");
    for (keys, reply, words) in [
        (OPEN_METEO, met([(9, 1.0, 0.0)]), "no `hourly`"),
        (
            OPEN_METEO,
            json!({ "error": true, "reason": "s3cret" }),
            "an error",
        ),
        (OPEN_METEO, json!([{}, {}]), "one place"),
        (
            OPEN_METEO,
            temperatures(json!(null)),
            "no list `temperature_2m`",
        ),
        (OPEN_METEO, temperatures(json!([1, 2])), "differ in length"),
        (
            OPEN_METEO,
            temperatures(json!([1, 2, 3, 273])),
            "beyond belief",
        ),
        (
            OPEN_METEO,
            temperatures(json!([1, 2, 3, "NaN"])),
            "beyond belief",
        ),
        (
            OPEN_METEO,
            temperatures(json!([1, 2, 3, "s3cret"])),
            "not a number",
        ),
        (
            OPEN_METEO,
            temperatures(json!([null, null, null, null])),
            "no temperatures",
        ),
        (
            OPEN_METEO,
            temperatures(json!([1, null, null, null])),
            "coming hours",
        ),
        (
            OPEN_METEO,
            open_meteo(json!({ "time": [1, 1, 2, 3] })),
            "two values",
        ),
        (
            OPEN_METEO,
            open_meteo(json!({ "time": [1e300] })),
            "a time is not valid",
        ),
        (
            OPEN_METEO,
            open_meteo(json!({ "shortwave_radiation": [0, 0, 0, 9999] })),
            "beyond belief",
        ),
        (
            OPEN_METEO,
            with_units(open_meteo(json!({})), json!({ "temperature_2m": "K" })),
            "neither",
        ),
        (MET, open_meteo(json!({})), "no list `timeseries`"),
        (MET, met([(9, 1.0, 101.0)]), "`cloud_area_fraction`"),
        (MET, old, "over 36 hours old"),
    ] {
        let cause = read(keys, &reply, 9).unwrap_err();
        assert!(
            cause.contains(words) && !cause.contains("s3cret"),
            "{cause}"
        );
    }
}
