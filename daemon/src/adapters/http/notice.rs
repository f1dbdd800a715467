//! A notice or a heartbeat as an HTTP request.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use hearth_config::Notifier;
use hyper::{Method, Request, header::CONTENT_TYPE};
use tokio::time::timeout;

use super::{Client, failure::Failure};
use crate::gateway::{Message, Tone};

const LARGEST_REPLY: usize = 64 * 1024;
const READ_FOR: Duration = Duration::from_millis(500);

pub async fn deliver(
    client: &Client,
    notifier: &Notifier,
    message: Message,
) -> Result<(), Failure> {
    let post = |kind| (Request::builder().method(Method::POST)).header(CONTENT_TYPE, kind);
    let (head, body) = match message {
        Message::Heartbeat => (Request::builder(), String::new()),
        Message::Webhook(json) => (post("application/json"), json),
        Message::Ntfy { title, body, tone } => {
            let head = post("text/plain; charset=utf-8").header("Title", header_text(&title));
            // A header would override a `?priority=` in the address, so the default has none.
            let head = match tone {
                Tone::Urgent => (head.header("Tags", "rotating_light")).header("Priority", "high"),
                Tone::Warning => head.header("Tags", "warning"),
                Tone::AllClear => head.header("Tags", "white_check_mark"),
            };
            (head, body)
        }
    };
    let token = notifier.token.as_ref();
    let reply = client.send(&notifier.url, token, head, body.into()).await?;
    // The status is the receipt. The body is read only so that the server sees a clean close.
    let _ = timeout(READ_FOR, reply.read(LARGEST_REPLY)).await;
    Ok(())
}

/// A header is ASCII. ntfy reads anything else from an encoded word of RFC 2047.
fn header_text(text: &str) -> String {
    match text.chars().all(|c| matches!(c, ' '..='~')) && !text.contains("=?") {
        true => text.into(),
        false => format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_ascii_goes_into_a_header_as_it_is() {
        assert_eq!(header_text("Hall: problem"), "Hall: problem");
        assert_eq!(header_text("Küche"), "=?UTF-8?B?S8O8Y2hl?=");
        assert_eq!(header_text("a\r\nb"), "=?UTF-8?B?YQ0KYg==?=");
        assert_eq!(header_text("=?"), "=?UTF-8?B?PT8=?=");
    }
}
