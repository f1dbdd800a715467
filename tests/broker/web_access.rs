//! Who may use the page, and how little a bad client can do.

use std::{fs, io::Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use tempfile::TempDir;

use crate::common::hearth;
use crate::harness::*;

const SET: &str = "POST /api/rooms/hall/set";
const HOT: &str = r#"{"target": 30}"#;
const PASSWORD: &str = "horse-staple";

fn open_hall(more: &str) -> (Daemon, Page) {
    let daemon = Daemon::start(Broker::start().port, &[HALL, PAGE, more]);
    let page = daemon.page();
    (daemon, page)
}

fn guarded_hall() -> (Daemon, Page) {
    let folder = TempDir::new().expect("a temporary folder");
    let file = folder.path().join("password");
    fs::write(&file, format!("{PASSWORD}\n")).expect("it is written");
    let file = file.display();
    open_hall(&format!(
        "web = {{ listen = '0.0.0.0:0', password_file = '{file}' }}"
    ))
}

fn login(password: &str) -> String {
    let login = BASE64_STANDARD.encode(format!("me:{password}"));
    format!("Authorization: Basic {login}")
}

fn target(page: &Page) -> serde_json::Value {
    page.get("/api/house").json()["rooms"][0]["target"].take()
}

#[test]
fn check_refuses_to_listen_on_the_network_without_a_password() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("hearth.toml");
    fs::write(&file, "web.listen = '0.0.0.0:8420'").unwrap();
    let output = hearth("check").arg("--config").arg(file).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("password_file"));
}

#[test]
fn another_website_can_neither_set_the_heating_nor_read_it() {
    let (_daemon, page) = open_hall("");
    let rebound = ["Host: evil.example", "Origin: http://evil.example"];
    for headers in [
        &rebound[..],
        &rebound[..1],
        &rebound[1..],
        &["Origin: null"],
    ] {
        assert_eq!(page.send(SET, headers, HOT).status, 403, "{headers:?}");
        assert_eq!(page.send("GET /api/house", headers, "").status, 403);
    }
    assert_eq!(
        page.send(SET, &["Content-Type: text/plain"], HOT).status,
        415
    );
    assert_eq!(target(&page), 20);
    assert_eq!(
        page.send(SET, &["Origin: http://localhost"], HOT).status,
        200
    );
}

#[test]
fn with_a_password_every_path_needs_it_and_the_owners_names_work() {
    let (_daemon, page) = guarded_hall();
    for line in ["GET /", "GET /api/events", "GET /metrics", SET] {
        let answer = page.send(line, &[], "");
        assert_eq!(answer.status, 401, "{line}");
        assert!(answer.head.contains("www-authenticate: basic"));
    }
    for (name, status) in [
        ("pi.local:8420", 200),
        ("192.168.1.20", 200),
        ("evil.example", 403),
    ] {
        let (host, origin) = (format!("Host: {name}"), format!("Origin: http://{name}"));
        let answer = page.send(SET, &[&host, &origin, &login(PASSWORD)], HOT);
        assert_eq!(answer.status, status, "{name}");
    }
}

#[test]
fn guessing_is_slowed_and_no_password_reaches_the_log() {
    let (mut daemon, page) = guarded_hall();
    let status = |password| page.send("GET /api/house", &[&login(password)], "").status;
    assert_eq!([status(PASSWORD), status("wrong-staple")], [200, 401]);
    eventually("guesses to be refused", || status("wrong-staple") == 429);
    // The command line is not locked out with them.
    assert!(daemon.command("set hall 21").status.success());

    daemon.end_with("TERM");
    let log = daemon.log();
    assert_eq!(log.matches("wrong password").count(), 1);
    assert!(!log.contains("staple") && !log.contains("Basic"));
}

#[test]
fn a_rooms_name_is_only_ever_data() {
    let (_daemon, page) = open_hall("rooms.hall.name = '<script>alert(1)</script>'");
    for path in ["/api/house", "/api/rooms/%3Cscript%3E/why"] {
        let answer = page.get(path);
        assert!(answer.head.contains("content-type: application/json"));
        assert!(answer.head.contains("x-content-type-options: nosniff"));
    }
    let index = page.get("/");
    assert!(!index.body.contains("alert(1)"));
    assert!(index.head.contains("default-src 'self'"));
    assert!(index.head.contains("frame-ancestors 'none'"));
}

#[test]
fn a_request_that_is_too_large_is_refused() {
    let (_daemon, page) = open_hall("");
    assert_eq!(
        page.send(SET, &["Content-Length: 999999999"], "").status,
        413
    );
    let chunked = page.open(&format!(
        "{SET} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\
         Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n2000\r\n{HOT:8192}\r\n0\r\n\r\n"
    ));
    assert_eq!(Answer::read(chunked).status, 413);
    let cookie = format!("Cookie: {}", "x".repeat(40_000));
    assert_eq!(page.send(SET, &[&cookie], HOT).status, 431);
    assert_eq!(target(&page), 20);
}

#[test]
fn a_request_that_never_ends_is_cut_off() {
    let (_daemon, page) = open_hall("");
    let mut half_a_head = page.open("GET / HTTP/1.1\r\nHo");
    assert_eq!(page.send(SET, &["Content-Length: 99"], "{").status, 408);
    assert!(half_a_head.read_to_end(&mut Vec::new()).is_ok());
}

#[test]
fn stalled_browsers_delay_nothing_and_make_room_for_new_ones() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL, PAGE]);
    let page = daemon.page();
    let mut oldest = page.events();
    assert!(oldest.next().is_some());
    let _stalled: Vec<_> = (0..60).map(|_| page.events()).collect();

    home.publish("t/hall", "25");
    home.hears("r/hall", "OFF");
    assert_eq!(page.send(SET, &[], HOT).status, 200);
    home.hears("r/hall", "ON");
    assert!(oldest.nth(20).is_none(), "connections are not bounded");
}
