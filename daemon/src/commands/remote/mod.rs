//! `hearth status`, `why` and `set`: the web API, over the running daemon's local socket.

mod client;
mod house;
mod setting;
mod status;
mod steered;
mod text;
mod why;

use std::io::{self, Write};

use anyhow::{bail, ensure};
use clap::{Args, Subcommand};

use self::client::{Client, parse, path};
use crate::gateway::answers::{Refusals, Room, Snapshot};

const SET_EXAMPLES: &str = "\
Examples:
  hearth set hall 21
  hearth set hall target 23 --for 1h
  hearth set hall eco --until 06:30
  hearth set hall mode=off
  hearth set studio heat_cool 20-24
  hearth set all away";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what every room is doing, and why
    Status {
        /// Show only this room
        room: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Explain a room: the goal that won, those that lost, what blocks it, and its switchings
    Why {
        /// A room's id or name; or a plant or a rule, as plant/ID or rule/ID if a room has its id
        room: String,
        /// Also show the agent's beliefs, and its latest steps
        #[arg(long, short)]
        verbose: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Change a room's target, mode or preset
    ///
    /// Exits with 0 once the daemon has stored the change, or with 1 and the cause.
    #[command(after_help = SET_EXAMPLES)]
    Set {
        /// A room's id or name, or `all`
        room: String,
        /// A temperature, a mode, a preset, or KEY VALUE, where KEY is mode, target, target_low,
        /// target_high, preset, fan_mode, heat_source, schedule, learning, shift or end. After the
        /// word `holiday`: a temperature or a preset with `from` and `until`, or `none`
        #[arg(value_name = "SETTING", required = true, allow_negative_numbers = true)]
        words: Vec<String>,
        /// End it after this long, such as 1h30m
        #[arg(long = "for", value_name = "DURATION", conflicts_with = "until")]
        span: Option<String>,
        /// End it at this time, such as 22:30 or 2027-01-13T18:00; or `forever`
        #[arg(long, value_name = "TIME")]
        until: Option<String>,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Debug, Args)]
pub struct Options {
    #[command(flatten)]
    daemon: client::DaemonArgs,
    /// Print the daemon's JSON, for scripts
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> anyhow::Result<()> {
    let (Command::Status { options, .. }
    | Command::Why { options, .. }
    | Command::Set { options, .. }) = &command;
    let client = Client::find(&options.daemon)?;
    let answer = client.get(&path(&["house"]))?;
    let house: Snapshot = parse(&answer)?;
    let show = |json: &str, text: String| {
        let shown = if options.json { json } else { text.trim_end() };
        writeln!(io::stdout(), "{shown}")
    };

    match &command {
        Command::Status { room: None, .. } => show(&answer, status::of_house(&house))?,
        Command::Status {
            room: Some(name), ..
        } => {
            let (index, room) = house.room(name)?;
            let json = parse::<serde_json::Value>(&answer)?["rooms"][index].to_string();
            show(&json, status::of_room(&house, room))?;
        }
        Command::Why { room, verbose, .. } => {
            let (kind, id) = house.agent(room)?;
            let answer = client.get(&path(&[kind, id, "why"]))?;
            show(&answer, why::render(&house, &parse(&answer)?, *verbose))?;
        }
        Command::Set {
            room,
            words,
            span,
            until,
            ..
        } => {
            let ends = [("for", span), ("until", until)];
            let ends =
                (ends.iter()).filter_map(|(key, it)| Some(format!("{key}={}", it.as_ref()?)));
            let words: Vec<_> = words.iter().cloned().chain(ends).collect();
            match house.room(room) {
                Ok((_, room)) => {
                    let json = setting::read(&words, [room])?;
                    let answer = client.post(&path(&["rooms", room.id.as_str(), "set"]), &json)?;
                    show(&answer, status::of_room(&house, &parse::<Room>(&answer)?))?;
                }
                Err(_) if room.eq_ignore_ascii_case("all") => {
                    ensure!(!house.rooms.is_empty(), "the house has no rooms");
                    let json = setting::read(&words, &house.rooms)?;
                    let answer = client.post(&path(&["set"]), &json)?;
                    let house: Snapshot = parse(&client.get(&path(&["house"]))?)?;
                    show(&answer, status::of_house(&house))?;
                    let Refusals { refused } = parse(&answer)?;
                    let causes = refused
                        .iter()
                        .map(|(id, why)| format!("{id} refused: {why}"));
                    let causes = Vec::from_iter(causes).join("\n");
                    // As on MQTT, the command is for every room that can follow it.
                    ensure!(refused.len() < house.rooms.len(), causes);
                    if !refused.is_empty() {
                        writeln!(io::stderr(), "{causes}")?;
                    }
                }
                Err(unknown) => bail!(unknown),
            }
        }
    }
    Ok(())
}
