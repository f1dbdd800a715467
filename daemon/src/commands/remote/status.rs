//! The house, or one room, as text.

use hearth_config::Mode;
use serde_json::Number;

use super::{steered, text::columns};
use crate::gateway::{
    answers::{Hold, Holds, MeterState, Problem, Room, RoomState, Snapshot, to_json},
    text::printable,
};

pub fn of_house(house: &Snapshot) -> String {
    let mut heading = vec![house.clock(&house.time)];
    heading.extend(house.demo.as_ref().map(|_| "in the demo".into()));
    let source = match house.outdoors_source.as_deref() {
        Some("forecast") => " by the forecast",
        _ => "",
    };
    let outdoors = house.outdoors.as_ref().map(|it| house.degrees(it));
    heading.extend(outdoors.map(|it| format!("{it} outdoors{source}")));
    let problems = house.problems.as_deref().unwrap_or_default();
    if house.broker == Some(false) && !has_code(problems, "broker") {
        heading.push("not connected to a broker".into());
    }
    heading.extend(house.problems.as_ref().map(|all| match all.len() {
        0 => "no problems".into(),
        1 => "1 problem".into(),
        count => format!("{count} problems"),
    }));
    let credit = house
        .forecast
        .as_ref()
        .map(|it| printable(&it.credit) + "\n");
    let (heading, credit) = (heading.join(", "), credit.unwrap_or_default());
    let heading = format!("{heading}\n{credit}{}", listed(house, problems));
    if house.rooms.is_empty() {
        return format!("{heading}\nThe house file has no rooms.");
    }
    let rooms = house.rooms.iter().flat_map(|room| rows(house, room));
    let plants = house.plants.iter().flat_map(|it| {
        let first = vec![format!("plant {}", it.id), it.reason.clone()];
        let boilers = it.state.boilers.iter();
        [first]
            .into_iter()
            .chain(boilers.map(|it| vec![String::new(), steered::boiler(house, it)]))
    });
    let rules = (house.rules.iter()).map(|it| vec![format!("rule {}", it.id), it.summary.clone()]);
    let meter = (house.meter.iter()).map(|it| vec!["meter".into(), meter(house, it)]);
    let (rooms, others) = (
        Vec::from_iter(rooms),
        Vec::from_iter(meter.chain(plants).chain(rules)),
    );
    format!("{heading}\n{}\n{}", columns(&rooms), columns(&others))
}

pub fn of_room(house: &Snapshot, room: &Room) -> String {
    columns(&rows(house, room)) + &listed(house, &room.problems)
}

/// "mean 4200 W so far, limit 5000 W until 19:00, now 6100 W".
fn meter(house: &Snapshot, meter: &MeterState) -> String {
    let limit = format!(
        "limit {} W until {}",
        meter.limit,
        house.clock(&meter.until)
    );
    match meter.mean.zip(meter.power) {
        Some((mean, now)) => format!("mean {mean} W so far, {limit}, now {now} W"),
        None => format!("no reading, {limit}"),
    }
}

/// Each problem after a blank line.
fn listed(house: &Snapshot, problems: &[Problem]) -> String {
    let paragraph = |it: &Problem| {
        let since = house.clock(&it.since);
        let heading = format!("PROBLEM {}, {}, since {since}", it.code, it.subject);
        let lines = it
            .text
            .lines()
            .map(|line| format!("  {}\n", printable(line)));
        format!("\n{}\n{}", printable(&heading), String::from_iter(lines))
    };
    problems.iter().map(paragraph).collect()
}

fn has_code(problems: &[Problem], code: &str) -> bool {
    problems.iter().any(|it| it.code == code)
}

fn rows(house: &Snapshot, room: &Room) -> Vec<Vec<String>> {
    let temperature = match room.state.temperature.as_ref().and_then(Number::as_f64) {
        // Halves go up, as on the page.
        Some(now) => format!("{:4.1} °{}", (now * 10.0 + 0.5).floor() / 10.0, house.units),
        None => "no reading".into(),
    };
    let first = vec![
        room.id.to_string(),
        temperature,
        room.state.action.clone(),
        setpoint(house, &room.state),
    ];
    let mut rows = vec![first, vec![String::new(), room.state.reason.clone()]];
    let devices = steered::of_room(house, &room.state).into_iter();
    rows.extend(devices.map(|line| vec![String::new(), line]));
    let Holds { holds, planned, .. } = &room.state.holds;
    rows.extend((holds.iter().chain(planned)).map(|it| vec![String::new(), hold(house, it)]));
    let alarms = room.state.alarms.iter().map(String::as_str);
    let unlisted = Vec::from_iter(alarms.filter(|code| !has_code(&room.problems, code)));
    if !unlisted.is_empty() {
        let line = format!("ALARM: {}", unlisted.join(", "));
        rows.push(vec![String::new(), line]);
    }
    rows
}

