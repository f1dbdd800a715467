//! `hearth notify test`: sends a test to the notifiers in the house file. It needs no daemon.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use clap::Subcommand;
use hearth_config::{Config, Id, Notifier, NotifierKind};
use jiff::Timestamp;
use tokio::runtime;

use crate::{
    adapters::{
        house_file::USUAL_HOUSE_FILE,
        http::{Client, deliver},
    },
    gateway::{Message, text::printable},
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Send a test notice to each ntfy topic and webhook in the house file
    ///
    /// A heartbeat is sent only when it is named, as it says that Hearth is running. Exits with 1 if
    /// nothing was sent, or if a server did not take its notice within 30 seconds.
    Test {
        /// Send only to the notifier with this id
        id: Option<String>,
        /// The house file
        #[arg(long, value_name = "FILE", default_value = USUAL_HOUSE_FILE)]
        config: PathBuf,
    },
}

pub fn run(Command::Test { id, config: file }: Command) -> anyhow::Result<()> {
    let config = Config::load(&file)?;
    let chosen = choose(&config, &file, id.as_deref())?;
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start the event loop")?;
    let client = Client::default();
    let start = |(id, notifier): (_, &Notifier)| {
        let message = Message::test(&config, notifier.kind, Timestamp::now());
        let (client, notifier) = (client.clone(), notifier.clone());
        let delivery = async move { deliver(&client, &notifier, message).await };
        (id, runtime.spawn(delivery))
    };
    let deliveries = Vec::from_iter(chosen.into_iter().map(start));
    let results = deliveries.into_iter();
    let results = Vec::from_iter(results.map(|(id, task)| (id, runtime.block_on(task))));
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();

    let mut failures = Vec::new();
    for (id, result) in results {
        match result? {
            Ok(()) => writeln!(io::stdout(), "{id}: sent")?,
            Err(cause) => failures.push(format!("{id}: not sent: {cause}")),
        }
    }
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn choose<'a>(
    config: &'a Config,
    file: &Path,
    wanted: Option<&str>,
) -> anyhow::Result<Vec<(&'a Id, &'a Notifier)>> {
    let is_chosen = |(id, notifier): &(&Id, &Notifier)| match wanted {
        Some(wanted) => id.as_str() == wanted,
        None => !matches!(notifier.kind, NotifierKind::Heartbeat { .. }),
    };
    let chosen = Vec::from_iter(config.notifiers.iter().filter(is_chosen));
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let ids = Vec::from_iter(config.notifiers.keys().map(Id::as_str)).join(", ");
    let file = file.display();
    match wanted.map(printable) {
        _ if ids.is_empty() => bail!("{file} has no [notify.ID] table; install.md shows one"),
        Some(wanted) => bail!("{file} has no [notify.{wanted}]; choose from {ids}"),
        None => bail!("a heartbeat is sent only when it is named; choose from {ids}"),
    }
}
