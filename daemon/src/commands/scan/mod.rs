//! `hearth scan`: the devices on the Pi's buses and on the broker, as TOML to paste.

mod entry;
mod esphome;
mod house;
mod identity;
mod listing;
mod network;
mod shelly;
mod tasmota;
mod wired;
mod zigbee;

use std::{
    io::{self, Write},
    path::Path,
    time::Duration,
};

use anyhow::{bail, ensure};
use clap::{Args, ValueEnum};
use hearth_drivers::Board;

use self::{house::KnownHouse, listing::Listing};

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// Search only /dev/i2c-N; may be repeated
    #[arg(long = "bus", value_name = "N", conflicts_with = "only")]
    buses: Vec<u8>,
    /// Search only the Pi's own buses, or only the broker
    #[arg(long, value_name = "WHERE")]
    only: Option<Place>,
    /// How long to listen after the broker's retained messages
    #[arg(long, value_name = "SECONDS", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u64).range(0..=3600))]
    listen: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Place {
    Wired,
    Broker,
}

/// Standard output is valid in a house file. Errors from the search go to standard error.
pub(crate) fn run(board: &dyn Board, file: &Path, options: &Options) -> anyhow::Result<()> {
    let (mut out, mut notes) = (io::stdout().lock(), io::stderr());
    let mut wired_ids = Vec::new();
    if options.only != Some(Place::Broker) {
        wired_ids = wired::list(board, &options.buses, &mut out, &mut notes)?;
    }
    let mut found = wired_ids.len();
    if options.only != Some(Place::Wired) && options.buses.is_empty() {
        let house = KnownHouse::read(file, &mut notes)?;
        match network::search(&house, Duration::from_secs(options.listen), &mut notes) {
            Ok(entries) => found += Listing::new(&house, wired_ids).write(entries, &mut out)?,
            Err(cause) if options.only.is_some() => bail!(cause),
            Err(cause) => writeln!(notes, "note: {cause:#}")?,
        }
    }
    ensure!(
        found > 0,
        match options.only {
            Some(Place::Broker) => "no device was identified",
            _ =>
                "no thermometer was identified; an I2C chip needs 3.3 V, ground, SDA and SCL on pins 1, 6, 3 and 5 of the header",
        }
    );
    Ok(())
}
