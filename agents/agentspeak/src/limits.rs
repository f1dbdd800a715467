//! What a program and its data may take. The engine's own limits are [`bdi::Bounds`].

use crate::Term;
use crate::fault::{Fault, Outcome};

/// How deeply terms, formulas and blocks may nest. The length of a list does not count.
pub const NESTING: usize = 200;

/// The bytes in a program, with all that it includes.
pub const PROGRAM_BYTES: usize = 4 << 20;

/// The `include`s in a program.
pub const INCLUDES: usize = 64;

/// The bytes in a message's content, or in any other text that is parsed as data.
pub const DATA_BYTES: usize = 64 << 10;

/// A query's steps that count as one of the engine's.
pub(crate) const QUERY_STEPS_IN_A_STEP: usize = 32;

/// Limits on one agent. Past one, the plan fails with `error(limit_exceeded)`; a perceived or told
/// belief is dropped, and counted in [`bdi::Losses`].
///
/// Sizes are in cells. A cell is one number, variable or name, or 16 bytes of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Steps in one formula, or in choosing one plan. Each 32 also count as a step towards
    /// [`bdi::Bounds::steps_per_turn`] and [`bdi::Bounds::steps_without_rest`]. Default 200,000.
    pub query_steps: usize,
    /// Cells in one term. Default 10,000.
    pub term_cells: usize,
    /// Beliefs. Messages may fill only half of this, and percepts may go to double, so that no flood
    /// blinds the agent. Default 10,000.
    pub beliefs: usize,
    /// Cells in all beliefs, shared out in the same way. As many again may be in each of: goals and
    /// events, the variables of running plans, and the messages waiting in each direction. Default 250,000.
    pub memory_cells: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            query_steps: 200_000,
            term_cells: 10_000,
            beliefs: 10_000,
            memory_cells: 250_000,
        }
    }
}

impl Limits {
    #[inline]
    pub(crate) fn admit(&self, term: &Term) -> Outcome {
        if term.shape().is_too_deep() {
            return Err(too_deep());
        }
        self.admit_cells(term.cells())
    }

    #[inline]
    pub(crate) fn admit_cells(&self, cells: usize) -> Outcome {
        if cells > self.term_cells {
            return Err(Fault::limit(
                "a term has more than",
                self.term_cells,
                "cells",
            ));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn admit_memory(&self, cells: usize) -> Outcome {
        if cells > self.memory_cells {
            return Err(Fault::limit(
                "plans and queries hold more than",
                self.memory_cells,
                "cells",
            ));
        }
        Ok(())
    }
}

pub(crate) fn too_deep() -> Box<Fault> {
    Fault::limit("a term or query is nested more than", NESTING, "deep")
}
