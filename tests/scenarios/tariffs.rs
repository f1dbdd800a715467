//! Prices from periods and from a topic, and what they make usage cost.

use jiff::Timestamp;
use serde_json::Value;

use crate::harness::*;

const POWER: &str = "relays.heater.power = 2000";
const NOON: i64 = 1_799_668_800;

fn feed(format: &str) -> String {
    format!("tariff = {{ currency = 'EUR', format = '{format}', topic = 'prices/+' }}")
}

fn last(house: &House, topic: &str) -> Value {
    let message = house.messages(topic).pop().expect("it was published");
    assert!(message.retain, "{topic} is not retained");
    serde_json::from_str(&message.payload).expect("JSON")
}

fn price(house: &House) -> Value {
    last(house, "hearth/tariff")["price"].clone()
}

/// The minute of each change of the price.
fn changes(house: &House) -> Vec<(i64, Option<f64>)> {
    let mut changes = Vec::from_iter(house.messages("hearth/tariff").into_iter().map(|it| {
        let state: Value = serde_json::from_str(&it.payload).expect("JSON");
        (it.minute.round() as i64, state["price"].as_f64())
    }));
    changes.dedup_by_key(|(_, price)| *price);
    changes
}

fn at(minute: i64) -> String {
    Timestamp::from_second(NOON + minute * 60)
        .expect("a valid time")
        .to_string()
}

fn slots(slots: &[(i64, i64, f64)]) -> Value {
    let slot = |&(start, end, value)| json!({ "start": at(start), "end": at(end), "value": value });
    slots.iter().map(slot).collect()
}

#[test]
fn every_format_gives_the_same_prices_at_every_slot_length() {
    for length in [15, 30, 60] {
        let each = |item: &dyn Fn(i64, i64, f64) -> Value| -> Value {
            json!([item(0, length, 250.0), item(length, 2 * length, -12.5)])
        };
        let second = |minute: i64| NOON + minute * 60;
        let evcc = each(&|a, b, p| json!({ "start": at(a), "end": at(b), "value": p / 1e3 }));
        let tibber =
            each(&|a, _, p| json!({ "startsAt": at(a), "total": p / 1e3, "currency": "EUR" }));
        let home = json!({ "currentSubscription": { "priceInfo": { "today": [tibber[0]], "tomorrow": [tibber[1]] } } });
        let octopus = each(
            &|a, b, p| json!({ "value_inc_vat": p / 10.0, "valid_from": at(a), "valid_to": at(b) }),
        );
        let portal = each(
            &|a, b, p| json!({ "deliveryStart": at(a), "deliveryEnd": at(b), "entryPerArea": { "FI": p } }),
        );
        let awattar = each(
            &|a, b, p| json!({ "start_timestamp": second(a) * 1000, "end_timestamp": second(b) * 1000, "marketprice": p }),
        );
        let danish = each(
            &|a, _, p| json!({ "TimeUTC": at(a).replace('Z', ""), "PriceArea": "DK1", "DayAheadPriceDKK": 1, "DayAheadPriceEUR": p }),
        );
        for (format, payload) in [
            ("evcc", evcc.clone()),
            (
                "evcc",
                each(&|a, b, p| json!([second(a), second(b), (p / 1e3).to_string()])),
            ),
            (
                "evcc",
                json!({ "raw_today": [evcc[0]], "raw_tomorrow": [evcc[1]] }),
            ),
            (
                "nordpool",
                json!({ "SE3": each(&|a, b, p| json!({ "start": at(a), "end": at(b), "price": p })) }),
            ),
            (
                "nordpool",
                json!({ "currency": "EUR", "multiAreaEntries": portal }),
            ),
            (
                "octopus",
                json!({ "next": null, "results": [octopus[1], octopus[0]] }),
            ),
            ("awattar", json!({ "data": awattar })),
            (
                "energy-charts",
                json!({ "unix_seconds": [NOON, second(length), second(2 * length)], "price": [250, -12.5, null] }),
            ),
            (
                "elpriset",
                each(
                    &|a, b, p| json!({ "SEK_per_kWh": 9, "EUR_per_kWh": p / 1e3, "time_start": at(a), "time_end": at(b) }),
                ),
            ),
            (
                "energidataservice",
                json!({ "records": [danish[1], danish[0]] }),
            ),
            ("tibber", json!({ "data": { "viewer": { "home": home } } })),
            (
                "tibber",
                json!({ "data": { "viewer": { "homes": [{ "currentSubscription": null }, home] } } }),
            ),
        ] {
            let mut house = House::start(&[ONE_ROOM, &feed(format)]);
            house.send("prices/today", format!("\u{feff}{payload:#}\r\n"));
            house.skip_to(180);
            let expected = [(0, Some(0.25)), (length, Some(-0.0125)), (2 * length, None)];
            assert_eq!(changes(&house)[1..], expected, "{format}: {payload}");
        }
    }
}

