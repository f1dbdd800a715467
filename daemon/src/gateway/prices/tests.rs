//! When prices are fetched, on virtual time, and how they are merged.

use hearth_config::Config;
use jiff::{SignedDuration, tz::TimeZone};
use proptest::prelude::*;

use jiff::Timestamp;

use super::*;
use crate::gateway::{Action, Event, FetchFailure, Question, Restored, SavedState};

const HOUR: u64 = 60;
const DAY: u64 = 24 * HOUR;
const PLAIN: &str = "format = 'evcc', url = 'https://pi/s3cret'";
const DATED: &str = "format = 'elpriset', url = 'https://pi/{year}/{month}-{day}.json'";

/// Minute 0 is midnight in Berlin, on 11 January.
fn wall(minute: u64) -> Timestamp {
    "2027-01-10T23:00Z".parse::<Timestamp>().unwrap() + Duration::from_mins(minute)
}

fn config(zone: &str, keys: &str) -> Config {
    let text = format!("tariff = {{ currency = 'EUR', {keys} }}");
    let mut config = Config::parse(&text, "hearth.toml".as_ref()).unwrap();
    config.timezone = TimeZone::posix(zone).unwrap();
    config
}

fn days(days: impl IntoIterator<Item = u64>) -> FetchedPrices {
    let slot = |day| PriceSlot::new(wall(day * DAY), wall(day * DAY + DAY), 0.2);
    FetchedPrices {
        pages: vec![days.into_iter().map(slot).collect()],
        failure: None,
    }
}

/// Today, and tomorrow from that minute of the day.
fn published_at(minute: u64) -> impl Fn(u64, &PriceRequest) -> FetchedPrices {
    move |now, _| days(now / DAY..=(now + DAY - minute) / DAY)
}

/// Each day that an address names, from 13:00 on the day before.
fn by_date(now: u64, request: &PriceRequest) -> FetchedPrices {
    let is_named = |day: &u64| {
        let path = format!("/2027/01-{}.json", 11 + day);
        request.urls.iter().any(|it| it.reveal().path() == path)
    };
    days((0..=(now + 11 * HOUR) / DAY).filter(is_named))
}

fn failure(retry_after: Option<Duration>) -> FetchedPrices {
    FetchedPrices {
        pages: Vec::new(),
        failure: Some(FetchFailure {
            cause: "the server is down".into(),
            is_junk: false,
            retry_after,
        }),
    }
}

struct Rig {
    gateway: Gateway,
    booted: u64,
    now: Time,
    disk: Vec<u8>,
    saves: usize,
}

impl Rig {
    fn start(config: Config, minute: u64) -> Self {
        Self::boot(config, Restored::Fresh, minute)
    }

    fn boot(config: Config, restored: Restored, minute: u64) -> Self {
        let mut gateway = Gateway::start(config, restored, wall(minute));
        gateway.enable_fetching();
        Self {
            gateway,
            booted: minute,
            now: Time::ZERO,
            disk: Vec::new(),
            saves: 0,
        }
    }

    fn restart_at(&self, minute: u64) -> Self {
        let saved = Restored::State(SavedState::decode(&self.disk).unwrap());
        Self::boot(self.gateway.config().clone(), saved, minute)
    }

    /// Wakes only at the gateway's deadlines, and returns the minutes at which it fetched.
    fn until(
        &mut self,
        end: u64,
        server: impl Fn(u64, &PriceRequest) -> FetchedPrices,
    ) -> Vec<u64> {
        let end = Time::from_start(Duration::from_mins(end - self.booted));
        let mut fetches = Vec::new();
        for _ in 0..10_000 {
            self.gateway.advance(self.now);
            if let Some(request) = self.gateway.take_price_request() {
                let minute = self.booted + self.now.since_start().as_secs() / 60;
                fetches.push(minute);
                (self.gateway).note_fetched_prices(self.now, server(minute, &request));
            }
            while let Some(action) = self.gateway.poll() {
                if let Action::Save { state, .. } = action {
                    (self.disk, self.saves) = (state.encode(), self.saves + 1);
                }
            }
            if self.now == end {
                return fetches;
            }
            self.now = self.gateway.deadline().unwrap_or(end).clamp(self.now, end);
        }
        panic!("the deadline does not move on");
    }

