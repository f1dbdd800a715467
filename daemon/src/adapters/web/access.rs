//! Who may ask, and who may command.

use std::{net::IpAddr, rc::Rc};

use hearth_config::Web;
use hyper::{Request, StatusCode, body::Incoming};
use tokio::sync::watch;

use super::{
    origin,
    reply::{HttpError, Reply},
    routes::Site,
    sign_in::{self, Sessions, SignIn},
};

/// The rules of one `[web]` table. A connection keeps the rules that it was accepted under.
pub struct AccessRules {
    hosts: Vec<String>,
    sign_in: Option<SignIn>,
}

impl AccessRules {
    pub fn new(web: &Web, sessions: &Rc<Sessions>) -> Self {
        Self {
            hosts: web.hosts.clone(),
            sign_in: (web.password.as_ref()).map(|it| SignIn::new(it, sessions.clone())),
        }
    }
}

/// The other end of a connection.
pub enum Caller {
    Network(IpAddr, Rc<AccessRules>),
    /// Root, or the daemon's own user, on the local socket.
    Owner,
    /// Any other user of this machine, on the local socket.
    User(watch::Receiver<Web>),
}

impl Caller {
    pub async fn serve(
        &self,
        site: Rc<Site>,
        request: Request<Incoming>,
    ) -> Result<Reply, HttpError> {
        self.admit(&request)?;
        if let Self::Network(address, access) = self
            && let Some(sign_in) = &access.sign_in
        {
            return sign_in.serve(*address, site, request).await;
        }
        sign_in::serve_open(site, request).await
    }

    /// Every check but the password's.
    fn admit<B>(&self, request: &Request<B>) -> Result<(), HttpError> {
        match self {
            Self::Network(_, access) => {
                origin::check(request, &access.hosts, access.sign_in.is_some())
            }
            Self::Owner => Ok(()),
            Self::User(settings) => {
                let web = settings.borrow();
                let could_use_the_page = web.listen.is_some() && web.password.is_none();
                if request.method().is_safe() || could_use_the_page {
                    return Ok(());
                }
                Err(HttpError::new(
                    StatusCode::FORBIDDEN,
                    "while the page has a password or is off, only root and the daemon's user \
                     may set the heating from here; try again with sudo",
                ))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use hearth_config::Secret;

    use super::*;

    #[test]
    fn another_user_may_always_look_but_commands_only_where_the_page_would_let_them() {
        let password = Some(Secret::new("staple".into()));
        for (listen, password, may_command) in [
            (Some(Web::USUAL_ADDRESS), None, true),
            (Some(Web::USUAL_ADDRESS), password, false),
            (None, None, false),
        ] {
            let hosts = Vec::new();
            let user = Caller::User(
                watch::channel(Web {
                    listen,
                    password,
                    hosts,
                })
                .1,
            );
            let post = Request::post("/api/set").body(()).unwrap();
            assert!(user.admit(&Request::new(())).is_ok());
            assert_eq!(user.admit(&post).is_ok(), may_command);
            assert!(Caller::Owner.admit(&post).is_ok());
        }
    }
}
