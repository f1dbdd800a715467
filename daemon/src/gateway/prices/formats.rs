//! The eight formats of a price feed, each to prices per kWh.
//!
//! An error is shown to the user. It quotes nothing of the text, which may echo a secret address.

use hearth_climate::PriceSlot;
use hearth_config::{PriceFeed, PriceFormat};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::fields::{self, Row, field, price};
use crate::gateway::{
    json::{list, time},
    text,
};

const PER_KWH: f64 = 1.0;
const PER_MWH: f64 = 1000.0;
const PENCE: f64 = 100.0;
/// Octopus's fixed rates last for months, or have no end.
const LONGEST_RATE: SignedDuration = SignedDuration::from_hours(72);

/// One message, or one page of a reply.
#[derive(Debug)]
pub(crate) struct Page {
    /// In order, and without overlaps.
    pub slots: Vec<PriceSlot>,
    /// The address of the page after it.
    pub next: Option<String>,
}

type Rows = Result<Vec<Row>, String>;

pub(crate) fn read_page(
    feed: &PriceFeed,
    currency: &str,
    text: &str,
    now: Timestamp,
) -> Result<Page, String> {
    let json: Value = serde_json::from_str(text::trim(text)).map_err(|_| "it is not JSON")?;
    let rows = match feed.format {
        PriceFormat::Evcc => evcc(&json),
        PriceFormat::Nordpool => nordpool(&json, currency),
        PriceFormat::Octopus => octopus(&json, now),
        PriceFormat::Awattar => awattar(&json),
        PriceFormat::EnergyCharts => energy_charts(&json),
        PriceFormat::Elpriset => elpriset(&json, currency),
        PriceFormat::EnergiDataService => energi_data_service(&json, currency),
        PriceFormat::Tibber => tibber(&json, currency, feed.home.as_deref()),
        _ => Err("this format cannot be read".into()),
    };
    let next = json["next"].as_str().filter(|it| !it.is_empty());
    Ok(Page {
        slots: fields::slots(rows?, now)?,
        next: next.map(Into::into),
    })
}

/// Items that each have a start, an end and a price, under these keys.
fn rows(items: &[Value], [start, end, value]: [&str; 3], divisor: f64) -> Rows {
    let row = |item| {
        Row::new(
            field(item, start)?,
            Some(field(item, end)?),
            field(item, value)?,
            divisor,
        )
    };
    items.iter().map(row).collect()
}

/// A list, alone or under the keys that evcc's API and Home Assistant's attributes have.
fn evcc(json: &Value) -> Rows {
    let nested = ["rates", "raw_today", "raw_tomorrow"].map(|key| &json[key]);
    let lists = Vec::from_iter([json].into_iter().chain(nested).filter_map(Value::as_array));
    if lists.is_empty() {
        return Err("it is no list of `start`, `end` and `value`".into());
    }
    let row = |item: &Value| {
        let [start, end, value] = match item.as_array().map(Vec::as_slice) {
            Some([start, end, value]) => [start, end, value],
            _ => [
                field(item, "start")?,
                field(item, "end")?,
                field(item, "value")?,
            ],
        };
        Row::new(start, Some(end), value, PER_KWH)
    };
    lists.into_iter().flatten().map(row).collect()
}

/// The answer of Home Assistant's action, or of Nord Pool's own data portal.
fn nordpool(json: &Value, currency: &str) -> Rows {
    let Some(entries) = json["multiAreaEntries"].as_array() else {
        let items = if json.is_array() {
            json
        } else {
            only_area(json)?
        };
        let items = items.as_array().ok_or("it has no list of prices")?;
        return rows(items, ["start", "end", "price"], PER_MWH);
    };
    check_currency(json, currency)?;
    let row = |item| {
        let (start, end) = (field(item, "deliveryStart")?, field(item, "deliveryEnd")?);
        Row::new(
            start,
            Some(end),
            only_area(field(item, "entryPerArea")?)?,
            PER_MWH,
        )
    };
    entries.iter().map(row).collect()
}

fn only_area(by_area: &Value) -> Result<&Value, String> {
    let areas = by_area.as_object().filter(|it| it.len() == 1);
    (areas.and_then(|it| it.values().next())).ok_or_else(|| "it must hold just one area".into())
}

