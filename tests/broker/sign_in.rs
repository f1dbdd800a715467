//! The sign-in form and its cookie, with the headers that a browser sends over plain HTTP.

use std::fs;
use std::io::{BufRead, BufReader, Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use tempfile::TempDir;

use crate::harness::*;

const PASSWORD: &str = "hörse & staple+1";
const RIGHT: &str = "username=Hearth&password=h%C3%B6rse+%26+staple%2B1";
const WRONG: &str = "password=wrong-staple";
const FORM: &str = "Content-Type: application/x-www-form-urlencoded";
const BROWSER: [&str; 2] = [
    "User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Safari/604.1",
    "Accept-Language: en-GB",
];

struct Guarded {
    daemon: Daemon,
    page: Page,
    web: String,
    folder: TempDir,
}

impl Guarded {
    fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let file = folder.path().join("password");
        fs::write(&file, PASSWORD).expect("it is written");
        let web = format!("web = {{ listen = '127.0.0.1:0', password_file = {file:?} }}");
        let daemon = Daemon::start(Broker::start().port, &[HALL, &web]);
        let page = daemon.page();
        Self {
            daemon,
            page,
            web,
            folder,
        }
    }

    fn set_password(&self, password: &str) {
        fs::write(self.folder.path().join("password"), password).expect("it is written");
    }

    fn restart(&mut self) {
        self.daemon.end_with("KILL");
        self.daemon.restart();
        self.page = self.daemon.page();
    }

    /// For a change to `[web]`, after which the page takes a new port.
    fn reload(&mut self, more: &str) {
        let before = self.daemon.log().len();
        self.daemon.reload(&[HALL, &self.web, more]);
        self.page = Page::named_in(|| self.daemon.log().split_off(before));
    }

    fn browse(&self, line: &str, headers: &[&str], body: &str) -> Answer {
        self.page.send(line, &[&BROWSER, headers].concat(), body)
    }

    /// The `Set-Cookie` value in its own letter case, which [`Answer`] does not keep.
    fn set_cookie(&self, origin: &str) -> String {
        let mut stream = self.page.open(&format!(
            "POST / HTTP/1.0\r\nHost: localhost\r\nOrigin: {origin}\r\n{FORM}\r\n\
             Content-Length: {}\r\n\r\n{RIGHT}",
            RIGHT.len()
        ));
        let mut text = String::new();
        stream.read_to_string(&mut text).expect("an answer");
        assert!(text.contains(" 303 ") && text.contains("location: ./\r\n"));
        let line = text.lines().find_map(|it| it.strip_prefix("set-cookie: "));
        line.expect("a cookie").into()
    }

    /// Gives the header that the browser sends from then on.
    fn sign_in(&self) -> String {
        let line = self.set_cookie("http://localhost");
        format!("Cookie: {}", line.split(';').next().expect("a value"))
    }

    fn admits(&self, cookie: &str) -> bool {
        let answer = self.browse("GET /api/session", &[cookie], "");
        answer.status == 200 && answer.json() == json!({ "signed_in": true })
    }
}

fn basic(password: &str) -> String {
    let login = BASE64_STANDARD.encode(format!("me:{password}"));
    format!("Authorization: Basic {login}")
}

fn name_of(cookie: &str) -> &str {
    cookie.split('=').next().expect("a name")
}

