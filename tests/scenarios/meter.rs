//! The whole house's mean under the meter's limit.

use crate::harness::metered::{Metered, ROOMS, Reports, heaters};

fn flat(watts: &[u32], more: &str) -> Metered {
    Metered::start(&[&heaters(watts), more])
}

#[test]
fn heaters_use_the_room_that_the_other_loads_leave() {
    for (reports, least) in [
        (Reports::Now(10), 4850),
        (Reports::Late(10, 20), 4800),
        (Reports::Mean(60), 4700),
        (Reports::Now(300), 4500),
        (Reports::Late(300, 300), 4300),
        (Reports::Mean(300), 4400),
    ] {
        let mut house = flat(&[1500, 2000, 1000, 1500], "");
        house.reports = reports;
        house.draw(500, 60).draw(3500, 180).draw(900, 240);
        house.has_means(0, 60, least);
        assert_eq!(house.problem("meter"), None);
    }
}

#[test]
fn with_room_enough_nothing_is_held_back() {
    let mut house = flat(&[2000, 2000], "");
    house.draw(500, 20).draw(2800, 23).draw(500, 180);
    assert_eq!(house.switchings("a"), [2.0]);
    assert_eq!(house.switchings("b"), [2.0]);
}

#[test]
fn quarters_of_an_hour_are_each_kept() {
    let mut house = flat(&[1500, 2000, 1000], "meter.window = '15m'");
    house.draw(1500, 20).draw(3800, 65).draw(1000, 120);
    house.has_means(0, 15, 4600);
}

#[test]
fn windows_follow_the_local_clock() {
    // Noon UTC is 17:30 there. The car is gone before the hour ends in UTC, but not in India.
    let mut house = flat(&[2000; 4], "timezone = 'Asia/Kolkata'");
    house.draw(500, 30).draw(7000, 60).draw(500, 150);
    house.has_means(30, 60, 4800);
    assert_eq!(house.house()["meter"]["until"], "2027-01-11T21:00:00+05:30");
}

#[test]
fn equals_take_turns_however_little_there_is_to_share() {
    for (others, more) in [
        (2500, ""),
        (4600, ""),
        (
            4600,
            "relays = { a.min_off = '0s', b.min_off = '0s', c.min_off = '0s' }",
        ),
    ] {
        let mut house = flat(&[1500; 3], more);
        house.draw(others, 720).has_means(0, 60, 4800);
        let fair = f64::from(5000 - others) * 720.0 / 4500.0;
        let minutes = ["a", "b", "c"].map(|id| house.minutes_on(id, 0, 720));
        assert!(
            minutes.iter().all(|it| *it > fair * 0.6),
            "{minutes:?} of {fair}"
        );
    }
}

#[test]
fn a_higher_priority_has_the_energy_even_if_only_a_lower_fits_the_spare_watts() {
    let mut house = flat(&[1000, 3000], "rooms.b.priority = 1");
    house.draw(3500, 180).has_means(0, 60, 4800);
    assert!(house.minutes_on("b", 0, 180) > 80.0);
    assert!(house.minutes_on("a", 0, 180) < 5.0);
}

#[test]
fn a_load_that_can_never_fit_keeps_nothing_from_the_rest() {
    let mut house = flat(
        &[1000, 9000],
        "rooms.b.priority = 1\nrelays.b.min_on = '30m'",
    );
    house.draw(4200, 180).has_means(0, 60, 4800);
    assert_eq!(house.switchings("b"), [0.0; 0]);
}

#[test]
fn a_compressor_runs_on_through_a_kettle() {
    for reports in [Reports::Now(10), Reports::Now(60), Reports::Mean(60)] {
        for minute in [61, 75, 100, 116] {
            let mut house = flat(&[3000], "relays.a.load = 'compressor'");
            house.reports = reports;
            house
                .draw(1700, minute)
                .draw(4500, minute + 3)
                .draw(1700, 180);
            house.has_means(0, 60, 0);
            assert_eq!(house.switchings("a"), [5.0], "{reports:?} at {minute}");
        }
    }
}

