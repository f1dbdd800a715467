//! A fetch of a forecast as an HTTP request, in the way that MET Norway's terms ask for.

use std::io::Read;

use bytes::Bytes;
use flate2::read::GzDecoder;
use hyper::{
    Request, StatusCode,
    header::{
        ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, EXPIRES, IF_MODIFIED_SINCE, LAST_MODIFIED,
        LOCATION, USER_AGENT,
    },
};

use super::{
    Client,
    client::{AGENT, Reply},
    failure::Failure,
};
use crate::gateway::{
    FetchFailure, FetchedForecast, ForecastRequest, LARGEST_PAYLOAD, read_bulletin,
};

const MOST_REDIRECTS: usize = 3;
/// A date in a header has 29 characters.
const LONGEST_DATE: usize = 64;

pub(super) async fn fetch(request: ForecastRequest) -> FetchedForecast {
    let reply = match get(&request).await {
        Ok(reply) => reply,
        Err(failure) => return failure.into(),
    };
    let (status, fresh_for) = (reply.status(), reply.time_until(EXPIRES));
    let last_modified = (reply.header(LAST_MODIFIED)).filter(|it| it.len() <= LONGEST_DATE);
    let last_modified = last_modified.map(String::from);
    let read = |text: String| read_bulletin(&request.forecast, &text, request.now);
    let bulletin = match status {
        StatusCode::NOT_MODIFIED if request.modified_since.is_some() => Ok(None),
        StatusCode::NOT_MODIFIED => Err(FetchFailure::junk("it is empty".into())),
        StatusCode::FORBIDDEN => Err(FetchFailure {
            cause: "the server answered 403 Forbidden; check `contact`, and any key or token"
                .into(),
            ..reply.failure().into()
        }),
        _ if !status.is_success() => Err(reply.failure().into()),
        _ => (text(reply).await).and_then(|it| read(it).map(Some).map_err(FetchFailure::junk)),
    };
    FetchedForecast {
        bulletin,
        last_modified,
        fresh_for,
        is_refused: matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN),
        is_deprecated: status == StatusCode::NON_AUTHORITATIVE_INFORMATION,
    }
}

/// Follows redirects only on the same server, which the house file names.
async fn get(request: &ForecastRequest) -> Result<Reply, FetchFailure> {
    let (url, token) = request.forecast.url().ok_or(Failure::Request)?;
    let (client, mut url) = (Client::default(), url.clone());
    for _ in 0..=MOST_REDIRECTS {
        let mut head =
            (Request::builder().header(ACCEPT, "application/json")).header(ACCEPT_ENCODING, "gzip");
        if let Some(contact) = &request.forecast.contact {
            head = head.header(USER_AGENT, format!("{AGENT} ({contact})"));
        }
        if let Some(date) = &request.modified_since {
            head = head.header(IF_MODIFIED_SINCE, date);
        }
        let reply = client.exchange(&url, token, head, Bytes::new()).await?;
        let Some(link) = (reply.header(LOCATION)).filter(|_| reply.status().is_redirection())
        else {
            return Ok(reply);
        };
        url = (url.follow(link))
            .ok_or_else(|| FetchFailure::junk("it redirects to another server".into()))?;
    }
    Err(FetchFailure::junk("it redirects again and again".into()))
}

async fn text(reply: Reply) -> Result<String, FetchFailure> {
    let is_packed =
        (reply.header(CONTENT_ENCODING)).is_some_and(|it| it.eq_ignore_ascii_case("gzip"));
    let mut body = reply.read(LARGEST_PAYLOAD).await?;
    if is_packed {
        let mut unpacked = Vec::new();
        (GzDecoder::new(&body[..]).take(LARGEST_PAYLOAD as u64 + 1))
            .read_to_end(&mut unpacked)
            .map_err(|_| FetchFailure::junk("it cannot be unpacked".into()))?;
        body = unpacked.into();
    }
    match body.len() <= LARGEST_PAYLOAD {
        true => Ok(String::from_utf8_lossy(&body).into()),
        false => Err(Failure::TooLarge.into()),
    }
}
