//! Schedules and presets.

use hearth_config::{Aim, Step, StepSetting};
use jiff::civil::{Weekday, time};

use crate::{
    celsius, hall, house,
    mistakes::{refused, room_refuses},
    parse, rig,
};

/// The steps start on line 15.
fn scheduled(steps: &str) -> String {
    hall(&format!(
        "presets = {{ eco = 17 }}\nschedule = 'day'\n[schedules]\nday = [{steps}]"
    ))
}

fn step(keys: &str) -> Step {
    house(&scheduled(&format!("{{ {keys} }}"))).schedules["day"].steps[0].clone()
}

#[test]
fn days_are_read_as_people_write_them() {
    for (written, numbers) in [
        ("'mon-fri'", "12345"),
        ("'Mon – Fri'", "12345"),
        ("'Monday to Friday'", "12345"),
        ("'weekdays'", "12345"),
        ("'sat,sun'", "67"),
        ("'SUN, SAT,'", "67"),
        ("'weekend'", "67"),
        ("'fri-mon'", "1567"),
        ("'sun-sat'", "1234567"),
        ("'daily'", "1234567"),
        ("'Monday'", "1"),
        ("'mondays'", "1"),
        ("'tues weds thurs'", "234"),
        ("'mo-we,tu,sa'", "1236"),
        ("['mon', 'wed-thu']", "134"),
    ] {
        let days = step(&format!("days = {written}, at = '6:30', target = 21")).days;
        let found: String = days
            .iter()
            .map(|day| day.to_monday_one_offset().to_string())
            .collect();
        assert_eq!(found, numbers, "{written}");
    }
    assert_eq!(step("at = '6:30', target = 21").days.len(), 7);
}

#[test]
fn what_is_not_clearly_a_day_is_refused() {
    for (written, words) in [
        ("'mon-fry'", "did you mean `fri`?"),
        ("'wensday'", "did you mean `wednesday`?"),
        ("'t'", "not a day"),
        ("'week'", "not a day"),
        ("'mon-'", "`mon-` is not a day"),
        ("'mon-wed-fri'", "not a day"),
        ("'1-5'", "not a day"),
        ("','", "not a day"),
        ("[]", "cannot be empty"),
        ("[1]", "text in quotes"),
    ] {
        let text = scheduled(&format!("{{ days = {written}, at = '6:30', target = 21 }}"));
        refused(&text, "15: schedules.day.days", words);
    }
}

#[test]
fn times_are_read_as_people_write_them() {
    for (written, hour, minute) in [
        ("'6:30'", 6, 30),
        ("' 06:30 '", 6, 30),
        ("'06:30:00'", 6, 30),
        ("06:30:00", 6, 30),
        ("22:05", 22, 5),
        ("'0:00'", 0, 0),
        ("'6:30 PM'", 18, 30),
        ("'12am'", 0, 0),
        ("'12:15 pm'", 12, 15),
    ] {
        assert_eq!(
            step(&format!("at = {written}, target = 21")).at,
            time(hour, minute, 0, 0),
            "{written}"
        );
    }
}

#[test]
fn what_is_not_clearly_a_time_is_refused() {
    for written in [
        "'24:01'",
        "'24:00:01'",
        "'24:00 pm'",
        "'6:60'",
        "'6:3'",
        "'6'",
        "'630'",
        "'6.30'",
        "6.30",
        "'13pm'",
        "''",
        "2027-01-11T06:30:00",
    ] {
        refused(
            &scheduled(&format!("{{ at = {written}, target = 21 }}")),
            "15: schedules.day.at",
            "a time",
        );
    }
}