/// "hold 7: boost, target 23, by page, until 22:30".
fn hold(house: &Snapshot, hold: &Hold) -> String {
    let bare = |json: String| json.trim_matches('"').to_owned();
    let kind = Some(bare(to_json(&hold.kind))).filter(|it| !hold.sets.contains_key(it));
    let sets = (hold.sets.iter()).map(|(key, value)| format!("{key} {}", bare(value.to_string())));
    let times = [("from", &hold.from), ("until", &hold.until)].into_iter();
    let times =
        times.filter_map(|(word, at)| Some(format!("{word} {}", house.clock(at.as_ref()?))));
    let parts = (kind.into_iter().chain(sets)).chain([format!("by {}", hold.by)]);
    format!(
        "hold {}: {}",
        hold.id,
        Vec::from_iter(parts.chain(times)).join(", ")
    )
}

/// "heat to 21 °C, eco, until 22:30".
fn setpoint(house: &Snapshot, room: &RoomState) -> String {
    let mode = room.mode.name();
    let mut setpoint = vec![match (&room.target, &room.target_low, &room.target_high) {
        _ if room.mode == Mode::Off => "mode off".into(),
        (Some(target), ..) => format!("{mode} to {}", house.degrees(target)),
        (_, Some(low), Some(high)) => format!("keep {low} to {}", house.degrees(high)),
        _ => mode.into(),
    }];
    setpoint.extend((room.preset != "none").then(|| room.preset.clone()));
    setpoint.extend(room.until.as_deref().map(|until| match until {
        "forever" => until.into(),
        time => format!("until {}", house.clock(time)),
    }));
    setpoint.join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::{super::house::example_room, *};

    fn house(broker: Value, problems: Value, of_hall: Value) -> Snapshot {
        let mut hall = example_room();
        hall.problems = from_value(of_hall).unwrap();
        let house = json!({
            "units": "C", "time": "2027-01-11T06:31:00Z", "broker": broker, "problems": problems,
            "rooms": [hall], "plants": [], "rules": [],
        });
        from_value(house).unwrap()
    }

    #[test]
    fn problems_come_first_and_none_is_shown_twice() {
        let cold = json!({
            "code": "cold", "subject": "rooms.hall", "since": "2027-01-10T22:00:00Z",
            "text": "Hall is 4 °C.",
        });
        let broker = json!({
            "code": "broker", "subject": "house", "since": "2027-01-11T06:00:00Z",
            "text": "It is\u{1b}away.\nStart it.",
        });
        let house = house(json!(false), json!([cold, broker]), json!([cold]));
        let expected = "\
06:31, 2 problems

PROBLEM cold, rooms.hall, since 2027-01-10 22:00
  Hall is 4 °C.

PROBLEM broker, house, since 06:00
  It is away.
  Start it.

hall   4.0 °C  idle  heat to 20 °C
      it waits for power
      ALARM: frost";
        assert_eq!(of_house(&house).trim_end(), expected);
        let hall = of_room(&house, &house.rooms[0]);
        assert!(hall.contains("Hall is 4 °C.") && !hall.contains("broker"));
    }

    #[test]
    fn the_meter_has_a_line() {
        let mut house = house(Value::Null, json!([]), json!([]));
        let until = "2027-01-11T07:00:00Z";
        let mut text = |meter| {
            house.meter = from_value(meter).unwrap();
            of_house(&house)
        };
        let live = text(json!({ "power": -300, "mean": 4200, "limit": 5000, "until": until }));
        assert!(live.contains("meter  mean 4200 W so far, limit 5000 W until 07:00, now -300 W"));
        let lost = text(json!({ "limit": 5000, "until": until }));
        assert!(lost.contains("meter  no reading, limit 5000 W until 07:00"));
    }

    #[test]
    fn a_house_without_mqtt_misses_no_broker() {
        let text = of_house(&house(Value::Null, json!([]), json!([])));
        assert!(text.starts_with("06:31, no problems\n\nhall"), "{text}");
    }
}
