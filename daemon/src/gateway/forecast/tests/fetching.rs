//! When a forecast is fetched, on virtual time.

use bdi::Time;

use super::*;
use crate::gateway::{
    Action, Event, FetchFailure, FetchedForecast, ForecastRequest, Gateway, Question, Restored,
    SavedState, read_bulletin,
};

const PLAIN: &str = "format = 'met-norway', url = 'https://pi/s3cret'";

/// `None` is a server that has not answered yet.
type Reply = Option<FetchedForecast>;
type Server = fn(&ForecastRequest) -> Reply;

fn good(request: &ForecastRequest) -> Reply {
    let text = met((0..120).map(|hour| (hour, 4.0, 0.0))).to_string();
    Some(FetchedForecast {
        bulletin: Ok(read_bulletin(&request.forecast, &text, request.now).ok()),
        last_modified: Some("yesterday".into()),
        ..down(request)?
    })
}

fn down(_: &ForecastRequest) -> Reply {
    Some(FetchFailure::junk("it is down".into()).into())
}

fn fresh_for_3_hours(request: &ForecastRequest) -> Reply {
    Some(FetchedForecast {
        fresh_for: Some(Duration::from_hours(3)),
        ..good(request)?
    })
}

struct Rig {
    gateway: Gateway,
    booted: u64,
    now: Time,
    disk: Option<Vec<u8>>,
    is_disk_full: bool,
    saves: usize,
    /// The minute of each.
    fetches: Vec<u64>,
}

impl Rig {
    fn start(keys: &str) -> Self {
        let mut gateway = Gateway::start(config(keys), Restored::Fresh, wall(0));
        gateway.enable_fetching();
        Self {
            gateway,
            booted: 0,
            now: Time::ZERO,
            disk: None,
            is_disk_full: false,
            saves: 0,
            fetches: Vec::new(),
        }
    }

    fn crash(&mut self, clock: Timestamp) {
        let saved = self.disk.as_ref().map(|it| SavedState::decode(it).unwrap());
        let restored = saved.map_or(Restored::Fresh, Restored::State);
        self.gateway = Gateway::start(self.gateway.config().clone(), restored, clock);
        self.gateway.enable_fetching();
        (self.booted, self.now) = (self.minute(), Time::ZERO);
    }

    fn minute(&self) -> u64 {
        self.booted + self.now.since_start().as_secs() / 60
    }

    /// Wakes only at the gateway's deadlines.
    fn until(&mut self, end: u64, server: impl Fn(&ForecastRequest) -> Reply) {
        let end = Time::from_start(Duration::from_mins(end - self.booted));
        for _ in 0..10_000 {
            self.gateway.advance(self.now);
            self.save();
            if let Some(request) = self.gateway.take_forecast_request() {
                self.fetches.push(self.minute());
                if let Some(fetched) = server(&request) {
                    self.gateway.note_fetched_forecast(self.now, fetched);
                    self.save();
                }
            }
            if self.now == end {
                return;
            }
            self.now = self
                .gateway
                .deadline()
                .map_or(end, |at| at.clamp(self.now, end));
        }
        panic!("the gateway never sleeps");
    }

    fn save(&mut self) {
        while let Some(action) = self.gateway.poll() {
            if let Action::Save { revision, state } = action {
                let ok = !self.is_disk_full;
                self.disk = ok.then(|| state.encode()).or(self.disk.take());
                self.saves += 1;
                self.gateway.handle(self.now, Event::Saved { revision, ok });
            }
        }
    }

    fn house(&mut self) -> Value {
        serde_json::from_str(&self.gateway.answer(self.now, &Question::House).unwrap()).unwrap()
    }

    fn problem(&mut self) -> Option<String> {
        let problems = self.house()["problems"].take();
        let found = (problems.as_array()?.iter()).find(|it| it["code"] == "forecast");
        found.map(|it| it["text"].to_string())
    }
}

#[test]
fn it_is_fetched_hourly_off_the_hour_and_only_if_modified() {
    let mut rig = Rig::start(PLAIN);
    rig.crash(wall(0) + Duration::from_micros(420));
    rig.until(0, good);
    rig.until(3 * HOUR, |request| {
        assert_eq!(request.modified_since.as_deref(), Some("yesterday"));
        Some(FetchedForecast {
            bulletin: Ok(None),
            ..down(request)?
        })
    });
    assert_eq!(rig.fetches, [0, 67, 134]);
    assert!(rig.saves <= 5, "{}", rig.saves);
    let house = rig.house();
    assert_eq!(house["outdoors"], 4);
    assert_eq!(house["outdoors_source"], "forecast");
}

