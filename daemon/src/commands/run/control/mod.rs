//! The control loop: events into the gateway, and its actions out.

mod reload;
mod stop;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use bdi::Time;
use hearth_drivers::Wiring;
use jiff::Timestamp;
use log::info;
use tokio::{
    task,
    time::{Instant, sleep_until},
};

use super::{Daemon, Observer};
use crate::{
    adapters::{
        clock::Clock,
        event_queue::EventQueue,
        house_file::summary,
        house_lock::HouseLock,
        http::{ForecastFetcher, NoticeSender, PriceFetcher},
        logging,
        mqtt::{self, FinalOffs, Link},
        store::{
            history::HistoryWriter,
            last_house::{self, Recorder, Startup},
            records::RecordWriter,
            state::Store,
            state_writer::StateWriter,
        },
        systemd::{self, Heartbeat, StopSignals},
        web::{self, Call, CallQueue},
    },
    gateway::{self, Action, Coalescer, Entry, Event, Gateway},
};

/// How long messages may keep the loop from the socket, the signals and the watchdog.
const LONGEST_TURN: Duration = Duration::from_millis(5);

pub async fn run(daemon: Daemon, startup: Startup) -> anyhow::Result<()> {
    ensure!(
        daemon.speed.is_finite() && daemon.speed > 0.0,
        "the speed must be above zero"
    );
    let events = Arc::new(EventQueue::default());
    let mut stop = StopSignals::catch().context("cannot catch signals")?;
    systemd::reload_on_hangup(daemon.config_path.clone(), events.clone())
        .context("cannot catch SIGHUP")?;
    let mut control = Control::start(daemon, startup, events)?;
    let mut heartbeat = Heartbeat::new();

    let outcome = loop {
        control.take_turn().await;
        // Let the MQTT task send before any time is spent on logging.
        task::yield_now().await;
        control.write_log();
        control.calls.note_changes(control.gateway.changes());

        let beat = heartbeat.beat();
        let deadline = control.gateway.deadline();
        let due = deadline.and_then(|time| control.clock.instant(time));
        let deadlines = due.into_iter().chain(control.state.deadline());
        let wake = deadlines.fold(beat, Instant::min);
        tokio::select! {
            biased;
            () = stop.wait() => break Ok(()),
            alive = control.link.wait() => if alive.is_err() { break alive },
            () = control.events.wait() => {}
            () = control.calls.wait() => {}
            () = control.notice_sender.wait() => {}
            () = control.price_fetcher.wait() => {}
            () = control.forecast_fetcher.wait() => {}
            () = sleep_until(wake) => {}
        }
    };
    control.stop().await;
    outcome
}

struct Control {
    /// Dropping it switches the wired relays off, and after a panic it is dropped first.
    wiring: Wiring,
    gateway: Gateway,
    clock: Clock,
    events: Arc<EventQueue>,
    link: Link,
    calls: CallQueue,
    state: StateWriter,
    history: HistoryWriter,
    records: RecordWriter,
    recorder: Recorder,
    notice_sender: NoticeSender,
    price_fetcher: PriceFetcher,
    forecast_fetcher: ForecastFetcher,
    observer: Observer,
    /// Not logged yet.
    unlogged: Vec<Entry>,
    house_lock: HouseLock,
}

impl Control {
    fn start(daemon: Daemon, startup: Startup, events: Arc<EventQueue>) -> anyhow::Result<Self> {
        let house = startup.config;
        // The locks come first: a second daemon must not touch the relays of the running one.
        let mut house_lock = HouseLock::default();
        house_lock.renew(&house)?;
        let (store, restored) = Store::open(&daemon.state_dir)?;
        // A crash or a power cut may have left relays on, at a broker that the file no longer names.
        let final_offs = last_house::relays_before(&house, &daemon.state_dir)
            .filter(|last| house.uses_mqtt && mqtt::connection_differs(&last.broker, &house.broker))
            .and_then(|last| FinalOffs::of(&last, Default::default()));
        let state = StateWriter::spawn(store, events.clone())?;
        let file = daemon.config_path.as_deref();
        let calls = web::spawn(&house.web, file, &daemon.state_dir, daemon.demo)
            .context("cannot start a thread")?;
        let history = HistoryWriter::spawn(&daemon.state_dir, events.clone())?;
        let (records, recalled) = RecordWriter::spawn(&daemon.state_dir)?;
        let recorder = Recorder::spawn(daemon.state_dir)?;
        recorder.note(&house);
        let notices = events.clone();
        let mut wiring = Wiring::new(daemon.board, move |notice| notices.post_notice(notice));
        wiring.configure(&house);

        let wall = Timestamp::now();
        let mut control = Self {
            wiring,
            clock: Clock::new(Instant::now(), wall, daemon.speed),
            link: Link::open(&house, gateway::last_will(&house), final_offs),
            gateway: Gateway::start(house, restored, wall),
            events,
            calls,
            state,
            history,
            records,
            recorder,
            notice_sender: NoticeSender::default(),
            price_fetcher: PriceFetcher::default(),
            forecast_fetcher: ForecastFetcher::default(),
            observer: daemon.observer,
            unlogged: Vec::new(),
            house_lock,
        };
        control.gateway.recall_records(recalled);
        control.subscribe();
        control.gateway.enable_notices();
        control.gateway.enable_fetching();
        control.act(Time::ZERO);
        if let Some(cause) = startup.refusal {
            control.refuse_house_file(&cause);
        }
        control.announce(concat!("Hearth ", env!("CARGO_PKG_VERSION"), " started"));
        Ok(control)
    }

