//! What each path answers. `docs/api.md` describes them.

use std::{rc::Rc, sync::Arc, time::Duration};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Incoming},
    header,
};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::{
    Call, Controls, assets,
    desk::Line,
    events::{Feed, Stream},
    reply::{self, Refusal, Reply},
};
use crate::gateway::{About, Question};

const LARGEST_BODY: usize = 4096;
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";

pub struct Site {
    pub line: Line,
    pub feed: Feed,
    demo: Option<Arc<dyn Controls>>,
}

impl Site {
    pub fn new(line: Line, demo: Option<Arc<dyn Controls>>) -> Self {
        let feed = Feed::default();
        Self { line, feed, demo }
    }

    pub async fn serve(self: Rc<Self>, request: Request<Incoming>) -> Result<Reply, Refusal> {
        let uri = request.uri().clone();
        let decode = |step| percent_decode_str(step).decode_utf8_lossy();
        let steps: Vec<_> = uri.path().split('/').skip(1).map(decode).collect();
        let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
        let answer = match (&steps[..], &self.demo) {
            (["api", "set"], _) => self.line.command(None, posted(request).await?).await,
            (["api", "rooms", id, "set"], _) => {
                self.line.command(Some(id), posted(request).await?).await
            }
            (["api", "demo"], Some(demo)) => self.steer(&**demo, &posted(request).await?).await,
            _ if request.method().is_safe() => return self.get(&steps, uri.query()).await,
            _ => Err(match question(&steps, None).is_ok() {
                true => wrong_method("GET"),
                false => not_found(),
            }),
        };
        answer.map(reply::json)
    }

    async fn get(self: Rc<Self>, steps: &[&str], query: Option<&str>) -> Result<Reply, Refusal> {
        if let Some((content_type, bytes)) = assets::find(&steps.join("/")) {
            return Ok(reply::whole(content_type, bytes));
        }
        if steps == ["api", "events"] {
            return Ok(reply::stream(Stream::open(self)));
        }
        Ok(match question(steps, query)? {
            Question::House => reply::json(self.house().await?),
            Question::Metrics => reply::whole(METRICS, self.line.ask(Question::Metrics).await?),
            question => reply::json(self.line.ask(question).await?),
        })
    }

    pub async fn house(&self) -> Result<String, Refusal> {
        let house = self.line.ask(Question::House).await?;
        let Some(demo) = &self.demo else {
            return Ok(house);
        };
        let mut house: Map<String, Value> = serde_json::from_str(&house)
            .map_err(|cause| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))?;
        house.insert("demo".into(), demo.state());
        Ok(Value::from(house).to_string())
    }

    async fn steer(&self, demo: &dyn Controls, request: &[u8]) -> Result<String, Refusal> {
        let place = self.line.reserve().await?;
        let refuse = |cause| Refusal::new(StatusCode::BAD_REQUEST, cause);
        if let Some(retiming) = demo.change(request).map_err(refuse)? {
            place.send(Call::Retime(retiming));
        }
        self.line.news.send_replace(());
        Ok(demo.state().to_string())
    }
}

fn question(steps: &[&str], query: Option<&str>) -> Result<Question, Refusal> {
    Ok(match *steps {
        ["metrics"] => Question::Metrics,
        ["api", "house"] => Question::House,
        ["api", "rooms", id, "why"] => Question::Why(About::Room(id.into())),
        ["api", "plants", id, "why"] => Question::Why(About::Plant(id.into())),
        ["api", "rules", id, "why"] => Question::Why(About::Rule(id.into())),
        ["api", "rooms", id, "schedule"] => Question::Schedule { room: id.into() },
        ["api", "rooms", id, "history"] => Question::History {
            room: id.into(),
            week: wants_week(query.unwrap_or_default())?,
        },
        _ => return Err(not_found()),
    })
}

fn wants_week(query: &str) -> Result<bool, Refusal> {
    match query.split('&').find_map(|pair| pair.strip_prefix("span=")) {
        None | Some("day") => Ok(false),
        Some("week") => Ok(true),
        Some(_) => Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            "`span` is `day` or `week`",
        )),
    }
}

/// The body of a POST. No other website can send JSON's content type without our leave.
async fn posted(request: Request<Incoming>) -> Result<Vec<u8>, Refusal> {
    if request.method() != Method::POST {
        return Err(wrong_method("POST"));
    }
    let content_type = request.headers().get(header::CONTENT_TYPE);
    let media = content_type.and_then(|it| it.to_str().ok()?.split(';').next());
    if !media.is_some_and(|media| media.trim().eq_ignore_ascii_case("application/json")) {
        let cause = "send the header `Content-Type: application/json`";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
    }
    let too_large = || {
        let cause = format!("a request's body is at most {LARGEST_BODY} bytes");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    if request.body().size_hint().lower() > LARGEST_BODY as u64 {
        return Err(too_large());
    }
    let body = Limited::new(request.into_body(), LARGEST_BODY).collect();
    match timeout(BODY_PATIENCE, body).await {
        Ok(Ok(body)) => Ok(body.to_bytes().into()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(cause)) => Err(Refusal::new(StatusCode::BAD_REQUEST, cause.to_string())),
        Err(_) => Err(Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            "the request's body did not arrive in time",
        )),
    }
}

fn wrong_method(right: &'static str) -> Refusal {
    let cause = format!("this path takes {right}");
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, cause).with(header::ALLOW, right)
}

fn not_found() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "there is nothing at this path")
}
