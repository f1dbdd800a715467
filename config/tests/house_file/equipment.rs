//! Stages, accessories and plants.

use std::{sync::Arc, time::Duration};

use hearth_config::{Delta, Direction, Load, Mode, Stage};

use crate::{celsius, house, mistakes::refused, rig};

#[track_caller]
fn refuses(room: &str, place: &str, words: &str) {
    refused(&rig("", room), place, words);
}

/// The plant's keys start on line 14.
fn on_plant(keys: &str) -> String {
    format!("plant = 'p'\n[plants.p]\n{keys}")
}

#[test]
fn a_stage_is_an_id_a_table_or_one_of_a_list() {
    let stages = |heat| {
        house(&rig("", heat)).rooms["hall"]
            .equipment
            .stages
            .heat
            .clone()
    };
    let plain = |id: &str| Stage::plain(id.parse().unwrap());
    for heat in [
        "heat = 'a'",
        "heat = ['a']",
        "heat = { relay = 'a' }",
        "[[rooms.hall.heat]]\nrelay = 'a'",
    ] {
        assert_eq!(stages(heat), [plain("a")]);
    }
    let second = Stage {
        after: Some(Duration::from_mins(30)),
        gap: Some(Delta::millikelvin(3000)),
        outdoor_min: Some(celsius(-20.0)),
        outdoor_max: Some(celsius(5.0)),
        alone: true,
        backup: true,
        ..plain("b")
    };
    let heat = "heat = ['a', { relay = 'b', after = '30m', gap = 3, outdoor_min = -20, \
                outdoor_max = 5, alone = true, backup = true }]";
    assert_eq!(stages(heat), [plain("a"), second]);
}

#[test]
fn each_job_has_its_usual_load() {
    use Load::*;
    let loads =
        |room: &str| Vec::from_iter(house(&rig("", room)).relays.values().map(|it| it.load));
    let keys = "heat = 'a'\ncool = 'b'\nfan = 'c'\npump = 'd'";
    assert_eq!(
        loads(keys)[..4],
        [Radiator, Compressor, Accessory, Accessory]
    );
    assert_eq!(
        loads(&format!("valve = 'e'\n{}", on_plant(keys))),
        [Boiler, Compressor, Accessory, Accessory, Radiator]
    );
    let heat_pump = "heat = ['a', 'b']\ncool = 'a'\nreversing_valve = 'c'";
    assert_eq!(loads(heat_pump)[..3], [Compressor, Radiator, Accessory]);
    assert_eq!(
        loads(&on_plant(heat_pump))[..3],
        [Compressor, Boiler, Accessory]
    );
}

#[test]
fn a_plant_has_its_defaults_and_lends_its_equipment_to_its_rooms() {
    let shared = house(&rig("", &on_plant("cool = 'a'")));
    let (plant, room) = (&shared.plants["p"], &shared.rooms["hall"]);
    assert!(Arc::ptr_eq(&plant.equipment, &room.equipment));
    assert_eq!((room.mode, room.frost), (Mode::Cool, None));
    let times = [
        plant.valve_time,
        plant.equipment.overrun,
        plant.equipment.changeover,
    ];
    assert_eq!(times, [3, 3, 5].map(Duration::from_mins));
    assert_eq!(
        (plant.idle_open, plant.exercise),
        (false, Some(Duration::from_hours(7 * 24)))
    );
    let own = house(&rig("", "heat = 'a'"));
    assert_eq!(own.rooms["hall"].equipment.overrun, Duration::from_mins(1));
}

#[test]
fn a_plant_is_read_as_written() {
    let keys = "heat = 'a'\ncool = 'a'\nreversing_valve = 'b'\nreversing_on = 'heat'\n\
                valve_time = '0s'\noverrun = '90s'\nidle = 'open'\nexercise = false";
    let plant = &house(&rig("", &on_plant(keys))).plants["p"];
    assert_eq!(
        (plant.valve_time, plant.idle_open, plant.exercise),
        (Duration::ZERO, true, None)
    );
    assert_eq!(plant.equipment.overrun, Duration::from_secs(90));
    assert_eq!(
        plant.equipment.reversing.as_ref().unwrap().on,
        Direction::Heat
    );
}

#[test]
fn crossed_lockouts_are_refused() {
    for max in [5, -5] {
        let heat = format!("heat = {{ relay = 'a', outdoor_min = 5, outdoor_max = {max} }}");
        refuses(&heat, "12: rooms.hall.heat.outdoor_min", "never run");
    }
}

#[test]
fn weather_between_two_stages_is_refused_in_either_order() {
    let (mild, cold) = (
        "{ relay = 'a', outdoor_min = 2 }",
        "{ relay = 'b', outdoor_max = -3 }",
    );
    let words = "no heating between -3 °C and 2 °C outdoors";
    refuses(
        &format!("heat = [\n{mild},\n{cold}]"),
        "13: rooms.hall.heat.outdoor_min",
        words,
    );
    refuses(
        &on_plant(&format!("heat = [\n{cold},\n{mild}]")),
        "16: plants.p.heat.outdoor_min",
        words,
    );
    refuses(
        &format!("cool = [{mild}, {cold}]"),
        "12: rooms.hall.cool.outdoor_min",
        "no cooling",
    );
}