#[test]
fn a_restart_loop_asks_no_more_often_than_a_steady_run() {
    let too_many = |_: &ForecastRequest| {
        let failure = FetchFailure {
            retry_after: Some(Duration::from_hours(2)),
            ..FetchFailure::junk(String::new())
        };
        Some(failure.into())
    };
    let refused = |request: &ForecastRequest| {
        Some(FetchedForecast {
            is_refused: true,
            ..down(request)?
        })
    };
    let cases: [(Server, u64, &[u64]); 6] = [
        (good, 130, &[0, 60, 120]),
        (fresh_for_3_hours, 200, &[0, 180]),
        (too_many, 130, &[0, 120]),
        (refused, 370, &[0, 360]),
        (down, 130, &[0, 1, 3, 7, 15, 31, 63, 123]),
        (|_| None, 70, &[0, 30, 60]),
    ];
    for (server, minutes, expected) in cases {
        let mut rig = Rig::start(PLAIN);
        for minute in 0..minutes {
            rig.until(minute, server);
            rig.crash(wall(minute));
        }
        assert_eq!(rig.fetches, expected);
    }
}

#[test]
fn a_run_that_cannot_tell_when_the_last_one_asked_waits_an_hour() {
    let mut rig = Rig::start(PLAIN);
    rig.is_disk_full = true;
    rig.until(70, good);
    assert_eq!(rig.fetches, [60]);

    let mut rig = Rig::start(PLAIN);
    rig.until(5, good);
    rig.crash(wall(5) - Duration::from_hours(1000));
    rig.until(65, down);
    assert_eq!(rig.fetches, [0, 65]);
    assert_eq!(rig.house()["outdoors"], Value::Null);
    rig.gateway.handle(rig.now, Event::Clock(wall(65)));
    assert_eq!(rig.house()["outdoors"], 4);
}

#[test]
fn reloads_keep_to_the_pause_and_edits_to_a_limit() {
    let mut rig = Rig::start(PLAIN);
    for minute in 0..9 {
        rig.until(minute, fresh_for_3_hours);
        let without = Config::parse("", "hearth.toml".as_ref()).unwrap();
        rig.gateway.reload(rig.now, without);
        assert_eq!(rig.house()["outdoors"], Value::Null);
        let keys = format!("{PLAIN}, contact = 'me{minute}@example.org'");
        rig.gateway.reload(rig.now, config(&keys));
    }
    assert_eq!(rig.fetches, [0]);

    let mut rig = Rig::start(PLAIN);
    for minute in 0..25 {
        let keys = format!("{PLAIN}, latitude = {minute}, longitude = 0");
        rig.gateway.reload(rig.now, config(&keys));
        rig.until(minute + 1, good);
    }
    assert_eq!(rig.fetches, [0, 1, 2, 3, 4, 10, 20]);
}

#[test]
fn a_long_outage_is_a_problem_through_a_restart_and_the_forecast_then_goes_stale() {
    let mut rig = Rig::start(PLAIN);
    rig.until(0, good);
    rig.until(7 * HOUR - 1, down);
    assert_eq!(rig.problem(), None);
    rig.until(7 * HOUR, down);
    rig.crash(wall(7 * HOUR));
    assert!(
        rig.problem()
            .unwrap()
            .contains("it is down. Heating goes on with the last one")
    );
    rig.until(36 * HOUR - 1, down);
    assert_eq!(rig.house()["outdoors"], 4);
    rig.until(36 * HOUR, down);
    assert_eq!(rig.house()["outdoors"], Value::Null);
    assert!(
        rig.problem()
            .unwrap()
            .contains("There is no weather forecast")
    );
    rig.until(37 * HOUR, |request| {
        assert_eq!(request.modified_since, None);
        good(request)
    });
    assert_eq!(rig.problem(), None);
}

#[test]
fn a_flood_of_messages_is_saved_seldom() {
    let mut rig = Rig::start("format = 'met-norway', topic = 'w'");
    for minute in 0..4 * HOUR {
        let reply = met([0, 6].map(|hour| (hour, minute as f64 / 10.0, 0.0)));
        let message = Event::Message {
            topic: "w".into(),
            payload: reply.to_string().into(),
            retained: false,
        };
        rig.until(minute, down);
        rig.gateway.handle(rig.now, message);
    }
    assert_eq!((rig.saves, rig.fetches.len()), (4, 0));
}