#[test]
fn a_message_that_makes_no_sense_changes_nothing() {
    let mut house = House::start(&[ONE_ROOM, &feed("evcc")]);
    house.send("prices/a", slots(&[(0, 60, 0.2)]));
    let good = &slots(&[(0, 15, 0.9)])[0];
    let with_good = [
        json!({ "start": at(30), "end": at(15), "value": 1 }),
        json!({ "start": at(10), "end": at(20), "value": 1 }),
        json!({ "start": at(15), "end": at(30), "value": 1e9 }),
        json!({ "start": at(15), "end": at(30), "value": "NaN" }),
        json!({ "start": at(15), "end": at(30) }),
        json!({ "start": "2027-01-11T12:15:00", "end": at(30), "value": 1 }),
        json!({ "start": at(15), "end": "9999-01-01T00:00:00Z", "value": 1 }),
        json!([1e300, -1e300, 1]),
        json!([at(50_000), at(50_060), 1]),
        json!(null),
    ];
    let whole = ["0.3".into(), "{}".into(), "<html>".into(), "[".repeat(9999)];
    let too_large = json!([good]).to_string() + &" ".repeat(256 * 1024);
    let before = house.published().len();
    for payload in (with_good
        .map(|it| json!([good, it]).to_string())
        .into_iter())
    .chain(whole)
    .chain([too_large])
    {
        house.send("prices/a", &payload);
        assert_eq!(house.published().len(), before, "{payload:.200}");
    }
}

#[test]
fn a_message_of_several_areas_or_another_currency_is_not_guessed_at() {
    let area = json!([{ "start": at(0), "end": at(60), "price": 100 }]);
    let record =
        |minute, area| json!({ "TimeUTC": at(minute), "PriceArea": area, "DayAheadPriceEUR": 1 });
    for (format, payload) in [
        ("nordpool", json!({ "SE3": area, "SE4": area })),
        (
            "energidataservice",
            json!({ "records": [record(0, "DK1"), record(15, "DK2")] }),
        ),
        (
            "tibber",
            json!({ "today": [{ "startsAt": at(0), "total": 1, "currency": "NOK" }] }),
        ),
    ] {
        let mut house = House::start(&[ONE_ROOM, &feed(format)]);
        house.send("prices/a", payload);
        assert_eq!(price(&house), Value::Null, "{format}");
    }
}

#[test]
fn a_rate_of_octopus_with_no_end_holds_for_three_days() {
    let mut house = House::start(&[ONE_ROOM, &feed("octopus")]);
    let rate = |pence, method| json!({ "value_inc_vat": pence, "valid_from": "2026-04-01T00:00:00Z", "valid_to": null, "payment_method": method });
    house.send(
        "prices/a",
        json!({ "results": [rate(26, "DIRECT_DEBIT"), rate(28, "NON_DIRECT_DEBIT")] }),
    );
    let expected = json!({ "price": 0.26, "known_until": "2027-01-14T12:00:00+00:00" });
    assert_eq!(last(&house, "hearth/tariff"), expected);
}

#[test]
fn a_feeds_repeated_hour_has_two_prices() {
    let mut house = House::start_at("2026-10-25T00:00:00Z", &[ONE_ROOM, &feed("elpriset")]);
    let hour = |start, end, price| json!({ "time_start": format!("2026-10-25T{start}"), "time_end": format!("2026-10-25T{end}"), "EUR_per_kWh": price });
    house.send(
        "prices/a",
        json!([
            hour("02:00:00+02:00", "03:00:00+01:00", 1),
            hour("02:00:00+01:00", "03:00:00+01:00", 2)
        ]),
    );
    house.skip_to(200);
    assert_eq!(
        changes(&house)[1..],
        [(0, Some(1.0)), (60, Some(2.0)), (120, None)]
    );
}

#[test]
fn messages_add_up_and_outlast_a_power_cut_a_wrong_clock_and_a_new_surcharge_but_not_a_new_feed() {
    let mut house = House::start(&[ONE_ROOM, &feed("evcc")]);
    house.send("prices/today", slots(&[(0, 60, 0.1)]));
    house.send("prices/tomorrow", slots(&[(60, 120, 0.2), (180, 240, 0.3)]));
    house.step_clock(100_000);
    house.send("prices/today", slots(&[(0, 60, 0.1)]));
    assert_eq!(price(&house), Value::Null);
    house.step_clock(-100_000);
    assert_eq!(price(&house), 0.1);

    house.edit_file(&[
        ONE_ROOM,
        &feed("evcc"),
        "tariff = { surcharge = 0.2, vat = '25%' }",
    ]);
    house.power_cut(70);
    let expected = json!({ "price": 0.5, "known_until": "2027-01-11T14:00:00+00:00" });
    assert_eq!(last(&house, "hearth/tariff"), expected);
    house.edit_file(&[ONE_ROOM, &feed("evcc"), "tariff.topic = 'other'"]);
    house.power_cut(1);
    assert_eq!(price(&house), Value::Null);
}

