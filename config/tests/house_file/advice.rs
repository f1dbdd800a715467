//! What `check` says about a valid file.

use crate::{FLAT, HALL, hall, house, rig};

#[test]
fn a_careful_file_gets_no_advice() {
    assert_eq!(house(&hall("fallback_duty = '10%'")).advice(), [""; 0]);
}

#[test]
fn the_example_is_warned_of_pipes_and_of_its_network_sensor() {
    let advice = house(FLAT).advice();
    let [pipes, restart] = &advice[..] else {
        panic!("{advice:?}");
    };
    assert!(pipes.starts_with("room `study`: ") && pipes.contains("pipes"));
    // The study has a wired sensor to fall back on.
    assert!(restart.starts_with("room `bath`: ") && restart.contains("retain"));
}

#[test]
fn many_rooms_share_one_line() {
    let room = |n| {
        format!(
            "[relays.r{n}]\ntype = 'gpio'\npin = {n}\n[rooms.r{n}]\nsensor = 'hall'\nheat = 'r{n}'\n"
        )
    };
    let advice = house(&hall(&(4..12).map(room).collect::<String>())).advice();
    assert!(
        matches!(&advice[..], [line] if line.contains("`r7` and 4 more: ")),
        "{advice:?}"
    );
}

#[test]
fn what_is_valid_but_likely_unmeant_is_pointed_out() {
    for (text, words) in [
        (String::new(), "no rooms"),
        (
            FLAT.replace("target_low", "target"),
            "does not use `target`",
        ),
        (hall("frost = false"), "`frost` is false"),
        (hall("target = 5"), "below `frost`"),
        (
            hall("target = 38\nmax_target = 40"),
            "before the target is reached",
        ),
        (
            hall("limits = [{ sensor = 'hall', min = 18 }]"),
            "a limit does nothing",
        ),
        (
            hall("[sensors.spare]\ntype = 'lm75'\naddress = 0x4f"),
            "sensor `spare`: not used",
        ),
        (
            hall("[relays.spare]\ntype = 'gpio'\npin = 4"),
            "relay `spare`: not used",
        ),
        (HALL.replace("0x48", "0x4f"), "`address`"),
        (
            HALL.replace("17", "17\nload = 'compressor'\nmin_off = '1m'"),
            "compressor",
        ),
        (hall("[mqtt]\ntls = true"), "8883"),
    ] {
        let advice = house(&text).advice();
        assert!(
            advice.iter().any(|line| line.contains(words)),
            "{words} in {advice:?}"
        );
    }
}

#[test]
fn what_no_room_uses_is_pointed_out() {
    let text = rig("", "heat = 'a'")
        + "[plants.idle]\nheat = 'b'\n[schedules]\nold = [{ at = '6:00', target = 20 }]";
    let advice = house(&text).advice().join("\n");
    for words in [
        "plant `idle`: no room",
        "schedule `old`: not used",
        "contact `door`: not used",
        "relays `c`, `d`, `e`: not used",
    ] {
        assert!(advice.contains(words), "{words} in {advice}");
    }
}

#[test]
fn a_pcf8574_relay_is_expected_to_be_inverted() {
    let warns = |kind| {
        let text = HALL.replace("type = \"gpio\"\npin = 17", &format!("pin = 0\n{kind}"));
        house(&text).advice().concat().contains("`invert`")
    };
    assert!(warns("type = 'pcf8574'"));
    assert!(!warns("type = 'pcf8574'\ninvert = true"));
    assert!(!warns("type = 'mcp23017'"));
}

#[test]
fn doubtful_stages_are_pointed_out_in_a_room_and_in_a_plant() {
    for (keys, words) in [
        ("heat = { relay = 'a', outdoor_min = -15 }", "coldest"),
        ("heat = { relay = 'a', outdoor_max = 2 }", "chilly"),
        ("cool = { relay = 'a', after = '5m' }", "first stage"),
        ("heat = ['a', { relay = 'b', alone = true }]", "never run"),
        ("heat = ['a', { relay = 'b', backup = true }]", "every run"),
        ("heat = 'a'\nreversing_valve = 'b'", "no relay is in both"),
    ] {
        let on_plant = rig("", &format!("plant = 'p'\n[plants.p]\n{keys}"));
        for (text, subject) in [(rig("", keys), "room `hall`"), (on_plant, "plant `p`")] {
            let mut advice = house(&text).advice();
            advice.retain(|line| line.contains(words));
            assert!(
                matches!(&advice[..], [line] if line.starts_with(subject)),
                "{advice:?}"
            );
        }
    }
}

