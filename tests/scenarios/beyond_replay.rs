//! What `hearth replay` cannot express, played on the gateway itself: a start with no broker, a pin
//! that cannot be written, a slow disk and a reload.

use std::{path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored};
use hearth_config::House;
use jiff::Timestamp;

use crate::{
    common::house_file,
    harness::{COOLING, HEAT_COOL, NETWORK_HEATER, ONE_ROOM},
};

const PATIENT: &str = "sensors.room.timeout = '3h'";

struct Run {
    gateway: Gateway,
    now: Time,
    saved: Restored,
    disk_answers: bool,
    /// The minutes at which the wired relay `ac` was commanded on.
    cooled: Vec<u64>,
    /// What was sent to `pump/set`, and in which minute.
    pump_commands: Vec<(u64, String)>,
}

fn house(layers: &[&str]) -> House {
    let file = house_file(&[&[ONE_ROOM, COOLING, HEAT_COOL, PATIENT], layers].concat());
    House::parse(&file, Path::new("hearth.toml")).expect("a valid house")
}

impl Run {
    fn start(layers: &[&str], saved: Restored) -> Self {
        Self {
            gateway: Gateway::start(house(layers), saved.clone(), Timestamp::UNIX_EPOCH),
            now: Time::ZERO,
            saved,
            disk_answers: true,
            cooled: Vec::new(),
            pump_commands: Vec::new(),
        }
    }

    fn at(&mut self, minute: u64, event: Event) {
        let time = Time::from_start(Duration::from_mins(minute));
        self.act();
        while let Some(due) = self.gateway.deadline().filter(|due| *due <= time) {
            self.now = due;
            self.gateway.advance(due);
            self.act();
        }
        self.now = time;
        self.gateway.handle(time, event);
        self.act();
    }

    /// Runs on to minute 40, with one more event meanwhile. Clears the pump's earlier commands.
    fn lose_pump_from_20_to_23(&mut self, meanwhile: (u64, Event)) {
        self.at(20, message("pump/status", "offline"));
        self.pump_commands.clear();
        let mut events = [
            meanwhile,
            (23, message("pump/status", "online")),
            (40, reading(28)),
        ];
        events.sort_by_key(|(minute, _)| *minute);
        events
            .into_iter()
            .for_each(|(at, event)| self.at(at, event));
    }

    fn act(&mut self) {
        let minute = self.now.since_start().as_secs() / 60;
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Switch { relay, on: true } if relay.as_str() == "ac" => {
                    self.cooled.push(minute);
                }
                Action::Publish(message) if message.topic == "pump/set" => {
                    self.pump_commands.push((minute, message.payload));
                }
                Action::Save { revision, state } if self.disk_answers => {
                    self.saved = Restored::State(state);
                    let saved = Event::Saved { revision, ok: true };
                    self.gateway.handle(self.now, saved);
                }
                _ => {}
            }
        }
    }
}

fn message(topic: &str, payload: &str) -> Event {
    Event::Message {
        topic: topic.into(),
        payload: payload.to_owned().into(),
        retained: false,
    }
}

fn reading(degrees: u8) -> Event {
    message("t/room", &degrees.to_string())
}

/// The room is hot from minute 1, and the broker is away until minute 30.
fn minutes_cooled_after(layers: &[&str], saved: Restored) -> Vec<u64> {
    let mut run = Run::start(layers, saved);
    run.at(1, reading(28));
    run.at(30, Event::Connected(true));
    run.at(40, reading(28));
    run.cooled
}

#[test]
fn after_a_start_with_no_broker_cooling_waits_for_the_heater_that_ran_last() {
    let mut before = Run::start(&[NETWORK_HEATER], Restored::Fresh);
    before.at(0, Event::Connected(true));
    before.at(1, reading(18));
    assert_eq!(minutes_cooled_after(&[NETWORK_HEATER], before.saved), [35]);
}

#[test]
fn after_a_start_with_no_broker_cooling_does_not_wait_for_a_heater_that_never_ran() {
    assert_eq!(
        minutes_cooled_after(&[NETWORK_HEATER], Restored::Fresh),
        [1]
    );
}

#[test]
fn after_a_start_with_no_broker_network_relays_count_towards_the_power_limit() {
    let power = "power_limit = 3000\nrelays.heater.power = 2000\nrelays.ac.power = 2000";
    assert_eq!(
        minutes_cooled_after(&[NETWORK_HEATER, power], Restored::Fresh),
        [30]
    );
}

#[test]
fn cooling_waits_for_a_heater_whose_pin_could_not_be_switched_off() {
    let health = |working| Event::RelayHealth {
        relay: "heater".parse().expect("a valid id"),
        working,
    };
    let mut run = Run::start(&[], Restored::Fresh);
    run.at(1, reading(18));
    run.at(10, reading(28));
    run.at(10, health(false));
    run.at(30, health(true));
    run.at(40, reading(28));
    assert_eq!(run.cooled, [35]);
}

