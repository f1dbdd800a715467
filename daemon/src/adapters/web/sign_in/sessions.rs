//! The devices that are signed in.
//!
//! A session's token is random, so it tells nothing of the password. Only its hash is kept. No
//! session ends by the clock, which is wrong on a Pi that has just booted.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hearth_config::Secret;
use log::warn;
use ring::{
    digest::{SHA256, digest},
    error::Unspecified,
    hmac,
    rand::{self, SystemRandom},
};
use tokio::{
    sync::Mutex,
    task::{self, JoinHandle},
    time::timeout,
};

use crate::adapters::store::sessions::{self, SavedSessions};

const MOST_SESSIONS: usize = 256;
/// An answer waits this long for the disk.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Session {
    pub token: String,
    /// The same for all of this Hearth's sessions.
    pub salt: String,
}

pub struct Sessions {
    state_dir: PathBuf,
    /// `None` until someone signs in.
    saved: RefCell<Option<SavedSessions>>,
    writing: Mutex<()>,
}

impl Sessions {
    pub fn load(state_dir: &Path) -> Self {
        let saved = sessions::read(state_dir).unwrap_or_else(|cause| {
            warn!("{cause:#}. Every device must sign in to the web page again");
            None
        });
        Self {
            state_dir: state_dir.into(),
            saved: saved.into(),
            writing: Mutex::new(()),
        }
    }

    /// Ends every session if `password` is not the one that they were started with.
    pub fn follow(self: &Rc<Self>, password: &Secret) {
        if let Some(saved) = &mut *self.saved.borrow_mut()
            && saved.password_hash != salted(&saved.salt, password)
        {
            saved.password_hash = salted(&saved.salt, password);
            saved.token_hashes.clear();
            self.save();
        }
    }

    pub fn has(&self, token: &str) -> bool {
        let saved = self.saved.borrow();
        (saved.as_ref()).is_some_and(|it| it.token_hashes.contains(&hash(token)))
    }

    pub async fn start(self: &Rc<Self>, password: &Secret) -> Result<Session, Unspecified> {
        let session = self.add(password)?;
        let _ = timeout(SAVE_TIMEOUT, self.save()).await;
        Ok(session)
    }

    pub async fn end(self: &Rc<Self>, token: &str) {
        if let Some(saved) = &mut *self.saved.borrow_mut() {
            let ended = hash(token);
            saved.token_hashes.retain(|it| *it != ended);
        }
        let _ = timeout(SAVE_TIMEOUT, self.save()).await;
    }

    fn add(&self, password: &Secret) -> Result<Session, Unspecified> {
        let (token, salt) = (random()?, random()?);
        let mut saved = self.saved.borrow_mut();
        let saved = saved.get_or_insert_with(|| SavedSessions::new(salted(&salt, password), salt));
        let hashes = &mut saved.token_hashes;
        hashes.insert(0, hash(&token));
        hashes.truncate(MOST_SESSIONS);
        let salt = saved.salt.clone();
        Ok(Session { token, salt })
    }

    /// A task of its own, so that the save outlasts a connection that is closed.
    fn save(self: &Rc<Self>) -> JoinHandle<()> {
        let this = self.clone();
        task::spawn_local(async move {
            let _turn = this.writing.lock().await;
            let Some(saved) = this.saved.borrow().clone() else {
                return;
            };
            let folder = this.state_dir.clone();
            let write = task::spawn_blocking(move || sessions::write(&folder, &saved));
            if let Ok(Err(cause)) = write.await {
                let folder = this.state_dir.display();
                warn!("cannot save who is signed in, in {folder}: {cause}. A restart forgets it");
            }
        })
    }
}

fn random() -> Result<String, Unspecified> {
    let bytes: [u8; 32] = rand::generate(&SystemRandom::new())?.expose();
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

fn hash(token: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, token.as_bytes()))
}

fn salted(salt: &str, password: &Secret) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, salt.as_bytes());
    BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&key, password.reveal().as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_oldest_session_ends() {
        let folder = tempfile::tempdir().unwrap();
        let (sessions, password) = (Sessions::load(folder.path()), Secret::new("staple".into()));
        let tokens = [(); MOST_SESSIONS + 1].map(|()| sessions.add(&password).unwrap().token);
        assert!(!sessions.has(&tokens[0]));
        assert!(tokens[1..].iter().all(|token| sessions.has(token)));
    }
}
