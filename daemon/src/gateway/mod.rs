//! All of Hearth's logic, as a function from events to actions.
//!
//! The gateway reads no clock, socket, file or random source. A shell gives it each [`Event`] with
//! the time, carries out the [`Action`]s that it then [polls](Gateway::poll), and sleeps until the
//! [deadline](Gateway::deadline). The same events always give the same actions.
//!
//! This file only connects the parts, and so fixes the order in which they act.
#![deny(clippy::disallowed_methods)]

pub(crate) mod answers;
mod appliance;
mod boiler_views;
mod context;
mod devices;
mod event_log;
mod events;
mod fetching;
mod forecast;
mod history;
mod io;
mod json;
mod meter;
mod metrics;
mod notices;
mod prices;
mod problems;
mod publisher;
pub(crate) mod records;
mod requests;
mod rules;
mod storage;
pub(crate) mod text;
mod usage;

use std::collections::BTreeMap;

use bdi::Time;
pub(crate) use hearth_climate::TokenBucket;
use hearth_climate::{Memory, Outcome, ProblemKind};
use hearth_config::{Config, House, Id};
use jiff::Timestamp;

use self::{
    answers::{Answer, Explanation, Schedule, Snapshot},
    appliance::Appliance,
    context::Context,
    devices::{Devices, Observation, observe},
    events::HouseEvent,
    forecast::ForecastFeed,
    history::History,
    io::Inbound,
    meter::MeterInput,
    metrics::Metrics,
    notices::Notices,
    prices::Prices,
    problems::{Monitor, Part},
    publisher::{Publisher, topics},
    requests::PendingReplies,
    rules::Rules,
    storage::SaveTracker,
    usage::Usage,
};
pub use self::{
    devices::Listener,
    history::{Archive, Stretch},
    io::{About, Action, Entry, Event, LARGEST_PAYLOAD, Publication, Question, Rejection},
    publisher::topics::last_will,
    rules::{LARGEST_RULE, compile_rule},
    storage::{Restored, SavedState, Unreadable},
};
pub(crate) use self::{
    devices::{Coalescer, Messages},
    fetching::FetchFailure,
    forecast::{FetchedForecast, ForecastRequest, read_bulletin},
    notices::{Delivery, Message, Receipt, Tone},
    prices::{FetchedPrices, PriceReport, PriceRequest, read_page},
    rules::rule_warnings,
    usage::UsageReport,
};

/// Once rules have had this many turns, the round is finished and control returns to the shell.
const RULE_TURNS_IN_A_ROW: usize = 32;

#[derive(Debug)]
pub struct Gateway {
    cx: Context,
    devices: Devices,
    meter: MeterInput,
    replies: PendingReplies,
    rules: Rules,
    publisher: Publisher,
    saves: SaveTracker,
    monitor: Monitor,
    notices: Notices,
    history: History,
    metrics: Metrics,
    prices: Prices,
    forecast: ForecastFeed,
    usage: Usage,
    /// [`Self::switch_for`] has acted on it, and the parts have yet to hear of it.
    unannounced: Option<Outcome>,
}

impl Gateway {
    /// Starts at [`Time::ZERO`], when the wall clock reads `clock`, with no broker.
    /// A house with rules must come from [`load::config`](crate::load::config), here and in a reload.
    pub fn start(house: impl Into<Config>, restored: Restored, clock: Timestamp) -> Self {
        let is_ruined = restored == Restored::Ruined;
        let saved = match restored {
            Restored::State(state) => state,
            _ => SavedState::new(Memory::default(), Default::default(), Vec::new(), None),
        };
        let cx = Context::new(house.into(), (!is_ruined).then_some(*saved.memory), clock);
        let mut gateway = Self {
            devices: Devices::new(&cx, saved.network_relays),
            meter: MeterInput::default(),
            replies: PendingReplies::default(),
            rules: Rules::new(&cx, clock, saved.rules),
            publisher: Publisher::new(saved.announced),
            saves: SaveTracker::new(is_ruined),
            monitor: Monitor::new(saved.saved_at),
            notices: Notices::new(saved.notices),
            history: History::default(),
            metrics: Metrics::default(),
            prices: Prices::new(&cx, saved.prices),
            forecast: ForecastFeed::new(&cx, saved.forecast),
            usage: Usage::new(&cx, saved.usage),
            unannounced: None,
            cx,
        };
        gateway.rules.load(&mut gateway.cx);
        gateway.settle();
        gateway
    }

    pub fn house(&self) -> &House {
        &self.cx.config
    }

    pub fn config(&self) -> &Config {
        &self.cx.config
    }

