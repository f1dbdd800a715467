//! One running rule: its agent, what it has yet to perceive, and when it may next think.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, VecDeque},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
    time::Duration,
};

use agentspeak::{Percepts, Term};
use bdi::{Agent, Losses, Message, Time};
use hearth_config::{Config, Id};
use jiff::Timestamp;

use super::{
    actions::{self, Host},
    health::Health,
    outbox::Outbox,
    percepts::{Origin, World},
    persistent::{self, Store},
    program, vocabulary,
};
use crate::gateway::{Context, TokenBucket};

const STEPS_PER_TURN: usize = 200;
/// Turns that a rule causes itself: by a timer, by going on, or by talking to rules here.
const OWN_TURNS: TokenBucket = TokenBucket::new(2000, Duration::from_millis(500));
/// The tokens that a turn costs if it uses all its steps.
const FULL_TURN: u32 = 4;
/// Turns for news from outside, so that a rule with one runaway plan still follows the others.
const NEWS_TURNS: TokenBucket = TokenBucket::new(1000, Duration::from_millis(50));
/// Recipients of a broadcast that count as one turn.
const COPIES_PER_TURN: usize = 4;
const PRINTS: TokenBucket = TokenBucket::new(60, Duration::from_secs(30));
const FAILURES: TokenBucket = TokenBucket::new(10, Duration::from_mins(5));
/// All rules share the notifiers' rate with the problems.
const NOTICES: TokenBucket = TokenBucket::new(10, Duration::from_mins(30));
const OUTPUTS_KEPT: usize = 20;
/// Kept at all times, since a rule may act once a day and be asked about afterwards.
const STEPS_KEPT: usize = 100;

/// What a rule printed, or a failure that none of its plans handled.
#[derive(Debug)]
pub(super) struct Output {
    pub at: Timestamp,
    pub is_failure: bool,
    pub text: String,
}

#[derive(Debug)]
pub(super) struct Rule {
    pub id: Id,
    config: hearth_config::Agent,
    /// The origin of each belief in its `topics`.
    topics: Vec<(String, Origin)>,
    /// The percepts whose names the rule uses for beliefs of its own.
    hidden: Vec<&'static str>,
    /// A pattern for each kind of belief that outlasts a restart.
    pub persistent: Vec<Term>,
    pub outbox: Rc<RefCell<Outbox>>,
    pub health: Health,
    pub agent: Agent,
    perceived: BTreeMap<Origin, Vec<Term>>,
    outdated: BTreeSet<Origin>,
    has_news: bool,
    /// When the agent wants its next turn.
    wake_at: Option<Time>,
    own_turns: TokenBucket,
    news_turns: TokenBucket,
    prints: TokenBucket,
    failures: TokenBucket,
    notices: TokenBucket,
    /// The losses that have been reported already.
    losses: Losses,
    pub recent: VecDeque<Output>,
}

impl Rule {
    pub fn start(
        id: &Id,
        cx: &Context,
        host: &Rc<RefCell<Host>>,
        seed: Timestamp,
        store: &Store,
    ) -> Result<Self, String> {
        let house = &cx.config;
        let (config, outbox) = (house.agents[id].clone(), Rc::default());
        let names = house.agents.keys().chain(house.rooms.keys());
        let (mut program, mentions) = (program::of(&config)?, program::mentions(&config));
        let mentions = || mentions.iter().map(|(_, it)| it);
        let persistent = persistent::patterns(mentions());
        let hidden = vocabulary::hidden(&config, mentions());
        store.restore(id, &persistent, &mut program);
        // Random numbers differ between rules and between starts, but not between replays.
        let agent = program
            .agent(id.as_str())
            .all_names(names.map(Id::as_str))
            .seed(BuildHasherDefault::<DefaultHasher>::new().hash_one((id, seed)))
            .bounds(|bounds| {
                bounds.steps_per_turn = STEPS_PER_TURN;
                // An endless loop is ended before it has used up the rule's turns.
                bounds.steps_without_rest = 80_000;
                // Every room of a large house is news at the start.
                bounds.events = 4096;
                bounds.intentions = 1024;
            })
            .log_steps(STEPS_KEPT)
            .limits(|limits| limits.query_steps = 20_000);
        Ok(Self {
            id: id.clone(),
            agent: actions::attach(agent, id, host, &outbox).build(),
            config,
            topics: Origin::of_topics(house, id),
            hidden,
            persistent,
            outbox,
            health: Health::new(),
            perceived: BTreeMap::new(),
            outdated: BTreeSet::new(),
            has_news: false,
            wake_at: Some(cx.now),
            own_turns: OWN_TURNS,
            news_turns: NEWS_TURNS,
            prints: PRINTS,
            failures: FAILURES,
            notices: NOTICES,
            losses: Losses::default(),
            recent: VecDeque::new(),
        })
    }

    /// False once its texts or its keys have been edited.
    pub fn is_as_in(&self, house: &Config) -> bool {
        house.agents.get(&self.id) == Some(&self.config)
            && Origin::of_topics(house, &self.id)
                .iter()
                .all(|it| self.topics.contains(it))
    }

    pub fn follows(&self, origin: &Origin) -> bool {
        !matches!(origin, Origin::Topic(..)) || self.topics.iter().any(|(_, it)| it == origin)
    }

    /// Whether a change there could make the rule act. If not, it learns of that when it next runs.
    pub fn watches(&self, origin: &Origin) -> bool {
        let patterns = origin.patterns();
        patterns.is_empty()
            || patterns
                .iter()
                .any(|it| agentspeak::reacts_to(&self.agent, it))
    }

