//! The control loop: events into the gateway, and its actions out.

mod reload;
mod stop;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use bdi::Time;
use hearth_drivers::{Notice, Wiring};
use jiff::Timestamp;
use log::info;
use tokio::{
    task,
    time::{Instant, sleep_until},
};

use super::{
    Daemon, Observer,
    archivist::Archivist,
    mailbox::{Mailbox, Source},
    saver::Saver,
    systemd::{self, Heartbeat, StopSignals},
};
use crate::{
    adapters::{
        clock::Clock,
        house_file::summary,
        house_lock::Claim,
        logging,
        mqtt::{self, Farewell, Link},
        store::{
            last_house::{self, Opening, Recorder},
            state::Store,
        },
        web::{self, Call, CallQueue},
    },
    gateway::{self, Action, Coalescer, Entry, Event, Gateway},
};

/// How long messages may keep the loop from the socket, the signals and the watchdog.
const LONGEST_TURN: Duration = Duration::from_millis(5);

pub async fn run(daemon: Daemon, opening: Opening) -> anyhow::Result<()> {
    ensure!(
        daemon.speed.is_finite() && daemon.speed > 0.0,
        "the speed must be above zero"
    );
    let mailbox = Arc::new(Mailbox::default());
    let mut stop = StopSignals::catch().context("cannot catch signals")?;
    systemd::reload_on_hangup(daemon.config_path.clone(), mailbox.clone())
        .context("cannot catch SIGHUP")?;
    let mut control = Control::start(daemon, opening, mailbox)?;
    let mut heartbeat = Heartbeat::new();

    let outcome = loop {
        control.take_turn();
        // The link sends what was decided before any time goes on the log.
        task::yield_now().await;
        control.tell_story();
        control.calls.note_changes(control.gateway.changes());

        let beat = heartbeat.beat();
        let deadline = control.gateway.deadline();
        let due = deadline.and_then(|time| control.clock.instant(time));
        let wake = due
            .into_iter()
            .chain(control.saver.deadline())
            .fold(beat, Instant::min);
        tokio::select! {
            biased;
            () = stop.wait() => break Ok(()),
            alive = control.link.wait() => if alive.is_err() { break alive },
            () = control.mailbox.wait() => {}
            () = control.calls.wait() => {}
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
    mailbox: Arc<Mailbox>,
    link: Link,
    calls: CallQueue,
    saver: Saver,
    archivist: Archivist,
    recorder: Recorder,
    observer: Observer,
    /// Not logged yet.
    story: Vec<Entry>,
    claim: Claim,
}

impl Control {
    fn start(daemon: Daemon, opening: Opening, mailbox: Arc<Mailbox>) -> anyhow::Result<Self> {
        let house = opening.config;
        // The locks come first: a second daemon must not touch the relays of the running one.
        let mut claim = Claim::default();
        claim.renew(&house)?;
        let (store, restored) = Store::open(&daemon.state_dir)?;
        // A crash or a power cut may have left relays on, at a broker that the file no longer names.
        let farewell = last_house::relays_before(&house, &daemon.state_dir)
            .filter(|last| house.uses_mqtt && mqtt::is_elsewhere(&last.broker, &house.broker))
            .and_then(|last| Farewell::of(&last));
        let saver = Saver::spawn(store, mailbox.clone()).context("cannot start a thread")?;
        let file = daemon.config_path.as_deref();
        let calls = web::spawn(&house.web, file, &daemon.state_dir, daemon.demo)
            .context("cannot start a thread")?;
        let archivist = Archivist::spawn(&daemon.state_dir, mailbox.clone())
            .context("cannot start a thread")?;
        let recorder = Recorder::spawn(daemon.state_dir).context("cannot start a thread")?;
        recorder.note(&house);
        let notices = mailbox.clone();
        let mut wiring = Wiring::new(daemon.board, move |notice| post(&notices, notice));
        wiring.configure(&house);

        let wall = Timestamp::now();
        let mut control = Self {
            wiring,
            clock: Clock::new(Instant::now(), wall, daemon.speed),
            link: Link::open(&house, gateway::last_will(&house), farewell),
            gateway: Gateway::start(house, restored, wall),
            mailbox,
            calls,
            saver,
            archivist,
            recorder,
            observer: daemon.observer,
            story: Vec::new(),
            claim,
        };
        control.subscribe();
        control.act(Time::ZERO);
        if let Some(cause) = opening.refusal {
            control.refuse_house_file(&cause);
        }
        control.announce(concat!("Hearth ", env!("CARGO_PKG_VERSION"), " started"));
        Ok(control)
    }

    fn take_turn(&mut self) {
        let start = Instant::now();
        if let Some(wall) = self.clock.step(start, Timestamp::now()) {
            self.handle(Event::Clock(wall));
        }
        for event in self.mailbox.take_all() {
            match event {
                Event::Saved { revision, .. } => {
                    self.saver.note_answer(revision);
                    self.handle(event);
                }
                event => self.handle(event),
            }
        }
        if let Some(loaded) = self.mailbox.take_house_file() {
            self.take_house_file(loaded);
        }
        if let Some(failed) = self.saver.give_up(start) {
            self.handle(failed);
        }
        while let Some(event) = self.link.receive() {
            self.handle(event);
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
        self.link.send();
        self.archivist.save(self.gateway.take_history(now));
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
            Action::Save { revision, state } => self.saver.save(revision, state),
            Action::Reply { ticket, reply } => self.calls.reply(ticket, reply),
            Action::Log(entry) => self.story.push(entry),
        }
    }

    fn tell_story(&mut self) {
        self.story.drain(..).for_each(|entry| logging::tell(&entry));
    }

    fn subscribe(&mut self) {
        let coalescer = Coalescer::of(self.gateway.house());
        self.link.subscribe(self.gateway.subscriptions(), coalescer);
    }

    fn announce(&self, what: &str) {
        let house = self.gateway.config();
        let summary = summary(house);
        info!("{what}: {summary}");
        house.advice().iter().for_each(|advice| info!("{advice}"));
        systemd::ready(&format!("{}{summary}", last_house::notice(house)));
    }
}

fn post(mailbox: &Mailbox, notice: Notice) {
    match notice {
        Notice::Reading { sensor, reading } => {
            mailbox.post(
                Source::Sensor(sensor.clone()),
                Event::Reading { sensor, reading },
            );
        }
        Notice::Contact { contact, open } => {
            mailbox.post(
                Source::Contact(contact.clone()),
                Event::Contact { contact, open },
            );
        }
        Notice::RelayHealth { relay, working } => {
            mailbox.post(
                Source::Relay(relay.clone()),
                Event::RelayHealth { relay, working },
            );
        }
    }
}
