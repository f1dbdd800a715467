//! A plant's goals and beliefs, and what rooms and plants say to each other, in a few words.

use bdi::Time;

use super::{
    PlantAgent,
    agent::{CutOff, Exercise, Habits, NextStart, Quiet, Rest, Serve, Stiff, Turn},
};
use crate::{
    call::{Call, OthersTurn},
    why::{self, Term, Told, Why},
    words::{Narrator, listed},
};

const VOCABULARY: &[Term] = &[
    Term::belief::<Turn>(),
    Term::belief::<Quiet>(),
    Term::belief::<Stiff>(),
    Term::belief::<CutOff>(),
    Term::belief::<Call>(),
    Term::belief::<Exercise>(),
    Term::belief::<Habits>(),
    Term::goal::<OthersTurn>(),
    Term::goal::<Serve>(),
    Term::goal::<Rest>(),
];

impl PlantAgent {
    pub fn why(&self, words: Narrator<'_>) -> Why {
        let mut why = why::lay_open(&self.agent, VOCABULARY, words);
        // It moves with every thought, so in the vocabulary it would flood the trace.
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

    /// When it will start, if rooms call and it only waits to space out its starts.
    pub fn puts_off_until(&self, now: Time) -> Option<Time> {
        let beliefs = self.agent.beliefs();
        let is_called = beliefs.all().any(|call: &Call| call.direction.is_some());
        let NextStart(at) = *beliefs.get()?;
        (is_called && beliefs.get::<Turn>().is_none() && at > now).then_some(at)
    }
}

impl Call {
    /// Such as `heating against frost`.
    pub fn wish(&self) -> Option<String> {
        let Some(way) = self.direction else {
            return self.fan.then(|| "the fan".into());
        };
        let how = match (self.rank.frost, self.can_wait) {
            (true, _) => " against frost",
            (false, true) => " when it suits",
            (false, false) => "",
        };
        let fan = if self.fan { ", and the fan" } else { "" };
        Some(format!("{way}{how}{fan}"))
    }
}

impl Told for Call {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let wish = self.wish().unwrap_or_else(|| "nothing".into());
        Some(format!("{} calls for {wish}", self.room))
    }
}

impl Told for OthersTurn {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        Some(words.turn(self))
    }
}

impl Told for Turn {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        let (way, since) = (self.direction, words.time(self.since));
        Some(format!("{way} has had its turn since {since}"))
    }
}

impl Told for Quiet {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let state = if self.0 { "at rest" } else { "at work" };
        Some(format!("the equipment is {state}"))
    }
}

impl Told for Stiff {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("unused for long: {}", listed(&self.0)))
    }
}

impl Told for CutOff {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let ways: Vec<_> = self.0.iter().map(ToString::to_string).collect();
        (!ways.is_empty()).then(|| format!("it has no working stage for {}", ways.join(" or ")))
    }
}

impl Told for Habits {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let (turn, travel) = (self.turn.as_secs() / 60, self.valve_time.as_secs());
        Some(format!(
            "a turn lasts {turn} minutes, and a valve takes {travel} seconds to open"
        ))
    }
}

impl Told for Serve {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some(format!("serve the calls for {}", self.0))
    }
}

impl Told for Exercise {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some(format!("exercise {}", listed(&self.0)))
    }
}

impl Told for Rest {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some("rest until a room calls".into())
    }
}