    pub fn note_change(&mut self, origin: &Origin) {
        if self.follows(origin) {
            self.outdated.insert(origin.clone());
            self.has_news = self.has_news || self.watches(origin);
        }
    }

    pub fn deliver(&mut self, now: Time, message: Message, is_local: bool) {
        self.agent.deliver(message);
        self.wake_at = Some(self.wake_at.map_or(now, |wake_at| wake_at.min(now)));
        self.has_news |= !is_local;
    }

    pub fn charge_for_copies(&mut self, now: Time, recipients: usize) {
        let turns = u32::try_from(recipients / COPIES_PER_TURN).unwrap_or(u32::MAX);
        self.own_turns.spend(now, turns);
    }

    /// When the rule both wants a turn and may have it.
    pub fn due(&self) -> Option<Time> {
        let own = self
            .wake_at
            .map(|wake_at| wake_at.max(self.own_turns.ready_at()));
        let for_news = self.has_news.then(|| self.news_turns.ready_at());
        own.into_iter().chain(for_news).min()
    }

    pub fn is_due(&self, now: Time) -> bool {
        self.due().is_some_and(|due| due <= now)
    }

    /// When the gateway must next attend to the rule, for a turn or otherwise.
    pub fn deadline(&self) -> Option<Time> {
        let others = [self.outbox.borrow().deadline(), self.health.deadline()];
        others.into_iter().flatten().chain(self.due()).min()
    }

    pub fn note_deferral(&mut self, now: Time) {
        let cause = "it sends too many messages, so they go out one a second";
        self.health.note_slowing(now, cause);
    }

    pub fn is_slowed(&self, now: Time) -> bool {
        !self.own_turns.has_token(now)
    }

    /// Perceives and thinks, and gives the messages that it sent and what it lost.
    pub fn take_turn(&mut self, now: Time, world: &World) -> (Vec<Message>, Vec<String>) {
        let is_for_news = std::mem::take(&mut self.has_news) && self.news_turns.take(now);
        for origin in std::mem::take(&mut self.outdated) {
            self.perceive(now, origin, world);
        }
        self.wake_at = self.agent.run(now);
        if !is_for_news {
            let is_full = self.wake_at == Some(now);
            (self.own_turns).spend(now, if is_full { FULL_TURN } else { 1 });
        }
        let losses = self.new_losses();
        (self.agent.outgoing().collect(), losses)
    }

    /// A line for each kind of thing that a limit has cost the rule. The engine logs these itself.
    fn new_losses(&mut self) -> Vec<String> {
        let (now, full) = (self.agent.losses(), "had no room for");
        let before = std::mem::replace(&mut self.losses, now);
        let losses = [
            (now.failures - before.failures, "a limit ended", "plans"),
            (now.events - before.events, full, "events"),
            (now.messages - before.messages, full, "messages"),
            (now.beliefs - before.beliefs, full, "beliefs"),
        ];
        let line = |(count, fate, kind)| format!("{fate} {count} of its {kind}");
        losses.into_iter().filter(|it| it.0 > 0).map(line).collect()
    }

    fn perceive(&mut self, now: Time, origin: Origin, world: &World) {
        let latest = world.of(&origin);
        let current = match &origin {
            Origin::Topic(..) => (self.topics.iter())
                .filter(|(_, it)| *it == origin && !latest.is_empty())
                .map(|(name, _)| Term::literal(name.as_str(), latest.to_vec()))
                .collect(),
            _ => (latest.iter())
                .filter(|it| it.name().is_none_or(|name| !self.hidden.contains(&name)))
                .cloned()
                .collect::<Vec<_>>(),
        };
        let (held, mut changes) = (self.perceived.entry(origin).or_default(), Percepts::new());
        for gone in held.iter().filter(|it| !current.contains(it)) {
            changes.remove(gone.clone());
        }
        for new in current.iter().filter(|it| !held.contains(it)) {
            changes.add(new.clone());
        }
        *held = current;
        self.agent.perceive(now, &changes);
    }

    pub fn keep_output(&mut self, cx: &Context, text: String, is_failure: bool) {
        if is_failure {
            self.health.note_failure(cx.now, &text);
        }
        if self.recent.len() == OUTPUTS_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(Output {
            at: cx.wall(),
            is_failure,
            text,
        });
    }

    pub fn may_log(&mut self, now: Time, is_failure: bool) -> bool {
        match is_failure {
            true => self.failures.take(now),
            false => self.prints.take(now),
        }
    }

    pub fn may_notify(&mut self, now: Time) -> bool {
        self.notices.take(now)
    }

    /// The beliefs to show to an owner.
    pub fn beliefs(&self) -> Vec<Term> {
        let mut beliefs = agentspeak::beliefs(&self.agent);
        // These date from the rule's last turn, and `time` would look like a stopped clock.
        let is_old = |it: &Origin| *it == Origin::Clock || self.outdated.contains(it);
        let old = (self.perceived.iter()).filter(|(it, _)| is_old(it) && !self.watches(it));
        let old = Vec::from_iter(old.flat_map(|(_, percepts)| percepts));
        let is_same = |a: &Term, b: &Term| a.name() == b.name() && a.arguments() == b.arguments();
        beliefs.retain(|belief| !old.iter().any(|it| is_same(it, belief)));
        beliefs
    }
}