fn octopus(json: &Value, now: Timestamp) -> Rows {
    let row = |item| {
        let start = time(field(item, "valid_from")?)?;
        let latest = (start.max(now).checked_add(LONGEST_RATE)).unwrap_or(Timestamp::MAX);
        let end = match field(item, "valid_to")? {
            Value::Null => latest,
            end => time(end)?.min(latest),
        };
        Ok(Row {
            start: start.max(end.min(now).checked_sub(LONGEST_RATE).unwrap_or(start)),
            end: Some(end),
            price: price(field(item, "value_inc_vat")?, PENCE)?,
        })
    };
    // A variable tariff lists each rate twice, and most customers pay by direct debit.
    let is_usual = |item: &&Value| item["payment_method"] != "NON_DIRECT_DEBIT";
    list(json, "results")?
        .iter()
        .filter(is_usual)
        .map(row)
        .collect()
}

fn awattar(json: &Value) -> Rows {
    let keys = ["start_timestamp", "end_timestamp", "marketprice"];
    rows(list(json, "data")?, keys, PER_MWH)
}

/// Its `unit` is unreliable: the prices are always in euros per MWh.
fn energy_charts(json: &Value) -> Rows {
    let (starts, prices) = (list(json, "unix_seconds")?, list(json, "price")?);
    if starts.len() != prices.len() {
        return Err("`unix_seconds` and `price` differ in length".into());
    }
    let row = |(start, price)| Row::new(start, None, price, PER_MWH);
    starts.iter().zip(prices).map(row).collect()
}

fn elpriset(json: &Value, currency: &str) -> Rows {
    let items = json.as_array().ok_or("it is not a list")?;
    let keys = ["time_start", "time_end", &format!("{currency}_per_kWh")];
    let mut rows = rows(items, keys, PER_KWH)?;
    // An end in local time can be an hour late when the clocks go back.
    rows.sort_by_key(|it| it.start);
    for index in 1..rows.len() {
        let (next, row) = (rows[index].start, &mut rows[index - 1]);
        row.end = row
            .end
            .map(|end| if next > row.start { end.min(next) } else { end });
    }
    Ok(rows)
}

fn energi_data_service(json: &Value, currency: &str) -> Rows {
    let (records, key) = (list(json, "records")?, format!("DayAheadPrice{currency}"));
    if (records.windows(2)).any(|pair| pair[0]["PriceArea"] != pair[1]["PriceArea"]) {
        return Err("it must hold just one area; filter by `PriceArea`".into());
    }
    let row = |item| {
        let start = field(item, "TimeUTC")?.as_str().unwrap_or_default();
        let start = format!("{}Z", start.trim_end_matches('Z')).into();
        Row::new(&start, None, field(item, &key)?, PER_MWH)
    };
    records.iter().map(row).collect()
}

/// The whole reply, or its `priceInfo` alone.
fn tibber(json: &Value, currency: &str, home: Option<&str>) -> Rows {
    let info = match json.get("today") {
        Some(_) => json,
        None => tibber_price_info(json, home)?,
    };
    let row = |item| {
        check_currency(item, currency)?;
        Row::new(
            field(item, "startsAt")?,
            None,
            field(item, "total")?,
            PER_KWH,
        )
    };
    let tomorrow = info["tomorrow"].as_array().into_iter().flatten();
    list(info, "today")?
        .iter()
        .chain(tomorrow)
        .map(row)
        .collect()
}

fn tibber_price_info<'a>(json: &'a Value, wanted: Option<&str>) -> Result<&'a Value, String> {
    let viewer = &json["data"]["viewer"];
    let homes = viewer["homes"].as_array().into_iter().flatten();
    let homes =
        (homes.filter(|it| wanted.is_none_or(|id| it["id"] == id))).chain([&viewer["home"]]);
    let infos = homes.map(|it| &it["currentSubscription"]["priceInfo"]);
    match Vec::from_iter(infos.filter(|it| it.is_object()))[..] {
        [info] => Ok(info),
        [] if json.get("errors").is_some() => {
            Err("Tibber reports an error; check the token".into())
        }
        [] if wanted.is_some() => Err("it has no prices for this `home`".into()),
        [] => Err("it has no home with a `priceInfo`".into()),
        _ => Err("it has several homes; put the id of one in `home`".into()),
    }
}

fn check_currency(item: &Value, currency: &str) -> Result<(), String> {
    match item["currency"].as_str() {
        Some(other) if other != currency => Err(format!("its prices are not in {currency}")),
        _ => Ok(()),
    }
}
