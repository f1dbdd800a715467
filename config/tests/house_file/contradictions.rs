//! Settings that are well formed, but cannot work.

use crate::{
    HALL, fahrenheit_hall, hall,
    mistakes::{refused, room_refuses, sensor},
};

fn mqtt_relay(id: &str, more: &str) -> String {
    format!("[relays.{id}]\ntype = 'mqtt'\n{more}\n")
}

#[test]
fn broker_settings_that_cannot_work_are_refused() {
    refused(
        "[mqtt]\npassword = 'x'",
        "1: mqtt.username",
        "only with a user name",
    );
    refused("[mqtt]\nhost = 'pi:1883'", "2: mqtt.host", "`port`");
    refused("[mqtt]\nport = 0", "2: mqtt.port", "1 to 65535");
    refused(
        "[mqtt]\nca_file = 'absent.pem'",
        "2: mqtt.ca_file",
        "cannot read",
    );
    for base in ["a/#", "a/", "$SYS", "", "homeassistant"] {
        refused(
            &format!("[mqtt]\nbase_topic = '{base}'"),
            "2: mqtt.base_topic",
            "",
        );
    }
}

#[test]
fn a_pin_has_one_owner_under_any_name_of_its_chip() {
    for chip in [
        "",
        "chip = 'gpiochip0'",
        "chip = '/dev/gpiochip0'",
        "chip = 'pinctrl-rp1'",
    ] {
        let text = hall(&format!("[relays.b]\ntype = 'gpio'\npin = 17\n{chip}"));
        refused(
            &text,
            "14: relays.b.pin",
            "pin 17 is already used by relays.hall.pin",
        );
    }
    refused(
        &HALL.replace("17", "3"),
        "7: relays.hall.pin",
        "I2C bus 1, which sensors.hall is on",
    );
    refused(
        &HALL.replace("17", "37"),
        "7: relays.hall.pin",
        "BCM number",
    );
    let text = hall("[gpio]\nbackend = 'rppal'").replace("17", "17\nchip = 'gpiochip2'");
    refused(&text, "8: relays.hall.chip", "rppal");
}

#[test]
fn an_i2c_address_has_one_owner_and_is_hexadecimal() {
    refused(
        &hall(&sensor("lm75", "")),
        "12: sensors.s.address",
        "0x48 on bus 1 is already used",
    );
    refused(
        &sensor("lm75", "address = 48"),
        "3: sensors.s.address",
        "did you mean 0x48?",
    );
    refused(
        &sensor("lm75", "address = 0x90"),
        "3: sensors.s.address",
        "0x08 to 0x77",
    );
}

#[test]
fn a_relay_has_one_job() {
    room_refuses("cool = 'hall'", "cool", "already used by rooms.hall.heat");
    let text = hall("[rooms.b]\nsensor = 'hall'\nheat = 'hall'");
    refused(&text, "14: rooms.b.heat", "already used by rooms.hall.heat");
}

#[test]
fn network_relays_can_be_told_apart_and_switched_off() {
    let text = mqtt_relay("a", "topic = 't'") + &mqtt_relay("b", "topic = 't'\non = 'B'");
    refused(
        &text,
        "6: relays.b.topic",
        "`OFF` on `t` is already used by relays.a.topic",
    );
    let text = mqtt_relay("a", "topic = 'a'\nstate_topic = 's'")
        + &mqtt_relay("b", "topic = 'b'\nstate_topic = 's'");
    refused(
        &text,
        "8: relays.b.state_topic",
        "already used by relays.a.state_topic",
    );
    refused(
        &mqtt_relay("a", "topic = 't'\non = 'off'"),
        "4: relays.a.on",
        "the same",
    );
}

#[test]
fn a_topic_is_well_formed_and_not_hearths_own() {
    for topic in [
        "a/+",
        "#",
        "$SYS/a",
        " a",
        "a\\u0000",
        "a\\uffff",
        "hearth/set",
        "hearth/rooms/a/set",
    ] {
        refused(
            &mqtt_relay("a", &format!("topic = \"{topic}\"")),
            "3: relays.a.topic",
            "",
        );
    }
    for topic in [
        "a+/b",
        "a/#/b",
        "a#",
        "$share/g/a",
        "hearth/rooms/+/state",
        &"/".repeat(300),
    ] {
        refused(
            &sensor("mqtt", &format!("topic = '{topic}'")),
            "3: sensors.s.topic",
            "",
        );
    }
    let text = mqtt_relay("a", "topic = 'my/home/status'") + "[mqtt]\nbase_topic = 'my/home'";
    refused(&text, "3: relays.a.topic", "Hearth's own topics");
}

