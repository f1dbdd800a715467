//! What a password asks of a request: a session's cookie, or Basic authentication.
//!
//! A script with neither is challenged for Basic. A browser gets a form, which starts a session.

mod browser;
mod cookie;
mod form;
mod sessions;

use std::{net::IpAddr, rc::Rc, time::Instant};

use hearth_config::Secret;
use hyper::{HeaderMap, Request, StatusCode, body::Incoming, header};
use serde_json::json;

use self::cookie::Cookie;
pub use self::sessions::Sessions;
use super::{
    assets, body,
    password::{Password, Rejection},
    reply::{self, HttpError, Reply, wrong_method},
    routes::Site,
};

pub struct SignIn {
    secret: Secret,
    password: Password,
    sessions: Rc<Sessions>,
}

impl SignIn {
    /// Ends the sessions of any other password.
    pub fn new(secret: &Secret, sessions: Rc<Sessions>) -> Self {
        sessions.follow(secret);
        Self {
            secret: secret.clone(),
            password: Password::new(secret),
            sessions,
        }
    }

    pub async fn serve(
        &self,
        from: IpAddr,
        site: Rc<Site>,
        request: Request<Incoming>,
    ) -> Result<Reply, HttpError> {
        let (path, is_safe) = (request.uri().path(), request.method().is_safe());
        if is_safe && let Some(file) = public_file(path) {
            return Ok(file);
        }
        if form::is_submitted(&request) {
            return self.submit(from, request).await;
        }
        let wants_page = is_safe && form::is_page(path);
        // A stale cookie is no guess, as a token is too long to guess, so it is not counted.
        let cookies = Cookie::all_in(request.headers());
        let cookies = Vec::from_iter(cookies.filter(|it| self.sessions.has(it.token())));
        if cookies.is_empty()
            && let Err(rejection) = self.password.check(request.headers(), from, Instant::now())
        {
            return reject(rejection, request.headers(), wants_page);
        }
        let mut reply = serve_admitted(Some((&self.sessions, &cookies)), site, request).await?;
        if wants_page {
            // Browsers cap a cookie's life, so each visit starts it again.
            cookies.iter().for_each(|it| it.set(&mut reply));
        }
        Ok(reply)
    }

    async fn submit(&self, from: IpAddr, request: Request<Incoming>) -> Result<Reply, HttpError> {
        let (head, body) = request.into_parts();
        let guess = form::password(&body::read(body::LARGEST, body).await?);
        let outcome = match guess.is_empty() {
            true => Err(Rejection::Missing),
            false => self.password.judge(guess.as_bytes(), from, Instant::now()),
        };
        if let Err(rejection) = outcome {
            return reject(rejection, &head.headers, true);
        }
        let session = self.sessions.start(&self.secret).await.map_err(|_| {
            let cause = "the system gave no random numbers for a session";
            HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
        })?;
        let mut reply = form::redirect_to_page();
        Cookie::new(&session, &head.headers).set(&mut reply);
        Ok(reply)
    }
}

/// Serves a request that needs no password.
pub async fn serve_open(site: Rc<Site>, request: Request<Incoming>) -> Result<Reply, HttpError> {
    serve_admitted(None, site, request).await
}

/// Answers the session's own paths, and leaves the others to `site`. The cookies are valid ones.
async fn serve_admitted(
    session: Option<(&Rc<Sessions>, &[Cookie])>,
    site: Rc<Site>,
    request: Request<Incoming>,
) -> Result<Reply, HttpError> {
    let answer = |signed_in: bool| reply::json(json!({ "signed_in": signed_in }).to_string());
    let cookies = session.map_or(&[][..], |(_, cookies)| cookies);
    match request.uri().path() {
        "/api/session" if request.method().is_safe() => Ok(answer(!cookies.is_empty())),
        "/api/session" => Err(wrong_method("GET")),
        "/api/sign-out" => {
            body::posted(request).await?;
            let mut reply = answer(false);
            if let Some((sessions, _)) = session {
                for cookie in cookies {
                    sessions.end(cookie.token()).await;
                    cookie.clear(&mut reply);
                }
            }
            Ok(reply)
        }
        _ => site.serve(request).await,
    }
}

/// What the form needs, and what a phone fetches with no cookie for its home screen.
fn public_file(path: &str) -> Option<Reply> {
    let name = path.strip_prefix('/')?;
    let (content_type, bytes) = match name {
        "sign-in.css" => form::STYLE,
        "sign-in.js" => form::SCRIPT,
        "theme.css" | "manifest.webmanifest" => assets::find(name)?,
        _ if name.starts_with("icon") => assets::find(name)?,
        _ => return None,
    };
    Some(reply::whole(content_type, bytes))
}

/// A browser is never challenged for Basic, which would make it open a dialog of its own.
fn reject(rejection: Rejection, headers: &HeaderMap, wants_page: bool) -> Result<Reply, HttpError> {
    let error = HttpError::from(rejection);
    match (browser::sent(headers), wants_page, rejection) {
        (true, true, _) => Ok(error.with_body(form::page(rejection))),
        (true, false, Rejection::Missing) => Err(HttpError::new(
            StatusCode::UNAUTHORIZED,
            "this needs the password; sign in on Hearth's page",
        )),
        (true, false, _) | (false, _, Rejection::TooMany) => Err(error),
        (false, _, _) => {
            let scheme = r#"Basic realm="Hearth", charset="UTF-8""#;
            Err(error.with(header::WWW_AUTHENTICATE, scheme))
        }
    }
}