    fn house(&mut self) -> String {
        self.gateway.answer(self.now, &Question::House).unwrap()
    }
}

#[test]
fn a_punctual_service_is_asked_once_a_day_and_not_at_a_restart() {
    let (mut rig, server) = (
        Rig::start(config("CET-1", PLAIN), 8 * HOUR),
        published_at(13 * HOUR),
    );
    let fetches = rig.until(2 * DAY, &server);
    assert_eq!(fetches, [8 * HOUR, 13 * HOUR, DAY + 13 * HOUR]);
    assert!(!String::from_utf8_lossy(&rig.disk).contains("s3cret"));
    let fetches = rig.restart_at(2 * DAY + 5).until(3 * DAY, &server);
    assert_eq!(fetches, [2 * DAY + 13 * HOUR]);
}

#[test]
fn late_prices_are_asked_for_less_and_less_often() {
    let mut rig = Rig::start(config("CET-1", PLAIN), 0);
    let fetches = rig.until(DAY, published_at(15 * HOUR));
    assert_eq!(fetches, [0, 780, 795, 825, 885, 945]);
}

#[test]
fn octopus_is_not_asked_before_the_afternoon() {
    let keys = "format = 'octopus', url = 'https://pi/rates'";
    let fetches = Rig::start(config("GMT0", keys), 0).until(DAY, published_at(17 * HOUR));
    assert_eq!(fetches, [0, 17 * HOUR]);
}

#[test]
fn an_address_with_a_date_is_asked_for_the_missing_day_whatever_the_houses_zone() {
    for zone in ["CET-1", "UTC0", "EET-2"] {
        let mut rig = Rig::start(config(zone, DATED), 14 * HOUR);
        let fetches = rig.until(2 * DAY, by_date);
        assert_eq!(fetches, [14 * HOUR, 14 * HOUR, DAY + 13 * HOUR], "{zone}");
    }
}