    /// The topic filters that the shell must subscribe to. A reload may change them.
    pub fn subscriptions(&self) -> Vec<String> {
        let devices = self.cx.registry.filters().cloned();
        (devices.chain(self.devices.removed.filters()))
            .chain(devices::statestream::filters(self.config()))
            .chain(self.config().meter.iter().map(|it| it.topic.clone()))
            .chain(topics::filters(self.config()))
            .chain(Prices::filter(self.config()))
            .chain(ForecastFeed::topic(self.config()).map(Into::into))
            .chain(Rules::filters(self.house()))
            .collect()
    }

    /// Does what was due by `now`, then takes in `event`.
    pub fn handle(&mut self, now: Time, event: Event) {
        self.switch_for(now, event);
        self.settle();
    }

    /// [`handle`](Self::handle), as far as the climate's first outcome, so that a shell can send a
    /// relay's command at once. [`settle`](Self::settle) must be the next call that changes the
    /// gateway.
    pub(crate) fn switch_for(&mut self, now: Time, event: Event) {
        match self.deadline().is_some_and(|due| due <= now) {
            true => self.advance(now),
            false => self.cx.advance(now),
        }
        let cx = &mut self.cx;
        match event {
            Event::Clock(wall) => {
                self.history.step_clock(cx, wall);
                self.usage.count(cx);
                self.monitor.clock.note_step(cx.wall(), wall);
                cx.climate_mut().set_clock(wall);
                self.prices.review_soon(cx);
                self.forecast.review_soon(cx);
                self.rules.set_clock(cx.now, wall);
            }
            Event::Connected(connected) => self.set_connected(connected),
            Event::Message {
                topic,
                payload,
                retained,
            } => {
                self.publisher.receive(cx, &topic, &payload, retained);
                self.receive(&topic, &payload, retained);
            }
            Event::Command {
                ticket,
                room,
                payload,
            } => (self.replies).receive(cx, &mut self.rules, ticket, room, &payload),
            Event::Reading { sensor, reading } => self.devices.read_wired(cx, &sensor, reading),
            Event::Contact { contact, open } => observe(cx, &contact, Observation::contact(open)),
            Event::RelayHealth { relay, working } => {
                observe(cx, &relay, Observation::RelayReachable(working));
            }
            Event::Saved { revision, ok } => {
                self.saves.answer(cx.now, revision, ok);
                cx.climate_mut().hear_stored(ok);
            }
            Event::History(archive) => self.history.begin(cx, archive),
            Event::Reload(house) => self.reconfigure((*house).into()),
        }
        devices::obey_knobs(&mut self.cx);
        self.prepare_climate();
        self.unannounced = self.take_outcome();
    }

    /// [`Event::Reload`], with all that the house file says.
    pub fn reload(&mut self, now: Time, config: Config) {
        self.advance(now);
        self.reconfigure(config);
        self.settle();
    }

    /// As [`Event::Command`], with the JSON of a schedule's `set` topic.
    pub(crate) fn edit_schedule(&mut self, now: Time, ticket: u64, id: &str, payload: &[u8]) {
        self.advance(now);
        (self.replies).receive_schedule(&mut self.cx, ticket, id, payload);
        self.settle();
    }

    /// Says why the house file on disk is not the house that runs. A reload ends the problem.
    pub fn refuse_house_file(&mut self, now: Time, text: &str) {
        self.advance(now);
        (self.cx).set_problem(Part::House, ProblemKind::HouseFile, Some(text));
        self.flush();
    }

    /// Does what was due by `now`.
    pub fn advance(&mut self, now: Time) {
        self.cx.advance(now);
        self.devices.advance(&mut self.cx);
        self.settle();
    }

    /// When to [`advance`](Self::advance), if no event comes first.
    pub fn deadline(&self) -> Option<Time> {
        let deadlines = [
            self.cx.climate().deadline(),
            self.cx.boilers.deadline(),
            self.cx.repeats.due,
            self.saves.deadline(),
            self.prices.deadline(&self.cx),
            self.forecast.deadline(&self.cx, &self.saves),
            self.usage.deadline(),
            self.publisher.deadline(),
            self.devices.deadline(self.cx.now),
            self.rules.deadline(),
            self.monitor.deadline(&self.cx, &self.publisher),
            self.notices.deadline(self.cx.now),
        ];
        deadlines.into_iter().flatten().min()
    }

    pub fn poll(&mut self) -> Option<Action> {
        self.cx.actions.pop_front()
    }

    /// JSON, or Prometheus text for [`Question::Metrics`]. An error says that there is no such
    /// room, plant or rule. Asking moves no time on and leads to no action.
    pub fn answer(&mut self, now: Time, question: &Question) -> Result<String, String> {
        self.query(now, question).map(Answer::into_text)
    }

