//! Queues under `power_limit` that minimum times make long.

use std::{collections::HashMap, time::Duration};

use super::about;
use crate::{House, Relay, Room, duration::minutes};

const LONG_WAIT: Duration = minutes(60);

pub(super) fn long_waits(house: &House) -> Option<String> {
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

/// What a room queues for. A plant queues once for all of its rooms, so those are left out.
fn first_stage<'a>(house: &'a House, room: &Room) -> Option<&'a Relay> {
    let stage = room.equipment.stages[room.usual_direction()].first()?;
    let relay = house.relays.get(&stage.relay)?;
    (room.plant.is_none() && relay.power > 0).then_some(relay)
}

/// An estimate for when all call at once, with each taken for the average.
fn wait(queue: &[&Relay], limit: u32) -> Option<Duration> {
    let count = u32::try_from(queue.len()).ok()?;
    let watts: u64 = queue.iter().map(|relay| u64::from(relay.power)).sum();
    let at_once = (u64::from(limit) * u64::from(count)).checked_div(watts)?;
    let turns = count.div_ceil(u32::try_from(at_once).ok()?.max(1));
    let all_turns: Duration = queue.iter().map(|relay| relay.min_on).sum();
    Some(all_turns / count * (turns - 1))
}
