//! The manual's links lead somewhere, and its TOML is valid. This reads the Markdown files.
#![cfg(test)]

mod houses;
mod links;
mod page;
