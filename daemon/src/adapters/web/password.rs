//! HTTP Basic authentication, with any user name, and a limit on guessing.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    net::IpAddr,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hearth_config::Secret;
use hyper::{HeaderMap, StatusCode, header};
use log::warn;
use ring::digest::{Digest, SHA256, digest};
use subtle::ConstantTimeEq;

use super::reply::Refusal;

const FREE_GUESSES: u32 = 5;
/// Each wrong guess is held against its address for this long.
const GUESS_COSTS: Duration = Duration::from_secs(5);
/// Further addresses share one allowance, so that a guesser gains little by having many.
const MOST_ADDRESSES: usize = 16;
const WARN_EVERY: Duration = Duration::from_secs(600);

pub struct Password {
    /// Digests are all of one length, so comparing them does not give away the password's.
    digest: Digest,
    /// When each address will have paid for its wrong guesses.
    debts: RefCell<HashMap<Option<IpAddr>, Instant>>,
    warned: Cell<Option<Instant>>,
}

impl Password {
    pub fn new(password: &Secret) -> Self {
        Self {
            digest: digest(&SHA256, password.reveal().as_bytes()),
            debts: RefCell::default(),
            warned: Cell::default(),
        }
    }

    pub fn check(&self, headers: &HeaderMap, from: IpAddr, now: Instant) -> Result<(), Refusal> {
        let guess = offered(headers).ok_or_else(|| challenge("this needs the password"))?;
        let mut debts = self.debts.borrow_mut();
        debts.retain(|_, paid| *paid > now);
        let has_account = debts.len() < MOST_ADDRESSES || debts.contains_key(&Some(from));
        let account = has_account.then_some(from);
        let paid = debts.get(&account).copied().unwrap_or(now);
        // The right password waits too, or else the refusal would tell that a guess was wrong.
        if paid > now + GUESS_COSTS * (FREE_GUESSES - 1) {
            if (self.warned.get()).is_none_or(|warned| now >= warned + WARN_EVERY) {
                self.warned.set(Some(now));
                warn!("{from} keeps giving the web page a wrong password, and is being slowed");
            }
            let cause = "too many wrong passwords; try again in 5 seconds";
            return Err(
                Refusal::new(StatusCode::TOO_MANY_REQUESTS, cause).with(header::RETRY_AFTER, "5")
            );
        }
        if (digest(&SHA256, &guess).as_ref().ct_eq(self.digest.as_ref())).into() {
            return Ok(());
        }
        debts.insert(account, paid + GUESS_COSTS);
        Err(challenge("the password is wrong"))
    }
}

fn offered(headers: &HeaderMap) -> Option<Vec<u8>> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (_, encoded) = (value.split_once(' ')).filter(|it| it.0.eq_ignore_ascii_case("basic"))?;
    let mut login = BASE64_STANDARD.decode(encoded.trim()).ok()?;
    let colon = login.iter().position(|byte| *byte == b':')?;
    Some(login.split_off(colon + 1))
}

fn challenge(cause: &str) -> Refusal {
    let scheme = r#"Basic realm="Hearth", charset="UTF-8""#;
    Refusal::new(StatusCode::UNAUTHORIZED, cause).with(header::WWW_AUTHENTICATE, scheme)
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
        outcome.map_or_else(|refusal| refusal.status.as_u16(), |()| 200)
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
        assert_eq!(status(&password, RIGHT, 1, now + GUESS_COSTS), 200);
        assert_eq!(status(&password, "guess", 1, now + GUESS_COSTS), 401);
        assert_eq!(status(&password, "guess", 1, now + GUESS_COSTS), 429);
    }

    #[test]
    fn many_addresses_share_one_allowance_and_bounded_memory() {
        let (password, now) = (password(), Instant::now());
        let judged = (0..=255).filter(|from| status(&password, "guess", *from, now) == 401);
        assert_eq!(judged.count(), MOST_ADDRESSES + FREE_GUESSES as usize);
        assert_eq!(password.debts.borrow().len(), MOST_ADDRESSES + 1);
    }
}