    /// As [`answer`](Self::answer), but typed.
    pub(crate) fn query(&mut self, now: Time, question: &Question) -> Result<Answer, String> {
        let (now, cx, rules) = (self.cx.now.max(now), &mut self.cx, &self.rules);
        Ok(match question {
            Question::House => Answer::House(Snapshot::of(cx, rules, now)),
            Question::Why(it) => Answer::Why(Explanation::of(cx, rules, &self.metrics, now, it)?),
            Question::History { room, week } => {
                Answer::History(self.history.chart(cx, now, room, *week)?)
            }
            Question::Schedule { room } => Answer::Schedule(Schedule::of(cx, room)?),
            Question::Metrics => Answer::Metrics(self.metrics.render(
                cx,
                &self.devices,
                &self.meter,
                &self.prices,
                &self.forecast,
                now,
            )),
        })
    }

    pub(crate) fn usage(&self, now: Time) -> UsageReport {
        self.usage.report(&self.cx, self.cx.now.max(now))
    }

    /// Grows whenever the answer to [`Question::House`] may have changed, other than in its time.
    pub fn changes(&self) -> u64 {
        self.cx.changes
    }

    /// How many messages and readings of each network device have been dropped since start.
    pub fn dropped(&self) -> impl Iterator<Item = (&Listener, u64)> {
        self.devices.dropped()
    }

    /// What is new since last time, once an hour has passed or the gateway has stopped.
    pub fn take_history(&mut self, now: Time) -> Option<Vec<Stretch>> {
        self.history.take_unsaved(&self.cx, now)
    }

    /// Switches everything off, saves, and publishes `offline`. It takes no events after this.
    pub fn stop(&mut self, now: Time) {
        self.cx.advance(now);
        self.rules.release_all(&mut self.cx);
        self.dispatch();
        self.cx.climate_mut().stop();
        self.devices.removed.resend_all();
        self.publisher.forget_cleared();
        self.saves.stop();
        self.flush();
        self.history.stop(self.cx.now);
        self.cx.publish(last_will(self.house()));
    }

    /// See [`SavedState::last_messages`].
    pub(crate) fn last_messages(&self) -> BTreeMap<Id, Messages> {
        devices::last_messages(&self.cx.climate())
    }

    /// The shell leaves the broker, and itself switches every network relay off. So each of those
    /// relays waits out its `min_off`, and equipment that depends on one stops.
    pub(crate) fn leave_broker(&mut self, now: Time) {
        self.advance(now);
        self.set_connected(false);
        self.cx.climate_mut().cut_network_relays();
        self.flush();
    }

    /// After [`stop`](Self::stop): obeys `messages` and saves once. No relay starts.
    pub(crate) fn obey_after_stop(&mut self, messages: &[Event]) {
        for message in messages {
            if let Event::Message {
                topic,
                payload,
                retained,
            } = message
            {
                self.receive(topic, payload, *retained);
                self.run_rules();
            }
        }
        self.saves.release_all();
        self.flush();
    }

    fn receive(&mut self, topic: &str, payload: &[u8], retained: bool) {
        let (cx, text) = (&mut self.cx, text::of_payload(payload));
        let text = text.as_deref().map_err(String::as_str);
        let message = Inbound {
            topic,
            text,
            retained,
        };
        self.rules.perceive_message(cx, topic, payload);
        self.devices.removed.receive(cx.now, message);
        self.meter.receive(cx, message);
        self.prices.receive(cx, message);
        self.forecast.receive(cx, message);
        if self.rules.receive_mail(cx, message) {
            return;
        }
        if let Some(request) = topics::schedule_request(&cx.config, message) {
            return request.obey_from_mqtt(cx, retained);
        }
        match topics::request(&cx.config, message) {
            Some(request) => request.obey_from_mqtt(cx, &mut self.rules, retained),
            None => self.devices.receive(cx, message),
        }
    }

    fn set_connected(&mut self, connected: bool) {
        let cx = &mut self.cx;
        cx.set_connected(connected);
        self.monitor.note_connection(cx);
        self.devices.removed.resend_all();
        self.devices.follow_broker(cx);
        if connected {
            self.publisher.go_online(cx);
            self.prices.publish_again(cx);
            self.usage.publish_again();
            self.rules.publish_unsent(cx);
            self.devices.note_connection(cx);
        } else {
            self.publisher.disconnect();
        }
    }