#[test]
fn until_the_disk_answers_either_direction_may_have_run() {
    let mut run = Run::start(&[], Restored::Fresh);
    run.disk_answers = false;
    run.at(1, reading(28));
    run.at(10, reading(28));
    assert_eq!(run.cooled, [5]);
}

#[test]
fn renaming_a_heat_pumps_room_stops_the_compressor_and_leaves_the_reversing_valve() {
    let house = |room: &str| {
        let file = format!(
            r#"
            sensors.room = {{ type = "mqtt", topic = "t/room" }}
            relays.ac = {{ type = "gpio", pin = 5 }}
            relays.ob = {{ type = "gpio", pin = 6 }}
            [rooms.{room}]
            sensor = "room"
            heat = "ac"
            cool = "ac"
            reversing_valve = "ob"
            mode = "heat_cool"
            "#
        );
        House::parse(&file, Path::new("hearth.toml")).expect("a valid house")
    };
    // Even a room that now wants the other direction must let the compressor run down.
    for degrees in [28, 15] {
        let mut run = Run::start(&[], Restored::Fresh);
        run.gateway = Gateway::start(house("den"), Restored::Fresh, Timestamp::UNIX_EPOCH);
        run.at(10, reading(28));
        run.at(11, reading(degrees));
        assert_eq!(run.cooled, [10]);

        (run.gateway).handle(run.now, Event::Reload(Box::new(house("study"))));
        let switched: Vec<_> = std::iter::from_fn(|| run.gateway.poll())
            .filter_map(|action| match action {
                Action::Switch { relay, on } => Some((relay.to_string(), on)),
                _ => None,
            })
            .collect();
        assert_eq!(switched, [("ac".into(), false)], "at {degrees}");
    }
}

#[test]
fn a_pump_that_vanished_rests_by_the_reloaded_min_off_and_the_stage_waits_for_it() {
    let pump = |min_off: u8| {
        format!(
            "rooms.room = {{ pump = 'pump', overrun = '0s' }}
             [relays.pump]
             type = 'mqtt'
             topic = 'pump/set'
             availability_topic = 'pump/status'
             refresh = '1h'
             min_on = '0s'
             min_off = '{min_off}m'"
        )
    };
    // A rest that has been timed is not cut short.
    for (before, after, reloaded_at, commanded_at) in [
        (0, 8, 21, 28),
        (5, 8, 24, 28),
        (8, 0, 21, 23),
        (8, 0, 24, 28),
    ] {
        let mut run = Run::start(&[&pump(before)], Restored::Fresh);
        run.at(0, Event::Connected(true));
        run.at(10, reading(28));
        let reload = Event::Reload(Box::new(house(&[&pump(after)])));
        run.lose_pump_from_20_to_23((reloaded_at, reload));
        let case = format!("from {before} to {after} in minute {reloaded_at}");
        assert_eq!(run.pump_commands, [(commanded_at, "ON".into())], "{case}");
        assert_eq!(run.cooled, [10, commanded_at], "{case}");
    }
}

#[test]
fn only_a_live_on_shows_that_a_pump_which_vanished_kept_its_power() {
    let pump = "rooms.room = { pump = 'pump', overrun = '0s' }
                [relays.pump]
                type = 'mqtt'
                topic = 'pump/set'
                state_topic = 'pump/state'
                availability_topic = 'pump/status'
                refresh = '1h'
                min_on = '0s'
                min_off = '8m'";
    for (retained, said_on_at, commanded_at) in [(true, 21, 28), (true, 24, 28), (false, 24, 24)] {
        let mut run = Run::start(&[pump], Restored::Fresh);
        run.at(0, Event::Connected(true));
        run.at(10, reading(28));
        run.at(10, message("pump/state", "ON"));
        let on = Event::Message {
            topic: "pump/state".into(),
            payload: "ON".into(),
            retained,
        };
        run.lose_pump_from_20_to_23((said_on_at, on));
        let case = format!("on in minute {said_on_at}, retained: {retained}");
        assert_eq!(run.pump_commands, [(commanded_at, "ON".into())], "{case}");
    }
}

#[test]
fn a_pump_that_was_out_of_reach_runs_again_for_a_stage_whose_pin_is_stuck() {
    let pump = "rooms.room = { pump = 'pump', overrun = '0s' }
                relays.pump = { type = 'mqtt', topic = 'pump/set', refresh = '1h', min_off = '0s' }";
    let mut run = Run::start(&[pump], Restored::Fresh);
    run.at(0, Event::Connected(true));
    run.at(10, reading(28));
    run.at(20, Event::Connected(false));
    let off = Event::Command {
        ticket: 0,
        room: Some("room".into()),
        payload: br#"{"mode": "off"}"#.into(),
    };
    run.at(30, off);
    let relay = "ac".parse().expect("a valid id");
    let working = false;
    run.at(30, Event::RelayHealth { relay, working });
    run.at(35, Event::Connected(true));
    assert_eq!(run.pump_commands.last(), Some(&(35, "ON".into())));
}
