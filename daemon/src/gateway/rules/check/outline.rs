//! What each rule names, and where its beliefs and goals can come from.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use agentspeak::{Mention, Role, Term};
use hearth_config::{Agent, Config, Id};
use indexmap::IndexMap;

use super::super::{
    order::{self, one_or_more},
    program,
    vocabulary::{self, Argument},
};

/// Literals, by name and number of arguments.
#[derive(Default)]
pub(super) struct Literals {
    by_kind: BTreeMap<(String, usize), BTreeSet<Term>>,
    /// One of them is a variable.
    pub has_any: bool,
}

impl Literals {
    fn add(&mut self, term: &Term) {
        match term.name() {
            Some(name) => {
                let kind = (name.into(), term.arguments().len());
                self.by_kind.entry(kind).or_default().insert(term.clone());
            }
            None => self.has_any = true,
        }
    }

    pub fn like(&self, term: &Term) -> Option<&BTreeSet<Term>> {
        self.by_kind
            .get(&(term.name()?.into(), term.arguments().len()))
    }

    pub fn kinds(&self) -> impl Iterator<Item = (&str, usize)> + Clone {
        self.by_kind
            .keys()
            .map(|(name, arity)| (name.as_str(), *arity))
    }
}

pub(super) struct Outline<'a> {
    pub id: &'a Id,
    pub config: &'a Agent,
    pub mentions: Vec<(&'a Path, Mention)>,
    /// What it believes by itself, is told by a rule here, or expects from a named source.
    pub beliefs: Literals,
    pub plans: Literals,
    pub goals: Literals,
    /// The places in its own beliefs that hold rooms, by name, number of arguments and place. True if
    /// whatever stands there is commanded, and false if it is only looked up.
    pub room_places: BTreeMap<(String, usize, usize), bool>,
}

/// A `.send` or a `.broadcast`.
pub(super) struct Sent<'a> {
    /// `None` for a broadcast.
    pub to: Option<&'a Term>,
    /// `None` for a variable.
    pub performative: Option<&'a str>,
    pub content: &'a Term,
}

impl<'a> Sent<'a> {
    pub fn of(action: &'a Term) -> Option<Self> {
        let (to, performative, content) = match (action.name()?, action.arguments()) {
            (".send", [to, performative, content, ..]) => (Some(to), performative, content),
            (".broadcast", [performative, content]) => (None, performative, content),
            _ => return None,
        };
        let performative = performative.as_str();
        Some(Self {
            to,
            performative,
            content,
        })
    }

    fn may_reach(&self, rule: &Id) -> bool {
        let may_be = |it: &&Term| it.as_str().is_none_or(|it| it == rule.as_str());
        self.to.is_none_or(|to| one_or_more(to).iter().any(may_be))
    }

    fn may_be(&self, performatives: [&str; 2]) -> bool {
        self.performative
            .is_none_or(|it| performatives.contains(&it))
    }
}

impl<'a> Outline<'a> {
    pub fn of_all(house: &'a Config) -> IndexMap<&'a Id, Self> {
        let rules = house.agents.iter().map(|(id, it)| (id, Self::of(id, it)));
        let mut rules = IndexMap::<_, _>::from_iter(rules);
        let mentions = rules.values().flat_map(|it| &it.mentions);
        let actions =
            mentions.filter(|(_, it)| it.role == Role::Action && Sent::of(&it.term).is_some());
        for action in Vec::from_iter(actions.map(|(_, it)| it.term.clone())) {
            let told = Sent::of(&action).filter(|it| it.may_be(["tell", "signal"]));
            for sent in told.iter() {
                for rule in rules.values_mut().filter(|it| sent.may_reach(it.id)) {
                    one_or_more(sent.content)
                        .into_iter()
                        .for_each(|it| rule.beliefs.add(it));
                }
            }
        }
        rules
    }

    fn of(id: &'a Id, config: &'a Agent) -> Self {
        let mentions = program::mentions(config);
        let [mut beliefs, mut plans, mut goals] = <[Literals; 3]>::default();
        for (_, Mention { role, term, .. }) in &mentions {
            match role {
                Role::Fact | Role::Derived => beliefs.add(term),
                Role::Needed if term.name().is_some() && is_from_an_agent(term) => {
                    beliefs.add(term)
                }
                Role::Plan => plans.add(term),
                Role::Goal => goals.add(term),
                // With no argument to take it, the answer to a question is believed.
                Role::Action if term.arguments().len() < 4 => {
                    let asked = Sent::of(term).filter(|it| it.may_be(["askOne", "askAll"]));
                    asked.into_iter().for_each(|it| beliefs.add(it.content));
                }
                _ => {}
            }
        }
        Self {
            room_places: room_places(&mentions),
            id,
            config,
            mentions,
            beliefs,
            plans,
            goals,
        }
    }
}

fn is_from_an_agent(belief: &Term) -> bool {
    let sources = belief
        .annotations()
        .filter(|it| it.name() == Some("source"));
    (sources.flat_map(Term::arguments)).any(|it| !matches!(it.as_str(), Some("self" | "percept")))
}

/// Follows a variable within one clause, from a belief such as `spare(Room)` to where a room must be.
fn room_places(mentions: &[(&Path, Mention)]) -> BTreeMap<(String, usize, usize), bool> {
    let mut places = BTreeMap::new();
    for clause in mentions.chunk_by(|a, b| (a.0, a.1.clause) == (b.0, b.1.clause)) {
        let rooms_in = |role, takes_room: fn(&str, usize) -> bool| {
            let terms = clause
                .iter()
                .filter(|it| it.1.role == role)
                .map(|it| &it.1.term);
            let terms = terms.filter(|it| {
                it.name()
                    .is_some_and(|name| takes_room(name, it.arguments().len()))
            });
            BTreeSet::from_iter(
                terms
                    .filter_map(|it| it.arguments().first())
                    .filter(|it| !it.is_ground()),
            )
        };
        let commanded = rooms_in(Role::Action, |name, arity| {
            order::ACTIONS.contains(&(name, arity))
        });
        let looked_up = rooms_in(Role::Needed, |name, arity| {
            vocabulary::percepts().any(|(known, it)| {
                known == name
                    && it.len() == arity
                    && matches!(it[0], Argument::Room | Argument::Tank)
            })
        });
        for (_, Mention { term, .. }) in clause.iter().filter(|it| it.1.role == Role::Needed) {
            let (name, arguments) = (term.name().unwrap_or_default(), term.arguments());
            for (place, it) in arguments.iter().enumerate() {
                if commanded.contains(it) || looked_up.contains(it) {
                    let is_commanded = places.entry((name.into(), arguments.len(), place));
                    *is_commanded.or_default() |= !looked_up.contains(it);
                }
            }
        }
    }
    places
}
