//! What each path answers. `docs/api.md` describes them.

use std::{rc::Rc, sync::Arc};

use hyper::{Request, StatusCode, body::Incoming};
use percent_encoding::percent_decode_str;

use super::{
    Call, Controls, assets,
    body::{posted, posted_up_to},
    events::{EventCache, Stream},
    queue::QueueClient,
    reply::{self, HttpError, Reply, wrong_method},
};
use crate::gateway::{
    About, Question,
    answers::{Answer, Snapshot, to_json},
};

const LARGEST_SCHEDULE: usize = 16 * 1024;
const USAGE: [&str; 2] = ["api", "usage"];
const PRICES: [&str; 2] = ["api", "prices"];
const METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";

pub struct Site {
    pub client: QueueClient,
    pub events: EventCache,
    demo: Option<Arc<dyn Controls>>,
}

impl Site {
    pub fn new(client: QueueClient, demo: Option<Arc<dyn Controls>>) -> Self {
        let events = EventCache::default();
        Self {
            client,
            events,
            demo,
        }
    }

    pub async fn serve(self: Rc<Self>, request: Request<Incoming>) -> Result<Reply, HttpError> {
        let uri = request.uri().clone();
        let decode = |step| percent_decode_str(step).decode_utf8_lossy();
        let steps: Vec<_> = uri.path().split('/').skip(1).map(decode).collect();
        let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
        let answer = match (&steps[..], &self.demo) {
            (["api", "set"], _) => self.client.command(None, posted(request).await?).await,
            (["api", "rooms", id, "set"], _) => {
                self.client.command(Some(id), posted(request).await?).await
            }
            (["api", "schedules", id, "set"], _) => {
                let steps = posted_up_to(LARGEST_SCHEDULE, request).await?;
                self.client.edit_schedule(id, steps).await
            }
            (["api", "demo"], Some(demo)) => {
                self.change_demo(&**demo, &posted(request).await?).await
            }
            _ if request.method().is_safe() => return self.get(&steps, uri.query()).await,
            _ => Err(
                match steps == USAGE || steps == PRICES || question(&steps, None).is_ok() {
                    true => wrong_method("GET"),
                    false => not_found(),
                },
            ),
        };
        answer.map(reply::json)
    }

    async fn get(self: Rc<Self>, steps: &[&str], query: Option<&str>) -> Result<Reply, HttpError> {
        if let Some((content_type, bytes)) = assets::find(&steps.join("/")) {
            return Ok(reply::whole(content_type, bytes));
        }
        if steps == ["api", "events"] {
            return Ok(reply::stream(Stream::open(self)));
        }
        if steps == USAGE {
            return Ok(reply::json(to_json(&self.client.usage().await?)));
        }
        if steps == PRICES {
            return Ok(reply::json(to_json(&self.client.prices().await?)));
        }
        Ok(match question(steps, query)? {
            Question::House => reply::json(to_json(&self.snapshot().await?)),
            question => match self.client.ask(question).await? {
                Answer::Metrics(text) => reply::whole(METRICS, text),
                answer => reply::json(answer.into_text()),
            },
        })
    }

    pub async fn snapshot(&self) -> Result<Snapshot, HttpError> {
        let Answer::House(mut snapshot) = self.client.ask(Question::House).await? else {
            return Err(not_found());
        };
        snapshot.demo = self.demo.as_ref().map(|demo| demo.state());
        Ok(snapshot)
    }

    async fn change_demo(&self, demo: &dyn Controls, request: &[u8]) -> Result<String, HttpError> {
        let place = self.client.reserve().await?;
        let refuse = |cause| HttpError::new(StatusCode::BAD_REQUEST, cause);
        if let Some(retiming) = demo.change(request).map_err(refuse)? {
            place.send(Call::Retime(retiming));
        }
        self.client.changed.send_replace(());
        Ok(demo.state().to_string())
    }
}

fn question(steps: &[&str], query: Option<&str>) -> Result<Question, HttpError> {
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

fn wants_week(query: &str) -> Result<bool, HttpError> {
    match query.split('&').find_map(|pair| pair.strip_prefix("span=")) {
        None | Some("day") => Ok(false),
        Some("week") => Ok(true),
        Some(_) => Err(HttpError::new(
            StatusCode::BAD_REQUEST,
            "`span` is `day` or `week`",
        )),
    }
}

fn not_found() -> HttpError {
    HttpError::new(StatusCode::NOT_FOUND, "there is nothing at this path")
}
