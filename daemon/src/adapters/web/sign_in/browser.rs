//! Telling a browser from a script. This decides only how the password is asked for.

use hyper::{HeaderMap, header};

/// Browsers send no `Sec-Fetch-*` over plain HTTP to a home address, and `Accept` is no guide:
/// `fetch` sends what curl does, and Java asks for HTML. PowerShell calls itself Mozilla, but sends
/// neither a language nor a referrer.
pub fn sent(headers: &HeaderMap) -> bool {
    let agent = headers.get(header::USER_AGENT);
    agent.is_some_and(|it| it.as_bytes().starts_with(b"Mozilla/"))
        && (headers.contains_key(header::ACCEPT_LANGUAGE) || headers.contains_key(header::REFERER))
}