#[test]
fn sensor_settings_that_cannot_work_are_refused() {
    refused(
        &sensor("lm75", "timeout = '0s'"),
        "3: sensors.s.timeout",
        "\"1s\" to \"7d\"",
    );
    refused(
        &sensor("lm75", "interval = '0s'"),
        "3: sensors.s.interval",
        "\"1s\" to \"1h\"",
    );
    refused(
        &sensor("lm75", "timeout = '1m'\ninterval = '1m'"),
        "3: sensors.s.timeout",
        "(1m)",
    );
    refused(
        &sensor("lm75", "range = [60, -40]"),
        "3: sensors.s.range",
        "below the second",
    );
    refused(
        &sensor("lm75", "range = [60]"),
        "3: sensors.s.range",
        "[-40, 60]",
    );
    refused(
        &sensor("mqtt", "field = 'a..b'\ntopic = 't'"),
        "3: sensors.s.field",
        "dots",
    );
    refused(
        &sensor("mqtt", "match = { a = 1 }\ntopic = 't'"),
        "3: sensors.s.match",
        "`field`",
    );
    refused(
        &mqtt_relay("a", "refresh = '0s'\ntopic = 't'"),
        "3: relays.a.refresh",
        "\"1s\"",
    );
}

#[test]
fn room_settings_that_contradict_each_other_are_refused() {
    room_refuses("target = 4", "target", "below `min_target` (5 °C)");
    room_refuses(
        "min_target = 25\nmax_target = 20\ntarget = 22",
        "min_target",
        "above",
    );
    room_refuses(
        "target_low = 24\ntarget_high = 21",
        "target_low",
        "above `target_high`",
    );
    room_refuses("mode = 'heat_cool'", "mode", "needs a relay in `cool`");
    room_refuses("tolerance = -0.5", "tolerance", "from 0 to 10");
    room_refuses("changeover = '99999d'", "changeover", "to \"1d\"");
    room_refuses("fallback_duty = '120%'", "fallback_duty", "100%");
    room_refuses(
        "frost = 12\nlimits = [{ sensor = 'hall', max = 10 }]",
        "frost",
        "limit of 10 °C",
    );
    room_refuses("frost = 12\nmax_target = 10", "frost", "above `max_target`");
    room_refuses(
        "limits = [{ sensor = 'hall', min = 30, max = 27 }]",
        "limits.min",
        "below `max`",
    );
    let cooled = |line| hall(line).replace("heat =", "cool =");
    refused(&cooled("frost = 7"), "12: rooms.hall.frost", "no `heat`");
    refused(
        &cooled("fallback_duty = '5%'"),
        "12: rooms.hall.fallback_duty",
        "no `heat`",
    );
    let twice = HALL.replace("sensor = \"hall\"", "sensor = ['hall', 'hall']");
    refused(&twice, "10: rooms.hall.sensor", "twice");
}

#[test]
fn a_limit_or_target_that_its_sensor_cannot_read_is_refused() {
    room_refuses(
        "limits = [{ sensor = 'hall', max = 70 }]",
        "limits.max",
        "can never read 70 °C",
    );
    room_refuses(
        "target = 68\nmax_target = 90",
        "target",
        "can never read 68 °C",
    );
}

#[test]
fn a_number_on_the_wrong_scale_is_caught() {
    room_refuses("target = 68", "target", "units = \"F\"");
    room_refuses("min_target = 50", "min_target", "units = \"F\"");
    room_refuses("frost = 45", "frost", "units = \"F\"");
    for (line, key) in [
        ("target = 21", "target"),
        ("max_target = 30", "max_target"),
        ("frost = 7", "frost"),
        ("limits = [{ sensor = 'hall', max = 27 }]", "limits.max"),
    ] {
        refused(
            &fahrenheit_hall(line),
            &format!("13: rooms.hall.{key}"),
            "is in °F",
        );
    }
    let text = fahrenheit_hall(&sensor("mqtt", "topic = 't'"));
    refused(&text, "13: sensors.s.unit", "say what the device sends");
}
