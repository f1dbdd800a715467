//! Two rooms, each with a thermostat of three plans. The study's has a fourth: a gentler eco stage.
//!
//! Shows perception, guards, the order of plans, skills and a runner.

use std::collections::BTreeMap;

use bdi::{Agent, Cx, Environment, Plans, Runner, Time, beliefs};

const READINGS: u64 = 20_000;
const OUTDOORS: f64 = 10.0;
const TOLERANCE: f64 = 0.5;
/// The eco stage is enough within this many degrees of the target.
const ECO_BAND: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Mode {
    #[default]
    Off,
    Heating,
    Eco,
    Cooling,
}

beliefs! {
    Reading { celsius: f64, target: f64, mode: Mode },
}

impl Reading {
    fn is_cold(&self) -> bool {
        self.celsius < self.target - TOLERANCE
    }

    fn is_hot(&self) -> bool {
        self.celsius > self.target + TOLERANCE
    }

    fn has_arrived(&self) -> bool {
        match self.mode {
            Mode::Heating | Mode::Eco => self.celsius >= self.target,
            Mode::Cooling => self.celsius <= self.target,
            Mode::Off => false,
        }
    }
}

/// The agent's skill.
#[derive(Default)]
struct HeatPump {
    mode: Mode,
}

fn switch(cx: &Cx, mode: Mode) -> bdi::Result {
    cx.act("switch", |pump: &mut HeatPump| pump.mode = mode)
}

/// The first plan that applies runs, so `stages` take precedence over the three here.
fn thermostat(room: &str, stages: Plans) -> Agent {
    Agent::builder(room)
        .skill(HeatPump::default())
        .on_percept(|reading: &Reading, update| update.believe(reading.clone()))
        .plans(stages)
        .on_belief_if(
            |room: &Reading, _| room.is_cold(),
            async |cx, _| switch(cx, Mode::Heating),
        )
        .on_belief_if(
            |room: &Reading, _| room.is_hot(),
            async |cx, _| switch(cx, Mode::Cooling),
        )
        .on_belief_if(
            |room: &Reading, _| room.has_arrived(),
            async |cx, _| switch(cx, Mode::Off),
        )
        .build()
}

fn eco_stage() -> Plans {
    Plans::new().on_belief_if(
        |room: &Reading, _| room.is_cold() && room.celsius >= room.target - ECO_BAND,
        async |cx, _| switch(cx, Mode::Eco),
    )
}

struct Room {
    celsius: f64,
    mode: Mode,
    switches: u32,
}

struct House {
    rooms: BTreeMap<&'static str, Room>,
    target: f64,
}

impl Environment for House {
    type Percept = Reading;

    fn update(&mut self, now: Time) {
        let is_day = (now.since_start().as_secs() / 100).is_multiple_of(2);
        self.target = if is_day { 21.0 } else { 17.0 };
        for room in self.rooms.values_mut() {
            room.celsius += (OUTDOORS - room.celsius) * 0.02;
            room.celsius += match room.mode {
                Mode::Off => 0.0,
                Mode::Heating => 0.4,
                Mode::Eco => 0.25,
                Mode::Cooling => -0.4,
            };
        }
    }

    /// Each agent feels only the room that it is named after.
    fn percept(&self, agent: &Agent) -> Option<Reading> {
        let room = self.rooms.get(agent.name())?;
        Some(Reading {
            celsius: (room.celsius * 10.0).round() / 10.0,
            target: self.target,
            mode: room.mode,
        })
    }

    fn react(&mut self, agent: &mut Agent) {
        if let Some(room) = self.rooms.get_mut(agent.name())
            && let Some(pump) = agent.skill::<HeatPump>()
            && pump.mode != room.mode
        {
            room.mode = pump.mode;
            room.switches += 1;
        }
    }
}

fn output() -> String {
    let cold_room = || Room {
        celsius: 15.0,
        mode: Mode::Off,
        switches: 0,
    };
    let house = House {
        rooms: BTreeMap::from([("hall", cold_room()), ("study", cold_room())]),
        target: 21.0,
    };
    let hall = thermostat("hall", Plans::new());
    let study = thermostat("study", eco_stage());
    let mut runner = Runner::new(house, [hall, study]);
    runner.run_ticks(READINGS);
    let report = |(name, room): (&&str, &Room)| {
        format!(
            "{name}: {} switches in {READINGS} readings\n",
            room.switches
        )
    };
    runner.world().rooms.iter().map(report).collect()
}

fn main() {
    print!("{}", output());
}

#[test]
fn the_hall_switches_5299_times_and_the_eco_stage_less_often() {
    let output = output();
    assert!(output.starts_with("hall: 5299 switches in 20000 readings\n"));
    assert_eq!(output, include_str!("output/thermostat.txt"));
}
