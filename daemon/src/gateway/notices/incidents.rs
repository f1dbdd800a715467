//! Incidents: the problems that have lasted, and what each notifier has heard of them.
//!
//! ```text
//!           has lasted         has stayed away          a day, once all have heard
//! pending ─────────────▶ raised ───────────────▶ ended ───────────────────────────▶ forgotten
//!                          ▲──── has lasted again ──┘
//! ```
//!
//! The end of an incident is held back, for longer each time that the problem returns. A return is
//! never held back, so the last word on a problem that goes on is never that it is over.
//!
//! A rule's notice is an incident that has ended from the start, and is forgotten once all have heard.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, mem,
    time::Duration,
};

use bdi::Time;
use hearth_climate::{Alarm, ProblemKind};
use hearth_config::{Config, Id, NotifierKind};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::recheck::Recheck;
use crate::gateway::{Context, Part};

/// How long a problem must stay away to have ended: at first, after one return, and after more.
const QUIET_TIMES: [Duration; 3] = [
    Duration::from_mins(10),
    Duration::from_hours(2),
    Duration::from_hours(24),
];
/// A pending problem that comes back within this goes on counting, so one that flaps fast is told.
const PENDING_FOR: Duration = Duration::from_mins(30);
/// A problem that comes back within this of its end has returned.
const REMEMBERED_FOR: Duration = Duration::from_hours(24);
/// By the wall clock, as each restart begins [`REMEMBERED_FOR`] again.
const LONGEST_REMEMBERED: SignedDuration = SignedDuration::from_hours(4 * 24);
/// The house bounds the raised incidents. Ended ones may be of parts that it no longer has.
const MOST_ENDED: usize = 200;
/// Of all rules together, while a notifier is out of reach.
const MOST_NOTICES: usize = 50;
const NOTICE: &str = "notice";

/// How long a problem must last to be told. Most of the quick kinds are raised only after a wait.
fn time_to_last(kind: ProblemKind) -> Duration {
    use ProblemKind::{Broker, Cold, Hot, Notify, SensorStuck, WindowOpen};
    match kind {
        Cold | Hot | SensorStuck | WindowOpen | Broker | Notify => Duration::from_mins(1),
        ProblemKind::Alarm(Alarm::Frost) => Duration::from_mins(1),
        _ => Duration::from_mins(5),
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Key {
    pub code: String,
    pub subject: String,
    /// Only in a rule's notice, to tell it from the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    serial: Option<u64>,
}

impl Key {
    fn of(part: &Part, kind: ProblemKind) -> Self {
        Self {
            code: kind.code().into(),
            subject: part.to_string(),
            serial: None,
        }
    }

    pub fn room(&self) -> Option<&str> {
        (self.subject.strip_prefix("rooms.")).or(self.subject.strip_prefix("tanks."))
    }

    /// People or pipes are in danger.
    pub fn is_urgent(&self) -> bool {
        ["cold", "hot", "frost"].contains(&&*self.code)
    }

    fn is_about(&self, notifier: &Id) -> bool {
        self.subject.strip_prefix("notify.") == Some(notifier.as_str())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.code, self.subject)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Raised,
    Ended,
    /// A rule's, which is about no problem.
    Notice,
}

impl Stage {
    pub fn word(self) -> &'static str {
        match self {
            Self::Raised => "raised",
            Self::Ended => "ended",
            Self::Notice => NOTICE,
        }
    }
}

/// An incident as `state.json` holds it. No notice waits on its times, as a Pi's clock may be wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::gateway) struct SavedIncident {
    #[serde(flatten)]
    pub(super) key: Key,
    pub(super) text: String,
    pub(super) since: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) ended: Option<Timestamp>,
    /// How often it has come back soon after its end.
    #[serde(default)]
    returns: u8,
    /// The notifiers whose last word was that it is raised.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    told: BTreeSet<Id>,
    /// The notifiers that have yet to hear of its end.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    owed_end: BTreeSet<Id>,
}

impl SavedIncident {
    pub(super) fn stage(&self) -> Stage {
        match self.ended {
            None => Stage::Raised,
            Some(_) if self.key.serial.is_some() => Stage::Notice,
            Some(_) => Stage::Ended,
        }
    }

    fn is_long_over(&self, wall: Timestamp) -> bool {
        let is_old = |ended| wall.duration_since(ended) > LONGEST_REMEMBERED;
        self.owed_end.is_empty()
            && (self.stage() == Stage::Notice || self.ended.is_some_and(is_old))
    }

    fn is_owed_to(&self, notifier: &Id) -> bool {
        match self.stage() {
            Stage::Raised => !self.told.contains(notifier) && !self.key.is_about(notifier),
            Stage::Ended | Stage::Notice => self.owed_end.contains(notifier),
        }
    }
}