    async fn take_turn(&mut self) {
        let start = Instant::now();
        if let Some(wall) = self.clock.step(start, Timestamp::now()) {
            self.handle(Event::Clock(wall));
        }
        for event in self.events.take_all() {
            if let Event::Saved { revision, .. } = event {
                self.state.note_answer(revision);
            }
            self.handle(event);
        }
        if let Some(loaded) = self.events.take_house_file() {
            self.take_house_file(loaded);
        }
        if let Some(failed) = self.state.give_up(start) {
            self.handle(failed);
        }
        while let Some(event) = self.link.receive() {
            self.handle_promptly(event).await;
            if start.elapsed() > LONGEST_TURN {
                break;
            }
        }
        let now = self.now();
        if self.gateway.deadline().is_some_and(|due| due <= now) {
            self.gateway.advance(now);
            self.act(now);
        }
        if let Some(call) = self.calls.take() {
            self.attend(call);
        }
        self.exchange_prices();
        self.exchange_forecast();
        self.exchange_notices();
        self.link.send();
        self.history.save(self.gateway.take_history(now));
        self.records.save(self.gateway.take_records(now));
    }

    fn exchange_notices(&mut self) {
        for receipt in self.notice_sender.take_receipts() {
            let now = self.now();
            self.gateway.note_receipt(now, receipt);
            self.act(now);
        }
        while let Some(delivery) = self.gateway.take_delivery() {
            self.notice_sender.send(delivery);
        }
    }

    fn exchange_prices(&mut self) {
        if let Some(fetched) = self.price_fetcher.take() {
            let now = self.now();
            self.gateway.note_fetched_prices(now, fetched);
            self.act(now);
        }
        if let Some(request) = self.gateway.take_price_request() {
            self.price_fetcher.start(request);
        }
    }

    fn exchange_forecast(&mut self) {
        if let Some(fetched) = self.forecast_fetcher.take() {
            let now = self.now();
            self.gateway.note_fetched_forecast(now, fetched);
            self.act(now);
        }
        if let Some(request) = self.gateway.take_forecast_request() {
            self.forecast_fetcher.start(request);
        }
    }

    fn attend(&mut self, call: Call) {
        match call {
            Call::Ask(question, caller) => {
                let now = self.now();
                drop(caller.send(self.gateway.query(now, &question)));
                self.act(now);
            }
            Call::Command(order) => {
                let command = self.calls.ticket(order);
                self.handle(command);
            }
            Call::Schedule(id, command) => {
                let (now, (ticket, payload)) = (self.now(), self.calls.number(command));
                self.gateway.edit_schedule(now, ticket, &id, &payload);
                self.act(now);
            }
            Call::Usage(caller) => drop(caller.send(self.gateway.usage(self.now()))),
            Call::Prices(caller) => drop(caller.send(self.gateway.prices(self.now()))),
            Call::Retime(retiming) => {
                self.clock.set_speed(Instant::now(), retiming.speed);
                let mut config = self.gateway.config().clone();
                config.house = *retiming.house;
                self.reload(config);
            }
        }
    }

    fn now(&self) -> Time {
        self.clock.time(Instant::now())
    }

    fn handle(&mut self, event: Event) {
        let now = self.now();
        self.gateway.handle(now, event);
        self.act(now);
    }

    /// As `handle`, but a relay's command goes out before the states and the totals are renewed.
    async fn handle_promptly(&mut self, event: Event) {
        let now = self.now();
        self.gateway.switch_for(now, event);
        self.act(now);
        if self.link.is_worth_sending() {
            self.link.send();
            task::yield_now().await;
        }
        self.gateway.settle();
        self.act(now);
    }

    fn act(&mut self, now: Time) {
        while let Some(action) = self.gateway.poll() {
            self.perform(now, action);
        }
    }

    fn perform(&mut self, now: Time, action: Action) {
        (self.observer)(now, &action);
        match action {
            Action::Switch { relay, on } => self.wiring.switch(&relay, on),
            Action::Publish(publication) => self.link.publish(publication),
            Action::Save { revision, state } => self.state.save(revision, state),
            Action::Reply { ticket, reply } => self.calls.reply(ticket, reply),
            Action::Log(entry) => self.unlogged.push(entry),
        }
    }

    fn write_log(&mut self) {
        self.unlogged
            .drain(..)
            .for_each(|entry| logging::log_entry(&entry));
    }

    fn subscribe(&mut self) {
        let coalescer = Coalescer::of(self.gateway.config());
        self.link.subscribe(self.gateway.subscriptions(), coalescer);
    }

    fn announce(&self, what: &str) {
        let house = self.gateway.config();
        let summary = summary(house);
        info!("{what}: {summary}");
        house.advice().iter().for_each(|advice| info!("{advice}"));
        systemd::ready(&format!("{}{summary}", last_house::status_prefix(house)));
    }
}
