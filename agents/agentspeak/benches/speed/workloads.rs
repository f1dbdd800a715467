//! The programs that `../python/peer.py` runs too. Each gives the number of actions taken.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::rc::Rc;

use agentspeak::{Builder, Percepts, Performative, Program, Speech, Term};
use bdi::{Node, Time};

const DEPTH: u64 = 50;

pub struct Acts {
    pub count: Cell<u64>,
    last: RefCell<Term>,
}

impl Acts {
    pub fn new() -> Rc<Self> {
        Rc::new(Self {
            count: Cell::new(0),
            last: RefCell::new(Term::atom("off")),
        })
    }
}

pub fn agent(name: &str, text: &str, acts: &Rc<Acts>) -> Builder {
    let acts = acts.clone();
    let program = Program::parse(name, text, &[("act", 1)]).expect("the program is valid");
    program.agent(name).action("act", 1, move |it| {
        acts.count.update(|count| count + 1);
        acts.last.replace(it[0].clone());
        Ok::<_, Infallible>(())
    })
}

pub fn thermostat(readings: u64) -> u64 {
    let acts = Acts::new();
    let mut agent = agent("thermostat", include_str!("thermostat.asl"), &acts).build();
    let (mut temperature, mut old) = (15.0_f64, None);
    for reading in 0..readings {
        let mode = acts.last.borrow().clone();
        let power = match mode.as_str() {
            Some("heating") => 0.4,
            Some("cooling") => -0.4,
            _ => 0.0,
        };
        temperature = temperature + (10.0 - temperature) * 0.02 + power;
        let target = if reading / 100 % 2 == 1 { 17.0 } else { 21.0 };
        let rounded = (temperature * 10.0 + 0.5).floor() / 10.0;
        let new = Term::literal("room", [Term::number(rounded), Term::number(target), mode]);
        let mut percepts = Percepts::new();
        if let Some(old) = old.replace(new.clone()) {
            percepts.remove(old);
        }
        agent.perceive(Time::ZERO, percepts.add(new));
        agent.run(Time::ZERO);
    }
    acts.count.get()
}

pub fn subgoals(goals: u64) -> u64 {
    let acts = Acts::new();
    let text = "+!count(N) : N > 1 <- !count(N - 1); act(done). +!count(1) <- act(done).";
    let mut agent = agent("counter", text, &acts).build();
    for _ in 0..goals / DEPTH {
        let goal = Term::literal("count", [Term::number(DEPTH as f64)]);
        agent.deliver(Speech::new(Performative::Achieve, goal).into_message());
        agent.run(Time::ZERO);
    }
    acts.count.get()
}

pub fn ping_pong(round_trips: u64) -> u64 {
    let (acts, mut node) = (Acts::new(), Node::new());
    let ping = format!(
        "!pong(0). +!pong(N) : N < {round_trips} <- .send(pong, achieve, ping(N + 1)). +!pong(N)."
    );
    let pong = "+!ping(N)[source(S)] <- act(done); .send(S, achieve, pong(N)).";
    node.add(agent("pong", pong, &acts).build());
    node.add(agent("ping", &ping, &acts).build());
    while node.run(Time::ZERO).is_some() {}
    acts.count.get()
}
