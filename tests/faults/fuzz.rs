//! Payloads and state files, damaged at random. None may panic the gateway or stop its heating.

use std::{path::Path, sync::LazyLock, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored, SavedState};
use hearth_config::House;
use jiff::Timestamp;
use proptest::{prelude::*, sample, test_runner::RngSeed};
use serde_json::Value;

const HOUSE: &str = r#"
timezone = "Europe/Berlin"
agents.rule = { file = "rule.asl", topics.people = "home/people" }
schedules.day = [{ at = "06:30", target = 21 }, { at = "22:30", preset = "eco" }]
plants.boiler = { heat = "burner", cool = "chiller", pump = "pump" }

[sensors]
bare = { type = "mqtt", topic = "bare", availability_topic = "bare/up" }
json = { type = "mqtt", topic = "json", field = "air.t", match = { id = 7 } }
zigbee = { type = "zigbee2mqtt", device = "zigbee" }
tasmota = { type = "tasmota", device = "tasmota" }
shelly = { type = "shelly", device = "shelly", channel = 100 }
witness = { type = "mqtt", topic = "witness" }

[contacts]
door = { type = "mqtt", topic = "door", field = "state" }
window = { type = "zigbee2mqtt", device = "window" }

[relays]
burner = { type = "mqtt", topic = "burner/set", state_topic = "burner" }
chiller = { type = "zigbee2mqtt", device = "chiller" }
pump = { type = "tasmota", device = "pump" }
valve = { type = "shelly", device = "valve" }
witness = { type = "gpio", pin = 5 }

[rooms.hall]
sensor = ["bare", "json", "zigbee", "tasmota", "shelly"]
combine = "mean"
control = "adaptive"
limits = [{ sensor = "json", max = 27 }]
plant = "boiler"
valve = "valve"
windows = ["door", "window"]
presets = { eco = 17 }
schedule = "day"

[rooms.witness]
sensor = "witness"
heat = "witness"
"#;
const RULE: &str = "+people(N) : N > 0 <- set_target(hall, N). +!warm(T) <- set_target(hall, T).";

