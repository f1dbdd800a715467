//! What Home Assistant is told. `tests/home-assistant` checks that it understands.

use serde_json::Value;

use crate::{common::has_values, harness::*};

const BIRTH: &str = "homeassistant/status";
const CONFIG: &str = "homeassistant/device/hearth_hearth_room/config";
const STATE: &str = "hearth/rooms/room/state";
const HOUSE_CONFIG: &str = "homeassistant/device/hearth_hearth/config";
const PROBLEMS: &str = "hearth/problems";
const USAGE: &str = "hearth/rooms/room/usage";
/// What a house of one room announces.
const ALL: [&str; 5] = [HOUSE_CONFIG, CONFIG, STATE, PROBLEMS, USAGE];
const STUDY_CONFIG: &str = "homeassistant/device/hearth_hearth_study/config";
const STUDY_STATE: &str = "hearth/rooms/study/state";
const STUDY_USAGE: &str = "hearth/rooms/study/usage";

const NO_DISCOVERY: &str = "mqtt.discovery = false";
const EXTRAS: &str = r#"
    relays.strips = { type = "gpio", pin = 8 }
    relays.blower = { type = "gpio", pin = 9 }
    [rooms.room]
    heat = ["heater", { relay = "strips", after = "30m", backup = true }]
    fan = "blower"
    presets = { eco = 17, away = [12, 30] }
"#;

fn config(house: &House, topic: &str) -> Value {
    let last = house.messages(topic).pop().expect("a config was published");
    assert!(last.retain, "the config is not retained");
    serde_json::from_str(&last.payload).expect("the config is JSON")
}

#[track_caller]
fn climate_has(house: &House, expected: Value) {
    let climate = &config(house, CONFIG)["components"]["climate"];
    assert!(has_values(climate, &expected), "{climate} lacks {expected}");
}

/// The retained topics that `action` publishes on, in order, with `-` before one that it empties.
fn retained_by(house: &mut House, action: impl FnOnce(&mut House)) -> Vec<String> {
    let before = house.published().len();
    action(house);
    let messages = house.published()[before..].iter();
    messages
        .filter(|message| message.retain && message.topic != "hearth/status")
        .map(|message| match message.payload.is_empty() {
            true => format!("-{}", message.topic),
            false => message.topic.clone(),
        })
        .collect()
}

fn restart_with(house: &mut House, layers: &[&str]) -> Vec<String> {
    house.edit_file(layers);
    retained_by(house, |house| house.power_cut(1))
}

fn emptied(topic: &str) -> String {
    format!("-{topic}")
}

#[test]
fn a_room_offers_only_what_it_can_do() {
    let plain = House::start(&[ONE_ROOM]);
    climate_has(&plain, json!({ "modes": ["off", "heat"] }));
    let text = config(&plain, CONFIG).to_string();
    for absent in ["target_low", "preset", "fan_mode", "heat_source"] {
        assert!(!text.contains(absent), "{absent} is in {text}");
    }

    let full = House::start(&[ONE_ROOM, COOLING, EXTRAS]);
    climate_has(
        &full,
        json!({
            "modes": ["off", "heat", "cool", "heat_cool"],
            "preset_modes": ["eco", "away"],
            "fan_modes": ["auto", "on"],
            "temperature_high_command_topic": "hearth/rooms/room/set/target_high",
        }),
    );
    assert_eq!(
        config(&full, CONFIG)["components"]["heat_source"]["command_topic"],
        "hearth/rooms/room/set/heat_source"
    );
}

#[test]
fn the_house_is_a_device_that_follows_the_list_of_problems() {
    let config = config(&House::start(&[ONE_ROOM]), HOUSE_CONFIG);
    assert_eq!(config["device"]["name"], "Hearth");
    for entity in ["problem", "problems"] {
        assert_eq!(config["components"][entity]["state_topic"], PROBLEMS);
    }
}

#[test]
fn a_fahrenheit_house_is_described_in_fahrenheit() {
    let fahrenheit = "units = 'F'\nsensors.room.unit = 'F'\nrooms.room.target = 68";
    climate_has(
        &House::start(&[ONE_ROOM, fahrenheit]),
        json!({ "temperature_unit": "F", "temp_step": 1, "min_temp": 41, "max_temp": 89.6 }),
    );
}

#[test]
fn config_goes_before_state_after_a_start_a_reconnect_and_home_assistants_start() {
    let mut house = House::start(&[ONE_ROOM]);
    assert_eq!(restart_with(&mut house, &[ONE_ROOM]), ALL);
    house.lose_broker();
    assert_eq!(retained_by(&mut house, House::regain_broker), ALL);
    let birth = retained_by(&mut house, |house| house.send(BIRTH, "online"));
    assert_eq!(birth, ALL[..4]);
}

#[test]
fn nothing_else_repeats_the_config() {
    let mut house = House::start(&[ONE_ROOM]);
    house.until(1);
    house.send(BIRTH, "offline");
    house.send_retained(BIRTH, "online");
    house.feel("room", 15);
    house.set("target", 22);
    house.until(60);
    assert_eq!(house.messages(CONFIG).len(), 1);
}

#[test]
fn a_flood_of_starts_is_answered_at_once_and_once_more_five_seconds_later() {
    let mut house = House::start(&[ONE_ROOM]);
    let payload = house.messages(CONFIG)[0].payload.clone();
    house.until(1);
    for _ in 0..500 {
        house.send(BIRTH, "online");
    }
    house.until(5);
    house.sent(CONFIG, &payload, [0.0, 1.0, 1.0 + 5.0 / 60.0]);
}

