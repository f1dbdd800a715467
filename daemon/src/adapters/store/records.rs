//! `usage.json` and `switchings.json`. Each is replaced whole, on a thread of its own.

use std::{
    fs::{self, File},
    io::{self, BufReader, ErrorKind, Read, Write},
    path::Path,
};

use log::warn;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{PUBLIC, replace_file_with};
use crate::{adapters::worker::Worker, gateway::records::Records};

const USAGE: &str = "usage.json";
const SWITCHINGS: &str = "switchings.json";
const FORMAT: u64 = 1;
const LARGEST: u64 = 64 << 20;
const MOST_QUEUED: usize = 4;

#[derive(Serialize, Deserialize)]
struct Contents<T> {
    format: u64,
    data: T,
}

pub struct RecordWriter(Worker<Records>);

impl RecordWriter {
    /// Also gives what the files hold.
    pub fn spawn(state_dir: &Path) -> anyhow::Result<(Self, Records)> {
        let records = Records {
            usage: load(state_dir, USAGE),
            switchings: load(state_dir, SWITCHINGS),
        };
        let folder = state_dir.to_owned();
        let worker = Worker::spawn("records", flume::bounded(MOST_QUEUED), move |queue| {
            for Records { usage, switchings } in queue {
                save(&folder, USAGE, usage);
                save(&folder, SWITCHINGS, switchings);
            }
        })?;
        Ok((Self(worker), records))
    }

    pub fn save(&self, records: Records) {
        if (records.usage.is_some() || records.switchings.is_some()) && !self.0.send(records) {
            warn!("the disk is not answering, so usage and switchings are not saved yet");
        }
    }

    /// Returns when everything has been written.
    pub async fn finish(self) {
        let _ = self.0.close().recv_async().await;
    }
}

/// A file that cannot be read is set aside, so that the next save does not replace it.
fn load<T: DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    let path = folder.join(name);
    let read = || {
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        match serde_json::from_reader(BufReader::new(File::open(&path)?.take(LARGEST)))? {
            Contents {
                format: FORMAT,
                data,
            } => Ok(data),
            _ => Err(io::Error::other("it is of another version")),
        }
    };
    let is_absent =
        |it: &io::Error| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    let loaded = read().inspect_err(|cause| {
        if !is_absent(cause) {
            warn!(
                "cannot read {}: {cause}. It is kept as {name}.ruined",
                path.display()
            );
            let _ = fs::rename(&path, path.with_extension("json.ruined"));
        }
    });
    loaded.ok()
}

fn save(folder: &Path, name: &str, data: Option<impl Serialize>) {
    let Some(data) = data else { return };
    let contents = Contents {
        format: FORMAT,
        data,
    };
    let write = |draft: &mut dyn Write| Ok(serde_json::to_writer(draft, &contents)?);
    if let Err(cause) = replace_file_with(folder, name, PUBLIC, write) {
        warn!("cannot save {}: {cause}", folder.join(name).display());
    }
}
