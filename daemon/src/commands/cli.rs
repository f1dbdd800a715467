//! The command line.

use std::{io, path::PathBuf, process::ExitCode, sync::Arc};

use clap::{Args, CommandFactory, Parser, Subcommand};
use hearth_drivers::LinuxBoard;
use log::Level;

use super::{
    agent, backup, check, manuals, notify, relays_off, remote, replay, run, scan, simulate,
};
use crate::adapters::{
    house_file::{STATE_VARIABLE, USUAL_HOUSE_FILE, USUAL_STATE_DIR},
    logging,
    store::last_house,
};

/// Runs a home's heating and cooling.
///
/// The house file, /etc/hearth/hearth.toml, names the thermometers, relays and rooms. After an edit,
/// `sudo systemctl reload hearth` applies it, and `journalctl -u hearth` tells each decision. The
/// package puts the manual in /usr/share/doc/hearth; start with install.md.
#[derive(Debug, Parser)]
#[command(name = "hearth", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Control the house
    ///
    /// SIGHUP reads the house file again; a blank file, or one with mistakes, leaves the running one
    /// in force. At a start, the last house that ran stands in for such a file. A second daemon for
    /// the same house exits with 1.
    /// SIGTERM or Ctrl-C switches every relay off and exits. RUST_LOG=debug logs more.
    Run {
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        state: StateDir,
    },
    #[command(flatten)]
    Remote(remote::Command),
    /// Find mistakes in the house file and its rules, without touching any hardware
    ///
    /// Exits with 0 if the file is valid, or with 1 and the mistakes on standard error.
    Check {
        #[command(flatten)]
        file: HouseFile,
    },
    /// Try the notices that tell of problems
    #[command(subcommand)]
    Notify(notify::Command),
    /// Run the daemon's logic on a virtual clock, over standard input and output
    ///
    /// Each line of JSON is answered with one line, {"out": [...]}, that holds the publications
    /// and relay writes up to then. No broker or hardware is touched, but state is saved.
    #[command(after_long_help = replay::EXAMPLES)]
    Replay {
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        state: StateDir,
    },
    /// Try the house file on simulated rooms, with hysteresis beside adaptive control
    ///
    /// Prints comfort, starts and run time for each room, and draws a chart. No hardware, broker or
    /// saved state is touched. The rooms are typical of each relay's `load`, not models of yours.
    Simulate {
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        options: simulate::Options,
    },
    /// List the devices on the Pi's buses and on the broker, as TOML to paste
    ///
    /// Searches every I2C bus and the 1-Wire bus for thermometers, and writes nothing at a relay
    /// board's address. Then listens to the house file's broker for Zigbee2MQTT, Tasmota, Shelly and
    /// ESPHome devices. It switches nothing, and the daemon may be running. Exits with 1 if no
    /// device is identified.
    Scan {
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        options: scan::Options,
    },
    /// Force every relay off, even if the house file has been broken
    ///
    /// The systemd unit runs this whenever the daemon has ended. It switches off the relays that the
    /// daemon last drove, which are recorded in the state folder, or else those of the house file.
    /// It waits up to 5 seconds, and exits with 1 if a relay may still be on.
    RelaysOff {
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        state: StateDir,
    },
    /// Save the house and its state in one file, for a new card
    ///
    /// It takes the house file, the rules, passwords and certificates that it names, the service's
    /// HEARTH_ variables, and the state folder. The daemon may be running. The backup holds
    /// passwords, so only its owner can read it.
    Backup {
        /// The file to write, or a folder for hearth-DATE-TIME.tar.gz
        #[arg(value_name = "BACKUP", default_value = ".")]
        output: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        file: HouseFile,
        /// The state folder, which must exist if it is named [default: /var/lib/hearth]
        #[arg(long, value_name = "DIR", env = STATE_VARIABLE)]
        state: Option<PathBuf>,
    },
    /// Put a backup's house and state in place
    ///
    /// Stop the daemon first. A backup that is damaged, or needs a newer Hearth, is refused with
    /// exit code 1, and changes nothing. Each replaced file is kept as NAME.before-restore-N.
    Restore {
        /// A file that `hearth backup` wrote
        backup: PathBuf,
        #[command(flatten)]
        file: HouseFile,
        #[command(flatten)]
        state: StateDir,
    },
    /// Run AgentSpeak programs together, on virtual time
    ///
    /// Each file is one agent, named after it, and `.print` writes `[name] text`. It exits with 0 at
    /// `.stopMAS` or when nothing is left to do, with N at `.stopMAS(0, N)`, or with 1 if a file has a
    /// mistake or at the step limit, which ends agents that never pause. A goal that fails with no
    /// failure plan is reported on standard error.
    Agent {
        /// The programs
        #[arg(value_name = "FILE.asl", required = true)]
        files: Vec<PathBuf>,
        /// Draw the same random numbers in every run
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
    /// Write the man pages and shell completions, for a package
    #[command(hide = true)]
    Manuals { folder: PathBuf },
    /// Watch the daemon run a simulated house, with a broker of its own
    #[cfg(feature = "mock-hw")]
    Demo(super::demo::Options),
}

