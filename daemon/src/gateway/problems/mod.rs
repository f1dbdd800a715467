//! Raising problems, and showing them.

mod clock;
mod house;
mod list;

use bdi::Time;
use hearth_climate::ProblemKind;
use log::Level;
use serde::Serialize;

use self::list::Change;
pub(super) use self::{
    clock::ClockCheck,
    list::{Part, Problems},
};
use super::{
    Gateway,
    answers::local,
    story::Subject,
    topics::{self, RoomState},
};

/// A problem as every front end gets it.
#[derive(Serialize)]
pub(super) struct ProblemCard<'a> {
    pub code: &'static str,
    pub subject: String,
    since: String,
    text: &'a str,
}

impl Gateway {
    /// Says why the house file on disk is not the house that runs. A reload ends the problem.
    pub fn refuse_house_file(&mut self, now: Time, text: &str) {
        self.advance(now);
        self.set_problem(Part::House, ProblemKind::HouseFile, Some(text));
        self.carry_out();
    }

    /// Raises a problem, or ends it with `None`. `text` is whole sentences that stand alone.
    pub(super) fn set_problem(&mut self, part: Part, kind: ProblemKind, text: Option<&str>) {
        let Some(change) = self.problems.set(self.now, (part.clone(), kind), text) else {
            return;
        };
        self.changes += 1;
        if change != Change::Reworded {
            let rooms = self.climate.house().rooms.iter();
            let rooms = rooms.filter(|(id, room)| part.belongs_to(id, room));
            self.unshown.extend(rooms.map(|(id, _)| id.clone()));
        }
        let code = kind.code();
        let (level, line) = match (change, text) {
            (Change::Raised, Some(text)) => (Level::Warn, format!("problem {code}: {text}")),
            (Change::Ended, _) => (Level::Info, format!("problem {code} of {part} is over")),
            _ => return,
        };
        self.log(Subject::default(), level, line);
    }

    /// The room's view, with its problems among its alarms.
    pub(super) fn room_state(&self, room: &str) -> Option<RoomState<'_>> {
        let (id, config) = self.house().rooms.get_key_value(room)?;
        let mut state = RoomState::of(self.climate.view(room)?, self.house());
        for (part, kind, _) in self.problems.iter() {
            if part.belongs_to(id, config) && !state.alarms.contains(&kind.code()) {
                state.alarms.push(kind.code());
            }
        }
        Some(state)
    }

    pub(super) fn problem_cards(&self) -> Vec<ProblemCard<'_>> {
        let problems = self.problems.iter();
        let cards = problems.map(|(part, kind, problem)| ProblemCard {
            code: kind.code(),
            subject: part.to_string(),
            since: local(self.house(), self.climate.wall(problem.since)),
            text: &problem.text,
        });
        cards.collect()
    }

    pub(super) fn publish_problems(&mut self) {
        if std::mem::take(&mut self.problems.unpublished) {
            self.publish(topics::problems(self.house(), &self.problem_cards()));
        }
    }
}
