//! An HTTP client for the test's own daemon, which sends exactly the bytes that it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::Value;

use super::{TIMEOUT, eventually};

/// The daemon takes a free port, and logs it.
pub const PAGE: &str = "web.listen = '127.0.0.1:0'";

pub struct Page {
    pub port: u16,
}

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Page {
    /// Waits for the first address that `output` names.
    pub fn named_in(output: impl Fn() -> String) -> Self {
        let port = || {
            let output = output();
            let (address, _) = output.split_once("http://")?.1.split_once('/')?;
            address.rsplit(':').next()?.parse().ok()
        };
        eventually("the page's address", || port().is_some());
        let port = port().expect("it is still there");
        Self { port }
    }

    pub fn is_up(&self) -> bool {
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
    }

    pub fn open(&self, bytes: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).expect("it listens");
        stream.set_read_timeout(Some(TIMEOUT)).expect("a timeout");
        stream.write_all(bytes.as_bytes()).expect("it reads");
        stream
    }

    /// `headers` replace the usual `Host` and `Content-Type`, or add to them.
    pub fn send(&self, line: &str, headers: &[&str], body: &str) -> Answer {
        let length = format!("Content-Length: {}", body.len());
        let usual = ["Host: localhost", "Content-Type: application/json", &length];
        let is_kept = |usual: &&str| {
            let name = usual.split(' ').next().expect("a name");
            !headers.iter().any(|header| header.starts_with(name))
        };
        let headers = [&Vec::from_iter(usual.into_iter().filter(is_kept)), headers].concat();
        let headers = headers.join("\r\n");
        Answer::read(self.open(&format!(
            "{line} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n{body}"
        )))
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, json: &str) -> Answer {
        self.send(&format!("POST {path}"), &[], json)
    }

    /// Each house that `/api/events` sends, until the stream is closed.
    pub fn events(&self) -> impl Iterator<Item = Value> + use<> {
        let stream = self.open("GET /api/events HTTP/1.0\r\nHost: localhost\r\n\r\n");
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }
}

impl Answer {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        // A server that refuses a request unread resets the connection, after its answer.
        let outcome = stream.read_to_string(&mut text);
        let Some((head, body)) = text.split_once("\r\n\r\n") else {
            panic!("no answer: {outcome:?}");
        };
        Self {
            status: head[9..12].parse().expect("a status"),
            head: head.to_lowercase(),
            body: body.into(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("the body is JSON")
    }
}
