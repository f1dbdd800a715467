//! Actions and messages that this house would refuse.

use agentspeak::Term;
use hearth_climate::{Climate, Memory, Refusal};
use hearth_config::{Id, NotifierKind, nearest};
use jiff::Timestamp;

use super::{
    Checker, Verdict, goals, is_constant, is_string,
    outline::{Outline, Sent},
};
use crate::gateway::{
    devices::Registry,
    requests::KEYS,
    rules::{
        actions::{NOTIFY, PUBLISH, text},
        order::{self, HOLD, Order, SETTINGS, SHIFT, one_or_more},
        outbox::NO_MQTT,
        topic_access, vocabulary,
    },
};

impl Checker<'_> {
    pub(super) fn check_action(&self, rule: &Outline<'_>, action: &Term) -> Verdict {
        let (name, arguments) = (action.name().unwrap_or_default(), action.arguments());
        let verdict = match (name, arguments) {
            (PUBLISH, [topic, _]) => self.check_topic(topic),
            (NOTIFY, _) => self.check_notifiers(),
            (".wait", [time, ..])
                if is_string(time) && !text(time).trim_start().starts_with(['+', '-', '!']) =>
            {
                Err(format!("a time is a number of milliseconds, not {time}"))
            }
            _ if order::ACTIONS.contains(&(name, arguments.len())) => {
                self.check_order(name, arguments)
            }
            _ => Sent::of(action).map_or(Ok(()), |it| self.check_message(rule, &it)),
        };
        verdict.map_err(|cause| format!("in `{name}`, {cause}"))
    }

    fn check_topic(&self, topic: &Term) -> Verdict {
        if !self.house.uses_mqtt {
            return Err(NO_MQTT.into());
        }
        let registry = self.registry.get_or_init(|| Registry::of(self.house));
        let denial = (topic.as_str()).and_then(|it| topic_access::denial(self.house, registry, it));
        denial.map_or(Ok(()), |it| {
            Err(format!("no rule may publish on this topic: {it}"))
        })
    }

    fn check_notifiers(&self) -> Verdict {
        let mut kinds = self.house.notifiers.values().map(|it| it.kind);
        match kinds.any(|it| !matches!(it, NotifierKind::Heartbeat { .. })) {
            true => Ok(()),
            false => Err(
                "the notice reaches only the log: the house has no [notify.ID] to take it".into(),
            ),
        }
    }

    /// Tries each part that is written out by itself, since the others may be variables.
    fn check_order(&self, name: &str, arguments: &[Term]) -> Verdict {
        let room = &arguments[0];
        let attempt = |name: &str, rest: &[&Term]| {
            self.try_in(room, |room| {
                let room = Term::atom(room);
                Order::of(
                    name,
                    &Vec::from_iter([&room].into_iter().chain(rest.iter().copied()).cloned()),
                )
            })
        };
        attempt(order::RELEASE, &[])?;
        match arguments.get(1) {
            Some(settings) if [HOLD, order::SETBACK].contains(&name) => {
                let is_written = |it: &&Term| is_constant(it) || it.name().is_some();
                for setting in one_or_more(settings).into_iter().filter(is_written) {
                    match (setting.name(), setting.arguments()) {
                        (Some(key), [value]) if !is_constant(value) => check_key(key, &SETTINGS)?,
                        _ => attempt(HOLD, &[setting])?,
                    }
                }
            }
            Some(value) if is_constant(value) => attempt(name, &[value])?,
            _ => {}
        }
        let time = arguments.get(2).filter(|it| is_constant(it));
        time.map_or(Ok(()), |time| attempt(SHIFT, &[&Term::number(1.0), time]))
    }

    /// In the room that is named. For a variable, it is enough that some room obeys.
    fn try_in(&self, room: &Term, orders: impl Fn(&str) -> Result<Vec<Order>, Refusal>) -> Verdict {
        // So early that every date in a rule is still to come.
        let start = || {
            Climate::start(
                self.house.clone(),
                Some(Memory::default()),
                Timestamp::UNIX_EPOCH,
            )
        };
        let attempt = |room: &str| {
            orders(room)?.iter().try_for_each(|order| {
                let (room, command) = order.parse(self.house, true)?;
                self.climate
                    .get_or_init(start)
                    .would_follow(&room, &command)
                    .map(drop)
            })
        };
        if is_constant(room) {
            return attempt(&text(room)).map_err(|it| it.0);
        }
        let mut results = self.house.rooms.keys().map(|it| attempt(it.as_str()));
        match results.next() {
            Some(Err(Refusal(cause))) if results.all(|it| it.is_err()) => Err(cause),
            _ => Ok(()),
        }
    }

    fn check_message(&self, from: &Outline<'_>, sent: &Sent<'_>) -> Verdict {
        let names = sent.to.map(one_or_more).unwrap_or_default();
        for (to, name) in names.into_iter().filter_map(|it| Some((it, it.as_str()?))) {
            let rule = self.rules.values().find(|it| it.id.as_str() == name);
            match rule.or((name == "self").then_some(from)) {
                Some(rule) if sent.performative == Some("achieve") => {
                    let mut goals = one_or_more(sent.content).into_iter();
                    (goals.try_for_each(|it| goals::check_goal(rule, it)))
                        .map_err(|cause| format!("for rule {name}, {cause}"))?;
                }
                Some(_) => {}
                None if self.house.rooms.contains_key(name) => {
                    self.check_message_to_room(to, sent)?
                }
                None => self.check_remote(name)?,
            }
        }
        Ok(())
    }

    fn check_message_to_room(&self, room: &Term, sent: &Sent<'_>) -> Verdict {
        let (Some(performative), Some(name)) = (sent.performative, sent.content.name()) else {
            return Ok(());
        };
        match (performative, sent.content.arguments()) {
            ("achieve", [value]) if is_constant(value) => {
                self.try_in(room, |room| Ok(vec![Order::set(room.into(), name, value)]))
            }
            ("achieve", [_]) if name == "holiday" => Ok(()),
            ("achieve", [_]) => check_key(name, &KEYS),
            ("achieve", _) => Err("a room takes a goal such as target(21) or mode(off)".into()),
            ("askOne" | "askAll", _) => {
                use vocabulary::Argument::{Room, Tank};
                let known = vocabulary::percepts().filter(|it| matches!(it.1[0], Room | Tank));
                match known.clone().any(|it| it.0 == name) {
                    true => Ok(()),
                    false => Err(Refusal::unknown("room's belief", name, known.map(|it| it.0)).0),
                }
            }
            _ => Err(format!(
                "a room takes achieve, askOne and askAll, not {performative}"
            )),
        }
    }

    /// Any name may be an agent's elsewhere, so only one that looks like a slip is doubted.
    fn check_remote(&self, name: &str) -> Verdict {
        let house = self.house;
        let here = house.rooms.keys().chain(house.agents.keys());
        // `hall2` is another room than `hall` or `hall1`, not a slip.
        let stem = |it: &str| {
            it.trim_end_matches(|it: char| it.is_ascii_digit())
                .to_owned()
        };
        match nearest(name, here.map(Id::as_str)).filter(|it| stem(it) != stem(name)) {
            Some(meant) => Err(format!(
                "`{name}` is no room or rule of this house; did you mean `{meant}`?"
            )),
            None if !house.uses_mqtt => Err(format!("`{name}` is no room or rule, and {NO_MQTT}")),
            None => Ok(()),
        }
    }
}

fn check_key(key: &str, known: &[&str]) -> Verdict {
    match known.contains(&key) {
        true => Ok(()),
        false => Err(Refusal::unknown("setting", key, known.iter().copied()).0),
    }
}
