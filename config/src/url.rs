//! Web addresses. A topic, a path or even a host name may be the secret, so no message quotes one.

use std::{fmt, str::FromStr};

use http::{Uri, uri::Authority};
use jiff::civil::Date;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::Secret;

/// What a browser escapes in a path or a query, besides all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'"').add(b'<').add(b'>').add(b'`');

/// An `http` or `https` address, which formatting never reveals.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    uri: Uri,
    login: Option<Secret>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadUrl {
    #[error("the address must start with https:// or http://")]
    Scheme,
    #[error("the address cannot hold a space; write %20 for one that belongs there")]
    Space,
    #[error(
        "the host or the port is not valid; a host's name must be ASCII, and a `/`, `?` or `#` in \
         a password is written %2F, %3F or %23"
    )]
    Host,
    #[error("this is not a valid address")]
    Malformed,
}

impl Url {
    /// What may stand between braces in a path or a query, and how each is written.
    pub(crate) const DATE_FIELDS: [(&str, &str); 4] = [
        ("date", "%Y-%m-%d"),
        ("year", "%Y"),
        ("month", "%m"),
        ("day", "%d"),
    ];

    /// The address to request, without its `user:password@`.
    pub fn reveal(&self) -> &Uri {
        &self.uri
    }

    /// `user:password`, if the address was written with them.
    pub fn login(&self) -> Option<&Secret> {
        self.login.as_ref()
    }

    pub fn is_https(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    /// Whether it holds `{date}`, `{year}`, `{month}` or `{day}`.
    pub fn needs_date(&self) -> bool {
        (Self::DATE_FIELDS.iter())
            .any(|(it, _)| self.path_and_query().contains(&format!("{{{it}}}")))
    }

    /// The address with that date filled in.
    pub fn on(&self, date: Date) -> Option<Self> {
        let fill = |path: String, (name, format): &(&str, &str)| {
            path.replace(&format!("{{{name}}}"), &date.strftime(format).to_string())
        };
        self.with_path(&(Self::DATE_FIELDS.iter()).fold(self.path_and_query().into(), fill))
    }

    /// The address of a link in this address's reply. `None` unless it has the same scheme, host
    /// and port, so that neither a request nor a login goes anywhere else.
    pub fn follow(&self, link: &str) -> Option<Self> {
        if link.starts_with('/') && !link.starts_with("//") {
            return self.with_path(link);
        }
        let other: Self = link.parse().ok()?;
        let origin = |it: &Self| {
            let port = (it.uri.port_u16()).unwrap_or(if it.is_https() { 443 } else { 80 });
            (it.is_https(), it.uri.host().map(str::to_lowercase), port)
        };
        (self.with_path(other.path_and_query())).filter(|_| origin(self) == origin(&other))
    }

    pub(crate) fn path_and_query(&self) -> &str {
        self.uri.path_and_query().map_or("/", |it| it.as_str())
    }

    fn with_path(&self, path_and_query: &str) -> Option<Self> {
        let mut parts = self.uri.clone().into_parts();
        parts.path_and_query = Some(path_and_query.parse().ok()?);
        Some(Self {
            uri: Uri::from_parts(parts).ok()?,
            login: self.login.clone(),
        })
    }
}

impl FromStr for Url {
    type Err = BadUrl;

    fn from_str(text: &str) -> Result<Self, BadUrl> {
        let (scheme, rest) = text.trim().split_once("://").ok_or(BadUrl::Scheme)?;
        let scheme = scheme.to_ascii_lowercase();
        if scheme != "http" && scheme != "https" {
            return Err(BadUrl::Scheme);
        }
        if rest.contains(char::is_whitespace) {
            return Err(BadUrl::Space);
        }
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (login, host) = match authority.rsplit_once('@') {
            Some((login, host)) => (Some(decode_login(login)?), host),
            None => (None, authority),
        };
        if !is_host_and_port(host) {
            return Err(BadUrl::Host);
        }
        let slash = if path.starts_with('/') { "" } else { "/" };
        let path = utf8_percent_encode(path, ESCAPED);
        let uri = format!("{scheme}://{host}{slash}{path}").parse();
        let uri = uri.map_err(|_| BadUrl::Malformed)?;
        Ok(Self { uri, login })
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Url(..)")
    }
}

fn decode_login(written: &str) -> Result<Secret, BadUrl> {
    let colon = if written.contains(':') { "" } else { ":" };
    let login = percent_decode_str(written).decode_utf8();
    let login = login.map_err(|_| BadUrl::Malformed)?;
    Ok(Secret::new(format!("{login}{colon}")))
}

/// [`Authority`] takes any text for a port, and then has none.
fn is_host_and_port(text: &str) -> bool {
    text.parse::<Authority>().is_ok_and(|it| {
        let has_valid_port = it.port_u16().is_some_and(|port| port > 0);
        !it.host().is_empty() && (it.host() == text || has_valid_port)
    })
}
