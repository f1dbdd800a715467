//! `/api/events`: the whole house, again whenever it changes.
//!
//! Streams pull. A stream whose client has stalled holds a few events, and asks for no more.

use std::{
    convert::Infallible,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
    time::Duration,
};

use hyper::body::{Body, Bytes, Frame};
use tokio::{
    sync::{Mutex, mpsc, watch},
    task,
    time::{Instant, sleep_until, timeout_at},
};

use super::routes::Site;
use crate::gateway::answers::to_json;

const SHORTEST_GAP: Duration = Duration::from_millis(250);
/// So that a page can tell a quiet house from a lost daemon.
const LONGEST_GAP: Duration = Duration::from_secs(4);

/// The latest event. Streams share it, so that many streams cost the control loop no more than one.
#[derive(Default)]
pub struct EventCache(Mutex<Option<CachedEvent>>);

#[derive(Clone)]
struct CachedEvent {
    event: Bytes,
    made: Instant,
    /// Signals changes since the event was made.
    changed: watch::Receiver<()>,
}

impl EventCache {
    async fn latest(&self, site: &Site) -> Option<CachedEvent> {
        let mut latest = self.0.lock().await;
        latest.take_if(|cached| cached.made.elapsed() >= SHORTEST_GAP);
        if latest.is_none() {
            let changed = site.client.changed.subscribe();
            let house = to_json(&site.snapshot().await.ok()?);
            *latest = Some(CachedEvent {
                event: format!("data: {house}\n\n").into(),
                made: Instant::now(),
                changed,
            });
        }
        latest.clone()
    }
}

pub struct Stream(mpsc::Receiver<Bytes>);

impl Stream {
    pub fn open(site: Rc<Site>) -> Self {
        let (events, stream) = mpsc::channel(1);
        task::spawn_local(async move {
            tokio::select! {
                () = events.closed() => {}
                () = follow(&site, &events) => {}
            }
        });
        Self(stream)
    }
}

async fn follow(site: &Site, events: &mpsc::Sender<Bytes>) {
    while let Ok(place) = events.reserve().await
        && let Some(mut cached) = site.events.latest(site).await
    {
        place.send(cached.event);
        sleep_until(cached.made + SHORTEST_GAP).await;
        let _ = timeout_at(cached.made + LONGEST_GAP, cached.changed.changed()).await;
    }
}

impl Body for Stream {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        (self.0.poll_recv(cx)).map(|event| event.map(|bytes| Ok(Frame::data(bytes))))
    }
}

#[cfg(test)]
mod tests {
    use hearth_config::House;
    use tokio::{task::LocalSet, time::timeout};

    use super::*;
    use crate::{
        adapters::web::{Call, CallQueue},
        gateway::answers::{Answer, Snapshot},
    };

    #[tokio::test]
    async fn streams_share_one_answer_and_a_stalled_stream_asks_for_no_more() {
        let web = House::parse("", "hearth.toml".as_ref()).unwrap().web;
        let (mut queue, client, _settings) = CallQueue::open(web);
        let site = Rc::new(Site::new(client, None));
        let test = async {
            let [mut read, stalled] = [(); 2].map(|()| Stream::open(site.clone()));
            for change in 1..=2 {
                queue.wait().await;
                let Some(Call::Ask(_, caller)) = queue.take() else {
                    panic!("not a question");
                };
                let mut snapshot = Snapshot::default();
                snapshot.time = change.to_string();
                let expected = format!("data: {}\n\n", to_json(&snapshot));
                caller.send(Ok(Answer::House(snapshot))).unwrap();
                queue.note_changes(change);
                assert!(timeout(2 * SHORTEST_GAP, queue.wait()).await.is_err());
                assert_eq!(read.0.recv().await.unwrap(), expected);
            }
            assert_eq!(stalled.0.len(), 1);
        };
        LocalSet::new().run_until(test).await;
    }
}
