//! Temperatures and their differences.

use hearth_config::{
    Delta, Temperature,
    Units::{Celsius, Fahrenheit},
};

use crate::celsius;

#[test]
fn the_two_scales_meet_exactly() {
    for (c, f) in [
        (-40.0, -40.0),
        (0.0, 32.0),
        (20.0, 68.0),
        (20.1, 68.18),
        (100.0, 212.0),
    ] {
        assert_eq!(Fahrenheit.temperature(f), Some(celsius(c)));
        assert_eq!(Fahrenheit.number(celsius(c)), f);
    }
}

#[test]
fn a_difference_has_no_zero_point() {
    let band = Fahrenheit.delta(2.0).unwrap();
    assert_eq!(Celsius.degrees(band), 1.11);
    assert_eq!(Some(celsius(20.0) - band), Fahrenheit.temperature(66.0));
    assert_eq!((celsius(18.5) - celsius(20.0)).kelvin(), -1.5);
    assert_eq!(celsius(20.0) + -Delta::millikelvin(500), celsius(19.5));
}

#[test]
fn every_hundredth_comes_back_as_it_went_in() {
    for units in [Celsius, Fahrenheit] {
        for degrees in (-6000..=25_000).map(|hundredths| f64::from(hundredths) / 100.0) {
            let temperature = units.temperature(degrees).unwrap();
            assert_eq!(units.number(temperature), degrees);
            assert_eq!(
                Temperature::try_from(f64::from(temperature)),
                Ok(temperature)
            );
        }
    }
}

#[test]
fn what_is_not_a_temperature_is_refused() {
    for junk in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e9] {
        assert_eq!(
            (Celsius.temperature(junk), Fahrenheit.delta(junk)),
            (None, None)
        );
    }
    assert!(serde_json::from_str::<Temperature>("1e300").is_err());
}

#[test]
fn a_temperature_is_stored_as_celsius() {
    let stored = serde_json::to_string(&Fahrenheit.temperature(68.9).unwrap()).unwrap();
    assert_eq!(stored, "20.5");
}

#[test]
fn a_temperature_is_shown_to_a_hundredth_and_never_as_minus_zero() {
    assert_eq!(Celsius.show(celsius(19.0625)), "19.06 °C");
    assert_eq!(Celsius.show(celsius(-0.001)), "0 °C");
    assert_eq!(Fahrenheit.show(celsius(20.0)), "68 °F");
}

#[test]
fn a_mean_needs_a_reading_and_cannot_overflow() {
    assert_eq!(Temperature::mean([]), None);
    assert_eq!(
        Temperature::mean([18.0, 21.0].map(celsius)),
        Some(celsius(19.5))
    );
    assert_eq!(
        Temperature::mean([celsius(10_000.0); 1000]),
        Some(celsius(10_000.0))
    );
}
