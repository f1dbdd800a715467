//! The words for a plant's goals and beliefs, and for a room's call.

use bdi::Time;

use super::{
    PlantAgent,
    agent::{
        Exercise, ExerciseDue, Idle, NextStart, PlantConfig, Rest, Serve, TanksFirst, Turn,
        Unavailable,
    },
};
use crate::{
    call::Call,
    why::{Vocabulary, Why},
    words::Wording,
};

impl PlantAgent {
    pub fn why(&self, words: Wording<'_>) -> Why {
        let mut why = vocabulary(words).explain(&self.agent, words, |id| words.room(id));
        // `NextStart` changes at every run, so in the vocabulary it would flood the trace.
        let beliefs = self.agent.beliefs();
        if let Some(&NextStart(at)) = beliefs.get()
            && at > beliefs.now()
        {
            let at = words.time(at);
            why.beliefs
                .push(format!("a call that can wait may start it at {at}"));
        }
        why
    }

    /// When the plant will start, if rooms call and only its start budget delays it.
    pub fn delays_start_until(&self, now: Time) -> Option<Time> {
        let beliefs = self.agent.beliefs();
        let is_called = beliefs.all().any(|call: &Call| call.direction.is_some());
        let NextStart(at) = *beliefs.get()?;
        (is_called && beliefs.get::<Turn>().is_none() && at > now).then_some(at)
    }
}

impl Call {
    pub fn describe(&self, words: Wording<'_>) -> String {
        let demand = self.demand().unwrap_or_else(|| "nothing".into());
        format!("{} calls for {demand}", words.room(&self.room))
    }

    /// Such as `heating against frost`.
    pub fn demand(&self) -> Option<String> {
        let Some(direction) = self.direction else {
            return self.fan.then(|| "the fan".into());
        };
        let how = match (self.rank.frost, self.can_wait) {
            (true, _) => " against frost",
            (false, true) => " when it suits",
            (false, false) => "",
        };
        let fan = if self.fan { ", and the fan" } else { "" };
        Some(format!("{direction}{how}{fan}"))
    }
}

fn vocabulary(words: Wording<'_>) -> Vocabulary<'_> {
    let mut all = Vocabulary::default();
    all.belief(move |Turn { direction, since }: &_| {
        format!("{direction} has had its turn since {}", words.time(*since))
    });
    all.belief(move |TanksFirst(until): &_| {
        until.map(|it| {
            format!(
                "hot water goes first, until {} at the latest",
                words.time(it)
            )
        })
    });
    all.belief(|it: &Idle| {
        let state = if it.0 { "at rest" } else { "at work" };
        format!("the equipment is {state}")
    });
    all.belief(move |ExerciseDue(relays): &_| {
        (!relays.is_empty()).then(|| format!("unused for long: {}", words.relays(relays)))
    });
    all.belief(|Unavailable(directions): &_| {
        let names = Vec::from_iter(directions.iter().map(|it| it.name())).join(" or ");
        (!names.is_empty()).then(|| format!("it has no working stage for {names}"))
    });
    all.belief(move |call: &Call| call.describe(words));
    all.belief(move |Exercise(relays): &_| format!("exercise {}", words.relays(relays)));
    all.belief(|config: &PlantConfig| {
        let (turn, travel) = (config.turn.as_secs() / 60, config.valve_time.as_secs());
        format!("a turn lasts {turn} minutes, and a valve takes {travel} seconds to open")
    });
    all.value(move |turn| words.turn(turn));
    all.value(|Serve(direction): &_| format!("serve the calls for {direction}"));
    all.value(|_: &Rest| "rest until a room calls".to_owned());
    all
}