#[derive(Debug)]
struct Incident {
    saved: SavedIncident,
    /// Since when the problem has been away or, once the incident has ended, since when that is.
    quiet_since: Option<Time>,
    /// For a restored incident, until its problem is found again or known to be over.
    recheck: Option<Recheck>,
}

impl Incident {
    /// When it ends, or is forgotten.
    fn deadline(&self) -> Option<Time> {
        let returns = usize::from(self.saved.returns).min(QUIET_TIMES.len() - 1);
        match (&self.recheck, self.saved.stage()) {
            (Some(recheck), _) => Some(recheck.deadline()),
            (None, Stage::Raised) => Some(self.quiet_since? + QUIET_TIMES[returns]),
            (None, Stage::Notice) => None,
            (None, Stage::Ended) if !self.saved.owed_end.is_empty() => None,
            (None, Stage::Ended) => Some(self.quiet_since? + REMEMBERED_FOR),
        }
    }

    fn is_due(&self, stage: Stage, now: Time) -> bool {
        self.saved.stage() == stage && self.deadline().is_some_and(|at| at <= now)
    }
}

/// A problem that has not lasted yet.
#[derive(Debug)]
struct Pending {
    first_raised: Time,
    /// How much longer it must last, counted from `updated`.
    left: Duration,
    /// When it was last seen, or first missed.
    updated: Time,
    is_present: bool,
}

impl Pending {
    fn update(&mut self, now: Time, is_present: bool) {
        if self.is_present {
            self.left = self.left.saturating_sub(now - self.updated);
        }
        if self.is_present || is_present {
            self.updated = now;
        }
        self.is_present = is_present;
    }

