//! `hearth run` fetching prices. When it fetches is tested in `daemon/src/gateway/prices`.

use std::fs;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use crate::{
    TOKEN,
    daemon::{logs, stop},
    eventually,
    server::{Answer, Server},
    site::Site,
};

const FETCHED: &str = "tariff: fetched the prices until";

fn site(format: &str, url: &str, more: &str) -> Site {
    let site = Site::new(&[]);
    configure(&site, format, url, more);
    site
}

fn configure(site: &Site, format: &str, url: &str, more: &str) {
    site.configure(&[]);
    let house = fs::read_to_string(site.path("hearth.toml")).unwrap();
    let tariff = format!("[tariff]\ncurrency = 'GBP'\nformat = '{format}'\nurl = '{url}'\n{more}");
    site.write("hearth.toml", &format!("timezone = 'UTC'\n{house}{tariff}"));
}

/// The prices that have reached the disk, once there are any.
fn saved_prices(site: &Site) -> Vec<f64> {
    let slots = || {
        site.path("state/state.json")
            .exists()
            .then(|| site.state()["prices"]["slots"].clone())
    };
    eventually("saved prices", || {
        slots().is_some_and(|it| it[0].is_array())
    });
    let slots: Vec<Value> = serde_json::from_value(slots().unwrap()).unwrap();
    let price = |slot: &Value| slot.get(2).unwrap_or(slot).as_f64().unwrap();
    slots.iter().map(price).collect()
}

/// A page of Octopus. Each rate is its first and last hour from `now`, and its pence.
fn page(now: Timestamp, rates: &[(i64, i64, u32)], next: Option<&str>) -> Answer {
    let at = |hours| now + SignedDuration::from_hours(hours);
    let rate = |&(from, to, pence)| json!({ "valid_from": at(from), "valid_to": at(to), "value_inc_vat": pence });
    let results: Value = rates.iter().map(rate).collect();
    Answer::Body(json!({ "next": next, "results": results }).to_string())
}

