//! The house file, the broker and the daemon that a scan finds.

use super::{Scan, Site, plug};
use crate::harness::{HALL, free_port, heating_hall, json};

fn site_with_plugs() -> Site {
    let site = Site::new();
    site.retain(
        "zigbee2mqtt/bridge/devices",
        json!([plug("hall"), plug("towel")]),
    );
    site
}

const NEW_HALL: &str = r#"relays.hall-2 = { type = "zigbee2mqtt", device = "hall" }"#;

#[test]
fn what_the_house_has_is_only_named_and_its_ids_are_not_used_again() {
    let site = site_with_plugs();
    let towel = "relays.rail = { type = 'zigbee2mqtt', device = 'towel', channel = 'L1' }";
    let scan = site.scan(&format!("{HALL}{towel}"));
    scan.prints(NEW_HALL);
    scan.says("# \"towel\" is in the house file, as relays.rail.");
    let again = Scan::of(&mut site.scanner());
    again.prints("");
    assert!(again.is_success);
}

#[test]
fn a_broken_house_file_still_names_its_broker_and_devices() {
    let site = site_with_plugs();
    let devices =
        "[relays.hall]\ntype = 'gpio'\n[relays.rail]\ntype = 'zigbee2mqtt'\ndevice = 'towel'\n";
    for mistake in [
        "[rooms.a]\nheat = 'none'",
        "power = \"2 kW",
        "[relays.hall]",
        "[[[",
    ] {
        let text = format!("\u{feff}{devices}{mistake}\n{}", site.mqtt());
        site.write(&text.replace('\n', "\r\n"));
        let scan = Scan::of(site.scanner().env_remove("HEARTH_MQTT__HOST"));
        scan.prints(NEW_HALL);
        assert!(scan.is_success && scan.notes.contains("hearth.toml has mistakes"));
        let mut elsewhere = site.scanner();
        elsewhere.env_remove("HEARTH_MQTT__HOST");
        let down = Scan::of(elsewhere.env("HEARTH_MQTT__PORT", free_port().to_string()));
        assert!(down.notes.contains("the broker at 127.0.0.1:"));
    }
}

#[test]
fn with_no_house_file_the_variables_name_the_broker() {
    let scan = Scan::of(&mut site_with_plugs().scanner());
    scan.says("[relays.towel]");
    assert!(scan.is_success && scan.notes.contains("there is no hearth.toml"));
}

#[test]
fn no_broker_is_guessed_at_when_its_table_is_wrong() {
    let site = site_with_plugs();
    for (text, cause) in [
        (
            "[mqtt]\nusername = 'me'\npassword = 'hunter2",
            "[mqtt] is not valid TOML",
        ),
        ("[mqtt]\npassword = 'hunter2'", "mqtt.username"),
        ("mqtt = false", "mqtt"),
    ] {
        site.write(text);
        let scan = Scan::of(&mut site.scanner());
        assert!(!scan.is_success && scan.out.is_empty());
        assert!(scan.notes.contains("no broker was searched") && scan.notes.contains(cause));
        assert!(!scan.notes.contains("hunter2"));
    }
}

#[test]
fn a_broker_that_is_down_or_has_no_devices_is_named() {
    let (site, port) = (Site::new(), free_port());
    let empty = site.scan("");
    assert!(!empty.is_success && empty.notes.contains("told of no Zigbee2MQTT"));
    let down = Scan::of(site.scanner().env("HEARTH_MQTT__PORT", port.to_string()));
    let cause = format!("cannot connect to the broker at 127.0.0.1:{port}: Connection refused");
    assert!(!down.is_success && down.notes.contains(&cause));
    assert!(down.notes.contains("Check that the broker is running"));
}

#[test]
fn a_running_daemon_keeps_its_connection() {
    let site = site_with_plugs();
    let (home, daemon) = heating_hall(site.broker.port, &[HALL]);
    assert!(
        daemon
            .command("scan --only broker --listen 1")
            .status
            .success()
    );
    home.publish("t/hall", "23");
    home.hears("r/hall", "OFF");
    assert_eq!(home.changes("hearth/status"), ["online"]);
    assert_eq!(daemon.log().matches("connected to").count(), 1);
}