#[test]
fn missing_prices_are_a_problem_and_the_room_is_heated_all_the_same() {
    let mut house = House::start(&[ONE_ROOM, &feed("evcc")]);
    house.feel("room", 15);
    house.until(9);
    house.no_problem("prices");
    house.until(10);
    house.problem("prices", "tariff", &["prices/+"]);
    house.send("prices/a", slots(&[(0, 60, 0.1)]));
    house.no_problem("prices");
    house.until(60);
    house.problem("prices", "tariff", &["not known"]);
    house.switched("heater", [0]);
}

#[test]
fn periods_follow_the_days_and_the_clock_through_days_of_23_and_25_hours() {
    let tariff = "timezone = 'Europe/Berlin'
        tariff.currency = 'EUR'
        tariff.periods = [{ at = '02:30', days = 'sun', price = 1 }, { at = '06:00', days = 'sun', price = 2 }]";
    for (midnight, cheap, dear) in [
        ("2027-03-27T23:00:00Z", 120, 300),
        ("2027-10-30T22:00:00Z", 150, 420),
    ] {
        let mut house = House::start_at(midnight, &[ONE_ROOM, tariff]);
        for hour in 1..=6 * 24 {
            house.skip_to(hour * 60);
            let until: Timestamp = last(&house, "hearth/tariff")["known_until"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap();
            let now: Timestamp = house.wall_clock(hour * 60).parse().unwrap();
            assert!(until.duration_since(now).as_hours() >= 47, "at {now}");
        }
        assert_eq!(
            changes(&house),
            [(0, Some(2.0)), (cheap, Some(1.0)), (dear, Some(2.0))]
        );
    }
}

#[test]
fn energy_costs_the_price_of_its_time_and_nothing_while_that_is_unknown() {
    let mut house = House::start(&[ONE_ROOM, POWER, &feed("evcc")]);
    house.send(
        "prices/a",
        slots(&[(0, 20, 0.3), (20, 50, -0.1), (80, 200, 0.6)]),
    );
    house.feel_at("room", &[(0, 15.0), (90, 22.0)]);
    house.power_cut(1);
    let expected = json!({ "hours": 1.5, "kwh": 3, "cost": 0.3 });
    assert_eq!(last(&house, "hearth/rooms/room/usage"), expected);
}

#[test]
fn fuel_has_its_own_price_even_while_the_feed_has_none() {
    let plant = "
        sensors.a = { type = 'mqtt', topic = 't/a' }
        relays.burner = { type = 'gpio', pin = 5, min_on = '0s', min_off = '0s', power = 10000 }
        plants.boiler = { heat = 'burner', fuel_price = 0.07 }
        rooms.a = { sensor = 'a', plant = 'boiler' }
        tariff.vat = '20%'";
    let mut house = House::start(&[plant, &feed("evcc")]);
    house.feel_at("a", &[(0, 15.0), (60, 25.0)]);
    assert_eq!(last(&house, "hearth/plants/boiler/usage")["cost"], 0.7);
    assert_eq!(last(&house, "hearth/rooms/a/usage")["cost"], Value::Null);
}

#[test]
fn the_price_is_published_again_after_an_outage_and_cleared_with_its_tariff() {
    let flat = "tariff = { currency = 'EUR', periods = [{ at = '00:00', price = 0.3 }] }";
    let mut house = House::start(&[ONE_ROOM, POWER, flat]);
    house.lose_broker();
    house.regain_broker();
    assert_eq!(house.messages("hearth/tariff").len(), 2);
    let entities = |house: &House| {
        [("hearth_hearth", "price"), ("hearth_hearth_room", "cost")].map(|(device, entity)| {
            last(house, &format!("homeassistant/device/{device}/config"))["components"][entity]
                .clone()
        })
    };
    assert_eq!(
        entities(&house).map(|it| it["unit_of_measurement"].clone()),
        ["EUR/kWh", "EUR"]
    );

    house.edit_file(&[ONE_ROOM, POWER]);
    house.power_cut(1);
    assert_eq!(house.payloads_since("hearth/tariff", 1), [""]);
    assert_eq!(
        entities(&house),
        [(); 2].map(|()| json!({ "platform": "sensor" }))
    );
}
