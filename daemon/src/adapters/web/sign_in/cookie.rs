//! The cookie that holds a session's token.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hyper::{
    HeaderMap,
    header::{self, HeaderValue},
};
use ring::digest::{SHA256, digest};

use super::sessions::Session;
use crate::adapters::web::reply::Reply;

const PREFIX: &str = "hearth-";
const SECURE_PREFIX: &str = "__Secure-hearth-";
/// The longest that browsers allow: 400 days.
const LIFE_SECONDS: u32 = 400 * 24 * 60 * 60;

pub struct Cookie {
    name: String,
    token: String,
}

impl Cookie {
    /// A browser shares cookies among a host's ports, so the name is this Hearth's own. It depends
    /// on the origin too, as two Hearths that were restored from one backup have one salt.
    pub fn new(session: &Session, request: &HeaderMap) -> Self {
        let origin = request.get(header::ORIGIN).or(request.get(header::HOST));
        let origin = origin.map_or(&[][..], HeaderValue::as_bytes);
        let hash = digest(&SHA256, &[session.salt.as_bytes(), origin].concat());
        let id = BASE64_URL_SAFE_NO_PAD.encode(&hash.as_ref()[..6]);
        let prefix = match origin.starts_with(b"https://") {
            true => SECURE_PREFIX,
            false => PREFIX,
        };
        Self {
            name: format!("{prefix}{id}"),
            token: session.token.clone(),
        }
    }

    /// The cookies of any Hearth. Other programs' cookies need not be text.
    pub fn all_in(request: &HeaderMap) -> impl Iterator<Item = Self> {
        let lines = request.get_all(header::COOKIE).into_iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        pairs.filter_map(|pair| {
            let (name, token) = str::from_utf8(pair).ok()?.trim().split_once('=')?;
            (name.starts_with(PREFIX) || name.starts_with(SECURE_PREFIX)).then(|| Self {
                name: name.into(),
                token: token.into(),
            })
        })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn set(&self, reply: &mut Reply) {
        self.write(&self.token, LIFE_SECONDS, reply);
    }

    pub fn clear(&self, reply: &mut Reply) {
        self.write("", 0, reply);
    }

    /// `Strict` would ask for the password at each link from a notice or a dashboard.
    fn write(&self, value: &str, seconds: u32, reply: &mut Reply) {
        let name = &self.name;
        let mut line = format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax");
        if name.starts_with(SECURE_PREFIX) {
            line.push_str("; Secure");
        }
        if let Ok(line) = HeaderValue::try_from(line) {
            reply.headers_mut().append(header::SET_COOKIE, line);
        }
    }
}
