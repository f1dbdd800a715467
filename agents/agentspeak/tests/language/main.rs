//! The language through its public API. Whole programs, with Jason's output, are in `tests/agentspeak`.

mod embedding;
mod fuzz;
mod goals;
mod library;
mod limits;
mod memory;
mod mistakes;
mod plans;
mod society;

use std::cell::RefCell;
use std::rc::Rc;

use agentspeak::{Builder, Program, Term};
use bdi::{Agent, Time};

struct Rig {
    agent: Agent,
    lines: Rc<RefCell<Vec<String>>>,
    now: Time,
}

impl Rig {
    fn new(text: &str) -> Self {
        Self::with(text, |agent| agent)
    }

    fn with(text: &str, set_up: impl FnOnce(Builder) -> Builder) -> Self {
        let program =
            Program::parse("a.asl", text, &[("act", 1)]).unwrap_or_else(|why| panic!("{why}"));
        let lines = Rc::new(RefCell::new(Vec::new()));
        let sink = lines.clone();
        let agent = set_up(
            program
                .agent("a")
                .on_print(move |line| sink.borrow_mut().push(line.to_owned())),
        );
        Self {
            agent: agent.build(),
            lines,
            now: Time::ZERO,
        }
    }

    /// Runs until nothing is left to do, and gives what was printed meanwhile.
    fn finish(&mut self) -> Vec<String> {
        while let Some(next) = self.agent.run(self.now) {
            self.now = next;
        }
        self.lines.take()
    }
}

fn output(text: &str) -> Vec<String> {
    Rig::new(text).finish()
}

fn term(text: &str) -> Term {
    text.parse().unwrap_or_else(|why| panic!("{why}"))
}
