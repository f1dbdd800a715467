//! A thread for each relay board, so that a hung I2C bus holds up no relay elsewhere.
//!
//! The thread writes the board's outputs when they change, and again every second: a board that
//! loses power forgets them, and nothing tells us.

use std::{
    collections::HashMap,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use hearth_config::Expander;

use super::spawn;
use crate::{
    Board, Fault,
    expanders::{self, Outputs},
};

const REFRESH: Duration = Duration::from_secs(1);
/// How long other relays wait, once, for a board that has stopped answering.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(250);

pub(super) struct RelayBoards {
    board: Arc<dyn Board>,
    ports: HashMap<Expander, Port>,
}

impl RelayBoards {
    pub fn new(board: Arc<dyn Board>) -> Self {
        let ports = HashMap::new();
        Self { board, ports }
    }

    /// Starts to drive pins at these levels. A new board's first write sets all of its pins at
    /// once.
    pub fn adopt(&mut self, pins: &[(Expander, u8, bool)]) {
        for &(expander, ..) in pins {
            let set_all = |outputs: &mut Outputs| {
                for &(_, pin, high) in pins.iter().filter(|(its, ..)| *its == expander) {
                    outputs.set(pin, high);
                }
            };
            let port = self.ports.entry(expander).or_insert_with(|| {
                let mut outputs = Outputs::default();
                set_all(&mut outputs);
                Port::open(self.board.clone(), expander, outputs)
            });
            port.change(set_all);
        }
    }

    /// `Ok` if the pin has the level. If not, the board's thread goes on trying.
    pub fn set(&self, expander: Expander, pin: u8, high: bool) -> Result<(), Fault> {
        let port = self.ports.get(&expander).ok_or_else(|| hung(expander))?;
        port.change(|outputs| outputs.set(pin, high));
        port.outcome().unwrap_or_else(|| Err(hung(expander)))
    }

    /// Stops the threads of the boards that are not `in_use`.
    pub fn retain(&mut self, in_use: impl Fn(Expander) -> bool) {
        self.ports.retain(|expander, _| in_use(*expander));
    }

    pub fn is_empty(&self) -> bool {
        self.ports.is_empty()
    }
}

fn hung(Expander { bus, address, .. }: Expander) -> Fault {
    Fault::timeout(format!(
        "the board at {address:#04x} does not answer in time"
    ))
    .on_bus(bus)
}

/// The relay writer's handle on a board's thread, which ends when this is dropped.
struct Port(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    wanted: Outputs,
    /// What the chip holds, by the last write. `None` before the first has ended.
    written: Option<Result<Outputs, Fault>>,
    /// When the write that is under way began.
    writing: Option<Instant>,
    /// A wait for this board timed out, so nobody waits again until a write ends.
    late: bool,
    closed: bool,
}

impl Port {
    fn open(board: Arc<dyn Board>, expander: Expander, wanted: Outputs) -> Self {
        let state = Mutex::new(State {
            wanted,
            written: None,
            writing: None,
            late: false,
            closed: false,
        });
        let shared = Arc::new(Shared {
            state,
            changed: Condvar::new(),
        });
        let port = Self(shared.clone());
        let name = format!("board-{}-{:02x}", expander.bus, expander.address);
        spawn(name, move || shared.serve(&*board, expander));
        port
    }

    fn change(&self, change: impl FnOnce(&mut Outputs)) {
        change(&mut self.0.state().wanted);
        self.0.changed.notify_all();
    }

    /// `None` if the board is slow. A board that is known to be slow or failing is not waited for.
    fn outcome(&self) -> Option<Result<(), Fault>> {
        let mut state = self.0.wait_while(ANSWER_TIMEOUT, |state| {
            !state.late && state.outcome().is_none()
        });
        let outcome = state.outcome();
        state.late = outcome.is_none();
        outcome
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.0.state().closed = true;
        self.0.changed.notify_all();
    }
}

impl State {
    fn outcome(&self) -> Option<Result<(), Fault>> {
        let stuck = self.writing.is_some_and(|began| began.elapsed() > REFRESH);
        match self.written.as_ref()? {
            Err(fault) => Some(Err(fault.clone())),
            Ok(outputs) => (*outputs == self.wanted && !stuck).then_some(Ok(())),
        }
    }
}

impl Shared {
    fn serve(&self, board: &dyn Board, expander: Expander) {
        let mut state = self.state();
        while !state.closed {
            let outputs = state.wanted;
            state.writing = Some(Instant::now());
            // Until this write ends, the chip may hold either the old outputs or the new.
            state
                .written
                .take_if(|written| written.as_ref().is_ok_and(|old| *old != outputs));
            drop(state);
            // Opened for each write, as an old handle stays dead after the I2C adapter is rebound.
            let outcome = board
                .open_i2c(expander.bus)
                .and_then(|mut bus| expanders::write(expander, &mut *bus, outputs));
            state = self.state();
            (state.written, state.writing, state.late) =
                (Some(outcome.map(|()| outputs)), None, false);
            drop(state);
            self.changed.notify_all();
            state = self.wait_while(REFRESH, |state| state.wanted == outputs && !state.closed);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(
        &self,
        longest: Duration,
        holds: impl FnMut(&mut State) -> bool,
    ) -> MutexGuard<'_, State> {
        let waited = self
            .changed
            .wait_timeout_while(self.state(), longest, holds);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
