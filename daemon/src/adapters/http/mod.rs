//! The HTTP requests that Hearth makes.

mod client;
mod failure;
mod fetcher;
mod notice;
mod prices;
mod sender;

pub use self::{client::Client, fetcher::PriceFetcher, notice::deliver, sender::NoticeSender};
