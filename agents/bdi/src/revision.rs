//! Rules for a new belief that has the key of an old one, for [`Builder::revise`](crate::Builder::revise).
//!
//! A rule gives the belief to hold from now on, or `None` to keep the old one. A belief with a new
//! key is always added.

use crate::Held;

/// The new belief replaces the old. This is the default.
pub fn new_wins<B>(_old: &Held<B>, new: Held<B>) -> Option<Held<B>> {
    Some(new)
}

/// The old belief stays until it is forgotten.
pub fn old_wins<B>(_old: &Held<B>, _new: Held<B>) -> Option<Held<B>> {
    None
}

/// The new value wins if the old priority is 0 or lower than the new. The old belief says whether
/// the winner's priority is adopted too.
pub fn by_priority<B>(old: &Held<B>, new: Held<B>) -> Option<Held<B>> {
    (old.priority == 0 || old.priority < new.priority).then(|| Held {
        priority: if old.adopts_priority {
            new.priority
        } else {
            old.priority
        },
        adopts_priority: old.adopts_priority,
        ..new
    })
}
