//! House rules in running daemons.

use std::fs;

use tempfile::TempDir;

use crate::harness::*;

/// Writes the rule, and gives the layer that names it.
fn rule(folder: &TempDir, id: &str, program: &str) -> String {
    let file = folder.path().join(format!("{id}.asl"));
    fs::write(&file, program).expect("the rule is written");
    format!("agents.{id} = {{ file = {file:?}, topics.price = 'price/{id}' }}")
}

#[test]
fn two_daemons_exchange_a_tell_and_an_achieve() {
    let (broker, folder) = (Broker::start(), TempDir::new().unwrap());
    let tariff = "+price(P) <- .send(thrift, tell, dear(P)).";
    let thrift = "+dear(P)[source(tariff)] <- .send(hall, achieve, target(20 - P)).";
    let barn = "mqtt = { base_topic = 'barn', agents_base = 'hearth' }";
    let stable = HALL.replace("hall", "stable");
    let (home, _house) = heating_hall(broker.port, &[HALL, &rule(&folder, "tariff", tariff)]);
    let _barn = Daemon::start(
        broker.port,
        &[&stable, barn, &rule(&folder, "thrift", thrift)],
    );
    home.hears("barn/status", "online");
    home.publish("price/tariff", "4");
    home.sees("hall", json!({ "target": 16 }));
    home.hears("r/hall", "OFF");
    home.hears(
        "hearth/agents/hall/inbox",
        r#"{"from":"thrift","performative":"achieve","content":"target(16)"}"#,
    );
}

#[test]
fn a_reload_takes_an_edited_rule_and_refuses_a_broken_one() {
    let (broker, folder) = (Broker::start(), TempDir::new().unwrap());
    let layer = rule(&folder, "a", "+price(P) <- set_target(hall, 20 + P).");
    let (home, daemon) = heating_hall(broker.port, &[HALL, &layer]);
    home.publish("price/a", "1");
    home.sees("hall", json!({ "target": 21 }));

    rule(&folder, "a", "+price(P) <- set_target(hall, 25 + P).");
    daemon.signal("HUP");
    home.sees("hall", json!({ "target": 26 }));

    rule(&folder, "a", "+price(P) <- set_targte(hall, P).");
    daemon.signal("HUP");
    daemon.logs("a.asl:1:14");
    home.publish("price/a", "2");
    home.sees("hall", json!({ "target": 27 }));
}

#[test]
fn relays_off_does_not_care_about_a_broken_rule() {
    let (broker, folder) = (Broker::start(), TempDir::new().unwrap());
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    let status = daemon.relays_off(&[HALL, &rule(&folder, "a", "+(")]);
    assert!(status.success());
    home.hears("r/hall", "OFF");
}