    fn reconfigure(&mut self, config: Config) {
        let cx = &mut self.cx;
        self.rules.release_all(cx);
        cx.set_problem(Part::House, ProblemKind::HouseFile, None);
        self.devices.removed.before_reload(cx, &config);
        cx.reload(config);
        self.metrics.reload(&cx.config);
        self.prices.reload(cx);
        self.forecast.reload(cx);
        self.usage.reload(cx);
        self.devices.reload(cx);
        self.notices.reload(cx);
        self.history.follow_rooms(cx, Archive::default());
        self.rules.load(cx);
        self.publisher.go_online(cx);
    }

    /// The rooms decide, then the rules.
    pub(crate) fn settle(&mut self) {
        if let Some(outcome) = self.unannounced.take() {
            self.cx.emit(HouseEvent::Climate(outcome));
        }
        devices::obey_knobs(&mut self.cx);
        self.flush();
        self.run_rules();
    }

    fn run_rules(&mut self) {
        if self.rules.release_due(&mut self.cx) {
            self.flush();
        }
        let mut turns = 0;
        while self.rules.perceive(&self.cx, self.prices.price()) && turns < RULE_TURNS_IN_A_ROW {
            turns += self.rules.run_round(&mut self.cx);
            self.flush();
        }
        self.rules.report_problems(&mut self.cx);
        self.dispatch();
        self.publisher.publish_problems(&mut self.cx);
    }

    /// Gives the climate all that it must know before it decides.
    fn prepare_climate(&mut self) {
        self.prices.review(&mut self.cx);
        self.forecast.review(&mut self.cx, &self.saves);
        self.dispatch();
        (self.cx.climate_mut()).set_storage_alarm(self.saves.problem().is_some());
    }

    /// The climate's next outcome. If it is a relay's command, that is sent.
    fn take_outcome(&mut self) -> Option<Outcome> {
        let outcome = self.cx.poll_climate()?;
        if let Outcome::Relay { command, .. } = &outcome {
            devices::actuate(&mut self.cx, command);
        }
        Some(outcome)
    }

    /// Turns all decisions into actions: relays first, then the disk, then states and replies.
    fn flush(&mut self) {
        self.prepare_climate();
        while let Some(outcome) = self.take_outcome() {
            self.cx.emit(HouseEvent::Climate(outcome));
            self.dispatch();
        }
        let cx = &mut self.cx;
        devices::steer_thermostats(cx);
        devices::repeat_for_bridges(cx);
        cx.check_outdoors();
        cx.check_boilers();
        self.usage.observe(cx, self.prices.price());
        self.publisher.advance(cx);
        self.devices.removed.advance(cx);
        self.meter.review(cx);
        self.monitor.review(cx, &self.saves, &self.publisher);
        self.notices.review(cx);
        self.dispatch();
        self.save();
        self.publisher.publish_rooms(&mut self.cx, &self.saves);
        self.publisher.publish_plants(&mut self.cx);
        self.publisher.publish_schedules(&mut self.cx, &self.saves);
        self.publisher.publish_problems(&mut self.cx);
        self.usage.publish(&mut self.cx, &self.saves);
        self.replies.send_saved(&mut self.cx, &self.saves);
    }

    /// Gives each house event to each consumer. The log has had it already, in [`Context::emit`].
    fn dispatch(&mut self) {
        while let Some(event) = self.cx.events.pop_front() {
            self.rules.on_event(&event);
            self.history.on_event(&self.cx, &event);
            self.metrics.on_event(&self.cx, &event);
            self.monitor.on_event(&mut self.cx, &event);
            self.notices.on_event(&event);
            self.publisher.on_event(&self.cx.config, &event);
            self.saves.on_event(&event);
        }
        self.replies.await_save(&self.saves);
    }

    fn save(&mut self) {
        let (cx, removed) = (&mut self.cx, &mut self.devices.removed);
        let is_changed = self.publisher.take_unsaved(cx.now)
            | removed.take_unsaved()
            | self.prices.must_save(cx.now)
            | self.forecast.must_save(cx.now)
            | self.rules.must_save(cx.now)
            | self.notices.take_unsaved();
        let is_changed = is_changed || self.usage.must_save(cx.now);
        if let Some(revision) = self.saves.take_due(cx.now, is_changed) {
            removed.note_last_messages(cx);
            let memory = cx.climate_mut().memory_to_save();
            let stays_off = |id: &Id| self.saves.is_stopped() && cx.climate().is_surely_off(id);
            let mut state = SavedState::new(
                memory,
                self.publisher.announced().clone(),
                removed.to_save(stays_off),
                self.monitor.clock.note_save(cx.wall()),
            );
            state.notices = self.notices.to_save();
            state.prices = self.prices.note_save();
            state.forecast = self.forecast.note_save(cx, revision);
            state.rules = self.rules.note_save();
            state.usage = self.usage.note_save(cx, revision);
            cx.actions.push_back(Action::Save { revision, state });
        }
    }
}
