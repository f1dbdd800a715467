//! The HTTP requests that Hearth makes.

mod client;
mod failure;
mod fetcher;
mod forecast;
mod notice;
mod prices;
mod sender;

pub use self::{
    client::Client,
    fetcher::{ForecastFetcher, PriceFetcher},
    notice::deliver,
    sender::NoticeSender,
};
