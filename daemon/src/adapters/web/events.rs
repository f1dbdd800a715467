//! `/api/events`: the whole house, again whenever it changes.
//!
//! Streams pull. One whose client has stalled holds a few events, and asks for no more.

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

const SHORTEST_GAP: Duration = Duration::from_millis(250);
/// So that a page can tell a quiet house from a lost daemon.
const LONGEST_GAP: Duration = Duration::from_secs(4);

/// The latest event. Streams share it, so that many cost the control loop no more than one.
#[derive(Default)]
pub struct Feed(Mutex<Option<Edition>>);

#[derive(Clone)]
struct Edition {
    event: Bytes,
    made: Instant,
    /// Tells of changes since it was made.
    news: watch::Receiver<()>,
}

impl Feed {
    async fn latest(&self, site: &Site) -> Option<Edition> {
        let mut latest = self.0.lock().await;
        latest.take_if(|edition| edition.made.elapsed() >= SHORTEST_GAP);
        if latest.is_none() {
            let news = site.line.news.subscribe();
            let house = site.house().await.ok()?;
            *latest = Some(Edition {
                event: format!("data: {house}\n\n").into(),
                made: Instant::now(),
                news,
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
        && let Some(mut edition) = site.feed.latest(site).await
    {
        place.send(edition.event);
        sleep_until(edition.made + SHORTEST_GAP).await;
        let _ = timeout_at(edition.made + LONGEST_GAP, edition.news.changed()).await;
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
    use crate::adapters::web::{Call, Desk};

    #[tokio::test]
    async fn streams_share_one_answer_and_a_stalled_one_asks_for_no_more() {
        let web = House::parse("", "hearth.toml".as_ref()).unwrap().web;
        let (mut desk, line, _settings) = Desk::open(web);
        let site = Rc::new(Site::new(line, None));
        let test = async {
            let [mut read, stalled] = [(); 2].map(|()| Stream::open(site.clone()));
            for change in 1..=2 {
                desk.wait().await;
                let Some(Call::Ask(_, caller)) = desk.take() else {
                    panic!("not a question");
                };
                caller.send(Ok(change.to_string())).unwrap();
                desk.note_changes(change);
                assert!(timeout(2 * SHORTEST_GAP, desk.wait()).await.is_err());
                assert_eq!(read.0.recv().await.unwrap(), format!("data: {change}\n\n"));
            }
            assert_eq!(stalled.0.len(), 1);
        };
        LocalSet::new().run_until(test).await;
    }
}
