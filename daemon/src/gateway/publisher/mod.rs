//! Hearth's retained topics: publishing what is out of date, and clearing what the house no longer
//! has.

pub(super) mod discovery;
pub(super) mod topics;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

use bdi::Time;
use hearth_climate::{Outcome, Owner};
use hearth_config::{House, Id};
use serde::{Deserialize, Serialize};

use super::{
    Context, HouseEvent, Publication, SaveTracker, TokenBucket,
    answers::{Problem, RoomState, WrittenStep, to_json},
    problems::Change,
    usage::Subject,
};

/// A removal has been delivered once its connection has lasted this long, since the keep-alive ends
/// a dead connection sooner. Home Assistant warns of a removal that is repeated.
const DELIVERED_AFTER: Duration = Duration::from_secs(60);
/// How often Home Assistant's birth message is answered.
const BIRTH_REPLIES: TokenBucket = TokenBucket::new(1, Duration::from_secs(5));

/// What has been published, as the state file keeps it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Announced {
    /// The retained states, configs and list of problems.
    topics: BTreeSet<String>,
    /// Rooms that have had a backup stage at some time.
    backups: BTreeSet<Id>,
    /// The headings of the rooms and plants that have had a `power` at some time.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    powered: BTreeSet<String>,
    /// The house has had a tariff at some time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    priced: bool,
}

impl Announced {
    fn meter<'a>(&self, subject: &'a Subject) -> discovery::Meter<'a> {
        discovery::Meter {
            subject,
            had_power: self.powered.contains(&subject.heading()),
            had_tariff: self.priced,
        }
    }
}

#[derive(Debug)]
pub(super) struct Publisher {
    announced: Announced,
    unsaved: bool,
    /// Topics cleared on this connection, which are forgotten at `delivered_at`.
    cleared: BTreeSet<String>,
    delivered_at: Option<Time>,
    /// Rooms whose config goes before their next state.
    stale_configs: BTreeMap<Id, Subject>,
    /// Rooms whose state on the broker is out of date.
    stale_rooms: BTreeSet<Id>,
    stale_schedules: BTreeSet<Id>,
    problems_are_stale: bool,
    birth_is_pending: bool,
    birth_replies: TokenBucket,
}

impl Publisher {
    pub fn new(announced: Announced) -> Self {
        Self {
            announced,
            unsaved: false,
            cleared: BTreeSet::new(),
            delivered_at: None,
            stale_configs: BTreeMap::new(),
            stale_rooms: BTreeSet::new(),
            stale_schedules: BTreeSet::new(),
            problems_are_stale: false,
            birth_is_pending: false,
            birth_replies: BIRTH_REPLIES,
        }
    }

    pub fn announced(&self) -> &Announced {
        &self.announced
    }

    /// Whether there has ever been a broker.
    pub fn has_announced(&self) -> bool {
        !self.announced.topics.is_empty()
    }

