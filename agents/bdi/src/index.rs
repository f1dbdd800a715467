//! Finding the plans that are about a trigger and a type.

use std::any::{Any, TypeId};

use crate::plan::Body;
use crate::{Beliefs, Cx, Traced, Trigger, Value};

/// Gives a plan's body, ready to run, if its guard holds.
pub(crate) type Start<T> = Box<dyn Fn(&T, &Beliefs, &Cx) -> Option<Body>>;

/// The plans for one trigger and type, each with its index among all the agent's plans.
type Candidates<T> = Vec<(usize, Start<T>)>;

trait AnyCandidates: Any {
    fn choose(&self, trigger: Trigger, subject: &Value, beliefs: &Beliefs, cx: &Cx)
    -> Option<Body>;
}

impl<T: Any> AnyCandidates for Candidates<T> {
    fn choose(
        &self,
        trigger: Trigger,
        subject: &Value,
        beliefs: &Beliefs,
        cx: &Cx,
    ) -> Option<Body> {
        let original = subject.downcast_ref()?;
        self.iter().find_map(|(place, start)| {
            let body = start(original, beliefs, cx)?;
            cx.mind
                .record(|| Traced::Plan(trigger, subject.clone(), *place));
            Some(body)
        })
    }
}

type Topic = (TypeId, Box<dyn AnyCandidates>);

/// For each trigger, the types that have plans.
#[derive(Default)]
pub(crate) struct Index([Vec<Topic>; Trigger::COUNT]);

impl Index {
    pub fn add<T: Any>(&mut self, trigger: Trigger, place: usize, start: Start<T>) {
        let topics = &mut self.0[trigger as usize];
        let known = topics
            .iter_mut()
            .find_map(|(_, it)| (&mut **it as &mut dyn Any).downcast_mut::<Candidates<T>>());
        match known {
            Some(candidates) => candidates.push((place, start)),
            None => topics.push((TypeId::of::<T>(), Box::new(vec![(place, start)]))),
        }
    }

    #[inline]
    pub fn any_about(&self, trigger: Trigger, subject: TypeId) -> bool {
        self.candidates(trigger, subject).is_some()
    }

    /// The body of the first plan that applies.
    #[inline(always)]
    pub fn choose(
        &self,
        trigger: Trigger,
        subject: &Value,
        beliefs: &Beliefs,
        cx: &Cx,
    ) -> Option<Body> {
        let candidates = match &self.0[trigger as usize][..] {
            // The candidates check the type themselves, so a lone entry needs no look-up.
            [(_, only)] => &**only,
            _ => self.candidates(trigger, subject.original_type())?,
        };
        candidates.choose(trigger, subject, beliefs, cx)
    }

    #[inline(always)]
    fn candidates(&self, trigger: Trigger, subject: TypeId) -> Option<&dyn AnyCandidates> {
        let mut topics = self.0[trigger as usize].iter();
        Some(&*topics.find(|(about, _)| *about == subject)?.1)
    }
}
