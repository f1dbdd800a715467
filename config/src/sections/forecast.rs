//! `[forecast]`.

use super::{notify, topic};
use crate::{
    FeedOrigin, Forecast, ForecastFormat, Location,
    reader::{Table, Value},
};

const LONGEST_CONTACT: usize = 200;

pub(super) fn read(top: &Table, base_topic: &str) -> Option<Forecast> {
    top.get("forecast")?.table(|table| {
        let format = table.required("format", r#""open-meteo""#, |it| {
            it.choice(&ForecastFormat::ALL)
        });
        let location = location(table);
        let contact = table.optional("contact", contact);
        if table.has("contact") && table.has("topic") {
            table.refuse("contact", "with a `topic` Hearth asks no service");
        }
        let origin = origin(table, base_topic, format.zip(location));
        Some(Forecast {
            format: format?,
            origin: origin?,
            location,
            contact,
        })
    })
}

fn location(table: &Table) -> Option<Location> {
    if !table.has("latitude") && !table.has("longitude") {
        return None;
    }
    let degrees = |value: &Value, most: f64, side: &str| {
        (value.as_number().filter(|it| it.abs() <= most)).or_else(|| {
            value.expected(format!(
                "degrees as a number from -{most} to {most}, negative in the {side}"
            ))
        })
    };
    let latitude = table.required("latitude", "59.91", |it| degrees(it, 90.0, "south"));
    let longitude = table.required("longitude", "10.75", |it| degrees(it, 180.0, "west"));
    Location::new(latitude?, longitude?)
}

fn origin(
    table: &Table,
    base_topic: &str,
    service: Option<(ForecastFormat, Location)>,
) -> Option<FeedOrigin> {
    let topic = table.optional("topic", |value| topic::filter(value, base_topic));
    let url = table.optional("url", notify::url);
    if table.has("url") {
        if table.has("topic") {
            table.refuse("url", "`topic` is set too; keep one of the two");
        }
        let token = notify::token_for(table, url.as_ref());
        return Some(FeedOrigin::Url { url: url?, token });
    }
    if table.has("token_file") {
        table.refuse("token_file", "only a forecast with a `url` has this key");
    }
    if table.has("topic") {
        return topic.map(FeedOrigin::Topic);
    }
    if !table.has("latitude") && !table.has("longitude") {
        table.refuse(
            "latitude",
            "the forecast has no source; add `latitude` and `longitude`, a `topic` or a `url`",
        );
    }
    let url = service.and_then(|(format, location)| format.address(location))?;
    Some(FeedOrigin::Url { url, token: None })
}

/// It goes into a header, between brackets.
fn contact(value: &Value) -> Option<String> {
    let text = value.text()?.trim();
    let is_allowed = |c: char| c.is_ascii_graphic() && !r"()\".contains(c);
    if !text.contains('.') || text.len() > LONGEST_CONTACT || !text.chars().all(is_allowed) {
        return value.refuse(format!(
            "write one e-mail or web address, such as \"you@example.org\", in at most \
             {LONGEST_CONTACT} ASCII characters"
        ));
    }
    Some(text.into())
}