    pub fn on_event(&mut self, house: &House, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Room(room)) => drop(self.stale_rooms.insert(room.clone())),
            HouseEvent::ScheduleEdited(id) => drop(self.stale_schedules.insert(id.clone())),
            HouseEvent::Problem { part, change, .. } => {
                self.problems_are_stale = true;
                // A room's alarms hold the codes of its problems, and not their texts.
                if *change != Change::Reworded {
                    let rooms = house.rooms.iter().filter(|it| part.belongs_to(it.0, it.1));
                    self.stale_rooms.extend(rooms.map(|(id, _)| id.clone()));
                }
            }
            _ => {}
        }
    }

    pub fn go_online(&mut self, cx: &mut Context) {
        cx.publish(topics::status(&cx.config, "online"));
        self.announce(cx);
    }

    /// Clears the topics that the house no longer has, publishes the house's and the plants' configs, and marks
    /// all else as out of date.
    fn announce(&mut self, cx: &mut Context) {
        if !cx.connected {
            return;
        }
        let house = &cx.config;
        let before = self.announced.clone();
        self.announced.priced |= house.tariff.is_some();
        let house_config = || discovery::house_config(house, self.announced.priced);
        let mut configs = Vec::from_iter(house.broker.discovery.then(house_config));
        let mut wanted = BTreeSet::from([topics::problems_topic(house)]);
        wanted.extend(house.tariff.as_ref().map(|_| topics::tariff_topic(house)));
        self.stale_schedules = house.schedules.keys().cloned().collect();
        wanted
            .extend((house.schedules.keys()).map(|id| topics::schedule_topic(house, id.as_str())));
        self.stale_configs.clear();
        for (id, room) in &house.rooms {
            wanted.insert(topics::state_topic(house, id.as_str()));
            if house.broker.discovery {
                wanted.insert(discovery::topic(house, id));
                if room.equipment.has_backup() {
                    self.announced.backups.insert(id.clone());
                }
            }
        }
        let had_power = mem::take(&mut self.announced.powered);
        for subject in Subject::all(house) {
            wanted.insert(topics::usage_topic(house, &subject));
            if !house.broker.discovery {
                continue;
            }
            let is_powered = |it: &String| subject.has_power() || had_power.contains(it);
            (self.announced.powered).extend(Some(subject.heading()).filter(is_powered));
            match subject.owner.clone() {
                Owner::Room(id) => drop(self.stale_configs.insert(id, subject)),
                Owner::Plant(id) => {
                    configs.push(discovery::plant_config(
                        house,
                        &id,
                        self.announced.meter(&subject),
                    ));
                }
            }
        }
        wanted.extend(configs.iter().map(|it| it.topic.clone()));
        let described = &self.stale_configs;
        self.announced
            .backups
            .retain(|id| described.contains_key(id));

        let stale = &self.announced.topics - &wanted;
        let mut to_clear = Vec::from_iter(&stale - &self.cleared);
        // A device's config is cleared before its state.
        to_clear.sort_by_key(|topic| !discovery::is_config(topic));
        if !to_clear.is_empty() {
            self.delivered_at = Some(cx.now + DELIVERED_AFTER);
        }
        self.cleared = stale;
        self.announced.topics.append(&mut wanted);
        self.unsaved |= self.announced != before;
        self.stale_rooms = house.rooms.keys().cloned().collect();
        self.problems_are_stale = true;
        let empty = |topic| Publication::retained(topic, String::new());
        (to_clear.into_iter().map(empty).chain(configs)).for_each(|it| cx.publish(it));
    }

    pub fn publish_rooms(&mut self, cx: &mut Context, saves: &SaveTracker) {
        if !cx.connected {
            return;
        }
        let house = cx.config.clone();
        for id in self.stale_rooms.extract_if(.., |it| !saves.holds_back(it)) {
            if let Some(subject) = self.stale_configs.remove(&id)
                && let Some(room) = house.rooms.get(&id)
            {
                let had_backup = self.announced.backups.contains(&id);
                let meter = self.announced.meter(&subject);
                cx.publish(discovery::config(&house, &id, room, had_backup, meter));
            }
            if let Some(state) = RoomState::with_problems(cx, &id) {
                let topic = topics::state_topic(&house, id.as_str());
                cx.publish(Publication::retained(topic, to_json(&state)));
            }
        }
    }

    pub fn publish_schedules(&mut self, cx: &mut Context, saves: &SaveTracker) {
        for id in self
            .stale_schedules
            .extract_if(.., |it| !saves.holds_back(it))
        {
            let topic = topics::schedule_topic(&cx.config, id.as_str());
            cx.publish(Publication::retained(
                topic,
                to_json(&WrittenStep::all(cx, &id)),
            ));
        }
    }

    pub fn publish_problems(&mut self, cx: &mut Context) {
        if cx.connected && mem::take(&mut self.problems_are_stale) {
            let (topic, list) = (topics::problems_topic(&cx.config), Problem::all(cx));
            cx.publish(Publication::retained(topic, to_json(&list)));
        }
    }

    /// Notes Home Assistant's birth message. A retained one comes with a new connection, on which
    /// everything is published anyway.
    pub fn receive(&mut self, cx: &Context, topic: &str, payload: &[u8], retained: bool) {
        let is_wanted = !retained && cx.connected && cx.config.broker.discovery;
        self.birth_is_pending |= is_wanted && discovery::is_birth(topic, payload);
    }

    /// Answers a birth message, as soon as the rate limit allows.
    pub fn advance(&mut self, cx: &mut Context) {
        if self.birth_is_pending && self.birth_replies.take(cx.now) {
            self.birth_is_pending = false;
            self.announce(cx);
        }
    }

    /// Whether there is something new to save by `now`.
    pub fn take_unsaved(&mut self, now: Time) -> bool {
        if self.delivered_at.is_some_and(|at| at <= now) {
            self.forget_cleared();
        }
        mem::take(&mut self.unsaved)
    }

    /// The removals count as delivered.
    pub fn forget_cleared(&mut self) {
        self.delivered_at = None;
        for topic in mem::take(&mut self.cleared) {
            self.unsaved |= self.announced.topics.remove(&topic);
        }
    }

    /// Recent removals may be lost, so the next connection repeats them.
    pub fn disconnect(&mut self) {
        self.cleared.clear();
        (self.delivered_at, self.birth_is_pending) = (None, false);
    }

    pub fn deadline(&self) -> Option<Time> {
        let answer_at = (self.birth_is_pending).then(|| self.birth_replies.ready_at());
        answer_at.into_iter().chain(self.delivered_at).min()
    }
}
