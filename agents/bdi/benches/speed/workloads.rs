//! The workloads of `js-son/peer.js`, written as a user would, with the default bounds.

use std::time::Duration;

use bdi::{Agent, Belief, Cx, Goal, Message, Node, Result, Time};

const TOLERANCE: f64 = 0.5;
const DEPTH: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Off,
    Heating,
    Cooling,
}

/// What the thermostat perceives and, with the temperature rounded, believes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Room {
    temperature: f64,
    target: f64,
    mode: Mode,
}
impl Belief for Room {}

impl Room {
    fn rounded(self) -> Self {
        Self {
            temperature: (self.temperature * 10.0 + 0.5).floor() / 10.0,
            ..self
        }
    }

    fn needs_heat(&self) -> bool {
        self.temperature < self.target - TOLERANCE && self.mode != Mode::Heating
    }

    fn needs_cooling(&self) -> bool {
        self.temperature > self.target + TOLERANCE && self.mode != Mode::Cooling
    }

    fn has_reached_target(&self) -> bool {
        match self.mode {
            Mode::Off => false,
            Mode::Heating => self.temperature >= self.target,
            Mode::Cooling => self.temperature <= self.target,
        }
    }
}

fn switch(cx: &Cx, to: Mode) -> Result {
    cx.act("switch", |mode: &mut Mode| *mode = to)
}

/// The host hands over each reading as a belief, as it does to JS-son.
pub fn thermostat(readings: u64) -> u64 {
    control(readings, |agent, now, room| {
        agent.believe(now, room.rounded())
    })
}

/// The agent turns each raw reading into a belief, which is more than JS-son is asked to do.
pub fn perceiving(readings: u64) -> u64 {
    control(readings, |agent, now, room| agent.perceive(now, &room))
}

/// Three plans in a closed loop; the target moves every 100 readings. Counts the switches.
fn control(readings: u64, show: impl Fn(&mut Agent, Time, Room)) -> u64 {
    let mut agent = Agent::builder("thermostat")
        .skill(Mode::Off)
        .on_percept(|room: &Room, update| update.believe(room.rounded()))
        .on_belief_if(
            |room: &Room, _| room.needs_heat(),
            async |cx, _| switch(cx, Mode::Heating),
        )
        .on_belief_if(
            |room: &Room, _| room.needs_cooling(),
            async |cx, _| switch(cx, Mode::Cooling),
        )
        .on_belief_if(
            |room: &Room, _| room.has_reached_target(),
            async |cx, _| switch(cx, Mode::Off),
        )
        .build();
    let (mut temperature, mut mode, mut switches) = (15.0, Mode::Off, 0);
    let mut now = Time::ZERO;
    for reading in 0..readings {
        let power = match mode {
            Mode::Off => 0.0,
            Mode::Heating => 0.4,
            Mode::Cooling => -0.4,
        };
        temperature = temperature + (10.0 - temperature) * 0.02 + power;
        let room = Room {
            temperature,
            target: if reading / 100 % 2 == 0 { 21.0 } else { 17.0 },
            mode,
        };
        now += Duration::from_secs(1);
        show(&mut agent, now, room);
        agent.run(now);
        mode = *agent.skill().expect("it was built with this skill");
        switches += u64::from(mode != room.mode);
    }
    switches
}

/// A skill that counts its uses.
pub struct Tally(pub u64);

impl Tally {
    pub fn add_one(cx: &Cx) -> Result {
        cx.act("count", |Self(count)| *count += 1)
    }

    pub fn of(agent: Option<&Agent>) -> u64 {
        let tally = agent.and_then(Agent::skill::<Self>);
        tally.map_or(0, |tally| tally.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Ping(u64);
impl Goal for Ping {
    type Output = ();
}

#[derive(Clone, Debug, PartialEq)]
struct Pong(u64);
impl Goal for Pong {
    type Output = ();
}

/// Two agents send each other goals by name, through their node. Counts the round trips.
pub fn ping_pong(trips: u64) -> u64 {
    let ping = Agent::builder("ping")
        .goal(Pong(0))
        .on_goal_if(
            move |Pong(n), _| *n < trips,
            async |cx, Pong(n)| cx.send("pong", Message::achieve(Ping(n + 1))),
        )
        .on_goal(async |_, Pong(_)| Ok(()));
    let pong = Agent::builder("pong")
        .skill(Tally(0))
        .on_goal(async |cx, Ping(n)| {
            Tally::add_one(cx)?;
            cx.reply(Message::achieve(Pong(n)))
        });
    let mut node = Node::new();
    node.add(ping.build());
    node.add(pong.build());
    while node.run(Time::ZERO).is_some() {}
    Tally::of(node.agent("pong"))
}

#[derive(Clone, Debug, PartialEq)]
struct Count(u64);
impl Goal for Count {
    type Output = ();
}

/// Chains of nested goals, each of which acts once its sub-goal has returned. Counts the goals.
pub fn subgoals(goals: u64) -> u64 {
    let mut agent = Agent::builder("counter")
        .skill(Tally(0))
        .on_goal_if(
            |Count(n), _| *n > 1,
            async |cx, Count(n)| {
                cx.achieve(Count(n - 1)).await?;
                Tally::add_one(cx)
            },
        )
        .on_goal(async |cx, Count(_)| Tally::add_one(cx))
        .build();
    for _ in 0..goals / DEPTH {
        agent.achieve(Count(DEPTH));
        agent.run(Time::ZERO);
    }
    Tally::of(Some(&agent))
}
