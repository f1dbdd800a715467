//! What a visitor can ask of the demo, typed or over MQTT.

use std::ops::RangeInclusive;

use hearth_config::{House, Id, Temperature, nearest};

pub(super) const WEATHER_TOPIC: &str = "demo/weather";
pub(super) const ROOM_TOPICS: &str = "demo/rooms/+/temperature";
/// What the demo's sensors accept.
const CELSIUS: RangeInclusive<f64> = -40.0..=60.0;
const LONGEST_REQUEST: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) enum Request {
    Weather(Temperature),
    Temperature {
        room: Id,
        to: Temperature,
    },
    /// A command for Hearth itself, which is left to judge it.
    Set {
        room: Id,
        key: String,
        value: String,
    },
    Table,
    Help,
    Quit,
}

impl Request {
    pub fn typed(house: &House, line: &[u8]) -> Result<Self, String> {
        let line = text(line)?.to_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(Self::Table),
            ["help" | "?"] => Ok(Self::Help),
            ["quit" | "exit" | "q"] => Ok(Self::Quit),
            ["weather", degrees] => Ok(Self::Weather(celsius(degrees)?)),
            [
                name,
                key @ ("mode" | "target" | "target_low" | "target_high"),
                value,
            ] => Ok(Self::Set {
                room: room(house, name)?,
                key: key.into(),
                value: value.into(),
            }),
            [name, degrees] => Self::temperature(house, name, degrees),
            _ => Err(format!("{:?} is not a command; type `help`", line.trim())),
        }
    }

    pub fn published(house: &House, topic: &str, payload: &[u8]) -> Result<Self, String> {
        let (topic, degrees) = (text(topic.as_bytes())?, text(payload)?);
        match topic.split('/').nth(2) {
            Some(name) => Self::temperature(house, name, &degrees),
            None => Ok(Self::Weather(celsius(&degrees)?)),
        }
    }

    fn temperature(house: &House, name: &str, degrees: &str) -> Result<Self, String> {
        Ok(Self::Temperature {
            room: room(house, name)?,
            to: celsius(degrees)?,
        })
    }
}

fn text(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > LONGEST_REQUEST {
        return Err(format!("a request is at most {LONGEST_REQUEST} bytes"));
    }
    Ok(String::from_utf8_lossy(bytes).into_owned())
}

fn room(house: &House, name: &str) -> Result<Id, String> {
    if let Some((id, _)) = house.rooms.get_key_value(name) {
        return Ok(id.clone());
    }
    let rooms: Vec<_> = house.rooms.keys().map(Id::as_str).collect();
    let hint = match nearest(name, rooms.iter().copied().chain(["weather"])) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the rooms are {}", rooms.join(", ")),
    };
    Err(format!("there is no room {name:?}; {hint}"))
}

fn celsius(text: &str) -> Result<Temperature, String> {
    let number = text.trim().trim_end_matches(['°', 'c', 'C', ' ']);
    let degrees = number.replace(',', ".").parse().ok();
    let (least, most) = CELSIUS.into_inner();
    degrees
        .filter(|degrees| CELSIUS.contains(degrees))
        .and_then(Temperature::from_celsius)
        .ok_or_else(|| format!("{text:?} is not a temperature from {least} to {most} °C"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo::scene;

    fn typed(line: &str) -> Result<Request, String> {
        Request::typed(&scene::house(1883, 1.0).unwrap(), line.as_bytes())
    }

    #[test]
    fn case_spaces_a_decimal_comma_and_a_unit_are_fine() {
        let weather = Request::Weather(Temperature::from_celsius(-2.5).unwrap());
        assert_eq!(typed("  Weather  -2,5°C\r"), Ok(weather));
    }

    #[test]
    fn a_topic_asks_what_a_typed_line_does() {
        let house = scene::house(1883, 1.0).unwrap();
        for (topic, line) in [
            (WEATHER_TOPIC, "weather 12"),
            ("demo/rooms/living/temperature", "living 12"),
        ] {
            assert_eq!(
                Request::published(&house, topic, b" 12\n").unwrap(),
                typed(line).unwrap()
            );
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (line, cause) in [
            ("livng 12", "did you mean `living`"),
            ("attic target 12", "the rooms are living, bedroom"),
            ("weather nan", "not a temperature"),
            ("living 400", "from -40 to 60"),
            ("dance", "type `help`"),
            (&"9".repeat(1000), "at most 200 bytes"),
        ] {
            let refusal = typed(line).unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
