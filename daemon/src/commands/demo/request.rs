//! What a user can ask of the demo, typed or over MQTT.

use std::ops::RangeInclusive;

use hearth_config::{Config, Delta, House, Id, Temperature, nearest};

/// All of the demo's own topics.
pub(super) const TOPICS: &str = "demo/#";
/// What the demo's sensors accept.
const CELSIUS: RangeInclusive<f64> = -40.0..=60.0;
const LONGEST_TURN: f64 = 5.0;
const LONGEST_REQUEST: usize = 200;
const VERBS: [&str; 7] = ["open", "close", "unplug", "plug", "weather", "help", "quit"];
const SETTINGS: [&str; 5] = ["mode", "preset", "target", "target_low", "target_high"];

#[derive(Debug, PartialEq)]
pub(super) enum Request {
    Weather(Temperature),
    Temperature {
        room: Id,
        to: Temperature,
    },
    Window {
        room: Id,
        open: bool,
    },
    Sensor {
        sensor: Id,
        plugged: bool,
    },
    Knob {
        thermostat: Id,
        by: Delta,
    },
    /// A command that is passed to Hearth unchecked.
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
    pub fn typed(house: &Config, line: &[u8]) -> Result<Self, String> {
        let line = text(line)?;
        let is_filler = |word: &&str| ["the", "in", "window", "sensor"].contains(word);
        let words: Vec<_> = line.split_whitespace().filter(|w| !is_filler(w)).collect();
        match words[..] {
            [] if line.is_empty() => Ok(Self::Table),
            ["help" | "?"] => Ok(Self::Help),
            ["quit" | "exit" | "q"] => Ok(Self::Quit),
            ["weather", ..] => Ok(Self::Weather(celsius(&words[1..].join(" "))?)),
            [verb @ ("open" | "close")] => Self::window(house, room_with_contact(house), verb),
            [verb @ ("open" | "close"), name] => Self::window(house, name, verb),
            [verb @ ("unplug" | "plug")] => Err(format!("name a sensor, as in `{verb} bedroom`")),
            [verb @ ("unplug" | "plug"), name] => Self::sensor(house, name, verb),
            [name, "knob", by] => Self::knob(house, name, by),
            [name, key, value] if SETTINGS.contains(&key) => Self::set(house, name, key, value),
            [name, word] => Self::two_words(house, name, word),
            _ => Err(not_a_command(&line, &words)),
        }
    }

    pub fn published(house: &Config, topic: &str, payload: &[u8]) -> Result<Self, String> {
        let (topic, word) = (text(topic.as_bytes())?, text(payload)?);
        match topic.split('/').collect::<Vec<_>>()[..] {
            [_, "weather"] => Ok(Self::Weather(celsius(&word)?)),
            [_, "rooms", name, "temperature"] => Ok(Self::Temperature {
                room: room(house, name)?,
                to: celsius(&word)?,
            }),
            [_, "rooms", name, "window"] => Self::window(house, name, &word),
            [_, "rooms", name, "knob"] => Self::knob(house, name, &word),
            [_, "sensors", name] => Self::sensor(house, name, &word),
            _ => Err(format!("{topic:?} is no topic of the demo; type `help`")),
        }
    }

    /// A room and a temperature, or a room and one of its presets.
    fn two_words(house: &House, name: &str, word: &str) -> Result<Self, String> {
        let Some((room, details)) = house.rooms.get_key_value(name) else {
            let rooms = house.rooms.keys().map(Id::as_str);
            return Err(match nearest(name, rooms.chain(VERBS)) {
                Some(near) => format!("{name:?} is no room or command; did you mean `{near}`?"),
                None => not_a_command(&format!("{name} {word}"), &[]),
            });
        };
        match word {
            "open" | "close" | "closed" => Self::window(house, name, word),
            _ if details.presets.contains_key(word) => Self::set(house, name, "preset", word),
            _ if SETTINGS.contains(&word) || word == "knob" => {
                Err(format!("`{name} {word}` needs a value"))
            }
            _ if word.starts_with(char::is_alphabetic) => {
                Err(not_a_command(&format!("{name} {word}"), &[]))
            }
            _ => Ok(Self::Temperature {
                room: room.clone(),
                to: celsius(word)?,
            }),
        }
    }

    fn set(house: &House, name: &str, key: &str, value: &str) -> Result<Self, String> {
        Ok(Self::Set {
            room: room(house, name)?,
            key: key.into(),
            value: value.into(),
        })
    }

    fn knob(house: &Config, name: &str, by: &str) -> Result<Self, String> {
        let (thermostat, by) = knob(house, name, by)?;
        Ok(Self::Knob { thermostat, by })
    }

    fn window(house: &House, name: &str, word: &str) -> Result<Self, String> {
        let open = match word {
            "open" => true,
            "close" | "closed" => false,
            _ => return Err(format!("a window takes `open` or `close`, not {word:?}")),
        };
        let room = room(house, name)?;
        Ok(Self::Window { room, open })
    }

