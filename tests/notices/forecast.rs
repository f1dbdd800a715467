//! `hearth run` fetching a forecast. When it fetches is tested in `daemon/src/gateway/forecast`.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    daemon::{logs, stop},
    eventually,
    server::{Answer, Server},
    site::Site,
};

const MODIFIED: &str = "Sun, 06 Nov 1994 07:40:00 GMT";

fn site(url: &str) -> Site {
    let site = Site::new(&[]);
    let house = fs::read_to_string(site.path("hearth.toml")).unwrap();
    let table =
        format!("[forecast]\nformat = 'met-norway'\nurl = '{url}'\ncontact = 'me@example.org'");
    site.write("hearth.toml", &(house + &table));
    site
}

fn packed(head: &str, text: &str) -> Answer {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    let head = format!("{head}\r\nContent-Encoding: gzip");
    Answer::Raw(head, encoder.finish().unwrap())
}

fn hours_until(site: &Site, key: &str) -> i64 {
    let at: Timestamp = serde_json::from_value(site.state()["forecast"][key].clone()).unwrap();
    (at.duration_since(Timestamp::now()) + SignedDuration::from_mins(10)).as_hours()
}

#[test]
fn a_fetch_keeps_to_the_terms_and_the_forecast_outlasts_a_restart() {
    let step = |hours| {
        let time = Timestamp::now() + SignedDuration::from_hours(hours);
        json!({ "time": time, "data": { "instant": { "details": { "air_temperature": -3 } } } })
    };
    let reply = json!({ "properties": { "timeseries": [step(-1), step(4)] } });
    let head = format!(
        "203 Old\r\nDate: Sun, 06 Nov 1994 08:00:00 GMT\r\n\
         Expires: Sun, 06 Nov 1994 11:00:00 GMT\r\nLast-Modified: {MODIFIED}"
    );
    let server = Server::start(Answer::Redirect("/s3cret/new".into()));
    server.answer_at("/s3cret/new", packed(&head, &reply.to_string()));
    let site = site(&server.url());
    assert!(site.call("check").1.contains("the server in `url`"));
    for words in ["status 203", "started"] {
        let daemon = site.run();
        logs(&daemon, words);
        let status = site.call("status").1;
        assert!(
            status.contains("-3 °C outdoors by the forecast"),
            "{status}"
        );
        assert!(status.contains("from MET Norway"), "{status}");
        stop(daemon, &site);
    }
    assert_eq!(
        (server.requests().len(), hours_until(&site, "expires_at")),
        (2, 3)
    );

    let mut state = site.state();
    state["forecast"]["expires_at"].take();
    state["forecast"]["next_at"].take();
    site.write("state/state.json", &state.to_string());
    let head =
        "304 Same\r\nDate: Sun, 06 Nov 1994 08:00:00 GMT\r\nExpires: Sun, 06 Nov 1994 10:00:00 GMT";
    server.answer(Answer::Raw(head.into(), Vec::new()));
    let daemon = site.run();
    eventually("a saved answer", || {
        site.state()["forecast"]["expires_at"].is_string()
    });
    stop(daemon, &site);
    assert_eq!(hours_until(&site, "expires_at"), 2);
    assert_eq!(
        site.state()["forecast"]["known"],
        state["forecast"]["known"]
    );
    assert_eq!(site.state()["forecast"]["outage"], Value::Null);
    let headers = &server.requests()[2].headers;
    let agent = format!("hearth/{} (me@example.org)", env!("CARGO_PKG_VERSION"));
    assert_eq!(headers["user-agent"], agent);
    assert_eq!(headers["if-modified-since"], MODIFIED);
}

#[test]
fn a_bad_answer_is_logged_with_its_cause_and_leads_to_no_other_server() {
    let other = Server::start(Answer::Status(200));
    for (answer, cause, key, hours) in [
        (
            Answer::Status(403),
            "403 Forbidden; check `contact`",
            "next_at",
            6,
        ),
        (
            Answer::TooMany("Retry-After: 7200\r\n"),
            "429",
            "retry_at",
            2,
        ),
        (
            Answer::Redirect(other.url()),
            "redirects to another server",
            "next_at",
            0,
        ),
        (
            packed("200 OK", &" ".repeat(300_000)),
            "too large",
            "next_at",
            0,
        ),
    ] {
        let server = Server::start(answer);
        let site = site(&server.url());
        let daemon = site.run();
        logs(&daemon, "Hearth keeps trying");
        assert!(daemon.output().contains(cause), "{cause}");
        stop(daemon, &site);
        assert_eq!(
            (server.requests().len(), hours_until(&site, key)),
            (1, hours)
        );
    }
    assert_eq!(other.requests().len(), 0);
}
