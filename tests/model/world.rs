//! The true state of a house: its contacts, and the messages on their way. Nothing here asks the
//! guard what it believes.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Config, Direction, Id};
use hearth_guard::{Cause, Report, Request, Setting, ZoneId};

use super::{
    controller::{Controller, Driver, RelativeTime},
    houses::{Job, Layout, Shown},
    rules::TICKS_TO_MAKE_FLOW,
};

use crate::dispatch::zone::Zone;

/// Time passes in these steps. Each minimum time, overrun, changeover and valve's travel is one.
pub const TICK: Duration = Duration::from_secs(30 * 60);
pub const TICKS_TO_AN_HOUR: u8 = 2;
/// Under `max_flow`, just over it, and the most that can be asked for.
const LEVELS: [u8; 3] = [0, 61, u8::MAX];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Tick,
    Request(usize, Request),
    /// For the boiler.
    SetLevel(u8),
    Call(usize, Option<Direction>),
    Show(Shown),
    DeliverCommand,
    DeliverReport,
    Connect,
    /// The remote relay is back on the network.
    Return,
    /// The radiator valve that had shut by itself follows its last command again.
    Reopen,
    ShutDown,
    Fault(Fault),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Weld,
    /// The contact moves by itself: a reset, or a hand on its button.
    Flip,
    /// A radiator valve shuts by its own sensor, and an "on" does not open it.
    Idle,
    Vanish {
        loses_power: bool,
    },
    LoseCommand,
    LoseReport,
    /// A tick passes with messages on their way.
    Delay,
    LoseBroker,
    Restart,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Contact {
    pub is_closed: bool,
    /// It has moved since the last tick.
    pub has_just_moved: bool,
    /// The last command that was sent to it.
    pub is_commanded_on: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Message {
    report: Report,
    /// It brings the news of a move that nobody asked for.
    is_news: bool,
}

/// The relay that is on the network.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Remote {
    commands: VecDeque<bool>,
    reports: VecDeque<Message>,
    pub is_welded: bool,
    pub is_gone: bool,
    pub is_idle: bool,
    /// It would be open, if it were not idle.
    has_heard_on: bool,
    /// Its contact has moved unasked, or Hearth has restarted, and no word of its state has arrived.
    pub is_hidden: bool,
    /// Its contact last moved at a moment that Hearth could not know.
    pub moved_unseen: bool,
    /// Since it was commanded off or last heard from, up to an hour.
    pub silent_ticks: u8,
    /// Some report of its state has arrived since Hearth started.
    pub has_reported: bool,
    /// Left on its lease.
    lease_ticks: Option<u8>,
    is_late: bool,
}

/// What stays the same in all of a model's states.
#[derive(Debug)]
pub struct Scene {
    pub layout: &'static Layout,
    pub house: Config,
    pub driver: Driver,
    pub remote: usize,
    pub zones: BTreeMap<Id, (ZoneId, Zone)>,
}

#[derive(Debug, Clone, Hash)]
pub struct World {
    controller: Controller,
    pub now: Time,
    pub contacts: Vec<Contact>,
    pub remote: Remote,
    pub is_connected: bool,
    /// Of the first room.
    pub shown: Shown,
    pub is_tripped: bool,
    pub calls: Vec<Option<Direction>>,
    /// Whether the reversing valve was on when the compressor last closed.
    pub started_reversed: bool,
    /// Whether heating, and cooling, has stopped since the last tick at a moment that Hearth knew.
    pub has_just_stopped: [bool; 2],
    /// The boiler's level as it was last set, and as it was last sent.
    pub asked_level: u8,
    pub sent_level: Option<u8>,
    pub faults: u8,
    pub unheated_ticks: u8,
    /// For how long the remote relay has stayed on, against a command that it could obey.
    pub uncorrected_ticks: u8,
    /// For how long it has been welded, commanded off and within reach.
    pub stuck_ticks: u8,
    /// The rule that was broken.
    pub breach: Option<&'static str>,
}

impl World {
    pub fn new(scene: &Scene) -> Self {
        let now = Time::from_start(RelativeTime::<()>::EPOCH);
        let mut world = Self {
            controller: Controller::new(scene.driver, &scene.house, now),
            now,
            contacts: vec![Contact::default(); scene.layout.jobs.len()],
            remote: Remote::default(),
            is_connected: true,
            shown: Shown::Cold,
            is_tripped: false,
            calls: vec![None; scene.layout.rooms],
            started_reversed: false,
            has_just_stopped: [false; 2],
            asked_level: 0,
            sent_level: None,
            faults: 0,
            unheated_ticks: 0,
            uncorrected_ticks: 0,
            stuck_ticks: 0,
            breach: None,
        };
        world.controller.set_connected(true);
        world.show_rooms(scene);
        world.carry_out(scene, false);
        world
    }

