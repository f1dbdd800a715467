//! The house, or one room, as text.

use super::{
    house::{House, Room},
    text::columns,
};

pub fn of_house(house: &House) -> String {
    let mut heading = vec![house.clock(&house.time)];
    heading.extend(house.demo.map(|_| "in the demo".into()));
    heading.extend((house.outdoors).map(|it| format!("{} outdoors", house.degrees(it))));
    heading.extend((!house.broker).then(|| "not connected to a broker".into()));
    let heading = heading.join(", ");
    if house.rooms.is_empty() {
        return format!("{heading}\n\nThe house file has no rooms.");
    }
    let rooms = house.rooms.iter().flat_map(|room| rows(house, room));
    let plants =
        (house.plants.iter()).map(|it| vec![format!("plant {}", it.id), it.reason.clone()]);
    let rules = (house.rules.iter()).map(|it| vec![format!("rule {}", it.id), it.summary.clone()]);
    let (rooms, others) = (Vec::from_iter(rooms), Vec::from_iter(plants.chain(rules)));
    format!("{heading}\n\n{}\n{}", columns(&rooms), columns(&others))
}

pub fn of_room(house: &House, room: &Room) -> String {
    columns(&rows(house, room))
}

fn rows(house: &House, room: &Room) -> Vec<Vec<String>> {
    let temperature = match room.temperature {
        Some(now) => format!("{now:4.1} °{}", house.units),
        None => "no reading".into(),
    };
    let first = vec![
        room.id.clone(),
        temperature,
        room.action.clone(),
        aim(house, room),
    ];
    let mut rows = vec![first, vec![String::new(), room.reason.clone()]];
    if !room.alarms.is_empty() {
        rows.push(vec![
            String::new(),
            format!("ALARM: {}", room.alarms.join(", ")),
        ]);
    }
    rows
}

/// "heat to 21 °C, eco, until 22:30".
fn aim(house: &House, room: &Room) -> String {
    let mode = &room.mode;
    let mut aim = vec![match (room.target, room.target_low.zip(room.target_high)) {
        _ if mode == "off" => "mode off".into(),
        (Some(target), _) => format!("{mode} to {}", house.degrees(target)),
        (_, Some((low, high))) => format!("keep {low} to {}", house.degrees(high)),
        _ => mode.clone(),
    }];
    aim.extend((room.preset != "none").then(|| room.preset.clone()));
    aim.extend(room.until.as_deref().map(|until| match until {
        "forever" => until.into(),
        time => format!("until {}", house.clock(time)),
    }));
    aim.join(", ")
}
