//! The HTTP requests that Hearth makes.

mod client;
mod failure;
mod notice;
mod sender;

pub use self::{client::Client, notice::deliver, sender::NoticeSender};
