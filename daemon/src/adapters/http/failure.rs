//! Why a request failed, in words of our own: a library's or a server's may quote the address.

use std::{error::Error, io, iter, time::Duration};

use hyper::StatusCode;
use hyper_util::client::legacy;
use rustls::CertificateError;

use crate::gateway::FetchFailure;

/// For a 429 that names no time.
const USUAL_RETRY_AFTER: Duration = Duration::from_hours(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the request could not be made")]
    Request,
    #[error("the server's name was not found")]
    Lookup,
    #[error("the server cannot be reached ({0})")]
    Connect(io::ErrorKind),
    #[error("this system trusts no certificates; install the package ca-certificates")]
    NoRoots,
    #[error("the server's certificate {0}")]
    Certificate(&'static str),
    #[error("no secure connection could be made; the server may offer only http://")]
    Tls,
    #[error("the server did not answer in time")]
    Timeout,
    #[error("the server hung up, or did not answer in HTTP")]
    BadReply,
    #[error("the server's answer is too large")]
    TooLarge,
    /// With its `Retry-After`.
    #[error("the server answered {}{}", .0.as_u16(), explain(*.0))]
    Status(StatusCode, Option<Duration>),
}

impl Failure {
    /// How long the server asks to be left alone.
    pub(super) fn retry_after(self) -> Option<Duration> {
        match self {
            Self::Status(StatusCode::TOO_MANY_REQUESTS, None) => Some(USUAL_RETRY_AFTER),
            Self::Status(_, pause) => pause,
            _ => None,
        }
    }

    pub(super) fn of(error: &legacy::Error) -> Self {
        if !error.is_connect() {
            return Self::BadReply;
        }
        let causes = || iter::successors(error.source(), |it| cause_of(*it));
        if let Some(tls) = causes().find_map(|it| it.downcast_ref()) {
            return Self::of_tls(tls);
        }
        // The connector's error type is private, so only its text marks a failed lookup.
        if causes().any(|it| it.to_string().starts_with("dns error")) {
            return Self::Lookup;
        }
        let io = causes().filter_map(|it| it.downcast_ref::<io::Error>());
        match io.last().map(io::Error::kind) {
            Some(io::ErrorKind::UnexpectedEof) => Self::Tls,
            kind => Self::Connect(kind.unwrap_or(io::ErrorKind::Other)),
        }
    }

    fn of_tls(error: &rustls::Error) -> Self {
        use CertificateError::*;
        let rustls::Error::InvalidCertificate(fault) = error else {
            return Self::Tls;
        };
        Self::Certificate(match fault {
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => {
                "is not valid now, or this machine's clock is wrong"
            }
            NotValidForName | NotValidForNameContext { .. } => "is for another name",
            _ => "is not trusted by this system",
        })
    }
}

impl From<Failure> for FetchFailure {
    fn from(failure: Failure) -> Self {
        Self {
            cause: failure.to_string(),
            is_junk: failure == Failure::TooLarge,
            retry_after: failure.retry_after(),
        }
    }
}

/// As [`Error::source`], which skips the error inside an [`io::Error`].
fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(io) => Some(io.get_ref()?),
        None => error.source(),
    }
}

fn explain(status: StatusCode) -> String {
    let reason = status.canonical_reason().map(|it| format!(" {it}"));
    let advice = match status.as_u16() {
        300..=399 => "; Hearth follows no redirect, so write the final address",
        401 | 403 => "; check the token or the password",
        404 | 405 => "; check the address",
        _ => "",
    };
    reason.unwrap_or_default() + advice
}