    pub fn is_quiet(&self) -> bool {
        self.remote.commands.is_empty() && self.remote.reports.is_empty()
    }

    pub fn actions(&self, scene: &Scene, most_faults: u8, actions: &mut Vec<Action>) {
        let Remote {
            commands,
            reports,
            is_gone,
            is_welded,
            is_idle,
            ..
        } = &self.remote;
        let possible = [
            (self.is_quiet(), Action::Tick),
            (!commands.is_empty(), Action::DeliverCommand),
            (!reports.is_empty(), Action::DeliverReport),
            (!self.is_connected, Action::Connect),
            (scene.driver == Driver::AnyRequests, Action::ShutDown),
            (*is_gone && self.is_quiet(), Action::Return),
            (*is_idle, Action::Reopen),
        ];
        actions.extend(
            possible
                .into_iter()
                .filter_map(|(is_so, it)| is_so.then_some(it)),
        );
        // Two messages on their way are enough for every race.
        if commands.len() + reports.len() >= 2 {
            return;
        }
        let readings = scene.layout.readings.iter().filter(|it| **it != self.shown);
        actions.extend(readings.map(|it| Action::Show(*it)));
        match scene.driver {
            Driver::AnyRequests => {
                for (relay, contact) in self.contacts.iter().enumerate() {
                    let requests: &[_] = match contact.is_commanded_on {
                        true => &[Request::Off, Request::Cut],
                        false => &[Request::On],
                    };
                    actions.extend(requests.iter().map(|it| Action::Request(relay, *it)));
                }
                if scene.layout.max_flow.is_some() {
                    actions.extend(LEVELS.map(Action::SetLevel));
                }
            }
            Driver::Dispatch => {
                for (room, call) in self.calls.iter().enumerate() {
                    let calls = scene
                        .layout
                        .directions()
                        .iter()
                        .copied()
                        .map(Some)
                        .chain([None]);
                    actions.extend(
                        calls
                            .filter(|it| it != call)
                            .map(|it| Action::Call(room, it)),
                    );
                }
            }
        }
        let is_closed = self.contacts[scene.remote].is_closed;
        let is_state = |it: &Message| matches!(it.report, Report::State(_) | Report::Idle);
        let may_idle = scene.layout.is_thermostat(scene.remote) && !is_welded && !is_idle;
        let faults = [
            (may_idle, Fault::Idle),
            (is_closed && !is_welded, Fault::Weld),
            (!is_welded, Fault::Flip),
            (!is_gone, Fault::Vanish { loses_power: false }),
            (!is_gone && is_closed, Fault::Vanish { loses_power: true }),
            (!commands.is_empty(), Fault::LoseCommand),
            (reports.front().is_some_and(is_state), Fault::LoseReport),
            (!self.is_quiet(), Fault::Delay),
            (self.is_connected, Fault::LoseBroker),
            (true, Fault::Restart),
        ];
        let faults = faults
            .into_iter()
            .filter(|(is_so, _)| *is_so && self.faults < most_faults);
        actions.extend(faults.map(|(_, it)| Action::Fault(it)));
    }

    pub fn take(&mut self, scene: &Scene, action: Action) {
        match action {
            Action::Tick => self.tick(scene),
            // The world is left as it was, so that this check adds no states.
            Action::ShutDown => {
                let stopped = self.controller.clone().shut_down();
                let is_left_on = |relay: usize| {
                    self.contacts[relay].is_commanded_on && !stopped.contains(&relay)
                };
                self.breach = (0..self.contacts.len()).any(is_left_on).then_some("exit");
            }
            Action::Request(relay, request) => self.controller.request(relay, request),
            Action::SetLevel(level) => {
                self.asked_level = level;
                self.controller.set_level(0, level);
            }
            Action::Reopen => {
                self.remote.is_idle = false;
                if self.remote.has_heard_on {
                    self.move_unasked(scene, true);
                    self.report_state(scene, true);
                }
            }
            Action::Call(room, call) => {
                (self.calls[room], self.unheated_ticks) = (call, 0);
                self.controller.order(&scene.house, &self.calls);
            }
            Action::Show(shown) => {
                let trips = shown == Shown::AtLimit
                    || (shown == Shown::Lost && scene.layout.has_floor_limit);
                self.is_tripped = trips || (self.is_tripped && shown != Shown::Cold);
                (self.shown, self.unheated_ticks) = (shown, 0);
                self.show_rooms(scene);
            }
            Action::DeliverCommand => self.deliver_command(scene),
            Action::DeliverReport => self.deliver_report(scene),
            Action::Connect => {
                self.is_connected = true;
                self.controller.set_connected(true);
                if self.remote.is_gone {
                    self.send(Report::Online(false), false);
                }
            }
            Action::Return => {
                self.remote.is_gone = false;
                self.send(Report::Online(true), false);
            }
            Action::Fault(fault) => {
                (self.faults, self.unheated_ticks) = (self.faults + 1, 0);
                self.uncorrected_ticks = 0;
                self.suffer(scene, fault);
            }
        }
        self.carry_out(scene, action == Action::Fault(Fault::Restart));
        self.stuck_ticks *= u8::from(self.is_stuck(scene) && !matches!(action, Action::Fault(_)));
        if self.is_quiet() {
            self.breach = self.breach.or(self.check_state(scene).err());
        }
    }