#[test]
fn lockouts_may_meet_overlap_or_be_bridged_by_a_third_stage() {
    for others in [
        "{ relay = 'b', outdoor_max = 2 }",
        "{ relay = 'b', outdoor_max = 5 }",
        "{ relay = 'b', outdoor_max = -3 }, 'c'",
        "{ relay = 'b', outdoor_max = -3 }, { relay = 'c', outdoor_min = -3, outdoor_max = 2 }",
        "{ relay = 'b', outdoor_max = 9 }, { relay = 'c', outdoor_min = -9, outdoor_max = -5 }",
    ] {
        let heat = format!("heat = [{{ relay = 'a', outdoor_min = 2 }}, {others}]");
        assert!(house(&rig("", &heat)).rooms["hall"].allows(Mode::Heat));
    }
}

#[test]
fn a_lockout_needs_an_outdoor_sensor() {
    let text = rig("", "heat = { relay = 'a', outdoor_max = 15 }");
    refused(
        &text.replace("outdoor = 'yard'", ""),
        "12: rooms.hall.heat.outdoor_max",
        "`outdoor`",
    );
    refused(
        &text.replace("= 'yard'", "= 'yrad'"),
        "2: outdoor",
        "`yard`",
    );
}

#[test]
fn stages_that_cannot_work_are_refused() {
    let crowd = format!("heat = [{}]", "'a',".repeat(17));
    for (keys, key, words) in [
        ("heat = []", "heat", "cannot be empty"),
        ("heat = 17", "heat", "a relay's id"),
        ("heat = [['a']]", "heat", "a relay's id"),
        ("heat = ['a', { relay = 'a' }]", "heat.relay", "twice"),
        ("heat = { after = '5m' }", "heat.relay", "missing"),
        (
            "heat = { relay = 'a', afetr = '5m' }",
            "heat.afetr",
            "`after`",
        ),
        (
            "heat = { relay = 'a', gap = -1 }",
            "heat.gap",
            "from 0 to 30",
        ),
        (
            "cool = { relay = 'a', backup = true }",
            "cool.backup",
            "only a stage of `heat`",
        ),
        ("cool = 'a'\nheat = 'a'", "cool", "`reversing_valve`"),
        (
            "reversing_on = 'heat'\nheat = 'a'",
            "reversing_on",
            "no `reversing_valve`",
        ),
        (&crowd, "heat", "at most 16"),
    ] {
        refuses(keys, &format!("12: rooms.hall.{key}"), words);
    }
}

#[test]
fn a_relay_has_one_job_among_all_rooms_and_plants() {
    refuses(
        "heat = 'a'\nfan = 'a'",
        "13: rooms.hall.fan",
        "used by rooms.hall.heat; choose",
    );
    refuses(
        &format!("valve = 'a'\n{}", on_plant("heat = 'a'")),
        "12: rooms.hall.valve",
        "used by plants.p.heat",
    );
    let second = "heat = 'a'\n[rooms.den]\nsensor = 'hall'\nheat = [\n'b',\n'a']";
    refuses(second, "17: rooms.den.heat", "[plants.ID]");
}

#[test]
fn a_room_has_a_plant_or_equipment_of_its_own() {
    let plant = on_plant("heat = 'a'");
    for (line, key) in [
        ("heat = 'b'", "heat"),
        ("fan = 'b'", "fan"),
        ("overrun = '1m'", "overrun"),
    ] {
        refuses(
            &format!("{line}\n{plant}"),
            &format!("12: rooms.hall.{key}"),
            "of its own",
        );
    }
    refuses("valve = 'a'", "12: rooms.hall.valve", "needs a `plant`");
    refuses(
        "valve = 'a'\nheat = 'b'",
        "12: rooms.hall.valve",
        "needs a `plant`",
    );
    refuses(
        "plant = 'gas'\nfrost = 5",
        "12: rooms.hall.plant",
        "no [plants.gas]",
    );
    refuses(
        &format!("mode = 'cool'\n{plant}"),
        "12: rooms.hall.mode",
        "its plant's `cool`",
    );
}

#[test]
fn plant_settings_that_cannot_work_are_refused() {
    refuses(
        &on_plant("pump = 'a'"),
        "13: plants.p.heat",
        "nothing to switch",
    );
    for (line, key, words) in [
        ("idle = 'opne'", "idle", "`open`"),
        ("exercise = true", "exercise", "or false"),
        ("exercise = '0s'", "exercise", "\"10m\""),
        ("valve_time = 3", "valve_time", "a duration"),
    ] {
        refuses(
            &on_plant(&format!("{line}\nheat = 'a'")),
            &format!("14: plants.p.{key}"),
            words,
        );
    }
}

#[test]
fn windows_name_contacts_and_control_is_hysteresis() {
    let keys = "heat = 'a'\nwindows = ['door']\ncontrol = 'hysteresis'";
    let room = &house(&rig("", keys)).rooms["hall"];
    assert_eq!(
        (room.windows[0].as_str(), room.window_delay.as_secs()),
        ("door", 30)
    );
    refuses(
        "windows = 'dor'\nheat = 'a'",
        "12: rooms.hall.windows",
        "`door`",
    );
    refuses(
        "windows = ['door', 'door']\nheat = 'a'",
        "12: rooms.hall.windows",
        "twice",
    );
    refuses(
        "control = 'adaptiv'\nheat = 'a'",
        "12: rooms.hall.control",
        "adaptive",
    );
}
