use std::{fs, net::TcpListener, path::PathBuf};

use hearth_drivers::mock::MockBoard;
use tempfile::TempDir;

use super::*;
use crate::adapters::store::last_house;

const HALL: &str = "relays.hall = { type = 'gpio', pin = 17 }\n";
const PLUG: &str = "relays.plug = { type = 'mqtt', topic = 'plug/set' }\n";

struct Pi {
    folder: TempDir,
    board: MockBoard,
}

impl Pi {
    /// A daemon has run on this house file.
    fn after(text: &str) -> Self {
        let pi = Self::unused(text);
        pi.record();
        pi
    }

    fn unused(text: &str) -> Self {
        let pi = Self {
            folder: TempDir::new().unwrap(),
            board: MockBoard::default(),
        };
        pi.edit(text);
        pi
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn edit(&self, text: &str) {
        fs::write(self.path("hearth.toml"), text).unwrap();
    }

    fn record(&self) {
        let file = self.path("hearth.toml");
        last_house::tests::record(&House::load(&file).unwrap(), self.folder.path());
    }

    fn relays_off(&self) -> Result<(), String> {
        let board = Arc::new(self.board.clone());
        let outcome = run(&self.path("hearth.toml"), self.folder.path(), board);
        outcome.map_err(|error| format!("{error:#}"))
    }

    fn has(&self, pin: u32, high: bool) -> bool {
        self.board.wait_for_level(pin, high, Duration::ZERO)
    }
}

#[test]
fn a_broken_emptied_or_missing_file_does_not_keep_a_relay_on() {
    let house = format!("{HALL}relays.low = {{ type = 'gpio', pin = 27, invert = true }}");
    for damage in [Some("[[["), Some("relays.hall.pin = true"), Some(""), None] {
        let pi = Pi::after(&house);
        match damage {
            Some(text) => pi.edit(text),
            None => fs::remove_file(pi.path("hearth.toml")).unwrap(),
        }
        assert_eq!(pi.relays_off(), Ok(()));
        assert!(pi.has(17, false) && pi.has(27, true), "after {damage:?}");
    }
}

#[test]
fn a_file_with_a_byte_order_mark_and_windows_line_ends_is_recorded() {
    let pi = Pi::after(&format!("\u{feff}{}", HALL.replace('\n', "\r\n")));
    pi.edit("[[[");
    assert_eq!(pi.relays_off(), Ok(()));
    assert!(pi.has(17, false));
}

#[test]
fn an_edit_that_the_daemon_never_ran_drives_no_pin() {
    let pi = Pi::after(HALL);
    let added = HALL.replace("hall", "new").replace("17", "22");
    pi.edit(&format!("{HALL}{added}").replace(" }", ", invert = true }"));
    assert_eq!(pi.relays_off(), Ok(()));
    assert!(pi.has(17, false));
    assert!(!pi.has(22, true) && !pi.has(22, false));
}

#[test]
fn a_relay_board_s_pin_goes_off_and_an_absent_board_is_named() {
    let relay = "relays.hall = { type = 'mcp23017', address = 0x20, pin = 9, invert = true }";
    let pi = Pi::after(relay);
    let chip = hearth_config::ExpanderChip::Mcp23017;
    pi.board.attach_expander(1, 0x20, chip);
    assert_eq!(pi.relays_off(), Ok(()));
    let pins = pi.board.expander(1, 0x20).unwrap();
    assert_eq!((pins.high, pins.ever_low), (1 << 9, 0));

    let absent = Pi::after(relay).relays_off().unwrap_err();
    assert!(absent.ends_with("by hand: hall"), "{absent}");
}

#[test]
fn a_missing_or_damaged_record_leaves_the_house_file_to_go_by() {
    for record in [None, Some("\0\0\0")] {
        let pi = Pi::unused(HALL);
        if let Some(junk) = record {
            fs::write(pi.path("last-house.json"), junk).unwrap();
        }
        assert_eq!(pi.relays_off(), Ok(()));
        assert!(pi.has(17, false));
        pi.edit("[[[");
        let error = pi.relays_off().unwrap_err();
        assert!(error.contains("no relay was switched off"), "{error}");
    }
}

#[test]
fn a_damaged_record_and_a_blank_file_are_no_success() {
    let pi = Pi::unused("");
    fs::write(pi.path("last-house.json"), "\0\0\0").unwrap();
    let error = pi.relays_off().unwrap_err();
    assert!(error.contains("no relay was switched off"), "{error}");
}

/// The daemon has run `HALL` and then `text`, which the disk would not take.
fn after_a_reload_on_a_full_disk(text: &str) -> Pi {
    let pi = Pi::after(HALL);
    fs::create_dir(pi.path("last-house.json.new")).unwrap();
    pi.edit(text);
    pi.record();
    pi
}

#[test]
fn with_an_outdated_record_the_house_that_ran_says_which_level_is_off() {
    let added = HALL.replace("hall", "new").replace("17", "22");
    let pi = after_a_reload_on_a_full_disk(&(HALL.replace(" }", ", invert = true }") + &added));
    assert_eq!(pi.relays_off(), Ok(()));
    assert!(pi.has(17, true) && pi.has(22, false));
}

#[test]
fn with_an_outdated_record_and_a_file_edited_since_it_does_its_best_and_fails() {
    let moved = HALL.replace("17", "22");
    let pi = after_a_reload_on_a_full_disk(&moved);
    pi.edit(&format!("# Edited\n{moved}"));
    assert!(pi.relays_off().unwrap_err().contains("may still be on"));
    assert!(pi.has(17, false) && pi.has(22, false));
}

#[test]
fn a_silent_broker_and_a_lost_certificate_cost_only_the_network_relays() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let mqtt = format!("mqtt = {{ host = '127.0.0.1', port = {port}, ca_file = 'ca.pem' }}\n");
    let pi = Pi::unused(&format!("{mqtt}{HALL}{PLUG}"));
    fs::write(pi.path("ca.pem"), "certificate").unwrap();
    pi.record();
    fs::remove_file(pi.path("ca.pem")).unwrap();
    assert!(pi.relays_off().unwrap_err().ends_with("by hand: plug"));
    assert!(pi.has(17, false));
}

#[test]
fn a_pin_that_cannot_be_claimed_is_named_and_the_others_go_off() {
    let pi = Pi::after(&format!(
        "relays.busy = {{ type = 'gpio', pin = 5 }}\n{HALL}"
    ));
    let line = hearth_drivers::Line {
        backend: hearth_config::GpioBackend::Cdev,
        chip: None,
        pin: 5,
    };
    let _held = pi.board.claim_output(line, true).unwrap();
    assert!(pi.relays_off().unwrap_err().ends_with("by hand: busy"));
    assert!(pi.has(17, false));
}

#[test]
fn a_daemon_that_still_runs_is_reported() {
    let pi = Pi::after(HALL);
    let _daemon = crate::adapters::store::state::Store::open(pi.folder.path()).unwrap();
    assert!(pi.relays_off().unwrap_err().contains("still running"));
    assert!(pi.has(17, false));
}