    fn sensor(house: &House, name: &str, word: &str) -> Result<Self, String> {
        let plugged = match word {
            "plug" => true,
            "unplug" => false,
            _ => return Err(format!("a sensor takes `unplug` or `plug`, not {word:?}")),
        };
        let sensor = find("sensor", name, house.sensors.keys())?;
        Ok(Self::Sensor { sensor, plugged })
    }
}

fn text(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > LONGEST_REQUEST {
        return Err(format!("a request is at most {LONGEST_REQUEST} bytes"));
    }
    Ok(String::from_utf8_lossy(bytes).trim().to_lowercase())
}

fn not_a_command(line: &str, words: &[&str]) -> String {
    let near = match *words {
        [verb] => nearest(verb, VERBS),
        [_, key, _] => nearest(key, SETTINGS),
        _ => None,
    };
    match near {
        Some(near) => format!("{line:?} is not a command; did you mean `{near}`?"),
        None => format!("{line:?} is not a command; type `help`"),
    }
}

/// The room that is meant when a window request names none.
fn room_with_contact(house: &House) -> &str {
    let mut rooms = house.rooms.iter();
    let found = rooms.find(|(_, room)| !room.windows.is_empty());
    found.map_or("", |(id, _)| id.as_str())
}

pub(super) fn room(house: &House, name: &str) -> Result<Id, String> {
    find("room", name, house.rooms.keys())
}

/// The room's thermostat, and the turn.
pub(super) fn knob(house: &Config, name: &str, text: &str) -> Result<(Id, Delta), String> {
    let thermostat = house.thermostats_of(&room(house, name)?).next();
    let (id, _) = thermostat.ok_or(format!("{name} has no radiator valve"))?;
    let degrees = text.replace(',', ".").parse::<f64>().ok();
    let by = degrees.filter(|it| it.abs() <= LONGEST_TURN);
    let by = by.and_then(|it| house.units.delta(it));
    let refusal =
        || format!("a knob turns by up to {LONGEST_TURN} degrees either way, not {text:?}");
    Ok((id.clone(), by.ok_or_else(refusal)?))
}

fn find<'a>(kind: &str, name: &str, ids: impl Iterator<Item = &'a Id>) -> Result<Id, String> {
    let ids: Vec<_> = ids.collect();
    if let Some(id) = ids.iter().find(|id| id.as_str() == name) {
        return Ok((*id).clone());
    }
    let names: Vec<_> = ids.into_iter().map(Id::as_str).collect();
    let hint = match nearest(name, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the {kind}s are {}", names.join(", ")),
    };
    Err(format!("there is no {kind} {name:?}; {hint}"))
}

pub(super) fn celsius(text: &str) -> Result<Temperature, String> {
    let number = text.trim_end_matches(['°', 'c', ' ']);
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
    use crate::commands::demo::scene::any_house;

    fn typed(line: &str) -> Result<Request, String> {
        Request::typed(&any_house(), line.as_bytes())
    }

    #[test]
    fn case_spaces_a_decimal_comma_and_a_unit_are_fine() {
        let weather = Request::Weather(Temperature::from_celsius(-2.5).unwrap());
        assert_eq!(typed("  Weather  -2,5 °C\r"), Ok(weather));
    }

    #[test]
    fn a_request_can_be_put_as_people_say_it() {
        for (spoken, plain) in [
            ("open the window", "open living"),
            ("bedroom window closed", "close bedroom"),
            ("plug in the garden sensor", "plug garden"),
            ("living eco", "living preset eco"),
        ] {
            assert_eq!(typed(spoken).unwrap(), typed(plain).unwrap());
        }
    }

    #[test]
    fn a_topic_asks_what_a_typed_line_does() {
        for (topic, payload, line) in [
            ("demo/weather", " 12\n", "weather 12"),
            ("demo/rooms/living/temperature", "12", "living 12"),
            ("demo/rooms/living/window", "OPEN", "open living"),
            ("demo/rooms/living/window", "close", "close living"),
            ("demo/rooms/kitchen/knob", "+1,5", "kitchen knob 1.5"),
            ("demo/sensors/garden", "unplug", "unplug garden"),
            ("demo/sensors/garden", "plug", "plug garden"),
        ] {
            let request = Request::published(&any_house(), topic, payload.as_bytes());
            assert_eq!(request.unwrap(), typed(line).unwrap());
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (line, cause) in [
            ("livng 12", "did you mean `living`"),
            ("unplgu bedroom", "did you mean `unplug`"),
            ("living targt 12", "did you mean `target`"),
            ("attic target 12", "the rooms are living, bedroom"),
            ("unplug attic", "the sensors are garden, living"),
            ("unplug", "name a sensor"),
            ("living preset", "needs a value"),
            ("weather nan", "not a temperature"),
            ("living 400", "from -40 to 60"),
            ("living knob 2", "has no radiator valve"),
            ("kitchen knob nan", "up to 5 degrees"),
            ("dance", "type `help`"),
            (&"9".repeat(1000), "at most 200 bytes"),
        ] {
            let refusal = typed(line).unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
        for (topic, cause) in [
            ("demo/rooms/living/window", "`open` or `close`"),
            ("demo/sensors/living", "`unplug` or `plug`"),
            ("demo/wether", "no topic of the demo"),
        ] {
            let refusal = Request::published(&any_house(), topic, b"1").unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
