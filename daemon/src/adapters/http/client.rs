//! An HTTP client that is bounded in time and size.
//!
//! It follows no redirect and uses no proxy, so it reaches only what the house file names, and a
//! token goes nowhere else.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use hearth_config::{Secret, Url};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{
    Request, Response, StatusCode,
    body::Incoming,
    header::{AUTHORIZATION, DATE, HeaderName, HeaderValue, RETRY_AFTER, USER_AGENT},
    http::request::Builder,
};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::{
    client::legacy::{self, ResponseFuture, connect::Connect},
    rt::TokioExecutor,
};
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use rustls::{ClientConfig, RootCertStore};
use tokio::{
    sync::OnceCell,
    task,
    time::{Instant, timeout_at},
};

use super::failure::Failure;

/// For all of one request, from the name lookup to the reply's last byte.
const TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_HEAD: usize = 64 * 1024;
pub(super) const AGENT: &str = concat!("hearth/", env!("CARGO_PKG_VERSION"));

/// Clones share the system's certificates, which are read at the first `https` request.
#[derive(Clone, Default)]
pub struct Client {
    tls: Arc<OnceCell<ClientConfig>>,
}

/// A reply whose body is yet to be read.
pub struct Reply {
    response: Response<Incoming>,
    deadline: Instant,
}

impl Client {
    /// As [`exchange`](Self::exchange), but any status other than success is a failure.
    pub async fn send(
        &self,
        url: &Url,
        token: Option<&Secret>,
        head: Builder,
        body: Bytes,
    ) -> Result<Reply, Failure> {
        let reply = self.exchange(url, token, head, body).await?;
        match reply.status().is_success() {
            true => Ok(reply),
            false => Err(reply.failure()),
        }
    }

    /// `head` has the method and any headers. Names are looked up on the runtime's blocking pool.
    pub async fn exchange(
        &self,
        url: &Url,
        token: Option<&Secret>,
        head: Builder,
        body: Bytes,
    ) -> Result<Reply, Failure> {
        let mut head = head.uri(url.reveal());
        if let Some(headers) = head.headers_mut() {
            (headers.entry(USER_AGENT)).or_insert(HeaderValue::from_static(AGENT));
        }
        if let Some(value) = authorization(url, token)? {
            head = head.header(AUTHORIZATION, value);
        }
        let request = head.body(Full::new(body)).map_err(|_| Failure::Request)?;
        let deadline = Instant::now() + TIMEOUT;
        let response = timeout_at(deadline, async {
            let response = match url.is_https() {
                true => {
                    let tls = self.tls.get_or_try_init(tls_config).await?.clone();
                    let connector = HttpsConnectorBuilder::new().with_tls_config(tls);
                    start(connector.https_only().enable_http1().build(), request)
                }
                false => start(legacy::connect::HttpConnector::new(), request),
            };
            response.await.map_err(|error| Failure::of(&error))
        });
        let response = response.await.map_err(|_| Failure::Timeout)??;
        Ok(Reply { response, deadline })
    }
}

impl Reply {
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub fn header(&self, name: HeaderName) -> Option<&str> {
        Some(self.response.headers().get(name)?.to_str().ok()?.trim())
    }

    /// The time until the date in a header, by the server's own clock if the reply has that.
    pub fn time_until(&self, name: HeaderName) -> Option<Duration> {
        let date = |name| {
            DateTimeParser::new()
                .parse_timestamp(self.header(name)?)
                .ok()
        };
        let now = date(DATE).unwrap_or_else(Timestamp::now);
        date(name)?.duration_since(now).try_into().ok()
    }

    /// The status as a failure. `Retry-After` is seconds, or a date.
    pub fn failure(&self) -> Failure {
        let seconds = self.header(RETRY_AFTER).and_then(|it| it.parse().ok());
        let pause = seconds.map(Duration::from_secs);
        Failure::Status(
            self.status(),
            pause.or_else(|| self.time_until(RETRY_AFTER)),
        )
    }

    pub async fn read(self, most_bytes: usize) -> Result<Bytes, Failure> {
        let body = Limited::new(self.response.into_body(), most_bytes).collect();
        match timeout_at(self.deadline, body).await {
            Ok(Ok(body)) => Ok(body.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Failure::TooLarge),
            Ok(Err(_)) => Err(Failure::BadReply),
            Err(_) => Err(Failure::Timeout),
        }
    }
}

/// Requests are minutes apart, so no connection is kept.
fn start(
    connector: impl Connect + Clone + Send + Sync + 'static,
    request: Request<Full<Bytes>>,
) -> ResponseFuture {
    legacy::Client::builder(TokioExecutor::new())
        .pool_max_idle_per_host(0)
        .http1_max_buf_size(LARGEST_HEAD)
        .http1_title_case_headers(true)
        .build(connector)
        .request(request)
}

fn authorization(url: &Url, token: Option<&Secret>) -> Result<Option<HeaderValue>, Failure> {
    let text = match (token, url.login()) {
        (Some(token), _) => format!("Bearer {}", token.reveal()),
        (None, Some(login)) => format!("Basic {}", BASE64_STANDARD.encode(login.reveal())),
        (None, None) => return Ok(None),
    };
    let mut value = HeaderValue::try_from(text).map_err(|_| Failure::Request)?;
    value.set_sensitive(true);
    Ok(Some(value))
}

async fn tls_config() -> Result<ClientConfig, Failure> {
    let found = task::spawn_blocking(|| rustls_native_certs::load_native_certs().certs).await;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.unwrap_or_default());
    if roots.is_empty() {
        return Err(Failure::NoRoots);
    }
    #[expect(
        deprecated,
        reason = "ring has no post-quantum ciphers, but builds for every Pi"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|_| Failure::Tls)?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}
