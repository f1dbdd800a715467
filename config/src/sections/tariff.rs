//! `[tariff]`, and `fuel_price`.

use std::collections::HashSet;

use super::{notify, schedule, topic, when};
use crate::{
    FeedOrigin, PriceFeed, PriceFormat, PricePeriod, PriceSource, Tariff, Url,
    reader::{Table, Value},
    spelling::printable,
};

const PERIODS: &str = r#"[{ at = "00:30", price = 0.09 }, { at = "05:30", price = 0.28 }]"#;
const SOURCES: [&str; 3] = ["periods", "topic", "url"];

pub(super) fn read(top: &Table, base_topic: &str) -> Option<Tariff> {
    top.get("tariff")?.table(|table| {
        let currency = table.required("currency", r#""EUR""#, currency);
        let surcharge = table.optional("surcharge", price).unwrap_or(0.0);
        let vat = table.optional("vat", Value::share).unwrap_or(0.0);
        let source = source(table, base_topic);
        Some(Tariff {
            currency: currency?,
            surcharge,
            vat,
            source: source?,
        })
    })
}

/// Of a relay, a boiler or a plant.
pub(super) fn fuel_price(table: &Table) -> Option<f64> {
    table.optional("fuel_price", |value| match price(value)? {
        ..0.0 => value.refuse("a fuel's price cannot be negative"),
        price => Some(price),
    })
}

fn currency(value: &Value) -> Option<String> {
    let code = value.text()?.trim();
    if code.len() != 3 || !code.chars().all(|c| c.is_ascii_alphabetic()) {
        return value.refuse(r#"write the currency's three letters, such as "EUR" or "GBP""#);
    }
    Some(code.to_ascii_uppercase())
}

fn price(value: &Value) -> Option<f64> {
    (value
        .as_number()
        .filter(|it| it.abs() <= Tariff::HIGHEST_PRICE))
    .or_else(|| value.expected("the price of a kWh as a number, such as 0.25"))
}

fn source(table: &Table, base_topic: &str) -> Option<PriceSource> {
    let written = Vec::from_iter(SOURCES.into_iter().filter(|key| table.has(key)));
    for (key, needs, fits) in [
        ("format", "a `topic` or a `url`", written != ["periods"]),
        ("home", "a `topic` or a `url`", written != ["periods"]),
        ("token_file", "a `url`", table.has("url")),
    ] {
        if table.has(key) && !fits {
            table.refuse(key, format!("only a tariff with {needs} has this key"));
        }
    }
    match written[..] {
        ["periods"] => return table.optional("periods", periods).map(PriceSource::Periods),
        [_] => return feed(table, base_topic).map(PriceSource::Feed),
        [first, second, ..] => {
            table.refuse(second, format!("`{first}` is set too; keep one of the two"));
        }
        [] => table.refuse(
            "periods",
            format!("there are no prices; add `periods = {PERIODS}`, a `topic` or a `url`"),
        ),
    }
    None
}

fn periods(value: &Value) -> Option<Vec<PricePeriod>> {
    if value.as_list().is_none() {
        return value.expected(format!("a list of periods such as {PERIODS}"));
    }
    let mut taken = HashSet::new();
    let mut period = |table: &Table| {
        let days = when::days_of(table);
        let at = table.required("at", r#""00:30""#, when::time);
        let price = table.required("price", "0.25", price);
        let (days, at) = at?.on(days?);
        if let Some(day) = days.iter().find(|day| !taken.insert((**day, at))) {
            table.refuse("at", schedule::clash(*day, at));
        }
        price.map(|price| PricePeriod { days, at, price })
    };
    let items = value.one_or_more()?;
    let mut periods = Vec::from_iter(items.iter().filter_map(|item| item.table(&mut period)));
    periods.sort_by_key(|it| it.at);
    Some(periods)
}

fn feed(table: &Table, base_topic: &str) -> Option<PriceFeed> {
    let format = table.required("format", r#""evcc""#, |it| it.choice(&PriceFormat::ALL));
    let home = table.optional("home", Value::line).map(str::trim);
    let origin = match table.get("topic") {
        Some(value) => feed_topic(&value, base_topic).map(FeedOrigin::Topic),
        None => address(table),
    };
    let is_tibber = format? == PriceFormat::Tibber;
    if home.is_some() && !is_tibber {
        table.refuse("home", "only the format `tibber` has this key");
    }
    if is_tibber && table.has("url") && !table.has("token_file") {
        table.refuse(
            "token_file",
            "Tibber needs your access token; put it in a file, and name that here",
        );
    }
    Some(PriceFeed {
        format: format?,
        origin: origin?,
        home: home.map(Into::into),
    })
}

fn feed_topic(value: &Value, base_topic: &str) -> Option<String> {
    let topic = topic::filter(value, base_topic)?;
    if topic == format!("{base_topic}/tariff") {
        return value.refuse("Hearth publishes the price there; choose another topic");
    }
    Some(topic)
}

fn address(table: &Table) -> Option<FeedOrigin> {
    let url = table.optional("url", dated_url);
    let token = notify::token_for(table, url.as_ref());
    Some(FeedOrigin::Url { url: url?, token })
}

/// Braces around anything but a word are left alone: Energi Data Service's filter is JSON.
fn dated_url(value: &Value) -> Option<Url> {
    let url = notify::url(value)?;
    let after_braces = url.path_and_query().split('{').skip(1);
    let mut names = after_braces.filter_map(|it| Some(it.split_once('}')?.0));
    let is_word = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
    };
    let is_known = |name: &str| Url::DATE_FIELDS.iter().any(|(it, _)| *it == name);
    match names.find(|name| is_word(name) && !is_known(name)) {
        Some(name) => value.refuse(format!(
            "`{{{}}}` is not known here; write {{date}}, {{year}}, {{month}} or {{day}}",
            printable(name)
        )),
        None => Some(url),
    }
}