#[test]
fn pages_are_followed_until_they_reach_the_past_and_a_restart_asks_for_none() {
    let (server, now) = (Server::start(Answer::Status(404)), Timestamp::now());
    let second = server.url() + "?page=2";
    server.answer_at("/s3cret", page(now, &[(12, 30, 30)], Some(&second)));
    server.answer_at(
        "/s3cret?page=2",
        page(now, &[(-1, 12, 20), (-2, -1, 10)], Some("/s3cret?page=3")),
    );
    let site = site("octopus", &server.url(), TOKEN);
    let daemon = site.run();
    assert_eq!(saved_prices(&site), [0.2, 0.3]);
    stop(daemon, &site);

    let daemon = site.run();
    logs(&daemon, "started");
    assert!(!site.call("status --json").1.contains(r#""prices""#));
    stop(daemon, &site);
    let requests = server.requests();
    assert_eq!(
        Vec::from_iter(requests.iter().map(|it| &it.line)),
        ["GET /s3cret", "GET /s3cret?page=2"]
    );
    assert_eq!(requests[1].headers["authorization"], "Bearer tk_s3cret");
}

#[test]
fn tibber_gets_a_query_with_the_token_and_one_home_is_read() {
    let at = |minutes| Timestamp::now() + SignedDuration::from_mins(minutes);
    let home = |id, total| {
        let today = [-1, 59]
            .map(|start| json!({ "startsAt": at(start), "total": total, "currency": "GBP" }));
        json!({ "id": id, "currentSubscription": { "priceInfo": { "today": today, "tomorrow": [] } } })
    };
    let reply = json!({ "data": { "viewer": { "homes": [home("flat", 1), home("cabin", 2)] } } });
    let server = Server::start(Answer::Body(reply.to_string()));
    let site = site("tibber", &server.url(), TOKEN);
    let daemon = site.run();
    logs(&daemon, "it has several homes; put the id of one in `home`");
    configure(
        &site,
        "tibber",
        &server.url(),
        &format!("{TOKEN}\nhome = 'cabin'"),
    );
    daemon.signal("HUP");
    assert_eq!(saved_prices(&site), [2.0, 2.0]);
    stop(daemon, &site);

    let request = &server.requests()[0];
    assert_eq!(request.line, "POST /s3cret");
    assert_eq!(request.headers["authorization"], "Bearer tk_s3cret");
    let body: Value = serde_json::from_str(&request.body).unwrap();
    let query = body["query"].as_str().unwrap();
    assert!(query.contains("priceInfo(resolution: QUARTER_HOURLY)"));
    assert_eq!(query.matches('{').count(), query.matches('}').count());
}

#[test]
fn a_day_that_is_late_is_no_failure() {
    let (server, now) = (Server::start(Answer::Status(404)), Timestamp::now());
    let today = TimeZone::UTC.to_datetime(now).date();
    // Both, since the test may run at midnight.
    let days = [today, today.tomorrow().unwrap()];
    let site = site("octopus", &(server.url() + "/{date}"), "");
    let daemon = site.run();
    let line = &server.has_had(1)[0].line;
    assert!(
        days.iter().any(|day| *line == format!("GET /s3cret/{day}")),
        "{line}"
    );

    let path = |day| format!("/s3cret/{day}?again");
    days.iter()
        .for_each(|day| server.answer_at(&path(day), page(now, &[(-1, 2, 20)], None)));
    configure(&site, "octopus", &(server.url() + "/{date}?again"), "");
    daemon.signal("HUP");
    logs(&daemon, FETCHED);
    assert!(!daemon.output().contains("keeps trying"));
    stop(daemon, &site);
}

#[test]
fn a_bad_answer_is_a_problem_that_names_its_cause_and_leads_to_no_other_server() {
    let (other, now) = (Server::start(Answer::Status(200)), Timestamp::now());
    for (answer, cause, requests) in [
        (Answer::Status(200), "makes no sense: it is not JSON", 1),
        (Answer::Body("{}".into()), "it has no list `results`", 1),
        (Answer::EndlessBody, "too large", 1),
        (Answer::HangUp, "hung up", 1),
        (Answer::Status(404), "404 Not Found; check the address", 1),
        (Answer::Redirect(other.url()), "follows no redirect", 1),
        (
            page(now, &[(1, 2, 9)], Some(&other.url())),
            "on another server",
            1,
        ),
        (
            page(now, &[(1, 2, 9)], Some("/s3cret")),
            "over 20 pages",
            20,
        ),
    ] {
        let server = Server::start(answer);
        let site = site("octopus", &server.url(), TOKEN);
        let daemon = site.run();
        logs(&daemon, "problem prices");
        let status = site.call("status --json").1;
        assert!(status.contains(cause), "{status}");
        stop(daemon, &site);
        assert_eq!(server.requests().len(), requests, "{cause}");
        assert_eq!(site.state()["prices"]["slots"], json!([]), "{cause}");
    }
    assert_eq!(other.requests().len(), 0);
}

#[test]
fn a_429_is_obeyed_in_each_of_its_forms_and_after_a_restart() {
    let by_date =
        "Date: Sun, 06 Nov 1994 08:00:00 GMT\r\nRetry-After: Sun, 06 Nov 1994 13:00:00 GMT\r\n";
    for (headers, hours) in [
        ("Retry-After: 10800\r\n", 3),
        (by_date, 5),
        ("Retry-After: soon\r\n", 1),
    ] {
        let (server, began) = (Server::start(Answer::TooMany(headers)), Timestamp::now());
        let site = site("evcc", &server.url(), "");
        for words in ["429 Too Many Requests", "started"] {
            let daemon = site.run();
            logs(&daemon, words);
            site.call("status");
            stop(daemon, &site);
        }
        let retry_at: Timestamp =
            serde_json::from_value(site.state()["prices"]["retry_at"].clone()).unwrap();
        let pause = retry_at.duration_since(began) + SignedDuration::from_mins(1);
        assert_eq!((pause.as_hours(), server.requests().len()), (hours, 1));
    }
}

#[test]
fn a_slow_server_holds_up_neither_commands_nor_the_exit() {
    let server = Server::start(Answer::Silence);
    let site = site("evcc", &server.url(), TOKEN);
    let daemon = site.run();
    server.has_had(1);
    let (is_ok, output) = site.call("set hall 23");
    assert!(is_ok, "{output}");
    assert!(
        !daemon.output().contains("tariff:"),
        "the request is no longer under way"
    );
    stop(daemon, &site);
}