#[test]
fn a_step_at_24_00_is_at_the_start_of_the_next_day() {
    for at in ["24:00", "24:00:00"] {
        let step = step(&format!("days = 'fri,sun', at = '{at}', target = 17"));
        assert_eq!(step.days, [Weekday::Monday, Weekday::Saturday]);
        assert_eq!(step.at, time(0, 0, 0, 0));
    }
    let unquoted = parse(&scheduled("{ at = 24:00, target = 17 }")).unwrap_err();
    assert!(unquoted.contains(r#"put "24:00" in quotes"#), "{unquoted}");
}

#[test]
fn a_step_at_24_00_clashes_with_the_next_days_00_00_and_not_with_its_own() {
    let steps = |day| {
        scheduled(&format!(
            "{{ days = '{day}', at = '0:00', target = 21 }},\n{{ days = 'sun', at = '24:00', target = 19 }}"
        ))
    };
    refused(
        &steps("mon"),
        "16: schedules.day.at",
        "Monday already has a step at 00:00, which is also 24:00 on Sunday",
    );
    assert_eq!(house(&steps("sun")).schedules["day"].steps.len(), 2);
}

#[test]
fn steps_are_put_in_order_of_time() {
    let text = scheduled("{ at = '22:00', preset = 'eco' }, { at = '6:00', target = [21, 25] }");
    let steps = house(&text).schedules["day"].steps.clone();
    let both = Aim::Both {
        heat: celsius(21.0),
        cool: celsius(25.0),
    };
    assert_eq!(
        Vec::from_iter(steps.into_iter().map(|step| step.sets)),
        [
            StepSetting::Target(both),
            StepSetting::Preset("eco".parse().unwrap())
        ]
    );
}

#[test]
fn two_steps_cannot_share_a_day_and_a_time() {
    let steps = |days| {
        scheduled(&format!(
            "{{ days = 'mon-fri', at = '6:30', target = 21 }},\n{{ days = '{days}', at = '06:30', target = 19 }}"
        ))
    };
    refused(
        &steps("fri-sun"),
        "16: schedules.day.at",
        "Friday already has a step at 06:30",
    );
    assert_eq!(house(&steps("sat-sun")).schedules["day"].steps.len(), 2);
}

#[test]
fn steps_that_a_room_cannot_follow_are_refused() {
    for (keys, key, words) in [
        (
            "preset = 'ecco'",
            "preset",
            "for rooms.hall, there is no preset `ecco`; did you mean `eco`?",
        ),
        ("preset = 'night'", "preset", "add it to `presets`"),
        (
            "target = 68",
            "target",
            "for rooms.hall, 68 °C is above `max_target`",
        ),
        ("target = [4, 25]", "target", "below `min_target`"),
        ("target = [25, 20]", "target", "above the second"),
        ("target = 20, preset = 'eco'", "preset", "not both"),
        ("days = 'mon'", "target", "needs a `target` or a `preset`"),
        ("target = 20, day = 'mon'", "day", "`days`"),
    ] {
        let text = scheduled(&format!("\n{{ at = '6:30', {keys} }}"));
        refused(&text, &format!("16: schedules.day.{key}"), words);
    }
}

#[test]
fn every_room_on_a_schedule_needs_its_presets() {
    let den =
        "\n[relays.den]\ntype = 'gpio'\npin = 5\n[rooms.den]\nsensor = 'hall'\nheat = 'den'\n";
    let text = scheduled("{ at = '22:00', preset = 'eco' }") + den;
    assert_eq!(house(&text).rooms["den"].schedule, None);
    refused(
        &(text + "schedule = 'day'"),
        "15: schedules.day.preset",
        "for rooms.den",
    );
}

#[test]
fn a_schedule_is_a_list_of_steps() {
    refused(&scheduled(""), "15: schedules.day", "cannot be empty");
    refused(
        &scheduled(&"1,".repeat(1001)),
        "15: schedules.day",
        "at most 1000",
    );
    refused(
        "[schedules.day]\nat = '6:30'",
        "1: schedules.day",
        "a list of steps",
    );
    refused("schedules.'a b' = []", "1: schedules.a b", "an id");
    let headed = house("[[schedules.day]]\nat = '6:30'\ntarget = 21");
    assert_eq!(headed.schedules["day"].steps[0].at, time(6, 30, 0, 0));
}

#[test]
fn presets_that_cannot_be_chosen_or_reached_are_refused() {
    for (presets, key, words) in [
        ("{ None = 17 }", ".None", "clears the preset"),
        ("{ eco = 17, Eco = 16 }", ".Eco", "from `eco`"),
        ("{ 'my eco' = 17 }", ".my eco", "an id"),
        ("{ eco = 62 }", ".eco", "units = \"F\""),
        ("{ eco = [12] }", ".eco", "[12, 30]"),
        ("{ eco = '17' }", ".eco", "a temperature"),
        ("['eco']", "", "a table such as"),
    ] {
        room_refuses(
            &format!("presets = {presets}"),
            &format!("presets{key}"),
            words,
        );
    }
    room_refuses(
        "presets.sauna = 70\nmax_target = 90",
        "presets.sauna",
        "can never read",
    );
    let crowd: String = (0..101).map(|n| format!("presets.p{n} = 20\n")).collect();
    room_refuses(&crowd, "presets", "at most 100");
}

#[test]
fn only_the_targets_that_a_room_uses_must_be_in_its_bounds() {
    let room = |equipment| {
        rig(
            "",
            &format!("presets.away = [12, 30]\nmax_target = 26\n{equipment}"),
        )
    };
    assert_eq!(house(&room("heat = 'a'")).rooms["hall"].presets.len(), 1);
    refused(
        &room("cool = 'a'"),
        "12: rooms.hall.presets.away",
        "30 °C is above",
    );
}
