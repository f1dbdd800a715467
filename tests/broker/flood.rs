//! Readings as fast as the broker takes them. `tests/footprint` has a larger flood, and times it.

use crate::harness::*;

const ROOMS: usize = 20;
const READINGS_A_COMMAND: usize = 500;

fn room(n: usize) -> String {
    format!(
        "sensors.t{n} = {{ type = 'mqtt', topic = 't/{n}' }}
         relays.r{n} = {{ type = 'mqtt', topic = 'r/{n}' }}
         rooms.room{n} = {{ sensor = 't{n}', heat = 'r{n}' }}"
    )
}

#[test]
fn a_flood_of_readings_loses_no_command_and_control_goes_on() {
    let broker = Broker::start();
    let rooms: Vec<_> = (0..ROOMS).map(room).collect();
    let layers: Vec<_> = rooms.iter().map(String::as_str).chain([HALL]).collect();
    let (home, _daemon) = heating_hall(broker.port, &layers);

    // Each room gets one command, so a lost one cannot hide behind a later one.
    for n in 0..ROOMS {
        home.flood(&format!("t/{n}"), "22", READINGS_A_COMMAND);
        home.publish(&format!("hearth/rooms/room{n}/set/target"), "17");
    }
    for n in 0..ROOMS {
        let obeyed = json!({ "target": 17, "temperature": 22 });
        home.sees(&format!("room{n}"), obeyed);
    }
    home.publish("t/hall", "25");
    home.hears("r/hall", "OFF");
    assert_eq!(home.heard("hearth/status"), ["online"]);
}
