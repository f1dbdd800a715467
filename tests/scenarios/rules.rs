//! What house rules perceive and do.

use std::fs;

use tempfile::TempDir;

use crate::harness::*;

const PEOPLE: &str = "agents.rule.topics.people = 'home/people'";

/// Starts a house with one agent for each `(id, program)`.
pub fn ruled_at(time: &str, programs: &[(&str, &str)], layers: &[&str]) -> House {
    let folder = TempDir::new().expect("a temporary folder");
    let table = |(id, program): &(&str, &str)| {
        let file = folder.path().join(format!("{id}.asl"));
        fs::write(&file, program).expect("the rule is written");
        format!("agents.{id}.file = {file:?}\n")
    };
    let agents: String = programs.iter().map(table).collect();
    House::start_at(time, &[&[ONE_ROOM, &agents], layers].concat())
}

pub fn ruled_by(programs: &[(&str, &str)], layers: &[&str]) -> House {
    ruled_at("2027-01-11T12:00:00Z", programs, layers)
}

/// One agent, `rule`. Its goal `!note(X)` publishes X on the topic `notes`.
pub fn ruled(program: &str, layers: &[&str]) -> House {
    ruled_by(&[("rule", &noting(program))], layers)
}

pub fn noting(program: &str) -> String {
    format!("{program}\n+!note(X) <- publish(\"notes\", X).")
}

pub fn notes(house: &House) -> Vec<&str> {
    house.payloads_since("notes", 0)
}

#[test]
fn a_rule_turns_the_heat_down_when_everyone_has_left() {
    let program = "
        +people(0) <- .wait(600000); !leave.
        +people(N) : N > 0 <- set_preset(room, none).
        +!leave : people(0) <- set_preset(room, away).
        +!leave.
    ";
    let mut house = ruled(program, &[PEOPLE, "rooms.room.presets.away = 12"]);
    house.feel("room", 18);
    house.until(5);
    house.send("home/people", "0");
    house.until(30);
    house.send("home/people", "2");
    house.switched("heater", [0, 15, 30]);
}

#[test]
fn a_refused_action_fails_the_goal() {
    let program = "
        +temperature(room, T) : T < 15 <- !warm.
        +!warm <- set_target(room, 90); !note(obeyed).
        -!warm <- !note(refused); .send(room, achieve, target(23)).
    ";
    let mut house = ruled(program, &[]);
    house.feel("room", 14);
    assert_eq!(notes(&house), ["refused"]);
    assert!(house.errors()[0].contains("90"), "{:?}", house.errors());
    house.shows(json!({ "target": 23 }));
}

#[test]
fn a_failure_plan_learns_why_a_command_was_refused() {
    let program = "
        !try(set_mode). !try(set_target).
        +!try(set_mode) <- set_mode(room, haet).
        +!try(set_target) <- set_target(rom, 20).
        -!try(_)[error_msg(Why)] <- !note(Why).
    ";
    let house = ruled(program, &[]);
    let notes = notes(&house).join("\n");
    assert!(notes.contains("did you mean heat?"), "{notes}");
    assert!(notes.contains("did you mean room?"), "{notes}");
}

#[test]
fn a_rule_perceives_all_that_a_room_shows() {
    let program = "
        +look(_) <-
            for (.member(B, [temperature(_, _), humidity(_, _), target(_, _), mode(_, _),
                    action(_, _), preset(_, _), window(_, _), alarm(_, _), outdoor(_)]) & B) {
                !note(B)
            }.
    ";
    let layer = "
        agents.rule.topics.look = 'look'
        sensors.room = { type = 'zigbee2mqtt', device = 'room' }
        contacts.window = { type = 'mqtt', topic = 'w' }
        rooms.room = { windows = ['window'], window_delay = '0s' }
    ";
    let mut house = ruled(program, &[OUTDOORS, layer]);
    let reading = json!({ "temperature": 5.5, "humidity": 61 });
    house.send("zigbee2mqtt/room", reading);
    house.feel("out", -3);
    house.send("w", "ON");
    house.send("look", 1);
    let all = "temperature(room,5.5) humidity(room,61) target(room,20) mode(room,heat) \
        action(room,heating) preset(room,none) window(room,open) alarm(room,frost) outdoor(-3)";
    assert_eq!(notes(&house).join(" "), all);
}

#[test]
fn only_a_change_is_an_event_and_a_lost_reading_is_believed_no_more() {
    let program = "
        +temperature(_, T) <- !note(is(T)).
        -temperature(_, T) <- !note(was(T)).
    ";
    let mut house = ruled(program, &[]);
    house.feel_at("room", &[(0, 18.0), (5, 19.0)]);
    house.silence("room");
    house.until(40);
    assert_eq!(notes(&house), ["is(18)", "was(18)", "is(19)", "was(19)"]);
}

#[test]
fn a_range_is_perceived_as_its_two_bounds() {
    let program = "+target_low(R, L) : target_high(R, H) & not target(R, _) <- !note([L, H]).";
    assert_eq!(notes(&ruled(program, &[COOLING, HEAT_COOL])), ["[20,25]"]);
}

#[test]
fn a_rule_thinks_in_the_units_of_the_house() {
    let layer = "units = 'F'\nsensors.room.unit = 'C'\nrooms.room.target = 68";
    let mut house = ruled("+temperature(R, T) <- set_target(R, T + 6).", &[layer]);
    house.feel("room", 20);
    house.shows(json!({ "temperature": 68, "target": 74 }));
}

