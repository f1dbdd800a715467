//! Raising problems, and showing them.

mod list;

use bdi::Time;
use hearth_climate::ProblemKind;
use log::Level;
use serde::Serialize;

use self::list::Change;
pub(super) use self::list::{Part, Problems};
use super::{Gateway, answers::local, story::Subject, topics};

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
        let code = kind.code();
        let (level, line) = match (change, text) {
            (Change::Raised, Some(text)) => (Level::Warn, format!("problem {code}: {text}")),
            (Change::Ended, _) => (Level::Info, format!("problem {code} of {part} is over")),
            _ => return,
        };
        self.log(Subject::default(), level, line);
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