    fn suffer(&mut self, scene: &Scene, fault: Fault) {
        match fault {
            Fault::Weld => self.remote.is_welded = true,
            Fault::Flip => {
                let on = !self.contacts[scene.remote].is_closed;
                self.remote.lease_ticks = None;
                self.move_unasked(scene, on);
                self.report_state(scene, true);
            }
            Fault::Idle => {
                self.remote.is_idle = true;
                if self.contacts[scene.remote].is_closed {
                    self.move_unasked(scene, false);
                    self.report_state(scene, true);
                }
            }
            Fault::Vanish { loses_power } => {
                self.remote.commands.clear();
                if loses_power {
                    self.move_unasked(scene, false);
                }
                self.send(Report::Online(false), loses_power && !self.remote.is_welded);
                self.remote.is_gone = true;
            }
            Fault::LoseCommand => _ = self.remote.commands.pop_front(),
            Fault::LoseReport => _ = self.remote.reports.pop_front(),
            Fault::Delay => {
                self.remote.is_late = !self.remote.commands.is_empty();
                self.tick(scene);
            }
            Fault::LoseBroker => {
                self.disconnect();
                self.controller.set_connected(false);
            }
            Fault::Restart => {
                self.disconnect();
                self.remote.is_hidden |= self.contacts[scene.remote].is_closed;
                (self.remote.has_reported, self.asked_level) = (false, 0);
                for relay in 0..self.contacts.len() {
                    self.contacts[relay].is_commanded_on = false;
                    if relay != scene.remote {
                        self.move_contact(scene, relay, false);
                    }
                }
                self.controller.restart(&scene.house, self.now);
                self.controller.order(&scene.house, &self.calls);
                self.show_rooms(scene);
            }
        }
    }

    fn disconnect(&mut self) {
        self.is_connected = false;
        self.remote.commands.clear();
        self.remote.reports.clear();
    }

    fn tick(&mut self, scene: &Scene) {
        self.unheated_ticks = u8::from(self.is_left_freezing(scene)) * (self.unheated_ticks + 1);
        self.uncorrected_ticks =
            u8::from(self.is_uncorrected(scene)) * (self.uncorrected_ticks + 1);
        self.stuck_ticks =
            u8::from(self.is_stuck(scene)) * TICKS_TO_MAKE_FLOW.min(self.stuck_ticks + 1);
        self.now += TICK;
        self.controller.set_time(self.now);
        self.contacts
            .iter_mut()
            .for_each(|it| it.has_just_moved = false);
        (self.has_just_stopped, self.remote.moved_unseen) = ([false; 2], false);
        self.remote.silent_ticks = TICKS_TO_AN_HOUR.min(self.remote.silent_ticks + 1);
        self.remote.lease_ticks = self.remote.lease_ticks.map(|it| it - 1);
        if self.remote.lease_ticks.take_if(|it| *it == 0).is_some() {
            self.move_unasked(scene, false);
            self.report_state(scene, true);
        }
    }

    fn show_rooms(&mut self, scene: &Scene) {
        for room in 0..scene.layout.rooms {
            let shown = if room == 0 { self.shown } else { Shown::Cold };
            self.controller.observe(scene, room, shown);
        }
    }

