//! `[notify.ID]`.

use std::{fs, time::Duration};

use hearth_config::{Notifier, NotifierKind};
use tempfile::TempDir;

use crate::{config, mistakes::refused, parse};

fn table(kind: &str, url: &str, more: &str) -> String {
    format!("[notify.it]\ntype = '{kind}'\nurl = '{url}'\n{more}")
}

fn notifier(kind: &str, url: &str, more: &str) -> Notifier {
    config(&table(kind, url, more)).notifiers["it"].clone()
}

/// The folder, and the key that names the file in it.
fn token_file(contents: &str) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("token");
    fs::write(&file, contents).unwrap();
    (folder, format!("token_file = '{}'", file.display()))
}

#[test]
fn a_heartbeat_goes_every_five_minutes_unless_the_file_says_otherwise() {
    for (line, seconds) in [("", 300), ("every = '90s'", 90)] {
        let every = Duration::from_secs(seconds);
        let kind = notifier("heartbeat", "https://example.org", line).kind;
        assert_eq!(kind, NotifierKind::Heartbeat { every });
    }
    let with = |kind, line| table(kind, "https://example.org/a", line);
    let place = "4: notify.it.every";
    refused(&with("heartbeat", "every = '0s'"), place, "from \"1s\"");
    refused(&with("ntfy", "every = '5m'"), place, "only a `heartbeat`");
}

#[test]
fn an_address_can_be_written_as_people_paste_it() {
    for (kind, written, requested) in [
        ("ntfy", " HTTPS://pi/home/ ", "https://pi/home"),
        ("ntfy", "http://pi/n/home/?a=b/", "http://pi/n/home?a=b/"),
        ("webhook", "http://[::1]:8123/a/", "http://[::1]:8123/a/"),
        ("webhook", "http://pi/küche#top", "http://pi/k%C3%BCche"),
        ("webhook", "http://pi/a%20b@c", "http://pi/a%20b@c"),
        ("heartbeat", "http://pi?up=&a=1", "http://pi/?up=&a=1"),
    ] {
        let url = notifier(kind, written, "").url;
        assert_eq!(url.reveal().to_string(), requested);
        assert_eq!(url.login(), None);
    }
}

#[test]
fn a_login_is_taken_out_of_the_address() {
    for (written, login) in [("me:p@ss%2Fü", "me:p@ss/ü"), ("me", "me:"), (":tk", ":tk")] {
        let url = notifier("ntfy", &format!("https://{written}@pi/home"), "").url;
        assert_eq!(url.reveal().to_string(), "https://pi/home");
        assert_eq!(url.login().unwrap().reveal(), login);
    }
}

#[test]
fn a_wrong_address_is_explained_and_never_quoted() {
    for (url, cause) in [
        ("ntfy.sh/s3cret", "start with https://"),
        ("ntfy://ntfy.sh/s3cret", "start with https://"),
        ("https://ntfy.sh/my s3cret", "space"),
        ("https://me:s3cret/x@ntfy.sh/a", "%2F"),
        ("https://ntfy.sh:99999/s3cret", "port"),
        ("https:///s3cret", "host"),
        ("https://bücher.example/s3cret", "ASCII"),
        ("https://s3cret.example/", "end in a topic"),
        ("https://ntfy.sh/s3cret.küche", "end in a topic"),
    ] {
        let text = table("ntfy", url, "");
        refused(&text, "3: notify.it.url", cause);
        assert!(!parse(&text).unwrap_err().contains("s3cret"), "{url}");
    }
    refused("notify.it.type = 'ntfy'", "1: notify.it.url", "missing");
}

#[test]
fn only_a_relative_path_to_a_missing_file_is_told_where_it_starts() {
    let folder = TempDir::new().unwrap();
    for (path, is_relative) in [(folder.path().join("token"), false), ("token".into(), true)] {
        let line = format!("token_file = '{}'", path.display());
        let error = parse(&table("ntfy", "https://pi/a", &line)).unwrap_err();
        assert!(error.contains("cannot read this file"), "{error}");
        assert_eq!(error.contains("relative"), is_relative, "{error}");
    }
}

#[test]
fn a_token_file_can_be_saved_as_people_save_it() {
    for contents in ["tk_1", "\u{feff}tk_1\r\n", " tk_1 \n\n", "Bearer tk_1\n"] {
        let (_folder, line) = token_file(contents);
        let token = notifier("ntfy", "https://pi/a", &line).token;
        assert_eq!(token.unwrap().reveal(), "tk_1");
    }
}

#[test]
fn a_wrong_token_file_is_explained_and_never_quoted() {
    let refuses = |url, line: &str, cause| {
        let text = table("ntfy", url, line);
        refused(&text, "4: notify.it.token_file", cause);
        assert!(!parse(&text).unwrap_err().contains("s3cret"), "{line}");
    };
    for contents in ["", " \n", "s3cret\nmore", "my s3cret", "s3cret’"] {
        refuses("https://pi/a", &token_file(contents).1, "just the token");
    }
    refuses("https://pi/a", "token_file = 's3cret'", "cannot read");
    refuses("https://a:b@pi/a", &token_file("s3cret").1, "keep one");
}

#[test]
fn debug_text_and_advice_show_no_secret() {
    let (_folder, line) = token_file("s3cret");
    let with_token = table("webhook", "http://s3cret.example/s3cret?s3cret", &line);
    for text in [with_token, table("ntfy", "http://a:s3cret@pi/s3cret", "")] {
        let config = config(&text);
        let advice = config.advice().concat();
        assert!(advice.contains("notifier `it`: the token or password crosses"));
        assert!(!format!("{config:?}{advice}").contains("s3cret"));
    }
    for url in ["https://pi/a", "http://localhost/a", "http://[::1]/a"] {
        let advice = config(&table("ntfy", url, &line)).advice().concat();
        assert!(!advice.contains("notifier"), "{advice}");
    }
}

#[test]
fn the_number_of_tables_is_limited() {
    let line = |n| format!("notify.n{n} = {{ type = 'webhook', url = 'http://pi' }}\n");
    let text = |count| String::from_iter((1..=count).map(line));
    assert_eq!(config(&text(16)).notifiers.len(), 16);
    refused(&text(17), "17: notify.n17", "at most 16");
}