#[test]
fn a_room_removed_between_two_runs_is_taken_back_once() {
    let mut house = House::start(&[ONE_ROOM, STUDY]);
    assert_eq!(
        restart_with(&mut house, &[ONE_ROOM]),
        [
            &emptied(STUDY_CONFIG),
            &emptied(STUDY_STATE),
            &emptied(STUDY_USAGE),
            HOUSE_CONFIG,
            CONFIG,
            STATE,
            PROBLEMS,
            USAGE
        ]
    );
    house.send(BIRTH, "online");
    house.until(3);
    restart_with(&mut house, &[ONE_ROOM]);
    house.sent(STUDY_CONFIG, "", [1]);
}

#[test]
fn a_removal_is_repeated_if_the_connection_or_the_power_fails_right_after_it() {
    let mut house = House::start(&[ONE_ROOM, STUDY]);
    restart_with(&mut house, &[ONE_ROOM]);
    house.power_cut(1);
    house.lose_broker();
    house.until(10);
    house.regain_broker();
    house.shut_down();
    house.boot_after(1);
    house.sent(STUDY_CONFIG, "", [1, 2, 10]);
    house.sent(STUDY_STATE, "", [1, 2, 10]);
}

#[test]
fn an_entity_that_a_room_has_lost_is_removed() {
    let mut house = House::start(&[ONE_ROOM, COOLING, EXTRAS]);
    restart_with(&mut house, &[ONE_ROOM]);
    assert_eq!(
        config(&house, CONFIG)["components"]["heat_source"],
        json!({ "platform": "select" })
    );
}

#[test]
fn energy_is_offered_with_a_power_and_removed_without_one() {
    let mut house = House::start(&[ONE_ROOM]);
    let energy = |house: &House| config(house, CONFIG)["components"]["energy"].clone();
    assert_eq!(energy(&house), Value::Null);
    restart_with(&mut house, &[ONE_ROOM, "relays.heater.power = 900"]);
    let expected = json!({ "state_class": "total_increasing", "state_topic": USAGE });
    assert!(has_values(&energy(&house), &expected));
    restart_with(&mut house, &[ONE_ROOM]);
    assert_eq!(energy(&house), json!({ "platform": "sensor" }));
}

#[test]
fn turning_discovery_off_removes_the_devices_and_keeps_the_states() {
    let mut house = House::start(&[ONE_ROOM]);
    assert_eq!(
        restart_with(&mut house, &[ONE_ROOM, NO_DISCOVERY]),
        [
            &emptied(HOUSE_CONFIG),
            &emptied(CONFIG),
            STATE,
            PROBLEMS,
            USAGE
        ]
    );
    assert!(retained_by(&mut house, |house| house.send(BIRTH, "online")).is_empty());
}

#[test]
fn without_discovery_a_removed_rooms_state_still_goes() {
    let mut house = House::start(&[ONE_ROOM, STUDY, NO_DISCOVERY]);
    assert_eq!(
        restart_with(&mut house, &[ONE_ROOM, NO_DISCOVERY]),
        [
            &emptied(STUDY_STATE),
            &emptied(STUDY_USAGE),
            STATE,
            PROBLEMS,
            USAGE
        ]
    );
    assert!(house.messages(CONFIG).is_empty());
}

#[test]
fn a_new_base_topic_takes_back_what_was_under_the_old_one() {
    let mut house = House::start(&[ONE_ROOM]);
    assert_eq!(
        restart_with(&mut house, &[ONE_ROOM, "mqtt.base_topic = 'my/flat'"]),
        [
            "my/flat/status",
            &emptied(HOUSE_CONFIG),
            &emptied(CONFIG),
            &emptied(PROBLEMS),
            &emptied(STATE),
            &emptied(USAGE),
            "homeassistant/device/hearth_my-2fflat/config",
            "homeassistant/device/hearth_my-2fflat_room/config",
            "my/flat/rooms/room/state",
            "my/flat/problems",
            "my/flat/rooms/room/usage",
        ]
    );
}

#[test]
fn no_two_rooms_share_a_device_whatever_their_base_topic_and_id() {
    let rooms = [
        ("a", "b_c"),
        ("a_b", "c"),
        ("a/b", "c"),
        ("a", "ü"),
        ("a", "ö"),
        ("a", "-c3-bc"),
    ];
    let ids = rooms.map(|(base, room)| {
        let file = ONE_ROOM.replace("rooms.room", &format!("rooms.'{room}'"));
        let house = House::start(&[&file, &format!("mqtt.base_topic = '{base}'")]);
        let topics = house.published().iter().map(|message| &message.topic);
        let topic = topics.rev().find(|topic| topic.ends_with("/config"));
        let id = config(&house, topic.expect("a config"))["device"]["identifiers"][0].clone();
        let id = id.as_str().expect("an identifier").to_owned();
        assert_eq!(topic, Some(&format!("homeassistant/device/{id}/config")));
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        assert!(id.chars().all(is_allowed), "{id}");
        id
    });
    let distinct = std::collections::BTreeSet::from(ids.clone());
    assert_eq!(distinct.len(), rooms.len(), "{ids:?}");
}

#[test]
fn a_rooms_name_is_only_the_devices_name() {
    let name = r#"{{ 6 * 7 }} "den" #+"#;
    let house = House::start(&[ONE_ROOM, &format!("rooms.room.name = '{name}'")]);
    let config = config(&house, CONFIG);
    assert_eq!(config["device"]["name"], name);
    assert!(!config["components"].to_string().contains("6 * 7"));
}
