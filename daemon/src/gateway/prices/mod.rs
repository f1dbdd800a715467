//! The tariff: which prices are known, and telling the climate, the broker and the owner.

mod fetching;
mod fields;
mod formats;
mod report;
mod saved;
mod table;
#[cfg(test)]
mod tests;

use std::{mem, time::Duration};

use bdi::Time;
use hearth_climate::{PriceSlot, ProblemKind};
use hearth_config::{Config, PriceSource, Tariff};
use hearth_drivers::network::topic_matches;
use log::Level;

pub(super) use self::saved::SavedPrices;
use self::{
    fetching::FetchTimer,
    report::{TariffState, gross},
    table::PriceTable,
};
pub(crate) use self::{
    fetching::{FetchedPrices, PriceRequest},
    formats::read_page,
    report::PriceReport,
};
use super::{
    Context, Gateway, Inbound, Part, Publication, TokenBucket, answers::to_json,
    event_log::Subject, text, topics,
};

/// How long a new feed has to bring its first prices.
const GRACE: Duration = Duration::from_mins(10);
/// A feed that changes its prices every few seconds must not wear the disk.
const SAVES: TokenBucket = TokenBucket::new(6, Duration::from_mins(15));

#[derive(Debug)]
pub(super) struct Prices {
    tariff: Option<Tariff>,
    known: SavedPrices,
    /// The price of this moment, with surcharge and VAT.
    price: Option<f64>,
    /// When the price, the problem or the periods ahead may next change.
    review_at: Option<Time>,
    grace_until: Time,
    /// Only a shell that can fetch turns this on.
    pub may_fetch: bool,
    /// Only the usage knows them: a simulation compares what following them saves.
    are_hidden: bool,
    timer: Option<FetchTimer>,
    /// Why the last fetch failed.
    failure: Option<String>,
    dropped: u64,
    is_unsaved: bool,
    saves: TokenBucket,
    published: Option<TariffState>,
}

impl Gateway {
    /// A reload may give another before the last is answered. Then only the new one is answered.
    pub(crate) fn take_price_request(&mut self) -> Option<PriceRequest> {
        self.prices.take_request(&self.cx)
    }

    pub(crate) fn note_fetched_prices(&mut self, now: Time, fetched: FetchedPrices) {
        self.advance(now);
        self.prices.note_fetched(&mut self.cx, fetched);
        self.settle();
    }

    pub(crate) fn add_prices(&mut self, now: Time, slots: &[PriceSlot]) {
        self.advance(now);
        self.prices.add(&self.cx, slots);
        self.settle();
    }

    pub(crate) fn hide_prices(&mut self) {
        self.prices.are_hidden = true;
        self.prices.review_soon(&self.cx);
    }

    pub(crate) fn prices(&self, now: Time) -> PriceReport {
        let wall = self.cx.climate().wall(self.cx.now.max(now));
        self.prices.report(&self.cx, wall)
    }
}

impl Prices {
    pub fn new(cx: &Context, saved: Option<Box<SavedPrices>>) -> Self {
        let mut prices = Self {
            tariff: None,
            known: *saved.unwrap_or_default(),
            price: None,
            review_at: None,
            grace_until: cx.now + GRACE,
            may_fetch: false,
            are_hidden: false,
            timer: None,
            failure: None,
            dropped: 0,
            is_unsaved: false,
            saves: SAVES,
            published: None,
        };
        prices.reload(cx);
        prices
    }

    pub fn filter(config: &Config) -> Option<String> {
        config.tariff.as_ref()?.topic().map(Into::into)
    }

    pub fn reload(&mut self, cx: &Context) {
        let tariff = &cx.config.tariff;
        let feed = saved::fingerprint(tariff.as_ref());
        if feed != self.known.feed || feed.is_empty() {
            self.known = SavedPrices {
                feed,
                ..SavedPrices::default()
            };
            self.grace_until = cx.now + GRACE;
        }
        if *tariff != self.tariff {
            self.tariff.clone_from(tariff);
            self.failure = None;
            self.timer = (tariff.as_ref()).and_then(|it| FetchTimer::new(it, cx.now, cx.wall()));
            if let Some((timer, at)) = self.timer.as_mut().zip(self.known.retry_at) {
                timer.hold_off(cx.now, cx.time_until(at));
            }
        }
        self.publish_again(cx);
    }

    /// The price of a kWh now, if it is known.
    pub fn price(&self) -> Option<f64> {
        self.price
    }