#[test]
fn a_browser_gets_the_form_and_is_never_challenged() {
    let hearth = Guarded::start();
    let form = hearth.browse("GET /", &[], "");
    assert!(form.body.contains(r#"autocomplete="current-password""#));
    assert!(form.head.contains("default-src 'self'"));
    let stale = basic("old");
    for (line, headers) in [
        ("GET /", &[][..]),
        ("GET /", &[&*stale]),
        ("GET /main.js", &[]),
        ("GET /favicon.ico", &[]),
        ("GET /api/events", &[]),
        ("GET /api/session", &[]),
        ("POST /api/set", &[&*stale]),
    ] {
        let answer = hearth.browse(line, headers, "");
        assert_eq!(answer.status, 401, "{line}");
        assert!(!answer.head.contains("www-authenticate"), "{line}");
    }
}

#[test]
fn scripts_that_look_a_little_like_browsers_are_still_challenged() {
    let hearth = Guarded::start();
    for headers in [
        ["User-Agent: curl/8.14.1", "Accept: text/event-stream"],
        ["User-Agent: Java/17", "Accept: text/html, image/gif"],
        ["User-Agent: node", "Accept-Language: *"],
        ["User-Agent: Mozilla/5.0 PowerShell/7.4", "Accept: */*"],
    ] {
        let answer = hearth.page.send("GET /", &headers, "");
        assert_eq!(answer.status, 401);
        assert!(answer.head.contains("www-authenticate: basic"));
        assert_eq!(answer.json()["error"], "this needs the password");
    }
    let session = hearth.browse("GET /api/session", &[&basic(PASSWORD)], "");
    assert_eq!(session.json(), json!({ "signed_in": false }));
    assert!(!session.head.contains("set-cookie"));
}

#[test]
fn only_the_forms_own_files_need_no_password() {
    let hearth = Guarded::start();
    for path in ["/theme.css", "/sign-in.css", "/icon.svg"] {
        assert_eq!(hearth.page.get(path).status, 200, "{path}");
        assert_eq!(hearth.page.post(path, "{}").status, 401, "{path}");
    }
    for path in ["/house.css", "/icon/../api/house", "/api/house?icon.svg"] {
        assert_eq!(hearth.page.get(path).status, 401, "{path}");
    }
}

#[test]
fn the_cookie_opens_the_page_the_api_and_the_events_and_each_visit_renews_it() {
    let hearth = Guarded::start();
    let line = hearth.set_cookie("http://localhost");
    assert!(line.ends_with("; Max-Age=34560000; Path=/; HttpOnly; SameSite=Lax"));

    let cookie = hearth.sign_in();
    let among_others = cookie.replace("Cookie: ", "Cookie: a=é; hearth-other=1; ");
    let page = hearth.browse("GET /", &[&among_others], "");
    assert_eq!(page.status, 200);
    assert_eq!(page.head.matches("max-age=34560000").count(), 1);
    let set = hearth.browse("POST /api/rooms/hall/set", &[&cookie], r#"{"target": 23}"#);
    assert_eq!(set.json()["target"], 23);
    let request = format!("GET /api/events HTTP/1.0\r\nHost: localhost\r\n{cookie}\r\n\r\n");
    let mut lines = BufReader::new(hearth.page.open(&request)).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("data: ")));

    let token = cookie.split_once('=').unwrap().1;
    let stored = fs::read_to_string(hearth.daemon.folder().join("state/sessions.json")).unwrap();
    for text in [stored, hearth.daemon.log()] {
        assert!(!text.contains(token) && !text.contains("staple"));
    }
}

#[test]
fn a_session_outlasts_restarts_and_reloads_and_ends_for_good_with_the_password() {
    let mut hearth = Guarded::start();
    let cookie = hearth.sign_in();
    hearth.restart();
    assert!(hearth.admits(&cookie));
    hearth.reload("web.hosts = ['heat.example.org']");
    assert!(hearth.admits(&cookie));

    for password in ["another", PASSWORD] {
        hearth.set_password(password);
        hearth.reload("");
        assert!(!hearth.admits(&cookie));
    }
    let next = hearth.sign_in();
    assert_eq!(
        name_of(&next),
        name_of(&cookie),
        "it replaces the stale one"
    );
    hearth.set_password("changed while stopped");
    hearth.restart();
    assert!(!hearth.admits(&next));
}

#[test]
fn signing_out_ends_that_session_alone() {
    let mut hearth = Guarded::start();
    let (phone, tablet) = (hearth.sign_in(), hearth.sign_in());
    let sign_out = |line, headers: &[&str]| hearth.browse(line, headers, "{}");
    assert_eq!(sign_out("GET /api/sign-out", &[&phone]).status, 405);
    assert_eq!(sign_out("POST /api/sign-out", &[&phone, FORM]).status, 415);
    assert!(hearth.admits(&phone));
    let answer = sign_out("POST /api/sign-out", &[&phone]);
    assert_eq!(answer.json(), json!({ "signed_in": false }));
    assert!(answer.head.contains("=; max-age=0"));
    assert!(!hearth.admits(&phone));
    hearth.restart();
    assert!(!hearth.admits(&phone) && hearth.admits(&tablet));
}

#[test]
fn the_form_and_basic_share_one_limit_which_cookies_neither_spend_nor_wait_for() {
    let hearth = Guarded::start();
    let cookie = hearth.sign_in();
    let stale = format!("{cookie}x");
    for _ in 0..20 {
        assert_eq!(hearth.browse("GET /api/house", &[&stale], "").status, 401);
    }
    let wrong = hearth.browse("POST /", &[FORM, &stale], WRONG);
    assert_eq!(wrong.status, 401);
    assert!(wrong.body.contains("not the password") && !wrong.head.contains("set-cookie"));

    eventually("the form's guesses to hold up Basic", || {
        let form = hearth.browse("POST /", &[FORM], WRONG);
        form.status == 429
            && form.body.contains("Too many")
            && hearth.page.send("GET /", &[&basic(PASSWORD)], "").status == 429
    });
    assert!(hearth.admits(&cookie));
    assert!(!hearth.daemon.log().contains("staple"));
}

#[test]
fn another_website_can_neither_sign_in_nor_use_the_cookie() {
    let hearth = Guarded::start();
    let cookie = hearth.sign_in();
    for foreign in ["Origin: http://localhost:3000", "Host: evil.example"] {
        assert_eq!(hearth.browse("POST /", &[FORM, foreign], RIGHT).status, 403);
        for line in ["POST /api/set", "POST /api/sign-out", "GET /theme.css"] {
            assert_eq!(hearth.browse(line, &[&cookie, foreign], "{}").status, 403);
        }
    }
}

#[test]
fn two_hearths_on_one_host_have_their_own_cookies_and_tls_gets_a_secure_one() {
    let (one, other) = (Guarded::start(), Guarded::start());
    let (first, second) = (one.sign_in(), other.sign_in());
    assert_ne!(name_of(&first), name_of(&second));
    assert!(!other.admits(&first));
    let both = second.replace("Cookie:", &format!("{first};"));
    assert!(one.admits(&both) && other.admits(&both));

    let secure = one.set_cookie("https://localhost");
    assert!(secure.starts_with("__Secure-") && secure.ends_with("; Secure"));
    assert!(one.admits(&format!("Cookie: {secure}")));
}

#[test]
fn signing_in_works_when_sessions_can_be_neither_read_nor_saved() {
    let mut hearth = Guarded::start();
    hearth.daemon.recorded("r/hall");
    fs::create_dir(hearth.daemon.folder().join("state/sessions.json")).unwrap();
    hearth.restart();
    assert!(hearth.admits(&hearth.sign_in()));
    hearth.daemon.logs("cannot save who is signed in");
}

#[test]
fn with_no_password_nobody_is_signed_in() {
    let daemon = Daemon::start(Broker::start().port, &[HALL, PAGE]);
    let page = daemon.page();
    for answer in [page.get("/api/session"), page.post("/api/sign-out", "{}")] {
        assert_eq!(answer.json(), json!({ "signed_in": false }));
    }
}
