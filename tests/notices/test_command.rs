//! `hearth notify test`, which also shows how each failure of a request is worded.

use crate::{
    TOKEN,
    server::{Answer, Server, closed_port},
    site::Site,
};

#[track_caller]
fn fails(site: &Site, line: &str, words: &str) {
    let (is_ok, output) = site.call(line);
    assert!(!is_ok && output.contains(words), "{output}");
}

#[test]
fn it_sends_to_each_notifier_but_to_a_heartbeat_only_by_name() {
    let [phone, hook, pulse] = [(); 3].map(|()| Server::start(Answer::Status(200)));
    let heartbeat = ["pulse", "heartbeat", &pulse.url(), ""];
    let site = Site::new(&[
        ["phone", "ntfy", &phone.url(), TOKEN],
        ["hook", "webhook", &hook.url(), ""],
        heartbeat,
    ]);
    assert_eq!(
        site.call("notify test"),
        (true, "phone: sent\nhook: sent\n".into())
    );
    assert_eq!(phone.requests()[0].headers["title"], "Hearth: test");
    assert!(hook.requests()[0].body.contains(r#""state":"test""#));
    assert!(!hook.requests()[0].headers.contains_key("authorization"));
    assert!(pulse.requests().is_empty());

    assert_eq!(
        site.call("notify test pulse"),
        (true, "pulse: sent\n".into())
    );
    assert_eq!(
        [&phone, &hook, &pulse].map(|it| it.requests().len()),
        [1; 3]
    );

    fails(
        &site,
        "notify test fone",
        "no [notify.fone]; choose from phone, hook, pulse",
    );
    site.configure(&[heartbeat]);
    fails(&site, "notify test", "only when it is named");
    site.configure(&[]);
    fails(&site, "notify test", "has no [notify.ID] table");
}

#[test]
fn each_failure_has_its_cause_and_stops_no_other_notifier() {
    let elsewhere = Server::start(Answer::Status(200));
    let (_port, down) = closed_port();
    let url = |answer| Server::start(answer).url();
    let cases = [
        (
            "down",
            down,
            "not sent: the server cannot be reached (connection refused)",
        ),
        (
            "barred",
            url(Answer::Status(401)),
            "not sent: the server answered 401 Unauthorized; check the token",
        ),
        (
            "busy",
            url(Answer::Status(429)),
            "not sent: the server answered 429 Too Many Requests",
        ),
        (
            "moved",
            url(Answer::Redirect(elsewhere.url())),
            "not sent: the server answered 307 Temporary Redirect; Hearth follows no",
        ),
        (
            "silent",
            url(Answer::Silence),
            "not sent: the server did not answer in time",
        ),
        ("rude", url(Answer::HangUp), "not sent: the server hung up"),
        (
            "head",
            url(Answer::EndlessHead),
            "not sent: the server hung up, or did not answer in HTTP",
        ),
        ("body", url(Answer::EndlessBody), "sent"),
    ];
    let site = Site::new(
        &cases
            .each_ref()
            .map(|(id, url, _)| [*id, "webhook", url, TOKEN]),
    );
    let (is_ok, output) = site.call("notify test");
    assert!(!is_ok);
    for (id, _, words) in cases {
        assert!(output.contains(&format!("{id}: {words}")), "{id}: {output}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn https_needs_a_certificate_that_the_system_trusts_for_that_host() {
    let (right, right_root) = Server::start_tls("127.0.0.1");
    let (wrong, wrong_root) = Server::start_tls("s3cret.example");
    let plain = Server::start(Answer::Status(200));
    let url = |server: &Server| server.url().replace("http:", "https:");
    let site = Site::new(&[
        ["right", "ntfy", &url(&right), TOKEN],
        ["wrong", "ntfy", &url(&wrong), TOKEN],
        ["plain", "ntfy", &url(&plain), TOKEN],
    ]);
    fails(
        &site,
        "notify test right",
        "install the package ca-certificates",
    );
    site.write("roots.pem", &wrong_root);
    fails(&site, "notify test right", "certificate is not trusted");
    fails(
        &site,
        "notify test wrong",
        "certificate is for another name",
    );
    fails(&site, "notify test plain", "may offer only http://");
    assert!(
        [&right, &wrong, &plain]
            .iter()
            .all(|it| it.requests().is_empty())
    );

    site.write("roots.pem", &right_root);
    assert!(site.call("notify test right").0);
    assert_eq!(
        right.requests()[0].headers["authorization"],
        "Bearer tk_s3cret"
    );
}

#[test]
fn check_replay_and_simulate_send_nothing() {
    let server = Server::start(Answer::Status(200));
    let site = Site::new(&[
        ["phone", "ntfy", &server.url(), TOKEN],
        ["pulse", "heartbeat", &server.url(), "every = '1s'"],
    ]);
    site.owe_a_notice();
    let owed = site.state()["notices"][0]["text"].clone();
    site.write("input", "{\"t\": 0}\n{\"t\": 7200}\n");
    for line in ["check", "replay --state state", "simulate --days 1"] {
        let (is_ok, output) = site.call(line);
        assert!(is_ok, "{output}");
    }
    assert!(server.requests().is_empty());
    assert_eq!(site.state()["notices"][0]["text"], owed);
}