#[test]
fn a_furnace_that_can_fire_with_a_heat_pump_is_pointed_out() {
    let warns = |stages| {
        let keys = format!("heat = [{stages}]\ncool = 'a'\nreversing_valve = 'c'");
        let text = rig("", &keys).replace("pin = 6", "pin = 6, load = 'furnace'");
        house(&text).advice().concat().contains("`alone = true`")
    };
    assert!(warns("'a', { relay = 'b', after = '30m' }"));
    assert!(!warns("'a', { relay = 'b', after = '30m', alone = true }"));
    assert!(!warns(
        "{ relay = 'a', outdoor_min = 2 }, { relay = 'b', outdoor_max = 2 }"
    ));
}

fn is_advised(text: &str, start: &str) -> bool {
    let advice = house(text).advice();
    advice.iter().any(|line| line.starts_with(start))
}

#[test]
fn a_short_probe_id_and_a_pin_on_the_probes_bus_are_pointed_out() {
    let probe = |id| format!("sensors.a = {{ type = 'ds18b20', id = '{id}' }}\n");
    let whole = probe("28-0316a2795cff");
    assert!(is_advised(&probe("28-0001"), "sensor `a`: a real probe"));
    assert!(!is_advised(&whole, "sensor `a`: a real probe"));
    for noun in ["relay", "contact"] {
        let on = |pin| format!("{noun}s.b = {{ type = 'gpio', pin = {pin} }}");
        let warns = |text: String| is_advised(&text, &format!("{noun} `b`: GPIO 4"));
        assert!(warns(whole.clone() + &on(4)));
        assert!(!warns(whole.clone() + &on(5)) && !warns(on(4)));
    }
}

#[test]
fn a_network_burner_valve_fan_or_pump_with_no_lease_is_pointed_out() {
    let warns = |job: &str, keys: &str| {
        let text = rig("", job).replace("'gpio', pin = 6", &format!("{keys}, device = 'd'"));
        is_advised(&text, "relay `b`: with no `lease`")
    };
    for job in [
        "heat = 'a'\nfan = 'b'",
        "heat = 'a'\npump = 'b'",
        "plant = 'p'\nvalve = 'b'\n[plants.p]\nheat = 'a'",
    ] {
        assert!(warns(job, "'zigbee2mqtt'"), "{job}");
        assert!(!warns(job, "'shelly'"), "{job}");
    }
    assert!(warns(
        "heat = 'b'",
        "'shelly', lease = false, load = 'boiler'"
    ));
    assert!(!warns("heat = 'b'", "'zigbee2mqtt', load = 'electric'"));
}

#[test]
fn a_queue_for_power_that_takes_over_an_hour_is_pointed_out() {
    let warns = |rooms, limit| {
        let room = |n| {
            format!(
                "relays.r{n} = {{ type = 'mqtt', topic = 'r{n}', power = 2000, min_on = '10m' }}
                 rooms.r{n} = {{ sensor = 's', heat = 'r{n}' }}\n"
            )
        };
        let rooms: String = (0..rooms).map(room).collect();
        let text = format!("power_limit = {limit}\nsensors.s.type = 'lm75'\n{rooms}");
        house(&text).advice().concat().contains("pass an hour")
    };
    assert!(!warns(7, 3000) && warns(8, 3000));
    assert!(!warns(14, 4000) && warns(15, 4000));
}

#[test]
fn a_step_or_a_preset_over_the_rooms_limit_is_pointed_out() {
    let warns = |keys: &str| {
        let text = hall(&format!("max_target = 45\n{keys}"));
        is_advised(&text, "room `hall`: a preset or a step")
    };
    let step = |aim| format!("schedule = 'day'\n[[schedules.day]]\nat = '6:00'\ntarget = {aim}");
    assert!(warns(&step("38")) && warns(&step("[36, 40]")) && warns("presets.hot = 38"));
    assert!(!warns(&step("35")) && !warns(&step("[20, 40]")));
    let limited = |max| format!("presets.hot = 38\nlimits = [{{ sensor = 'hall', max = {max} }}]");
    assert!(warns(&limited(30)) && !warns(&limited(42)));
}

#[test]
fn power_that_looks_like_kilowatts_is_pointed_out() {
    let warned = |limit: u32, heater: f64| {
        let text = rig(&format!("power_limit = {limit}"), "heat = 'a'\npump = 'b'")
            .replace("pin = 5", &format!("pin = 5, power = {heater}"))
            .replace("pin = 6", "pin = 6, power = 3");
        assert!(!is_advised(&text, "relay `b`"), "a pump may be that small");
        ["`power_limit` is only", "relay `a`: `power`"].map(|it| is_advised(&text, it))
    };
    assert_eq!(warned(6, 1.5), [true, true]);
    assert_eq!(warned(6000, 24.0), [false, true]);
    assert_eq!(warned(6000, 1500.0), [false, false]);
    assert_eq!(warned(6000, 0.0), [false, false]);
}
