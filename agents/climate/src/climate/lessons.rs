//! What adaptive rooms can see coming, and keeping what they learn.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Control, EachWay};
use hearth_learning::Outlook;

use super::{Climate, Timer};
use crate::{
    choices::{Choices, Programme},
    clock::Clock,
};

const SAVE_EVERY: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const MOST_CHANGES: usize = 64;

impl Climate {
    /// Copies what the rooms have learned into the memory, and says whether there was anything.
    pub(super) fn note_lessons(&mut self) -> bool {
        let lessons: Vec<_> = self
            .rooms
            .iter()
            .filter_map(|(id, room)| Some((id.clone(), room.agent.lesson()?)))
            .collect();
        let is_new = lessons
            .iter()
            .any(|(id, lesson)| self.lessons.get(id) != Some(lesson));
        self.lessons.extend(lessons);
        is_new
    }

    pub(super) fn plan_to_note_lessons(&mut self) {
        if self
            .house
            .rooms
            .values()
            .any(|room| room.control == Control::Adaptive)
        {
            self.timers
                .advance_to(Timer::Lessons, Some(self.now + SAVE_EVERY));
        }
    }
}

/// It is made again at each change, so it must reach a day past the first.
pub(super) fn outlook(
    choices: &Choices,
    programme: Programme<'_>,
    clock: &Clock,
    now: Time,
) -> Outlook {
    let changes = std::iter::successors(Some(clock.wall(now)), |&at| {
        choices.next_change(programme, at)
    });
    let mut outlook = Outlook::default();
    for at in changes.take(MOST_CHANGES) {
        let (from, setpoint) = (clock.when(at, now), choices.setpoint(programme, at));
        if outlook
            .0
            .get(1)
            .is_some_and(|(first, _)| from > *first + DAY)
        {
            break;
        }
        outlook.0.push((
            from,
            EachWay::from_fn(|way| {
                setpoint
                    .towards(way)
                    .map(|it| it.max(programme.room.frost.unwrap_or(it)))
            }),
        ));
    }
    outlook
}
