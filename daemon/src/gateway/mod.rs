//! All of Hearth's logic, as a function from events to actions.
//!
//! The gateway reads no clock, socket, file or random source. A shell gives it each [`Event`] with
//! the time, carries out the [`Action`]s that it then [polls](Gateway::poll), and sleeps until the
//! [deadline](Gateway::deadline). The same events always give the same actions.
#![deny(clippy::disallowed_methods)]

mod answers;
mod ask;
mod command;
mod discovery;
mod history;
mod inbound;
mod io;
mod ledger;
mod logbook;
mod obey;
mod outbound;
mod owed;
mod parting;
mod presence;
mod problems;
mod reply;
mod roster;
mod routes;
mod rules;
mod saved;
mod sensing;
mod skimmer;
mod story;
mod topics;

use std::collections::{BTreeSet, VecDeque};

use bdi::Time;
use hearth_climate::{Age, Climate, ContactNews, Memory, ProblemKind, RelayNews};
use hearth_config::{Config, House, Id, Temperature};
use jiff::Timestamp;

pub(crate) use self::skimmer::Skimmer;
pub use self::{
    ask::{About, Question, Rejection},
    history::{Archive, Stretch},
    io::{Action, Entry, Event, LARGEST_PAYLOAD, Publication},
    routes::Listener,
    rules::{LARGEST_RULE, compile_rule},
    saved::{Restored, SavedState, Unreadable},
    topics::last_will,
};
use self::{
    ledger::Ledger,
    owed::OwedOffs,
    problems::{ClockCheck, Part, Problems},
    roster::Roster,
    routes::Routes,
    rules::Rules,
    sensing::Sensing,
    story::Complaints,
};

#[derive(Debug)]
pub struct Gateway {
    climate: Climate,
    rules: Rules,
    routes: Routes,
    sensing: Sensing,
    ledger: Ledger,
    roster: Roster,
    complaints: Complaints,
    problems: Problems,
    now: Time,
    connected: bool,
    disconnected_since: Option<Time>,
    is_stopped: bool,
    clock_check: ClockCheck,
    /// Rooms whose state on the broker is out of date.
    unshown: BTreeSet<Id>,
    owed: OwedOffs,
    waiting: Vec<reply::Waiting>,
    history: history::History,
    logbook: logbook::Logbook,
    outdoors: Option<Temperature>,
    refusals: u64,
    changes: u64,
    actions: VecDeque<Action>,
}

impl Gateway {
    /// Starts at [`Time::ZERO`], when the wall clock reads `clock`, with no broker.
    /// A house with rules must come from [`load::config`](crate::load::config), here and in a reload.
    pub fn start(house: impl Into<Config>, restored: Restored, clock: Timestamp) -> Self {
        let house = house.into();
        let (network_relays, saved_at) = match &restored {
            Restored::State(state) => (state.network_relays.clone(), state.saved_at),
            Restored::Fresh | Restored::Ruined => (Vec::new(), None),
        };
        let (memory, roster) = match restored {
            Restored::Fresh => (Some(Memory::default()), Roster::default()),
            Restored::State(state) => (Some(*state.memory), Roster::new(state.announced)),
            Restored::Ruined => (None, Roster::default()),
        };
        let mut gateway = Self {
            rules: Rules::new(&house, clock),
            routes: Routes::of(&house),
            sensing: Sensing::default(),
            owed: OwedOffs::recall(network_relays, &house),
            ledger: Ledger::new(memory.is_none()),
            roster,
            climate: Climate::start(house, memory, clock),
            complaints: Complaints::default(),
            problems: Problems::default(),
            now: Time::ZERO,
            connected: false,
            unshown: BTreeSet::new(),
            disconnected_since: Some(Time::ZERO),
            is_stopped: false,
            clock_check: ClockCheck::new(saved_at),
            waiting: Vec::new(),
            history: history::History::default(),
            logbook: logbook::Logbook::default(),
            outdoors: None,
            refusals: 0,
            changes: 0,
            actions: VecDeque::new(),
        };
        gateway.load_rules();
        gateway.carry_out();
        gateway.run_rules();
        gateway
    }

    pub fn house(&self) -> &House {
        self.climate.house()
    }

    pub fn config(&self) -> &Config {
        self.climate.config()
    }

    /// The topic filters that the shell must subscribe to. A reload may change them.
    pub fn subscriptions(&self) -> Vec<String> {
        let commands = topics::command_filters(self.house());
        let birth = (self.house().broker.discovery).then(|| discovery::BIRTH_TOPIC.into());
        let devices = self.routes.filters().cloned().chain(self.owed.filters());
        let rules = Rules::filters(self.house());
        devices.chain(commands).chain(birth).chain(rules).collect()
    }

