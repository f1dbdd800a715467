//! The hours, the energy and the money that each room and plant has used.
//!
//! A total is published only once it is saved, so no power cut can make one fall: Home Assistant
//! would take that for a new meter.

mod meter;
mod subject;

use std::{collections::BTreeMap, mem, time::Duration};

use bdi::Time;
use hearth_config::Config;
use jiff::{Zoned, civil::Date};
use serde::{Deserialize, Serialize};
use serde_json::Number;

use self::meter::{Amount, Days, Load, Meter};
pub(super) use self::{meter::Counts, subject::Subject};
use super::{
    Context, Publication, SaveTracker, TokenBucket,
    answers::{number, to_json},
    topics,
};

const JOULES_PER_KWH: f64 = 3.6e6;
const SAVE_RUNS_EVERY: Duration = Duration::from_mins(15);
/// Each save holds every model and thermostat, so each this many make saves rarer by that much again.
const MODELS_PER_STEP: usize = 4;
const THERMOSTATS_PER_MODEL: usize = 3;
const SAVE_RUNS_AT_LEAST_EVERY: Duration = Duration::from_hours(1);

/// The closed days of each subject, by its heading.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct UsageDays(BTreeMap<String, Days>);

#[derive(Debug)]
pub(super) struct Usage {
    /// Each with its heading.
    subjects: Vec<(String, Subject)>,
    /// Includes subjects that the house file no longer has, so that a typo in it loses nothing.
    meters: BTreeMap<String, Meter>,
    save_at: Option<Time>,
    save_every: Duration,
    saves: TokenBucket,
    has_new_day: bool,
    /// What the disk is known to have.
    stored: BTreeMap<String, Counts>,
    /// The revision of the last save and what it holds, until that is answered.
    saving: Option<(u64, BTreeMap<String, Counts>)>,
    published: BTreeMap<String, Amount>,
    is_stale: bool,
}

/// The payload of a `usage` topic.
#[derive(Debug, Serialize)]
struct Figures {
    hours: Option<Number>,
    kwh: Option<Number>,
    cost: Option<Number>,
}

#[derive(Debug, Serialize)]
pub(crate) struct UsageReport {
    today: Date,
    currency: Option<String>,
    meters: Vec<MeterReport>,
}

#[derive(Debug, Serialize)]
struct MeterReport {
    subject: String,
    name: String,
    total: Figures,
    days: Vec<DayReport>,
}

#[derive(Debug, Serialize)]
struct DayReport {
    date: Date,
    #[serde(flatten)]
    figures: Figures,
    /// The energy that `cost` leaves out, since its price was not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    unpriced_kwh: Option<Number>,
}

impl UsageReport {
    /// The whole house's kWh and cost.
    pub fn totals(&self) -> (f64, f64) {
        let value = |it: &Option<Number>| it.as_ref().and_then(Number::as_f64).unwrap_or(0.0);
        let add = |(kwh, cost), it: &MeterReport| {
            (kwh + value(&it.total.kwh), cost + value(&it.total.cost))
        };
        self.meters.iter().fold((0.0, 0.0), add)
    }
}

impl Figures {
    fn of(amount: Amount, subject: &Subject, cx: &Context) -> Self {
        let has_cost = subject.has_power() && cx.config.tariff.is_some();
        Self {
            hours: rounded(amount.seconds / 3600.0),
            kwh: rounded(amount.joules / JOULES_PER_KWH).filter(|_| subject.has_power()),
            cost: rounded(amount.cost).filter(|_| has_cost),
        }
    }
}

impl DayReport {
    fn of(date: Date, amount: Amount, subject: &Subject, cx: &Context) -> Self {
        let figures = Figures::of(amount, subject, cx);
        let unpriced = rounded((amount.joules - amount.priced_joules) / JOULES_PER_KWH);
        Self {
            date,
            unpriced_kwh: unpriced.filter(|it| figures.cost.is_some() && *it != 0.into()),
            figures,
        }
    }
}

fn rounded(value: f64) -> Option<Number> {
    number((value * 1000.0).round() / 1000.0)
}

fn save_every(house: &Config) -> Duration {
    let models = (house.rooms.iter()).filter(|(id, it)| house.has_model(id, it));
    let size = models.count() + house.thermostats.len() / THERMOSTATS_PER_MODEL;
    let steps = 1 + size / MODELS_PER_STEP;
    (SAVE_RUNS_EVERY * steps as u32).min(SAVE_RUNS_AT_LEAST_EVERY)
}

/// Saves at the end of a run, which a house of short pulses must not turn into wear.
fn saves_at_ends(save_every: Duration) -> TokenBucket {
    TokenBucket::new(6, 2 * save_every)
}

fn local(cx: &Context, at: Time) -> Zoned {
    cx.climate().wall(at).to_zoned(cx.config.timezone.clone())
}