    fn carry_out(&mut self, scene: &Scene, is_start: bool) {
        for command in self.controller.take_commands() {
            let (relay, on) = (
                command.relay().0,
                command.setting() != Setting::Switch(false),
            );
            self.breach = self.breach.or(self.check_setting(scene, &command).err());
            if relay == 0 && scene.layout.max_flow.is_some() {
                self.sent_level = match command.setting() {
                    Setting::Level(level) => Some(level),
                    _ => None,
                };
            }
            if command.cause() == Cause::Switching && !is_start {
                self.breach = self.breach.or(self.check_switching(scene, relay, on).err());
            }
            let was_on = std::mem::replace(&mut self.contacts[relay].is_commanded_on, on);
            if relay != scene.remote {
                self.obey(scene, relay, on);
                continue;
            }
            if was_on && !on {
                self.remote.silent_ticks = 0;
            }
            if self.is_connected && !self.remote.is_gone && self.remote.commands.back() != Some(&on)
            {
                self.remote.commands.push_back(on);
            }
        }
    }

    fn deliver_command(&mut self, scene: &Scene) {
        let on = self.remote.commands.pop_front().expect("a command");
        let is_late = std::mem::take(&mut self.remote.is_late);
        self.remote.has_heard_on = on && scene.layout.is_thermostat(scene.remote);
        let on = on && !self.remote.is_idle;
        if on != self.contacts[scene.remote].is_closed {
            // Nothing can be promised about the timing of a command that was half an hour late.
            let is_unseen = is_late || self.remote.is_hidden || self.is_given_up();
            if on && !is_unseen {
                self.breach = self.breach.or(self.check_rest(scene, scene.remote).err());
            }
            self.remote.moved_unseen = is_unseen;
            self.move_contact(scene, scene.remote, on);
        }
        self.remote.lease_ticks = (on && scene.layout.has_lease).then_some(TICKS_TO_AN_HOUR);
        self.report_state(scene, self.remote.is_hidden);
    }

    fn deliver_report(&mut self, scene: &Scene) {
        let Message { report, is_news } = self.remote.reports.pop_front().expect("a report");
        if is_news && self.is_quiet() {
            self.remote.is_hidden = false;
        }
        if matches!(report, Report::State(_) | Report::Idle) {
            (self.remote.silent_ticks, self.remote.has_reported) = (0, true);
        }
        self.controller.hear(scene.remote, report);
    }

    fn report_state(&mut self, scene: &Scene, is_news: bool) {
        let on = self.contacts[scene.remote].is_closed;
        let report = match !on && self.remote.is_idle && self.remote.has_heard_on {
            true => Report::Idle,
            false => Report::State(on),
        };
        if !self.remote.is_gone {
            self.send(report, is_news);
        }
    }

    fn send(&mut self, report: Report, is_news: bool) {
        if self.is_connected {
            self.remote.reports.push_back(Message { report, is_news });
        }
    }

    fn obey(&mut self, scene: &Scene, relay: usize, on: bool) {
        if on && !self.contacts[relay].is_closed {
            self.breach = self.breach.or(self.check_rest(scene, relay).err());
        }
        self.move_contact(scene, relay, on);
    }

    fn move_unasked(&mut self, scene: &Scene, closed: bool) {
        (self.remote.is_hidden, self.remote.moved_unseen) = (true, true);
        self.remote
            .reports
            .iter_mut()
            .for_each(|it| it.is_news = false);
        self.move_contact(scene, scene.remote, closed);
    }

    fn move_contact(&mut self, scene: &Scene, relay: usize, closed: bool) {
        let is_remote = relay == scene.remote;
        if self.contacts[relay].is_closed == closed || (is_remote && self.remote.is_welded) {
            return;
        }
        let job = scene.layout.jobs[relay];
        if job == Job::Compressor && closed {
            let valve = scene.layout.find(Job::Reversing);
            self.started_reversed = valve.is_some_and(|it| self.contacts[it].is_closed);
        }
        // A compressor follows its valve, if Hearth has had no word that one of the two has moved.
        let is_unknown = match scene.layout.jobs[scene.remote] {
            Job::Compressor => self.remote.is_hidden || self.is_given_up(),
            Job::Reversing => {
                self.remote.is_hidden && self.contacts[relay].is_commanded_on == closed
            }
            _ => false,
        };
        if job == Job::Reversing && is_unknown {
            self.started_reversed = closed;
        }
        let is_unseen = match scene.layout.jobs[scene.remote] {
            Job::Reversing => self.remote.moved_unseen || self.remote.is_hidden,
            _ => self.remote.moved_unseen && is_remote,
        };
        if job.is_stage() && !closed && !is_unseen {
            self.has_just_stopped[self.direction_of(scene, relay) as usize] = true;
        }
        (
            self.contacts[relay].is_closed,
            self.contacts[relay].has_just_moved,
        ) = (closed, true);
    }
}
