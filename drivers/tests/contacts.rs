//! Wired window contacts, on the mock board.
#![cfg(test)]
#![cfg(feature = "mock-hw")]

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use hearth_config::House;
use hearth_drivers::{Notice, Wiring, mock::MockBoard};

const PATIENCE: Duration = Duration::from_secs(30);
const DOOR: &str = "contacts.door = { type = 'gpio', pin = 22 }";

struct Rig {
    board: MockBoard,
    wiring: Wiring,
    heard: Receiver<bool>,
}

impl Rig {
    fn with(file: &str) -> Self {
        let (board, (sender, heard)) = (MockBoard::default(), mpsc::channel());
        let wiring = Wiring::new(Arc::new(board.clone()), move |notice| {
            if let Notice::Contact { contact, open } = notice {
                assert_eq!(contact.as_str(), "door");
                let _ = sender.send(open);
            }
        });
        let mut rig = Self {
            board,
            wiring,
            heard,
        };
        rig.load(file);
        rig
    }

    fn load(&mut self, file: &str) {
        let house = House::parse(file, "test.toml".as_ref()).unwrap();
        self.wiring.configure(&house);
    }

    fn next_is_open(&self) -> bool {
        self.heard.recv_timeout(PATIENCE).unwrap()
    }
}

#[test]
fn a_contact_is_open_until_it_grounds_its_pin_and_only_changes_are_reported() {
    let rig = Rig::with(DOOR);
    assert!(rig.next_is_open());
    rig.board.ground_pin(22, true);
    assert!(!rig.next_is_open());
    rig.board.ground_pin(22, false);
    assert!(rig.next_is_open());
    assert_eq!(rig.board.level(22), None, "the pin was driven");
}

#[test]
fn an_inverted_contact_is_open_while_it_grounds_its_pin() {
    let rig = Rig::with("contacts.door = { type = 'gpio', pin = 22, invert = true }");
    assert!(!rig.next_is_open());
    rig.board.ground_pin(22, true);
    assert!(rig.next_is_open());
}

#[test]
fn a_contact_that_cannot_be_read_is_closed_until_it_can() {
    let rig = Rig::with(DOOR);
    assert!(rig.next_is_open());
    rig.board.break_pin(22, true);
    assert!(!rig.next_is_open());
    rig.board.break_pin(22, false);
    assert!(rig.next_is_open());
}

#[test]
fn a_reload_reports_each_contact_again() {
    let mut rig = Rig::with(DOOR);
    assert!(rig.next_is_open());
    rig.load(DOOR);
    assert!(rig.next_is_open());
}

#[test]
fn a_reload_can_give_a_contacts_pin_to_a_relay() {
    let mut rig = Rig::with(DOOR);
    assert!(rig.next_is_open());
    rig.load("relays.heater = { type = 'gpio', pin = 22 }");
    assert!(rig.board.wait_for_level(22, false, PATIENCE));
}