#[test]
fn a_heater_pays_for_the_kettle_before_a_compressor_does() {
    for compressor in ["a", "b"] {
        let mut house = flat(
            &[2000; 2],
            &format!("relays.{compressor}.load = 'compressor'"),
        );
        house.draw(850, 110).draw(3850, 113).draw(850, 120);
        house.has_means(0, 60, 4500);
        assert_eq!(house.switchings(compressor), [5.0]);
    }
}

#[test]
fn a_compressor_still_takes_turns_and_yields_to_a_car() {
    let mut house = flat(&[2000; 2], "relays.a.load = 'compressor'");
    house.draw(2800, 240).has_means(0, 60, 4700);
    assert!(
        ["a", "b"]
            .iter()
            .all(|it| house.minutes_on(it, 0, 240) > 80.0)
    );
    house.draw(7500, 300);
    assert_eq!(house.own_peak(245.0), 0.0);
}

#[test]
fn a_minimum_run_is_kept_and_planned_for() {
    let floors = "relays = { a.load = 'underfloor', b.load = 'underfloor', c.load = 'underfloor' }";
    let mut house = flat(&[2000; 3], floors);
    house.draw(500, 60).draw(4400, 240).draw(2000, 360);
    house.has_means(0, 60, 4600);
    for id in &ROOMS[..3] {
        let mut spans = house.switchings(id).windows(2);
        assert!(spans.all(|it| it[1] - it[0] > 9.99), "{id} short-cycles");
    }
}

#[test]
fn frost_goes_ahead_regardless() {
    let mut house = flat(&[2000; 2], "rooms.b.priority = 9");
    house.degrees.insert("a", 3.0);
    house.draw(7000, 120);
    assert_eq!(house.switchings("a"), [2.0]);
    assert_eq!(house.switchings("b"), [0.0; 0]);
}

#[test]
fn a_load_that_is_not_electric_is_neither_held_nor_counted() {
    for gas in ["power = 24000, fuel_price = 0.08", "power = 0"] {
        let boiler = format!(
            "relays.a = {{ type = 'gpio', pin = 5, load = 'boiler', {gas} }}
             relays.pump = {{ type = 'gpio', pin = 20, power = 60 }}
             rooms.a.pump = 'pump'"
        );
        let mut house = flat(&[0, 3000], &boiler);
        house.true_watts.insert("a", 0.0);
        house.draw(3000, 120).has_means(0, 60, 4800);
        house.draw(7000, 180).reports = Reports::Never;
        house.draw(7000, 240);
        assert_eq!(house.switchings("a"), [5.0]);
        assert!(house.minutes_on("b", 180, 240) > 50.0);
    }
}

#[test]
fn the_meter_corrects_a_wrong_power() {
    for watts in [1000.0, 2000.0] {
        let mut house = flat(&[1500; 4], "");
        house.true_watts.extend(ROOMS.map(|it| (it, watts)));
        house.draw(2200, 240).has_means(0, 60, 4600);
    }
}

#[test]
fn export_makes_room_but_earns_no_credit() {
    let mut house = flat(&[3000; 3], "meter.scale = 1000");
    house.draw(-12_000, 90);
    assert_eq!(house.own_mean(2, 90), 9000.0);
    assert_eq!(house.house()["meter"]["power"], -3000);
    assert_eq!(house.house()["meter"]["mean"], 0);
    house.draw(3000, 120);
    let imported = house.mean(90, 120) / 2.0;
    assert!((4700.0..=5000.0).contains(&imported), "{imported}");
}

#[test]
fn the_power_limit_holds_beside_it() {
    let mut house = flat(&[1500; 4], "power_limit = 3000");
    house.draw(500, 60);
    assert!(house.own_mean(2, 60) > 2950.0);
    let reasons = String::from_iter((0..4).map(|it| house.reason(it)));
    assert!(reasons.contains("power limit") && !reasons.contains("meter"));
    house.draw(3000, 300).has_means(60, 60, 4800);
    assert_eq!(house.own_peak(0.0), 3000.0);
    assert!(
        ROOMS[..4]
            .iter()
            .all(|it| house.minutes_on(it, 60, 300) > 40.0)
    );
}

