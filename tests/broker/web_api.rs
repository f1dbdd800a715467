//! The page's files and its API, on a running daemon.

use std::{fs, net::TcpListener, path::Path};

use jiff::Timestamp;

use crate::harness::*;

#[test]
fn a_command_from_the_page_reaches_the_relay_mqtt_and_the_event_stream() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL, PAGE]);
    let page = daemon.page();
    let mut events = page.events();
    assert_eq!(events.next().unwrap()["rooms"][0]["target"], 20);

    let answer = page.post("/api/rooms/hall/set", r#"{"target": 15}"#);
    assert_eq!((answer.status, &answer.json()["target"]), (200, &json!(15)));
    home.hears("r/hall", "OFF");
    home.sees("hall", json!({ "target": 15 }));
    assert!(events.take(20).any(|it| it["rooms"][0]["target"] == 15));
}

#[test]
fn each_path_answers_or_says_why_not() {
    let daemon = Daemon::start(Broker::start().port, &[HALL, PAGE]);
    let page = daemon.page();
    for (line, body, status, words) in [
        ("GET /", "", 200, "<html"),
        ("GET /api/house", "", 200, r#""demo":null"#),
        ("GET /api/rooms/hall/why", "", 200, "desires"),
        ("GET /api/rooms/hall/schedule", "", 200, "steps"),
        ("GET /api/rooms/hall/history?span=week", "", 200, "heating"),
        ("GET /metrics", "", 200, "hearth_"),
        ("POST /api/set", r#"{"mode": "off"}"#, 200, "refused"),
        ("GET /api/rooms/hall/history?span=year", "", 400, "`week`"),
        ("GET /api/rooms/attic/why", "", 404, "attic"),
        ("GET /../hearth.toml", "", 404, "nothing at this path"),
        ("GET /api/set", "", 405, "POST"),
        ("POST /api/house", "{}", 405, "GET"),
        ("POST /api/demo", "{}", 404, "nothing at this path"),
        (
            "POST /api/rooms/attic/set",
            r#"{"target": 20}"#,
            404,
            "attic",
        ),
        ("POST /api/rooms/hall/set", r#"{"target": 99}"#, 400, "99"),
        ("POST /api/rooms/hall/set", "{", 400, "not JSON"),
    ] {
        let answer = page.send(line, &[], body);
        assert_eq!(answer.status, status, "{line}: {}", answer.body);
        assert!(answer.body.contains(words), "{line}: {}", answer.body);
    }
}

#[test]
fn every_file_that_the_page_imports_is_served() {
    let daemon = Daemon::start(Broker::start().port, &[PAGE]);
    let page = daemon.page();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/adapters/web/page");
    let mut wanted = vec!["index.html".to_owned()];
    let mut served = Vec::new();
    while let Some(name) = wanted.pop() {
        let source = fs::read_to_string(folder.join(&name)).unwrap();
        assert_eq!(page.get(&format!("/{name}")).body, source, "{name}");
        served.push(name);
        let code = source.lines().filter(|line| !line.contains("@import {"));
        let quoted = code.flat_map(|line| line.split('"').skip(1).step_by(2));
        let names = quoted.map(|it| it.trim_start_matches(['.', '/']).to_owned());
        let names = names.filter(|it| !it.ends_with(".png"));
        wanted.extend(names.filter(|it| folder.join(it).is_file() && !served.contains(it)));
    }
    assert!(served.iter().any(|name| name.ends_with(".js")));
}

#[test]
fn a_busy_port_is_logged_and_tried_again_while_the_heating_runs() {
    let squatter = TcpListener::bind("127.0.0.1:0").unwrap();
    let listen = format!("web.listen = '{}'", squatter.local_addr().unwrap());
    let broker = Broker::start();
    let (_home, daemon) = heating_hall(broker.port, &[HALL, &listen]);
    daemon.logs("cannot serve the web page");
    drop(squatter);
    assert_eq!(daemon.page().get("/api/house").status, 200);
    assert_eq!(daemon.log().matches("cannot serve").count(), 1);
}

#[test]
fn a_reload_moves_the_page_and_closes_its_old_connections() {
    let daemon = Daemon::start(Broker::start().port, &[HALL, PAGE]);
    let mut events = daemon.page().events();
    assert!(events.next().is_some());

    let moved = Page { port: free_port() };
    daemon.reload(&[HALL, &format!("web.listen = {}", moved.port)]);
    daemon.logs(&format!("http://127.0.0.1:{}/", moved.port));
    assert!(events.nth(20).is_none());
    assert_eq!(moved.get("/api/house").status, 200);

    daemon.reload(&[HALL]);
    eventually("the page to be off", || !moved.is_up());
}

fn start_demo() -> (Process, Page) {
    let demo = Process::demo("1000");
    let page = Page::named_in(|| demo.output());
    (demo, page)
}

#[test]
fn the_demo_names_its_page_first_and_obeys_its_controls() {
    let (demo, page) = start_demo();
    assert!(demo.output().starts_with("Open http://127.0.0.1:"));
    let change = r#"{"weather": -5, "room": "living", "window": true, "plugged": false}"#;
    assert_eq!(page.post("/api/demo", change).status, 200);
    eventually("the daemon to feel it", || {
        let house = page.get("/api/house").json();
        let living = &house["rooms"][0];
        house["outdoors"] == -5 && living["window_open"] == true && living["temperature"].is_null()
    });

    for bad in [
        r#"{"weather": 9, "speed": 0}"#,
        r#"{"weather": 9, "window": true}"#,
        r#"{"weather": 9, "room": "attic"}"#,
    ] {
        assert_eq!(page.post("/api/demo", bad).status, 400, "{bad}");
    }
    let state = &page.get("/api/house").json()["demo"];
    assert_eq!(state["weather"], -5.0);
    assert_eq!(state["rooms"]["living"]["plugged"], false);
}

#[test]
fn the_demos_time_slows_down_from_where_it_is() {
    let (_demo, page) = start_demo();
    let house = || page.get("/api/house").json();
    let time = || {
        house()["time"]
            .as_str()
            .unwrap()
            .parse::<Timestamp>()
            .unwrap()
    };
    let start = time();
    eventually("an hour to pass", || {
        time().duration_since(start).as_hours() >= 1
    });
    let before = time();
    assert_eq!(page.post("/api/demo", r#"{"speed": 1}"#).json()["speed"], 1);
    let slowed = time();
    assert!(slowed >= before);
    eventually("the clock to tick", || time() > slowed);
    assert!(time().duration_since(slowed).as_secs() < 100);
    assert_eq!(house()["rooms"][0]["alarms"], json!([]));
}
