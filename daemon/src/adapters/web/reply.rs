//! Responses, and the headers that all of them carry.

use http_body_util::{Either, Full};
use hyper::{
    Response, StatusCode,
    body::Bytes,
    header::{self, HeaderName, HeaderValue},
};

use super::events::Stream;
use crate::gateway::answers::{ErrorBody, to_json};

pub type Reply = Response<Either<Full<Bytes>, Stream>>;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Why a request is not served.
#[derive(Debug)]
pub struct HttpError {
    pub status: StatusCode,
    cause: String,
    header: Option<(HeaderName, &'static str)>,
}

impl HttpError {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self {
            status,
            cause: cause.into(),
            header: None,
        }
    }

    pub fn with(self, name: HeaderName, value: &'static str) -> Self {
        Self {
            header: Some((name, value)),
            ..self
        }
    }

    pub fn into_reply(self) -> Reply {
        let error = self.cause.clone();
        self.with_body(json(to_json(&ErrorBody { error })))
    }

    /// `reply`, with this error's status and header.
    pub fn with_body(self, mut reply: Reply) -> Reply {
        *reply.status_mut() = self.status;
        let header = self.header;
        (reply.headers_mut()).extend(header.map(|(name, it)| (name, HeaderValue::from_static(it))));
        reply
    }
}

pub fn wrong_method(right: &'static str) -> HttpError {
    let cause = format!("this path takes {right}");
    HttpError::new(StatusCode::METHOD_NOT_ALLOWED, cause).with(header::ALLOW, right)
}

pub fn json(text: String) -> Reply {
    whole("application/json", text)
}

pub fn whole(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    with_headers(content_type, Either::Left(Full::new(body.into())))
}

pub fn stream(events: Stream) -> Reply {
    let mut reply = with_headers("text/event-stream", Either::Right(events));
    // Or else nginx holds events back.
    (reply.headers_mut()).insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}

fn with_headers(content_type: &'static str, body: Either<Full<Bytes>, Stream>) -> Reply {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let mut reply = Response::new(body);
    (reply.headers_mut()).extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    reply
}
