//! Stepping agents and a world in turn.

use std::any::Any;
use std::fmt;
use std::time::{Duration, Instant};

use crate::{Agent, Node, Time};

const SHORTEST_TICK: Duration = Duration::from_millis(1);
/// The most runs at one moment, and deadlines within one tick. Work past either waits for the next
/// tick, so that agents which are never idle cannot stall the simulation.
const RUNS_AT_ONCE: usize = 16;
const DEADLINES_PER_TICK: usize = 10_000;

/// A world for a [`Runner`]. In each tick its methods are called in the order listed here.
pub trait Environment {
    /// What agents are shown, for their [`on_percept`](crate::Builder::on_percept) functions.
    type Percept: Any;

    /// Moves the world on by one tick. By default only agents change it.
    fn update(&mut self, _now: Time) {}

    /// What this agent may perceive, if anything.
    fn percept(&self, agent: &Agent) -> Option<Self::Percept>;

    /// Takes in what this agent has done, by looking at its [skills](Agent::skill). It is called
    /// whenever the agents have run, which is more than once in a tick that has deadlines in it.
    fn react(&mut self, _agent: &mut Agent) {}
}

type Render<E> = Box<dyn FnMut(&E, Time)>;

/// A host for simulations: it owns the clock, a [`Node`] of agents and their [`Environment`].
///
/// In each tick the world is updated, the agents perceive and run, the world reacts, and it is
/// rendered. A plan's deadline between two ticks is met on time, unless agents are too busy to come
/// to rest: then it is met at the next tick.
///
/// ```
/// use bdi::{Agent, Environment, Runner, Time, beliefs};
/// use std::time::Duration;
///
/// beliefs! { Level(u32) }
///
/// struct Bath(u32);
/// impl Environment for Bath {
///     type Percept = Level;
///     fn update(&mut self, _now: Time) { self.0 += 1 }
///     fn percept(&self, _agent: &Agent) -> Option<Level> { Some(Level(self.0)) }
/// }
///
/// let bather = Agent::builder("ann")
///     .on_percept(|level: &Level, update| update.believe(level.clone()))
///     .build();
/// let mut runner = Runner::new(Bath(0), [bather]).tick_every(Duration::from_secs(60));
/// runner.run_for(Duration::from_secs(600));
/// assert_eq!(runner.node().agent("ann").and_then(Agent::belief), Some(Level(10)));
/// ```
pub struct Runner<E> {
    world: E,
    node: Node,
    tick: Duration,
    now: Time,
    render: Option<Render<E>>,
}

impl<E: Environment> Runner<E> {
    /// A runner at [`Time::ZERO`] that ticks once a second.
    pub fn new(world: E, agents: impl IntoIterator<Item = Agent>) -> Self {
        let mut node = Node::new();
        for agent in agents {
            node.add(agent);
        }
        Self {
            world,
            node,
            tick: Duration::from_secs(1),
            now: Time::ZERO,
            render: None,
        }
    }

    /// Sets the length of a tick. Less than a millisecond counts as one.
    #[must_use]
    pub fn tick_every(mut self, tick: Duration) -> Self {
        self.tick = tick.max(SHORTEST_TICK);
        self
    }

    /// Shows `render` the world once in each tick, when it has reacted to the agents.
    #[must_use]
    pub fn on_render(mut self, render: impl FnMut(&E, Time) + 'static) -> Self {
        self.render = Some(Box::new(render));
        self
    }

    /// Runs this many ticks, without waiting.
    pub fn run_ticks(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.run_tick(|_| {});
        }
    }

    /// Runs whole ticks until `span` of virtual time has passed, without waiting.
    pub fn run_for(&mut self, span: Duration) {
        self.run_paced(span, |_| {});
    }

    /// Like [`run_for`](Self::run_for), but the thread sleeps to keep pace with the real clock. If
    /// it falls behind it catches up and skips nothing, so the results are the same.
    pub fn run_in_real_time(&mut self, span: Duration) {
        let (start, real_start) = (self.now, Instant::now());
        self.run_paced(span, |moment| {
            std::thread::sleep((moment - start).saturating_sub(real_start.elapsed()));
        });
    }

    /// When the next tick begins.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The world.
    pub fn world(&self) -> &E {
        &self.world
    }

    /// The world, to change between ticks.
    pub fn world_mut(&mut self) -> &mut E {
        &mut self.world
    }

    /// The agents.
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// The agents, to add to or send a message to between ticks.
    pub fn node_mut(&mut self) -> &mut Node {
        &mut self.node
    }

    fn run_paced(&mut self, span: Duration, wait_until: impl Fn(Time)) {
        let end = self.now + span;
        while self.now < end {
            self.run_tick(&wait_until);
        }
    }

    fn run_tick(&mut self, wait_until: impl Fn(Time)) {
        let (start, end) = (self.now, self.now + self.tick);
        self.world.update(start);
        for agent in self.node.agents_mut() {
            if let Some(percept) = self.world.percept(agent) {
                agent.perceive(start, &percept);
            }
        }
        let mut next = self.run_agents(start);
        if let Some(render) = &mut self.render {
            render(&self.world, start);
        }
        for _ in 0..DEADLINES_PER_TICK {
            let Some(deadline) = next.filter(|deadline| *deadline < end) else {
                break;
            };
            wait_until(deadline);
            next = self.run_agents(deadline);
        }
        wait_until(end);
        self.now = end;
    }

    /// Gives the next deadline, if the agents came to rest.
    fn run_agents(&mut self, now: Time) -> Option<Time> {
        let next = (0..RUNS_AT_ONCE)
            .map(|_| self.node.run(now))
            .find(|next| *next != Some(now));
        for agent in self.node.agents_mut() {
            self.world.react(agent);
        }
        next.flatten()
    }
}

impl<E> fmt::Debug for Runner<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("now", &self.now)
            .field("node", &self.node)
            .finish_non_exhaustive()
    }
}
