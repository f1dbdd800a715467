//! A proxy before a test's broker, which can hold back what a client sends, as a bad network does.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use super::eventually;

pub struct Proxy {
    pub port: u16,
    connections: Arc<Mutex<Vec<Connection>>>,
    is_refusing: Arc<AtomicBool>,
}

struct Connection {
    broker: TcpStream,
    /// What the client has sent since the connection stalled.
    held: Option<Vec<u8>>,
    broker_has_hung_up: bool,
}

impl Proxy {
    pub fn to(broker_port: u16) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let proxy = Self {
            port: listener.local_addr().expect("a bound address").port(),
            connections: Arc::default(),
            is_refusing: Arc::default(),
        };
        let (all, is_refusing) = (proxy.connections.clone(), proxy.is_refusing.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if !is_refusing.load(Ordering::SeqCst) {
                    join(client, broker_port, &all);
                }
            }
        });
        proxy
    }

    /// Stalls the open connections. A client's disconnection is held back too.
    pub fn stall(&self) {
        for connection in lock(&self.connections).iter_mut() {
            connection.held = Some(Vec::new());
        }
    }

    /// Whether to hang up on new clients.
    pub fn refuse(&self, is_refusing: bool) {
        self.is_refusing.store(is_refusing, Ordering::SeqCst);
    }

    /// Waits until `text` is among what is held back.
    #[track_caller]
    pub fn holds(&self, text: &str) {
        eventually(&format!("{text:?} in a stalled connection"), || {
            let all = lock(&self.connections);
            let mut held = all.iter().filter_map(|it| it.held.as_deref());
            held.any(|bytes| String::from_utf8_lossy(bytes).contains(text))
        });
    }

    /// Passes on what was held back, and waits until the broker is done with those connections.
    pub fn release(&self) {
        for connection in lock(&self.connections).iter() {
            if let Some(held) = &connection.held {
                // Both fail if the broker has hung up already.
                let _ = (&connection.broker).write_all(held);
                let _ = connection.broker.shutdown(Shutdown::Write);
            }
        }
        eventually("the broker to hang up", || {
            let all = lock(&self.connections);
            (all.iter()).all(|it| it.held.is_none() || it.broker_has_hung_up)
        });
    }
}

fn join(mut client: TcpStream, broker_port: u16, all: &Arc<Mutex<Vec<Connection>>>) {
    let mut broker = TcpStream::connect((Ipv4Addr::LOCALHOST, broker_port)).expect("it listens");
    let mut to_client = client.try_clone().expect("a socket");
    let index = lock(all).len();
    lock(all).push(Connection {
        broker: broker.try_clone().expect("a socket"),
        held: None,
        broker_has_hung_up: false,
    });
    let (upward, downward) = (all.clone(), all.clone());
    thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = client.read(&mut bytes) {
            let connection = &mut lock(&upward)[index];
            match &mut connection.held {
                Some(held) => held.extend(&bytes[..count]),
                None => drop(connection.broker.write_all(&bytes[..count])),
            }
        }
        let connection = &lock(&upward)[index];
        if connection.held.is_none() {
            let _ = connection.broker.shutdown(Shutdown::Write);
        }
    });
    thread::spawn(move || {
        let _ = io::copy(&mut broker, &mut to_client);
        // The client may be the one that has gone.
        let _ = io::copy(&mut broker, &mut io::sink());
        let _ = to_client.shutdown(Shutdown::Both);
        lock(&downward)[index].broker_has_hung_up = true;
    });
}

fn lock(all: &Mutex<Vec<Connection>>) -> MutexGuard<'_, Vec<Connection>> {
    all.lock().expect("not poisoned")
}
