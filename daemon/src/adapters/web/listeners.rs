//! The listeners: the address in `[web]`, and local sockets named after the house file and the
//! state folder.

use std::{
    env,
    ffi::OsString,
    future, io, net,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{self, Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use hearth_config::Web;
use log::{info, warn};
use socket2::SockRef;
use tokio::{
    net::{TcpListener, UnixListener, UnixStream},
    sync::watch,
    time::sleep,
};

use super::{
    access::{AccessRules, Caller},
    connections::Connections,
    routes::Site,
    sign_in::Sessions,
};

const BIND_AGAIN_AFTER: Duration = Duration::from_secs(2);
/// Accepting fails, for example, when the process is out of file descriptors.
const ACCEPT_AGAIN_AFTER: Duration = Duration::from_millis(100);
/// Left alone, the kernel would keep megabytes for a client that has stopped reading.
const KERNEL_BUFFER: usize = 32 * 1024;
/// A socket's address holds 108 bytes.
const LONGEST_NAME: usize = 96;

/// The socket of the daemon that runs `file`, which need be neither valid nor readable.
///
/// It is in Linux's abstract namespace, so it needs no folder and never outlives the daemon.
pub fn local_socket(file: &Path) -> PathBuf {
    let file = path::absolute(file).unwrap_or_else(|_| file.into());
    // The file itself may be a link that an upgrade points elsewhere.
    let resolved = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    let file = resolved().unwrap_or(file);
    let name = file.as_os_str().as_bytes();
    let tail = &name[name.len().saturating_sub(LONGEST_NAME)..];
    OsString::from_vec([b"\0hearth:", tail].concat()).into()
}

/// The socket of the daemon that keeps its state in `folder`, which need not be readable.
pub fn state_socket(folder: &Path) -> PathBuf {
    local_socket(&folder.join(":state"))
}

pub fn demo_socket() -> PathBuf {
    local_socket(&env::temp_dir().join("hearth-demo"))
}

pub async fn serve_local(
    socket: PathBuf,
    mut bound: Option<UnixListener>,
    site: Rc<Site>,
    settings: watch::Receiver<Web>,
) {
    let what = "`hearth status`, `why` and `set`";
    let advice = "Check whether another Hearth runs this house file; if so, give them --state";
    let bind = || (bound.take()).map_or_else(|| UnixListener::bind(&socket), Ok);
    let listener = bind_with_retry(what, advice, bind).await;
    let user = |stream: &UnixStream| Some(stream.peer_cred().ok()?.uid());
    let own_user = UnixStream::pair().ok().and_then(|(own, _)| user(&own));
    let mut connections = Connections::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_AGAIN_AFTER).await;
            continue;
        };
        let peer = user(&stream);
        let caller = match peer {
            Some(user) if user == 0 || peer == own_user => Caller::Owner,
            _ => Caller::User(settings.clone()),
        };
        connections.serve(stream, peer, caller, site.clone()).await;
    }
}

/// Follows `settings` until the daemon ends. A change closes every connection, so that no
/// connection outlives its password.
pub async fn serve_network(
    mut bound: Option<net::TcpListener>,
    site: Rc<Site>,
    sessions: Rc<Sessions>,
    mut settings: watch::Receiver<Web>,
) {
    loop {
        let web = settings.borrow_and_update().clone();
        let access = Rc::new(AccessRules::new(&web, &sessions));
        tokio::select! {
            () = serve_address(&web, bound.take(), access, &site) => {}
            changed = settings.changed() => if changed.is_err() { return },
        }
    }
}

async fn serve_address(
    web: &Web,
    mut bound: Option<net::TcpListener>,
    access: Rc<AccessRules>,
    site: &Rc<Site>,
) {
    let Some(address) = web.listen else {
        return future::pending().await;
    };
    let bind = || {
        let listener = (bound.take()).map_or_else(|| net::TcpListener::bind(address), Ok)?;
        listener.set_nonblocking(true)?;
        SockRef::from(&listener).set_send_buffer_size(KERNEL_BUFFER)?;
        TcpListener::from_std(listener)
    };
    let what = format!("the web page on {address}");
    let listener = bind_with_retry(&what, "Check `listen` in [web]", bind).await;
    let address = listener.local_addr().unwrap_or(address);
    info!("the web page is at http://{address}/");

    let mut connections = Connections::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            sleep(ACCEPT_AGAIN_AFTER).await;
            continue;
        };
        let peer = peer.ip().to_canonical();
        let caller = Caller::Network(peer, access.clone());
        connections.serve(stream, peer, caller, site.clone()).await;
    }
}

/// Tries until it works, and warns once. At boot, an address may not be the machine's yet.
async fn bind_with_retry<T>(
    what: &str,
    advice: &str,
    mut bind: impl FnMut() -> io::Result<T>,
) -> T {
    let mut warned = false;
    loop {
        match bind() {
            Ok(listener) => return listener,
            Err(cause) if !warned => warn!(
                "cannot serve {what}: {cause}. Control goes on, and Hearth keeps trying. {advice}"
            ),
            Err(_) => {}
        }
        warned = true;
        sleep(BIND_AGAIN_AFTER).await;
    }
}