#[test]
fn failures_back_off_to_an_hour_and_are_a_problem_until_prices_come() {
    let mut rig = Rig::start(config("CET-1", PLAIN), 0);
    let fetches = rig.until(200, |_, _| failure(None));
    assert_eq!(fetches, [0, 1, 3, 7, 15, 31, 63, 123, 183]);
    assert!(
        rig.house()
            .contains("The last fetch failed: the server is down.")
    );
    assert_eq!(rig.until(12 * HOUR, published_at(13 * HOUR)), [243]);
    rig.until(23 * HOUR, |_, _| failure(None));
    assert!(
        !rig.house().contains(r#""code":"prices""#),
        "today is known"
    );
}

#[test]
fn retry_after_holds_for_up_to_a_day_through_a_reload_and_a_restart() {
    for (asked, minutes) in [(Duration::from_hours(3), 180), (Duration::MAX, DAY)] {
        let mut rig = Rig::start(config("CET-1", PLAIN), 0);
        assert_eq!(rig.until(10, |_, _| failure(Some(asked))), [0]);
        (rig.gateway).reload(rig.now, config("CET-1", &format!("{PLAIN}, surcharge = 1")));
        assert_eq!(rig.until(20, |_, _| days([])), [0; 0]);
        assert_eq!(
            rig.restart_at(30).until(minutes, |_, _| days([])),
            [minutes]
        );
    }
}

#[test]
fn one_fetch_is_under_way_at_a_time_and_the_answer_of_a_former_address_is_dropped() {
    let gateway = &mut Rig::start(config("CET-1", PLAIN), 0).gateway;
    assert!(gateway.take_price_request().is_some());
    let later = Time::from_start(Duration::from_hours(2));
    gateway.advance(later);
    assert!(gateway.take_price_request().is_none());
    gateway.reload(later, config("CET-1", DATED));
    gateway.note_fetched_prices(later, days([0]));
    assert_eq!(gateway.prices.price(), None);
    assert!(gateway.take_price_request().is_some());
}

#[test]
fn a_flood_of_messages_spares_the_disk_and_its_junk_is_counted() {
    let mut rig = Rig::start(config("CET-1", "format = 'evcc', topic = 'p'"), 0);
    for minute in 1..=60 {
        let slot = format!(r#"[["{}", "{}", {minute}]]"#, wall(0), wall(DAY));
        for payload in [slot.as_str(), "junk", ""] {
            let message = Event::Message {
                topic: "p".into(),
                payload: payload.into(),
                retained: false,
            };
            rig.gateway.handle(rig.now, message);
        }
        rig.until(minute, |_, _| panic!("a topic is not fetched"));
    }
    rig.until(80, |_, _| days([]));
    assert!(rig.saves <= 12, "{}", rig.saves);
    assert_eq!(rig.restart_at(90).gateway.prices.price(), Some(60.0));
    let metrics = rig.gateway.answer(rig.now, &Question::Metrics).unwrap();
    assert!(metrics.contains("dropped_total{kind=\"tariff\",device=\"tariff\"} 60\n"));
    assert!(metrics.contains("hearth_price_per_kwh{currency=\"EUR\"} 60\n"));
}

#[test]
fn the_nearest_slots_are_kept() {
    let slot = |n: u64| PriceSlot::new(wall(n * 15), wall(n * 15 + 15), 0.1);
    let mut table = PriceTable::default();
    table.add(&Vec::from_iter((0..2000).map(slot)), wall(150));
    assert_eq!(table.slots(), Vec::from_iter((10..778).map(slot)));
}

#[test]
fn even_slots_are_saved_as_bare_prices_and_go_with_a_damaged_start() {
    let read = |text| serde_json::from_str::<PriceTable>(text).unwrap();
    let table = read("[[0,900,0.1],[900,1800,0.2],[1800,2700,3],[3600,4500,0.4]]");
    let saved = serde_json::to_string(&table).unwrap();
    assert_eq!(saved, "[[0,900,0.1],0.2,3.0,[3600,4500,0.4]]");
    assert_eq!(read("[[0,900,0.1],0.2,3,[3600,4500,0.4]]"), table);
    assert_eq!(read("[9,[0,900,0.1],[5,0,0.2],0.3]"), read("[[0,900,0.1]]"));
}

proptest! {
    #[test]
    fn each_minute_has_the_price_of_the_last_message_that_covered_it(
        messages in prop::collection::vec(prop::collection::vec((0..20_u64, 1..40_u64), 0..5), 1..6),
    ) {
        let (mut table, mut minutes, mut price) = (PriceTable::default(), [None; 300], 0.0);
        for message in messages {
            let (mut slots, mut end) = (Vec::new(), 0);
            for (gap, length) in message {
                (end, price) = (end + gap + length, price + 1.0);
                slots.push(PriceSlot::new(wall(end - length), wall(end), price));
                minutes[(end - length) as usize..end as usize].fill(Some(price));
            }
            table.add(&slots, wall(0));
        }
        prop_assert!(table.slots().windows(2).all(|it| it[0].end <= it[1].start));
        let saved = serde_json::to_string(&table).unwrap();
        prop_assert_eq!(&serde_json::from_str::<PriceTable>(&saved).unwrap(), &table);
        for (minute, price) in (0..).zip(minutes) {
            let at = wall(0) + SignedDuration::from_mins(minute);
            prop_assert_eq!(table.at(at).map(|it| it.price), price);
        }
    }
}