    /// Does what was due by `now`, then takes in `event`.
    pub fn handle(&mut self, now: Time, event: Event) {
        self.advance(now);
        match event {
            Event::Clock(wall) => {
                self.step_history(wall);
                self.clock_check
                    .note_step(self.climate.wall(self.now), wall);
                self.climate.set_clock(wall);
                self.rules.set_clock(self.now, wall);
            }
            Event::Connected(connected) => self.set_connected(connected),
            Event::Message {
                topic,
                payload,
                retained,
            } => {
                // A retained one comes with a new connection, which says everything anyway.
                if discovery::is_birth(&topic, &payload) && !retained {
                    self.hear_birth();
                }
                self.receive(&topic, &payload, retained);
            }
            Event::Command {
                ticket,
                room,
                payload,
            } => self.receive_request(ticket, room, &payload),
            Event::Reading { sensor, reading } => self.read(&sensor, reading, Age::Fresh, false),
            Event::Contact { contact, open } => {
                let news = if open {
                    ContactNews::Open
                } else {
                    ContactNews::Closed
                };
                self.climate.hear_contact(&contact, news);
            }
            Event::RelayHealth { relay, working } => {
                self.climate.hear(&relay, RelayNews::Reachable(working))
            }
            Event::Saved { revision, ok } => {
                self.ledger.answer(self.now, revision, ok);
                self.climate.hear_stored(ok);
            }
            Event::History(archive) => self.begin_history(archive),
            Event::Reload(house) => self.take_house((*house).into()),
        }
        self.carry_out();
        self.run_rules();
    }

    /// [`Event::Reload`], with all that the house file says.
    pub fn reload(&mut self, now: Time, config: Config) {
        self.advance(now);
        self.take_house(config);
        self.carry_out();
        self.run_rules();
    }

    /// Does what was due by `now`.
    pub fn advance(&mut self, now: Time) {
        self.now = self.now.max(now);
        self.climate.advance(self.now);
        self.tend_sensors();
        self.carry_out();
        self.run_rules();
    }

    /// When to [`advance`](Self::advance), if no event comes first.
    pub fn deadline(&self) -> Option<Time> {
        self.climate
            .deadline()
            .into_iter()
            .chain(self.ledger.deadline())
            .chain(self.roster.deadline())
            .chain(self.sensing.deadline())
            .chain(self.rules.deadline())
            .chain(self.owed.deadline(self.now))
            .chain(self.problems_deadline())
            .min()
    }

    pub fn poll(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// Switches everything off, saves, and says goodbye. It takes no events after this.
    pub fn stop(&mut self, now: Time) {
        self.now = self.now.max(now);
        self.climate.advance(self.now);
        self.release_all_deferred();
        self.climate.stop();
        self.is_stopped = true;
        self.owed.forget_what_was_sent();
        self.roster.forget_emptied();
        self.ledger.want_save();
        self.ledger.release_all();
        self.carry_out();
        self.end_history();
        self.publish(last_will(self.house()));
    }

    fn set_connected(&mut self, connected: bool) {
        self.connected = connected;
        self.changes += 1;
        self.climate.set_connected(connected);
        self.disconnected_since = (!connected).then(|| self.disconnected_since.unwrap_or(self.now));
        self.owed.forget_what_was_sent();
        if connected {
            self.greet();
            self.post_unsent();
            self.greet_sensors();
        } else {
            self.roster.disconnect();
        }
    }

    fn greet(&mut self) {
        self.publish(topics::status(self.house(), "online"));
        self.announce();
    }

    fn hear_birth(&mut self) {
        if self.connected && self.house().broker.discovery {
            self.roster.ask();
        }
    }

    /// Removes what the house no longer has, and owes the broker each room's config and state.
    fn announce(&mut self) {
        if self.connected {
            let house = self.climate.house();
            let removals = self.roster.renew(house, self.now);
            self.actions
                .extend(removals.into_iter().map(Action::Publish));
            self.unshown = house.rooms.keys().cloned().collect();
            self.problems.unpublished = true;
        }
    }

    fn take_house(&mut self, house: Config) {
        self.release_all_deferred();
        self.changes += 1;
        self.routes.reload(&house);
        self.complaints = Complaints::default();
        self.logbook.keep_only(&house);
        self.problems.keep_only(&house);
        self.set_problem(Part::House, ProblemKind::HouseFile, None);
        let sent_at = self.connected.then_some(self.now);
        let is_surely_off = |id: &Id| self.climate.is_surely_off(id);
        self.owed
            .take_house(&house, self.now, sent_at, is_surely_off);
        self.climate.reload(house);
        self.reload_sensors();
        self.track_house(Archive::default());
        self.load_rules();
        self.greet();
    }
}
