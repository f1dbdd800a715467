//! Several agents that share a clock, an environment and message delivery.

use std::any::Any;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::mem;
use std::rc::Rc;

use crate::bounds::count_loss;
use crate::{Agent, Message, Time};

type Filter = Box<dyn Fn(&Agent, &dyn Any) -> bool>;
type Transport = Box<dyn FnMut(&Message) -> bool>;

/// Turns in one run beyond the first of each agent that had work. They let a conversation go on
/// within a run, without letting an endless one keep the host waiting.
const EXTRA_TURNS: usize = 1024;

const NO_SUCH_AGENT: &str = "no such agent";

struct Member {
    agent: Agent,
    is_queued: bool,
    deadline: Option<Time>,
}

impl Member {
    fn wake(&mut self, place: usize, ready: &mut VecDeque<usize>) -> &mut Agent {
        if !mem::replace(&mut self.is_queued, true) {
            ready.push_back(place);
        }
        &mut self.agent
    }
}

/// A group of agents. It carries their messages, and runs only those that have something to do.
///
/// ```
/// use bdi::{Agent, Message, Node, Time, beliefs, goals};
///
/// beliefs! { Hello }
/// goals! { Greet }
///
/// let mut node = Node::new();
/// node.add(Agent::builder("bob").build());
/// node.add(
///     Agent::builder("ann")
///         .goal(Greet)
///         .on_goal(async |cx, Greet| cx.send("bob", Message::tell(Hello)))
///         .build(),
/// );
/// assert_eq!(node.run(Time::ZERO), None);
/// assert_eq!(node.agent("bob").and_then(Agent::belief), Some(Hello));
/// ```
#[derive(Default)]
pub struct Node {
    members: Vec<Member>,
    /// Only the host adds names, so the hasher needs no random seed.
    places: HashMap<Rc<str>, usize, BuildHasherDefault<DefaultHasher>>,
    ready: VecDeque<usize>,
    deadlines: BTreeSet<(Time, usize)>,
    filters: Vec<Filter>,
    transport: Option<Transport>,
    undelivered: u64,
    now: Time,
}

impl Node {
    /// A node with no agents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an agent. One that had its name is replaced, and given back.
    pub fn add(&mut self, agent: Agent) -> Option<Agent> {
        let name = agent.cx.mind.name.clone();
        let place = *self.places.entry(name).or_insert(self.members.len());
        let replaced = match self.members.get_mut(place) {
            Some(member) => Some(mem::replace(&mut member.agent, agent)),
            None => {
                self.members.push(Member {
                    agent,
                    is_queued: false,
                    deadline: None,
                });
                None
            }
        };
        self.wake(place);
        replaced
    }

    /// Takes out the agent of this name. It costs time in proportion to the number of agents.
    pub fn remove(&mut self, name: &str) -> Option<Agent> {
        let gone = self.places.remove(name)?;
        let close_gap = |place: usize| place - usize::from(place > gone);
        self.set_deadline(gone, None);
        self.ready.retain(|place| *place != gone);
        for place in self.places.values_mut().chain(&mut self.ready) {
            *place = close_gap(*place);
        }
        self.deadlines = self
            .deadlines
            .iter()
            .map(|&(at, place)| (at, close_gap(place)))
            .collect();
        Some(self.members.remove(gone).agent)
    }

    /// The agent of this name.
    pub fn agent(&self, name: &str) -> Option<&Agent> {
        Some(&self.members[*self.places.get(name)?].agent)
    }

    /// The agent of this name, to give it something. It gets a turn in the next run.
    pub fn agent_mut(&mut self, name: &str) -> Option<&mut Agent> {
        let place = *self.places.get(name)?;
        Some(self.wake(place))
    }