impl Usage {
    pub fn new(cx: &Context, saved: BTreeMap<String, Counts>) -> Self {
        let meters = saved.iter().map(|(id, it)| (id.clone(), Meter::new(*it)));
        let mut usage = Self {
            subjects: Vec::new(),
            meters: meters.collect(),
            save_at: None,
            save_every: SAVE_RUNS_EVERY,
            saves: saves_at_ends(SAVE_RUNS_EVERY),
            has_new_day: false,
            stored: saved,
            saving: None,
            published: BTreeMap::new(),
            is_stale: false,
        };
        usage.reload(cx);
        usage
    }

    pub fn reload(&mut self, cx: &Context) {
        self.count(cx);
        (self.meters.values_mut()).for_each(|it| it.load = Load::default());
        let every = save_every(&cx.config);
        if every != self.save_every {
            (self.save_every, self.saves) = (every, saves_at_ends(every));
        }
        let subjects = Subject::all(&cx.config).into_iter();
        self.subjects = subjects.map(|it| (it.heading(), it)).collect();
        for (heading, _) in &self.subjects {
            self.meters.entry(heading.clone()).or_default();
        }
        self.publish_again();
    }

    /// Follows what runs now. A relay's confirmation is no house event, so this looks for itself.
    pub fn observe(&mut self, cx: &Context, price: Option<f64>) {
        for (heading, subject) in &self.subjects {
            let load = subject.load(&cx.climate(), &cx.config, price);
            let Some(meter) = self.meters.get_mut(heading).filter(|it| it.load != load) else {
                continue;
            };
            self.has_new_day |= meter.count(cx.now, &local(cx, cx.now));
            meter.load = load;
            let mut due = cx.now + self.save_every;
            if load == Load::default() && self.saves.take(cx.now) {
                due = cx.now;
            }
            self.save_at = Some(self.save_at.map_or(due, |at| at.min(due)));
        }
    }

    /// Brings every meter up to now, as is needed before the clock steps.
    pub fn count(&mut self, cx: &Context) {
        let local = local(cx, cx.now);
        for meter in self.meters.values_mut() {
            self.has_new_day |= meter.count(cx.now, &local);
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.save_at
    }

    pub fn must_save(&self, now: Time) -> bool {
        self.save_at.is_some_and(|at| at <= now)
    }

    /// What the save with this revision is to hold.
    pub fn note_save(&mut self, cx: &Context, revision: u64) -> BTreeMap<String, Counts> {
        self.count(cx);
        let is_running = self.meters.values().any(|it| it.load != Load::default());
        self.save_at = is_running.then(|| cx.now + self.save_every);
        let counts = self.meters.iter().map(|(id, it)| (id.clone(), it.counts));
        let used = BTreeMap::from_iter(counts.filter(|(_, it)| *it != Counts::default()));
        self.saving = Some((revision, used.clone()));
        used
    }

    pub fn publish_again(&mut self) {
        self.published.clear();
        self.is_stale = true;
    }

    pub fn publish(&mut self, cx: &mut Context, saves: &SaveTracker) {
        let answered = self.saving.take_if(|(it, _)| saves.has_answered(*it));
        if let Some((_, counts)) = answered.filter(|_| !saves.is_failing()) {
            self.is_stale |= mem::replace(&mut self.stored, counts) != self.stored;
        }
        if !(self.is_stale && cx.connected) {
            return;
        }
        self.is_stale = false;
        for (heading, subject) in &self.subjects {
            let total = self.stored.get(heading).copied().unwrap_or_default().total;
            if self.published.insert(heading.clone(), total) != Some(total) {
                let (topic, figures) = (
                    topics::usage_topic(&cx.config, subject),
                    Figures::of(total, subject, cx),
                );
                cx.publish(Publication::retained(topic, to_json(&figures)));
            }
        }
    }

    pub fn recall_days(&mut self, days: UsageDays) {
        for (heading, mut days) in days.0 {
            let meter = self.meters.entry(heading).or_default();
            days.append(&mut meter.days);
            meter.days = days;
        }
    }

    /// Every closed day, if one has closed since the last time or `regardless`.
    pub fn take_days(&mut self, regardless: bool) -> Option<UsageDays> {
        let used = self.meters.iter().filter(|(_, it)| !it.days.is_empty());
        (mem::take(&mut self.has_new_day) || regardless)
            .then(|| UsageDays(used.map(|(id, it)| (id.clone(), it.days.clone())).collect()))
    }

    pub fn report(&self, cx: &Context, now: Time) -> UsageReport {
        let local = local(cx, now);
        let report = |(heading, subject): &(String, Subject)| {
            let mut meter = self.meters.get(heading).cloned().unwrap_or_default();
            meter.count(now, &local);
            let days = (meter.all_days().into_iter()).filter(|(date, _)| *date <= local.date());
            let day = |(date, amount)| DayReport::of(date, amount, subject, cx);
            MeterReport {
                subject: heading.clone(),
                name: subject.name.clone(),
                total: Figures::of(meter.counts.total, subject, cx),
                days: days.map(day).collect(),
            }
        };
        UsageReport {
            today: local.date(),
            currency: cx.config.tariff.as_ref().map(|it| it.currency.clone()),
            meters: self.subjects.iter().map(report).collect(),
        }
    }
}
