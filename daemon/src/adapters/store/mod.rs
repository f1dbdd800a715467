//! The files of the state folder.

pub mod history;
pub mod last_house;
pub mod state;
