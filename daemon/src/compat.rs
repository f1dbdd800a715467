//! The crate's released paths, for items that live in `adapters` and `commands`.

/// The command line.
pub mod cli {
    pub use crate::commands::cli::main;
}

/// `hearth demo`: the daemon on a simulated house.
#[cfg(feature = "mock-hw")]
pub mod demo {
    pub use crate::commands::demo::{Options, run, start_broker};
}

/// The file that holds the rooms' history.
pub mod history_file {
    pub use crate::adapters::store::history::HistoryFile;
}

/// Reading a house file from disk, with its rules.
pub mod load {
    pub use crate::adapters::house_file::{config, house};
}

/// `hearth run`: the gateway on real time.
pub mod shell {
    pub use crate::commands::run::{Daemon, Observer};
}

/// What the demo adds to the web server.
pub mod web {
    pub use crate::adapters::web::{Controls, Demo, Retiming};
}
