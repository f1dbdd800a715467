//! An HTTP server on a free loopback port, which keeps each request and answers as it is told.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener},
    sync::{Arc, Mutex},
    thread,
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use socket2::{Domain, Socket, Type};

use crate::eventually;

#[derive(Clone)]
pub enum Answer {
    /// With a body that quotes the request, as error pages do.
    Status(u16),
    /// A 200 with this body.
    Body(String),
    /// A 429 with these lines of headers.
    TooMany(&'static str),
    /// The status with any lines of headers, and the body.
    Raw(String, Vec<u8>),
    Redirect(String),
    /// Keeps the connection open, and says nothing.
    Silence,
    HangUp,
    EndlessHead,
    EndlessBody,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Such as `GET /path`.
    pub line: String,
    /// By name, in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

#[derive(Clone)]
pub struct Server {
    pub port: u16,
    answer: Arc<Mutex<Answer>>,
    by_path: Arc<Mutex<BTreeMap<String, Answer>>>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: Answer) -> Self {
        Self::listen(answer, None)
    }

    /// Also gives its certificate, which is for the address `name`, as PEM.
    pub fn start_tls(name: &str) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed([name.into()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "the daemon is built with ring alone")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key);
        let server = Self::listen(Answer::Status(200), Some(Arc::new(tls.unwrap())));
        (server, made.cert.pem())
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/s3cret", self.port)
    }

    pub fn answer(&self, answer: Answer) {
        *self.answer.lock().unwrap() = answer;
    }

    /// For a `GET` of this path and query alone.
    pub fn answer_at(&self, path: &str, answer: Answer) {
        (self.by_path.lock().unwrap()).insert(format!("GET {path}"), answer);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Waits for this many requests in all.
    #[track_caller]
    pub fn has_had(&self, count: usize) -> Vec<Request> {
        eventually("a request", || self.requests().len() >= count);
        self.requests()
    }

    fn listen(answer: Answer, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            answer: Arc::new(answer.into()),
            by_path: Arc::default(),
            requests: Arc::default(),
        };
        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (server, tls) = (shared.clone(), tls.clone());
                thread::spawn(move || match tls.map(ServerConnection::new) {
                    Some(tls) => server.serve(StreamOwned::new(tls.unwrap(), stream)),
                    None => server.serve(stream),
                });
            }
        });
        server
    }

    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        if !reader
            .fill_buf()?
            .first()
            .is_some_and(u8::is_ascii_uppercase)
        {
            return write!(reader.get_mut(), "HTTP/1.1 400 Bad Request\r\n\r\n");
        }
        let request = read_request(&mut reader)?;
        let answer = self.by_path.lock().unwrap().get(&request.line).cloned();
        let answer = answer.unwrap_or_else(|| self.answer.lock().unwrap().clone());
        let quote = format!("{request:?}");
        self.requests.lock().unwrap().push(request);
        let stream = reader.get_mut();
        let mut repeat = |start: &str, piece: &str| {
            stream.write_all(start.as_bytes())?;
            (0..1 << 20).try_for_each(|_| stream.write_all(piece.as_bytes()))
        };
        match answer {
            Answer::EndlessHead => repeat("HTTP/1.1 200 OK\r\nX: ", &"x".repeat(1024)),
            Answer::EndlessBody => repeat("HTTP/1.1 200 OK\r\n\r\n", &"x".repeat(1024)),
            Answer::Status(code) => {
                let length = quote.len();
                write!(
                    stream,
                    "HTTP/1.1 {code} s3cret\r\nContent-Length: {length}\r\n\r\n{quote}"
                )
            }
            Answer::Body(body) => write!(stream, "HTTP/1.1 200 OK\r\n\r\n{body}"),
            Answer::TooMany(headers) => write!(stream, "HTTP/1.1 429 Wait\r\n{headers}\r\n"),
            Answer::Redirect(to) => write!(stream, "HTTP/1.1 307 Go\r\nLocation: {to}\r\n\r\n"),
            Answer::Raw(head, body) => {
                write!(stream, "HTTP/1.1 {head}\r\n\r\n")?;
                stream.write_all(&body)
            }
            Answer::Silence => stream.read(&mut [0]).map(drop),
            Answer::HangUp => Ok(()),
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Request> {
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let headers: BTreeMap<_, _> = (head.iter().filter_map(|line| line.split_once(": ")))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let length = headers
        .get("content-length")
        .map_or(0, |it| it.parse().unwrap());
    Ok(Request {
        line: head[0].replace(" HTTP/1.1", ""),
        body: io::read_to_string(reader.take(length))?,
        headers,
    })
}

/// An address that refuses connections. The socket keeps others from taking its port.
pub fn closed_port() -> (Socket, String) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket
        .bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into())
        .unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, format!("http://{address}/s3cret"))
}