#[test]
fn a_restart_does_not_forget_the_car_that_has_left() {
    for is_clean in [true, false] {
        let mut house = flat(&[2000; 3], "");
        house.draw(500, 60).draw(11_000, 80).draw(500, 90);
        if is_clean {
            house.stop();
        }
        house.restart().draw(500, 180);
        house.has_means(60, 60, if is_clean { 4800 } else { 4100 });
    }
}

#[test]
fn a_crash_at_any_minute_keeps_the_limit() {
    for minute in (63..120).step_by(7) {
        let mut house = flat(&[3000], "");
        house.draw(3500, minute).restart().draw(3500, 120);
        house.has_means(0, 60, 3500);
    }
}

#[test]
fn the_meter_adds_few_saves() {
    let mut house = flat(&[1500], "");
    house.draw(7000, 10);
    let before = house.saves;
    house.draw(7000, 600);
    assert!(house.saves - before <= 20, "{}", house.saves - before);
}

#[test]
fn a_step_of_the_clock_loses_no_energy_and_invents_none() {
    for error in [-1_000_000, -25, 1, 40] {
        let mut house = flat(&[2000; 3], "");
        house.set_clock(error);
        house.draw(500, 60).draw(9000, 80).set_clock(0);
        house.draw(500, 180).has_means(60, 60, 4800);
    }
}

#[test]
fn a_reload_keeps_the_window_and_may_remove_the_meter() {
    let file = heaters(&[2000; 3]);
    let mut house = Metered::start(&[&file]);
    house.draw(8000, 20).reload(&[&file, "meter.limit = 4500"]);
    house.draw(500, 60).has_means(0, 60, 4350);
    house.reload(&[&file.replace("meter =", "# meter =")]);
    house.draw(8000, 120);
    assert_eq!(house.own_mean(65, 120), 6000.0);
    assert!(house.house()["meter"].is_null());
}

#[test]
fn with_the_meter_lost_hearths_own_loads_keep_to_the_limit() {
    let mut house = flat(&[2000; 4], "");
    house.draw(4900, 60).reports = Reports::Never;
    house.draw(4900, 64.5);
    assert_eq!((house.problem("meter"), house.own_peak(60.0)), (None, 0.0));
    house.draw(4900, 300);
    let problem = house.problem("meter").unwrap();
    assert!(problem.starts_with("\"meter\"") && problem.contains("5000 W"));
    assert_eq!(house.own_peak(60.0), 4000.0);
    assert!(house.own_mean(65, 300) > 3950.0);
    assert!(
        ROOMS[..4]
            .iter()
            .all(|it| house.minutes_on(it, 60, 300) > 80.0)
    );
    assert!(house.house()["meter"]["mean"].is_null());
    house.reports = Reports::Now(10);
    house.draw(2000, 420).has_means(300, 60, 4800);
    assert_eq!(house.problem("meter"), None);
}

#[test]
fn a_meter_that_never_reports_is_lost_too() {
    let mut house = flat(&[2600; 2], "");
    house.reports = Reports::Never;
    house.draw(0, 120);
    assert!(house.problem("meter").is_some());
    assert_eq!(
        (house.own_peak(0.0), house.own_mean(2, 120)),
        (2600.0, 2600.0)
    );
}

#[test]
fn with_the_meter_lost_a_load_over_the_limit_runs_for_part_of_each_window() {
    let mut house = flat(&[7000, 1000], "");
    house.reports = Reports::Never;
    house.draw(0, 360).has_means(0, 60, 1000);
    assert!(
        ["a", "b"]
            .iter()
            .all(|it| house.minutes_on(it, 0, 360) > 60.0)
    );
}

#[test]
fn a_waiting_room_and_a_cold_one_name_the_meter() {
    let mut house = flat(&[2000; 2], "rooms.b.priority = 1");
    house.draw(2800, 10);
    let reason = house.reason(0);
    assert!(reason.contains("under the meter's limit"), "{reason}");
    house.draw(2800, 480);
    // Through its own turn too.
    for minute in 481..=540 {
        let cold = house.draw(2800, minute).problem("cold").unwrap();
        assert!(cold.contains("meter's limit"), "{cold}");
    }
}
