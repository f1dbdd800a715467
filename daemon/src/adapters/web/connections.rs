//! A bounded set of HTTP connections.

use std::{convert::Infallible, rc::Rc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    task::{self, JoinHandle},
};

use super::{access::Caller, reply::HttpError, routes::Site};

const MOST_CONNECTIONS: usize = 48;
/// Bounds a request's head, and what waits to be written. Other programs' cookies for the same
/// host come along in the head.
const BUFFER: usize = 16 * 1024;
/// This timeout also ends a connection that is idle between requests.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);

/// Oldest first, each with its peer. Dropping this closes them all.
pub struct Connections<Peer>(Vec<(Peer, JoinHandle<()>)>);

impl<Peer: PartialEq> Connections<Peer> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub async fn serve<S>(&mut self, stream: S, peer: Peer, caller: Caller, site: Rc<Site>)
    where
        S: AsyncRead + AsyncWrite + Unpin + 'static,
    {
        self.make_room();
        let caller = Rc::new(caller);
        let service = service_fn(move |request| {
            let (caller, site) = (caller.clone(), site.clone());
            async move {
                let reply = caller.serve(site, request).await;
                Ok::<_, Infallible>(reply.unwrap_or_else(HttpError::into_reply))
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIMEOUT)
            .max_buf_size(BUFFER)
            .serve_connection(TokioIo::new(stream), service);
        // A client that breaks off is nothing to log.
        let task = task::spawn_local(async { drop(connection.await) });
        self.0.push((peer, task));
        // The evicted connection is closed before another is accepted.
        task::yield_now().await;
    }

    /// Refusing newcomers would let stalled clients lock everyone out. So the peer with the most
    /// connections loses its oldest.
    fn make_room(&mut self) {
        self.0.retain(|(_, task)| !task.is_finished());
        if self.0.len() < MOST_CONNECTIONS {
            return;
        }
        let held_by = |peer: &Peer| self.0.iter().filter(|(other, _)| other == peer).count();
        let newest_first = self.0.iter().enumerate().rev();
        if let Some((index, _)) = newest_first.max_by_key(|(_, (peer, _))| held_by(peer)) {
            self.0.remove(index).1.abort();
        }
    }
}

impl<Peer> Drop for Connections<Peer> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(_, task)| task.abort());
    }
}
