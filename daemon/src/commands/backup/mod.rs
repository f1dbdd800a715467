//! `hearth backup` and `hearth restore`: a house and its state, in one file.

mod archive;
mod collect;
mod contents;
mod create;
mod install;
mod owners;
mod restore;
mod variables;

pub use self::{create::run as create, restore::run as restore};

use std::io::{self, Write};

/// Prints what was done. The work is over, so a closed output is no failure.
fn report(done: &str, notes: &[String]) {
    let _ = writeln!(io::stdout(), "{done}");
    for note in notes {
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}
