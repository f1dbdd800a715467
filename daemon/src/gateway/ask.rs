//! What the page and the command line may ask. `docs/api.md` describes the answers.

use bdi::Time;

use super::Gateway;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum About {
    Room(String),
    Plant(String),
    Rule(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    House,
    Why(About),
    History { room: String, week: bool },
    Schedule { room: String },
    Metrics,
}

/// Why an [`Event::Command`](super::Event::Command) was not obeyed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub unknown_room: bool,
    pub cause: String,
}

impl Gateway {
    /// JSON, or Prometheus text for [`Question::Metrics`]. An error says that there is no such
    /// room, plant or rule. Asking moves no time on and leads to no action.
    pub fn answer(&mut self, now: Time, question: &Question) -> Result<String, String> {
        let now = self.now.max(now);
        match question {
            Question::House => Ok(self.describe_house(now)),
            Question::Why(about) => self.explain(now, about),
            Question::History { room, week } => self.chart(now, room, *week),
            Question::Schedule { room } => self.describe_schedule(room),
            Question::Metrics => Ok(self.metrics(now)),
        }
    }

    /// Grows whenever the answer to [`Question::House`] may have changed, other than in its time.
    pub fn changes(&self) -> u64 {
        self.changes
    }
}