    /// The agents, in the order in which they were added.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.members.iter().map(|member| &member.agent)
    }

    /// The agents in the same order, to give them something. Each that is reached gets a turn in the
    /// next run.
    pub fn agents_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        let ready = &mut self.ready;
        let members = self.members.iter_mut().enumerate();
        members.map(move |(place, member)| member.wake(place, ready))
    }

    /// Lets an agent see a published `P` only if `may_perceive` says so.
    pub fn filter<P: Any>(&mut self, may_perceive: impl Fn(&Agent, &P) -> bool + 'static) {
        self.filters.push(Box::new(move |agent, percept| {
            percept
                .downcast_ref()
                .is_none_or(|percept| may_perceive(agent, percept))
        }));
    }

    /// Shows a perception to every agent that no [filter](Self::filter) hides it from. To show it to
    /// one, at a cost that does not depend on the others, use [`agent_mut`](Self::agent_mut).
    pub fn publish<P: Any>(&mut self, now: Time, percept: &P) {
        for place in 0..self.members.len() {
            let agent = &self.members[place].agent;
            if self
                .filters
                .iter()
                .all(|may_perceive| may_perceive(agent, percept))
            {
                self.wake(place).perceive(now, percept);
            }
        }
    }

    /// Connects a transport to agents elsewhere. It is given each message that an agent here sends
    /// to a name that is not here, and each broadcast, and says whether it took it.
    pub fn connect(&mut self, transport: impl FnMut(&Message) -> bool + 'static) {
        self.transport = Some(Box::new(transport));
    }

    /// Delivers a message from the host or a transport. It is never handed back to the transport.
    pub fn deliver(&mut self, message: Message) {
        if let Some(message) = self.deliver_here(message) {
            self.lose(&message, NO_SUCH_AGENT);
        }
    }

    /// How many messages were dropped because no agent had the name, or the transport turned them
    /// down. A broadcast that it turns down counts, though it still reaches the agents here.
    pub fn undelivered(&self) -> u64 {
        self.undelivered
    }

    /// Gives turns to the agents with something to do at `now`, and the next moment at which one
    /// will have more. That is `now` itself if work is left: see [`Agent::run`].
    pub fn run(&mut self, now: Time) -> Option<Time> {
        self.now = self.now.max(now);
        while let Some(&(deadline, place)) = self.deadlines.first()
            && deadline <= self.now
        {
            self.set_deadline(place, None);
            self.wake(place);
        }
        for _ in 0..self.ready.len() + EXTRA_TURNS {
            let Some(place) = self.ready.pop_front() else {
                break;
            };
            self.members[place].is_queued = false;
            // An agent that was cut short is due again now. It waits for the next run even if it
            // has mail, or messages would multiply its steps per turn.
            if self.members[place].deadline == Some(self.now) {
                continue;
            }
            let deadline = self.members[place].agent.run(self.now);
            self.set_deadline(place, deadline);
            while let Some(message) = self.members[place].agent.next_outgoing() {
                self.route(message);
            }
        }
        if self.ready.is_empty() {
            self.deadlines.first().map(|&(deadline, _)| deadline)
        } else {
            Some(self.now)
        }
    }

    fn route(&mut self, message: Message) {
        if message.recipient().is_none() && self.transport.is_some() {
            self.send_away(&message);
        }
        if let Some(message) = self.deliver_here(message) {
            self.send_away(&message);
        }
    }

    /// Gives the message back if its recipient is not here.
    fn deliver_here(&mut self, message: Message) -> Option<Message> {
        let Some(recipient) = message.recipient() else {
            for place in 0..self.members.len() {
                if message.sender() != Some(self.members[place].agent.name()) {
                    self.wake(place).deliver(message.clone());
                }
            }
            return None;
        };
        let Some(&place) = self.places.get(recipient) else {
            return Some(message);
        };
        self.wake(place).deliver(message);
        None
    }

    fn send_away(&mut self, message: &Message) {
        match self.transport.as_mut().map(|transport| transport(message)) {
            Some(true) => {}
            Some(false) => self.lose(message, "the transport turned it down"),
            None => self.lose(message, NO_SUCH_AGENT),
        }
    }

    /// The content stays out of the log: it may be large, or private.
    fn lose(&mut self, message: &Message, why: &str) {
        let recipient = message.recipient().unwrap_or("all elsewhere");
        let what = format_args!("dropped a message to {recipient:?}: {why}");
        count_loss(&mut self.undelivered, "node", what);
    }

    fn wake(&mut self, place: usize) -> &mut Agent {
        self.members[place].wake(place, &mut self.ready)
    }

    fn set_deadline(&mut self, place: usize, deadline: Option<Time>) {
        let old = mem::replace(&mut self.members[place].deadline, deadline);
        if old != deadline {
            if let Some(old) = old {
                self.deadlines.remove(&(old, place));
            }
            self.deadlines
                .extend(deadline.map(|deadline| (deadline, place)));
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.agents()).finish()
    }
}