#[test]
fn an_id_that_is_no_plain_name_is_written_in_quotes() {
    let program = r#"
        +temperature('Living-Room', _) <- set_target("Living-Room", 22); .send('12', achieve, target(17)).
        +target(R, 17) <- set_mode(R, off); set_target(12, 16).
    "#;
    let twelve = "
        relays.12 = { type = 'gpio', pin = 12 }
        rooms.12 = { sensor = 'room', heat = '12' }
    ";
    let living = STUDY.replace("rooms.study", "rooms.Living-Room");
    let mut house = ruled(program, &[&living, twelve]);
    house.feel("study", 18);
    house.room_shows("Living-Room", json!({ "target": 22 }));
    house.room_shows("12", json!({ "mode": "off", "target": 16 }));
}

#[test]
fn what_a_rule_set_survives_a_power_cut() {
    let mut house = ruled("+people(N) <- set_target(room, N).", &[PEOPLE]);
    house.send("home/people", 23);
    house.cut_power();
    house.edit_file(&[ONE_ROOM]);
    house.boot_after(1);
    house.shows(json!({ "target": 23 }));
}

#[test]
fn a_payload_is_a_number_or_a_string_and_never_code() {
    let mut house = ruled("+people(X) <- !note(got(X)).", &[PEOPLE]);
    house.send_retained("home/people", "\u{feff} 2.50\r\n");
    let large = "7".repeat(20_000);
    for payload in ["2.5", "-1e2", "NaN", &large, "X", "1). +!x <- .stopMAS"] {
        house.send("home/people", payload);
    }
    let got = r#"got(2.5) got(-100) got("NaN") got("X") got("1). +!x <- .stopMAS")"#;
    assert_eq!(notes(&house).join(" "), got);
}

#[test]
fn a_rule_may_follow_a_sensors_topic_with_a_wildcard() {
    let mut house = ruled("+raw(X) <- !note(X).", &["agents.rule.topics.raw = 't/+'"]);
    house.feel("room", 18);
    assert_eq!(notes(&house), ["18"]);
    house.shows(json!({ "temperature": 18 }));
}

#[test]
fn time_and_day_follow_local_clocks_through_summer_time_and_a_step() {
    let program = noting("+time(H, 0) : day(D) <- !note(at(D, H)).");
    let berlin = "timezone = 'Europe/Berlin'";
    let mut house = ruled_at("2027-03-27T21:29:30Z", &[("rule", &program)], &[berlin]);
    house.skip_to(215);
    house.step_clock(24 * 60 + 50);
    house.skip_to(225);
    let hours = "at(sat,23) at(sun,0) at(sun,1) at(sun,3) at(mon,4)";
    assert_eq!(notes(&house).join(" "), hours);
    house.sent("notes", "at(sun,3)", [210.5]);
    house.sent("notes", "at(mon,4)", [220.5]);
}

#[test]
fn the_date_and_time_actions_read_the_same_clock() {
    let program = "+people(_) <- .date(Y, M, D); .time(H, N, _); !note([Y, M, D, H, N]).";
    let mut house = ruled(program, &[PEOPLE, "timezone = 'Asia/Tokyo'"]);
    house.until(5);
    house.step_clock(180);
    house.send("home/people", 1);
    assert_eq!(notes(&house), ["[2027,1,12,0,5]"]);
}

#[test]
fn a_rule_cannot_bypass_the_guard_by_publishing() {
    let devices = "
        relays.plug = { type = 'zigbee2mqtt', device = 'plug' }
        relays.sonoff = { type = 'tasmota', device = 'sonoff' }
        relays.shelly = { type = 'shelly', device = 'shelly' }
        relays.fan = { type = 'mqtt', topic = 'z/fan/set/state' }
        relays.pump = { type = 'mqtt', topic = 'cmnd/pump/POWER' }
        meter = { topic = 'ams', limit = 5000 }
        contacts.window = { type = 'mqtt', topic = 'w/+' }
        tariff = { currency = 'EUR', format = 'evcc', topic = 'p/+' }
        agents.rule.topics.go = 'go'
    ";
    let program = "
        +go(Topic) <- !try(Topic).
        +!try(Topic) <- publish(Topic, forged).
        -!try(_) <- !note(refused).
    ";
    let mut house = ruled(program, &[NETWORK_HEATER, devices]);
    let topics = "r/set r/state t/room w/1 zigbee2mqtt/plug/set zigbee2mqtt/plug/set/state \
        zigbee2mqtt/bridge/request/restart cmnd/sonoff/Backlog cmnd/tasmotas/POWER shelly/rpc \
        shelly/command/switch:0 shellies/command hearth/status hearth/set hearth/agents/room/inbox \
        hearth/rooms/room/set/target hearth/rooms/room/state homeassistant/status a/+ a/# $SYS/x \
        hearth/problems hearth/tariff p/1 homeassistant/device/hearth_hearth/config \
        ams z/fan/set cmnd/pump/power1 a\u{1}b a\u{ffff}b";
    let deep = "a/".repeat(200);
    for (count, topic) in topics.split(' ').chain([&deep, ""]).enumerate() {
        house.send("go", topic);
        assert_eq!(notes(&house).len(), count + 1, "{topic} was not refused");
    }
    house.send("go", "cmnd/lamp/POWER");
    let forged = house.published().iter().filter(|it| it.payload == "forged");
    let forged: Vec<_> = forged.map(|it| (&*it.topic, it.retain)).collect();
    assert_eq!(forged, [("cmnd/lamp/POWER", false)]);
}

#[test]
fn what_a_rule_says_during_an_outage_waits_five_minutes_for_the_broker() {
    let program = "!go. +!go <- .wait(60000); !note(old); .wait(300000); !note(new).";
    let mut house = ruled(program, &[]);
    house.lose_broker();
    house.until(8);
    house.regain_broker();
    assert_eq!(notes(&house), ["new"]);
}
