//! `timezone`, and the zone that an abbreviation or a city stands for.

use jiff::tz::{self, TimeZone};

use crate::{nearest, reader::Value, spelling::printable};

/// What people call a zone, in lower case. Some abbreviations mean several.
const ALIASES: [(&[&str], &[&str]); 19] = [
    (
        &["bst", "gmt", "uk", "britain", "england", "united_kingdom"],
        &["Europe/London"],
    ),
    (&["wet", "west"], &["Europe/Lisbon"]),
    (
        &["cet", "cest", "met", "mez", "mesz"],
        &["Europe/Berlin", "Europe/Paris"],
    ),
    (&["eet", "eest"], &["Europe/Helsinki", "Europe/Athens"]),
    (&["msk"], &["Europe/Moscow"]),
    (&["ist"], &["Europe/Dublin", "Asia/Kolkata"]),
    (&["ast", "adt"], &["America/Halifax"]),
    (&["est", "edt", "et", "eastern"], &["America/New_York"]),
    (&["cst", "cdt", "ct", "central"], &["America/Chicago"]),
    (&["mst"], &["America/Denver", "America/Phoenix"]),
    (&["mdt", "mt", "mountain"], &["America/Denver"]),
    (&["pst", "pdt", "pt", "pacific"], &["America/Los_Angeles"]),
    (&["akst", "akdt"], &["America/Anchorage"]),
    (&["jst"], &["Asia/Tokyo"]),
    (&["kst"], &["Asia/Seoul"]),
    (&["awst"], &["Australia/Perth"]),
    (&["acst", "acdt"], &["Australia/Adelaide"]),
    (
        &["aest", "aedt"],
        &["Australia/Sydney", "Australia/Brisbane"],
    ),
    (&["nzst", "nzdt"], &["Pacific/Auckland"]),
];

pub(super) fn read(value: &Value) -> Option<TimeZone> {
    let name = value.line()?;
    TimeZone::get(name).ok().or_else(|| {
        let (shown, advice) = (printable(name), advice(name));
        value.refuse(format!("`{shown}` is not a time zone; {advice}"))
    })
}

/// Such as `` `Europe/Berlin` or `Europe/Paris` ``, for `CET`.
pub(crate) fn zones_called(name: &str) -> Option<String> {
    let name = normalised(name);
    let (_, zones) = ALIASES.iter().find(|(names, _)| names.contains(&&*name))?;
    Some(format!("`{}`", zones.join("` or `")))
}

fn advice(name: &str) -> String {
    let known: Vec<_> = tz::db().available().collect();
    if known.is_empty() {
        return "install the tzdata package".into();
    }
    let known: Vec<_> = known.iter().map(|zone| zone.as_str()).collect();
    let meant = zones_called(name).or_else(|| Some(format!("`{}`", similar(name, &known)?)));
    match meant {
        Some(zones) => format!("did you mean {zones}?"),
        None => r#"write a region and a city, such as "Europe/Berlin""#.into(),
    }
}

/// The city counts for more than the region, which people leave out or get wrong.
fn similar<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    // An offset would match `Etc/GMT+1`, which is west of Greenwich and has no summer time.
    if name.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let name = normalised(name);
    let is_place = |zone: &&str| zone.contains('/') && zone.starts_with(char::is_uppercase);
    let places = || known.iter().copied().filter(is_place);
    let same_city = |wanted: &str| places().find(|zone| city(zone).eq_ignore_ascii_case(wanted));
    same_city(city(&name))
        .or_else(|| nearest(&name, known.iter().copied()))
        .or_else(|| same_city(nearest(city(&name), places().map(city))?))
}

fn city(zone: &str) -> &str {
    let last = zone.rsplit(['/', '\\']).next().unwrap_or(zone);
    last.trim_matches('_')
}

fn normalised(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "_")
}