#[derive(Debug, Args)]
struct HouseFile {
    /// The house file
    #[arg(long, value_name = "FILE", default_value = USUAL_HOUSE_FILE)]
    config: PathBuf,
}

#[derive(Debug, Args)]
struct StateDir {
    /// The folder that keeps modes and targets across restarts
    #[arg(
        long = "state",
        value_name = "DIR",
        env = STATE_VARIABLE,
        default_value = USUAL_STATE_DIR
    )]
    path: PathBuf,
}

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    let outcome = execute(Cli::parse().command);
    log::logger().flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            logging::print_fatal(format!("{error:#}").trim_end());
            (error.downcast_ref())
                .map_or(ExitCode::FAILURE, |&agent::Stopped(status)| status.into())
        }
    }
}

fn execute(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Run { file, state } => {
            logging::start_in_background(Level::Info)?;
            run::main(file.config, state.path)
        }
        Command::Remote(command) => remote::run(command),
        Command::Check { file } => check::run(&file.config),
        Command::Notify(command) => notify::run(command),
        Command::Scan { file, options } => scan::run(&LinuxBoard, &file.config, &options),
        Command::Replay { file, state } => {
            logging::start_on_stderr(Level::Info)?;
            let startup = last_house::load_or_recall(&file.config, &state.path)?;
            let (input, output) = (io::stdin().lock(), io::stdout().lock());
            replay::run(startup, &state.path, input, output)
        }
        Command::Simulate { file, options } => simulate::run(&file.config, &options),
        Command::RelaysOff { file, state } => {
            logging::start_in_background(Level::Info)?;
            relays_off::run(&file.config, &state.path, Arc::new(LinuxBoard))
        }
        Command::Backup {
            output,
            force,
            file,
            state,
        } => backup::create(&file.config, state.as_deref(), &output, force),
        Command::Restore {
            backup,
            file,
            state,
        } => backup::restore(&backup, &file.config, &state.path),
        Command::Agent { files, seed } => {
            logging::start_on_stderr(Level::Warn)?;
            agent::run(&files, seed)
        }
        Command::Manuals { folder } => Ok(manuals::write(&Cli::command(), &folder)?),
        #[cfg(feature = "mock-hw")]
        Command::Demo(options) => {
            // The demo prints the gateway's log entries itself.
            logging::start_in_background(Level::Error)?;
            super::demo::run(options)
        }
    }
}

/// As in `hearth check | head -1`.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_and_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn the_house_file_is_in_etc_unless_named() {
        let Command::Check { file } = Cli::parse_from(["hearth", "check"]).command else {
            panic!("not the check command");
        };
        assert_eq!(file.config, PathBuf::from("/etc/hearth/hearth.toml"));
    }
}
