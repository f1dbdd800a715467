//! Finding the daemon, and one request to it.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, bail};
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    runtime::{self, Runtime},
    time::timeout,
};

use crate::{cli::USUAL_HOUSE_FILE, web};

const PATIENCE: Duration = Duration::from_secs(20);
const LARGEST_ANSWER: u64 = 16 << 20;

#[derive(Debug, Args)]
pub struct Choice {
    /// The house file that the daemon runs; it is not read [default: /etc/hearth/hearth.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Ask `hearth demo`, even if a real daemon runs too
    #[arg(long, conflicts_with = "config", hide = !cfg!(feature = "mock-hw"))]
    demo: bool,
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

pub struct Client {
    runtime: Runtime,
    socket: PathBuf,
}

impl Client {
    pub fn find(choice: &Choice) -> anyhow::Result<Self> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let file = (choice.config.as_deref()).unwrap_or(Path::new(USUAL_HOUSE_FILE));
        let daemon = (!choice.demo).then(|| web::local_socket(file));
        let may_be_demo = choice.demo || (cfg!(feature = "mock-hw") && choice.config.is_none());
        let mut sockets = daemon.into_iter().chain(may_be_demo.then(web::demo_socket));
        let is_there = |socket: &PathBuf| {
            let connected = runtime.block_on(UnixStream::connect(socket));
            !connected.is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
        };
        match sockets.find(is_there) {
            Some(socket) => Ok(Self { runtime, socket }),
            None if choice.demo => bail!("the demo is not running; start it with `hearth demo`"),
            None => bail!(
                "Hearth is not running: no daemon has {} as its house file.\n\
                 Start it with `sudo systemctl start hearth`, or name its file with --config.",
                file.display()
            ),
        }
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
        let talk = async {
            let mut stream = UnixStream::connect(&self.socket).await?;
            stream.write_all(request.as_bytes()).await?;
            stream
                .take(LARGEST_ANSWER)
                .read_to_string(&mut answer)
                .await
        };
        let talked: io::Result<_> =
            (self.runtime).block_on(async { timeout(PATIENCE, talk).await? });
        let Some((head, body)) = answer.split_once("\r\n\r\n") else {
            let cause = talked.map_or_else(|cause| cause.to_string(), |_| "it hung up".into());
            bail!("the daemon did not answer: {cause}");
        };
        match head.split(' ').nth(1) {
            Some("200") => Ok(body.into()),
            _ => Err(anyhow!(parse::<Refusal>(body)?.error)),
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