    /// How many messages and replies made no sense.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn receive(&mut self, cx: &mut Context, message: Inbound) {
        let Some((tariff, feed)) = self.tariff.as_ref().and_then(|it| Some((it, it.feed()?)))
        else {
            return;
        };
        let is_ours = (tariff.topic()).is_some_and(|it| topic_matches(it, message.topic));
        // An empty payload only clears a retained message.
        if !is_ours || message.text.is_ok_and(|it| text::trim(it).is_empty()) {
            return;
        }
        let text = message.text.map_err(String::from);
        match text.and_then(|text| read_page(feed, &tariff.currency, text, cx.wall())) {
            Ok(page) => self.add(cx, &page.slots),
            Err(cause) => {
                self.dropped += 1;
                cx.warn(Subject::Tariff, || {
                    format!("tariff: dropped a message: {cause}")
                });
            }
        }
    }

    /// After a step of the clock, or whatever else may have changed the price.
    pub fn review_soon(&mut self, cx: &Context) {
        self.review_at = Some(cx.now);
    }

    pub fn publish_again(&mut self, cx: &Context) {
        self.published = None;
        self.review_soon(cx);
    }

    /// Brings the climate, the problem and the retained topic up to now.
    pub fn review(&mut self, cx: &mut Context) {
        if self.review_at.is_none_or(|at| at > cx.now) {
            return;
        }
        let (wall, zone) = (cx.wall(), &cx.config.timezone);
        let mut renew_at = None;
        if let Some(PriceSource::Periods(periods)) = self.tariff.as_ref().map(|it| &it.source) {
            self.known.slots = PriceTable::new(PriceSlot::of_periods(periods, zone, wall));
            let midnight = wall
                .to_zoned(zone.clone())
                .tomorrow()
                .and_then(|it| it.start_of_day());
            renew_at = midnight.ok().map(|it| it.timestamp());
        }
        let table = &self.known.slots;
        let changes = table.next_change(wall).into_iter().chain(renew_at);
        self.price = table.at(wall).map(|it| gross(cx, it));
        let is_missing = self.tariff.is_some() && self.price.is_none();
        let grace = Some(self.grace_until).filter(|at| is_missing && *at > cx.now);
        self.review_at = (changes.map(|at| cx.now + cx.time_until(at)))
            .chain(grace)
            .min();

        let with_charges = |it: &PriceSlot| PriceSlot::new(it.start, it.end, gross(cx, it));
        let shown = table.slots().iter().filter(|_| !self.are_hidden);
        let slots = shown.map(with_charges).collect();
        cx.climate_mut().set_prices(slots);
        let is_problem = is_missing && (grace.is_none() || self.failure.is_some());
        let problem = is_problem.then(|| self.problem());
        cx.set_problem(Part::Tariff, ProblemKind::Prices, problem.as_deref());

        let state = self.tariff.is_some().then(|| self.state(cx, wall));
        if let Some(state) = state.filter(|it| self.published.as_ref() != Some(it)) {
            cx.publish(Publication::retained(
                topics::tariff_topic(&cx.config),
                to_json(&state),
            ));
            self.published = Some(state);
        }
    }

    pub fn deadline(&self, cx: &Context) -> Option<Time> {
        let save_at = self.is_unsaved.then(|| self.saves.ready_at());
        [self.review_at, save_at, self.fetch_at(cx)]
            .into_iter()
            .flatten()
            .min()
    }

    /// Whether there is something new to save by `now`.
    pub fn must_save(&mut self, now: Time) -> bool {
        self.is_unsaved && self.saves.take(now)
    }

    /// What a save is to hold.
    pub fn note_save(&mut self) -> Option<Box<SavedPrices>> {
        self.is_unsaved = false;
        (!self.known.feed.is_empty()).then(|| self.known.clone().into())
    }

    fn add(&mut self, cx: &Context, slots: &[PriceSlot]) {
        if self.known.slots.add(slots, cx.wall()) {
            self.is_unsaved = true;
            self.review_soon(cx);
        }
    }

    fn problem(&self) -> String {
        let cause = match (&self.failure, self.tariff.as_ref().and_then(Tariff::topic)) {
            (Some(cause), _) => format!("The last fetch failed: {cause}."),
            (None, Some(topic)) => format!("None for this hour has come on {topic}."),
            (None, None) => "The tariff's address has given none for this hour.".into(),
        };
        format!(
            "The price of electricity is not known. {cause} Heating goes on as with no tariff, and \
             its cost is not counted."
        )
    }

    fn fetch_at(&self, cx: &Context) -> Option<Time> {
        let timer = self.timer.as_ref().filter(|_| self.may_fetch)?;
        let known_until = self.known.slots.known_until(cx.wall());
        timer.due(
            cx.now,
            known_until.map_or(Duration::ZERO, |at| cx.time_until(at)),
        )
    }

    fn take_request(&mut self, cx: &Context) -> Option<PriceRequest> {
        self.fetch_at(cx).filter(|at| *at <= cx.now)?;
        let (wall, zone) = (cx.wall(), &cx.config.timezone);
        let known_until = self.known.slots.known_until(wall);
        self.timer.as_mut()?.is_under_way = true;
        PriceRequest::new(self.tariff.as_ref()?, zone, wall, known_until)
    }

    fn note_fetched(&mut self, cx: &mut Context, FetchedPrices { pages, failure }: FetchedPrices) {
        // A reload may have changed the feed.
        let Some(mut timer) = self.timer.take_if(|it| it.is_under_way) else {
            return;
        };
        let before = self.known.slots.known_until(cx.wall());
        pages.iter().for_each(|slots| self.add(cx, slots));
        let further = (self.known.slots.known_until(cx.wall())).filter(|at| Some(*at) > before);
        timer.finish(cx.now, further.is_some(), failure.is_some());
        let asked = failure.as_ref().and_then(|it| it.retry_after);
        let retry_at = asked.and_then(|it| cx.wall().checked_add(timer.hold_off(cx.now, it)).ok());
        self.is_unsaved |= mem::replace(&mut self.known.retry_at, retry_at) != retry_at;
        self.timer = Some(timer);

        if let Some(until) = further.map(|at| text::local_time(&cx.config, at)) {
            cx.log(
                Subject::Tariff,
                Level::Info,
                format!("tariff: fetched the prices until {until}"),
            );
        }
        self.dropped += u64::from(failure.as_ref().is_some_and(|it| it.is_junk));
        let cause = failure.map(|it| it.cause);
        if let Some(cause) = cause.as_ref().filter(|_| cause != self.failure) {
            cx.log(
                Subject::Tariff,
                Level::Warn,
                format!("tariff: {cause}; Hearth keeps trying"),
            );
        }
        self.failure = cause;
        self.review_soon(cx);
    }
}
