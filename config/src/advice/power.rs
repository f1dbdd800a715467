//! Doubtful watts, and queues under `power_limit` that minimum times make long.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use super::about;
use crate::{House, Relay, Room, duration::minutes, sections::LEAST_LIKELY_LIMIT};

const LONG_WAIT: Duration = minutes(60);

/// A house's boiler has at most about this many kW, so a `power` this low was likely meant as kW.
const MOST_KILOWATTS: u32 = 50;

pub(super) fn concerns(house: &House) -> [Option<String>; 3] {
    let small_limit = house.power_limit.filter(|it| *it < LEAST_LIKELY_LIMIT);
    let small_limit = small_limit.map(|watts| {
        format!("`power_limit` is only {watts} W, which looks like kilowatts; write 6 kW as 6000")
    });
    [small_limit, small_stages(house), long_waits(house)]
}

/// Valves, pumps and fans are left out, since they do draw a few watts.
fn small_stages(house: &House) -> Option<String> {
    let of_rooms = house.rooms.values().map(|room| &room.equipment);
    let equipment = of_rooms.chain(house.plants.values().map(|plant| &plant.equipment));
    let stages: HashSet<_> = equipment.flat_map(|it| it.stage_relays()).collect();
    about(
        "relay",
        &house.relays,
        |id, relay| stages.contains(id) && (1..=MOST_KILOWATTS).contains(&relay.power),
        "`power` is in watts, and so few look like kilowatts; write 1.5 kW as 1500",
    )
}

fn long_waits(house: &House) -> Option<String> {
    let limit = house.power_limit?;
    let mut queues = HashMap::<_, Vec<_>>::new();
    for room in house.rooms.values() {
        let queue = queues.entry(room.priority).or_default();
        queue.extend(first_stage(house, room));
    }
    queues.retain(|_, queue| wait(queue, limit).is_some_and(|wait| wait > LONG_WAIT));
    about(
        "room",
        &house.rooms,
        |_, room| queues.contains_key(&room.priority) && first_stage(house, room).is_some(),
        "so many take turns under `power_limit` that a wait can pass an hour, since no turn is \
         shorter than `min_on`; shorten that, or raise the limit",
    )
}

/// The stage that a room needs power for. Rooms on a plant are left out: it queues once for all.
fn first_stage<'a>(house: &'a House, room: &Room) -> Option<&'a Relay> {
    let stage = room.equipment.stages[room.usual_direction()].first()?;
    let relay = house.relays.get(&stage.relay)?;
    (room.plant.is_none() && relay.power > 0).then_some(relay)
}

/// Estimates the wait for power when all rooms call at once, treating each relay as the average.
fn wait(queue: &[&Relay], limit: u32) -> Option<Duration> {
    let count = u32::try_from(queue.len()).ok()?;
    let watts: u64 = queue.iter().map(|relay| u64::from(relay.power)).sum();
    let at_once = (u64::from(limit) * u64::from(count)).checked_div(watts)?;
    let turns = count.div_ceil(u32::try_from(at_once).ok()?.max(1));
    let all_turns: Duration = queue.iter().map(|relay| relay.min_on).sum();
    Some(all_turns / count * (turns - 1))
}