    /// When it has lasted, or is forgotten.
    fn deadline(&self) -> Time {
        match self.is_present {
            true => self.updated + self.left,
            false => self.updated + PENDING_FOR,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Incidents {
    /// The notifiers that are told of problems. With none, nothing is tracked.
    audience: BTreeSet<Id>,
    pending: BTreeMap<Key, Pending>,
    all: BTreeMap<Key, Incident>,
    deadline: Option<Time>,
    is_unsaved: bool,
}

impl Incidents {
    pub fn restore(saved: Vec<SavedIncident>) -> Self {
        let restore = |saved: SavedIncident| {
            let incident = Incident {
                quiet_since: Some(Time::ZERO),
                recheck: saved.ended.is_none().then(Recheck::default),
                saved,
            };
            (incident.saved.key.clone(), incident)
        };
        Self {
            all: saved.into_iter().map(restore).collect(),
            ..Self::default()
        }
    }

    pub fn set_audience(&mut self, config: &Config) {
        let listeners = (config.notifiers.iter())
            .filter(|(_, it)| !matches!(it.kind, NotifierKind::Heartbeat { .. }));
        self.audience = listeners.map(|(id, _)| id.clone()).collect();
        let before = self.to_save();
        if self.audience.is_empty() {
            (self.pending, self.all, self.deadline) = Default::default();
        }
        for Incident { saved, .. } in self.all.values_mut() {
            saved.told.retain(|id| self.audience.contains(id));
            saved.owed_end.retain(|id| self.audience.contains(id));
        }
        self.is_unsaved |= before != self.to_save();
    }

    /// Follows the list of problems, and does what is due.
    pub fn review(&mut self, cx: &Context) {
        if self.audience.is_empty() {
            return;
        }
        let present: BTreeMap<_, _> = (cx.problems.iter())
            .map(|(part, kind, problem)| (Key::of(part, kind), (kind, problem)))
            .collect();
        for (key, pending) in &mut self.pending {
            pending.update(cx.now, present.contains_key(key));
        }
        (self.pending).retain(|_, it| it.is_present || it.deadline() > cx.now);
        for (key, (kind, problem)) in &present {
            self.note_present(cx, key, *kind, &problem.text);
        }
        for (key, incident) in &mut self.all {
            if incident.saved.ended.is_none() && !present.contains_key(key) {
                self.is_unsaved |= note_absent(cx, incident, &self.audience);
            }
        }
        self.forget_ended(cx.now, cx.wall());
        let pending = self.pending.values().map(Pending::deadline);
        let incidents = self.all.values().filter_map(Incident::deadline);
        self.deadline = pending.chain(incidents).min();
    }

    /// False if no notifier would hear it.
    pub fn add_notice(&mut self, rule: &Id, text: &str, at: Timestamp) -> bool {
        if self.audience.is_empty() {
            return false;
        }
        let mut serials = Vec::from_iter(self.all.keys().filter_map(|it| it.serial));
        serials.sort_unstable();
        if serials.len() >= MOST_NOTICES {
            self.all.retain(|it, _| it.serial != Some(serials[0]));
        }
        let key = Key {
            code: NOTICE.into(),
            subject: Part::Rule(rule.clone()).to_string(),
            serial: Some(serials.last().map_or(1, |it| it.saturating_add(1))),
        };
        let saved = SavedIncident {
            key: key.clone(),
            text: text.into(),
            since: at,
            ended: Some(at),
            returns: 0,
            told: BTreeSet::new(),
            owed_end: self.audience.clone(),
        };
        let incident = Incident {
            saved,
            quiet_since: None,
            recheck: None,
        };
        self.all.insert(key, incident);
        self.is_unsaved = true;
        true
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }

    pub fn owed_to(&self, notifier: &Id) -> impl Iterator<Item = &SavedIncident> {
        let all = self.all.values().map(|it| &it.saved);
        all.filter(|it| self.audience.contains(notifier) && it.is_owed_to(notifier))
    }

    /// `stage` is what the notice said. The incident may have moved on since it was sent.
    pub fn note_told(&mut self, notifier: &Id, key: &Key, stage: Stage) {
        let Some(Incident { saved, .. }) = self.all.get_mut(key) else {
            return;
        };
        if stage == Stage::Raised {
            saved.told.insert(notifier.clone());
        } else {
            saved.told.remove(notifier);
            saved.owed_end.remove(notifier);
        }
        self.is_unsaved = true;
    }

    pub fn take_unsaved(&mut self) -> bool {
        mem::take(&mut self.is_unsaved)
    }

    pub fn to_save(&self) -> Vec<SavedIncident> {
        self.all.values().map(|it| it.saved.clone()).collect()
    }

    fn note_present(&mut self, cx: &Context, key: &Key, kind: ProblemKind, text: &str) {
        if let Some(incident) = self.all.get_mut(key).filter(|it| it.saved.ended.is_none()) {
            (incident.quiet_since, incident.recheck) = (None, None);
            // A new wording is not worth a write to the card.
            text.clone_into(&mut incident.saved.text);
            return;
        }
        let pending = self.pending.entry(key.clone()).or_insert(Pending {
            first_raised: cx.now,
            left: time_to_last(kind),
            updated: cx.now,
            is_present: true,
        });
        if pending.left.is_zero() {
            let since = cx.climate().wall(pending.first_raised);
            self.pending.remove(key);
            self.raise(key, since, text);
        }
    }

    fn raise(&mut self, key: &Key, since: Timestamp, text: &str) {
        let before = self.all.remove(key).map(|it| it.saved);
        let saved = SavedIncident {
            key: key.clone(),
            text: text.into(),
            since,
            ended: None,
            returns: (before.as_ref()).map_or(0, |it| it.returns.saturating_add(1)),
            // A notifier that has not heard of the end need not hear of the return.
            told: before.map(|it| it.told).unwrap_or_default(),
            owed_end: BTreeSet::new(),
        };
        let incident = Incident {
            saved,
            quiet_since: None,
            recheck: None,
        };
        self.all.insert(key.clone(), incident);
        self.is_unsaved = true;
    }

    fn forget_ended(&mut self, now: Time, wall: Timestamp) {
        let count = self.all.len();
        self.all
            .retain(|_, it| !it.is_due(Stage::Ended, now) && !it.saved.is_long_over(wall));
        let ended = self.all.values().map(|it| &it.saved);
        let mut ended = Vec::from_iter(ended.filter(|it| it.stage() == Stage::Ended));
        // The first to go are those that all have heard, and then the oldest.
        ended.sort_by_key(|it| (!it.owed_end.is_empty(), it.ended));
        ended.truncate(ended.len().saturating_sub(MOST_ENDED));
        for key in Vec::from_iter(ended.into_iter().map(|it| it.key.clone())) {
            self.all.remove(&key);
        }
        self.is_unsaved |= self.all.len() != count;
    }
}

/// For a raised incident whose problem is away. True if that ends it.
fn note_absent(cx: &Context, incident: &mut Incident, audience: &BTreeSet<Id>) -> bool {
    let quiet_since = *incident.quiet_since.get_or_insert(cx.now);
    (incident.recheck).take_if(|it| it.is_over(cx, &incident.saved.key));
    if !incident.is_due(Stage::Raised, cx.now) {
        return false;
    }
    let saved = &mut incident.saved;
    let hearers = audience.iter().filter(|id| !saved.key.is_about(id));
    saved.owed_end = hearers.cloned().collect();
    saved.ended = Some(cx.climate().wall(quiet_since));
    incident.quiet_since = Some(cx.now);
    true
}
