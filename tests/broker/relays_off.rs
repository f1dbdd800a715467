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
fn a_topic_from_the_daemon_s_environment_goes_off_without_that_environment() {
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    let env = [
        ("HEARTH_RELAYS__HALL__TOPIC", "r/real"),
        ("HEARTH_ROOMS__HALL__TARGET", "22"),
    ];
    let mut daemon = Daemon::start_with_env(broker.port, &[HALL], &env);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/real", "ON");
    daemon.kill_once_recorded("r/real");
    assert!(daemon.relays_off(&[HALL]).success());
    home.hears("r/real", "OFF");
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
