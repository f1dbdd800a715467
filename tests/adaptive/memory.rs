//! What is learned, across power cuts, resets, damage and reloads.

use serde_json::{Value, json};

use crate::home::*;

fn taught() -> Home {
    let mut home = Home::heated(RADIATOR);
    home.until(12.0);
    home
}

#[test]
fn learning_is_saved_about_hourly_and_survives_a_power_cut() {
    let mut home = taught();
    let saves: Vec<_> = home.saves.iter().filter(|&&at| at > 0.0).collect();
    // Saves that are made for other reasons carry it too.
    assert!(
        (11..=24).contains(&saves.len()) && saves.windows(2).all(|it| it[1] - it[0] < 1.5),
        "{saves:?}"
    );
    let before = home.state()["learned"].clone();
    home.cut_power();
    home.boot();
    assert_eq!(home.state()["learned"], before);
    assert!(home.learned("hours") >= 11.0);
}

#[test]
fn a_reset_forgets_for_good_and_the_heating_goes_on() {
    let mut home = taught();
    let fresh = home.states[0].1["learned"].clone();
    assert_ne!(home.state()["learned"], fresh);
    home.set("learning", "reset");
    assert_eq!(home.state()["learned"], fresh);
    home.until(12.5);
    home.cut_power();
    home.boot();
    assert_eq!(home.state()["learned"], fresh);
    home.until(18.0);
    at_most("error", home.error(21.0, 12.0..18.0), 0.4);
}

#[test]
fn absurd_saved_figures_cost_neither_warmth_nor_settings() {
    let mut home = Home::heated(RADIATOR);
    home.set("target", 20.5);
    home.until(2.0);
    let saved: Value = serde_json::from_slice(home.disk.as_ref().unwrap()).unwrap();
    for (place, damage) in [
        ("/knowledge/values/7", json!(1e300)),
        ("/knowledge/values/7", json!(0.6)),
        ("/knowledge/values/0", json!(55)),
        ("/knowledge/values/0", json!(-55)),
        ("/knowledge/values/3", json!(null)),
        ("/knowledge/values", json!([1, 2])),
        ("/knowledge/covariances/0", json!(-1)),
        ("/knowledge/covariances", json!([])),
        ("/hours", json!(-3)),
        ("", json!("nonsense")),
    ] {
        println!("{place} = {damage}");
        let mut state = saved.clone();
        *state["learned"]["room"].pointer_mut(place).unwrap() = damage;
        let mut home = Home::heated(RADIATOR);
        home.disk = Some(state.to_string().into_bytes());
        home.boot();
        // What was read must also be fit to save and read again.
        home.set("mode", "off");
        home.set("mode", "heat");
        home.boot();
        home.until(4.0);
        assert_eq!(home.state()["target"], 20.5);
        assert_eq!(home.state()["alarms"], json!([]));
        at_most("error", home.error(20.5, 1.0..4.0), 1.0);
    }
}

#[test]
fn a_reload_may_change_control_and_what_was_learned_waits() {
    let mut home = taught();
    home.reload(&on_hysteresis(RADIATOR));
    assert_eq!(home.state()["learned"], Value::Null);
    home.until(16.0);
    assert!(!home.said("holding", 12.1..16.0) && home.starts("heater", 12.0..16.0) > 0);
    home.reload(RADIATOR);
    assert!(home.learned("hours") >= 11.0);
    home.until(22.0);
    at_most("error", home.error(21.0, 18.0..22.0), 0.2);
}

#[test]
fn a_reload_that_changes_the_load_starts_afresh_and_keeps_heating() {
    let mut home = taught();
    home.reload(&RADIATOR.replace("radiator", "electric"));
    assert_eq!(home.learned("hours"), 0.0);
    home.until(18.0);
    at_most("error", home.error(21.0, 12.0..18.0), 0.4);
}
