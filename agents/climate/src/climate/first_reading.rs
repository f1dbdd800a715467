//! How long a room waits for its first reading before `fallback_duty` heats it.
//!
//! A sensor's `timeout` may be hours, and a room can freeze in that time.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Id, Room};

use super::Climate;
use crate::Sensed;

/// Any room may have cooled while Hearth was down.
const WAIT: Duration = Duration::from_secs(30 * 60);
/// Enough for the broker to connect, and for a device on mains to report.
const WAIT_WHEN_COLD: Duration = Duration::from_secs(5 * 60);
/// A room becomes cold within this of `frost`, and stays cold until it is past `WARM_MARGIN`.
/// The dead band keeps a steady room from writing to the disk.
const COLD_MARGIN: Delta = Delta::millikelvin(2000);
const WARM_MARGIN: Delta = Delta::millikelvin(4000);

impl Climate {
    /// When the room stops waiting. `None` unless it is waiting for a first reading.
    pub(super) fn end_of_wait(&self, id: &Id, room: &Room) -> Option<Time> {
        if self.indoors(room) != Sensed::NeverRead {
            return None;
        }
        let thermometers = self.thermometers_of(room);
        let since = thermometers.filter_map(|it| it.unread_since()).min()?;
        let is_cold = self.cold_rooms.contains(id);
        Some(since + if is_cold { WAIT_WHEN_COLD } else { WAIT })
    }

    /// Records whether the room is cold, and returns whether that has changed.
    pub(super) fn note_cold(&mut self, index: usize) -> bool {
        let Some((id, room)) = self.house.rooms.get_index(index) else {
            return false;
        };
        let was_cold = self.cold_rooms.contains(id);
        let margin = if was_cold { WARM_MARGIN } else { COLD_MARGIN };
        let is_cold = room.fallback_duty > 0.0
            && match self.indoors(room) {
                Sensed::NeverRead => was_cold,
                Sensed::Known(indoors) => room.frost.is_some_and(|frost| indoors < frost + margin),
                Sensed::Lost => true,
            };
        match is_cold {
            true => self.cold_rooms.insert(id.clone()),
            false => self.cold_rooms.remove(id),
        }
    }
}
