//! `[tariff]` and `fuel_price`.

use hearth_config::Url;

use crate::{config, mistakes::refused, rig};

#[test]
fn each_mistake_names_its_line_and_key() {
    let table = |keys: &str| format!("[tariff]\ncurrency = 'eur'\n{}", keys.replace("; ", "\n"));
    for (keys, place, words) in [
        ("", "1: tariff.periods", "there are no prices"),
        ("topic = 'p'", "1: tariff.format", "missing"),
        (
            "topic = 'p'; format = 'octopuss'",
            "4: tariff.format",
            "`octopus`",
        ),
        (
            "topic = 'p'; url = 'https://pi'",
            "4: tariff.url",
            "`topic` is set too",
        ),
        (
            "topic = 'hearth/tariff'; format = 'evcc'",
            "3: tariff.topic",
            "Hearth publishes",
        ),
        (
            "topic = 'p'; format = 'evcc'; vat = 25",
            "5: tariff.vat",
            "100%",
        ),
        (
            "topic = 'p'; format = 'evcc'; home = 'a'",
            "5: tariff.home",
            "`tibber`",
        ),
        (
            "topic = 'p'; format = 'evcc'; token_file = 'a'",
            "5: tariff.token_file",
            "a `url`",
        ),
        (
            "url = 'https://pi'; format = 'tibber'",
            "1: tariff.token_file",
            "access token",
        ),
        (
            "url = 'https://pi/{yyyy}'; format = 'evcc'",
            "3: tariff.url",
            "{year}",
        ),
        ("periods = []", "3: tariff.periods", "empty"),
        (
            "periods = [{ at = '1:00', price = '9p' }]",
            "3: tariff.periods.price",
            "0.25",
        ),
        (
            "periods = [{ at = '1:00', price = 1 }, { at = '1am', price = 2 }]",
            "3: tariff.periods.at",
            "already",
        ),
    ] {
        refused(&table(keys), place, words);
    }
    let topic = table("topic = 'p'; format = 'evcc'");
    refused(
        &topic.replace("eur", "€"),
        "2: tariff.currency",
        "three letters",
    );
    refused(&format!("mqtt = false\n{topic}"), "1: mqtt", "tariff.topic");
}

#[test]
fn a_relays_fuel_price_goes_before_its_plants() {
    let plant = "plants.p = { heat = ['a', { relay = 'b', after = '1h' }], fuel_price = 0.07 }";
    let text =
        rig(plant, "plant = 'p'\nvalve = 'c'").replace("pin = 6", "pin = 6, fuel_price = 0.1");
    let house = config(&text);
    let prices = ["a", "b", "c"].map(|id| house.fuel_price(&id.parse().unwrap()));
    assert_eq!(prices, [Some(0.07), Some(0.1), None]);
    assert!(
        house
            .advice()
            .iter()
            .any(|it| it.contains("until there is a [tariff]"))
    );
    refused(
        &text.replace("0.07", "-1"),
        "1: plants.p.fuel_price",
        "negative",
    );
}

#[test]
fn a_tariff_that_would_mislead_is_advised_on() {
    let text =
        "tariff = { currency = 'EUR', format = 'octopus', vat = '5%', url = 'http://me:pw@pi/' }";
    let advice = config(text).advice().join("\n");
    for words in ["in GBP", "twice", "unencrypted"] {
        assert!(advice.contains(words), "{advice}");
    }
}

#[test]
fn an_address_takes_a_date_and_keeps_its_other_braces() {
    let text = r#"[tariff]
        currency = 'DKK'
        format = 'energidataservice'
        url = 'https://pi/{year}/{month}-{day}?start={date}&filter={"PriceArea":["DK1"]}'"#;
    let tariff = config(text).tariff.unwrap();
    let url = tariff
        .url()
        .unwrap()
        .0
        .on(jiff::civil::date(2027, 1, 5))
        .unwrap();
    let expected = "https://pi/2027/01-05?start=2027-01-05&filter={%22PriceArea%22:[%22DK1%22]}";
    assert_eq!(url.reveal(), expected);
}

#[test]
fn a_link_is_followed_only_on_the_same_origin() {
    let url: Url = "https://me:pw@pi/a".parse().unwrap();
    for link in ["/b?page=2", "https://PI:443/b?page=2"] {
        assert_eq!(url.follow(link), "https://me:pw@pi/b?page=2".parse().ok());
    }
    for link in [
        "http://pi/b",
        "https://pi:8/b",
        "https://pi@other/b",
        "//other/b",
        "b",
    ] {
        assert_eq!(url.follow(link), None, "{link}");
    }
}
