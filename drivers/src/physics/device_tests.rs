//! Simulated thermostats and boilers, against the dialects that Hearth speaks to real ones.

use hearth_config::{BoilerReport, ThermostatReport, ThermostatSetting};

use super::*;
use crate::network::{self, Report};

const ROOM: &str = "sensors.a = { type = 'tmp102' }\nrooms.a.sensor = 'a'";
const MINUTE: Duration = Duration::from_secs(60);

fn build(tables: &str) -> (Config, Building) {
    let house = Config::parse(&format!("{ROOM}\n{tables}"), "test.toml".as_ref()).unwrap();
    let temperature = Temperature::whole_celsius(15);
    let building = Building::with_devices(&house, Weather::sunless(temperature), |_| Start {
        temperature,
        free_heat: Delta::ZERO,
    });
    (house, building)
}

fn tell(building: &mut Building, messages: Vec<(String, String)>) {
    for (topic, payload) in messages {
        building.hear(&topic, &payload);
    }
}

#[test]
fn every_kind_of_thermostat_heats_to_its_setpoint_and_reads_warmer_than_the_room() {
    for keys in [
        "type = 'zigbee2mqtt', device = 'v', model = 'TRVZB'",
        "type = 'zigbee2mqtt', device = 'v', model = 'BRT-100'",
        "type = 'esphome', device = 'ac', climate = 'ac'",
        "type = 'tasmota_ir', device = 'ir', vendor = 'GREE'",
        "type = 'mqtt', target_topic = 'set', state_topic = 'is', unit = 'F', setpoint_field = 'a.b'",
    ] {
        let (house, mut building) = build(&format!(
            "rooms.a.thermostats = 't'\nthermostats.t = {{ {keys} }}"
        ));
        let (thermostat, setpoint) = (&house.thermostats[0], Temperature::whole_celsius(25));
        let setting = ThermostatSetting::new(Some(Direction::Heat), setpoint);
        tell(
            &mut building,
            network::thermostat_command(&thermostat.device, setting, None),
        );
        building.advance(MINUTE * 60, |_| false);
        let reports = Vec::from_iter(building.take_reports().iter().map(|(topic, payload)| {
            match network::read_thermostat(&thermostat.device, topic, payload) {
                Ok(Some(Report::Value(report))) => report,
                other => panic!("{payload} on {topic} is {other:?}"),
            }
        }));
        let has_setpoint = |it: &ThermostatReport| it.setpoint == Some(setpoint);
        assert_eq!(
            reports.iter().any(has_setpoint),
            thermostat.can_answer(),
            "{keys}"
        );
        let own = building.thermostat("t").unwrap().temperature;
        assert!(own > building.air("a").unwrap() + 0.5, "{keys}");
        building.advance(MINUTE * 60 * 48, |_| false);
        assert!((22.0..25.5).contains(&building.air("a").unwrap()), "{keys}");
    }
}

#[test]
fn a_valve_on_a_plant_gets_only_what_the_plant_gives() {
    let (_, mut building) = build(
        "thermostats.t = { type = 'zigbee2mqtt', device = 'v', model = 'TRVZB' }
        relays.burner = { type = 'gpio', pin = 5 }
        plants.p.heat = 'burner'
        rooms.a.plant = 'p'
        rooms.a.thermostats = 't'",
    );
    building.advance(MINUTE * 60, |_| false);
    assert_eq!(
        (
            building.thermostat("t").unwrap().position,
            building.air("a")
        ),
        (1.0, Some(15.0))
    );
    building.advance(MINUTE * 60, |_| true);
    assert!(building.air("a").unwrap() > 17.0);
}

/// The room, the burner's starts and the last report, after two days at this flow.
fn fire(keys: &str, flow: u8) -> (f64, usize, BoilerReport) {
    let (house, mut building) = build(&format!("rooms.a.heat = 'b'\nboilers.b = {{ {keys} }}"));
    let (device, mut flames) = (&house.boilers[0].device, Vec::new());
    for _ in 0..48 * 60 {
        tell(&mut building, network::boiler_command(device, Some(flow)));
        building.advance(MINUTE, |_| false);
        flames.push(building.boiler("b").unwrap().flame);
    }
    let (topic, payload) = building.take_reports().pop().unwrap();
    let Ok(Some(Report::Value(report))) = network::read_boiler(device, &topic, &payload) else {
        panic!("{payload} on {topic} is no report");
    };
    let starts = flames.windows(2).filter(|it| !it[0] && it[1]).count();
    (building.air("a").unwrap(), starts, report)
}

#[test]
fn every_kind_of_boiler_gives_more_at_a_higher_flow_and_cycles_at_a_low_one() {
    for keys in [
        "type = 'otgw', device = 'gw'",
        "type = 'ems-esp'",
        "type = 'mqtt', flow_topic = 'flow', enable_topic = 'on', flame_topic = 'flame'",
    ] {
        let ((cool, cycles, _), (warm, starts, report)) = (fire(keys, 30), fire(keys, 70));
        assert!(16.0 < cool && cool + 10.0 < warm, "{keys}: {cool}, {warm}");
        assert!(cycles > 20 && starts == 0, "{keys}: {cycles}, {starts}");
        assert_eq!(report.flame, Some(true));
    }
}
