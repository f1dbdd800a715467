//! All that an agent believes, kept by type.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::fmt::{self, Debug};
use std::mem;
use std::time::Duration;

use crate::{Belief, Bound, Failure, Held, Result, Source, Time};

type Rule<B> = Box<dyn Fn(&Held<B>, Held<B>) -> Option<Held<B>>>;

/// The beliefs of one type.
pub(crate) struct Shelf<B> {
    held: Vec<Held<B>>,
    rule: Option<Rule<B>>,
}

trait AnyShelf: Any {
    fn list(&self, list: &mut fmt::DebugList<'_, '_>);
}

impl<B: Belief> AnyShelf for Shelf<B> {
    fn list(&self, list: &mut fmt::DebugList<'_, '_>) {
        list.entries(self.held.iter().map(|held| &held.value));
    }
}

const FULL: Failure = Failure::Exceeded(Bound::Beliefs);

impl<B: Belief> Shelf<B> {
    /// The held belief that `belief` simply replaces: same key, another value, and no revision
    /// rule. Most readings take this path, which is much cheaper than [`Self::add`].
    #[inline]
    pub fn outdated_by(&mut self, belief: &B) -> Option<&mut Held<B>> {
        let held = self
            .held
            .iter_mut()
            .find(|old| old.value.same_key(belief))?;
        (self.rule.is_none() && held.value != *belief).then_some(held)
    }

    pub fn add(&mut self, new: Held<B>, limit: usize) -> Result<Option<Change<'_, B>>> {
        let Self { held, rule } = self;
        let Some(place) = held.iter().position(|old| old.value.same_key(&new.value)) else {
            if held.len() >= limit {
                return Err(FULL);
            }
            if held.is_empty() {
                // Most types never have a second belief.
                held.reserve_exact(1);
            }
            held.push(new);
            return Ok(held.last().map(|new| Change { old: None, new }));
        };
        let current = &mut held[place];
        let winner = match rule {
            None => new,
            Some(rule) => {
                let repeated = (new.value == current.value).then(|| Held {
                    priority: current.priority,
                    adopts_priority: current.adopts_priority,
                    ..new.clone()
                });
                match rule(current, new).or(repeated) {
                    Some(winner) => winner,
                    None => return Ok(None),
                }
            }
        };
        if winner.value == current.value {
            return if current.confirm(winner) {
                Ok(None)
            } else {
                Err(FULL)
            };
        }
        let old = Some(mem::replace(current, winner));
        Ok(Some(Change { old, new: current }))
    }
}

/// A belief that is new or has a new value.
pub(crate) struct Change<'a, B> {
    pub old: Option<Held<B>>,
    pub new: &'a Held<B>,
}

/// An agent's beliefs, as guards and desires read them. `{:?}` prints them all.
pub struct Beliefs {
    shelves: Vec<(TypeId, Box<dyn AnyShelf>)>,
    pub(crate) now: Time,
    /// The earliest moment at which an answer of [`Self::has_passed`] changes.
    pub(crate) recheck_at: Cell<Option<Time>>,
}

impl Beliefs {
    /// The belief of this type; the first, if there are several.
    pub fn get<B: Belief>(&self) -> Option<&B> {
        self.all().next()
    }

    /// Every belief of this type, in the order in which their keys were added.
    pub fn all<B: Belief>(&self) -> impl Iterator<Item = &B> {
        self.held().iter().map(|held| &held.value)
    }

    /// Every belief of this type, each with its source and times.
    pub fn held<B: Belief>(&self) -> &[Held<B>] {
        self.place_of::<B>()
            .and_then(|place| (&*self.shelves[place].1 as &dyn Any).downcast_ref::<Shelf<B>>())
            .map_or(&[], |shelf| &shelf.held)
    }

    /// Whether exactly this is believed.
    pub fn contains<B: Belief>(&self, belief: &B) -> bool {
        self.all::<B>().any(|held| held == belief)
    }

    /// How long ago the belief of this type was last given, changed or not.
    pub fn age<B: Belief>(&self) -> Option<Duration> {
        Some(self.now - self.held::<B>().first()?.confirmed)
    }

    /// Where the belief of this type came from.
    pub fn source<B: Belief>(&self) -> Option<&Source> {
        Some(&self.held::<B>().first()?.source)
    }

    /// The time that the host last gave.
    pub fn now(&self) -> Time {
        self.now
    }

    /// Whether `moment` has come. If not, the agent asks to be run then, so a desire or a
    /// [`wait_until`](crate::Cx::wait_until) that depends on the time notices at once.
    pub fn has_passed(&self, moment: Time) -> bool {
        if moment > self.now {
            self.recheck_at
                .set(Time::earlier(self.recheck_at.get(), Some(moment)));
        }
        moment <= self.now
    }

    pub(crate) fn new() -> Self {
        Self {
            shelves: Vec::new(),
            now: Time::ZERO,
            recheck_at: Cell::new(None),
        }
    }

    pub(crate) fn set_rule<B: Belief>(&mut self, rule: Rule<B>) {
        self.shelf().rule = Some(rule);
    }

    pub(crate) fn remove<B: Belief>(
        &mut self,
        mut goes: impl FnMut(&mut Held<B>) -> bool,
    ) -> impl Iterator<Item = Held<B>> {
        self.shelf().held.extract_if(.., move |held| goes(held))
    }

    fn place_of<B: Belief>(&self) -> Option<usize> {
        self.shelves
            .iter()
            .position(|(id, _)| *id == TypeId::of::<B>())
    }

    #[cold]
    fn add_shelf<B: Belief>(&mut self) -> usize {
        let shelf = Shelf::<B> {
            held: Vec::new(),
            rule: None,
        };
        self.shelves.push((TypeId::of::<B>(), Box::new(shelf)));
        self.shelves.len() - 1
    }

    #[inline]
    pub(crate) fn shelf<B: Belief>(&mut self) -> &mut Shelf<B> {
        let place = self
            .place_of::<B>()
            .unwrap_or_else(|| self.add_shelf::<B>());
        (&mut *self.shelves[place].1 as &mut dyn Any)
            .downcast_mut()
            .expect("a shelf is filed under its own type")
    }
}

impl Debug for Beliefs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for (_, shelf) in &self.shelves {
            shelf.list(&mut list);
        }
        list.finish()
    }
}
