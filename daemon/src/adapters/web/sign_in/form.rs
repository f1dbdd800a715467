//! The sign-in form. It stands at the page's own address and posts to it, so the browser keeps the
//! `#room` and a proxy's prefix with no script.

use hyper::{
    Method, Request, StatusCode,
    header::{self, HeaderValue},
};

use crate::adapters::web::{
    body,
    password::Rejection,
    reply::{self, Reply},
};

const HTML: &str = "text/html; charset=utf-8";
pub const STYLE: (&str, &[u8]) = ("text/css; charset=utf-8", include_bytes!("sign-in.css"));
pub const SCRIPT: (&str, &[u8]) = (
    "text/javascript; charset=utf-8",
    include_bytes!("sign-in.js"),
);

pub fn is_page(path: &str) -> bool {
    matches!(path, "/" | "/index.html")
}

pub fn is_submitted<B>(request: &Request<B>) -> bool {
    request.method() == Method::POST
        && is_page(request.uri().path())
        && body::has_type(request, "application/x-www-form-urlencoded")
}

pub fn password(body: &[u8]) -> String {
    let field = form_urlencoded::parse(body).find(|(name, _)| name == "password");
    field.map(|(_, value)| value.into()).unwrap_or_default()
}

pub fn page(rejection: Rejection) -> Reply {
    let problem = match rejection {
        Rejection::Missing => "",
        Rejection::Wrong => "That is not the password.",
        Rejection::TooMany => "Too many wrong passwords. Wait 5 seconds, then try again.",
    };
    let html = include_str!("form.html").replace("{problem}", problem);
    reply::whole(HTML, html)
}

pub fn redirect_to_page() -> Reply {
    let mut reply = reply::whole(HTML, "");
    *reply.status_mut() = StatusCode::SEE_OTHER;
    (reply.headers_mut()).insert(header::LOCATION, HeaderValue::from_static("./"));
    reply
}