/// A good payload for each parser.
#[rustfmt::skip]
const MESSAGES: [(&str, &str); 24] = [
    ("bare", "19.5"),
    ("bare/up", "online"),
    ("json", r#"{"id":7,"air":{"t":28.5,"humidity":40},"last_seen":1799668800000}"#),
    ("zigbee2mqtt/zigbee", r#"{"temperature":19.5,"humidity":40,"last_seen":"2027-01-11T12:00:00Z"}"#),
    ("zigbee2mqtt/bridge/state", r#"{"state":"online"}"#),
    ("tele/tasmota/SENSOR", r#"{"DS18B20":{"Id":"01","Temperature":67.1},"TempUnit":"F"}"#),
    ("shelly/events/rpc", r#"{"method":"NotifyStatus","params":{"temperature:100":{"tC":19.5}}}"#),
    ("door", r#"{"state":"OFF"}"#),
    ("zigbee2mqtt/window", r#"{"contact":true}"#),
    ("burner", "OFF"),
    ("zigbee2mqtt/chiller", r#"{"state":"OFF"}"#),
    ("stat/pump/RESULT", r#"{"POWER":"OFF"}"#),
    ("tele/pump/LWT", "Online"),
    ("valve/status/switch:0", r#"{"output":false}"#),
    ("valve/hearth/rpc", r#"{"id":2,"result":{"was_on":true}}"#),
    ("hearth/rooms/hall/set/target", "21,5"),
    ("hearth/rooms/hall/set", r#"{"mode":"heat_cool","target_low":19,"target_high":24,"until":"forever"}"#),
    ("hearth/rooms/hall/set", r#"{"preset":"eco","until":"2027-01-13T18:00"}"#),
    ("hearth/rooms/hall/set", r#"{"target":23,"for":"30h"}"#),
    ("hearth/set", r#"{"mode":"heat","until":"22:30"}"#),
    ("hearth/agents/hall/inbox", r#"{"from":"x","performative":"askOne","content":"temperature(T)"}"#),
    ("hearth/agents/rule/inbox", r#"{"from":"x","performative":"tell","content":"a([1,f(2)])[b]"}"#),
    ("hearth/agents/rule/inbox", r#"{"from":"x","performative":"achieve","content":"warm(21)"}"#),
    ("home/people", "0"),
];

/// Values at the edge of some parser's or some calculation's range.
const EXTREMES: &str = r#"null true [] {} "" "é" 0 -1 0.5 1e308 -1e308 1e-308 2147483647 -2147483648
    9223372036854775807 -9223372036854775808 18446744073709551615 "NaN" "inf" "1e999" "cool" "999999d"
    "9999-12-30T22:00:00Z" "-009999-01-02T01:59:59Z" "9999-12-31T23:59" "24:00" [[[[0]]]]"#;

static SAVED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut run = Run::start(Restored::Fresh);
    for _ in 0..3 {
        for (topic, payload) in MESSAGES {
            run.send(topic, payload.into(), false);
        }
        run.wait(60);
    }
    run.gateway.stop(run.now);
    run.act();
    run.saved
});

#[derive(Debug, Clone)]
enum Damage {
    Bytes {
        at: sample::Index,
        cut: usize,
        junk: Vec<u8>,
    },
    Value {
        at: sample::Index,
        extreme: &'static str,
    },
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let junk = prop::collection::vec(any::<u8>(), 0..6);
        let extreme = sample::select(Vec::from_iter(EXTREMES.split_whitespace()));
        prop_oneof![
            1 => (any::<sample::Index>(), 0..6_usize, junk).prop_map(|(at, cut, junk)| Self::Bytes { at, cut, junk }),
            3 => (any::<sample::Index>(), extreme).prop_map(|(at, extreme)| Self::Value { at, extreme }),
        ]
    }

    fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Bytes { at, cut, junk } => {
                let at = at.index(bytes.len());
                [
                    &bytes[..at],
                    junk,
                    bytes.get(at + cut..).unwrap_or_default(),
                ]
                .concat()
            }
            Self::Value { at, extreme } => {
                let mut whole = serde_json::from_slice(bytes).unwrap_or_default();
                let mut leaves = leaves(&mut whole);
                let at = at.index(leaves.len());
                *leaves[at] = serde_json::from_str(extreme).expect("an extreme is JSON");
                whole.to_string().into()
            }
        }
    }
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

struct Run {
    gateway: Gateway,
    now: Time,
    saved: Vec<u8>,
    witness_is_heated: bool,
}

impl Run {
    fn start(restored: Restored) -> Self {
        let mut house = House::parse(HOUSE, Path::new("hearth.toml")).expect("a valid house");
        for agent in house.agents.values_mut() {
            agent.sources.insert(agent.file.clone(), RULE.into());
        }
        let mut run = Self {
            gateway: Gateway::start(house, restored, Timestamp::constant(1_799_668_800, 0)),
            now: Time::ZERO,
            saved: Vec::new(),
            witness_is_heated: false,
        };
        run.gateway.handle(run.now, Event::Connected(true));
        run.act();
        run
    }

    fn send(&mut self, topic: &str, payload: Vec<u8>, retained: bool) {
        let topic = topic.into();
        self.gateway.handle(
            self.now,
            Event::Message {
                topic,
                payload,
                retained,
            },
        );
        self.act();
    }

    fn wait(&mut self, minutes: u64) {
        let end = self.now + Duration::from_mins(minutes);
        for _ in 0..10_000 {
            self.now = self
                .gateway
                .deadline()
                .map_or(end, |due| due.clamp(self.now, end));
            self.gateway.advance(self.now);
            self.act();
            if self.now == end {
                return;
            }
        }
        panic!("the gateway never sleeps");
    }

    fn act(&mut self) {
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Switch { on, .. } => self.witness_is_heated = on,
                Action::Save { revision, state } => {
                    self.saved = state.encode();
                    self.gateway
                        .handle(self.now, Event::Saved { revision, ok: true });
                }
                Action::Publish(_) | Action::Reply { .. } | Action::Log(_) => {}
            }
        }
    }

    /// A freezing room is heated whatever has been set, and what is saved can be read.
    fn prove_it_works(mut self) {
        self.send("witness", "2".into(), false);
        self.wait(6);
        assert!(self.witness_is_heated);
        self.gateway.stop(self.now);
        self.act();
        SavedState::decode(&self.saved).expect("the state can be read back");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_damaged_payload_stops_the_heating(
        messages in prop::collection::vec(
            (sample::select(&MESSAGES[..]), Damage::any(), prop::bool::weighted(0.1)),
            1..30,
        ),
    ) {
        let mut run = Run::start(Restored::Fresh);
        for ((topic, payload), damage, retained) in messages {
            run.send(topic, damage.apply(payload.as_bytes()), retained);
        }
        run.prove_it_works();
    }

    #[test]
    fn a_damaged_state_is_refused_or_does_no_harm(damage in Damage::any()) {
        let state = SavedState::decode(&damage.apply(&SAVED));
        let mut run = Run::start(state.map_or(Restored::Ruined, Restored::State));
        for reading in ["18", "18.2"] {
            run.send("json", format!(r#"{{"id":7,"air":{{"t":{reading}}}}}"#).into(), false);
            run.wait(15);
        }
        run.prove_it_works();
    }
}

#[test]
fn the_undamaged_payloads_are_understood_and_fill_the_state() {
    let mut run = Run::start(Restored::Fresh);
    for (topic, payload) in MESSAGES {
        run.send(topic, payload.into(), false);
    }
    assert!(run.gateway.dropped().all(|(_, count)| count == 0));
    let state = String::from_utf8_lossy(&SAVED);
    for part in ["holds", "target_low", "learned", "used", "tripped", "rests"] {
        assert!(state.contains(part), "{state} has no {part}");
    }
}

#[test]
fn a_state_cut_short_anywhere_is_refused() {
    assert!((0..SAVED.len()).all(|length| SavedState::decode(&SAVED[..length]).is_err()));
}
