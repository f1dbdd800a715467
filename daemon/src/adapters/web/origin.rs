//! Keeping other websites out.
//!
//! A site can make a visitor's browser call Hearth, and then `Origin` names that site. Or it can
//! point its own name at Hearth's address (DNS rebinding), and then `Host` does.

use std::net::IpAddr;

use hyper::{Request, StatusCode, header, http::uri::Authority};

use super::reply::HttpError;

/// Nobody on the internet can register a name under these.
const HOME_DOMAINS: [&str; 7] = [
    "local",
    "lan",
    "home",
    "home.arpa",
    "internal",
    "localdomain",
    "fritz.box",
];

pub fn check<B>(
    request: &Request<B>,
    hosts: &[String],
    has_password: bool,
) -> Result<(), HttpError> {
    let text = |name: &str| {
        let value = request.headers().get(name)?;
        Some(value.to_str().unwrap_or_default().to_ascii_lowercase())
    };
    let refuse = |cause| Err(HttpError::new(StatusCode::FORBIDDEN, cause));
    let is_listed = |name: &str| hosts.iter().any(|host| host == name);
    let is_ours = |name: &str| {
        let name = name.trim_end_matches('.');
        is_loopback(name) || is_listed(name) || (has_password && is_at_home(name))
    };

    let host = text(header::HOST.as_str()).unwrap_or_default();
    let authority = host.parse::<Authority>().ok();
    if host.contains('@') || !authority.is_some_and(|it| is_ours(it.host())) {
        return refuse(
            "Hearth does not answer to this name; if it is yours, add it to `hosts` in [web]",
        );
    }
    let is_this_page = |origin: String| {
        let site = (origin.strip_prefix("http://")).or(origin.strip_prefix("https://"));
        // A proxy may have put its own `Host` in place of the browser's.
        site.is_some_and(|site| site == host || is_listed(site))
    };
    // Images and scripts come with no `Origin`. A link to the page may be followed from anywhere.
    let is_embedded = text("sec-fetch-site").is_some_and(|it| it != "same-origin" && it != "none")
        && text("sec-fetch-mode").is_none_or(|mode| mode != "navigate");
    if is_embedded || !text(header::ORIGIN.as_str()).is_none_or(is_this_page) {
        return refuse("Hearth takes no requests from other websites");
    }
    Ok(())
}

fn address(name: &str) -> Option<IpAddr> {
    name.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(name: &str) -> bool {
    name == "localhost"
        || is_under(name, "localhost")
        || address(name).is_some_and(|address| address.to_canonical().is_loopback())
}

fn is_at_home(name: &str) -> bool {
    address(name).is_some()
        || !name.contains('.')
        || HOME_DOMAINS.iter().any(|domain| is_under(name, domain))
}

fn is_under(name: &str, domain: &str) -> bool {
    (name.strip_suffix(domain)).is_some_and(|rest| rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(headers: &[(&str, &str)], has_password: bool) -> bool {
        let request = (headers.iter()).fold(Request::get("/"), |it, (k, v)| it.header(*k, *v));
        let hosts = ["heat.example.org".into()];
        check(&request.body(()).unwrap(), &hosts, has_password).is_ok()
    }

    #[test]
    fn names_at_home_need_a_password_and_names_on_the_internet_need_listing() {
        for (host, without_password, with_password) in [
            ("127.0.0.1:8420", true, true),
            ("LocalHost:9000", true, true),
            ("[::1]:8420", true, true),
            ("heat.example.org", true, true),
            ("pi.local:8420", false, true),
            ("pi.local.:8420", false, true),
            ("raspberrypi", false, true),
            ("192.168.1.20:8420", false, true),
            ("[fd00::2]:8420", false, true),
            ("evil.example:8420", false, false),
            ("127.0.0.1.evil.example", false, false),
            ("localhost.evil.example", false, false),
            ("pi.local.evil.example", false, false),
            ("evil.notlocal", false, false),
            ("evil.example@localhost", false, false),
            ("", false, false),
        ] {
            let admitted = [false, true].map(|password| admits(&[("host", host)], password));
            assert_eq!(admitted, [without_password, with_password], "{host}");
        }
        assert!(!admits(&[], true));
    }

    #[test]
    fn only_the_page_itself_is_a_good_origin() {
        for (origin, good) in [
            ("http://localhost:8420", true),
            ("https://heat.example.org", true),
            ("http://localhost:3000", false),
            ("http://localhost:8420.evil.example", false),
            ("https://heat.example.org:8443", false),
            ("null", false),
            ("", false),
        ] {
            let headers = [("host", "localhost:8420"), ("origin", origin)];
            assert_eq!(admits(&headers, true), good, "{origin}");
        }
    }

    #[test]
    fn another_site_may_link_to_the_page_but_not_embed_its_answers() {
        let (host, site) = (("host", "localhost"), ("sec-fetch-site", "cross-site"));
        assert!(admits(&[host, site, ("sec-fetch-mode", "navigate")], false));
        assert!(!admits(&[host, site, ("sec-fetch-mode", "no-cors")], false));
    }
}
