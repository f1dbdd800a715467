//! A room's holds, and the order in which they lie over each other.

use hearth_config::{Delta, Room};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Refusal,
    end::End,
    hold::{Hold, HoldKind, HoldSettings},
};

/// Of ordinary holds, of those that yield, of shifts, and of holidays.
const MOST_OF_A_KIND: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Yielding,
    BeforeHoliday,
    Holiday,
    DuringHoliday,
    Shifts,
}

/// Oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Holds(pub Vec<Hold>);

impl Holds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn holiday_at(&self, at: Timestamp) -> Option<&Hold> {
        (self.0.iter()).find(|it| it.is_holiday() && it.applies(at))
    }

    /// Those that apply, from the bottom up.
    pub fn layers(&self, at: Timestamp) -> Vec<&Hold> {
        let holiday = self.holiday_at(at).map(|it| it.origin.id);
        let mut layers = Vec::from_iter(self.0.iter().filter(|it| it.applies(at)));
        layers.retain(|it| !(holiday.is_some() && it.yields && it.kind == HoldKind::Shift));
        layers.sort_by_key(|it| match it.kind {
            HoldKind::Shift => Layer::Shifts,
            HoldKind::Holiday => Layer::Holiday,
            _ if it.yields => Layer::Yielding,
            _ if holiday.is_some() && it.covers == holiday => Layer::DuringHoliday,
            _ => Layer::BeforeHoliday,
        });
        layers
    }

    /// The next start or end.
    pub fn next_change(&self, after: Timestamp) -> Option<Timestamp> {
        let moments = |it: &Hold| {
            [
                it.from,
                it.until(),
                it.doubts_clock_until,
                it.tank_starts_at(),
            ]
        };
        let moments = self.0.iter().flat_map(moments).flatten();
        moments.filter(|&at| at > after).min()
    }

    /// Takes what `sets` sets from every ordinary hold or, during a holiday, from those that cover it.
    pub fn replace(&mut self, sets: &HoldSettings, holiday: Option<u64>) {
        for old in self.ordinary(holiday) {
            old.sets = old.sets.replaced_by(sets, true);
        }
        self.0.retain(|it| !it.sets.is_empty());
    }

    /// A timed hold covers those that outlast it, and replaces the rest.
    pub fn add_timed(&mut self, mut new: Hold, now: Timestamp) {
        let mut is_uppermost = true;
        for old in self.ordinary(new.covers).rev().filter(|it| !it.yields) {
            let rest = old.sets.replaced_by(&new.sets, false);
            let ends = old.end.zip(new.end);
            // The same boost again only moves its end.
            let is_repeat = is_uppermost
                && old.sets == new.sets
                && ends.is_some_and(|(old, _)| !old.is_far_date(now));
            is_uppermost &= rest == old.sets;
            if is_repeat {
                new.origin.id = old.origin.id;
            }
            if is_repeat || ends.is_some_and(|(old, new)| !old.outlasts(new, now)) {
                old.sets = rest;
            }
        }
        self.0.retain(|it| !it.sets.is_empty());
        self.push(new);
    }

    /// When full, the oldest holds are kept, since they last the longest.
    pub fn push(&mut self, new: Hold) {
        let mut count = 0;
        self.0.retain(|it| {
            let is_counted = it.is_ordinary() && !it.yields;
            count += usize::from(is_counted);
            !is_counted || count < MOST_OF_A_KIND
        });
        self.0.push(new);
    }

    /// Each sender has one hold that yields, and one that sets nothing ends it.
    pub fn set_yielding(&mut self, new: Hold) -> Result<(), Refusal> {
        let is_alike = |it: &Hold| it.yields && it.is_ordinary();
        let is_own = |it: &Hold| is_alike(it) && it.origin.by == new.origin.by;
        match self.0.iter().position(is_own) {
            _ if new.sets.is_empty() => self.0.retain(|it| !is_own(it)),
            Some(index) => self.0[index] = new,
            None if self.0.iter().filter(|it| is_alike(it)).count() >= MOST_OF_A_KIND => {
                let cause = format!("{MOST_OF_A_KIND} rules have a hold here already");
                return Err(Refusal(cause));
            }
            None => self.0.push(new),
        }
        Ok(())
    }

    /// Each sender has one shift, and 0 ends it.
    pub fn set_shift(&mut self, new: Hold) -> Result<(), Refusal> {
        let is_own = |it: &Hold| it.kind == HoldKind::Shift && it.origin.by == new.origin.by;
        match self.0.iter().position(is_own) {
            _ if new.sets.shift == Some(Delta::ZERO) => self.0.retain(|it| !is_own(it)),
            Some(index) => self.0[index] = new,
            None => self.add_counted(new, "senders have a shift here")?,
        }
        Ok(())
    }

    /// A holiday replaces those that it overlaps. One that is in force goes on until the new begins.
    pub fn add_holiday(&mut self, new: Hold, now: Timestamp) -> Result<(), Refusal> {
        let is_same =
            |it: &Hold| (&it.sets, it.from, it.until()) == (&new.sets, new.from, new.until());
        if self.0.iter().any(|it| it.is_holiday() && is_same(it)) {
            return Ok(());
        }
        let present = self.holiday_at(now).map(|it| it.origin.id);
        for hold in self.0.iter_mut().filter(|_| present.is_some()) {
            match new.from {
                Some(from) if Some(hold.origin.id) == present && !hold.has_ended(from) => {
                    hold.end = Some(End::new(from, false));
                }
                None if hold.covers == present => hold.covers = Some(new.origin.id),
                _ => {}
            }
        }
        let is_before = |it: &Hold, other: &Hold| other.from.is_some_and(|at| it.has_ended(at));
        self.end(|it| it.is_holiday() && !is_before(it, &new) && !is_before(&new, it));
        self.add_counted(new, "holidays are planned")
    }

    /// The one in force, or else the next.
    pub fn end_holiday(&mut self, now: Timestamp) {
        let holidays = self
            .0
            .iter()
            .filter(|it| it.is_holiday() && !it.has_ended(now));
        let first = holidays.min_by_key(|it| it.from).map(|it| it.origin.id);
        self.end(|it| Some(it.origin.id) == first || (it.is_holiday() && it.has_ended(now)));
    }

    pub fn end(&mut self, is_ended: impl Fn(&Hold) -> bool) {
        self.0.retain(|it| !is_ended(it));
    }

    pub fn reconcile(&mut self, room: &Room) {
        self.0.iter_mut().for_each(|it| it.reconcile(room));
        self.0.retain(|it| !it.sets.is_empty());
    }

    fn add_counted(&mut self, new: Hold, are_too_many: &str) -> Result<(), Refusal> {
        if self.0.iter().filter(|it| it.kind == new.kind).count() >= MOST_OF_A_KIND {
            let cause = format!("{MOST_OF_A_KIND} {are_too_many} already; end one");
            return Err(Refusal(cause));
        }
        self.0.push(new);
        Ok(())
    }

    fn ordinary(&mut self, holiday: Option<u64>) -> impl DoubleEndedIterator<Item = &mut Hold> {
        let is_reached = move |it: &Hold| holiday.is_none() || it.covers == holiday;
        (self.0.iter_mut()).filter(move |it| it.is_ordinary() && is_reached(it))
    }
}
