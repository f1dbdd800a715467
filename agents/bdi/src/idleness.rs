//! Noticing that an agent has run out of work, and that it has some again.

use crate::{Agent, Source, Update};

pub(crate) type Observer = Box<dyn Fn(bool, &mut Update<'_>)>;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Busy,
    /// It does only what its observer gave it to do on becoming idle.
    Settling,
    Idle,
}

pub(crate) struct Idleness {
    observer: Observer,
    state: State,
}

impl Idleness {
    pub fn new(observer: Observer) -> Self {
        Self {
            observer,
            state: State::Busy,
        }
    }
}

impl Agent {
    /// Is called as a turn starts.
    #[cold]
    pub(crate) fn note_waking(&mut self) {
        if self.has_tasks()
            && let Some(idleness) = &mut self.idleness
            && idleness.state == State::Idle
        {
            idleness.state = State::Busy;
            let tell = |update: &mut Update<'_>| (idleness.observer)(false, update);
            self.edits.apply(&self.cx.mind, &Source::Own, tell);
        }
    }

    /// Is called when no work is left. True if the observer was told, and may have made more.
    #[cold]
    pub(crate) fn note_idling(&mut self) -> bool {
        let Some(idleness) = &mut self.idleness else {
            return false;
        };
        if idleness.state != State::Busy {
            idleness.state = State::Idle;
            return false;
        }
        idleness.state = State::Settling;
        let tell = |update: &mut Update<'_>| (idleness.observer)(true, update);
        self.edits.apply(&self.cx.mind, &Source::Own, tell);
        true
    }
}
