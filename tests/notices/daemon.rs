//! `hearth run`.

use std::fs;

use serde_json::{Value, json};

use crate::{
    TOKEN, eventually,
    process::Process,
    server::{Answer, Server, closed_port},
    site::Site,
};

const EVERY_SECOND: &str = "every = '1s'";

#[track_caller]
pub fn logs(daemon: &Process, words: &str) {
    eventually(words, || daemon.output().contains(words));
}

#[track_caller]
pub fn stop(mut daemon: Process, site: &Site) {
    assert!(daemon.end_with("TERM").success());
    assert!(!format!("{}{}", daemon.output(), site.state()).contains("s3cret"));
}

#[test]
fn an_owed_notice_reaches_ntfy_and_a_webhook_and_a_restart_does_not_repeat_it() {
    let [phone, hook, pulse] = [(); 3].map(|()| Server::start(Answer::Status(200)));
    let site = Site::new(&[
        ["phone", "ntfy", &phone.url(), TOKEN],
        [
            "hook",
            "webhook",
            &hook.url().replace("//", "//me:s3cret@"),
            "",
        ],
        [
            "pulse",
            "heartbeat",
            &(pulse.url() + "?a=s3cret"),
            EVERY_SECOND,
        ],
    ]);
    site.owe_a_notice();
    let mut daemon = site.run();

    let push = &phone.has_had(1)[0];
    assert_eq!(push.line, "POST /s3cret");
    assert_eq!(push.body, "Küche is 9 °C.\nSince 11 Jan 18:00.");
    assert_eq!(push.headers["title"], "=?UTF-8?B?S8O8Y2hlOiBwcm9ibGVt?=");
    assert_eq!(push.headers["priority"], "high");
    assert_eq!(push.headers["authorization"], "Bearer tk_s3cret");

    let post = &hook.has_had(1)[0];
    let problem = json!({
        "code": "cold", "subject": "rooms.hall", "since": "2027-01-11T18:00:00+00:00",
        "text": "Küche is 9 °C.", "state": "raised", "ended": null,
    });
    assert_eq!(serde_json::from_str::<Value>(&post.body).unwrap(), problem);
    assert_eq!(post.headers["content-type"], "application/json");
    assert_eq!(post.headers["authorization"], "Basic bWU6czNjcmV0");
    assert_eq!(post.headers["host"], format!("127.0.0.1:{}", hook.port));

    let told = || site.state()["notices"][0]["told"] == json!(["hook", "phone"]);
    eventually("the receipts to be saved", told);
    daemon.end_with("KILL");
    assert!(!daemon.output().contains("s3cret"));

    let daemon = site.run();
    let beats = pulse.has_had(pulse.requests().len() + 3);
    assert_eq!(beats[0].line, "GET /s3cret?a=s3cret");
    assert_eq!((phone.requests().len(), hook.requests().len()), (1, 1));
    stop(daemon, &site);
}

#[test]
fn a_silent_server_holds_up_neither_commands_nor_other_notifiers_nor_the_exit() {
    let silent = Server::start(Answer::Silence);
    let [hook, pulse] = [(); 2].map(|()| Server::start(Answer::Status(204)));
    let site = Site::new(&[
        ["a", "ntfy", &silent.url(), TOKEN],
        ["b", "webhook", &hook.url(), ""],
        ["c", "heartbeat", &pulse.url(), EVERY_SECOND],
    ]);
    site.owe_a_notice();
    let daemon = site.run();
    silent.has_had(1);
    logs(&daemon, "notify b: told that cold of rooms.hall is raised");
    pulse.has_had(2);
    let (is_ok, output) = site.call("set hall 23");
    assert!(is_ok, "{output}");
    assert!(site.call("status --json").1.contains("23"));
    assert!(
        !daemon.output().contains("notify a:"),
        "the request is no longer under way"
    );
    stop(daemon, &site);

    silent.answer(Answer::Status(200));
    let daemon = site.run();
    logs(&daemon, "notify a: told that cold of rooms.hall is raised");
    assert_eq!(hook.requests().len(), 1);
    stop(daemon, &site);
}

#[test]
fn a_refused_notice_is_sent_again_until_it_is_taken() {
    let phone = Server::start(Answer::Status(503));
    let site = Site::new(&[["phone", "ntfy", &phone.url(), TOKEN]]);
    site.owe_a_notice();
    let daemon = site.run();
    logs(
        &daemon,
        "notify phone: the server answered 503 Service Unavailable",
    );
    phone.answer(Answer::Status(200));
    logs(&daemon, "notify phone: told that cold");
    let requests = phone.has_had(2);
    assert_eq!(requests[0].body, requests[1].body);
    stop(daemon, &site);
}

#[test]
fn a_reload_mends_the_address_of_a_server_that_is_down() {
    let (_port, down) = closed_port();
    let site = Site::new(&[["hook", "webhook", &down, ""]]);
    site.owe_a_notice();
    let daemon = site.run();
    logs(
        &daemon,
        "notify hook: the server cannot be reached (connection refused)",
    );
    let hook = Server::start(Answer::Status(200));
    site.configure(&[["hook", "webhook", &hook.url(), ""]]);
    daemon.signal("HUP");
    assert!(hook.has_had(1)[0].body.contains("cold"));
    stop(daemon, &site);
}

#[test]
fn the_last_house_sends_with_its_token_when_the_files_are_broken() {
    let pulse = Server::start(Answer::Status(200));
    let keys = format!("{TOKEN}\n{EVERY_SECOND}");
    let site = Site::new(&[["pulse", "heartbeat", &pulse.url(), &keys]]);
    let daemon = site.run();
    eventually("the copy", || site.path("state/last-house.json").exists());
    stop(daemon, &site);

    fs::remove_file(site.path("token")).unwrap();
    site.write("hearth.toml", "[notify.pulse]\nurl = https://pi/s3cret");
    let daemon = site.run();
    let beats = pulse.has_had(pulse.requests().len() + 2);
    assert_eq!(
        beats.last().unwrap().headers["authorization"],
        "Bearer tk_s3cret"
    );
    assert!(site.call("status --json").1.contains("house_file"));
    stop(daemon, &site);
}
