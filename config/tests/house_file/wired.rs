//! Chips and relay boards, and the places that they cannot share.

use hearth_config::{Probe, SensorSource};

use crate::{house, parse};

fn probe(keys: &str) -> Probe {
    match &house(&format!("sensors.a = {{ {keys} }}")).sensors[0].source {
        SensorSource::Wired(wired) => wired.probe.clone(),
        other => panic!("{other:?}"),
    }
}

fn refuses(lines: &[&str], words: &str) {
    let errors = parse(&lines.join("\n")).unwrap_err();
    assert!(errors.contains(words), "{errors}");
    assert_eq!(errors.lines().count(), 1, "{errors}");
}

#[test]
fn each_chip_has_its_usual_address() {
    for (name, usual) in [
        ("tmp117", 0x48),
        ("mcp9808", 0x18),
        ("sht3x", 0x44),
        ("sht4x", 0x44),
        ("aht20", 0x38),
        ("bme280", 0x76),
        ("bmp280", 0x76),
    ] {
        let found = probe(&format!("type = '{name}'"));
        assert!(
            matches!(found, Probe::I2c { chip, bus: 1, address } if chip.name() == name && address == usual)
        );
    }
}

#[test]
fn a_probes_id_is_the_kernels_name_in_any_case_and_never_a_path() {
    let id = "28-0316a2795cff".into();
    assert_eq!(
        probe("type = 'ds18b20', id = ' 28-0316A2795CFF'"),
        Probe::Ds18b20 { id }
    );
    for id in ["0316a2795cff", "28-", "28-../../../etc"] {
        refuses(
            &[&format!("sensors.a = {{ type = 'ds18b20', id = '{id}' }}")],
            &format!("`{id}` is not `28-`"),
        );
    }
    refuses(
        &[
            "sensors.a = { type = 'ds18b20', id = '28-0316a2795cff' }",
            "sensors.b = { type = 'ds18b20', id = '28-0316A2795CFF' }",
        ],
        "already used by sensors.a.id",
    );
}

#[test]
fn relays_share_a_board_but_not_its_pins() {
    let first = "relays.a = { type = 'pcf8574', pin = 0 }";
    let both = house(&format!(
        "{first}\nrelays.b = {{ type = 'pcf8574', pin = 7 }}"
    ));
    assert_eq!(both.relays.len(), 2);
    refuses(
        &[first, "relays.b = { type = 'pcf8574', pin = 0 }"],
        "pin 0 of the board at 0x20",
    );
    refuses(&["relays.a = { type = 'pcf8574', pin = 8 }"], "0 to 7");
    refuses(&["relays.a = { type = 'mcp23017', pin = 16 }"], "0 to 15");
    refuses(
        &["relays.a = { type = 'mcp23017', pin = 1, address = 20 }"],
        "0x20?",
    );
}

#[test]
fn two_chips_cannot_have_one_address() {
    refuses(
        &[
            "relays.a = { type = 'pcf8574', pin = 0 }",
            "relays.b = { type = 'mcp23017', pin = 1 }",
        ],
        "address 0x20 on bus 1",
    );
    refuses(
        &[
            "sensors.a = { type = 'aht20' }",
            "relays.b = { type = 'pcf8574', address = 0x38, pin = 1 }",
        ],
        "address 0x38 on bus 1",
    );
    refuses(
        &[
            "sensors.a = { type = 'sht3x' }",
            "sensors.b = { type = 'sht4x' }",
        ],
        "address 0x44",
    );
}

#[test]
fn a_relay_board_needs_the_pins_of_its_bus_whichever_comes_first() {
    let (pin, board) = (
        "relays.a = { type = 'gpio', pin = 2 }",
        "relays.b = { type = 'pcf8574', pin = 0 }",
    );
    refuses(&[pin, board], "I2C bus 1");
    refuses(&[board, pin], "I2C bus 1");
}
