//! Finding the daemon, and one request to it.

use std::{
    env,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, bail};
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    runtime::{self, Runtime},
    time::timeout,
};

use crate::adapters::{
    house_file::{STATE_VARIABLE, USUAL_HOUSE_FILE, USUAL_STATE_DIR},
    web,
};
use crate::gateway::answers::ErrorBody;

const TIMEOUT: Duration = Duration::from_secs(20);
const LARGEST_ANSWER: u64 = 16 << 20;

#[derive(Debug, Args)]
pub struct DaemonArgs {
    /// The house file that the daemon runs; it is not read [default: /etc/hearth/hearth.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The daemon's state folder, which finds it too, and outranks --config; it is not read
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Ask `hearth demo`, even if a real daemon runs too
    #[arg(long, conflicts_with_all = ["config", "state"], hide = !cfg!(feature = "mock-hw"))]
    demo: bool,
}

impl DaemonArgs {
    /// Where the daemon may be, likeliest first. A daemon that is named has no fallback.
    fn sockets(&self) -> Vec<PathBuf> {
        match (&self.state, &self.config) {
            _ if self.demo => vec![web::demo_socket()],
            // Two daemons can share a house file, but never a state folder.
            (Some(folder), _) => vec![web::state_socket(folder)],
            (None, Some(file)) => vec![web::local_socket(file)],
            (None, None) => {
                let given = env::var_os(STATE_VARIABLE).map(|it| web::state_socket(it.as_ref()));
                let usual = [
                    web::local_socket(Path::new(USUAL_HOUSE_FILE)),
                    web::state_socket(Path::new(USUAL_STATE_DIR)),
                ];
                let demo = cfg!(feature = "mock-hw").then(web::demo_socket);
                given.into_iter().chain(usual).chain(demo).collect()
            }
        }
    }

    fn not_running(&self) -> anyhow::Error {
        if self.demo {
            return anyhow!("the demo is not running; start it with `hearth demo`");
        }
        let file = (self.config.as_deref()).unwrap_or(Path::new(USUAL_HOUSE_FILE));
        let (path, role, flag) = match self.state.as_deref() {
            Some(folder) => (folder, "state folder", "--state"),
            None => (file, "house file", "--config"),
        };
        anyhow!(
            "Hearth is not running: no daemon has {} as its {role}.\n\
             Start it with `sudo systemctl start hearth`, or name its {role} with {flag}.",
            path.display()
        )
    }
}

pub struct Client {
    runtime: Runtime,
    socket: PathBuf,
}

impl Client {
    pub fn find(args: &DaemonArgs) -> anyhow::Result<Self> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let is_there = |socket: &PathBuf| {
            let connected = runtime.block_on(UnixStream::connect(socket));
            !connected.is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
        };
        let socket = args.sockets().into_iter().find(is_there);
        let socket = socket.ok_or_else(|| args.not_running())?;
        Ok(Self { runtime, socket })
    }

    pub fn get(&self, path: &str) -> anyhow::Result<String> {
        self.exchange(&format!("GET {path} HTTP/1.0\r\n\r\n"))
    }

    pub fn post(&self, path: &str, json: &str) -> anyhow::Result<String> {
        self.exchange(&format!(
            "POST {path} HTTP/1.0\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{json}",
            json.len()
        ))
    }

    /// In HTTP/1.0 the body is simply all that follows the head.
    fn exchange(&self, request: &str) -> anyhow::Result<String> {
        let mut answer = String::new();
        let round_trip = async {
            let mut stream = UnixStream::connect(&self.socket).await?;
            stream.write_all(request.as_bytes()).await?;
            stream
                .take(LARGEST_ANSWER)
                .read_to_string(&mut answer)
                .await
        };
        let outcome: io::Result<_> =
            (self.runtime).block_on(async { timeout(TIMEOUT, round_trip).await? });
        let Some((head, body)) = answer.split_once("\r\n\r\n") else {
            let cause = outcome.map_or_else(|cause| cause.to_string(), |_| "it hung up".into());
            bail!("the daemon did not answer: {cause}");
        };
        match head.split(' ').nth(1) {
            Some("200") => Ok(body.into()),
            _ => Err(anyhow!(parse::<ErrorBody>(body)?.error)),
        }
    }
}

pub fn path(steps: &[&str]) -> String {
    let encode = |step| format!("/{}", utf8_percent_encode(step, NON_ALPHANUMERIC));
    format!(
        "/api{}",
        steps.iter().copied().map(encode).collect::<String>()
    )
}

pub fn parse<T: DeserializeOwned>(answer: &str) -> anyhow::Result<T> {
    serde_json::from_str(answer)
        .context("cannot read the daemon's answer; if Hearth was upgraded, restart it")
}
