//! `hearth relays-off`, after the daemon was killed with a network relay on.

use crate::harness::*;

#[test]
fn a_network_relay_goes_off_though_the_house_file_has_been_broken() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    assert!(daemon.relays_off(&["rooms.hall.tolernace = 1"]).success());
    home.hears("r/hall", "OFF");
}

#[test]
fn a_network_relay_that_was_moved_in_the_file_goes_off_at_both_topics() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    let moved = "relays.hall = { topic = 'r/new', invert = true }";
    assert!(daemon.relays_off(&[HALL, moved]).success());
    home.hears("r/hall", "OFF");
    home.hears("r/new", "ON");
}

#[test]
fn a_relay_that_a_reload_added_goes_off() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&[HALL, "relays.hall.topic = 'r/new'"]);
    home.hears("r/new", "ON");
    daemon.kill_once_recorded("r/new");
    assert!(daemon.relays_off(&["broken = true"]).success());
    home.hears("r/new", "OFF");
}
