//! The web page, its API, and the local sockets that the command line uses.
//!
//! All of it runs on one thread of its own. It reaches the control loop only through the
//! `CallQueue`, from which the loop takes one call a turn. The loop never waits for a client.

mod access;
mod assets;
mod body;
mod connections;
mod events;
mod listeners;
mod origin;
mod password;
mod queue;
mod reply;
mod routes;
mod sign_in;

use std::{io, net::TcpListener, path::Path, rc::Rc, sync::Arc, thread};

use hearth_config::{House, Web};
use serde_json::Value;
use tokio::{net::UnixListener, runtime, task::LocalSet};

pub(crate) use self::{
    listeners::{demo_socket, local_socket, state_socket},
    queue::{Call, CallQueue},
};

/// What the demo adds to the server.
pub struct Demo {
    /// Bound already, so that the demo can print its address first.
    pub listener: TcpListener,
    pub controls: Arc<dyn Controls>,
}

/// The simulated house, as `/api/demo` sees it.
pub trait Controls: Send + Sync {
    fn state(&self) -> Value;
    /// Applies all of a JSON request or, with the cause, none of it.
    fn change(&self, request: &[u8]) -> Result<Option<Retiming>, String>;
}

/// A new speed of time, and the house with its sensors timed for it.
pub struct Retiming {
    pub speed: f64,
    pub house: Box<House>,
}

/// Serves until the queue is dropped. An address that is busy is no error: it is tried again.
pub(crate) fn spawn(
    web: &Web,
    file: Option<&Path>,
    state_dir: &Path,
    demo: Option<Demo>,
) -> io::Result<CallQueue> {
    let (queue, client, settings) = CallQueue::open(web.clone());
    let (listener, controls) = demo.map(|demo| (demo.listener, demo.controls)).unzip();
    let sockets = match file {
        Some(file) => vec![local_socket(file), state_socket(state_dir)],
        None => Vec::from_iter(controls.is_some().then(demo_socket)),
    };
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    // Bound before the thread starts, so that `hearth status` finds the daemon as soon as systemd calls it started.
    let bind = |socket| {
        let _inside = runtime.enter();
        UnixListener::bind(socket).ok()
    };
    let bound: Vec<_> = sockets.iter().map(bind).collect();
    let state_dir = state_dir.to_owned();
    thread::Builder::new().name("web".into()).spawn(move || {
        let site = Rc::new(routes::Site::new(client, controls));
        let tasks = LocalSet::new();
        for (socket, bound) in sockets.into_iter().zip(bound) {
            let local = listeners::serve_local(socket, bound, site.clone(), settings.clone());
            tasks.spawn_local(local);
        }
        let sessions = Rc::new(sign_in::Sessions::load(&state_dir));
        let network = listeners::serve_network(listener, site, sessions, settings);
        tasks.block_on(&runtime, network);
    })?;
    Ok(queue)
}
