//! `hearth demo`: the daemon on a simulated house, on sped-up time.
//!
//! The daemon runs as it does on a Pi, and meets the house only through a mock board and the broker.
//! Other threads step the physics, carry the valve's messages, and listen to the keyboard and the
//! broker. The listeners send each `Input` to the console thread, which answers and prints.

mod broker;
mod console;
mod inputs;
mod radio;
mod request;
mod scene;
mod screen;
mod shared_clock;
mod table;
mod web_controls;

use std::{
    io,
    net::TcpListener,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Context, anyhow};
use clap::value_parser;
use hearth_config::Web;
use hearth_drivers::mock::SimulatedHouse;
use jiff::Timestamp;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

pub use broker::start_broker;

use crate::{adapters::web, commands::run::Daemon};
use console::{Console, Input};
use radio::Radio;
use shared_clock::{FASTEST, SharedClock};
use web_controls::WebControls;

const USUAL_PORT: u16 = 1883;
const MOST_WAITING_INPUTS: usize = 4096;
const PHYSICS_STEP: Duration = Duration::from_millis(10);

/// The flags of `hearth demo`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The broker's port on 127.0.0.1; 0 is any free one [default: 1883, or a free one]
    #[arg(long)]
    port: Option<u16>,
    /// The web page's port on 127.0.0.1; 0 is any free one [default: 8420, or a free one]
    #[arg(long, value_name = "PORT")]
    web_port: Option<u16>,
    /// Simulated seconds in each real one
    #[arg(long, default_value_t = 120, value_parser = value_parser!(u16).range(1..=i64::from(FASTEST)))]
    speed: u16,
    /// End after this much simulated time, such as 2h
    #[arg(long = "for", value_name = "DURATION", value_parser = hearth_config::parse_duration)]
    length: Option<Duration>,
}

/// Runs until `quit` is typed, a signal comes or the time is up.
pub fn run(options: Options) -> anyhow::Result<()> {
    let port = match options.port {
        Some(port) => start_broker(port)?,
        None => start_broker(USUAL_PORT).or_else(|_| start_broker(0))?,
    };
    let listener = match options.web_port {
        Some(port) => listen(port)?,
        None => listen(Web::USUAL_ADDRESS.port()).or_else(|_| listen(0))?,
    };
    let (speed, clock) = (f64::from(options.speed), SharedClock::new(options.speed));
    let mut house = scene::house(port, Timestamp::now())?;
    house.web.listen = Some(listener.local_addr()?);
    let simulated = scene::simulate(&house);
    let state = tempfile::Builder::new().prefix("hearth-demo-").tempdir();
    let state = state.context("cannot make a temporary folder")?;

    let (to_console, inbox) = mpsc::sync_channel(MOST_WAITING_INPUTS);
    let client = inputs::listen_to_broker(house.clone(), to_console.clone());
    inputs::listen_to_keyboard(house.clone(), to_console.clone());
    let console = Console::new(
        house.clone(),
        simulated.clone(),
        client,
        clock.clone(),
        &options,
    );
    let console = thread::spawn(move || console.run(&inbox, &mut io::stdout(), stop_daemon));

    let board = Arc::new(simulated.board());
    let controls = Arc::new(WebControls {
        house: house.clone(),
        simulated: simulated.clone(),
        clock: clock.clone(),
    });
    let radio = Radio::connect(&house, simulated.clone());
    thread::spawn(move || run_physics(&simulated, &clock, &radio));
    house.house = scene::timed(&house, speed);
    let actions = to_console.clone();
    let outcome = Daemon {
        house: house.house.clone(),
        config_path: None,
        state_dir: state.path().into(),
        board,
        speed,
        demo: Some(web::Demo { listener, controls }),
        // A terminal that falls far behind loses lines, and holds up no relay.
        observer: Box::new(move |time, action| {
            drop(actions.try_send(Input::Action(time, action.clone())));
        }),
    }
    .run_with(house);
    drop(to_console.send(Input::Ended));
    let shown = console
        .join()
        .map_err(|_| anyhow!("the demo's display failed"))?;
    outcome.and(shown.map_err(Into::into))
}

fn listen(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((Web::USUAL_ADDRESS.ip(), port))
        .with_context(|| format!("cannot serve the web page on port {port}"))
}

fn run_physics(simulated: &SimulatedHouse, clock: &SharedClock, radio: &Radio) {
    let mut last = clock.elapsed();
    loop {
        thread::sleep(PHYSICS_STEP);
        let passed = clock.elapsed().saturating_sub(last);
        last += passed;
        simulated.advance(passed);
        radio.send_reports(simulated);
    }
}

/// Ends the daemon as systemd would.
fn stop_daemon() -> io::Result<()> {
    Ok(kill(Pid::this(), Signal::SIGTERM)?)
}
