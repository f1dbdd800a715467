//! Beliefs that a rule waits for, and that nothing gives it.

use agentspeak::Term;
use hearth_config::{Id, nearest};

use super::{Checker, Verdict, hint, outline::Outline, wrong_arity};
use crate::gateway::rules::vocabulary;

impl Checker<'_> {
    pub(super) fn check_belief(&self, rule: &Outline<'_>, belief: &Term) -> Verdict {
        let (name, arguments) = (belief.name().unwrap_or_default(), belief.arguments());
        if rule.beliefs.like(belief).is_some() {
            return Ok(());
        }
        if let ([value], true) = (arguments, rule.config.topics.contains_key(name)) {
            return match value.name() {
                Some(word) => Err(format!(
                    "a payload is a number or a string, so `{name}` is never `{value}`; write {word:?}"
                )),
                None => Ok(()),
            };
        }
        if vocabulary::SIGNALS.contains(&(name, arguments.len())) {
            return Ok(());
        }
        let is_it = |it: &vocabulary::Percept| it.0 == name && it.1.len() == arguments.len();
        if let Some(percept) = vocabulary::percepts().find(is_it) {
            let is_told = rule.beliefs.has_any && self.check_source(name, None).is_err();
            return if is_told {
                Ok(())
            } else {
                self.check_percept(percept, arguments)
            };
        }
        let known = (vocabulary::percepts().map(|(name, it)| (name, it.len())))
            .chain(rule.config.topics.keys().map(|it| (it.as_str(), 1)))
            .chain(vocabulary::SIGNALS);
        // A belief that is added through a variable may have any name, but hardly a percept's misspelt.
        if rule.beliefs.has_any && nearest(name, known.clone().map(|it| it.0)).is_none() {
            return Ok(());
        }
        let known = known.chain(rule.beliefs.kinds());
        if let Some((_, arity)) = known.clone().find(|it| it.0 == name) {
            return Err(wrong_arity(name, arity, arguments.len()));
        }
        let mut help = hint(name, known.map(|it| it.0));
        if help.is_empty() {
            if arguments.len() == 1 {
                help = format!(
                    "; if it follows a topic, add it to `topics` in [agents.{}]",
                    rule.id
                );
            }
            help += "; if an agent elsewhere tells it, write `[source(_)]` after it";
        }
        Err(format!("nothing gives the belief `{name}`{help}"))
    }

    /// For a fact such as `spare(study)`, whose argument the rule uses as a room.
    pub(super) fn check_rooms_of_fact(&self, rule: &Outline<'_>, fact: &Term) -> Verdict {
        let (name, arguments) = (fact.name().unwrap_or_default(), fact.arguments());
        for (place, argument) in arguments.iter().enumerate() {
            let is_commanded = rule.room_places.get(&(name.into(), arguments.len(), place));
            if let Some((&is_commanded, room)) = is_commanded.zip(argument.as_str())
                && (is_commanded
                    || nearest(room, self.house.rooms.keys().map(Id::as_str)).is_some())
            {
                self.find_room(room)?;
            }
        }
        Ok(())
    }
}

pub(super) fn check_persistent(rule: &Outline<'_>, pattern: &Term) -> Verdict {
    let Some(name) = pattern.name() else {
        let is_negated = pattern.to_string().starts_with('~');
        let cause = "`persistent` takes one belief, as in persistent(count(_))";
        return if is_negated {
            Ok(())
        } else {
            Err(cause.into())
        };
    };
    let arity = pattern.arguments().len();
    let is_topic = arity == 1 && rule.config.topics.contains_key(name);
    match rule.beliefs.kinds().find(|it| it.0 == name) {
        _ if rule.beliefs.like(pattern).is_some() => Ok(()),
        Some((_, right)) => Err(wrong_arity(name, right, arity)),
        None if is_topic || vocabulary::percepts().any(|it| it.0 == name) => Err(format!(
            "`{name}` is perceived, so it is not saved; copy it to a belief of the rule's own"
        )),
        None if rule.beliefs.has_any => Ok(()),
        None => {
            let hint = hint(name, rule.beliefs.kinds().map(|it| it.0));
            Err(format!(
                "`{name}` is persistent, but the rule never believes it{hint}"
            ))
        }
    }
}
