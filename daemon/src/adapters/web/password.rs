//! The password, from the form or from HTTP Basic authentication, and one limit on guessing it.

use std::{
    cell::RefCell,
    collections::HashMap,
    net::IpAddr,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bdi::Time;
use hearth_config::Secret;
use hyper::{HeaderMap, StatusCode, header};
use log::warn;
use ring::digest::{Digest, SHA256, digest};
use subtle::ConstantTimeEq;

use super::reply::HttpError;
use crate::gateway::TokenBucket;

const FREE_GUESSES: u32 = 5;
/// After its free guesses, an address gets one more guess in this time.
const GUESS_EVERY: Duration = Duration::from_secs(5);
/// Further addresses share one bucket, so that a guesser gains little by having many.
const MOST_ADDRESSES: usize = 16;
const GUESSES: TokenBucket = TokenBucket::new(FREE_GUESSES, GUESS_EVERY);
const WARNINGS: TokenBucket = TokenBucket::new(1, Duration::from_secs(600));

#[derive(Debug, Clone, Copy)]
pub enum Rejection {
    Missing,
    Wrong,
    TooMany,
}

impl From<Rejection> for HttpError {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Missing => Self::new(StatusCode::UNAUTHORIZED, "this needs the password"),
            Rejection::Wrong => Self::new(StatusCode::UNAUTHORIZED, "the password is wrong"),
            Rejection::TooMany => {
                let cause = "too many wrong passwords; try again in 5 seconds";
                Self::new(StatusCode::TOO_MANY_REQUESTS, cause).with(header::RETRY_AFTER, "5")
            }
        }
    }
}

pub struct Password {
    /// Digests are all of one length, so comparing them does not give away the password's.
    digest: Digest,
    /// The origin of the buckets' time.
    start: Instant,
    buckets: RefCell<HashMap<Option<IpAddr>, TokenBucket>>,
    warnings: RefCell<TokenBucket>,
}

impl Password {
    pub fn new(password: &Secret) -> Self {
        Self {
            digest: digest(&SHA256, password.reveal().as_bytes()),
            buckets: RefCell::default(),
            start: Instant::now(),
            warnings: WARNINGS.into(),
        }
    }

    /// Basic authentication, with any user name.
    pub fn check(&self, headers: &HeaderMap, from: IpAddr, now: Instant) -> Result<(), Rejection> {
        self.judge(&offered(headers).ok_or(Rejection::Missing)?, from, now)
    }

    pub fn judge(&self, guess: &[u8], from: IpAddr, now: Instant) -> Result<(), Rejection> {
        let mut buckets = self.buckets.borrow_mut();
        let now = Time::from_start(now.saturating_duration_since(self.start));
        buckets.retain(|_, bucket| !bucket.is_full(now));
        let has_own_bucket = buckets.len() < MOST_ADDRESSES || buckets.contains_key(&Some(from));
        let key = has_own_bucket.then_some(from);
        // The right password waits too, or else the error would reveal that a guess was wrong.
        if buckets.get(&key).is_some_and(|it| !it.has_token(now)) {
            if self.warnings.borrow_mut().take(now) {
                warn!("{from} keeps giving the web page a wrong password, and is being slowed");
            }
            return Err(Rejection::TooMany);
        }
        if (digest(&SHA256, guess).as_ref().ct_eq(self.digest.as_ref())).into() {
            return Ok(());
        }
        buckets.entry(key).or_insert(GUESSES).spend(now, 1);
        Err(Rejection::Wrong)
    }
}

fn offered(headers: &HeaderMap) -> Option<Vec<u8>> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (_, encoded) = (value.split_once(' ')).filter(|it| it.0.eq_ignore_ascii_case("basic"))?;
    let mut login = BASE64_STANDARD.decode(encoded.trim()).ok()?;
    let colon = login.iter().position(|byte| *byte == b':')?;
    Some(login.split_off(colon + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: &str = "hörse: staple";

    fn password() -> Password {
        Password::new(&Secret::new(RIGHT.into()))
    }

    fn status(password: &Password, guess: &str, from: u8, now: Instant) -> u16 {
        let login = format!("Basic {}", BASE64_STANDARD.encode(format!("any:{guess}")));
        let headers = HeaderMap::from_iter([(header::AUTHORIZATION, login.parse().unwrap())]);
        let outcome = password.check(&headers, [10, 0, 0, from].into(), now);
        outcome.map_or_else(|it| HttpError::from(it).status.as_u16(), |()| 200)
    }

    #[test]
    fn only_the_whole_password_is_right() {
        for (guess, expected) in [
            (RIGHT, 200),
            ("", 401),
            ("hörse", 401),
            ("hörse: staples", 401),
        ] {
            assert_eq!(status(&password(), guess, 1, Instant::now()), expected);
        }
    }

    #[test]
    fn a_guesser_waits_and_other_addresses_do_not() {
        let (password, now) = (password(), Instant::now());
        let statuses = [(); 6].map(|()| status(&password, "guess", 1, now));
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429]);
        assert_eq!(status(&password, RIGHT, 1, now), 429);
        assert_eq!(status(&password, RIGHT, 2, now), 200);
        assert_eq!(status(&password, RIGHT, 1, now + GUESS_EVERY), 200);
        assert_eq!(status(&password, "guess", 1, now + GUESS_EVERY), 401);
        assert_eq!(status(&password, "guess", 1, now + GUESS_EVERY), 429);
    }

    #[test]
    fn many_addresses_share_one_bucket_and_bounded_memory() {
        let (password, now) = (password(), Instant::now());
        let judged = (0..=255).filter(|from| status(&password, "guess", *from, now) == 401);
        assert_eq!(judged.count(), MOST_ADDRESSES + FREE_GUESSES as usize);
        assert_eq!(password.buckets.borrow().len(), MOST_ADDRESSES + 1);
    }
}
