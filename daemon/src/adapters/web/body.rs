//! The body of a POST, within its limits.

use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Incoming},
    header,
};
use tokio::time::timeout;

use super::reply::{HttpError, wrong_method};

pub const LARGEST: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn posted(request: Request<Incoming>) -> Result<Vec<u8>, HttpError> {
    posted_up_to(LARGEST, request).await
}

/// No other website can send JSON's content type without a CORS preflight, which is never granted.
pub async fn posted_up_to(
    largest: usize,
    request: Request<Incoming>,
) -> Result<Vec<u8>, HttpError> {
    if request.method() != Method::POST {
        return Err(wrong_method("POST"));
    }
    if !has_type(&request, "application/json") {
        let cause = "send the header `Content-Type: application/json`";
        return Err(HttpError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
    }
    read(largest, request.into_body()).await
}

pub fn has_type<B>(request: &Request<B>, wanted: &str) -> bool {
    let content_type = request.headers().get(header::CONTENT_TYPE);
    let media = content_type.and_then(|it| it.to_str().ok()?.split(';').next());
    media.is_some_and(|media| media.trim().eq_ignore_ascii_case(wanted))
}

pub async fn read(largest: usize, body: Incoming) -> Result<Vec<u8>, HttpError> {
    let too_large = || {
        let cause = format!("a request's body is at most {largest} bytes");
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    if body.size_hint().lower() > largest as u64 {
        return Err(too_large());
    }
    match timeout(TIMEOUT, Limited::new(body, largest).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes().into()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(cause)) => Err(HttpError::new(StatusCode::BAD_REQUEST, cause.to_string())),
        Err(_) => Err(HttpError::new(
            StatusCode::REQUEST_TIMEOUT,
            "the request's body did not arrive in time",
        )),
    }
}
